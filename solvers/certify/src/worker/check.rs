//! `worker check`: toughnut's proof checker in a subprocess, so that limits apply to it.
//!
//! It reads the formula from a file that the solver could have changed, so it is given the
//! formula's hash too, and rejects a formula with another hash.

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toughnut_backends::{ArgumentCondition, ExitReason, External, ProcessExit};
use toughnut_cnf::{Formula, Input};
use toughnut_verifier::{Direction, Options};

use super::command::build_command;
use crate::{Error, VerificationResult, proof};

#[derive(clap::Args)]
pub struct CheckArgs {
    /// The request, as JSON
    request: String,
    /// The DIMACS file
    formula: PathBuf,
    /// The proof file
    proof: PathBuf,
}

/// The message to the worker. The reply is a [`VerificationResult`], as one line of JSON.
#[derive(Serialize, Deserialize)]
struct CheckRequest {
    gbd_hash: String,
    /// The extension of the proof's declared format.
    format: Option<String>,
    forward: bool,
    /// The path for the verified proof. Serde can serialize an `OsString` even if it is not UTF-8.
    emit: Option<OsString>,
}

/// With `emit_path`, a verified proof is also written there, in the format of its extension.
pub(crate) fn build_checker_command(
    toughnut: &Path,
    gbd_hash: &str,
    options: &Options,
    emit_path: Option<&Path>,
) -> External {
    let request = CheckRequest {
        gbd_hash: gbd_hash.to_owned(),
        format: options.format.map(|format| format.extension().to_owned()),
        forward: options.direction == Direction::Forward,
        emit: emit_path.map(Into::into),
    };
    build_command(toughnut, "the check", "check")
        .with_arguments([serde_json::json!(request).to_string()])
        .with_placeholders(&[
            (ArgumentCondition::Always, "{xcnf}"),
            (ArgumentCondition::Always, "{proof}"),
        ])
}

pub(crate) fn parse_check_reply(exit: &ProcessExit) -> VerificationResult {
    let last_line = exit.output.lines().last().unwrap_or_default();
    VerificationResult::unverified(match exit.reason {
        ExitReason::Exited(0) if let Ok(result) = serde_json::from_str(last_line) => return result,
        ExitReason::Exited(_) => format!("toughnut's checker gave no verdict: {last_line}"),
        ExitReason::Signaled(_) => format!("toughnut's checker crashed: {exit}"),
        ExitReason::Timeout => "the check timed out".to_owned(),
        ExitReason::Memout => "the check reached its memory limit".to_owned(),
        ExitReason::Interrupted => return VerificationResult::interrupted(),
    })
}

pub(super) fn run_check(args: CheckArgs, mut output: impl Write) -> Result<u8, Error> {
    let request: CheckRequest = serde_json::from_str(&args.request)
        .map_err(|error| Error::InvalidSetting(format!("invalid check request: {error}")))?;
    let formula = Input::open(args.formula).and_then(Formula::read);
    let formula = formula.map_err(Error::from_instance)?;
    if request.gbd_hash != formula.gbd_hash() {
        return Err(Error::InvalidSetting(
            "a running solver has changed the formula's file".to_owned(),
        ));
    }
    let mut options = Options::default();
    // One thread, so that the check does not slow the solvers of other jobs.
    options.threads = Some(NonZeroUsize::MIN);
    options.format = request.format.and_then(|extension| extension.parse().ok());
    if request.forward {
        options.direction = Direction::Forward;
    }
    let emit_path = request.emit.as_ref().map(Path::new);
    let result = proof::check_file(&formula, &args.proof, &options, emit_path)?;
    writeln!(output, "{}", serde_json::json!(result))
        .map_err(Error::from_write(Path::new("standard output")))?;
    Ok(0)
}
