//! The builder to which each encoding adds its clauses and variables.

use toughnut_cnf::{ClauseSink, Lit};
use toughnut_common::Random;
use toughnut_common::choices::Cardinality;

use crate::derivation::{Derivation, ParityEquation};

/// Writes constraints to a sink, and numbers the auxiliary variables that they need.
///
/// ```
/// use toughnut_cnf::Formula;
/// use toughnut_lowering::Constraints;
/// use toughnut_common::choices::AtMostOne;
///
/// let mut formula = Formula::new();
/// let mut constraints = Constraints::new(&mut formula, 3);
/// constraints.exactly_one(&[1, 2, 3], AtMostOne::Pairwise);
/// assert_eq!(formula.num_clauses(), 4);
/// ```
pub struct Constraints<'a> {
    sink: &'a mut dyn ClauseSink,
    variable_count: u32,
    clause_count: usize,
    xor_count: usize,
    pub(crate) mix_random: Random,
    pub(crate) cardinality: Cardinality,
    pub(crate) cut_length: Option<usize>,
    pub(crate) derivation: Option<Box<Derivation<'a>>>,
    /// In a derivation, the equation of each XOR row, kept for its later expansion to clauses.
    pub(crate) row_equations: Vec<ParityEquation>,
    /// A literal that is appended to every clause, so that the constraint holds only while it is
    /// false.
    pub(crate) guard: Option<Lit>,
}

impl<'a> Constraints<'a> {
    /// The variables from 1 to `variable_count` are the caller's; auxiliary ones follow them.
    pub fn new(sink: &'a mut dyn ClauseSink, variable_count: u32) -> Self {
        Self {
            sink,
            variable_count,
            clause_count: 0,
            xor_count: 0,
            mix_random: create_mix_random(0),
            cardinality: Cardinality::Totalizer,
            cut_length: None,
            derivation: None,
            row_equations: Vec::new(),
            guard: None,
        }
    }

    /// Sets the seed of [`AtMostOne::Mixed`](toughnut_common::choices::AtMostOne::Mixed), by
    /// default 0.
    pub fn with_seed(self, seed: u64) -> Self {
        Self {
            mix_random: create_mix_random(seed),
            ..self
        }
    }

    /// Sets the encoding of [`at_most`](Self::at_most) and [`at_least`](Self::at_least), by default
    /// the totalizer.
    pub fn with_cardinality(self, cardinality: Cardinality) -> Self {
        Self {
            cardinality,
            ..self
        }
    }

    /// Sets the maximum length of a piece of a [`parity`](Self::parity) constraint. It is clamped
    /// to at least 3 and, for clauses, at most 16.
    pub fn with_cut_length(self, cut_length: Option<usize>) -> Self {
        Self { cut_length, ..self }
    }

    /// The number of variables so far, the caller's included.
    pub fn variables(&self) -> u32 {
        self.variable_count
    }

    /// Allocates a fresh variable. Panics above [`toughnut_cnf::MAX_VARIABLE`].
    pub fn new_variable(&mut self) -> Lit {
        self.variable_count = self.variable_count.saturating_add(1);
        Lit::try_from(self.variable_count).expect("a formula has at most MAX_VARIABLE variables")
    }

    pub(crate) fn new_variables(&mut self, count: usize) -> Vec<Lit> {
        (0..count).map(|_| self.new_variable()).collect()
    }

    /// Adds up each group in a balanced tree, and then the groups from left to right.
    pub(crate) fn fold_tree<I: Copy, T>(
        &mut self,
        groups: &[&[I]],
        add_leaf: &impl Fn(&mut Self, I) -> T,
        merge: &impl Fn(&mut Self, T, T) -> T,
    ) -> Option<T> {
        groups.iter().fold(None, |total, &group| {
            let count = match *group {
                [] => None,
                [input] => Some(add_leaf(self, input)),
                _ => {
                    let (left, right) = group.split_at(group.len() / 2);
                    self.fold_tree(&[left, right], add_leaf, merge)
                }
            };
            match (total, count) {
                (Some(total), Some(count)) => Some(merge(self, total, count)),
                (total, count) => total.or(count),
            }
        })
    }

    #[inline]
    pub(crate) fn prove<T>(
        &mut self,
        write_steps: impl FnOnce(&mut Derivation<'a>) -> T,
    ) -> Option<T> {
        self.derivation.as_deref_mut().map(write_steps)
    }

    /// Adds a clause that follows from the constraint by propagation.
    pub(crate) fn add_consequence(&mut self, clause: &[Lit]) {
        self.prove(|proof| match clause.len() {
            // A long constraint may imply many units, so they must not each propagate it.
            1 => proof.use_indexed_premise(),
            _ => proof.propagation_hints = vec![proof.premise()],
        });
        self.add_clause(clause);
    }

    #[inline(never)]
    fn add_guarded_or_derived(&mut self, literals: &[Lit]) {
        let guarded_clause = self.guard.map(|guard| [literals, &[guard]].concat());
        let literals = guarded_clause.as_deref().unwrap_or(literals);
        self.prove(|proof| proof.derive_clause(literals));
        self.sink.add_clause(literals);
    }

    /// The numbers of clauses and of XOR rows so far.
    pub fn output_counts(&self) -> [usize; 2] {
        [self.clause_count, self.xor_count]
    }
}

/// Returns the literal for "at least `number`" in the unary `count`. Returns `None` for 0, which
/// always holds, and above the length, which never does.
pub(crate) fn get_at_least<T: Copy>(count: &[T], number: usize) -> Option<T> {
    count.get(number.checked_sub(1)?).copied()
}

fn create_mix_random(seed: u64) -> Random {
    Random::new(seed, "at-most-one")
}

impl ClauseSink for Constraints<'_> {
    #[inline]
    fn add_clause(&mut self, literals: &[Lit]) {
        self.clause_count += 1;
        if self.derivation.is_some() || self.guard.is_some() {
            return self.add_guarded_or_derived(literals);
        }
        self.sink.add_clause(literals);
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        if literals.is_empty() {
            return self.add_clause(literals);
        }
        self.xor_count += 1;
        self.sink.add_xor(literals);
    }
}
