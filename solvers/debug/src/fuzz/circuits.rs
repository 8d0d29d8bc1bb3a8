//! Circuit formulas, which exercise gate extraction, equivalence detection and elimination.

use toughnut_cnf::Lit;

use super::formulas::FormulaBuilder;

impl FormulaBuilder<'_> {
    pub fn add_and(&mut self, inputs: &[Lit]) -> Lit {
        let output = self.new_variable();
        self.clauses
            .extend(inputs.iter().map(|&input| vec![-output, input]));
        self.clauses
            .push(inputs.iter().map(|input| -input).chain([output]).collect());
        output
    }

    fn add_or(&mut self, a: Lit, b: Lit) -> Lit {
        -self.add_and(&[-a, -b])
    }

    /// Encodes `if condition { a } else { b }` as one ITE gate, or as three AND/OR gates.
    fn add_ite(&mut self, condition: Lit, a: Lit, b: Lit) -> Lit {
        if self.sample_one_in(6) {
            let (first, second) = (
                self.add_and(&[condition, a]),
                self.add_and(&[-condition, b]),
            );
            return self.add_or(first, second);
        }
        let output = self.new_variable();
        for (guard, input) in [(-condition, a), (condition, b)] {
            self.clauses
                .extend([vec![guard, -input, output], vec![guard, input, -output]]);
        }
        output
    }

    fn add_xor(&mut self, a: Lit, b: Lit) -> Lit {
        self.add_ite(a, -b, b)
    }

    /// Adds a miter of two copies of a random circuit. With probability 1/2 a wire is inverted in
    /// one copy, which usually makes the miter satisfiable.
    pub fn add_miter(&mut self, input_count: usize, gate_count: usize) {
        let inputs = Vec::from_iter((0..input_count).map(|_| self.new_variable()));
        let mut copies = [inputs.clone(), inputs];
        let inverted_gate = self.random.next_below(2 * gate_count);
        for gate in 0..gate_count {
            let (gate_kind, wire_count) = (self.random.next_below(4), copies[0].len());
            let operands = [(); 3].map(|()| {
                (
                    wire_count - 1 - self.random.next_below(wire_count.min(30)),
                    self.sample_sign(),
                )
            });
            for (index, copy) in copies.iter_mut().enumerate() {
                let [a, b, c] = operands.map(|(wire, sign)| copy[wire] * sign);
                let a = if gate == inverted_gate && index == 1 {
                    -a
                } else {
                    a
                };
                copy.push(match gate_kind {
                    0 => self.add_and(&[a, b]),
                    1 => self.add_and(&[a, b, c]),
                    2 => self.add_xor(a, b),
                    _ => self.add_ite(a, b, c),
                });
            }
        }
        let first_output = copies[0].len() - gate_count.min(8);
        self.add_disequality(&copies[0][first_output..], &copies[1][first_output..]);
    }

    /// Adds either a commutativity miter for `a * b`, or the factoring of a random odd number.
    pub fn add_multiplier(&mut self, bit_count: usize) {
        let is_miter = self.sample_one_in(2);
        let bit_count = if is_miter {
            bit_count
        } else {
            2 * bit_count + bit_count / 2
        };
        let [a, b] = [(); 2].map(|()| Vec::from_iter((0..bit_count).map(|_| self.new_variable())));
        let product = self.add_product(&a, &b);
        if is_miter {
            let swapped_product = self.add_product(&b, &a);
            return self.add_disequality(&product, &swapped_product);
        }
        for (position, bit) in product.into_iter().enumerate() {
            let sign = if position == 0 { 1 } else { self.sample_sign() };
            self.clauses.push(vec![bit * sign]);
        }
    }

    /// Long multiplication with ripple-carry adders, lowest bit first.
    fn add_product(&mut self, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        let zero = -self.add_and(&[]);
        let mut sum = vec![zero; a.len() + b.len()];
        for (shift, &factor) in b.iter().enumerate() {
            let mut carry = zero;
            for (position, &bit) in (shift..).zip(a) {
                let term = self.add_and(&[factor, bit]);
                let half_sum = self.add_xor(term, sum[position]);
                (sum[position], carry) = (
                    self.add_xor(half_sum, carry),
                    self.add_ite(half_sum, carry, term),
                );
            }
            sum[shift + a.len()] = carry;
        }
        sum
    }

    fn add_disequality(&mut self, first: &[Lit], second: &[Lit]) {
        let differences = first
            .iter()
            .zip(second)
            .map(|(&a, &b)| self.add_xor(a, b))
            .collect();
        self.clauses.push(differences);
    }
}
