//! The kinds of constraint that a user-defined encoder can take.

use std::fmt;

use toughnut_common::choices::{AtMostOne, Cardinality, EncodingOptions, PseudoBoolean};
use toughnut_constraints::Inequality;

use crate::weighted::NormalForm;

/// A kind of constraint for which a key chooses the encoding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ConstraintKind {
    /// At-most-one constraints, whose encoding `amo=` selects.
    AtMostOne,
    /// Cardinality constraints, whose encoding `card=` selects.
    Cardinality,
    /// Weighted constraints, whose encoding `pb=` selects.
    Weighted,
}

impl fmt::Display for ConstraintKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["amo", "card", "pb"][*self as usize])
    }
}

impl ConstraintKind {
    /// All constraint kinds.
    pub const ALL: [Self; 3] = [Self::AtMostOne, Self::Cardinality, Self::Weighted];

    /// Returns the name of the user-defined encoder that `options` selects for this kind, if any.
    pub fn encoder(self, options: EncodingOptions) -> Option<&'static str> {
        match (
            self,
            options.at_most_one,
            options.cardinality,
            options.pseudo_boolean,
        ) {
            (Self::AtMostOne, AtMostOne::User(name), ..)
            | (Self::Cardinality, _, Cardinality::User(name), _)
            | (Self::Weighted, .., PseudoBoolean::User(name)) => Some(name),
            _ => None,
        }
    }

    /// Returns the kind and inequality of `normal` if `options` assigns it a user-defined encoder.
    pub(crate) fn classify_for_encoder(
        normal: &NormalForm,
        options: EncodingOptions,
    ) -> Option<(Self, Inequality)> {
        let kind = match normal {
            NormalForm::AtMost(_, 1) => Self::AtMostOne,
            NormalForm::AtMost(..) => Self::Cardinality,
            NormalForm::Weighted { terms, .. } if !terms.is_empty() => Self::Weighted,
            _ => return None,
        };
        kind.encoder(options)?;
        let (terms, limit): (Vec<_>, _) = match normal {
            NormalForm::AtMost(literals, limit) => {
                (literals.iter().map(|&l| (1, l)).collect(), *limit as i128)
            }
            NormalForm::Weighted {
                excluded,
                terms,
                limit,
            } => (
                excluded
                    .iter()
                    .map(|&l| (limit + 1, l))
                    .chain(terms.iter().copied())
                    .collect(),
                *limit,
            ),
            _ => return None,
        };
        Some((
            kind,
            Inequality::new(terms.into_iter().map(|(weight, l)| (-weight, l)), -limit),
        ))
    }
}
