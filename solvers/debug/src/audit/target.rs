//! The encoding under audit, invoked through the same lowering code as for a spec.

use std::fmt;

use rustc_hash::FxHashMap;
use toughnut_cnf::{ClauseSink, Formula, Lit};
use toughnut_common::choices::{
    AtMostOne, Cardinality, EncodingOptions, PseudoBoolean, XorEncoding, list_user_encoders,
};
use toughnut_common::{quote_input, suggest_name};
use toughnut_constraints::{
    Constraint, ConstraintSet, ConstraintSink, Inequality, Problem, Relation,
};
use toughnut_lowering::{Lowering, UserClauses};

use super::case::{AuditCase, EncodingKey};
use toughnut_certify::Error;

/// An encoding to [`audit`](crate::audit()).
#[derive(Clone, Debug)]
pub struct AuditTarget {
    pub(super) key: EncodingKey,
    name: String,
    pub(super) options: EncodingOptions,
}

impl AuditTarget {
    /// Reads `KEY=VALUE`. The value `all` stands for every encoding of that key.
    ///
    /// # Errors
    /// If the key or the value is unknown.
    pub fn parse(text: &str) -> Result<Vec<Self>, Error> {
        let input = text.to_ascii_lowercase();
        let (key_name, value) = input.split_once('=').unwrap_or_default();
        let (key_name, value) = (key_name.trim(), value.trim());
        let (key, mut candidates) = match key_name {
            "amo" => (
                EncodingKey::Amo,
                list_choices(AtMostOne::BY_NAME, Some(AtMostOne::User), |o| {
                    &mut o.at_most_one
                }),
            ),
            "card" => (
                EncodingKey::Card,
                list_choices(Cardinality::BY_NAME, Some(Cardinality::User), |o| {
                    &mut o.cardinality
                }),
            ),
            "pb" => (
                EncodingKey::Pb,
                list_choices(PseudoBoolean::BY_NAME, Some(PseudoBoolean::User), |o| {
                    &mut o.pseudo_boolean
                }),
            ),
            "xor" => (
                EncodingKey::Xor,
                list_choices(XorEncoding::BY_NAME, None, |o| &mut o.xor),
            ),
            _ => {
                return Err(Error::InvalidSetting(format!(
                    "{} names no encoding; write amo=, card=, pb= or xor= and a value, as in card=modulo",
                    quote_input(text)
                )));
            }
        };
        let names = Vec::from_iter(candidates.iter().map(|choice| choice.0));
        candidates.retain(|choice| value == "all" || value == choice.0);
        if candidates.is_empty() {
            return Err(Error::InvalidSetting(format!(
                "{key_name}= takes {} or all, not {}{}",
                names.join(", "),
                quote_input(value),
                suggest_name(value, names.iter().copied())
            )));
        }
        let build_target = |(name, options)| Self {
            key,
            name: format!("{key_name}={name}"),
            options,
        };
        Ok(candidates.into_iter().map(build_target).collect())
    }

    /// Encodes `case` as plain clauses, with auxiliary variables contiguous after `max_variable`.
    pub(super) fn encode(&self, case: &AuditCase) -> Result<Formula, Error> {
        let mut problem = ConstraintSet::default();
        for _ in 0..case.max_variable {
            problem.new_variable();
        }
        case.rows
            .iter()
            .for_each(|row| add_row(self.key, row, &mut problem));
        let user_clauses = UserClauses::from_problem(&problem, self.options)
            .map_err(|error| Error::InvalidSetting(format!("{error}\nIt was given: {case}")))?;
        let mut raw_formula = Formula::new();
        let mut lowering = Lowering::new(&mut raw_formula, case.max_variable, self.options);
        problem.emit(&mut lowering);
        user_clauses.send_to(&mut lowering);
        raw_formula.declare_variables(case.max_variable.max(raw_formula.num_variables()));

        let (mut formula, mut renumbering) = (Formula::new(), FxHashMap::default());
        formula.declare_variables(case.max_variable);
        let mut renumber_literal = |&literal: &Lit| {
            if literal.unsigned_abs() <= case.max_variable {
                return literal;
            }
            let next_variable = case.max_variable as Lit + 1 + renumbering.len() as Lit;
            literal.signum() * *renumbering.entry(literal.abs()).or_insert(next_variable)
        };
        for clause in raw_formula
            .expanded()
            .map_err(Error::from_instance)?
            .clauses()
        {
            formula.add_clause(&Vec::from_iter(clause.iter().map(&mut renumber_literal)));
        }
        Ok(formula)
    }

    /// Conjoins `formula` with the negation of `row` in a different built-in encoding.
    pub(super) fn build_miter(&self, formula: &Formula, row: &Inequality) -> Formula {
        let (mut miter, mut reference_options) = (formula.clone(), EncodingOptions::default());
        if self.key == EncodingKey::Card && self.options.cardinality == Cardinality::Totalizer {
            reference_options.cardinality = Cardinality::Sequential;
        }
        reference_options.pseudo_boolean = match self.options.pseudo_boolean {
            PseudoBoolean::Bdd | PseudoBoolean::Auto => PseudoBoolean::Watchdog,
            _ => PseudoBoolean::Auto,
        };
        reference_options.xor = if self.options.xor == XorEncoding::Chain {
            XorEncoding::Tree
        } else {
            XorEncoding::Chain
        };
        let literals = Vec::from_iter(row.terms.iter().map(|term| term.1));
        Lowering::new(&mut miter, formula.num_variables(), reference_options).add(match self.key {
            EncodingKey::Xor => Constraint::parity(&literals, row.degree == 0),
            _ => Constraint::Linear(&row.terms, Relation::AtMost, row.degree - 1),
        });
        miter
    }
}

impl fmt::Display for AuditTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

/// Lists a key's built-in and user-defined encodings, each with the options that select it.
fn list_choices<T: Copy>(
    builtins: &[(&'static str, T)],
    create_user_choice: Option<fn(&'static str) -> T>,
    get_field: fn(&mut EncodingOptions) -> &mut T,
) -> Vec<(&'static str, EncodingOptions)> {
    let user_choices = list_user_encoders()
        .into_iter()
        .filter_map(|name| Some((name, create_user_choice?(name))));
    let build_options = |(name, choice)| {
        let mut options = EncodingOptions::default();
        *get_field(&mut options) = choice;
        (name, options)
    };
    builtins
        .iter()
        .copied()
        .chain(user_choices)
        .map(build_options)
        .collect()
}

/// Adds `row` as the kind of constraint whose encoding the key chooses.
fn add_row(key: EncodingKey, row: &Inequality, sink: &mut dyn ConstraintSink) {
    let literals = Vec::from_iter(row.terms.iter().map(|term| term.1));
    match key {
        EncodingKey::Amo => sink.add(Constraint::AtMostOne(&Vec::from_iter(
            literals.iter().map(|l| -l),
        ))),
        EncodingKey::Card => sink.add(Constraint::AtLeast(row.degree as usize, &[&literals])),
        EncodingKey::Pb => sink.add(Constraint::Linear(
            &row.terms,
            Relation::AtLeast,
            row.degree,
        )),
        EncodingKey::Xor => sink.add(Constraint::parity(&literals, row.degree == 1)),
    }
}
