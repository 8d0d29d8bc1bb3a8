//! The `check` subcommand for proof files.

use std::path::Path;

use toughnut::checker::{Report, Verdict};
use toughnut::cnf::Strictness;
use toughnut::encoders::{Encoding, Instance, Source};
use toughnut::formats::Format;
use toughnut::pictures::Picture;
use toughnut::puzzles::{Puzzle, Square};
use toughnut_puzzles::Objective;

use super::args::{ObjectiveArgs, ProofArgs, select_notation};
use super::outputs::{OutputKind, OverwritePolicy, detect_output_format, validate_dimacs_path};
use super::request::CheckRequest;
use super::status::{format_summary, print_json_verdict, print_status, print_verdict};
use crate::commands::{CommandResult, print_warnings};

pub fn check_proof(
    source: &Source,
    strictness: Strictness,
    proof: &Path,
    objective_args: ObjectiveArgs,
    args: &ProofArgs,
    json: bool,
) -> CommandResult {
    let mut output_paths = Vec::new();
    if let Some(path) = &args.emit {
        output_paths.push((
            OutputKind::Proof(
                detect_output_format(path, select_notation(args.binary))?,
                select_notation(args.binary),
            ),
            path.clone(),
        ));
    }
    if let Some(path) = &args.core {
        validate_dimacs_path(path)?;
        output_paths.push((OutputKind::Core, path.clone()));
    }
    let has_outputs = !output_paths.is_empty();
    let mut options = args.to_options()?;
    options.maximise = objective_args.maximise;
    let thread_count = options.thread_count();
    let request = CheckRequest {
        formula_file: source.file().map(Path::to_owned),
        proof: proof.to_owned(),
        output_paths,
        overwrite: OverwritePolicy::OnSuccess,
        options,
    };
    let owned_source = source.clone();
    let is_veripb = Format::from_path(proof) == Some(Format::VeriPb);
    let mut result = request.run_check(move || {
        let instance = match &owned_source {
            Source::Spec(spec) if objective_args.uses_objective() && spec.has_puzzle() => {
                Encoding::with_objective(spec)?.into()
            }
            source => source
                .load_with_threads(strictness, thread_count)
                .or_else(|error| {
                    is_veripb
                        .then(|| source.load_lenient_opb())
                        .flatten()
                        .ok_or(error)
                })?,
        };
        print_warnings(&instance.warnings);
        objective_args.validate(&instance.name, instance.encoding.as_ref())?;
        Ok(instance)
    })?;
    // Missing constraints preserve a refutation and a lower bound, but not a solution.
    if matches!(
        result.report.verdict,
        Verdict::Satisfiable | Verdict::Bounds { cost: Some(_), .. }
    ) && result
        .instance
        .iter()
        .any(|instance| !instance.warnings.is_empty())
        && source.load_lenient_opb().is_some()
    {
        source.load(strictness)?;
    }
    let core_clauses = match args.minimal {
        true => result.minimise_core(args.emit.is_some())?,
        false => result.trimmed.as_ref().map(|proof| proof.core().collect()),
    };
    result.write_outputs()?;
    let diagnosis = result.diagnose_rejection(proof);

    let (report, instance) = (&mut result.report, result.instance.as_deref());
    let is_accepted = report.is_accepted();
    let is_derivation = report.verdict == Verdict::Derivation;
    if is_derivation && has_outputs {
        report.warnings.push(
            "a derivation has no core and cannot be trimmed, so no file is written".to_owned(),
        );
    }
    print_warnings(&report.warnings);
    let encoding = instance
        .and_then(|instance| instance.encoding.as_ref())
        .filter(|_| args.core.is_some());
    let core = encoding.zip(core_clauses.filter(|_| report.is_verified()));
    let core = core
        .and_then(|(encoding, clauses)| Some((encoding.puzzle()?, encoding.find_squares(clauses))));
    if json {
        report.warnings.splice(
            ..0,
            instance
                .iter()
                .flat_map(|instance| instance.warnings.clone()),
        );
        let mut record = report.to_json(
            &instance.map_or_else(|| source.to_string(), |instance| instance.name.clone()),
        );
        if let Some((_, squares)) = core {
            record["core_squares"] = squares.iter().map(Square::to_string).collect();
        }
        if let Some(diagnosis) = &diagnosis {
            diagnosis.add_json_fields(&mut record["rejection"]);
        }
        return print_json_verdict(&record, is_accepted || is_derivation);
    }
    let mut comments = format_summary(report);
    if let Some(diagnosis) = &diagnosis {
        let verdict = report.verdict.to_string();
        comments = comments.replacen(&verdict, &format!("{diagnosis}{verdict}"), 1);
    }
    if let (Some(core_clause_count), true) = (report.statistics.core_clauses, report.is_verified())
    {
        comments += &format!(
            "{core_clause_count} of {} clauses in the core\n",
            report.statistics.formula_clauses
        );
    }
    if let Some((puzzle, squares)) = core.filter(|(puzzle, _)| puzzle.board().is_some()) {
        comments += &format!("the core involves the {} squares marked *\n", squares.len());
        comments += &Picture::new(puzzle).with_marked(&squares).to_ansi();
    }
    if is_derivation {
        return print_status(&comments, "DERIVATION").map(|()| 0);
    }
    if report.verdict == Verdict::Satisfiable {
        return print_status(&comments, "VERIFIED SATISFIABLE").map(|()| 0);
    }
    if is_accepted && !report.is_verified() {
        return print_status(&comments, "VERIFIED BOUNDS").map(|()| 0);
    }
    comments.extend(instance.and_then(|instance| suggest_flag(instance, report, objective_args)));
    print_verdict(&comments, is_accepted)
}

/// Suggests a flag that may make a VeriPB proof acceptable.
fn suggest_flag(
    instance: &Instance,
    report: &Report,
    objective_args: ObjectiveArgs,
) -> Option<&'static str> {
    let puzzle_objective = instance.puzzle().and_then(Puzzle::objective);
    let objective = instance.encoding.as_ref()?.problem().objective();
    match report.verdict {
        Verdict::Bounds { .. } => Some("to accept bounds that do not meet, give --allow-gap"),
        Verdict::Rejected(_) if report.format != Format::VeriPb || objective_args.maximise => None,
        Verdict::Rejected(_)
            if puzzle_objective == Some(Objective::UncoveredSquares) && !objective_args.partial =>
        {
            Some("a proof that `optimise` wrote for a tiling needs --partial or --maximise")
        }
        Verdict::Rejected(_) if puzzle_objective.is_some() || objective.is_some() => {
            Some("a proof that `optimise --maximise` wrote needs --maximise")
        }
        _ => None,
    }
}
