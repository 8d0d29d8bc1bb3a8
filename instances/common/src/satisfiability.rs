//! The satisfiability of a formula.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Whether a formula has a model. Manifests and records store it as `sat` or `unsat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Satisfiability {
    /// Satisfiable.
    Sat,
    /// Unsatisfiable.
    Unsat,
}

impl Satisfiability {
    /// `Sat` if a model exists, else `Unsat`.
    pub fn from_bool(has_model: bool) -> Self {
        if has_model { Self::Sat } else { Self::Unsat }
    }
}

impl fmt::Display for Satisfiability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Sat => "sat",
            Self::Unsat => "unsat",
        })
    }
}
