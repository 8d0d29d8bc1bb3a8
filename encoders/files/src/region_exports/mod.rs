//! Exports a domino region directly to the input languages of solvers other than SAT solvers.

mod coq;
mod pddl;
mod plan;
mod sdpa;
mod squares;
mod tptp;

use std::io::{self, Write};

pub use pddl::PDDL_DOMAIN;
pub use plan::DominoPlan;
use toughnut_puzzles::Region;

/// A language in which a domino region can be stated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExportLanguage {
    /// McCarthy's first-order axioms.
    Tptp,
    /// A planning problem in the domain [`PDDL_DOMAIN`].
    Pddl,
    /// A semidefinite relaxation.
    Sdpa {
        /// Whether to write a comment naming the domino of each matrix row.
        has_names: bool,
    },
    /// A proof that there is a tiling, or that there is none.
    Coq,
}

/// A domino region, ready to be written in one language.
#[derive(Debug)]
pub struct RegionExport {
    region: Region,
    language: ExportLanguage,
    proof: Option<coq::CoqProof>,
}

impl RegionExport {
    /// Prepares the export of `region`. For Coq, this computes the proof.
    ///
    /// # Errors
    /// The Coq lemmas cannot decide `region`.
    pub fn new(region: &Region, language: ExportLanguage) -> Result<Self, String> {
        let proof = (language == ExportLanguage::Coq).then(|| coq::CoqProof::find(region));
        Ok(Self {
            region: region.clone(),
            language,
            proof: proof.transpose()?,
        })
    }

    /// Writes the file with many small writes, so `output` should be buffered.
    ///
    /// # Errors
    /// Writing to `output` fails.
    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        match (&self.proof, self.language) {
            (Some(proof), _) => coq::write_coq(&self.region, proof, output),
            (_, ExportLanguage::Sdpa { has_names }) => {
                sdpa::write_sdpa(&self.region, has_names, output)
            }
            (_, ExportLanguage::Pddl) => pddl::write_problem(&self.region, output),
            _ => tptp::write_axioms(&self.region, output),
        }
    }
}
