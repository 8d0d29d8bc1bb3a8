//! `info`: a formula's size, structure and hash, or the table of a directory's instances.

use std::ffi::OsString;

use anyhow::anyhow;
use serde_json::json;
use toughnut_backends::Task;
use toughnut_cnf::{FormulaSize, Strictness};
use toughnut_common::Satisfiability;
use toughnut_files::Instance;
use toughnut_puzzles::Puzzle;
use toughnut_report::{InstanceRow, TableStyle, write_instances};
use toughnut_structural::Structure;

use super::listing::{ListedInstance, list_instances};
use super::{CommandResult, print_error, print_stdout, print_warnings, specs, spinner};
use crate::resources::EXIT_ERROR;

/// Print a formula's size, GBD hash and structure, or a table of a directory's instances
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  toughnut info formula.cnf.xz mchess:10..12\n  toughnut info family --table latex"
)]
pub struct Args {
    /// Files, directories, specs, bundled sets, or - for standard input
    #[arg(value_name = "INSTANCE", required = true)]
    instances: Vec<OsString>,
    /// Print one table, with a row for each instance [default: text, for a directory or set]
    #[arg(
        long,
        value_name = "STYLE",
        ignore_case = true,
        conflicts_with = "json"
    )]
    table: Option<OutputStyle>,
    /// Use the clauses of a file whose header is missing or wrong
    #[arg(long)]
    relaxed: bool,
    /// Print one JSON object for each instance
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OutputStyle {
    Text,
    Csv,
    Latex,
}

pub fn run_command(args: Args) -> CommandResult {
    let strictness = if args.relaxed {
        Strictness::Relaxed
    } else {
        Strictness::Strict
    };
    let inputs = list_instances(&args.instances)?;
    let style = match args.table {
        Some(OutputStyle::Csv) => Some(TableStyle::Csv),
        Some(OutputStyle::Latex) => Some(TableStyle::Latex),
        None if args.json || inputs.iter().all(|input| input.name.is_none()) => None,
        _ => Some(TableStyle::Text),
    };
    let (mut rows, mut status) = (Vec::new(), 0);
    for (index, input) in inputs.iter().enumerate() {
        let describe_instance = || {
            let source = input.source.as_ref().map_err(|error| anyhow!("{error}"))?;
            let instance = source.load(strictness)?;
            let text = if style.is_some() {
                rows.push(build_row(input, &instance, None)?);
                String::new()
            } else if args.json {
                format!("{}\n", build_record(input, &instance)?)
            } else {
                let separator = if index == 0 { "" } else { "\n" };
                format!("{separator}{}", format_table(&instance)?)
            };
            anyhow::Ok((text, instance.warnings))
        };
        let label = (input.source.as_ref()).map(|source| format!("reading {source}"));
        match spinner::run_with_label(&label.unwrap_or_default(), describe_instance) {
            Ok((text, warnings)) => {
                print_warnings(&warnings);
                print_stdout(&text)?;
            }
            Err(error) => {
                print_error(&error);
                status = EXIT_ERROR;
            }
        }
    }
    if let Some(style) = style.filter(|_| !rows.is_empty()) {
        write_instances(&rows, style, &mut std::io::stdout().lock())
            .map_err(specs::to_stdout_error)?;
    }
    Ok(status)
}

fn find_structure(instance: &Instance) -> anyhow::Result<Structure> {
    let mut task = Task::new(&instance.formula);
    task.constraints = instance.constraints();
    Ok(Structure::from_task(&task)?)
}

/// Uses the manifest's recorded run only if the formula's hash still matches. If `structure` is
/// `None`, runs structure analysis only if neither that run nor a theorem gives the answer.
fn build_row(
    input: &ListedInstance,
    instance: &Instance,
    structure: Option<&Structure>,
) -> anyhow::Result<InstanceRow> {
    let gbd_hash = instance.formula.gbd_hash();
    let entry = input
        .entry
        .as_ref()
        .filter(|entry| entry.gbd_hash == gbd_hash);
    let run = entry.and_then(|entry| entry.verified.as_ref());
    let attach_basis =
        |answer: Option<bool>, basis| Some((Satisfiability::from_bool(answer?), basis));
    let known_answer = (run.map(|run| (run.answer, "verified")))
        .or_else(|| attach_basis(instance.puzzle().and_then(Puzzle::expected), "mathematics"));
    Ok(InstanceRow {
        name: input.name.as_ref().unwrap_or(&instance.name).clone(),
        size: instance.formula.size(),
        answer: match (known_answer, structure) {
            (Some(answer), _) => Some(answer),
            (None, Some(structure)) => attach_basis(structure.satisfiable, "structure"),
            (None, None) => attach_basis(find_structure(instance)?.satisfiable, "structure"),
        },
        run: run.map(|run| (run.solver.clone(), run.time.as_secs_f64())),
        timed_out: run.is_some_and(|run| run.timed_out),
        measured_on: run.and_then(|run| run.measured_on.clone()),
        gbd_hash: get_file_hash(instance).map_or(gbd_hash, str::to_owned),
    })
}

/// GBD's hash of an OPB or WCNF file, unless spec keys select a specific encoding.
fn get_file_hash(instance: &Instance) -> Option<&str> {
    let encoding = instance.encoding.as_ref()?;
    let has_no_keys = encoding.spec().explicit_keys().all(|key| key == "file");
    encoding
        .problem()
        .symbols()?
        .gbd_hash
        .as_deref()
        .filter(|_| has_no_keys)
}

/// The size that a solver without XOR rows receives, if the formula has any.
fn get_expanded_size(instance: &Instance) -> Option<FormulaSize> {
    let formula = Some(&instance.formula).filter(|formula| formula.xors().len() > 0)?;
    Some(formula.expanded().ok()?.size())
}

fn get_spec(instance: &Instance) -> Option<String> {
    instance
        .encoding
        .as_ref()
        .map(|encoding| encoding.spec().to_string())
}

fn build_record(input: &ListedInstance, instance: &Instance) -> anyhow::Result<serde_json::Value> {
    let (size, structure) = (instance.formula.size(), find_structure(instance)?);
    let mut record = json!({
        "instance": instance.name,
        "spec": get_spec(instance),
        "variables": size.variables,
        "clauses": size.clauses,
        "xors": size.xors,
        "literals": size.literals,
        "gbd_hash": instance.formula.gbd_hash(),
        "structure": structure,
    });
    if let Some(hash) = get_file_hash(instance) {
        record["cnf_gbd_hash"] = std::mem::replace(&mut record["gbd_hash"], json!(hash));
    }
    if let Some(expanded_size) = get_expanded_size(instance) {
        record["expanded"] = json!({ "variables": expanded_size.variables, "clauses": expanded_size.clauses, "literals": expanded_size.literals });
    }
    if input.name.is_some() {
        let row = build_row(input, instance, Some(&structure))?;
        (record["timed_out"], record["measured_on"]) =
            (json!(row.timed_out), json!(row.measured_on));
        let ((answer, basis), (solver, seconds)) = (row.answer.unzip(), row.run.unzip());
        (record["answer"], record["basis"]) = (json!(answer), json!(basis));
        (record["solver"], record["seconds"]) = (json!(solver), json!(seconds));
    }
    Ok(record)
}

fn format_table(instance: &Instance) -> anyhow::Result<String> {
    let size = instance.formula.size();
    let (file_hash, cnf_hash) = (get_file_hash(instance), instance.formula.gbd_hash());
    let rows = [
        ("instance", Some(instance.name.clone())),
        ("spec", get_spec(instance).filter(|spec| *spec != instance.name)),
        ("variables", Some(size.variables.to_string())),
        ("clauses", Some(size.clauses.to_string())),
        ("XOR rows", (size.xors > 0).then(|| size.xors.to_string())),
        ("literals", Some(size.literals.to_string())),
        ("expanded", get_expanded_size(instance).map(|FormulaSize { variables, clauses, literals, .. }| {
            format!("{variables} variables, {clauses} clauses and {literals} literals, for a solver without XOR rows")
        })),
        ("GBD hash", Some(file_hash.unwrap_or(&cnf_hash).to_owned())),
        ("CNF hash", file_hash.map(|_| cnf_hash.clone())),
        (
            "structure",
            Some(
                find_structure(instance)?
                    .to_string()
                    .trim_end()
                    .replace('\n', &format!("\n{:11}", "")),
            ),
        ),
    ];
    Ok(rows
        .into_iter()
        .filter_map(|(label, value)| Some(format!("{label:11}{}\n", value?)))
        .collect())
}
