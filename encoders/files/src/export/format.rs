//! The export formats and checks for their unsupported features.

use std::path::Path;
use std::str::FromStr;
use std::{fmt, io};

use toughnut_cnf::format_extension;
use toughnut_common::{quote_input, suggest_name};
use toughnut_constraints::Problem;
use toughnut_puzzles::{EncodingOptions, XorEncoding};

use toughnut_families::EncodeError;

/// A format for problems.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// Clauses, and XORs as `x` lines.
    #[default]
    Dimacs,
    /// Linear pseudo-Boolean constraints and an objective, as in the Pseudo-Boolean Competition.
    Opb,
    /// Hard and soft clauses, as in the MaxSAT Evaluation since 2022.
    Wcnf,
    /// Clauses and "at least k" constraints, after Reeves, Heule and Bryant.
    Knf,
    /// McCarthy's first-order axioms for a domino region, in TPTP's syntax.
    Tptp,
    /// A domino region as a planning problem. Its domain is a file of its own.
    Pddl,
    /// The semidefinite relaxation of a domino region, in SDPA's sparse format.
    Sdpa,
    /// A Coq proof that a domino region has a tiling, or that it has none.
    Coq,
}

/// Why a problem was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The format cannot express the problem, or a choice does not apply to it.
    #[error("{0}")]
    Unsupported(String),
    /// The spec has no formula.
    #[error(transparent)]
    Encode(#[from] EncodeError),
    /// The output failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl FileFormat {
    const ALL: [Self; 8] = [
        Self::Dimacs,
        Self::Opb,
        Self::Wcnf,
        Self::Knf,
        Self::Tptp,
        Self::Pddl,
        Self::Sdpa,
        Self::Coq,
    ];

    /// The usual extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Dimacs => "cnf",
            Self::Opb => "opb",
            Self::Wcnf => "wcnf",
            Self::Knf => "knf",
            Self::Tptp => "p",
            Self::Pddl => "pddl",
            Self::Sdpa => "dat-s",
            Self::Coq => "v",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Dimacs => "DIMACS",
            Self::Opb => "OPB",
            Self::Wcnf => "WCNF",
            Self::Knf => "KNF",
            Self::Tptp => "TPTP",
            Self::Pddl => "PDDL",
            Self::Sdpa => "SDPA",
            Self::Coq => "Coq",
        }
    }

    /// Returns the format for the extension of `path`, ignoring any compression extension.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = format_extension(path)?;
        let format: Self = extension.parse().ok()?;
        // A name such as `coq` names the format, but no program accepts it as an extension.
        (!format.is_for_regions() || format.extension() == extension).then_some(format)
    }

    /// Whether the format describes a domino region instead of general constraints.
    pub(super) fn is_for_regions(self) -> bool {
        matches!(self, Self::Tptp | Self::Pddl | Self::Sdpa | Self::Coq)
    }

    /// The opening and closing delimiters of a comment. The latter is empty for line comments.
    pub(super) fn comment_delimiters(self) -> (&'static str, &'static str) {
        match self {
            Self::Dimacs | Self::Wcnf | Self::Knf => ("c", ""),
            Self::Opb | Self::Sdpa => ("*", ""),
            Self::Tptp => ("%", ""),
            Self::Pddl => (";", ""),
            Self::Coq => ("(*", " *)"),
        }
    }

    pub(super) fn check_objective(self, problem: &dyn Problem) -> Result<(), String> {
        let mut terms = problem
            .objective()
            .into_iter()
            .flat_map(|objective| &objective.terms);
        match self == Self::Wcnf && terms.any(|term| term.0 < 0) {
            true => Err(
                "WCNF has no negative weights, so it cannot express this objective; choose OPB"
                    .into(),
            ),
            false => Ok(()),
        }
    }

    pub(super) fn check_options(self, options: EncodingOptions) -> Result<(), ExportError> {
        if matches!(self, Self::Wcnf | Self::Knf) && options.xor == XorEncoding::Native {
            return Err(ExportError::Unsupported(format!(
                "{self} has no `x` lines, so it cannot express xor=native"
            )));
        }
        Ok(())
    }
}

impl FromStr for FileFormat {
    type Err = ExportError;

    fn from_str(name: &str) -> Result<Self, ExportError> {
        let lowercase = name.to_ascii_lowercase();
        let known_format = match &lowercase[..] {
            "xcnf" => Some(Self::Dimacs),
            "pb" | "pbo" => Some(Self::Opb),
            _ => Self::ALL.into_iter().find(|format| {
                format.extension() == lowercase || format.name().eq_ignore_ascii_case(name)
            }),
        };
        known_format.ok_or_else(|| {
            let format_names = Self::ALL.map(|format| match format.is_for_regions() {
                true => format.name().to_ascii_lowercase(),
                false => format.extension().to_owned(),
            });
            let advice = suggest_name(name, format_names.iter().map(String::as_str));
            ExportError::Unsupported(format!(
                "{} is not a known format; {advice}",
                quote_input(name)
            ))
        })
    }
}

impl fmt::Display for FileFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
