//! The report's tables.

mod comparisons;
mod rankings;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use toughnut_records::{FormulaForm, Record};

use crate::growth::Measure;
use crate::metric::Metric;
use crate::ranking::InstanceResults;
use crate::report_data::ReportData;
use crate::rules::RunSummary;
use crate::table::{Field, Table};
pub(crate) use comparisons::{build_comparisons, build_effects, build_regressions};
pub(crate) use rankings::{build_group_rankings, build_ranking, build_value_ranking};

/// The maximum number of solver columns in the instance table, filled in rank order.
const MAX_SOLVER_COLUMNS: usize = 100;

/// The size and the encoding time of each formula that has them recorded. An instance has two rows
/// if its XOR rows were expanded for only some solvers.
pub(crate) fn build_formulas(data: &ReportData) -> Table {
    let mut records: HashMap<_, [Option<&Record>; 2]> = HashMap::new();
    for run in (data.records.iter()).filter(|run| Metric::Clauses.get_value(run).is_some()) {
        let has_xors = run.formula_form == Some(FormulaForm::Xcnf);
        records.entry(&run.instance).or_default()[usize::from(has_xors)] = Some(run);
    }
    let to_row = |run: &&Record| {
        let numbers = Metric::FORMULA.map(|metric| Field::from_quantity(metric.get_value(run)));
        [Field::text(&run.instance)]
            .into_iter()
            .chain(numbers)
            .collect()
    };
    let names = Metric::FORMULA.map(|metric| Field::right_aligned(metric.name()));
    let runs = (data.ranking.rows.iter()).filter_map(|row| records.get(&row.instance));
    Table {
        header: [Field::text("instance")].into_iter().chain(names).collect(),
        rows: runs.flatten().flatten().map(to_row).collect(),
    }
}

/// The median time or score of each solver on each instance.
pub(crate) fn build_instances(data: &ReportData) -> Table {
    let (ranking, is_scored) = (&data.ranking, data.rules.score.is_some());
    let get_value = |cell: &RunSummary| if is_scored { cell.score } else { cell.time() };
    let format_value = |value| {
        if is_scored {
            Field::from_quantity(Some(value))
        } else {
            Field::seconds(value)
        }
    };
    let ranks = 0..ranking.entries.len().min(MAX_SOLVER_COLUMNS);
    let mut header = vec![Field::text("instance"), Field::text("answer")];
    header.extend(
        ranks
            .clone()
            .map(|rank| Field::right_aligned(ranking.name(rank))),
    );
    let to_row = |row: &InstanceResults| {
        let min_value = row.cells.values().filter_map(get_value).reduce(f64::min);
        let to_field = |rank| match row
            .cells
            .get(&rank)
            .map(|cell| (get_value(cell), cell.status.name()))
        {
            Some((Some(time), _)) if Some(time) == min_value && row.cells.len() > 1 => {
                format_value(time).with_class("best")
            }
            Some((Some(time), _)) => format_value(time),
            Some((None, status)) => Field::right_aligned(status).with_class(status),
            None => Field::default(),
        };
        let key_fields = [Field::text(&row.instance), Field::from_option(row.answer)];
        key_fields
            .into_iter()
            .chain(ranks.clone().map(to_field))
            .collect()
    };
    Table {
        header,
        rows: ranking.rows.iter().map(to_row).collect(),
    }
}

/// Lists each fitted growth model that passes the selection thresholds.
pub(crate) fn build_growth(data: &ReportData) -> Table {
    let labels = ["family", "keys", "solver", "measure", "n", "law"].map(Field::text);
    let numbers = ["rate", "factor", "r_squared", "sizes"].map(Field::right_aligned);
    let mut rows = Vec::new();
    for series in &data.series {
        for measure in Measure::ALL {
            let Some(fit) = series.fit_model(measure, &data.rules) else {
                continue;
            };
            let labels = [
                &series.family,
                &series.keys.join(","),
                &series.solver,
                measure.name(),
                series.variable.name(),
                fit.model.name(),
            ];
            let mut row = labels.map(Field::text).to_vec();
            row.extend([
                Field::number(fit.rate(), format!("{:.3}", fit.rate())),
                Field::number(fit.factor(), format!("{:.2e}", fit.factor())),
                Field::number(fit.r_squared, format!("{:.3}", fit.r_squared)),
                Field::count(fit.point_count),
            ]);
            rows.push(row);
        }
    }
    Table {
        header: labels.into_iter().chain(numbers).collect(),
        rows,
    }
}

/// Lists each solver's version, command, checksum and checker, for reproducibility.
pub(crate) fn build_solvers(data: &ReportData) -> Table {
    let mut runs_by_rank: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
    for run in &data.records {
        runs_by_rank
            .entry(data.ranking.rank(&run.solver))
            .or_default()
            .push(run);
    }
    let to_row = |runs: Vec<&Record>| {
        let join_values = |get_value: fn(&Record) -> Option<&str>| {
            let values = BTreeSet::from_iter(runs.iter().filter_map(|run| get_value(run)));
            Field::text(Vec::from_iter(values).join("; "))
        };
        vec![
            Field::text(&runs[0].solver),
            join_values(|run| run.solver_version.as_deref()),
            join_values(|run| run.command.as_deref()).with_class("code"),
            join_values(|run| run.solver_checksum.as_deref()).with_class("code"),
            join_values(|run| run.verified_by.as_deref()),
        ]
    };
    Table {
        header: ["solver", "version", "command", "checksum", "verified by"]
            .map(Field::text)
            .to_vec(),
        rows: runs_by_rank.into_values().map(to_row).collect(),
    }
}
