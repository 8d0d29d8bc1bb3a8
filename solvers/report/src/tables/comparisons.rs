//! The tables of statistical comparisons: with a baseline, and of the effects of keys.

use crate::comparison::{Comparison, Regression};
use crate::effects::Effect;
use crate::groups::Grouping;
use crate::report_data::ReportData;
use crate::statistics::ALPHA;
use crate::table::{Field, OutputTarget, Table};
use crate::text;

/// The columns that identify a row's comparison, or their headers if `comparison` is `None`.
fn build_key_fields(
    data: &ReportData,
    target: OutputTarget,
    comparison: Option<&Comparison>,
) -> Vec<Field> {
    let key = data.grouping.as_ref().map(Grouping::key);
    let key = key.as_deref();
    let labels = match (target, comparison) {
        (OutputTarget::Csv, None) => vec!["solver", "baseline", "group"],
        (OutputTarget::Csv, Some(row)) => vec![
            &row.solver,
            &row.baseline,
            row.group.as_deref().unwrap_or(""),
        ],
        (_, None) => ["solver"].into_iter().chain(key).collect(),
        (_, Some(row)) => {
            let label = key.map(|_| row.label.as_deref().unwrap_or("all"));
            [row.solver.as_str()].into_iter().chain(label).collect()
        }
    };
    labels.into_iter().map(Field::text).collect()
}

fn format_p_value(value: Option<f64>) -> Field {
    value.map_or_else(Field::default, |value| {
        Field::number(value, text::format_p_value(value))
    })
}

fn format_ratio(value: Option<f64>) -> Field {
    value.map_or_else(Field::default, |value| {
        Field::number(value, text::format_ratio(value))
    })
}

/// CSV lists all effects. Other targets list the main effects and, for each pair of keys, the
/// significant interactions or else the largest.
pub(crate) fn build_effects(data: &ReportData, target: OutputTarget) -> Table {
    let rows = &data.effects.rows;
    let terms = rows.chunk_by(|a, b| (&a.solver, &a.keys) == (&b.solver, &b.keys));
    let visible_effects = terms.flat_map(|term| {
        let get_magnitude = |effect: &&Effect| effect.speedup.ln().abs();
        let largest_effect = term
            .iter()
            .max_by(|a, b| get_magnitude(a).total_cmp(&get_magnitude(b)));
        let none_is_significant = term.iter().all(|effect| effect.p_value >= ALPHA);
        term.iter().filter(move |effect| {
            let is_fallback = none_is_significant
                && largest_effect
                    .is_some_and(|largest_effect| largest_effect.values == effect.values);
            target == OutputTarget::Csv
                || effect.keys.len() == 1
                || effect.p_value < ALPHA
                || is_fallback
        })
    });
    let to_row = |effect: &Effect| {
        vec![
            Field::text(&effect.solver),
            Field::text(effect.keys.join(",")),
            Field::text(effect.values.join(",")),
            Field::number(
                effect.variance_share,
                format!("{:.0}%", 100.0 * effect.variance_share),
            ),
            Field::count(effect.problem_count),
            format_ratio(Some(effect.speedup)),
            format_ratio(effect.interval.map(|bounds| bounds.0)),
            format_ratio(effect.interval.map(|bounds| bounds.1)),
            format_p_value(Some(effect.p_value)),
            Field::text(effect.verdict),
        ]
    };
    let numeric_headers = [
        "share",
        "problems",
        target.select_name("speedup", get_ratio_name(data)),
        target.select_name("speedup_low", "95% from"),
        target.select_name("speedup_high", "to"),
        target.select_name("holm_p_value", "p (Holm)"),
    ];
    let mut header = ["solver", "keys", "values"].map(Field::text).to_vec();
    header.extend(numeric_headers.map(Field::right_aligned));
    header.push(Field::text("verdict"));
    Table {
        header,
        rows: visible_effects.map(to_row).collect(),
    }
}

/// The display name of the ratio of two costs.
fn get_ratio_name(data: &ReportData) -> &'static str {
    if data.rules.score.is_some() {
        "reduction"
    } else {
        "speed-up"
    }
}

pub(crate) fn build_comparisons(data: &ReportData, target: OutputTarget) -> Table {
    let [lower, higher] = data.rules.verdict_labels();
    let (is_csv, is_wide) = (target == OutputTarget::Csv, target != OutputTarget::Latex);
    let shows_excluded = is_csv || data.comparisons().iter().any(|row| row.left_out > 0);
    let build_header = |csv_name, name| Field::right_aligned(target.select_name(csv_name, name));
    // Whether the column is shown, its header, and its value.
    type Column = (bool, Field, fn(&Comparison) -> Field);
    let build_csv_column = |name, value| -> Column { (is_csv, Field::right_aligned(name), value) };
    let mut columns: Vec<Column> = vec![
        build_csv_column("instances", |row| Field::count(row.instance_count)),
        (!is_csv, Field::right_aligned("problems"), |row| {
            Field::count(row.problem_count)
        }),
        (is_wide, build_header("faster", lower), |row| {
            Field::count(row.faster_count)
        }),
        (is_wide, build_header("slower", higher), |row| {
            Field::count(row.slower_count)
        }),
        (true, Field::right_aligned("gained"), |row| {
            Field::count(row.gained_count)
        }),
        (true, Field::right_aligned("lost"), |row| {
            Field::count(row.lost_count)
        }),
        build_csv_column("unsolved_by_both", |row| Field::count(row.unsolved_count)),
        (true, build_header("speedup", get_ratio_name(data)), |row| {
            format_ratio(row.speedup)
        }),
        (true, build_header("speedup_low", "95% from"), |row| {
            format_ratio(row.interval.map(|bounds| bounds.0))
        }),
        (true, build_header("speedup_high", "to"), |row| {
            format_ratio(row.interval.map(|bounds| bounds.1))
        }),
        build_csv_column("statistic", |row| {
            Field::from_quantity(row.p_value.and(Some(row.test.statistic)))
        }),
        build_csv_column("p_value", |row| format_p_value(row.p_value)),
        (true, build_header("holm_p_value", "p (Holm)"), |row| {
            format_p_value(row.holm_p_value)
        }),
        build_csv_column("regressions", |row| Field::count(row.regressions.len())),
        (is_wide, Field::text("verdict"), |row| {
            Field::text(row.verdict)
        }),
        build_csv_column("problems", |row| Field::count(row.problem_count)),
        (
            shows_excluded,
            build_header("left_out", "left out"),
            |row| Field::count(row.left_out),
        ),
    ];
    columns.retain(|column| column.0);
    let mut header = build_key_fields(data, target, None);
    header.extend(columns.iter().map(|column| column.1.clone()));
    let to_row = |comparison| {
        let mut row = build_key_fields(data, target, Some(comparison));
        row.extend(columns.iter().map(|column| column.2(comparison)));
        row
    };
    Table {
        header,
        rows: data.comparisons().iter().map(to_row).collect(),
    }
}

/// Builds the table of regressions, sorted by descending severity.
pub(crate) fn build_regressions(data: &ReportData, target: OutputTarget) -> Table {
    // With a grouping, the overall comparison is skipped, as it duplicates the groups' regressions.
    let comparisons = data
        .comparisons()
        .iter()
        .filter(|row| row.group.is_some() == data.grouping.is_some());
    let mut rows: Vec<_> = comparisons
        .flat_map(|row| {
            row.regressions
                .iter()
                .map(move |regression| (row, regression))
        })
        .collect();
    rows.sort_by(|a, b| a.1.compare_severity(b.1));

    let mut header = build_key_fields(data, target, None);
    header.push(Field::text("instance"));
    let numeric_headers = [
        target.select_name("baseline_seconds", "baseline (s)"),
        target.select_name("seconds", "time (s)"),
        "slowdown",
    ];
    header.extend(numeric_headers.map(Field::right_aligned));
    let to_row = |(comparison, regression): (&Comparison, &Regression)| {
        let status = regression.status.name();
        let mut row = build_key_fields(data, target, Some(comparison));
        row.extend([
            Field::text(&regression.instance),
            Field::seconds(regression.baseline_seconds),
            regression.seconds.map_or_else(
                || Field::right_aligned(status).with_class(status),
                Field::seconds,
            ),
            format_ratio(regression.slowdown()),
        ]);
        row
    };
    Table {
        header,
        rows: rows.into_iter().map(to_row).collect(),
    }
}
