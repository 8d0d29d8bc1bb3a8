//! Sinz's sequential counter, without the variables that the bound makes redundant (Knuth, *The Art
//! of Computer Programming*, 7.2.2.2).

use toughnut_cnf::Lit;
use toughnut_constraints::Weight;

use crate::builder::{Constraints, get_at_least};
use crate::sum_types::Threshold;

impl Constraints<'_> {
    /// Register k of round j, both from 0, is true if more than k of the first j + k + 1 literals
    /// are. The limit is at least 1, and less than the number of literals.
    pub(crate) fn encode_counter(&mut self, literals: &[Lit], limit: usize) {
        let (prefixes, mut previous) = (self.build_prefix_sums(literals, limit), Vec::new());
        for (round, window) in literals.windows(limit + 1).enumerate() {
            let new_register =
                |k| self.new_threshold((prefixes.get(round + k).sum, k as Weight + 1));
            let registers = Vec::from_iter((0..limit).map(new_register));
            for (&previous_register, &register) in previous.iter().zip(&registers) {
                self.add_implication([Some(previous_register)], [Some(register)], 0);
            }
            for (k, &literal) in window.iter().enumerate() {
                let premises = [Threshold::from_input(literal), get_at_least(&registers, k)];
                match registers.get(k) {
                    Some(&register) => self.add_implication(premises, [Some(register)], 0),
                    None => self.add_implication(premises, [], prefixes.get(round + k).limit_bound),
                }
            }
            self.delete_thresholds(&previous);
            previous = registers;
        }
    }
}
