//! A rendered figure, and the input data of ranking plots.

use serde::Serialize;

use crate::chart::{Chart, Style, pgfplots, svg};
use crate::ranking::Ranking;
use crate::rules::{ScoringRules, TimeMetric};
use crate::text::{sanitize_text, to_slug};

/// The maximum number of series in a plot. The tables list the rest.
pub(super) const MAX_LINES: usize = 10;

#[derive(Serialize)]
pub(crate) struct Figure {
    /// The file name without its extension.
    pub stem: String,
    title: String,
    pub svg: String,
    #[serde(skip)]
    pub tex: String,
}

impl Figure {
    pub(super) fn new(stem: String, title: &str, chart: &Chart) -> Self {
        Self {
            stem,
            title: sanitize_text(title),
            svg: svg::render_chart(chart, title),
            tex: pgfplots::render_chart(chart),
        }
    }
}

pub(super) struct PlotData<'a> {
    pub ranking: &'a Ranking,
    pub rules: &'a ScoringRules,
    /// Names the group or solver; `None` for the overall ranking.
    pub subtitle: Option<String>,
    /// Configuration names by colour index, so that each has the same colour in every plot.
    pub colour_order: &'a [&'a str],
    /// The rank of the baseline.
    pub baseline: Option<usize>,
}

impl PlotData<'_> {
    pub fn get_style(&self, rank: usize) -> Style {
        // There are only `MAX_LINES` colours, and the plotted configurations need distinct ones.
        if self.colour_order.len() > MAX_LINES {
            return Style::from_index(rank);
        }
        let index = self
            .colour_order
            .iter()
            .position(|name| *name == self.ranking.name(rank));
        Style::from_index(index.unwrap_or(self.colour_order.len() + rank))
    }

    /// Builds a figure whose file stem joins `kind`, `subtitle` and `names`.
    pub fn build_figure(&self, kind: &str, names: &[&str], title: &str, chart: &Chart) -> Figure {
        let parts = [kind]
            .into_iter()
            .chain(self.subtitle.as_deref())
            .chain(names.iter().copied());
        let title = match &self.subtitle {
            Some(subtitle) => format!("{title}: {subtitle}"),
            None => title.to_owned(),
        };
        Figure::new(Vec::from_iter(parts.map(to_slug)).join("-"), &title, chart)
    }
}

pub(super) fn get_time_title(rules: &ScoringRules) -> &'static str {
    match rules.time_metric {
        TimeMetric::Wall => "time (s)",
        TimeMetric::Cpu => "CPU time (s)",
    }
}
