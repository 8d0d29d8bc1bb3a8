//! Constraints in a canonical form, and substitutions.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::BuildHasherDefault;

use super::error::RuleResult;
use crate::lemma::KernelError;
use crate::linear::{Linear, Term};
use crate::store::IdHasher;

pub(super) type IdMap<T> = HashMap<u64, T, BuildHasherDefault<IdHasher>>;

/// A linear inequality. Two constraints are equal exactly if their normalised forms are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint(ConstraintForm);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum ConstraintForm {
    /// All weights and the degree are 1. The literals are sorted by variable, and none repeats.
    Clause(Box<[i32]>),
    Linear(Box<Linear>),
}

impl From<Linear> for Constraint {
    fn from(linear: Linear) -> Self {
        Self(match linear.is_clause() {
            true => ConstraintForm::Clause(linear.terms().iter().map(|term| term.1).collect()),
            false => ConstraintForm::Linear(Box::new(linear)),
        })
    }
}

impl Constraint {
    /// Returns the constraint that the sum of `literals` is at least 1. A repeated literal has the
    /// weight 2.
    ///
    /// # Errors
    /// A literal is `0` or `i32::MIN`.
    #[inline]
    pub fn from_literals(mut literals: Vec<i32>) -> RuleResult<Self> {
        literals.sort_unstable_by_key(|literal| literal.unsigned_abs());
        let mut previous_variable = 0;
        let is_normalized = literals.iter().all(|&literal| {
            let variable = literal.wrapping_abs();
            std::mem::replace(&mut previous_variable, variable) < variable
        });
        Ok(match is_normalized {
            true => Self(ConstraintForm::Clause(literals.into())),
            false => Linear::new(literals.iter().map(|&literal| (1, literal)).collect(), 1)?.into(),
        })
    }

    /// The literals, sorted by variable, if all weights and the degree are 1.
    #[inline]
    pub fn as_clause(&self) -> Option<&[i32]> {
        match &self.0 {
            ConstraintForm::Clause(literals) => Some(literals),
            ConstraintForm::Linear(_) => None,
        }
    }

    /// The terms, sorted by variable.
    #[inline]
    pub fn terms(&self) -> impl Iterator<Item = Term> + Clone {
        let (literals, terms) = match &self.0 {
            ConstraintForm::Clause(literals) => (&literals[..], &[][..]),
            ConstraintForm::Linear(linear) => (&[][..], linear.terms()),
        };
        (literals.iter().map(|&literal| (1, literal))).chain(terms.iter().copied())
    }

    /// The right-hand side.
    #[inline]
    pub fn degree(&self) -> i128 {
        match &self.0 {
            ConstraintForm::Clause(_) => 1,
            ConstraintForm::Linear(linear) => linear.degree(),
        }
    }

    /// Converts the constraint to a `Linear` inequality.
    #[inline]
    pub fn to_linear(&self) -> Cow<'_, Linear> {
        match &self.0 {
            ConstraintForm::Clause(_) => {
                Cow::Owned(Linear::from_normalized(self.terms().collect(), 1))
            }
            ConstraintForm::Linear(linear) => Cow::Borrowed(linear),
        }
    }

    /// Whether the constraint is unsatisfiable.
    #[inline]
    pub fn is_contradiction(&self) -> bool {
        match &self.0 {
            ConstraintForm::Clause(literals) => literals.is_empty(),
            ConstraintForm::Linear(linear) => linear.is_contradiction(),
        }
    }

    /// Whether this is a contradiction, or [implies](Linear::implies) `other` syntactically.
    pub fn implies(&self, other: &Self) -> bool {
        if let (ConstraintForm::Clause(source), ConstraintForm::Clause(target)) =
            (&self.0, &other.0)
        {
            let mut target_literals = target.iter();
            return (source.iter()).all(|literal| target_literals.any(|other| other == literal));
        }
        self.is_contradiction() || self.to_linear().implies(&other.to_linear())
    }

    /// Returns the negation.
    ///
    /// # Errors
    /// If the degree of the negation exceeds 2^124.
    pub fn negate(&self) -> RuleResult<Self> {
        Ok(self.to_linear().negated()?.into())
    }

    /// Replaces each literal by `get_image` of it, which is a literal or a [constant](Substitution::TRUE).
    ///
    /// # Errors
    /// An image is not a literal.
    #[inline]
    pub fn substitute(&self, get_image: impl Fn(i32) -> i32) -> RuleResult<Self> {
        if let ConstraintForm::Clause(literals) = &self.0 {
            let mut images = Vec::from_iter(literals.iter().map(|&literal| get_image(literal)));
            images.retain(|&image| image != -Substitution::TRUE);
            if !images.contains(&Substitution::TRUE) {
                return Self::from_literals(images);
            }
        }
        let images = self.terms().map(|term| (term.0, get_image(term.1)));
        Ok(fold_constants(images, self.degree())?.into())
    }
}

/// Normalises `terms ≥ degree`, where a literal may be a constant.
pub(super) fn fold_constants(
    terms: impl Iterator<Item = Term>,
    mut degree: i128,
) -> Result<Linear, KernelError> {
    let mut terms = Vec::from_iter(terms);
    for term in terms.iter().filter(|term| term.1 == Substitution::TRUE) {
        degree = degree.checked_sub(term.0).ok_or(KernelError::Overflow)?;
    }
    terms.retain(|term| term.1.wrapping_abs() != Substitution::TRUE);
    Linear::new(terms, degree)
}

/// Maps variables to literals or constants. Any other variable is its own image.
#[derive(Clone, Debug, Default)]
pub struct Substitution(IdMap<i32>);

impl Substitution {
    /// The constant true. Its negation is the constant false.
    pub const TRUE: i32 = i32::MAX;

    /// Maps `literal` to `image`, which replaces any earlier image of its variable.
    pub fn insert(&mut self, literal: i32, image: i32) {
        let image = image.wrapping_mul(literal.signum());
        self.0.insert(literal.unsigned_abs().into(), image);
    }

    /// Returns the image of `literal`.
    #[inline]
    pub fn get_image(&self, literal: i32) -> i32 {
        let image = self.0.get(&literal.unsigned_abs().into());
        image.map_or(literal, |image| image.wrapping_mul(literal.signum()))
    }

    /// Whether the substitution maps no variable.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each mapped variable and its image, in arbitrary order.
    pub fn iter(&self) -> impl Iterator<Item = (i32, i32)> {
        (self.0.iter()).map(|(&variable, &image)| (variable as i32, image))
    }
}
