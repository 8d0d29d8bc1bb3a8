use std::path::Path;
use std::str::FromStr;
use std::{fmt, io};

use toughnut_cnf::{WriteError, format_extension};

/// The extensions and names of proof formats that toughnut recognizes but does not write.
const UNSUPPORTED_FORMATS: [(&str, &str); 4] = [
    ("idrup", "IDRUP"),
    ("lidrup", "LIDRUP"),
    ("grat", "GRAT"),
    ("tracecheck", "TraceCheck"),
];

/// A proof format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// RAT steps and deletions.
    Drat,
    /// DRAT, and steps with an assignment as witness.
    Dpr,
    /// DPR, and steps with a substitution as witness.
    Dsr,
    /// DRAT with clause ids and hints.
    Lrat,
    /// DPR with clause ids and hints.
    Lpr,
    /// DSR with clause ids and hints.
    Lsr,
    /// DRAT with clause ids, a copy of the formula, and hints where the solver has them
    /// (Baek, Carneiro and Heule, 2021).
    Frat,
    /// Cutting planes over linear constraints, as text in version 3.0 of that format.
    VeriPb,
    /// LRAT without RAT, and steps about XOR constraints, as CryptoMiniSat writes them.
    Xlrup,
}

/// The strongest redundancy property that a format allows. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum RedundancyRule {
    /// Resolution asymmetric tautology, which includes reverse unit propagation.
    Rat,
    /// Propagation redundancy.
    Pr,
    /// Substitution redundancy.
    Sr,
}

/// The encoding of a proof's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// Decimal text.
    #[default]
    Text,
    /// Variable-length integers with seven bits per byte (LEB128).
    Binary,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Drat,
        Self::Dpr,
        Self::Dsr,
        Self::Lrat,
        Self::Lpr,
        Self::Lsr,
        Self::Frat,
        Self::VeriPb,
        Self::Xlrup,
    ];

    /// The format for this rule, with or without hints.
    pub fn new(rule: RedundancyRule, is_hinted: bool) -> Self {
        match (rule, is_hinted) {
            (RedundancyRule::Rat, false) => Self::Drat,
            (RedundancyRule::Pr, false) => Self::Dpr,
            (RedundancyRule::Sr, false) => Self::Dsr,
            (RedundancyRule::Rat, true) => Self::Lrat,
            (RedundancyRule::Pr, true) => Self::Lpr,
            (RedundancyRule::Sr, true) => Self::Lsr,
        }
    }

    /// The format indicated by the extension of `path`, ignoring any compression extension.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        format_extension(path)?.parse().ok()
    }

    /// Like [`from_path`](Self::from_path), for an output file.
    ///
    /// # Errors
    /// If the extension indicates a format that toughnut does not write, such as IDRUP.
    pub fn from_output_path(path: impl AsRef<Path>) -> Result<Option<Self>, WriteError> {
        let extension = format_extension(&path).unwrap_or_default();
        match UNSUPPORTED_FORMATS
            .iter()
            .find(|(other, _)| extension == *other)
        {
            None => Ok(extension.parse().ok()),
            Some((_, name)) => {
                let message = format!(
                    "toughnut does not write {name}; use the extension {SUPPORTED_EXTENSIONS}"
                );
                Err(WriteError::new(
                    path.as_ref(),
                    io::Error::new(io::ErrorKind::InvalidInput, message),
                ))
            }
        }
    }

    /// Whether every step must carry an id and hints. In FRAT the hints are optional.
    pub fn is_hinted(self) -> bool {
        matches!(self, Self::Lrat | Self::Lpr | Self::Lsr | Self::Xlrup)
    }

    /// The strongest kind of step allowed.
    pub fn rule(self) -> RedundancyRule {
        match self {
            Self::Drat | Self::Lrat | Self::Frat | Self::Xlrup => RedundancyRule::Rat,
            Self::Dpr | Self::Lpr | Self::VeriPb => RedundancyRule::Pr,
            Self::Dsr | Self::Lsr => RedundancyRule::Sr,
        }
    }

    /// The usual extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Drat => "drat",
            Self::Dpr => "dpr",
            Self::Dsr => "dsr",
            Self::Lrat => "lrat",
            Self::Lpr => "lpr",
            Self::Lsr => "lsr",
            Self::Frat => "frat",
            Self::VeriPb => "pbp",
            Self::Xlrup => "xlrup",
        }
    }
}

const SUPPORTED_EXTENSIONS: &str = "drat, dpr, dsr, lrat, lpr, lsr, frat, xlrup or pbp";

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::VeriPb => f.write_str("VeriPB"),
            _ => f.write_str(&self.extension().to_ascii_uppercase()),
        }
    }
}

/// The error for an unrecognized proof format name.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a proof format; choose {SUPPORTED_EXTENSIONS}")]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        Ok(match &name.to_ascii_lowercase()[..] {
            "drat" | "drup" | "rat" | "rup" => Self::Drat,
            "dpr" | "pr" => Self::Dpr,
            "dsr" | "sr" => Self::Dsr,
            "lrat" | "lrup" | "clrat" => Self::Lrat,
            "lpr" => Self::Lpr,
            "lsr" => Self::Lsr,
            "frat" | "xfrat" => Self::Frat,
            "pbp" | "veripb" => Self::VeriPb,
            "xlrup" | "xlrupb" => Self::Xlrup,
            _ => return Err(UnknownFormat(name.to_owned())),
        })
    }
}

impl fmt::Display for Notation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "text",
            Self::Binary => "binary",
        })
    }
}
