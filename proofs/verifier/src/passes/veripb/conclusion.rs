//! Checks logged solutions and the conclusion. The kernel certifies refutations and lower bounds.
//! For satisfiability and upper bounds this file is trusted.

use rustc_hash::FxHashSet;
use toughnut_cnf::Lit;
use toughnut_formats::{Conclusion, ConstraintReference};
use toughnut_kernel::RedundancyKind;

use super::{ProofConclusion, StatementError, StatementResult, VeripbPass, ensure};
use crate::trimming::CertifiedRefutation;

impl VeripbPass<'_> {
    pub(super) fn log_solution(
        &mut self,
        literals: Vec<Lit>,
        expected_cost: Option<i128>,
        adds_cutoff: bool,
    ) -> StatementResult {
        let literals = self.import_literals(literals);
        let literal_set = FxHashSet::from_iter(&literals);
        let is_consistent = literals
            .iter()
            .all(|literal| !literal_set.contains(&-literal));
        ensure(
            is_consistent,
            "its solution makes a variable both true and false",
        )?;
        let solution =
            (self.search.get_propagator(self.kernel.database())).extend_solution(&literals);
        let previous_cutoff = self.kernel.cutoff();
        let cost = self.kernel.check_solution(&solution)?;
        if let Some(expected_cost) = expected_cost {
            ensure(
                self.kernel.objective().is_some(),
                "it states a cost, and there is no objective",
            )?;
            ensure(
                cost == expected_cost,
                &format!("its solution costs {cost}, not {expected_cost}"),
            )?;
        }
        if self.kernel.are_deletions_checked() && previous_cutoff.is_none_or(|cutoff| cost < cutoff)
        {
            self.best_cost = Some(cost);
        }
        if adds_cutoff {
            self.record_lemma(RedundancyKind::Implied, 0);
            self.kernel.add_cutoff(cost)?;
        }
        Ok(())
    }

    /// Checks `conclusion`. Returns `None` if it is `NONE` and no contradiction was derived.
    pub(super) fn check_conclusion(
        &mut self,
        conclusion: Conclusion,
    ) -> StatementResult<Option<ProofConclusion>> {
        let has_objective = self.kernel.objective().is_some();
        match conclusion {
            Conclusion::None => return Ok(self.conclude_refutation(None).ok()),
            Conclusion::Bounds { .. } => ensure(has_objective, "`BOUNDS` requires an objective")?,
            _ => ensure(
                !has_objective,
                "a problem with an objective must conclude with `BOUNDS`",
            )?,
        }
        Ok(Some(match conclusion {
            Conclusion::Satisfiable(solution) => {
                let message =
                    "`f` counts the encoding's clauses, and a solution must be of the constraints";
                ensure(!self.is_encoding, message)?;
                self.compute_solution_cost(solution)?;
                ProofConclusion::Satisfiable
            }
            Conclusion::Bounds {
                lower: Some(lower),
                hint,
                upper,
                solution,
            } => {
                let target = self.kernel.get_objective_bound(lower)?;
                let id = match self.kernel.database().find_contradiction() {
                    Some(id) => Some(id),
                    None if hint.is_none() && target.degree() <= 0 => None,
                    None => Some(self.find_antecedent(&target, hint).map_err(|_| {
                        StatementError::Invalid(format!(
                            "the lower bound {lower} has not been derived"
                        ))
                    })?),
                };
                let lower_bound = self.kernel.conclude_lower_bound(lower, id)?;
                if let Some(upper) = upper {
                    let cost = self.compute_solution_cost(solution)?;
                    ensure(
                        cost == upper,
                        &format!("the upper bound is {upper}, and the solution costs {cost}"),
                    )?;
                }
                ProofConclusion::Bounds(lower_bound, upper)
            }
            Conclusion::Bounds { hint, upper, .. } => {
                ensure(
                    upper.is_none(),
                    "the lower bound is `INF`, and the upper bound is not",
                )?;
                self.conclude_refutation(hint)?
            }
            Conclusion::Unsatisfiable(hint) => self.conclude_refutation(hint)?,
            Conclusion::None => return Ok(None),
        }))
    }

    fn conclude_refutation(
        &self,
        hint: Option<ConstraintReference>,
    ) -> StatementResult<ProofConclusion> {
        let message = "it concludes that there is no solution, and no contradiction is derived";
        let id = match hint {
            Some(hint) => self.check_contradiction(hint)?,
            None => (self.kernel.database().find_contradiction())
                .ok_or_else(|| StatementError::Invalid(message.to_owned()))?,
        };
        let refutation = CertifiedRefutation(self.kernel.conclude_refutation(id)?, None);
        Ok(ProofConclusion::Refuted(Box::new(refutation)))
    }

    /// Returns the cost of `solution` under the premises, or else that of the best logged solution.
    fn compute_solution_cost(&self, solution: Option<Vec<Lit>>) -> StatementResult<i128> {
        let message =
            "it gives no solution, and none was logged before the first unchecked deletion";
        let cost = match solution.filter(|literals| !literals.is_empty()) {
            Some(literals) => self.premises.compute_cost(&literals),
            None => self.best_cost.ok_or_else(|| message.to_owned()),
        };
        cost.map_err(StatementError::Invalid)
    }
}
