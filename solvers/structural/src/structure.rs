//! The results of the structure analyses, for reports.

use std::fmt;

use serde::Serialize;
use toughnut_common::format_count;

/// The structure of a formula. The analyses run in the order of the fields. They stop at the first
/// answer, except that groups are sought even after a colouring, since they may give a shorter proof.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Structure {
    /// The number of variables fixed by unit propagation.
    pub fixed_variables: usize,
    /// Present if the formula is a generated domino board.
    pub board: Option<Board>,
    /// Present if some clauses encode XOR constraints.
    pub xors: Option<XorSummary>,
    /// The number of exactly-one constraints, if some have more than two literals.
    pub exactly_ones: Option<usize>,
    /// Present if the exactly-one constraints are inconsistent modulo a small number.
    pub colouring: Option<Colouring>,
    /// Present if some clauses need literals from the same at-most-one groups.
    pub groups: Option<GroupSummary>,
    /// Present if no analysis above decides the formula, and some of its symmetries were broken.
    pub symmetry: Option<SymmetrySummary>,
    /// Whether an analysis exhausted its budget, which keeps its cost near that of parsing.
    pub is_partial: bool,
    /// Whether the formula is satisfiable, if the structure decides that. This is not verified.
    pub satisfiable: Option<bool>,
}

/// The number of squares of each colour on a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Board {
    /// The number of squares with the top left corner's colour.
    pub black: usize,
    /// The number of squares with the opposite colour.
    pub red: usize,
}

/// A system of XOR constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct XorSummary {
    /// The number of constraints, after splitting long `x` lines.
    pub rows: usize,
    /// The number of rows and fixed variables that sum to 0 = 1, if the system is inconsistent.
    pub inconsistent_rows: Option<usize>,
}

/// A weight for each exactly-one constraint, and modulo 2 perhaps for each XOR, such that in
/// their weighted sum every variable cancels and the constants do not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Colouring {
    /// The modulus of the weights and the sum.
    pub modulus: u8,
    /// The number of constraints with each weight, indexed by weight.
    pub constraints_by_weight: Vec<usize>,
    /// The sum of the constants, which is not 0.
    pub total: u8,
}

/// A pigeonhole structure: at-least-one clauses whose literals lie in at-most-one groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GroupSummary {
    /// The number of at-least-one clauses, excluding binary ones, which merge their two groups.
    pub at_least_one: usize,
    /// The number of at-most-one groups.
    pub at_most_one: usize,
    /// The number of at-least-one clauses in the Hall violator, if one was found.
    pub hall_violator: Option<usize>,
}

/// Statistics of symmetry breaking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SymmetrySummary {
    /// The size of the largest set of interchangeable rows of variables that was used.
    pub rows: usize,
    /// The number of witness permutations, each verified against the clauses.
    pub permutations: usize,
    /// The number of added clauses, including the unit clauses of pure literals.
    pub clauses: usize,
    /// The number of case splits.
    pub splits: usize,
    /// Whether enough symmetry was broken for the structural solver to continue with Kissat.
    pub is_useful: bool,
}

impl Structure {
    pub(crate) fn undecided_reason(&self) -> String {
        match (self.xors, self.groups) {
            _ if self.symmetry.is_some_and(|symmetry| symmetry.is_useful) => "the formula after symmetry breaking needs a CDCL solver",
            _ if self.is_partial => "the search for structure exceeded its step or memory budget",
            (None, None) if self.exactly_ones.is_some() => "no colouring refutes the exactly-one constraints",
            (None, None) => "the formula has no XOR constraints or at-most-one groups to reason about",
            (Some(_), None) => "the XOR constraints are consistent, and their solution does not satisfy the other clauses",
            (None, Some(_)) => "the at-most-one groups admit a matching, and it does not satisfy the other clauses",
            (Some(_), Some(_)) => "neither the XOR constraints nor the at-most-one groups give a contradiction or a model of all clauses",
        }
        .to_owned()
    }
}

/// Writes one line for each detected structure.
impl fmt::Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.fixed_variables > 0 {
            writeln!(
                f,
                "{} variables fixed by unit propagation",
                self.fixed_variables
            )?;
        }
        if let Some(Board { black, red }) = self.board {
            writeln!(f, "a domino board with {black} black and {red} red squares")?;
        }
        if let Some(XorSummary {
            rows,
            inconsistent_rows,
        }) = self.xors
        {
            write!(f, "{rows} XOR constraints")?;
            inconsistent_rows
                .map_or(Ok(()), |count| write!(f, "; a sum of {count} gives 0 = 1"))?;
            writeln!(f)?;
        }
        if let Some(count) = self.exactly_ones {
            writeln!(f, "{}", format_count(count, "exactly-one constraint"))?;
        }
        if let Some(Colouring {
            modulus,
            constraints_by_weight,
            total,
        }) = &self.colouring
        {
            let classes = constraints_by_weight
                .iter()
                .enumerate()
                .skip(1)
                .filter(|&(_, &count)| count > 0);
            let classes: Vec<_> = classes
                .map(|(weight, count)| format!("{count} of weight {weight}"))
                .collect();
            writeln!(
                f,
                "a colouring modulo {modulus}: {} sum to 0 = {total}",
                classes.join(", ")
            )?;
        }
        if let Some(GroupSummary {
            at_least_one,
            at_most_one,
            hall_violator,
        }) = self.groups
        {
            write!(
                f,
                "{at_least_one} at-least-one and {at_most_one} at-most-one groups"
            )?;
            hall_violator.map_or(Ok(()), |size| {
                write!(f, "; a Hall violator: {size} share {}", size - 1)
            })?;
            writeln!(f)?;
        }
        if let Some(symmetry) = self.symmetry {
            write!(f, "symmetry: ")?;
            if symmetry.rows > 2 {
                write!(f, "{} interchangeable rows; ", symmetry.rows)?;
            }
            let permutations = format_count(symmetry.permutations, "permutation");
            writeln!(
                f,
                "{} added by {permutations}",
                format_count(symmetry.clauses, "clause")
            )?;
        }
        match self.satisfiable {
            Some(true) => writeln!(f, "satisfiable by its structure"),
            Some(false) => writeln!(f, "unsatisfiable by its structure"),
            None => writeln!(f, "undecided: {}", self.undecided_reason()),
        }
    }
}
