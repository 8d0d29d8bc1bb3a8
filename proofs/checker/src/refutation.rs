//! Extends a refutation from an instance's clauses to the constraints that they encode.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use toughnut_cnf::{Input, Lit, ReadError};
use toughnut_constraints::ProblemFormat;
use toughnut_families::Encoding;
use toughnut_files::Instance;
use toughnut_formats::{Format, Notation};
use toughnut_puzzles::SymmetryBreaking;
use toughnut_verifier::{
    CheckError, CuttingPlanesChecker, Direction, Options, Report, TrimmedProof, Verdict,
    VeripbSymbols, VeripbWriter, check_proof_with_symbols,
};

/// Checks a proof as [`check_proof`](toughnut_verifier::check_proof) does, and also that the instance's clauses
/// follow from its constraints, where the encoding can derive them. A VeriPB proof is about the
/// instance's OPB or WCNF file, unless the instance was read from DIMACS.
///
/// # Errors
/// As for [`check_proof`](toughnut_verifier::check_proof).
pub fn check_instance_proof(
    instance: &Instance,
    proof: Input,
    options: &Options,
) -> Result<Report, CheckError> {
    let symbols = get_opb_encoding(instance).as_ref().and_then(find_symbols);
    check_with_symbols(instance, symbols, proof, options)
}

/// Like [`check_instance_proof`] for the proof at `path`. A VeriPB proof that fails under the
/// input file's symbols is read again without them, since it may be about an export of the same
/// problem: the DIMACS file, or the OPB form of a WCNF file. A pipe cannot be read again.
///
/// # Errors
/// As for [`check_proof`](toughnut_verifier::check_proof).
pub fn check_proof_file(
    instance: &Instance,
    path: &Path,
    options: &Options,
) -> Result<Report, CheckError> {
    let start_time = Instant::now();
    let result = check_with_either_numbering(instance, path, options);
    // Backward checking of VeriPB supports only clausal rules; otherwise retry forward.
    let is_unsupported = matches!(
        result,
        Err(CheckError::Read(ReadError::UnsupportedStep { .. }))
    );
    if !is_unsupported || options.direction == Direction::Forward || !is_regular_file(path) {
        return result;
    }
    let mut options = reduce_timeout(options, start_time);
    options.direction = Direction::Forward;
    check_with_either_numbering(instance, path, &options)
}

fn is_regular_file(path: &Path) -> bool {
    path != Path::new("-") && path.is_file()
}

/// Returns `options` with the part of the timeout that remains since `start_time`.
fn reduce_timeout(options: &Options, start_time: Instant) -> Options {
    let mut options = options.clone();
    options.timeout = (options.timeout).map(|timeout| timeout.saturating_sub(start_time.elapsed()));
    options
}

fn check_with_either_numbering(
    instance: &Instance,
    path: &Path,
    options: &Options,
) -> Result<Report, CheckError> {
    let start_time = Instant::now();
    let symbols = get_opb_encoding(instance).as_ref().and_then(find_symbols);
    let can_retry = symbols.is_some() && is_regular_file(path);
    let first_result = check_with_symbols(instance, symbols, Input::open(path)?, options);
    let has_failed = |result: &Result<Report, CheckError>| {
        !result.as_ref().is_ok_and(|report| {
            report.format != Format::VeriPb
                || !matches!(report.verdict, Verdict::Rejected(_) | Verdict::Unfinished)
        })
    };
    if !can_retry || !has_failed(&first_result) {
        return first_result;
    }
    let options = reduce_timeout(options, start_time);
    let second_result = check_with_symbols(instance, None, Input::open(path)?, &options);
    let file_symbols = instance
        .encoding
        .as_ref()
        .and_then(|encoding| encoding.problem().symbols());
    let is_opb = file_symbols.is_some_and(|symbols| symbols.format == ProblemFormat::Opb);
    // The OPB export of an OPB file keeps its names, so a proof about it must use them.
    if is_opb
        && second_result
            .as_ref()
            .is_ok_and(|report| report.is_constraint_level)
    {
        return first_result;
    }
    // If both numberings fail, report the one that fails at the later step.
    let get_failed_step = |result: &Result<Report, CheckError>| match &result.as_ref().ok()?.verdict
    {
        Verdict::Rejected(rejection) => Some(rejection.step),
        _ => Some(u64::MAX),
    };
    let failed_steps = get_failed_step(&first_result).zip(get_failed_step(&second_result));
    match !has_failed(&second_result) || failed_steps.is_some_and(|(first, second)| first < second)
    {
        true => second_result,
        false => first_result,
    }
}

fn find_symbols(encoding: &Encoding) -> Option<VeripbSymbols> {
    VeripbSymbols::for_input_file(encoding.input_constraints()?)
}

fn check_with_symbols(
    instance: &Instance,
    symbols: Option<VeripbSymbols>,
    proof: Input,
    options: &Options,
) -> Result<Report, CheckError> {
    let opb_encoding = get_opb_encoding(instance);
    let is_named_veripb = Format::from_path(proof.name()) == Some(Format::VeriPb);
    // A VeriPB proof of a spec usually derives the clauses, making a concurrent check redundant.
    let is_veripb = opb_encoding.is_some() && is_named_veripb;
    let is_concurrent = options.threads.is_none_or(|count| count.get() > 1) && !is_veripb;
    with_derivation_check(instance, is_concurrent, &|| false, |check_derivation| {
        let constraints = opb_encoding.as_ref().map(Encoding::problem);
        let mut report = check_proof_with_symbols(
            &instance.formula,
            constraints,
            symbols.map(Arc::new),
            proof,
            options,
        )?;
        if report.is_verified() && !report.is_constraint_level {
            match check_derivation() {
                Ok(is_derived) => report.is_constraint_level = is_derived,
                Err(error) => (report.verdict, report.trimmed) = (Verdict::NotDerived(error), None),
            }
        }
        Ok(report)
    })
}

/// Runs `body`, passing it a function that has the kernel check that each clause follows from the
/// constraints. That function returns the encoder's error, or false if the instance has no
/// derivation or `stop` returned true.
///
/// With `is_concurrent`, the check starts at once on another thread. It is cancelled if `body`
/// returns without asking for its result.
pub fn with_derivation_check<T>(
    instance: &Instance,
    is_concurrent: bool,
    stop: &(dyn Fn() -> bool + Sync),
    body: impl FnOnce(&mut dyn FnMut() -> Result<bool, String>) -> T,
) -> T {
    let is_cancelled = AtomicBool::new(false);
    let should_stop = || is_cancelled.load(Relaxed) || stop();
    let run_check = || match check_derivation(instance, &should_stop) {
        Err(_) if should_stop() => Ok(false),
        result => result,
    };
    thread::scope(|scope| {
        let spawn_check = || thread::Builder::new().spawn_scoped(scope, run_check).ok();
        let mut thread = (is_concurrent && instance.encoding.is_some())
            .then(spawn_check)
            .flatten();
        let result = body(&mut || {
            let thread_result = thread.take().and_then(|thread| thread.join().ok());
            thread_result.unwrap_or_else(run_check)
        });
        is_cancelled.store(true, Relaxed);
        result
    })
}

fn check_derivation(instance: &Instance, stop: &dyn Fn() -> bool) -> Result<bool, String> {
    let Some(encoding) = instance.encoding.as_ref().filter(|it| it.has_derivation()) else {
        return Ok(false);
    };
    let mut checker = CuttingPlanesChecker::new(None);
    let derived = encoding.derive_clauses(&instance.formula, &mut checker, false, stop);
    checker.finish().map_err(|error| error.to_string())?;
    derived.map(|_| true).map_err(|error| error.to_string())
}

/// Writes a trimmed proof of an instance. In VeriPB it starts from the instance's OPB or WCNF file and
/// derives the clauses, unless the instance was read from DIMACS or has no derivation. Returns
/// whether that derivation was written.
///
/// # Errors
/// As for [`TrimmedProof::write`].
pub fn write_instance_proof(
    instance: &Instance,
    trimmed: &TrimmedProof,
    output: impl Write,
    format: Format,
    notation: Notation,
) -> io::Result<bool> {
    let is_veripb = (format, notation) == (Format::VeriPb, Notation::Text);
    let opb_encoding = is_veripb.then(|| get_opb_encoding(instance)).flatten();
    let Some(opb_encoding) = opb_encoding.filter(Encoding::has_derivation) else {
        return trimmed.write(output, format, notation).map(|()| false);
    };
    let mut writer = VeripbWriter::new(output, opb_encoding.problem().objective())
        .with_symbols(find_symbols(&opb_encoding));
    let derived = opb_encoding
        .derive_clauses(&instance.formula, &mut writer, true, &|| false)
        .map_err(io::Error::other)?;
    let variable_count = instance
        .formula
        .expanded()
        .map_err(io::Error::other)?
        .num_variables();
    let map_literal =
        |literal: Lit| (literal.unsigned_abs() <= variable_count).then(|| derived.literal(literal));
    trimmed
        .finish_veripb_proof(writer, |index| derived.ids[index], map_literal)
        .map(|_| true)
}

/// Returns the encoding of the instance's OPB form, or `None` if the instance was read from DIMACS
/// (its name then differs from its spec) or uses symmetry breaking.
fn get_opb_encoding(instance: &Instance) -> Option<Encoding> {
    let encoding = instance.encoding.as_ref()?;
    let has_no_symmetry_breaking = encoding.spec().options().symmetry == SymmetryBreaking::None;
    (has_no_symmetry_breaking && instance.name == encoding.spec().to_string())
        .then(|| encoding.with_opb_objective())
}
