//! The text of a report: headline, method descriptions, errors and warnings.

use std::collections::BTreeSet;

use toughnut_common::format_count;
use toughnut_records::{Record, Status};

use crate::comparison::{REGRESSION_FACTOR, REGRESSION_SECONDS};
use crate::metric::lacks_expanded_size;
use crate::report_data::ReportData;
use crate::rules::{TimeMetric, is_encoder_error};
use crate::seeds;
use crate::text::{format_compact, format_seconds, sanitize_text};
use crate::value_ranking::ValueRanking;

const MAX_ERRORS: usize = 20;
/// The maximum number of warnings listed per kind; the remainder is reported as a count.
const MAX_WARNINGS_PER_KIND: usize = 5;
/// A timeout below this fraction of the limit was caused by the other time metric's limit.
const MIN_LIMIT_FRACTION: f64 = 0.9;

pub(crate) fn format_headline(data: &ReportData) -> String {
    let time_label = if data.rules.time_metric == TimeMetric::Cpu {
        "CPU "
    } else {
        ""
    };
    format!(
        "{} on {}, {} each, {time_label}time limit {} s; {} crashed",
        format_count(data.ranking.entries.len(), "solver"),
        format_count(data.ranking.instance_count, "instance"),
        format_count(data.ranking.trial_count, "run"),
        format_compact(data.rules.limit),
        format_count(data.count_runs(Status::Crash), "run"),
    )
}

/// The title of the ranking of solvers.
pub(crate) fn get_ranking_title(data: &ReportData) -> &'static str {
    match data.varies_encodings {
        true => "Solvers, with all encodings pooled",
        false => "Ranking",
    }
}

/// Describes the problems and runs that a value ranking covers.
pub(crate) fn describe_values(values: &ValueRanking) -> String {
    let incomplete_text = match values.incomplete_count {
        0 => String::new(),
        count => format!("; {count} more lack a value and are excluded"),
    };
    let unchanged_text = match values.unchanged_count {
        0 => String::new(),
        count => format!("; on {count}, all values give the same clauses"),
    };
    sanitize_text(&format!(
        "{}, on the same {}, {} each{incomplete_text}{unchanged_text}",
        values.title(),
        format_count(values.ranking.rows.len(), "problem"),
        format_count(values.ranking.trial_count, "run"),
    ))
}

pub(crate) const COMPARISON_METHOD: &str = "A speed-up above 1 is faster than the baseline. It is the \
    geometric mean over problems, each with its seeds, shuffles and encodings pooled, and has a 95% \
    confidence interval. An instance that only one side \
    solved is gained or lost, and costs the other side the limit; one that neither solved is left \
    out. p is from Wilcoxon's signed-rank test, with Holm's adjustment.";

pub(crate) const EFFECTS_METHOD: &str = "A value of one key is compared with the mean of that key's \
    values. A row with two keys is an interaction: what the pair gains beyond its two effects. The \
    share is the part of the variation between the combinations that the keys account for.";

pub(crate) fn describe_regressions() -> String {
    format!(
        "A regression is an instance that the baseline solved, and that is now unsolved or takes \
         at least {REGRESSION_FACTOR} times as long and {REGRESSION_SECONDS} s longer."
    )
}

/// Lists each wrong answer and each contradiction between runs.
pub(crate) fn list_errors(data: &ReportData) -> Vec<String> {
    let wrong_answers = data
        .records
        .iter()
        .filter(|run| run.status == Status::Wrong)
        .map(|run| {
            let detail = run.detail.as_deref().unwrap_or("no reason is recorded");
            let artifacts = run
                .kept
                .as_ref()
                .map(|artifacts| format!(" (files in {artifacts})"));
            format!(
                "{} on {}: {detail}{}",
                run.solver,
                run.instance,
                artifacts.unwrap_or_default()
            )
        });
    let conflicts = data.conflicts.iter().cloned();
    truncate_lines(
        wrong_answers.chain(conflicts),
        MAX_ERRORS,
        "more, which runs.csv lists",
    )
}

/// Lists the warnings that affect the interpretation of the scores.
pub(crate) fn list_warnings(data: &ReportData) -> Vec<String> {
    let ReportData {
        records,
        rules,
        ranking,
        ..
    } = data;
    let mut warnings = data.warnings.clone();
    warnings.extend(list_missing_warnings(data));
    warnings.extend(list_trust_warnings(data));
    warnings.extend(list_limit_warnings(data));
    let mut add_warning =
        |condition: bool, warning: String| warnings.extend(condition.then_some(warning));

    if let Some(first_crash) = records.iter().find(|run| run.status == Status::Crash) {
        add_warning(
            true,
            format!(
                "{} crashed. The first is {} on {}: {}",
                format_count(data.count_runs(Status::Crash), "run"),
                first_crash.solver,
                first_crash.instance,
                first_crash
                    .detail
                    .as_deref()
                    .unwrap_or("no reason is recorded")
            ),
        );
    }
    if let Some(score) = &rules.score {
        let (name, scored_count, trial_count) =
            (&score.name, ranking.scored_count, ranking.trial_count);
        add_warning(
            scored_count < trial_count,
            format!(
                "The score is the mean of {name} over {scored_count} of {trial_count} runs: those in which every solver that reports it has a value. Solvers with more values rank first."
            ),
        );
    }
    let processors = BTreeSet::from_iter(
        records
            .iter()
            .filter_map(|run| run.host.as_ref()?.cpu.as_ref()),
    );
    add_warning(
        ranking.duplicate_count > 0,
        format!(
            "Only some runs occur twice, so the ranking excludes {}; medians include them.",
            format_count(ranking.duplicate_count, "duplicate")
        ),
    );
    add_warning(
        processors.len() > 1,
        "The runs were made on different processors.".to_owned(),
    );

    let expanded_solvers = ranking.entries.iter().filter(|row| row.xors_expanded > 0);
    let expanded_solvers = Vec::from_iter(expanded_solvers.map(|row| row.solver.as_str()));
    add_warning(
        !expanded_solvers.is_empty(),
        format!(
            "Native XOR constraints did not reach {}: they were expanded to clauses first.",
            expanded_solvers.join(", ")
        ),
    );
    add_warning(
        records.iter().any(lacks_expanded_size),
        "Some records omit the expanded XOR rows from the formula's size, so their sizes are not shown or scored.".to_owned(),
    );
    let encoder_errors = records
        .iter()
        .filter(|run| is_encoder_error(run))
        .filter_map(|run| Some(format!("{}: {}", run.instance, run.detail.as_ref()?)));
    // An encoder error that another encoding exposes is already in `list_errors`.
    let encoder_errors = BTreeSet::from_iter(encoder_errors)
        .into_iter()
        .filter(|error| !data.conflicts.contains(error))
        .map(|error| format!("On {error}"));
    warnings.extend(truncate_lines(
        encoder_errors,
        MAX_WARNINGS_PER_KIND,
        "more encoder errors are in runs.csv.",
    ));
    let run_warnings = records
        .iter()
        .filter_map(|run| Some((&run.instance, run.warning.as_ref()?)));
    let run_warnings = BTreeSet::from_iter(run_warnings).into_iter();
    let run_warnings =
        run_warnings.map(|(instance, warning)| format!("Warning on {instance}: {warning}"));
    warnings.extend(truncate_lines(
        run_warnings,
        MAX_WARNINGS_PER_KIND,
        "more warnings are in runs.csv.",
    ));
    warnings.extend(truncate_lines(
        data.renamings.iter().cloned(),
        MAX_WARNINGS_PER_KIND,
        "more names were merged or split.",
    ));
    warnings.extend(truncate_lines(
        seeds::list_seed_warnings(records).into_iter(),
        MAX_WARNINGS_PER_KIND,
        "more solvers were not changed by seeds.",
    ));
    warnings.extend(data.effects.warnings.iter().cloned());
    warnings
        .iter()
        .map(|warning| sanitize_text(warning))
        .collect()
}

fn list_missing_warnings(data: &ReportData) -> Vec<String> {
    let (ranking, mut warnings) = (&data.ranking, Vec::new());
    let instances = BTreeSet::from_iter(
        ranking
            .rows
            .iter()
            .map(|row| &row.instance)
            .chain(data.plan.keys()),
    );
    if let missing_count @ 1.. = ranking.missing_count() {
        warnings.push(format!(
            "Incomplete: {} missing. The ranking is on the runs that all solvers have made, which cover {} of {}.",
            format_count(missing_count, "run") + if missing_count == 1 { " is" } else { " are" },
            ranking.instance_count,
            format_count(instances.len(), "instance"),
        ));
    }
    if !ranking.absent_counts.is_empty() {
        let names = Vec::from_iter(ranking.absent_counts.keys().map(String::as_str));
        warnings.push(format!(
            "Not ranked, for lack of any run: {}.",
            names.join(", ")
        ));
    }
    warnings
}

fn list_trust_warnings(data: &ReportData) -> Vec<String> {
    let rules = &data.rules;
    let iter_unverified = || {
        data.records
            .iter()
            .filter(|run| rules.get_status(run) == Status::Unverified && !is_encoder_error(run))
    };
    let unchecked_count = iter_unverified().filter(|run| run.unchecked).count();
    let mut warnings = Vec::new();
    if let confirmed_count @ 1.. = data.count_runs(Status::Confirmed) {
        warnings.push(format!(
            "Solved runs include {}: without a checked proof, but equal to a verified answer to the same problem.",
            format_count(confirmed_count, "confirmed answer")
        ));
    }
    if unchecked_count > 0 {
        warnings.push(format!(
            "Checking was turned off for {}; {}.",
            format_count(unchecked_count, "answer"),
            match rules.trust_unchecked || rules.trust_unverified {
                true => "these unchecked answers count as solved",
                false => "beside checked answers, these unchecked ones are unverified",
            }
        ));
    }
    let untrusted_solvers = BTreeSet::from_iter(
        iter_unverified()
            .filter(|run| rules.is_untrusted(run))
            .map(|run| run.solver.as_str()),
    );
    if !untrusted_solvers.is_empty() {
        warnings.push(format!(
            "Unverified answers of {} count neither as solved nor as time-outs, so PAR-2 is a range; bench --verify-with confirms them, and --trust-unverified counts them as solved.",
            Vec::from_iter(untrusted_solvers).join(", ")
        ));
    } else if iter_unverified().count() > unchecked_count {
        warnings.push("Unverified answers count as solved.".to_owned());
    }
    let inconclusive_rows = data
        .comparisons()
        .iter()
        .filter(|row| row.p_value.is_none())
        .map(|row| {
            format!(
                "No verdict for {}{} against {}: on {}, {}.",
                row.solver,
                row.label
                    .as_ref()
                    .map(|label| format!(" ({label})"))
                    .unwrap_or_default(),
                row.baseline,
                format_count(row.left_out, "instance"),
                if rules.score.is_some() {
                    "one side has no score"
                } else {
                    "an answer is unverified"
                },
            )
        });
    warnings.extend(truncate_lines(
        inconclusive_rows,
        MAX_WARNINGS_PER_KIND,
        "more comparisons have no verdict.",
    ));
    warnings
}

fn list_limit_warnings(data: &ReportData) -> Vec<String> {
    let rules = &data.rules;
    let iter_timeouts = || {
        data.records
            .iter()
            .filter(|run| run.status == Status::Timeout)
    };
    let mut warnings = Vec::new();
    if rules.limit < rules.max_limit {
        let is_lower = |run: &&Record| {
            rules
                .time_metric
                .get_limit(&run.limits)
                .is_some_and(|limit| limit < rules.max_limit)
        };
        warnings.push(format!(
            "The time limits differ, so every run is scored at {} s. To score at {} s, rerun {} at that limit.",
            format_compact(rules.limit),
            format_compact(rules.max_limit),
            format_count(iter_timeouts().filter(is_lower).count(), "time-out"),
        ));
    }
    if data.superseded_count > 0 {
        warnings.push(format!(
            "Later records of the same runs supersede {}.",
            format_count(data.superseded_count, "record")
        ));
    }
    let times = iter_timeouts().map(|run| rules.time_metric.get_time(run));
    let early_times = Vec::from_iter(times.filter(|&time| time < MIN_LIMIT_FRACTION * rules.limit));
    if let Some(min_time) = early_times.iter().copied().reduce(f64::min) {
        warnings.push(format!(
            "The other time limit stopped {} early, after as little as {} s of {} time.",
            format_count(early_times.len(), "time-out"),
            format_seconds(min_time),
            rules.time_metric.name(),
        ));
    }
    warnings
}

/// Returns up to `max_lines` lines, then a line with the omitted count and `suffix`.
fn truncate_lines(
    mut lines: impl Iterator<Item = String>,
    max_lines: usize,
    suffix: &str,
) -> Vec<String> {
    let mut output: Vec<_> = lines
        .by_ref()
        .take(max_lines)
        .map(|line| sanitize_text(&line))
        .collect();
    if let omitted_count @ 1.. = lines.count() {
        output.push(format!("{omitted_count} {suffix}"));
    }
    output
}
