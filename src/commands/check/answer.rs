//! Checks a model, a plan or a puzzle solution given as text.

use std::io::Read;
use std::path::Path;

use anyhow::{anyhow, bail};
use serde_json::json;
use toughnut::checker;
use toughnut::cnf::{Input, Model, Strictness};
use toughnut::puzzles::{Puzzle, Solution, Spec};
use toughnut_constraints::ConstraintSet;
use toughnut_families::{Encoding, OptimiserAnswer};
use toughnut_files::DominoPlan;
use toughnut_files::FileFormat::{Knf, Opb, Pddl, Wcnf};
use toughnut_files::{Export, FileFormat, Source};
use toughnut_puzzles::limits::MAX_TEXT_BYTES;

use super::optimality::{self, ModelCheckOptions, render_solution};
use super::status::{load_instance, print_json_verdict, print_verdict};
use crate::commands::{CommandResult, print_warnings};

/// Maximum size of a model file, sufficient for a few hundred million variables.
const MAX_MODEL_BYTES: u64 = 4 << 30;

/// A SAT solver's model is checked against the clauses. A pseudo-Boolean or MaxSAT solver's answer
/// has other auxiliary variables, so it is checked against the constraints or the puzzle alone.
pub fn check_model(source: &Source, path: &Path, options: ModelCheckOptions) -> CommandResult {
    let (name, json) = (source.to_string(), options.json);
    let (answer_name, bytes) = read_all(path, MAX_MODEL_BYTES)?;
    let text = String::from_utf8_lossy(&bytes);
    let has_line = |predicate: fn(&str) -> bool| text.split(['\n', '\r']).any(predicate);
    let (has_optimiser_output, is_plan) = (
        has_line(OptimiserAnswer::is_answer_line),
        has_line(DominoPlan::is_step_line),
    );
    let has_values = has_line(|line| line.split_whitespace().next() == Some("v"));

    let export = load_export(source)?;
    let puzzle = match (&export, source) {
        (Some(export), _) => export.encoding().puzzle().cloned(),
        (None, Source::Spec(spec)) if is_plan && spec.has_puzzle() => Some(spec.puzzle()),
        _ => None,
    };
    if let Some(puzzle) =
        puzzle.filter(|_| is_plan || source.file().and_then(FileFormat::from_path) == Some(Pddl))
    {
        options.objective.validate(&answer_name, None)?;
        return check_plan(&name, &puzzle, &answer_name, &text, json);
    }
    let input = Input::from_bytes(answer_name, bytes);
    let file_instance = match source {
        Source::File(_) => Some(load_instance(source, options.strictness)?),
        Source::Spec(_) => None,
    };
    let (encoding, is_partial) = match (export, source) {
        (Some(export), _) => (Some(export.encoding().clone()), true),
        (None, Source::Spec(spec))
            if has_optimiser_output
                || options.objective.uses_objective()
                || !spec.has_puzzle() && spec.options().shuffle.is_none() =>
        {
            (
                Some(Encoding::with_objective(spec)?),
                options.objective.uses_objective(),
            )
        }
        // A DIMACS file has no objective, so a partial tiling must never pass as a model of one.
        // Only a file whose content is OPB, KNF or WCNF has symbols.
        _ => {
            let encoding = file_instance
                .as_ref()
                .and_then(|instance| instance.encoding.as_ref());
            (
                encoding
                    .filter(|encoding| encoding.problem().symbols().is_some())
                    .cloned(),
                false,
            )
        }
    };
    options.objective.validate(&name, encoding.as_ref())?;
    if let Some(encoding) = encoding {
        let answer = match has_values || has_optimiser_output {
            true => OptimiserAnswer::read_for_encoding(input, &encoding)?,
            false => OptimiserAnswer::from_model(Model::read(input)?, &encoding),
        };
        return optimality::check_assignment(&name, &encoding, &answer, is_partial, &options);
    }
    let instance = &file_instance.map_or_else(|| load_instance(source, options.strictness), Ok)?;
    let model = Model::read(input)?;
    // With shuffle=, a solver's model uses CNF variables, but `solve` prints the input file's.
    let solves_file = instance.encoding.as_ref().is_some_and(|encoding| {
        let has_all_variables =
            |set: &ConstraintSet| set.primary_variable_count() as usize == model.literals().len();
        matches!(source, Source::Spec(spec) if spec.file().is_some())
            && encoding.input_constraints().is_some_and(has_all_variables)
            && encoding.verify_values(&model).is_ok()
    });
    let result = match (checker::check_model(instance, &model), instance.puzzle()) {
        (Err(_), _) if solves_file => {
            Ok("the model satisfies every constraint of the file".to_owned())
        }
        (Ok(Some(solution)), Some(puzzle)) => Ok(format!(
            "the model satisfies every clause, and solves the puzzle\n{}",
            render_solution(puzzle, &solution)
        )),
        (Ok(_), _) => Ok("the model satisfies every clause".to_owned()),
        (Err(error), _) => Err(error.to_string()),
    };
    print_result(&instance.name, result, json)
}

/// Returns the export if `source` is an unmodified OPB, WCNF, KNF or PDDL file written by `gen`.
fn load_export(source: &Source) -> anyhow::Result<Option<Export>> {
    let is_file_spec = |spec: &Spec| !spec.has_puzzle() && spec.cost_at_most().is_none();
    let file = source
        .file()
        .filter(|_| !matches!(source, Source::Spec(spec) if !is_file_spec(spec)));
    let Some((file, format @ (Opb | Wcnf | Knf | Pddl))) =
        file.zip(file.and_then(FileFormat::from_path))
    else {
        return Ok(None);
    };
    match (Export::from_comments(Input::open(file)?, format), format) {
        (Ok(None), Pddl) => {
            bail!("{source} names no spec, and PDDL is read only as `gen` wrote it")
        }
        (Err(error), Opb | Wcnf | Knf) => {
            print_warnings(&[format!(
                "{error}, so the answer is checked against the file's constraints"
            )]);
            Ok(None)
        }
        (export, _) => Ok(export?),
    }
}

fn check_plan(name: &str, puzzle: &Puzzle, file: &str, plan: &str, json: bool) -> CommandResult {
    if !matches!(puzzle, Puzzle::Domino(_)) {
        bail!("{file} is a plan, and only a domino region has a planning task");
    }
    let plan = DominoPlan::parse(plan).map_err(|error| anyhow::anyhow!("{file}, {error}"))?;
    let tiling = plan.to_tiling();
    print_result(name, validate_solution("the plan", puzzle, &tiling), json)
}

pub fn check_solution(
    source: &Source,
    strictness: Strictness,
    path: &Path,
    json: bool,
) -> CommandResult {
    let puzzle = match source {
        Source::Spec(spec) => spec.has_puzzle().then(|| spec.puzzle()),
        Source::File(_) => load_instance(source, strictness)?.puzzle().cloned(),
    };
    let Some(puzzle) = puzzle else {
        bail!(
            "{source} is plain CNF or constraints, so it has no board; give a spec, or check a model with --model"
        );
    };
    let (name, bytes) = read_all(path, MAX_TEXT_BYTES)?;
    let solution = puzzle
        .parse_solution(&String::from_utf8_lossy(&bytes))
        .map_err(|error| anyhow!("{name}: {error}"))?;
    print_result(
        &source.to_string(),
        validate_solution("this", &puzzle, &solution),
        json,
    )
}

fn validate_solution(
    description: &str,
    puzzle: &Puzzle,
    solution: &Solution,
) -> Result<String, String> {
    match puzzle.validate(solution) {
        Ok(()) => Ok(format!(
            "{description} solves the puzzle\n{}",
            render_solution(puzzle, solution)
        )),
        Err(violation) => Err(violation.to_string()),
    }
}

/// Returns the input's name and decompressed content. Fails above `max_bytes`.
fn read_all(path: &Path, max_bytes: u64) -> anyhow::Result<(String, Vec<u8>)> {
    let input = Input::open(path)?;
    let (name, mut bytes) = (input.name().to_owned(), Vec::new());
    let length = input
        .into_reader()?
        .take(max_bytes + 1)
        .read_to_end(&mut bytes);
    if length.map_err(|error| anyhow!("cannot read {name}: {error}"))? as u64 > max_bytes {
        bail!("{name} is longer than {max_bytes} bytes, which is the limit for an answer");
    }
    Ok((name, bytes))
}

fn print_result(instance: &str, result: Result<String, String>, json: bool) -> CommandResult {
    let is_verified = result.is_ok();
    if json {
        return print_json_verdict(
            &json!({ "instance": instance, "verified": is_verified, "reason": result.err() }),
            is_verified,
        );
    }
    print_verdict(&result.unwrap_or_else(|error| error), is_verified)
}
