//! User-defined encodings. An encoder gets all the constraints of one kind at once, and its clauses
//! follow the built-in ones.

use std::sync::Arc;

use toughnut_cnf::{ClauseSink, Formula, FormulaSize, Lit};
use toughnut_common::choices::{self, EncodingOptions};
use toughnut_constraints::{ConstraintSink, Inequality, Problem};

use crate::Lowering;
use crate::constraint_kind::ConstraintKind;

/// A user-defined encoding. Its clauses are not derived, so a refutation covers only the clauses.
pub trait Encoder: Send + Sync {
    /// Encodes `constraints`. Variables up to `top` are in use; auxiliary variables start at `top +
    /// 1`.
    ///
    /// # Errors
    /// Returns the cause, which is printed after the encoder's name.
    fn encode(&self, constraints: &[Inequality], top: u32) -> Result<Formula, String>;
}

/// A user-defined encoder failed.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the encoder `{name}` {cause}")]
pub struct EncoderError {
    name: String,
    cause: String,
}

/// Makes the name a value of `amo`, `card` and `pb` in this process, in place of any earlier encoder
/// of that name.
///
/// # Errors
/// The name is a built-in encoding's, or is not valid in a spec.
pub fn register_encoder(name: &str, encoder: Arc<dyn Encoder>) -> Result<(), EncoderError> {
    let to_error = |cause: &str| EncoderError {
        name: name.into(),
        cause: cause.into(),
    };
    choices::add_user_encoder(name, Arc::new(encoder)).map_err(to_error)
}

/// The clauses from user-defined encoders. Their variables follow the built-in encodings'.
#[derive(Debug, Default)]
pub struct UserClauses(Vec<Formula>);

impl UserClauses {
    /// Runs each encoder that the options name, once for each kind that has constraints.
    ///
    /// # Errors
    /// A user-defined encoder fails.
    pub fn from_problem(
        problem: &dyn Problem,
        options: EncodingOptions,
    ) -> Result<Self, EncoderError> {
        let (mut formulas, mut size) = (Vec::new(), FormulaSize::default());
        if !options.has_user_encoder() {
            return Ok(Self(formulas));
        }
        let mut lowering = Lowering::new(&mut size, problem.variables(), options);
        lowering.deferred_constraints = Some(Vec::new());
        problem.emit(&mut lowering);
        let (mut top, mut deferred_constraints) = (
            lowering.variables(),
            lowering.deferred_constraints.unwrap_or_default(),
        );
        for kind in ConstraintKind::ALL {
            let constraints = Vec::from_iter(
                deferred_constraints
                    .extract_if(.., |c| c.0 == kind)
                    .map(|c| c.1),
            );
            let Some(name) = kind.encoder(options).filter(|_| !constraints.is_empty()) else {
                continue;
            };
            let encoder = choices::find_user_encoder(name)
                .and_then(|any| any.downcast::<Arc<dyn Encoder>>().ok());
            let output = encoder.map_or(Err("is not defined".into()), |e| {
                e.encode(&constraints, top)
            });
            let result = output.and_then(|formula| validate_variables(formula, &constraints, top));
            let formula = result.map_err(|cause| EncoderError {
                name: name.into(),
                cause,
            })?;
            top = top.max(formula.num_variables());
            formulas.push(formula);
        }
        Ok(Self(formulas))
    }

    /// Appends the clauses to `lowering`, after those of the built-in encodings.
    pub fn send_to(&self, lowering: &mut Lowering<'_>) {
        for formula in &self.0 {
            while lowering.variables() < formula.num_variables() {
                lowering.new_variable();
            }
            formula
                .clauses()
                .for_each(|clause| lowering.out.add_clause(clause));
            formula.xors().for_each(|row| lowering.out.add_xor(row));
        }
    }
}

/// Rejects auxiliary variables that do not start at `top + 1`, since they may collide with
/// variables of the rest of the formula.
fn validate_variables(
    formula: Formula,
    constraints: &[Inequality],
    top: u32,
) -> Result<Formula, String> {
    let mut is_input = vec![false; top as usize + 1];
    for term in constraints.iter().flat_map(|constraint| &constraint.terms) {
        is_input[term.1.unsigned_abs() as usize] = true;
    }
    let is_foreign = |literal: &&Lit| is_input.get(literal.unsigned_abs() as usize) == Some(&false);
    let foreign_literal = formula
        .clauses()
        .chain(formula.xors())
        .flatten()
        .find(is_foreign)
        .copied();
    let unused_count = u64::from(formula.num_variables().saturating_sub(top))
        .saturating_sub(formula.size().literals);
    match foreign_literal {
        Some(literal) => Err(format!(
            "uses variable {}, which is in none of its constraints; auxiliary variables must start at {}",
            literal.abs(),
            top + 1
        )),
        None if unused_count > 1 << 24 => Err(format!(
            "leaves {unused_count} variables unused; auxiliary variables must start at {}",
            top + 1
        )),
        None => Ok(formula),
    }
}
