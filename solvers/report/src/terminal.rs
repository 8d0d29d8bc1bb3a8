//! The report as plain text.

use std::fmt;

use crate::messages;
use crate::report_data::ReportData;
use crate::table::OutputTarget;
use crate::tables;
use crate::text::sanitize_text;

const MAX_REGRESSIONS: usize = 10;

pub(crate) fn write_report(data: &ReportData, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    writeln!(out, "{}", messages::format_headline(data))?;
    let ranking = tables::build_ranking(data, OutputTarget::Screen);
    if !data.varies_encodings && !data.is_ranking_redundant() {
        write!(out, "\n{ranking}")?;
    }
    for values in data.value_rankings() {
        let table = tables::build_value_ranking(values, data, OutputTarget::Screen);
        write!(out, "\n{}\n\n{table}", messages::describe_values(values))?;
    }
    if data.varies_encodings && !data.is_ranking_redundant() {
        write!(out, "\n{}\n\n{ranking}", messages::get_ranking_title(data))?;
    }
    if let Some(grouping) = &data.grouping {
        if !grouping.groups_are_redundant(&data.ranking) {
            write!(
                out,
                "\n{}",
                tables::build_group_rankings(grouping, data, OutputTarget::Screen)
            )?;
        }
        if !data.effects.rows.is_empty() {
            let effects = tables::build_effects(data, OutputTarget::Screen);
            write!(
                out,
                "\nEffects of each key against its mean, and interactions of pairs\n\n{effects}"
            )?;
        }
    }
    if let Some(baseline) = &data.baseline {
        let comparisons = tables::build_comparisons(data, OutputTarget::Screen);
        write!(
            out,
            "\nAgainst {}\n\n{comparisons}",
            sanitize_text(baseline.name())
        )?;
        let mut regressions = tables::build_regressions(data, OutputTarget::Screen);
        match regressions.rows.len() {
            0 => writeln!(out, "\nNo regressions.")?,
            1..=MAX_REGRESSIONS => write!(out, "\nRegressions\n\n{regressions}")?,
            count => {
                regressions.rows.truncate(MAX_REGRESSIONS);
                write!(
                    out,
                    "\nThe worst of {count} regressions in regressions.csv\n\n{regressions}"
                )?;
            }
        }
    }
    let mut lines = messages::list_warnings(data);
    lines.extend(
        messages::list_errors(data)
            .iter()
            .map(|error| format!("WRONG: {error}")),
    );
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{}", lines.join("\n"))
}
