//! Core-guided search: OLL (Morgado, Dodaro and Marques-Silva) with stratification and weight-aware
//! core extraction, which delays relaxation until the next model (Berg and Järvisalo). The proof
//! follows Berg, Bogaerts, Nordström, Oertel and Vandesande.
//!
//! Each core's literals sum to at least 1 plus its totalizer's outputs from 2 on. The objective
//! minus the weighted sum of those inequalities is the bound plus the `residual_weights` terms.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use toughnut_cnf::Lit;
use toughnut_constraints::{ConstraintId, Operation, Prover, Weight};

use super::error::OptimiseError;
use super::log::{Oracle, OracleResult};
use super::search::SearchState;
use super::totalizer::Totalizer;

/// The conflict limit of one solver call in core minimisation.
const MINIMISE_CONFLICT_LIMIT: Option<u32> = Some(1000);

struct WeightedCore {
    weight: Weight,
    totalizer: Totalizer,
    /// The highest output that is in `inequality`, or 1 if none is.
    output_count: usize,
    inequality: ConstraintId,
}

pub struct CoreGuidedSearch<'a, 'w> {
    oracle: Oracle<'a, 'w>,
    /// Literals with a positive residual weight.
    residual_weights: BTreeMap<Lit, Weight>,
    cores: Vec<WeightedCore>,
    /// Maps each core's highest totalizer output to that core's index.
    core_by_output: FxHashMap<Lit, usize>,
    /// The cores that need their next output.
    pending_cores: Vec<usize>,
    /// Only literals of at least this weight are assumed to be false.
    stratum: Weight,
}

impl<'a, 'w> CoreGuidedSearch<'a, 'w> {
    pub fn new(mut oracle: Oracle<'a, 'w>, search: &SearchState) -> Result<Self, OptimiseError> {
        for term in &search.terms {
            oracle.solver.freeze(term.1)?;
        }
        Ok(Self {
            oracle,
            residual_weights: search.terms.iter().map(|term| (term.1, term.0)).collect(),
            cores: Vec::new(),
            core_by_output: FxHashMap::default(),
            pending_cores: Vec::new(),
            stratum: Weight::MAX,
        })
    }

    /// Returns the lower bound implied by the extracted cores.
    pub fn lower_bound(&self) -> Weight {
        self.cores.iter().map(|core| core.weight).sum()
    }

    /// Searches until the bounds meet or `stop` returns true, and then proves its bound.
    pub fn run(
        &mut self,
        search: &mut SearchState,
        stop: &dyn Fn() -> bool,
    ) -> Result<(), OptimiseError> {
        while !stop() && !search.is_done() && Some(self.lower_bound()) != search.upper_bound() {
            let stratum_terms = self
                .residual_weights
                .iter()
                .filter(|term| *term.1 >= self.stratum);
            let assumptions = Vec::from_iter(stratum_terms.map(|term| -term.0));
            match self.oracle.solve(&assumptions, None, stop)? {
                OracleResult::Unknown => break,
                OracleResult::Model => {
                    search.record_model(&self.oracle)?;
                    if self.pending_cores.is_empty() {
                        let lower_weights = self
                            .residual_weights
                            .values()
                            .filter(|&&w| w < self.stratum);
                        let Some(next_weight) = lower_weights.max() else {
                            break;
                        };
                        self.stratum = next_weight / 2 + 1;
                    }
                    self.relax_pending_cores()?;
                }
                OracleResult::Core(core, id) => {
                    let (core, id) = self.minimise_core(core, id, stop)?;
                    if core.is_empty() {
                        search.contradiction = Some(id);
                        break;
                    }
                    self.add_core(&core, id)?;
                    search.report_progress(self.lower_bound());
                }
            }
        }
        let summands = Vec::from_iter(self.cores.iter().map(|core| (core.weight, core.inequality)));
        let sum = self.oracle.log.borrow_mut().derive_sum(&summands, None);
        search.raise_lower_bound(self.lower_bound(), sum);
        Ok(())
    }

    /// Tries to remove each literal, by ascending weight. Each failure costs a satisfiable solver
    /// call, so it stops after two consecutive failures.
    fn minimise_core(
        &mut self,
        mut core: Vec<Lit>,
        mut id: ConstraintId,
        stop: &dyn Fn() -> bool,
    ) -> Result<(Vec<Lit>, ConstraintId), OptimiseError> {
        let mut candidates = core.clone();
        candidates.sort_by_key(|literal| self.residual_weights[literal]);
        let mut failure_count = 0;
        for candidate in candidates {
            if core.len() < 2 || !core.contains(&candidate) || stop() || failure_count == 2 {
                continue;
            }
            let other_literals = core.iter().filter(|&&literal| literal != candidate);
            let assumptions = Vec::from_iter(other_literals.map(|literal| -literal));
            match self
                .oracle
                .solve(&assumptions, MINIMISE_CONFLICT_LIMIT, stop)?
            {
                OracleResult::Core(smaller_core, new_id) => {
                    self.oracle.log.borrow_mut().delete(&[id]);
                    (core, id, failure_count) = (smaller_core, new_id, 0);
                }
                _ => failure_count += 1,
            }
        }
        Ok((core, id))
    }

    /// Subtracts the core's minimum weight from its literals, and adds it to the lower bound.
    fn add_core(&mut self, core: &[Lit], inequality: ConstraintId) -> Result<(), OptimiseError> {
        let weights = core.iter().map(|literal| self.residual_weights[literal]);
        let weight = weights.min().unwrap_or(0);
        for literal in core {
            self.residual_weights
                .entry(*literal)
                .and_modify(|w| *w -= weight);
            if self.residual_weights[literal] == 0 {
                self.residual_weights.remove(literal);
                self.pending_cores
                    .extend(self.core_by_output.remove(literal));
            }
        }
        self.oracle.add_clause(core, inequality)?;
        self.pending_cores.push(self.cores.len());
        self.cores.push(WeightedCore {
            weight,
            totalizer: Totalizer::new(core),
            output_count: 1,
            inequality,
        });
        Ok(())
    }

    /// Adds each pending core's next totalizer output to the objective, with the core's weight.
    fn relax_pending_cores(&mut self) -> Result<(), OptimiseError> {
        for index in std::mem::take(&mut self.pending_cores) {
            let core = &mut self.cores[index];
            let Some((output, definition_id)) = core
                .totalizer
                .get_output(core.output_count + 1, &mut self.oracle)?
            else {
                continue;
            };
            // For the new count k: (k−1) times the old inequality plus the output's definition,
            // divided by k.
            let count = core.output_count as Weight;
            let summands = [(count, core.inequality), (1, definition_id)];
            let division = Some(Operation::Divide(count + 1));
            core.inequality = self.oracle.log.borrow_mut().derive_sum(&summands, division);
            core.output_count += 1;
            self.residual_weights.insert(output, core.weight);
            self.core_by_output.insert(output, index);
        }
        Ok(())
    }
}
