//! Serializes the rankings as JSON Lines.

use serde_json::{Value, json};
use toughnut_records::Status;

use crate::metric::Metric;
use crate::ranking::Ranking;
use crate::ranking_row::RankingRow;
use crate::report_data::ReportData;
use crate::rules::TimeMetric;

/// Builds a JSON object per row of the pair, group or overall ranking, including the virtual best.
pub(crate) fn build_lines(data: &ReportData) -> Vec<Value> {
    if let Some(pairs) = data.pair_ranking() {
        let lines = pairs.ranking.entries.iter().map(|entry| {
            let pair = &pairs.values[&entry.solver];
            let mut entry = entry.clone();
            entry.solver.clone_from(&pair.solver);
            build_line(data, Some(&pair.group), &entry, false)
        });
        let virtual_best = build_line(data, Some("all"), &pairs.ranking.virtual_best, true);
        return lines.chain([virtual_best]).collect();
    }
    match &data.grouping {
        Some(grouping) => (grouping.groups.iter())
            .flat_map(|group| build_ranking_lines(data, Some(&group.value), &group.ranking))
            .collect(),
        None => build_ranking_lines(data, None, &data.ranking),
    }
}

fn build_ranking_lines(data: &ReportData, group: Option<&str>, ranking: &Ranking) -> Vec<Value> {
    let absent_entries =
        Vec::from_iter(ranking.absent_counts.iter().map(|(name, &missing_count)| {
            let mut entry = RankingRow::new(name, &[], &[], &data.rules);
            entry.missing = missing_count;
            entry
        }));
    let solvers = ranking
        .entries
        .iter()
        .chain(&absent_entries)
        .map(|entry| build_line(data, group, entry, false));
    solvers
        .chain([build_line(data, group, &ranking.virtual_best, true)])
        .collect()
}

fn build_line(
    data: &ReportData,
    group: Option<&str>,
    entry: &RankingRow,
    is_virtual: bool,
) -> Value {
    let mut line = json!({
        "solver": entry.solver,
        "solved": entry.solved,
        "par2_seconds": entry.par2_seconds,
        "confirmed": entry.count_runs(Status::Confirmed),
        "wrong": entry.wrong_count(),
        "crash": entry.count_runs(Status::Crash),
        "unverified": if is_virtual { 0 } else { entry.count_runs(Status::Unverified) },
        "missing": entry.missing,
        "virtual": is_virtual,
        "time": if data.rules.time_metric == TimeMetric::Cpu { "cpu" } else { "wall" },
        "limit_seconds": data.rules.limit,
    });
    if let Some(group) = group {
        line["group"] = group.into();
        for (metric, mean) in Metric::FORMULA.into_iter().zip(entry.formula_metrics) {
            line[metric.name()] = json!(mean);
        }
    }
    if let Some(score) = &data.rules.score {
        (line["scored_by"], line["score"]) = (json!(score.name), json!(entry.score));
    }
    if let Some(par2) = entry.par2_if_trusted {
        line["par2_seconds_if_trusted"] = par2.into();
    }
    if entry.xors_expanded > 0 {
        line["xors_expanded"] = entry.xors_expanded.into();
    }
    let mut comparisons = data.comparisons().iter().filter(|_| !is_virtual);
    if let Some(row) =
        comparisons.find(|row| row.solver == entry.solver && row.group.as_deref() == group)
    {
        line["baseline"] = json!(row.baseline);
        line["problems"] = json!(row.problem_count);
        line["speedup"] = json!(row.speedup);
        line["speedup_low"] = json!(row.interval.map(|bounds| bounds.0));
        line["speedup_high"] = json!(row.interval.map(|bounds| bounds.1));
        line["p_value"] = json!(row.p_value);
        line["holm_p_value"] = json!(row.holm_p_value);
        line["regressions"] = row.regressions().collect();
    }
    line
}
