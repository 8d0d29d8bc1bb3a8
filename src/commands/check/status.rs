//! Output of the verdict and statistics for `check` and `drat-trim`.

use toughnut::checker::{Deletions, Direction, Report, Verdict};
use toughnut::cnf::Strictness;
use toughnut::encoders::{Instance, Source};
use toughnut_common::format_count;

use crate::commands::{CommandResult, print_stdout, print_warnings};

/// Loads the instance, and prints its warnings.
pub fn load_instance(source: &Source, strictness: Strictness) -> anyhow::Result<Instance> {
    let instance = source.load(strictness)?;
    print_warnings(&instance.warnings);
    Ok(instance)
}

/// Prints `text` as comment lines, then the status line.
pub fn print_status(text: &str, status: &str) -> anyhow::Result<()> {
    let comments: String = text.lines().flat_map(|line| ["c ", line, "\n"]).collect();
    Ok(print_stdout(&format!("{comments}s {status}\n"))?)
}

/// Prints `text` as comments and then the verdict. Returns the exit status.
pub fn print_verdict(text: &str, is_verified: bool) -> CommandResult {
    print_status(
        text,
        if is_verified {
            "VERIFIED"
        } else {
            "NOT VERIFIED"
        },
    )?;
    Ok(u8::from(!is_verified))
}

pub fn print_json_verdict(record: &serde_json::Value, is_accepted: bool) -> CommandResult {
    print_stdout(&format!("{record}\n"))?;
    Ok(u8::from(!is_accepted))
}

pub fn format_summary(report: &Report) -> String {
    let statistics = &report.statistics;
    if report.verdict == Verdict::TimedOut && statistics.lemmas + statistics.deletions == 0 {
        return format!("{}\n", report.verdict);
    }
    let direction = if report.direction == Direction::Forward {
        "forward"
    } else {
        "backward"
    };
    let mut text = format!(
        "{} {} with {} and {}, checked {direction} in {:.2} s\n",
        report.notation,
        report.format,
        format_count(statistics.lemmas, "lemma"),
        format_count(statistics.deletions, "deletion"),
        statistics.seconds
    );
    text += &match report.deletions {
        _ if report.ignored_all_deletions => {
            "deletion rule: ignored (every deleted clause is kept)\n".to_owned()
        }
        Deletions::Specified => {
            "deletion rule: specified (every deletion is honoured)\n".to_owned()
        }
        Deletions::Operational => {
            format!(
                "deletion rule: operational ({} of a unit or a reason ignored)\n",
                format_count(statistics.ignored_deletions, "deletion")
            )
        }
    };
    if !report.is_verified() {
        return text + &format!("{}\n", report.verdict);
    }
    if statistics.xor_steps > 0 {
        text += &format!(
            "the kernel checked {}\n",
            format_count(statistics.xor_steps, "XOR step")
        );
    }
    text += &format!(
        "the kernel accepted {} ({} RAT, {} PR or SR) on {}\n",
        format_count(statistics.checked_lemmas, "lemma"),
        statistics.rat_lemmas,
        statistics.witness_lemmas,
        format_count(statistics.hints, "hint")
    );
    if report.is_constraint_level {
        text += "this refutes the constraints, and not only their clauses\n";
    }
    text
}
