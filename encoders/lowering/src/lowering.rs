//! Lowers constraints to clauses, with the encodings that a spec selects.

use toughnut_cnf::{ClauseSink, Lit};
use toughnut_common::choices::EncodingOptions;
use toughnut_constraints::{
    Constraint, ConstraintId, ConstraintSink, Inequality, LinearForm, PremiseSink, Problem, Term,
    Weight,
};

use crate::constraint_kind::ConstraintKind;
use crate::derivation::Derivation;
use crate::logger::ProofLogger;
use crate::weighted::{NormalForm, normalise_inequality, select_encoding};
use crate::{Constraints, estimate_cardinality, estimate_exactly_one, estimate_parity};

/// Streams a problem as clauses, by the options' choices of encoding and `seed`. Returns the number of
/// variables, some of which may occur in no clause. Panics if a choice is a user-defined encoder,
/// which can fail and so is run by [`UserClauses`](crate::UserClauses).
///
/// ```
/// use toughnut_cnf::Formula;
/// use toughnut_common::choices::{Cardinality, EncodingOptions};
/// use toughnut_constraints::{Constraint, ConstraintSet, ConstraintSink};
///
/// let mut two_of_three = ConstraintSet::default();
/// two_of_three.add(Constraint::AtLeast(2, &[&[1, 2, 3]]));
/// let (mut options, mut formula) = (EncodingOptions::default(), Formula::new());
/// options.cardinality = Cardinality::Sequential;
/// toughnut_lowering::lower(&two_of_three, options, &mut formula);
/// assert_eq!(formula.num_clauses(), 5);
/// ```
pub fn lower(problem: &dyn Problem, options: EncodingOptions, sink: &mut dyn ClauseSink) -> u32 {
    assert!(
        !options.has_user_encoder(),
        "`lower` does not support user-defined encoders in `options`"
    );
    let mut lowering = Lowering::new(sink, problem.variables(), options);
    problem.emit(&mut lowering);
    lowering.variables()
}

/// A sink of constraints that writes their clauses. It skips those for user-defined encoders.
pub struct Lowering<'a> {
    /// The builder that takes the clauses.
    pub out: Constraints<'a>,
    options: EncodingOptions,
    /// If `Some`, collects the constraints that are deferred to user-defined encoders.
    pub(crate) deferred_constraints: Option<Vec<(ConstraintKind, Inequality)>>,
}

impl<'a> Lowering<'a> {
    /// Auxiliary variables follow the first `variable_count`.
    pub fn new(
        sink: &'a mut dyn ClauseSink,
        variable_count: u32,
        options: EncodingOptions,
    ) -> Self {
        let out = Constraints::new(sink, variable_count).with_seed(options.seed);
        Self {
            out: out
                .with_cardinality(options.cardinality)
                .with_cut_length(options.xor_cut_length),
            options,
            deferred_constraints: None,
        }
    }

    /// Encodes "if `condition` is true, the terms add up to at most the limit", and derives its
    /// clauses in an unfinished proof. The weights are positive, and the limit is at least 0
    /// and below their sum. `premise` is that statement in the proof, and new variables follow
    /// `variable_count`, which is updated. Returns the id of each clause.
    pub fn derive_guarded_bound(
        (condition, terms, limit): (Lit, &[Term], Weight),
        options: EncodingOptions,
        premise: ConstraintId,
        variable_count: &mut u32,
        sink: &mut dyn ClauseSink,
        prover: &mut dyn PremiseSink,
    ) -> Vec<ConstraintId> {
        let normal_form = NormalForm::from_bound(terms.to_vec(), limit);
        let encode_bound = |out: &mut Constraints| {
            out.guard = Some(-condition);
            out.add_normal_form(&normal_form, options.at_most_one, options.pseudo_boolean);
            out.variables()
        };
        let mut size = toughnut_cnf::FormulaSize::default();
        let max_variable = encode_bound(
            &mut Constraints::new(&mut size, *variable_count).with_cardinality(options.cardinality),
        );
        let mut derivation = Derivation::new(ProofLogger::new(prover), max_variable);
        (derivation.premises[0], derivation.premise_condition) = (premise, condition);
        let mut out = Constraints::new(sink, *variable_count).with_cardinality(options.cardinality);
        out.derivation = Some(Box::new(derivation));
        encode_bound(&mut out);
        out.derivation.map_or_else(Vec::new, |mut derivation| {
            derivation.end_constraint();
            *variable_count = derivation.variable_count;
            derivation.logger.into_ids()
        })
    }

    /// Normalises each inequality of `constraint`, and encodes it according to its normal form.
    fn add_linear(&mut self, constraint: Constraint<'_>) {
        let premises = self.out.prove(|proof| proof.premises).unwrap_or_default();
        let form = LinearForm::from_constraint(constraint, &mut 0);
        let sides = Vec::from_iter(form.iter().flat_map(LinearForm::inequalities));
        drop(form);
        for (side, premise) in sides.into_iter().zip(premises) {
            let (normal_form, divisor) = normalise_inequality(&side);
            if let Some((kind, inequality)) =
                ConstraintKind::classify_for_encoder(&normal_form, self.options)
            {
                self.deferred_constraints
                    .iter_mut()
                    .for_each(|constraints| constraints.push((kind, inequality.clone())));
                continue;
            }
            self.out.prove(|proof| {
                proof.end_constraint();
                proof.premises[0] = premise;
                proof.normalise_premise(&side, divisor);
            });
            drop(side);
            self.out.add_normal_form(
                &normal_form,
                self.options.at_most_one,
                self.options.pseudo_boolean,
            );
        }
    }

    /// Defers `constraint` to the user-defined encoder for `kind`, even if it reduces to a clause.
    fn defer_constraint(&mut self, kind: ConstraintKind, constraint: Constraint<'_>) {
        let form = LinearForm::from_constraint(constraint, &mut 0);
        for side in form.iter().flat_map(LinearForm::inequalities) {
            match &mut self.deferred_constraints {
                _ if side.degree > side.weight_sum() => self.out.add_clause(&[]),
                Some(constraints) if side.degree > 0 => constraints.push((kind, side)),
                _ => {}
            }
        }
    }
}

impl ConstraintSink for Lowering<'_> {
    fn add(&mut self, constraint: Constraint<'_>) {
        use Constraint::*;
        let Self { out, options, .. } = self;
        let has_encoder = |kind: ConstraintKind| kind.encoder(*options).is_some();
        match constraint {
            Clause(literals) => out.add_consequence(literals),
            Odd(literals) => out.parity(literals, true, options.xor),
            Even(literals) => out.parity(literals, false, options.xor),
            Linear(..) => self.add_linear(constraint),
            ExactlyOne(literals) if has_encoder(ConstraintKind::AtMostOne) => {
                out.add_clause(literals);
                self.add(AtMostOne(literals));
            }
            AtMostOne(_) if has_encoder(ConstraintKind::AtMostOne) => {
                self.defer_constraint(ConstraintKind::AtMostOne, constraint)
            }
            AtMostOne(literals) => out.at_most_one(literals, options.at_most_one),
            ExactlyOne(literals) => out.exactly_one(literals, options.at_most_one),
            _ if has_encoder(ConstraintKind::Cardinality) => {
                self.defer_constraint(ConstraintKind::Cardinality, constraint)
            }
            AtMost(limit, groups) => out.at_most(groups, limit),
            AtLeast(limit, groups) => out.at_least(groups, limit),
            Exactly(number, groups) => {
                out.at_least(groups, number);
                out.prove(|proof| {
                    proof.end_constraint();
                    proof.premises.reverse();
                });
                out.at_most(groups, number);
            }
        }
    }

    fn new_variable(&mut self) -> Lit {
        self.out.new_variable()
    }

    fn variables(&self) -> u32 {
        self.out.variables()
    }
}

/// Estimates the number of clauses that [`lower`] emits for `problem`, without generating them.
/// Counting may stop above `max_clauses`.
pub fn estimate_clauses(problem: &dyn Problem, options: EncodingOptions, max_clauses: f64) -> f64 {
    let mut estimator = ClauseEstimator {
        options,
        clause_count: 0.0,
        max_clauses,
    };
    problem.emit(&mut estimator);
    estimator.clause_count
}

struct ClauseEstimator {
    options: EncodingOptions,
    clause_count: f64,
    max_clauses: f64,
}

impl ConstraintSink for ClauseEstimator {
    fn add(&mut self, constraint: Constraint<'_>) {
        let (options, remaining_clauses) = (
            self.options,
            (self.max_clauses - self.clause_count) as usize,
        );
        let estimate_side = |side: Inequality| match normalise_inequality(&side).0 {
            normal_form
                if ConstraintKind::classify_for_encoder(&normal_form, options).is_some() =>
            {
                0.0
            }
            NormalForm::Tautology | NormalForm::Clause(_) => 1.0,
            NormalForm::AtMost(literals, 1) => {
                estimate_exactly_one(literals.len(), options.at_most_one)
            }
            NormalForm::AtMost(literals, limit) => {
                estimate_cardinality(literals.len(), limit, options.cardinality)
            }
            NormalForm::Weighted { terms, limit, .. } => {
                select_encoding(&terms, limit, options.pseudo_boolean, remaining_clauses).1 as f64
            }
        };
        self.clause_count += match constraint {
            Constraint::Clause(_) => 1.0,
            Constraint::Odd(row) | Constraint::Even(row) => {
                estimate_parity(row.len(), options.xor, options.xor_cut_length)
            }
            _ => LinearForm::from_constraint(constraint, &mut 0)
                .iter()
                .flat_map(LinearForm::inequalities)
                .map(estimate_side)
                .sum(),
        };
    }

    /// The estimate does not depend on variable numbers.
    fn new_variable(&mut self) -> Lit {
        1
    }

    fn variables(&self) -> u32 {
        0
    }
}
