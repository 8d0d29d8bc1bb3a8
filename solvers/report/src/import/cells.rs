//! Parses the headers and cell values of imported result tables.

use toughnut_common::Satisfiability::{self, Sat, Unsat};
use toughnut_records::Status;

/// Returns the alphanumeric characters of `text`, in lower case.
pub(super) fn normalize_text(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Splits a header such as `time (ms)` or `time_s` into its name and its unit in seconds.
pub(super) fn split_unit(header: &str) -> (&str, f64) {
    let parts = header
        .trim_end_matches([')', ']'])
        .rsplit_once(['(', '[', '_', ' ', '/']);
    let unit = parts.and_then(|(name, unit)| match unit.to_lowercase().as_str() {
        "s" | "sec" | "secs" => Some((name, 1.0)),
        "ms" => Some((name, 1e-3)),
        "min" if header.ends_with([')', ']']) => Some((name, 60.0)),
        _ => None,
    });
    unit.unwrap_or((header, 1.0))
}

/// Whether `cell` denotes a missing value: empty, dashes, `NA`, `NaN`, `null` or `none`.
pub(super) fn is_blank(cell: &str) -> bool {
    matches!(
        normalize_text(cell).as_str(),
        "na" | "nan" | "null" | "none"
    ) || cell.chars().all(|c| "-–—".contains(c))
}

/// Whether the cell starts like a number. It may still be malformed.
pub(super) fn is_numeric(cell: &str) -> bool {
    !is_blank(cell) && cell.starts_with(|c: char| c.is_ascii_digit() || "+-.,".contains(c))
}

/// The run outcome parsed from one cell.
pub(super) struct CellOutcome {
    pub status: Status,
    pub answer: Option<Satisfiability>,
    /// Whether the table counts the run as solved. Its status is then `Unverified`.
    pub is_solved: bool,
}

pub(super) fn parse_outcome(cell: &str) -> Option<CellOutcome> {
    let token = normalize_text(cell);
    let answer = match token.trim_end_matches("verified") {
        "sat" | "satisfiable" | "ssatisfiable" => Some(Sat),
        "unsat" | "uns" | "unsatisfiable" | "sunsatisfiable" => Some(Unsat),
        // The exit statuses of the SAT Competition.
        _ => match cell.trim_end_matches(".0") {
            "10" => Some(Sat),
            "20" => Some(Unsat),
            _ => None,
        },
    };
    let failure = match token.trim_start_matches("solver") {
        _ if cell.starts_with('>') || cell == "∞" => Some(Status::Timeout),
        _ if answer.is_some() => None,
        "solved" | "ok" | "complete" | "success" | "verified" | "unverified" | "true" | "yes" => {
            None
        }
        "checkertimeout" | "checkermemout" => Some(Status::Unverified),
        "timeout" | "timedout" | "to" | "tle" | "outoftime" | "timelimit" | "timeoutcpu"
        | "timeoutwallclock" | "inf" | "infinity" => Some(Status::Timeout),
        "memout" | "mo" | "mle" | "oom" | "outofmemory" => Some(Status::Memout),
        "crash" | "crashed" | "error" | "err" | "segfault" | "fail" | "failed" => {
            Some(Status::Crash)
        }
        "unknown" | "sunknown" | "indet" | "indeterminate" | "unsolved" | "other" | "false"
        | "no" => Some(Status::Unknown),
        "wrong" | "incorrect" => Some(Status::Wrong),
        _ => return None,
    };
    Some(CellOutcome {
        status: failure.unwrap_or(Status::Unverified),
        answer,
        is_solved: failure.is_none(),
    })
}
