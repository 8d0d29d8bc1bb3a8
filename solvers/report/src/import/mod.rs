//! Reads results from a CSV file: a long table with a row for each run, or a wide table with a
//! column for each solver. No answer in it has been checked by toughnut.

mod cells;
mod layout;
mod sheet;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use toughnut_cnf::format_extension;
use toughnut_common::{format_count, quote_input};
use toughnut_records::{FORMAT_VERSION, Record, Status};

use crate::Error;
use cells::{is_blank, parse_outcome};
use layout::ColumnRole;
pub use layout::{ColumnAssignment, TableLayout};
use sheet::{Sheet, SheetRow};

pub(crate) fn is_table(path: &Path) -> bool {
    path.is_file() && matches!(format_extension(path).as_deref(), Some("csv" | "tsv"))
}

/// Reads the CSV file at `path` as records. `limit` is the value of `--timeout`.
pub(crate) fn read_table(
    path: &Path,
    layout: &TableLayout,
    limit: Option<f64>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Record>, Error> {
    let (sheet, file) = (Sheet::read(path, layout, warnings)?, path.display());
    let mut runs = match layout.wide || sheet.find_column(ColumnRole::Solver).is_none() {
        true => read_wide_table(&sheet, layout.wide, limit, warnings)?,
        false => read_long_table(&sheet, limit)?,
    };
    let solver_count = check_spellings(&sheet, &runs, |run| [&run.solver, &run.instance])?;
    let instance_count = check_spellings(&sheet, &runs, |run| [&run.instance, &run.solver])?;
    if runs.iter().any(|(_, run)| run.limits.seconds == 0.0) {
        return Err(Error::Request(format!(
            "{file} has {} on {}, but does not state the time limit of every run; give it with --timeout",
            format_count(solver_count, "solver"),
            format_count(instance_count, "instance")
        )));
    }
    let mut repeat_counts: HashMap<_, u32> = HashMap::new();
    for (_, run) in &mut runs {
        let key = (run.instance.clone(), run.solver.clone(), run.seed);
        let count = repeat_counts.entry(key).or_default();
        *count += 1;
        (run.format, run.repeat) = (FORMAT_VERSION, *count);
    }
    if runs.len() > repeat_counts.len() && sheet.find_column(ColumnRole::Repeat).is_none() {
        warnings.push(format!(
            "In {file}, a run with the instance, solver and seed of an earlier run counts as a repeat: {} in total.",
            runs.len() - repeat_counts.len()
        ));
    }
    warnings.push(format!(
        "The results in {file} are unchecked: toughnut has seen no model or proof."
    ));
    Ok(runs.into_iter().map(|(_, run)| run).collect())
}

/// A record and the line that it was read from.
type ImportedRun<'a> = (&'a SheetRow, Record);

fn read_long_table<'a>(
    sheet: &'a Sheet,
    limit: Option<f64>,
) -> Result<Vec<ImportedRun<'a>>, Error> {
    let [wall_column, cpu_column, status, answer, instance] = [
        ColumnRole::Time,
        ColumnRole::CpuTime,
        ColumnRole::Status,
        ColumnRole::Answer,
        ColumnRole::Instance,
    ]
    .map(|role| sheet.find_column(role));
    let (Some(time), Some(_)) = (wall_column.or(cpu_column), instance) else {
        let role = if instance.is_none() {
            "instance"
        } else {
            "time"
        };
        let reason = format!(
            "the table has a solver column, but no {role} column; name it with --column {role}=HEADER"
        );
        return Err(sheet.create_line_error(&sheet.header, reason));
    };
    let mut runs = Vec::new();
    for line in &sheet.lines {
        let seconds = sheet.parse_seconds(line, time)?;
        let mut run = create_record(sheet, line, limit)?;
        run.solver = sheet.get_name(line, ColumnRole::Solver)?;
        let mut has_outcome = false;
        let columns = [seconds.is_none().then_some(time), status, answer].into_iter();
        for column in columns
            .flatten()
            .filter(|&column| !is_blank(line.cell(column)))
        {
            let expected = "a result, such as SAT, UNSAT, solved, timeout, memout or crash";
            let outcome = parse_outcome(line.cell(column));
            let outcome = outcome.ok_or_else(|| sheet.create_cell_error(line, column, expected))?;
            if run.unchecked {
                (run.status, run.unchecked) = (outcome.status, outcome.is_solved);
            }
            (run.answer, has_outcome) = (run.answer.or(outcome.answer), true);
        }
        match (seconds, status.or(answer)) {
            (None, _) if !has_outcome => continue,
            (None, _) if run.status == Status::Unverified => {
                return Err(sheet.create_cell_error(line, time, "the time of this solved run"));
            }
            (Some(seconds), Some(column)) if !has_outcome && seconds < run.limits.seconds => {
                return Err(sheet.create_cell_error(line, column, "the result of this run"));
            }
            _ => run.wall_seconds = seconds.unwrap_or(0.0),
        }
        run.cpu_seconds =
            cpu_column.map_or(Ok(None), |cpu_column| sheet.parse_seconds(line, cpu_column))?;
        runs.push((line, finish_record(run)));
    }
    // Rows that differ in a second name column, such as `configuration`, are not repeats.
    let mut first_lines = HashMap::new();
    for (line, run) in &runs {
        let first_line = *first_lines
            .entry((&run.instance, &run.solver))
            .or_insert(line);
        for (role, name) in [
            (ColumnRole::Solver, "solver"),
            (ColumnRole::Instance, "instance"),
        ] {
            let mut columns = sheet.list_columns(role);
            if let Some(column) =
                columns.find(|&column| line.cell(column) != first_line.cell(column))
            {
                let reason = format!(
                    "the instance and solver are those of line {}, but the column {} differs; give --column {name}=HEADER for each column that identifies the {name}",
                    first_line.number,
                    quote_input(sheet.header.cell(column))
                );
                return Err(sheet.create_line_error(line, reason));
            }
        }
    }
    Ok(runs)
}

/// Reads a table with a column per solver, skipping blank cells. `is_declared` is `--wide`.
fn read_wide_table<'a>(
    sheet: &'a Sheet,
    is_wide_explicit: bool,
    limit: Option<f64>,
    warnings: &mut Vec<String>,
) -> Result<Vec<ImportedRun<'a>>, Error> {
    let has_results = |&column: &usize| {
        sheet
            .lines
            .iter()
            .map(|line| line.cell(column))
            .any(|cell| {
                cells::is_numeric(cell)
                    || parse_outcome(cell).is_some_and(|outcome| !outcome.is_solved)
            })
    };
    let (solvers, other_columns): (Vec<_>, Vec<_>) =
        sheet.list_unassigned_columns().partition(has_results);
    let (text_columns, empty_columns): (Vec<_>, Vec<_>) = (other_columns.into_iter())
        .partition(|&column| sheet.lines.iter().any(|line| !is_blank(line.cell(column))));
    if !is_wide_explicit && let Some(reason) = find_ambiguity(sheet, &solvers, &text_columns) {
        let reason = format!(
            "the shape of the table is ambiguous: no header is `solver`, and {reason}; give --column solver=HEADER if each row is a run, or --wide if each solver has a column"
        );
        return Err(sheet.create_line_error(&sheet.header, reason));
    }
    let (mut runs, mut names) = (Vec::new(), HashSet::new());
    for &column in &solvers {
        let name = sheet.header.cell(column);
        if name.is_empty() || !names.insert(name) {
            let reason = format!(
                "column {} needs a unique header, and has {}",
                column + 1,
                quote_input(name)
            );
            return Err(sheet.create_line_error(&sheet.header, reason));
        }
        for line in sheet
            .lines
            .iter()
            .filter(|line| !is_blank(line.cell(column)))
        {
            let mut run = create_record(sheet, line, limit)?;
            run.solver = name.to_owned();
            match (
                sheet.parse_seconds(line, column)?,
                parse_outcome(line.cell(column)),
            ) {
                (Some(seconds), _) => {
                    let roles = [ColumnRole::Answer, ColumnRole::Status].into_iter();
                    let mut answers = roles.filter_map(|role| sheet.get_answer(line, role));
                    (run.wall_seconds, run.answer) = (seconds, run.expected.or(answers.next()));
                }
                (_, Some(outcome)) if !outcome.is_solved => {
                    (run.status, run.unchecked) = (outcome.status, false);
                }
                _ => {
                    let expected = "a time in seconds, or a word such as timeout";
                    return Err(sheet.create_cell_error(line, column, expected));
                }
            }
            runs.push((line, finish_record(run)));
        }
    }
    if runs.is_empty() {
        let reason = "found no results; give columns `instance`, `solver` and `time`, or `instance` and the times of each solver";
        return Err(sheet.create_line_error(&sheet.header, reason.to_owned()));
    }
    let roles = [
        ColumnRole::Solver,
        ColumnRole::Time,
        ColumnRole::CpuTime,
        ColumnRole::Measurement,
        ColumnRole::Ignore,
    ];
    let ignored_columns = roles.into_iter().flat_map(|role| sheet.list_columns(role));
    let ignored_columns = ignored_columns
        .chain(text_columns)
        .chain(empty_columns)
        .map(|column| sheet.header.cell(column));
    let ignored_columns = Vec::from_iter(
        ignored_columns
            .filter(|name| !name.is_empty())
            .map(quote_input),
    );
    if !ignored_columns.is_empty() {
        warnings.push(format!(
            "These columns are not read as solvers: {}.",
            ignored_columns.join(", ")
        ));
    }
    Ok(runs)
}

/// Returns a reason why a table without a solver column may be in long format, if there is one.
fn find_ambiguity(sheet: &Sheet, solvers: &[usize], text_columns: &[usize]) -> Option<String> {
    let get_header = |column| quote_input(sheet.header.cell(column));
    let run_roles = [
        ColumnRole::Time,
        ColumnRole::CpuTime,
        ColumnRole::Measurement,
    ];
    if let Some(column) = run_roles
        .into_iter()
        .find_map(|role| sheet.find_column(role))
    {
        return Some(format!(
            "the column {} describes one run",
            get_header(column)
        ));
    }
    let Some(instance) = sheet.find_column(ColumnRole::Instance) else {
        return Some("none is `instance`, which --column instance=HEADER would name".to_owned());
    };
    // A seed or repeat column may distinguish rows of one instance, unless there is a text column.
    let trial = [ColumnRole::Seed, ColumnRole::Repeat].map(|role| sheet.find_column(role));
    let trial = trial.map(|column| column.filter(|_| text_columns.is_empty()));
    let mut keys = HashSet::new();
    let duplicate_line = sheet.lines.iter().find(|line| {
        let trial = trial.map(|column| column.map(|column| line.cell(column)));
        !keys.insert((line.cell(instance), trial))
    });
    match (duplicate_line, solvers, text_columns) {
        (Some(line), ..) => Some(format!(
            "line {} repeats the instance {}",
            line.number,
            quote_input(line.cell(instance))
        )),
        (_, [_], &[column, ..]) => Some(format!(
            "the column {} may name solvers",
            get_header(column)
        )),
        _ => None,
    }
}

/// Creates a solved record with the fields common to both formats. A missing limit becomes zero.
fn create_record(sheet: &Sheet, line: &SheetRow, limit: Option<f64>) -> Result<Record, Error> {
    let find_cell = |role| {
        sheet
            .find_column(role)
            .filter(|&column| !is_blank(line.cell(column)))
    };
    let mut run = Record::default();
    (run.status, run.unchecked) = (Status::Unverified, true);
    run.instance = sheet.get_name(line, ColumnRole::Instance)?;
    run.expected = sheet.get_answer(line, ColumnRole::Expected);
    let row_limit = find_cell(ColumnRole::Limit)
        .map_or(Ok(None), |column| sheet.parse_seconds(line, column))?;
    let limits = limit
        .into_iter()
        .chain(row_limit.filter(|&limit| limit > 0.0));
    run.limits.seconds = limits.reduce(f64::min).unwrap_or(0.0);
    if let Some(column) = find_cell(ColumnRole::Seed) {
        let seed = line.cell(column).trim_end_matches(".0").parse();
        run.seed =
            Some(seed.map_err(|_| sheet.create_cell_error(line, column, "a seed below 2^32"))?);
    }
    Ok(run)
}

/// Applies the time limit, and compares the answer with the instance's known answer.
fn finish_record(mut run: Record) -> Record {
    if run.status == Status::Unverified {
        if let Some((answer, expected)) = run.answer.zip(run.expected)
            && answer != expected
        {
            run.status = Status::Wrong;
            run.detail = Some(format!(
                "it says {answer}, but the table's expected answer is {expected}"
            ));
        } else if run.wall_seconds >= run.limits.seconds {
            run.status = Status::Timeout;
        }
    }
    if run.status == Status::Timeout {
        (run.wall_seconds, run.answer) = (run.wall_seconds.max(run.limits.seconds), None);
    }
    run.unchecked &= run.status == Status::Unverified;
    run
}

/// Returns the number of distinct names, where `get_names` gives a run's name and its counterpart:
/// a solver and an instance, in either order. Two names that differ only in case, accents, spaces
/// or punctuation are rejected, unless a common counterpart shows that they are distinct.
fn check_spellings(
    sheet: &Sheet,
    runs: &[ImportedRun<'_>],
    get_names: fn(&Record) -> [&String; 2],
) -> Result<usize, Error> {
    let mut names = BTreeMap::new();
    for (line, run) in runs {
        let [name, counterpart] = get_names(run);
        let entry = names.entry(name).or_insert((line, BTreeSet::new()));
        entry.1.insert(counterpart);
    }
    let mut spellings = HashMap::new();
    for (&name, (line, counterparts)) in &names {
        let key = cells::normalize_text(&deunicode::deunicode(name));
        if let Some(other) = spellings.insert(key, name)
            && counterparts.is_disjoint(&names[other].1)
        {
            let reason = format!(
                "{} is spelled {} on line {}; they differ only in case, punctuation, spaces, accents or Unicode normalization, so use one spelling",
                quote_input(name),
                quote_input(other),
                names[other].0.number
            );
            return Err(sheet.create_line_error(line, reason));
        }
    }
    Ok(names.len())
}
