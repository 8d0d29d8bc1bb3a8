//! Arithmetic modulo primes of 62 bits, by Montgomery's multiplication.

/// Every generated prime exceeds 2^`PRIME_BITS`.
pub(crate) const PRIME_BITS: u32 = 61;

/// The integers modulo a prime. A residue x is held as x·2⁶⁴, so that a product needs no division.
#[derive(Clone, Copy)]
pub(crate) struct PrimeField {
    pub prime: u64,
    pub one: u64,
    /// The prime's inverse modulo 2⁶⁴.
    inverse: u64,
}

/// Generates millions of distinct prime fields in a fixed order.
///
/// By Proth's theorem, p = k·2³² + 1 with k < 2³² is prime if 3 to the power (p − 1)/2 is −1.
/// With k ≡ 1 (mod 3), 3 is no square modulo p, so every prime of this form passes.
pub(crate) fn generate_fields() -> impl Iterator<Item = PrimeField> {
    let multipliers = (1_u32 << (PRIME_BITS - 32)..=1 << (PRIME_BITS - 31)).rev();
    let candidates = multipliers.step_by(3).skip(1).map(|k| {
        let prime = u64::from(k) << 32 | 1;
        PrimeField {
            prime,
            one: prime.wrapping_neg() % prime,
            // (1 + x)(1 − x) = 1 − x², and x² vanishes modulo 2⁶⁴.
            inverse: 2_u64.wrapping_sub(prime),
        }
    });
    candidates.filter(|field| {
        let three = field.add(field.one, field.add(field.one, field.one));
        field.pow(three, field.prime / 2) == field.negate(field.one)
    })
}

impl PrimeField {
    /// Returns `a - b`. Branchless, so that the compiler can vectorise loops over it.
    #[inline(always)]
    pub fn subtract(self, a: u64, b: u64) -> u64 {
        let difference = a.wrapping_sub(b);
        difference.wrapping_add((difference as i64 >> 63) as u64 & self.prime)
    }

    #[inline(always)]
    pub fn add(self, a: u64, b: u64) -> u64 {
        self.subtract(a.wrapping_add(b), self.prime)
    }

    #[inline(always)]
    pub fn negate(self, a: u64) -> u64 {
        self.subtract(0, a)
    }

    #[inline(always)]
    pub fn multiply(self, a: u64, b: u64) -> u64 {
        let product = u128::from(a).wrapping_mul(u128::from(b));
        let multiple = (product as u64).wrapping_mul(self.inverse);
        let correction = u128::from(multiple).wrapping_mul(u128::from(self.prime));
        self.subtract((product >> 64) as u64, (correction >> 64) as u64)
    }

    pub fn halve(self, a: u64) -> u64 {
        (a + (a & 1) * self.prime) / 2
    }

    /// The inverse, as a^(p − 2) by Fermat's little theorem.
    pub fn invert(self, a: u64) -> u64 {
        self.pow(a, self.prime - 2)
    }

    fn pow(self, mut base: u64, mut exponent: u64) -> u64 {
        let mut power = self.one;
        while exponent > 0 {
            if exponent & 1 == 1 {
                power = self.multiply(power, base);
            }
            base = self.multiply(base, base);
            exponent /= 2;
        }
        power
    }

    /// Subtracts `factor` times `source` from `target`.
    #[inline]
    pub fn subtract_multiple(self, target: &mut [u64], factor: u64, source: &[u64]) {
        let pairs = target.iter_mut().zip(source);
        if factor == self.one {
            pairs.for_each(|(a, &b)| *a = self.subtract(*a, b));
        } else if factor == self.negate(self.one) {
            pairs.for_each(|(a, &b)| *a = self.add(*a, b));
        } else if factor != 0 {
            pairs.for_each(|(a, &b)| *a = self.subtract(*a, self.multiply(factor, b)));
        }
    }

    /// The residue of a number given by its digits in base 2⁶⁴, the highest first.
    pub fn to_residue(self, digits: impl Iterator<Item = u64>) -> u64 {
        let base = ((u128::from(self.one) << 64) % u128::from(self.prime)) as u64;
        digits.fold(0, |sum, digit| {
            self.add(self.multiply(sum, base), self.multiply(digit, base))
        })
    }

    /// Converts from Montgomery form to an integer in `0..prime`.
    pub fn to_integer(self, a: u64) -> u64 {
        self.multiply(a, 1)
    }
}
