//! Checks a VeriPB proof forward: each statement becomes steps of the kernel's `Configuration`.
//! A statement is accepted only if veripb accepts it, even where the kernel would allow more.

mod conclusion;
mod deletion;
mod premises;
mod propagator;
mod rules;
mod search;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use toughnut_cnf::Lit;
use toughnut_formats::{
    ConstraintReference, MAX_LABEL_REFERENCE, ParsedConstraint, VeriPbStatement,
};
use toughnut_kernel::pseudo_boolean::{Configuration, Constraint, GoalId, Order, RuleError};
use toughnut_kernel::{KernelError, Linear, LowerBound};

use crate::shared::context::CheckContext;
use crate::shared::counters::Counters;
use crate::shared::kernel_driver::AcceptedCounts;
use crate::shared::source::ProofSource;
use crate::shared::stop_reason::{StepPosition, StopReason};
use crate::shared::timer::ProgressTimer;
use crate::trimming::CertifiedRefutation;
use crate::{CheckError, Options, RejectionReason};
use premises::VariableMap;
pub use premises::{Premises, select_objective};
use search::GoalSearch;

/// The conclusion that a valid proof establishes.
pub enum ProofConclusion {
    Refuted(Box<CertifiedRefutation>),
    /// A lower bound on the objective, and the cost of a solution, if any.
    Bounds(LowerBound, Option<i128>),
    Satisfiable,
}

/// Why a statement was not accepted.
enum StatementError {
    Kernel(RuleError),
    Invalid(String),
    TimedOut,
}

impl<E: Into<RuleError>> From<E> for StatementError {
    fn from(error: E) -> Self {
        Self::Kernel(error.into())
    }
}

type StatementResult<T = ()> = Result<T, StatementError>;

fn ensure(condition: bool, message: &str) -> StatementResult {
    (condition.then_some(())).ok_or_else(|| StatementError::Invalid(message.to_owned()))
}

struct VeripbPass<'a> {
    premises: &'a Premises<'a>,
    /// Whether the premises are the clauses that encode the input, and not the input itself.
    is_encoding: bool,
    options: &'a Options,
    timer: &'a ProgressTimer,
    counters: &'a mut Counters,
    accepted_counts: AcceptedCounts,
    variables: VariableMap,
    kernel: Configuration,
    search: GoalSearch,
    /// The main proof's kernel and search state, saved while `kernel` defines an order.
    suspended_state: Option<(Configuration, GoalSearch)>,
    orders: FxHashMap<String, Rc<Order>>,
    labels: FxHashMap<ConstraintReference, u64>,
    /// The constraint that the last statement found, if it was `e` or `i`.
    found_id: Option<u64>,
    current_level: Option<u64>,
    ids_by_level: BTreeMap<u64, Vec<u64>>,
    /// The number of pending `del spec` deletions of each constraint that has more copies.
    deferred_deletions: FxHashMap<Constraint, usize>,
    /// The least cost of a solution that was logged while deletions were checked.
    best_cost: Option<i128>,
    conclusion: Option<ProofConclusion>,
}

pub fn check_veripb(
    context: &mut CheckContext,
    source: &mut ProofSource,
    premises: &Premises,
    is_encoding: bool,
) -> Result<ProofConclusion, StopReason> {
    let proof_name = source.name.clone();
    let (kernel, variables) = premises.load(&context.timer)?;
    let mut pass = VeripbPass {
        premises,
        is_encoding,
        options: context.options,
        timer: &context.timer,
        counters: &mut context.counters,
        accepted_counts: AcceptedCounts::default(),
        variables,
        kernel,
        search: GoalSearch::default(),
        suspended_state: None,
        orders: FxHashMap::default(),
        labels: FxHashMap::default(),
        found_id: None,
        current_level: None,
        ids_by_level: BTreeMap::new(),
        deferred_deletions: FxHashMap::default(),
        best_cost: None,
        conclusion: None,
    };
    let result = source.for_each_statement(|statement, position| {
        let result = pass.check_statement(statement);
        result.map_err(|error| pass.to_stop_reason(error, &proof_name, position))
    });
    (pass.accepted_counts).copy_to_statistics(&mut pass.counters.statistics);
    result?;
    pass.conclusion.ok_or(StopReason::Unfinished)
}

impl VeripbPass<'_> {
    #[inline]
    fn check_statement(&mut self, statement: VeriPbStatement) -> StatementResult {
        let first_id = self.kernel.database().next_id();
        let was_suspended = self.suspended_state.is_some();
        self.search.subproof_start_id = self.kernel.subproof_start_id();
        self.apply_rule(statement)?;
        if let Some(level) = self.current_level
            && let last_id = self.kernel.database().next_id() - 1
            && last_id >= first_id
            && !was_suspended
            && self.kernel.subproof_start_id().is_none()
        {
            self.ids_by_level.entry(level).or_default().push(last_id);
        }
        Ok(())
    }

    /// Returns the id of `reference`, or `u64::MAX`, which is never live, if it is unresolved.
    #[inline]
    fn resolve_reference(&self, reference: ConstraintReference) -> u64 {
        let id = match reference {
            0.. => Some(reference as u64),
            ..=MAX_LABEL_REFERENCE => self.labels.get(&reference).copied(),
            _ => self
                .kernel
                .database()
                .next_id()
                .checked_add_signed(reference),
        };
        id.unwrap_or(u64::MAX)
    }

    #[inline]
    fn import_constraint(&mut self, constraint: ParsedConstraint) -> StatementResult<Constraint> {
        Ok(match constraint {
            ParsedConstraint::Clause(literals) => {
                Constraint::from_literals(self.import_literals(literals))?
            }
            ParsedConstraint::Linear(mut terms, degree) => {
                (terms.iter_mut()).for_each(|term| term.1 = self.variables.import_literal(term.1));
                Linear::new(terms, degree)?.into()
            }
        })
    }

    #[inline]
    fn import_literals(&mut self, mut literals: Vec<Lit>) -> Vec<i32> {
        (literals.iter_mut())
            .for_each(|literal| *literal = self.variables.import_literal(*literal));
        literals
    }

    /// Formats a constraint as VeriPB does, truncated after 20 terms.
    fn quote_constraint(&self, constraint: &Constraint) -> String {
        let terms = constraint
            .terms()
            .map(|term| (term.0, self.variables.export_literal(term.1)));
        let mut terms = Vec::from_iter(terms);
        terms.sort_by_key(|term| term.1.abs());
        let format_term =
            |term: &(i128, Lit)| format!("{} {} ", term.0, self.premises.format_literal(term.1));
        let text = String::from_iter(terms.iter().take(20).map(format_term));
        let ellipsis = if terms.len() > 20 { "... " } else { "" };
        format!("`{text}{ellipsis}>= {}`", constraint.degree())
    }

    #[cold]
    fn to_stop_reason(
        &self,
        error: StatementError,
        proof_name: &str,
        position: StepPosition,
    ) -> StopReason {
        let message = match error {
            StatementError::TimedOut => return StopReason::TimedOut,
            _ if self.search.has_overflowed() => return CheckError::TooLarge.into(),
            StatementError::Invalid(message) => message,
            StatementError::Kernel(error) => match error {
                RuleError::Arithmetic(KernelError::Overflow) => {
                    return StopReason::unsupported(proof_name, position, "a number beyond 2^124");
                }
                RuleError::Arithmetic(error) => crate::prover::describe_kernel_error(error),
                RuleError::NotLive(u64::MAX) => "it refers to an id below 1".to_owned(),
                RuleError::NotLive(id) => format!("it uses constraint {id}, which is not live"),
                RuleError::NotInCore(id) => {
                    format!("it uses constraint {id}, which is not in the core")
                }
                RuleError::NotImplied(id) => format!("constraint {id} does not imply it"),
                RuleError::NoConflict | RuleError::UnprovedGoal(GoalId::Contradiction) => {
                    "unit propagation reaches no conflict".to_owned()
                }
                RuleError::UnprovedGoal(GoalId::Numbered(number)) => {
                    format!("proof goal #{number} has no subproof, and is not proved automatically")
                }
                RuleError::UnprovedGoal(GoalId::Constraint(id)) => {
                    format!(
                        "the proof goal for constraint {id} has no subproof, and is not proved automatically"
                    )
                }
                RuleError::Precondition(precondition) => precondition.to_owned(),
            },
        };
        StopReason::rejected(
            position,
            Vec::new(),
            Vec::new(),
            RejectionReason::InvalidStatement(message),
        )
    }
}
