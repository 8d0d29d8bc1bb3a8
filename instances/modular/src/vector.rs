//! Residues, and dense vectors of them.

/// The integers modulo a prime power.
pub struct Ring {
    pub modulus: u8,
    /// The division table, indexed by `dividend * modulus + divisor`.
    quotients: Vec<Option<u8>>,
    /// The additive [order](Self::order) of each residue.
    orders: Vec<u8>,
}

impl Ring {
    /// Up to this modulus, `ByteVector` can reduce by a 16-bit multiplication.
    const MAX_MODULUS: u8 = 32;

    pub fn new(modulus: u8) -> Self {
        let prime = (2..=modulus).find(|&factor| modulus.is_multiple_of(factor));
        assert!(
            modulus <= Self::MAX_MODULUS
                && prime.is_some_and(|prime| prime.pow(modulus.ilog(prime)) == modulus),
            "the modulus {modulus} is not a prime power up to {}",
            Self::MAX_MODULUS
        );
        let multiply = |a: u8, b: u8| (u16::from(a) * u16::from(b) % u16::from(modulus)) as u8;
        let find_quotient =
            |dividend, divisor| (0..modulus).find(|&q| multiply(q, divisor) == dividend);
        let find_order = |residue| (1..modulus).find(|&n| multiply(n, residue) == 0);
        Self {
            modulus,
            quotients: (0..modulus)
                .flat_map(|dividend| {
                    (0..modulus).map(move |divisor| find_quotient(dividend, divisor))
                })
                .collect(),
            orders: (0..modulus)
                .map(|residue| find_order(residue).unwrap_or(modulus))
                .collect(),
        }
    }

    #[inline]
    pub fn reduce(&self, value: i32) -> u8 {
        value.rem_euclid(self.modulus.into()) as u8
    }

    /// `base + factor * value`.
    #[inline]
    pub fn add_product(&self, base: u8, factor: u8, value: u8) -> u8 {
        self.reduce(i32::from(base) + i32::from(factor) * i32::from(value))
    }

    /// The least positive multiplier that makes the residue 0. Modulo a prime power, a residue
    /// divides every residue whose order is no larger.
    #[inline]
    pub fn order(&self, residue: u8) -> u8 {
        self.orders[usize::from(residue)]
    }

    /// Returns a factor f such that `value + f * divisor` is 0 in the ring.
    #[inline]
    pub fn get_cancelling_factor(&self, value: u8, divisor: u8) -> u8 {
        let dividend = usize::from(if value == 0 { 0 } else { self.modulus - value });
        self.quotients[dividend * usize::from(self.modulus) + usize::from(divisor)]
            .expect("a pivot has the largest order in its column")
    }
}

pub trait Vector: Clone {
    fn zero(length: usize) -> Self;
    /// The number of 8-byte words in a vector of `length` residues.
    fn word_count(length: usize) -> usize;
    fn get(&self, index: usize) -> u8;
    fn set(&mut self, index: usize, value: u8);
    fn is_zero(&self) -> bool;
    fn add_multiple(&mut self, factor: u8, other: &Self, ring: &Ring);
    fn dot(&self, other: &Self, ring: &Ring) -> u8;
}

/// Residues modulo 2, which are added 64 at a time.
#[derive(Clone)]
pub struct BitVector(Box<[u64]>);

impl Vector for BitVector {
    fn zero(length: usize) -> Self {
        Self(vec![0; Self::word_count(length)].into())
    }

    fn word_count(length: usize) -> usize {
        length.div_ceil(64)
    }

    #[inline]
    fn get(&self, index: usize) -> u8 {
        (self.0[index / 64] >> (index % 64) & 1) as u8
    }

    #[inline]
    fn set(&mut self, index: usize, value: u8) {
        self.0[index / 64] ^= u64::from(self.get(index) ^ value) << (index % 64);
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    #[inline]
    fn add_multiple(&mut self, factor: u8, other: &Self, _: &Ring) {
        debug_assert_eq!(factor, 1);
        for (target, source) in self.0.iter_mut().zip(&other.0) {
            *target ^= source;
        }
    }

    fn dot(&self, other: &Self, _: &Ring) -> u8 {
        let products = self.0.iter().zip(&other.0).map(|(a, b)| a & b);
        (products.fold(0, |sum, word| sum ^ word).count_ones() % 2) as u8
    }
}

#[derive(Clone)]
pub struct ByteVector(Box<[u8]>);

impl Vector for ByteVector {
    fn zero(length: usize) -> Self {
        Self(vec![0; length].into())
    }

    fn word_count(length: usize) -> usize {
        length.div_ceil(8)
    }

    #[inline]
    fn get(&self, index: usize) -> u8 {
        self.0[index]
    }

    #[inline]
    fn set(&mut self, index: usize, value: u8) {
        self.0[index] = value;
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.0
            .chunks(64)
            .all(|chunk| chunk.iter().fold(0, |union, byte| union | byte) == 0)
    }

    /// Barrett reduction, which the compiler vectorises where it cannot a division. The quotient
    /// is exact because a sum is below m² and m³ < 2¹⁶.
    #[inline]
    fn add_multiple(&mut self, factor: u8, other: &Self, ring: &Ring) {
        let modulus = u16::from(ring.modulus);
        let reciprocal = u16::MAX / modulus + 1;
        for (target, &source) in self.0.iter_mut().zip(&other.0) {
            let sum = u16::from(*target) + u16::from(factor) * u16::from(source);
            let quotient = ((u32::from(sum) * u32::from(reciprocal)) >> 16) as u16;
            *target = (sum - quotient * modulus) as u8;
        }
    }

    fn dot(&self, other: &Self, ring: &Ring) -> u8 {
        let products = self
            .0
            .iter()
            .zip(&other.0)
            .map(|(&a, &b)| u64::from(a) * u64::from(b));
        (products.sum::<u64>() % u64::from(ring.modulus)) as u8
    }
}
