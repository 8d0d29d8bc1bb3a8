//! A campaign's reference to a user-defined encoder or family.

use std::path::Path;

use serde::{Deserialize, Serialize};
use toughnut_certify::{ProgramEncoder, ProgramFamily};

use crate::Error;

/// An encoder that specs name as a value of `amo`, `card` or `pb`, or the generator of a family.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedEncoder {
    pub(crate) name: String,
    pub(crate) checksum: String,
    /// The external program that Slurm tasks register; `None` for an in-process encoder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) program: Option<ProgramEncoder>,
    /// The generator, if this is a family and not an encoder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) family: Option<ProgramFamily>,
}

impl NamedEncoder {
    /// Refers to an external encoder program that this process has registered.
    ///
    /// # Errors
    ///
    /// If the executable cannot be found.
    pub fn program(program: &ProgramEncoder) -> Result<Self, Error> {
        Ok(Self {
            program: Some(program.clone()),
            ..Self::from_registered(program.name(), &program.compute_fingerprint()?)
        })
    }

    /// Refers to a family that this process has registered.
    ///
    /// # Errors
    ///
    /// If the executable cannot be found.
    pub fn from_family(family: &ProgramFamily) -> Result<Self, Error> {
        Ok(Self {
            family: Some(family.clone()),
            ..Self::from_registered(family.name(), &family.compute_fingerprint()?)
        })
    }

    /// An encoder that this process has registered under `name`. The checksum must change with its
    /// code, so that a campaign never mixes the records of two versions.
    pub fn from_registered(name: &str, checksum: &str) -> Self {
        Self {
            name: name.trim().to_ascii_lowercase(),
            checksum: checksum.to_owned(),
            program: None,
            family: None,
        }
    }

    /// Returns `the encoder NAME` or `the family NAME`, for error messages.
    pub(crate) fn format_label(&self) -> String {
        let kind = self.family.as_ref().map_or("encoder", |_| "family");
        format!("the {kind} {}", self.name)
    }

    /// Registers the external program in this process. Returns whether its checksum is unchanged.
    pub(crate) fn register_program(&self, executable: &Path) -> Result<bool, Error> {
        let checksum = match (&self.program, &self.family) {
            (Some(program), _) => program
                .register(executable)
                .and(program.compute_fingerprint())?,
            (_, Some(family)) => family
                .register(executable)
                .and(family.compute_fingerprint())?,
            (None, None) => return Ok(true),
        };
        Ok(checksum == self.checksum)
    }
}
