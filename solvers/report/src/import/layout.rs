//! Column roles, inferred from the headers or assigned with `--column`.

use std::str::FromStr;

use toughnut_common::quote_input;

use super::cells::{normalize_text, split_unit};

/// The meaning of a column in an imported table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ColumnRole {
    Instance,
    Solver,
    Time,
    CpuTime,
    Status,
    /// The solver's answer.
    Answer,
    /// The instance's known answer.
    Expected,
    Seed,
    Repeat,
    Limit,
    /// A measurement of one run that a report does not use.
    Measurement,
    Ignore,
}

/// The normalized headers of each role, by descending priority.
const HEADERS: [(ColumnRole, &str); 12] = [
    (
        ColumnRole::Instance,
        "instance instancename instanceid instances benchmark benchmarkname benchmarkid problem formula cnf file filename hash name",
    ),
    (
        ColumnRole::Solver,
        "solver solvername solverid algorithm tool configuration config",
    ),
    (
        ColumnRole::Time,
        "wallseconds walltime wallclocktime wallclock wall realtime real time runtime seconds timeseconds solvertime solvetime elapsed duration",
    ),
    (ColumnRole::CpuTime, "cpuseconds cputime cpu"),
    (ColumnRole::Status, "status runstatus outcome solved"),
    (ColumnRole::Answer, "answer result claimedresult aresult"),
    (ColumnRole::Expected, "expected verifiedresult vresult"),
    (ColumnRole::Seed, "seed"),
    (ColumnRole::Repeat, "repeat repetition run"),
    (ColumnRole::Limit, "limitseconds limit timelimit cutoff"),
    (
        ColumnRole::Measurement,
        "memory score par2 par10 conflicts decisions propagations",
    ),
    (
        ColumnRole::Ignore,
        "ignore id no index family track author size variables vars clauses vbs virtualbest total sum mean average",
    ),
];

impl ColumnRole {
    /// The role that a header names, and the header's priority. Zero is the highest priority.
    pub fn from_header(header: &str) -> Option<(Self, usize)> {
        let name = normalize_text(split_unit(header).0);
        HEADERS.iter().find_map(|&(role, headers)| {
            Some((
                role,
                headers.split(' ').position(|candidate| candidate == name)?,
            ))
        })
    }
}

/// The layout of a CSV file whose headers do not determine it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TableLayout {
    /// Whether each column without a role holds the times of one solver.
    pub wide: bool,
    /// Roles that replace those given by the headers.
    pub columns: Vec<ColumnAssignment>,
}

/// The role of one column, parsed from `ROLE=HEADER`.
#[derive(Clone, Debug)]
pub struct ColumnAssignment {
    pub(super) role: ColumnRole,
    pub(super) header: String,
}

impl FromStr for ColumnAssignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let assignment = text.split_once('=').and_then(|(role, header)| {
            let (role, header) = (ColumnRole::from_header(role)?.0, header.trim().to_owned());
            Some(Self { role, header })
        });
        assignment.ok_or_else(|| {
            format!(
                "expected ROLE=HEADER, where ROLE is instance, solver, time, cpu, status, answer, expected, seed, repeat, limit or ignore, and found {}",
                quote_input(text)
            )
        })
    }
}
