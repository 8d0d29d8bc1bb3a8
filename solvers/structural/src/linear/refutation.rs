//! Sums the weighted equations of a certificate, one by one, to derive 0 = c.

use toughnut_modular::{Certificate, EliminationOrder, LinearSystem};

use super::equations::{EquationSource, Equations};
use super::row::RowReader;
use super::substitution::SumUpdate;
use super::sum_tree::SumTree;
use crate::graph::ImplicationGraph;
use crate::proof::{Lemmas, ProofLogger, ProofStop};
use crate::propagator::FormulaPropagator;

pub struct Contradiction {
    pub equations: Equations,
    pub certificate: Certificate,
}

impl Contradiction {
    /// The equations whose weight is not 0, each with its weight.
    pub fn nonzero_weights(&self) -> impl Iterator<Item = (usize, u8)> {
        let weights = self.certificate.weights.iter().copied();
        weights.enumerate().filter(|&(_, weight)| weight != 0)
    }

    /// The constant c in the contradiction 0 = c.
    pub fn sum_constants(&self) -> u8 {
        let system = self.equations.system();
        let products = self
            .nonzero_weights()
            .map(|(equation, weight)| i64::from(weight) * i64::from(system.constant(equation)));
        products
            .sum::<i64>()
            .rem_euclid(self.certificate.modulus.into()) as u8
    }

    /// Estimates the proof size: one rotation per term, plus each row's case enumeration.
    pub fn estimate_clauses(&self) -> u64 {
        let rotation_cost = 2 * u64::from(self.certificate.modulus).pow(2);
        let estimate_equation = |(equation, _)| {
            let length = self.equations.system().terms(equation).len() as u64;
            length * rotation_cost
                + match self.equations.source(equation) {
                    EquationSource::Xor { .. } => 1 << length,
                    EquationSource::ExactlyOne { .. } => length * length / 2,
                }
        };
        self.nonzero_weights().map(estimate_equation).sum()
    }

    pub fn write_refutation(
        &self,
        propagator: &FormulaPropagator,
        proof: &mut ProofLogger,
    ) -> Result<(), ProofStop> {
        let (system, modulus) = (self.equations.system(), i32::from(self.certificate.modulus));
        let selected_equations: Vec<usize> = self
            .nonzero_weights()
            .map(|(equation, _)| equation)
            .collect();
        let order = EliminationOrder::new(system, &selected_equations);
        let mut next_uses = compute_next_uses(system, order.equations());
        let graph = ImplicationGraph::new(propagator);
        let mut reader = RowReader::new(propagator, &graph, &self.equations, proof)?;
        let mut tree = SumTree::new(modulus as usize, proof);
        // By variable, its coefficient in the running sum and, if that is nonzero, its leaf.
        let mut sum = vec![(0, 0); system.variable_count()];
        let mut lemmas = Lemmas::default();

        for &equation in order.equations() {
            let (terms, weight) = (
                system.terms(equation),
                i32::from(self.certificate.weights[equation]),
            );
            let get_variable = |position: usize| terms[position].0 as usize;
            let get_coefficient = |position: usize| {
                (sum[get_variable(position)].0 + weight * terms[position].1).rem_euclid(modulus)
            };
            // Sort by next use, so that variables that next occur together get adjacent leaves.
            let next_use = next_uses.split_off(next_uses.len() - terms.len());
            let mut positions: Vec<usize> = (0..terms.len()).collect();
            positions.sort_by_key(|&position| (get_coefficient(position) == 0, next_use[position]));
            let coefficients: Vec<usize> = positions
                .iter()
                .map(|&position| get_coefficient(position) as usize)
                .take_while(|&coefficient| coefficient != 0)
                .collect();
            let previous_terms = positions
                .iter()
                .map(|&position| sum[get_variable(position)])
                .enumerate();
            let old_leaves: Vec<_> = previous_terms
                .filter(|&(_, (coefficient, _))| coefficient != 0)
                .map(|(index, (_, leaf))| (index, leaf))
                .collect();

            let leaves = {
                let row = reader.read_row(equation, &positions, tree.proof, &mut lemmas)?;
                let constant = (weight * system.constant(equation)).rem_euclid(modulus) as usize;
                tree.add_equation(&SumUpdate {
                    row: &row,
                    coefficients: &coefficients,
                    old_leaves: &old_leaves,
                    constant,
                })?
            };
            tree.proof.delete(&mut lemmas)?;
            for (index, &position) in positions.iter().enumerate() {
                sum[get_variable(position)] = leaves
                    .get(index)
                    .map_or((0, 0), |&leaf| (coefficients[index] as i32, leaf));
            }
        }
        Ok(())
    }
}

/// For each term of each equation, the step at which its variable next occurs. The terms of the
/// first equation come last.
fn compute_next_uses(system: &LinearSystem, order: &[usize]) -> Vec<u32> {
    let (mut next_steps, mut uses) = (vec![u32::MAX; system.variable_count()], Vec::new());
    for (step, &equation) in order.iter().enumerate().rev() {
        let terms = system.terms(equation).iter();
        uses.extend(terms.map(|&(variable, _)| {
            std::mem::replace(&mut next_steps[variable as usize], step as u32)
        }));
    }
    uses
}
