//! The statements of a VeriPB proof, and their operands.

use toughnut_cnf::Lit;
use toughnut_kernel::pseudo_boolean::Scope;
use toughnut_kernel::{Operation, Term};

/// Identifies a constraint: by its id, by a negative offset from the next id, or by a label.
/// In the hints of `rup`, 0 is the negation of the lemma.
pub type ConstraintReference = i64;

/// The references up to this one are labels, which [`VeriPbStatement::Label`] assigns.
pub const MAX_LABEL_REFERENCE: ConstraintReference = ConstraintReference::MIN / 2;

/// Resolves the variable names and constraint labels that a proof's input file defines.
pub trait SymbolTable: Send + Sync {
    /// Whether every variable `N` of the input file is called `xN`.
    fn has_numbered_variables(&self) -> bool;
    /// Returns the literal that `name` stands for, or `None` if the input file has no such variable.
    fn find_literal(&self, name: &str) -> Option<Lit>;
    /// Returns the id of the constraint with this label, which is given without its `@`.
    fn find_label(&self, label: &str) -> Option<ConstraintReference>;
}

/// A constraint that is not normalised yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParsedConstraint {
    /// A clause: all weights and the degree are 1.
    Clause(Vec<Lit>),
    /// The sum of the terms is at least the degree.
    Linear(Vec<Term>, i128),
}

/// One token of a `pol` statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolToken {
    /// Pushes a constraint.
    Constraint(ConstraintReference),
    /// An operation that does not reference a constraint.
    Other(Operation),
}

/// The witness of a rule, and whether a subproof follows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    /// Each literal and its image. The constants are `Substitution::TRUE` and its negation.
    pub images: Vec<(Lit, Lit)>,
    /// Whether a subproof follows.
    pub has_subproof: bool,
}

/// The constraints that a deletion or `core` applies to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The constraints with the listed references.
    Ids(Vec<ConstraintReference>),
    /// The live constraints in the half-open range between the two references.
    Range(ConstraintReference, ConstraintReference),
    /// One copy of this constraint.
    Content(ParsedConstraint),
    /// The constraints added at this level or above.
    Level(u64),
}

/// The claim in a proof's `conclusion` statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// `NONE`: the proof makes no claim.
    None,
    /// `UNSAT`, with an optional reference to the derived contradiction.
    Unsatisfiable(Option<ConstraintReference>),
    /// `SAT`, with a satisfying assignment, or `None` to use a logged solution.
    Satisfiable(Option<Vec<Lit>>),
    /// The minimum of the objective is between two bounds, where `None` is infinity.
    Bounds {
        /// Lower bound on the objective.
        lower: Option<i128>,
        /// The constraint that implies the lower bound.
        hint: Option<ConstraintReference>,
        /// Upper bound on the objective, attained by a solution.
        upper: Option<i128>,
        /// The solution that attains `upper`, or `None` to use a logged solution.
        solution: Option<Vec<Lit>>,
    },
}

/// One statement of a VeriPB proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VeriPbStatement {
    /// `f`: asserts the number of live constraints.
    ConstraintCount(u64),
    /// `pol`: adds the result of cutting-planes operations.
    Combine(Vec<PolToken>),
    /// A `pol` of the form `a b + s c + s …`, which is how solvers write resolution.
    Resolve(Vec<u64>),
    /// `rup`: adds a constraint by reverse unit propagation, with optional hints.
    Rup(ParsedConstraint, Option<Vec<ConstraintReference>>),
    /// `red`: adds a redundant constraint.
    Redundance(ParsedConstraint, Witness),
    /// `dom`: adds a constraint that excludes only dominated solutions.
    Dominance(ParsedConstraint, Witness),
    /// `pbc`: adds a constraint proved by contradiction. The flag is true if a subproof follows.
    Contradiction(ParsedConstraint, bool),
    /// `ia`: adds a constraint that a live constraint implies syntactically.
    AddImplied(ParsedConstraint, Option<ConstraintReference>),
    /// `i`: asserts that a live constraint implies this one.
    AssertImplied(ParsedConstraint, Option<ConstraintReference>),
    /// `e`: asserts that a live constraint equals this one.
    AssertEqual(ParsedConstraint, Option<ConstraintReference>),
    /// `is_deleted`: asserts that no live constraint equals this one.
    AssertDeleted(ParsedConstraint),
    /// `del`, `delc`, `deld` or `wiplvl`.
    Delete {
        /// The constraints to delete.
        selection: Selection,
        /// Whether the constraints must be in the core (`delc`) or outside it (`deld`).
        expects_core: Option<bool>,
        /// The witness for the checked deletion of a core constraint.
        witness: Witness,
    },
    /// `core`: moves the selected constraints to the core.
    MoveToCore(Selection),
    /// `setlvl`: sets the level of subsequently added constraints.
    SetLevel(u64),
    /// `strengthening_to_core`, on or off.
    StrengthenToCore(bool),
    /// `sol` or `soli`: logs a solution.
    Solution {
        /// The true literals, which unit propagation may extend.
        literals: Vec<Lit>,
        /// The objective's value, if the proof states it.
        cost: Option<i128>,
        /// True for `soli`, which adds the constraint that the objective is below the cost.
        adds_cutoff: bool,
    },
    /// `obji`: adds the constraint that the objective is below this value.
    Cutoff(i128),
    /// `obju`: updates the objective.
    UpdateObjective {
        /// The inequality g ≥ 0, for the new objective g.
        objective: ParsedConstraint,
        /// Whether g is added to the current objective instead of replacing it.
        is_difference: bool,
        /// Whether a subproof follows.
        has_subproof: bool,
    },
    /// `eobj`: asserts that the objective is g, given as the inequality g ≥ 0.
    AssertObjective(ParsedConstraint),
    /// `def_order`, with its left, right and auxiliary variables. The specification follows.
    BeginOrder(Box<[Vec<Lit>; 3]>),
    /// `def`: the constraints that define the order.
    DefineOrder(Vec<ParsedConstraint>),
    /// Begins the subproof of transitivity, with `fresh_right`, `fresh_aux_1` and `fresh_aux_2`.
    BeginTransitivity(Box<[Vec<Lit>; 3]>),
    /// Begins the subproof of reflexivity.
    BeginReflexivity,
    /// Ends an order's definition; holds its name and whether it has a reflexivity subproof.
    EndOrder(String, bool),
    /// `load_order`, with the literals that the order compares. No name unloads the order.
    LoadOrder(Option<String>, Vec<Lit>),
    /// `scope`: begins a block that assumes the loaded order's specification.
    BeginScope(Scope),
    /// `proofgoal #n`: begins the proof of the goal with number n.
    BeginNumberedGoal(usize),
    /// `proofgoal` with the id of a constraint.
    BeginConstraintGoal(ConstraintReference),
    /// Ends a subproof, proof goal or scope, possibly with the id of a contradiction.
    EndBlock(Option<ConstraintReference>),
    /// Assigns a label to the constraint that the previous statement added or found.
    Label(ConstraintReference),
    /// `fail`: makes the check fail.
    Fail,
    /// `conclusion`: states the proof's final claim.
    Conclude(Box<Conclusion>),
}
