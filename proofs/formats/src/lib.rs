//! Readers and writers of clausal proofs: DRAT, DPR and DSR, the hinted LRAT, LPR and LSR,
//! FRAT and XLRUP, each as text or binary. VeriPB is read too.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! ```
//! use toughnut_cnf::Input;
//! use toughnut_formats::{Batch, Format, Notation, ProofReader, ProofWriter};
//!
//! let mut reader = ProofReader::new(Input::from_bytes("p.drat", "1 -2 0\n0\n"), None, None, 0)?;
//! let mut writer = ProofWriter::new(Vec::new(), Format::Drat, Notation::Binary);
//! let mut batch = Batch::new();
//! while reader.read(&mut batch)? {
//!     for (step, _position) in batch.steps() {
//!         writer.write(&step)?;
//!     }
//! }
//! assert_eq!(writer.finish()?, b"a\x02\x05\0a\0");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binary;
mod clausal;
mod detect;
mod format;
mod frat;
mod lexer;
mod read;
mod step;
mod transcribe;
mod veripb;
mod window;
mod write;
mod xlrup;

pub use format::{Format, Notation, RedundancyRule, UnknownFormat};
pub use read::ProofReader;
pub use step::{
    Addition, Batch, FratStep, MAX_CLAUSE_ID, MAX_HINTS, Step, XlrupStep, XorStep, XorStepKind,
};
pub use transcribe::{TranscribeError, transcribe};
pub use veripb::{
    Conclusion, ConstraintReference, MAX_LABEL_REFERENCE, ParsedConstraint, PolToken, Selection,
    SymbolTable, VeriPbStatement, Witness,
};
pub use write::ProofWriter;
