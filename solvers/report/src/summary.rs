//! The sentences at the top of the page, which state the result of the requested comparison.

use std::collections::HashSet;

use toughnut_common::format_count;

use crate::comparison::{Baseline, BaselineKind, Comparison};
use crate::ranking::Ranking;
use crate::ranking_row::RankingRow;
use crate::report_data::ReportData;
use crate::text::{format_compact, format_ratio, format_seconds, sanitize_text};

const MAX_SENTENCES: usize = 5;

pub(crate) fn build_summary(data: &ReportData) -> Vec<String> {
    let value_rankings = data.value_rankings();
    let sentences = match &data.baseline {
        Some(baseline) => describe_comparisons(data, baseline),
        None if value_rankings.is_empty() => Vec::from_iter(describe_ranking(data, &data.ranking)),
        None => Vec::from_iter(value_rankings.iter().filter_map(|values| {
            let sentence = describe_ranking(data, &values.ranking)?;
            Some(match &values.solver {
                Some(solver) => format!("Under {solver}, {sentence}"),
                None => sentence,
            })
        })),
    };
    let sentences = sentences.iter().take(MAX_SENTENCES);
    sentences.map(|sentence| sanitize_text(sentence)).collect()
}

fn describe_ranking(data: &ReportData, ranking: &Ranking) -> Option<String> {
    let [first, second, ..] = &ranking.entries[..] else {
        return None;
    };
    let describe_entry = |entry: &RankingRow| match data.rules.score.as_ref().zip(entry.score) {
        Some((score, mean)) => format!("mean {} {}", score.name, format_compact(mean)),
        None => format!(
            "{} of {} solved, PAR-2 {} s",
            entry.solved,
            format_count(ranking.trial_count, "run"),
            format_seconds(entry.par2_seconds)
        ),
    };
    let get_cost = |entry: &RankingRow| entry.score.unwrap_or(entry.par2_seconds);
    let relation = if get_cost(first) == get_cost(second) {
        "tied with"
    } else {
        "ahead of"
    };
    (ranking.trial_count > 0).then(|| {
        format!(
            "{} ranks first ({}), {relation} {} ({}).",
            first.solver,
            describe_entry(first),
            second.solver,
            describe_entry(second)
        )
    })
}

/// Describes each solver's best-ranked configuration other than the baseline.
fn describe_comparisons(data: &ReportData, baseline: &Baseline) -> Vec<String> {
    let mut solvers = HashSet::new();
    let mut best_rows = Vec::from_iter(&baseline.comparisons);
    best_rows.retain(|&row| solvers.insert(&row.solver));
    // Pairs are requested to compare solvers, so the baseline's own solver comes last.
    if let Some(pair) = (data.pair_ranking()).and_then(|pairs| pairs.values.get(baseline.name())) {
        best_rows.sort_by_key(|row| row.solver == pair.solver);
    }
    let describe_row = |row: &Comparison| {
        let name = match (&baseline.kind, &row.label) {
            (BaselineKind::Value(_), Some(label)) => format!("{} with {label}", row.solver),
            _ if data.varies_encodings => format!("{}, with all encodings pooled,", row.solver),
            _ => row.solver.clone(),
        };
        let Some(speedup) = row.speedup.map(format_ratio) else {
            return format!(
                "{name} cannot be compared with {}: {}.",
                row.baseline, row.verdict
            );
        };
        let ratio = match &data.rules.score {
            Some(score) => format!("reduces {} by a factor of {speedup} against", score.name),
            None => format!("is {speedup} times as fast as"),
        };
        let interval = row.interval.map(|(low, high)| {
            format!(
                " (95% interval {} to {})",
                format_ratio(low),
                format_ratio(high)
            )
        });
        format!(
            "{name} {ratio} {} on {}{}. Verdict: {}.",
            row.baseline,
            format_count(row.problem_count, "problem"),
            interval.unwrap_or_default(),
            row.verdict
        )
    };
    best_rows.into_iter().map(describe_row).collect()
}
