//! Chooses the report's plots, and sorts them into the sections of the page.

mod figure;
mod growth;
mod runtimes;
mod scatter;
mod speedups;
mod spread;

use std::collections::HashSet;

use serde::Serialize;

use crate::comparison::BaselineKind;
use crate::fit::MIN_POINTS;
use crate::groups::Grouping;
use crate::growth::MIN_FITTED_SECONDS;
use crate::messages;
use crate::report_data::ReportData;
use crate::table::{OutputTarget, Table};
use crate::tables;
use crate::text::sanitize_text;
use crate::value_ranking::ValueRanking;
use figure::{Figure, MAX_LINES, PlotData};

/// The maximum number of groups that are plotted.
const MAX_GROUPS: usize = 12;
/// The number of plots that a section shows until the reader expands it.
const VISIBLE_FIGURES: usize = 2;
const MAX_REGRESSIONS: usize = 1000;
const SCATTER_CAPTION: &str = "A mark is an instance, at its median times. Above the diagonal, the \
    horizontal axis has the shorter time.";

#[derive(Serialize)]
pub(crate) struct PlotSection {
    title: String,
    explanation: String,
    table: Option<Table>,
    pub figures: Vec<Figure>,
    /// The number of leading `figures` that are not collapsed.
    visible_count: usize,
}

impl PlotSection {
    fn new(
        title: &str,
        explanation: &str,
        table: Option<Table>,
        figures: impl IntoIterator<Item = Figure>,
    ) -> Self {
        Self {
            title: sanitize_text(title),
            explanation: explanation.to_owned(),
            table,
            figures: figures.into_iter().collect(),
            visible_count: VISIBLE_FIGURES,
        }
    }

    fn collapse_if(mut self, is_collapsed: bool) -> Self {
        if is_collapsed {
            self.visible_count = 0;
        }
        self
    }
}

pub(crate) fn build_sections(data: &ReportData) -> Vec<PlotSection> {
    let solvers = Vec::from_iter(data.ranking.entries.iter().map(|row| row.solver.as_str()));
    let overall_plot = PlotData {
        ranking: &data.ranking,
        rules: &data.rules,
        subtitle: None,
        colour_order: &solvers,
        baseline: match data.baseline.as_ref().map(|baseline| &baseline.kind) {
            Some(BaselineKind::Solver(solver)) => data.ranking.rank(solver),
            _ => None,
        },
    };
    let comparison_section = data.baseline.as_ref().map(|baseline| {
        PlotSection::new(
            &format!("Against {}", baseline.name()),
            messages::COMPARISON_METHOD,
            Some(tables::build_comparisons(data, OutputTarget::Screen)),
            speedups::build_figure(data),
        )
    });
    let ranking_section = (!data.is_ranking_redundant()).then(|| {
        PlotSection::new(
            messages::get_ranking_title(data),
            &describe_par2(data),
            Some(tables::build_ranking(data, OutputTarget::Screen)),
            [],
        )
    });
    let value_sections = (data.value_rankings().iter().enumerate())
        .map(|(index, values)| build_value_section(data, values, index));
    // Sections that pool the encodings come after the per-encoding sections.
    let is_pooled = data.varies_encodings;
    let mut sections = Vec::new();
    if !is_pooled {
        sections.extend(comparison_section.into_iter().chain(ranking_section));
        sections.extend(value_sections);
    } else if overall_plot.baseline.is_some() {
        sections.extend(
            value_sections
                .chain(comparison_section)
                .chain(ranking_section),
        );
    } else {
        sections.extend(
            comparison_section
                .into_iter()
                .chain(value_sections)
                .chain(ranking_section),
        );
    }
    if let Some(grouping) = &data.grouping {
        sections.extend((!data.effects.rows.is_empty()).then(|| {
            PlotSection::new(
                "Effects",
                messages::EFFECTS_METHOD,
                Some(tables::build_effects(data, OutputTarget::Screen)),
                [],
            )
        }));
        sections.extend((!grouping.groups_are_redundant(&data.ranking)).then(|| {
            build_group_section(&overall_plot, grouping, data)
                .collapse_if(!grouping.value_rankings.is_empty())
        }));
    }
    let mut runtime_caption =
        "The runs that each solver solved, by their times. With --repeats or --seeds, \
        the spread shows how far the runs on one instance lie from their median."
            .to_owned();
    if data.ranking.entries.len() > MAX_LINES {
        runtime_caption += &format!(" Only the {MAX_LINES} best solvers are drawn.");
    }
    let growth_caption = format!(
        "Marks and solid lines are medians. A dashed line is an exponential or a power law. One is \
         named only where at least {MIN_POINTS} sizes that take {MIN_FITTED_SECONDS} s or more \
         tell the two apart, and it describes those sizes only."
    );
    let figures = runtimes::build_figures(&overall_plot)
        .into_iter()
        .chain(spread::build_figure(&overall_plot));
    let scatter_plots = scatter::build_figures(&overall_plot);
    let suffix = if is_pooled { ", pooled" } else { "" };
    let [runtime_section, scatter_section] = [
        PlotSection::new(
            &format!("Runtimes{suffix}"),
            &runtime_caption,
            None,
            figures,
        ),
        PlotSection::new(
            &format!("Solver against solver{suffix}"),
            SCATTER_CAPTION,
            None,
            scatter_plots,
        ),
    ]
    .map(|section| (data.pair_ranking().is_none()).then(|| section.collapse_if(is_pooled)));
    sections.extend(runtime_section);
    sections.push(PlotSection::new(
        "Growth",
        &growth_caption,
        None,
        growth::build_figures(data),
    ));
    sections.extend(scatter_section);
    sections.extend(build_regression_section(data));
    sections.retain(|section| section.table.is_some() || !section.figures.is_empty());

    // Different names can have the same slug.
    let mut stems = HashSet::new();
    for figure in sections.iter_mut().flat_map(|section| &mut section.figures) {
        if !stems.insert(figure.stem.clone()) {
            figure.stem += &format!("_{}", stems.len());
            stems.insert(figure.stem.clone());
        }
    }
    sections
}

fn build_regression_section(data: &ReportData) -> Option<PlotSection> {
    let mut table = tables::build_regressions(data, OutputTarget::Screen);
    let mut explanation = messages::describe_regressions();
    if table.rows.len() > MAX_REGRESSIONS {
        explanation += &format!(
            " These are the worst of the {} in regressions.csv.",
            table.rows.len()
        );
        table.rows.truncate(MAX_REGRESSIONS);
    }
    (!table.rows.is_empty()).then(|| PlotSection::new("Regressions", &explanation, Some(table), []))
}

fn describe_par2(data: &ReportData) -> String {
    format!(
        "PAR-2 is the mean {} time of a run, where an unsolved run costs twice the limit. Checking is not included.",
        data.rules.time_metric.name()
    )
}

/// Builds the section of the value ranking with this `index`.
fn build_value_section(data: &ReportData, values: &ValueRanking, index: usize) -> PlotSection {
    // Values are coloured in sorted order, so each has the same colour as in the growth plots.
    let mut colour_order = Vec::from_iter(values.values.keys().map(String::as_str));
    alphanumeric_sort::sort_str_slice(&mut colour_order);
    let plot = PlotData {
        ranking: &values.ranking,
        rules: &data.rules,
        subtitle: data.pair_ranking().is_none().then(|| values.title()),
        colour_order: &colour_order,
        baseline: match data.baseline.as_ref().map(|baseline| &baseline.kind) {
            Some(BaselineKind::Value(value)) => values.rank(value),
            _ => None,
        },
    };
    let mut figures = Vec::new();
    if data.requested_rankings().is_empty() {
        figures.extend(runtimes::plot_cactus(&plot));
        figures.extend(scatter::plot_first_pair(&plot));
    } else if index < MAX_LINES {
        let mut runtime_plots = runtimes::build_figures(&plot).into_iter();
        figures.extend(runtime_plots.next());
        figures.extend(
            scatter::build_figures(&plot)
                .into_iter()
                .chain(runtime_plots),
        );
        figures.extend(
            data.pair_ranking()
                .and_then(|_| spread::build_figure(&plot)),
        );
    }
    let explanation = format!(
        "The values of {}. {} In a scatter plot, a mark above the diagonal is an instance on which the horizontal axis has the shorter time.",
        messages::describe_values(values),
        describe_par2(data)
    );
    let table = tables::build_value_ranking(values, data, OutputTarget::Screen);
    let title = format!("Ranking by {}", values.title());
    PlotSection::new(&title, &explanation, Some(table), figures)
}

/// Builds the section that compares the solvers within each group.
fn build_group_section(
    overall_plot: &PlotData<'_>,
    grouping: &Grouping,
    data: &ReportData,
) -> PlotSection {
    let baseline = overall_plot
        .baseline
        .map(|rank| overall_plot.ranking.name(rank));
    let mut figures = Vec::new();
    for group in grouping.groups.iter().take(MAX_GROUPS) {
        let plot_data = PlotData {
            ranking: &group.ranking,
            subtitle: Some(match &grouping.keys[..] {
                [key] => format!("{key}={}", group.value),
                _ => group.value.clone(),
            }),
            baseline: baseline.and_then(|solver| group.ranking.rank(solver)),
            ..*overall_plot
        };
        figures.extend(runtimes::plot_cactus(&plot_data));
        figures.extend(scatter::plot_first_pair(&plot_data));
    }
    let mut explanation = "The solvers on the instances of each value. Scores of different values are over different instances.".to_owned();
    if grouping.groups.len() > MAX_GROUPS {
        explanation += &format!(" Only the first {MAX_GROUPS} values are drawn.");
    }
    PlotSection::new(
        &format!("By {}", grouping.key()),
        &explanation,
        Some(tables::build_group_rankings(
            grouping,
            data,
            OutputTarget::Screen,
        )),
        figures,
    )
}
