//! Checks a solver's proof, and distinguishes invalid proofs from unverifiable ones.

use std::fs::{self, File};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use toughnut_backends::Limits;
use toughnut_cnf::{Formula, Input, OutputFile, ReadError};
use toughnut_formats::{Format, Notation, ProofReader};
use toughnut_verifier::{CheckError, Direction, Options, Report, Verdict, check_proof};

use crate::{Error, Status, VerificationError, VerificationResult};

/// Returns [`Status::Wrong`] only for a parsed but invalid step, or a missing empty clause.
pub(crate) fn classify_report(result: Result<Report, CheckError>) -> VerificationResult {
    match result {
        Ok(report) if report.is_verified() => VerificationResult {
            format: Some(report.format),
            trimmed: report.trimmed,
            ..VerificationResult::verified()
        },
        Ok(report) if matches!(report.verdict, Verdict::Rejected(_) | Verdict::Unfinished) => {
            let mut reason = format!("read as {}, {}", report.format, report.verdict);
            reason.extend(
                report
                    .warnings
                    .iter()
                    .map(|warning| format!("; warning: {warning}")),
            );
            VerificationResult {
                status: Status::Wrong,
                format: Some(report.format),
                error: Some(VerificationError::RejectedProof(reason.clone())),
                ..VerificationResult::unverified(reason)
            }
        }
        Ok(report) => VerificationResult::unverified(report.verdict.to_string()),
        Err(CheckError::Read(error @ ReadError::Malformed { .. })) => VerificationResult {
            error: Some(VerificationError::MalformedProof),
            ..VerificationResult::unverified(format!("the proof cannot be read: {error}"))
        },
        Err(error) => VerificationResult::unverified(error.to_string()),
    }
}

/// Checks the proof at `path`. `options.format` is the solver's declared format, if any. A verified
/// proof is also written to `emit_path`, in the format of its extension, except for an XLRUP proof
/// if that format is XLRUP too or the refutation needs XOR steps.
///
/// A proof that is valid only with deletions ignored, as Z3 writes, is accepted. Only a forward
/// check, which verifies each step as written, rejects it.
pub(crate) fn check_file(
    formula: &Formula,
    path: &Path,
    options: &Options,
    emit_path: Option<&Path>,
) -> Result<VerificationResult, Error> {
    let open_input = || open_proof(path).map_err(Error::from_read(path));
    let run_check = |options: &Options| {
        let mut result = check_proof(formula, open_input()?, options);
        if let Err(CheckError::CannotTrimXors(_)) = result {
            let mut options = options.clone();
            options.trim = false;
            result = check_proof(formula, open_input()?, &options);
        }
        match result {
            Err(CheckError::Read(ReadError::Io { source, .. }))
                if source.raw_os_error().is_some() =>
            {
                Err(Error::from_read(path)(source))
            }
            result => Ok(classify_report(result)),
        }
    };
    let needs_rewriting = |format: Option<Format>| {
        emit_path
            .filter(|emit_path| [format, Format::from_path(emit_path)] != [Some(Format::Xlrup); 2])
    };
    let mut options = options.clone();
    options.format = choose_format(formula, open_input()?, options.format);
    options.trim |= needs_rewriting(options.format).is_some();
    let mut result = run_check(&options)?;
    if let (Status::Wrong, Some(format)) = (result.status, result.format)
        && !format.is_hinted()
        && ![Format::Frat, Format::VeriPb].contains(&format)
    {
        options.ignore_deletions = true;
        let lenient_result = run_check(&options)?;
        let deletes_too_early = lenient_result.is_verified()
            || lenient_result.status == Status::Unverified && options.derivation;
        if options.direction == Direction::Backward && lenient_result.status != Status::Wrong {
            result = lenient_result;
        }
        result.deletes_too_early = deletes_too_early;
    }
    if let Some((path, trimmed)) = needs_rewriting(result.format).zip(result.trimmed.as_ref()) {
        let format = Format::from_path(path).unwrap_or(Format::Lrat);
        // cake_lsr reads only binary LSR, and lsr-check reads both notations.
        let notation = match format {
            Format::Lsr => Notation::Binary,
            _ => Notation::Text,
        };
        OutputFile::write_with(path, |file| trimmed.write(file, format, notation))?;
    }
    Ok(result)
}

/// Opens a proof under a neutral name, so that its extension cannot select a format. A short proof
/// is read into memory, which avoids a thread and large buffers.
fn open_proof(path: &Path) -> std::io::Result<Input> {
    Ok(match path.metadata()?.len() {
        ..0x10000 => Input::from_bytes("the proof", fs::read(path)?),
        _ => Input::from_reader("the proof", File::open(path)?),
    })
}

/// Detects from the first bytes whether the proof has hints or is FRAT, overriding a mismatched
/// `declared_format`, which applies otherwise. `None` means DRAT, or DPR or DSR if a step has a
/// witness.
fn choose_format(
    formula: &Formula,
    proof: Input,
    declared_format: Option<Format>,
) -> Option<Format> {
    let clause_count = formula.num_clauses() as u64;
    let classify_format = |format: Format| {
        (
            format.is_hinted(),
            format == Format::Frat,
            format == Format::VeriPb,
        )
    };
    match (
        ProofReader::new(proof, None, None, clause_count).map(|reader| reader.format()),
        declared_format,
    ) {
        (Ok(detected_format), Some(declared_format))
            if classify_format(detected_format) == classify_format(declared_format) =>
        {
            Some(declared_format)
        }
        (Ok(_), _) => None,
        (Err(_), declared_format) => declared_format.or(Some(Format::Drat)),
    }
}

/// Checks a small proof inline, which is faster than starting a process or thread. It times out
/// well within `limits`, and returns `None` unless the proof is verified.
pub(crate) fn verify_if_small(
    formula: &Formula,
    path: &Path,
    options: &Options,
    limits: Limits,
) -> Option<VerificationResult> {
    const MAX_INPUT_SIZE: u64 = 100_000;
    const MAX_CHECK_TIME: Duration = Duration::from_millis(50);
    const MIN_MEMORY_LIMIT: u64 = 256 << 20;
    if formula.size().literals + path.metadata().ok()?.len() > MAX_INPUT_SIZE
        || limits.memory.is_some_and(|limit| limit < MIN_MEMORY_LIMIT)
    {
        return None;
    }
    let mut options = options.clone();
    options.threads = Some(NonZeroUsize::MIN);
    options.timeout = Some(
        limits
            .time
            .map_or(MAX_CHECK_TIME, |limit| limit.min(MAX_CHECK_TIME)),
    );
    let result = check_file(formula, path, &options, None).ok()?;
    result.is_verified().then_some(result)
}
