//! Peels a system down to its core, and eliminates the core's components.

use crate::budget::{Budget, BudgetExhausted};
use crate::elimination::{Elimination, solve_for_variable};
use crate::order::EliminationOrder;
use crate::system::LinearSystem;
use crate::vector::{BitVector, ByteVector, Ring, Vector};

/// Weights under which the equations sum to 0 = c, for a c that is not 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Certificate {
    /// The modulus under which the weighted sum is taken.
    pub modulus: u8,
    /// The weight of each equation, below the modulus.
    pub weights: Vec<u8>,
}

/// The result of elimination for one modulus.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SolveResult {
    /// A residue for each variable.
    Solution(Vec<u8>),
    /// There is no solution.
    Inconsistent(Certificate),
}

impl LinearSystem {
    /// The moduli that suffice for the standard colourings. T- and L-tetrominoes need 8.
    pub const MODULI: [u8; 6] = [2, 3, 4, 5, 7, 8];

    /// A certificate for the first of the moduli under which there is no solution.
    ///
    /// # Errors
    /// If `budget` is exhausted.
    ///
    /// # Panics
    /// If a modulus is not a prime power up to 32.
    pub fn refute(
        &self,
        moduli: &[u8],
        budget: &mut Budget,
    ) -> Result<Option<Certificate>, BudgetExhausted> {
        let core = Core::new(self);
        for &modulus in moduli {
            if let Some(certificate) =
                core.eliminate_equations(&Ring::new(modulus), None, budget)?
            {
                return Ok(Some(certificate));
            }
        }
        Ok(None)
    }

    /// A solution or a certificate. It takes more memory than [`LinearSystem::refute`].
    ///
    /// # Errors
    /// If `budget` is exhausted.
    ///
    /// # Panics
    /// If the modulus is not a prime power up to 32.
    pub fn solve(&self, modulus: u8, budget: &mut Budget) -> Result<SolveResult, BudgetExhausted> {
        let (core, ring) = (Core::new(self), Ring::new(modulus));
        let mut values = vec![0; self.variable_count()];
        if let Some(certificate) = core.eliminate_equations(&ring, Some(&mut values), budget)? {
            return Ok(SolveResult::Inconsistent(certificate));
        }
        for &(variable, equation) in core.peeled_pairs.iter().rev() {
            values[variable as usize] =
                solve_for_variable(variable, equation as usize, self, &ring, &values);
        }
        Ok(SolveResult::Solution(values))
    }
}

/// The 2-core: the remainder after repeatedly removing equations with a variable that occurs in no
/// other. That variable can always satisfy its equation, so no certificate uses it. This removes
/// all XOR gates of a circuit in linear time.
struct Core<'a> {
    system: &'a LinearSystem,
    /// The peeled (variable, equation) pairs, in removal order.
    peeled_pairs: Vec<(u32, u32)>,
    order: EliminationOrder,
}

impl<'a> Core<'a> {
    fn new(system: &'a LinearSystem) -> Self {
        // By variable, the number of its equations and the XOR of their indices, which is the
        // index itself once one is left.
        let mut occurrences = vec![(0u32, 0u32); system.variable_count()];
        for equation in 0..system.len() {
            for &(variable, _) in system.terms(equation) {
                let (count, indices) = &mut occurrences[variable as usize];
                (*count, *indices) = (*count + 1, *indices ^ equation as u32);
            }
        }
        let mut worklist: Vec<u32> = (0..system.variable_count() as u32)
            .filter(|&variable| occurrences[variable as usize].0 == 1)
            .collect();
        let (mut peeled_pairs, mut is_core) = (Vec::new(), vec![true; system.len()]);
        while let Some(variable) = worklist.pop() {
            let (1, equation) = occurrences[variable as usize] else {
                continue;
            };
            let terms = system.terms(equation as usize);
            // Only ±1 is a unit under every modulus.
            if !terms
                .iter()
                .any(|term| matches!(*term, (other, 1 | -1) if other == variable))
            {
                continue;
            }
            peeled_pairs.push((variable, equation));
            is_core[equation as usize] = false;
            for &(other, _) in terms {
                let (count, indices) = &mut occurrences[other as usize];
                (*count, *indices) = (*count - 1, *indices ^ equation);
                worklist.extend((*count == 1).then_some(other));
            }
        }
        let core: Vec<usize> = (0..system.len())
            .filter(|&equation| is_core[equation])
            .collect();
        Self {
            system,
            peeled_pairs,
            order: EliminationOrder::new(system, &core),
        }
    }

    /// Eliminates the equations that peeling left. If they are consistent there is no certificate,
    /// and `values` holds a solution of them.
    fn eliminate_equations(
        &self,
        ring: &Ring,
        values: Option<&mut [u8]>,
        budget: &mut Budget,
    ) -> Result<Option<Certificate>, BudgetExhausted> {
        let modulus = ring.modulus;
        let weights = match modulus {
            2 => self.eliminate_as::<BitVector>(ring, values, budget),
            _ => self.eliminate_as::<ByteVector>(ring, values, budget),
        };
        Ok(weights?.map(|weights| Certificate { modulus, weights }))
    }

    fn eliminate_as<V: Vector>(
        &self,
        ring: &Ring,
        mut values: Option<&mut [u8]>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<u8>>, BudgetExhausted> {
        // A small component is cheap to eliminate, and its certificate is a short one.
        let mut components: Vec<_> = self.order.components().collect();
        components.sort_by_key(|(equations, _)| equations.len());
        for (equations, width) in components {
            let mut elimination =
                Elimination::<V>::new(self.system, &self.order, ring, width, values.is_some());
            if let Some(weights) = elimination.eliminate_all(equations, budget)? {
                return Ok(Some(weights));
            }
            if let Some(values) = &mut values {
                elimination.substitute_back(values);
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn unlimited_budget() -> Budget {
        Budget::new(u64::MAX, usize::MAX)
    }

    fn build_domino_cycle(square_count: u32) -> LinearSystem {
        let mut system = LinearSystem::new();
        for square in 0..square_count {
            system.add_equation([(square, 1), ((square + 1) % square_count, 1)], 1);
        }
        system
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(3000))]

        /// Both results are certificates, so substitution verifies them without an oracle.
        #[test]
        fn results_verify_by_substitution(
            equations in vec((vec((0..10u32, -4..5i32), 1..6), -2..3i32), 1..12),
            modulus in prop::sample::select(&[2u8, 3, 4, 5, 7, 8, 9, 16, 27, 31, 32][..]),
        ) {
            let mut system = LinearSystem::new();
            for (terms, constant) in &equations {
                system.add_equation(terms.iter().copied(), *constant);
            }
            let is_zero = |sum: i32| sum % i32::from(modulus) == 0;
            let refutation = system.refute(&[modulus], &mut unlimited_budget()).unwrap();
            match system.solve(modulus, &mut unlimited_budget()).unwrap() {
                SolveResult::Solution(values) => {
                    prop_assert_eq!(refutation, None);
                    for (terms, constant) in &equations {
                        let products = terms.iter().map(|&(v, a)| a * i32::from(values[v as usize]));
                        prop_assert!(is_zero(products.sum::<i32>() - constant));
                    }
                }
                SolveResult::Inconsistent(certificate) => {
                    let (mut sums, mut total) = ([0; 10], 0);
                    for ((terms, constant), &weight) in equations.iter().zip(&certificate.weights) {
                        total += constant * i32::from(weight);
                        terms.iter().for_each(|&(v, a)| sums[v as usize] += a * i32::from(weight));
                    }
                    prop_assert!(sums.into_iter().all(is_zero) && !is_zero(total));
                    prop_assert_eq!(refutation, Some(certificate));
                }
            }
        }
    }

    #[test]
    fn only_an_odd_cycle_is_refuted() {
        let refute_cycle = |square_count| {
            build_domino_cycle(square_count).refute(&LinearSystem::MODULI, &mut unlimited_budget())
        };
        assert_eq!(refute_cycle(1000), Ok(None));
        assert_eq!(refute_cycle(1001).unwrap().unwrap().weights, [1; 1001]);
    }

    #[test]
    fn step_and_memory_limits_stop_elimination() {
        for mut budget in [Budget::new(1000, usize::MAX), Budget::new(u64::MAX, 1000)] {
            assert_eq!(
                build_domino_cycle(1001).refute(&[2], &mut budget),
                Err(BudgetExhausted)
            );
        }
    }

    #[test]
    fn a_circuit_needs_no_elimination() {
        let mut system = LinearSystem::new();
        for gate in 2..1000 {
            system.add_equation([(gate, 1), (gate - 1, 1), (gate / 2 - 1, 1)], 1);
        }
        assert_eq!(
            system.refute(&LinearSystem::MODULI, &mut Budget::new(0, 0)),
            Ok(None)
        );
    }
}
