//! The rankings: of solvers, of solvers in each group, and of the values of keys.

use toughnut_common::Satisfiability::{self, Sat, Unsat};
use toughnut_records::Status;

use crate::groups::Grouping;
use crate::metric::Metric;
use crate::ranking::Ranking;
use crate::ranking_row::RankingRow;
use crate::report_data::ReportData;
use crate::table::{Field, OutputTarget, Table};
use crate::text;
use crate::value_ranking::ValueRanking;

pub(crate) fn build_ranking(data: &ReportData, target: OutputTarget) -> Table {
    let counts = CountColumns::new(&[&data.ranking], data, target);
    Table {
        header: counts.build_header("solver"),
        rows: counts.build_rows(&data.ranking),
    }
}

/// The configurations of `values`, with the mean size and encoding time of their formulas.
pub(crate) fn build_value_ranking(
    values: &ValueRanking,
    data: &ReportData,
    target: OutputTarget,
) -> Table {
    let counts = CountColumns::new(&[&values.ranking], data, target);
    let (mut header, mut rows) = (
        counts.build_header(target.select_name("solver", &values.keys.join(","))),
        counts.build_rows(&values.ranking),
    );
    let entries = &values.ranking.entries;
    let scored_metric = data.rules.score.as_ref().and_then(|score| score.metric);
    for (index, metric) in Metric::FORMULA.into_iter().enumerate() {
        let is_known = entries
            .iter()
            .any(|entry| entry.formula_metrics[index].is_some());
        if is_known && metric != Metric::Literals && scored_metric != Some(metric) {
            header.push(Field::right_aligned(target.select_name(
                metric.name(),
                &metric.name().replace("_seconds", " (s)"),
            )));
            for (rank, row) in rows.iter_mut().enumerate() {
                row.push(Field::from_quantity(
                    entries
                        .get(rank)
                        .and_then(|entry| entry.formula_metrics[index]),
                ));
            }
        }
    }
    Table { header, rows }
}

/// Concatenates the rankings of all groups.
pub(crate) fn build_group_rankings(
    grouping: &Grouping,
    data: &ReportData,
    target: OutputTarget,
) -> Table {
    let rankings = Vec::from_iter(grouping.groups.iter().map(|group| &group.ranking));
    let counts = CountColumns::new(&rankings, data, target);
    let mut header = vec![
        Field::text(target.select_name("group", &grouping.key())),
        Field::right_aligned("runs"),
    ];
    header.extend(counts.build_header("solver"));
    let mut rows = Vec::new();
    for group in &grouping.groups {
        let key_fields = [
            Field::text(&group.value),
            Field::count(group.ranking.trial_count),
        ];
        let mut lines = counts.build_rows(&group.ranking);
        if target != OutputTarget::Csv && group.ranking.entries.len() == 1 {
            lines.truncate(1);
        }
        rows.extend(
            lines
                .into_iter()
                .map(|line| [&key_fields[..], &line].concat()),
        );
    }
    Table { header, rows }
}

/// A count column of a ranking table.
#[derive(Clone, Copy)]
enum CountKind {
    Status(Status),
    Missing,
    Answer(Satisfiability),
    XorsExpanded,
}

impl CountKind {
    fn get_count(self, entry: &RankingRow) -> usize {
        match self {
            Self::Status(status) => entry.count_runs(status),
            Self::Missing => entry.missing,
            Self::Answer(answer) => entry.list_times(Some(answer)).len(),
            Self::XorsExpanded => entry.xors_expanded,
        }
    }

    fn name(self, target: OutputTarget) -> &'static str {
        match self {
            Self::Status(status) => status.name(),
            Self::Missing => "missing",
            Self::Answer(Sat) => "sat",
            Self::Answer(Unsat) => "unsat",
            Self::XorsExpanded => target.select_name("xors_expanded", "XORs expanded"),
        }
    }
}

struct CountColumns<'a> {
    score: Option<&'a str>,
    counts: Vec<CountKind>,
    target: OutputTarget,
}

impl<'a> CountColumns<'a> {
    fn new(rankings: &[&Ranking], data: &'a ReportData, target: OutputTarget) -> Self {
        let failures = Status::ALL
            .iter()
            .filter(|status| !matches!(status, Status::Solved | Status::Confirmed));
        let mut counts = Vec::from_iter(failures.copied().map(CountKind::Status));
        counts.extend([
            CountKind::Missing,
            CountKind::Answer(Sat),
            CountKind::Answer(Unsat),
            CountKind::XorsExpanded,
        ]);
        // CSV columns keep their positions across releases.
        let position = if target == OutputTarget::Csv {
            counts.len()
        } else {
            0
        };
        counts.insert(position, CountKind::Status(Status::Confirmed));
        let is_informative = |count: CountKind, ranking: &Ranking| match count {
            CountKind::Answer(_) => ranking.has_both_answers(),
            _ => ranking
                .entries
                .iter()
                .any(|entry| count.get_count(entry) > 0),
        };
        counts.retain(|&count| {
            target == OutputTarget::Csv
                || rankings
                    .iter()
                    .any(|ranking| is_informative(count, ranking))
        });
        let score = data.rules.score.as_ref().map(|score| score.name.as_str());
        Self {
            score,
            counts,
            target,
        }
    }

    fn build_header(&self, title: &str) -> Vec<Field> {
        let score = self
            .score
            .map(|name| self.target.select_name("score", name));
        let scores = score.into_iter().chain([
            "solved",
            self.target.select_name("par2_seconds", "PAR-2 (s)"),
        ]);
        let numbers = scores.chain(self.counts.iter().map(|count| count.name(self.target)));
        [Field::text(title)]
            .into_iter()
            .chain(numbers.map(Field::right_aligned))
            .collect()
    }

    /// A row for each configuration, and one for the virtual best.
    fn build_rows(&self, ranking: &Ranking) -> Vec<Vec<Field>> {
        let build_row = |entry: &RankingRow, count: &dyn Fn(CountKind) -> Field| {
            let mut row = vec![Field::text(&entry.solver)];
            row.extend(self.score.map(|_| Field::from_quantity(entry.score)));
            row.extend([Field::count(entry.solved), format_par2(entry)]);
            row.extend(self.counts.iter().copied().map(count));
            row
        };
        let to_row = |entry| {
            build_row(entry, &|count| match count.get_count(entry) {
                0 => Field::count(0).with_class("zero"),
                run_count => Field::count(run_count).with_class(count.name(OutputTarget::Csv)),
            })
        };
        let best_row = build_row(&ranking.virtual_best, &|count| match count {
            CountKind::Answer(_) => Field::count(count.get_count(&ranking.virtual_best)),
            _ => Field::default(),
        });
        let best_row = best_row
            .into_iter()
            .map(|field| field.with_class("virtual"))
            .collect();
        ranking
            .entries
            .iter()
            .map(to_row)
            .chain([best_row])
            .collect()
    }
}

/// Formats PAR-2, as a range if untrusted answers could count as either solved or unsolved.
fn format_par2(entry: &RankingRow) -> Field {
    match (entry.par2_if_trusted, entry.par2_seconds) {
        (_, upper_bound) if upper_bound.is_nan() => Field::default(),
        (Some(lower_bound), upper_bound) => Field::number(
            upper_bound,
            format!(
                "{} to {}",
                text::format_seconds(lower_bound),
                text::format_seconds(upper_bound)
            ),
        ),
        (None, seconds) => Field::seconds(seconds),
    }
}
