//! Renders the report as a self-contained HTML page.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use minijinja::value::Serde;
use minijinja::{Environment, context};

use crate::messages;
use crate::plots::PlotSection;
use crate::report_data::ReportData;
use crate::summary;
use crate::tables;
use crate::text::{self, sanitize_text};

/// The number of table rows shown at once. The rest are in a `<template>`, which needs no layout.
const ROWS_PER_PAGE: usize = 100;

pub(crate) fn write_page(
    data: &ReportData,
    sections: &[PlotSection],
    output: &mut dyn Write,
) -> io::Result<()> {
    let values = context! {
        headline => messages::format_headline(data),
        descriptions => Serde(data.descriptions.iter().map(|text| sanitize_text(text)).collect::<Vec<_>>()),
        clock => data.rules.time_metric.name(),
        alarms => Serde(messages::list_errors(data)),
        caveats => Serde(messages::list_warnings(data)),
        summary => Serde(summary::build_summary(data)),
        sections => Serde(sections),
        instances => Serde(tables::build_instances(data)),
        formulas => Serde(tables::build_formulas(data)),
        score => data.rules.score.as_ref().map(|score| sanitize_text(&score.name)),
        solvers => Serde(tables::build_solvers(data)),
        setup => Serde(describe_setup(data)),
        rows_a_page => ROWS_PER_PAGE,
        style => include_str!("page.css"),
        script => include_str!("page.js"),
    };
    // The `.html` extension enables HTML escaping.
    let page = Environment::new().render_named_str("page.html", include_str!("page.html"), values);
    output.write_all(page.map_err(io::Error::other)?.as_bytes())
}

/// Returns one line per host configuration, and one per toughnut version and memory limit.
fn describe_setup(data: &ReportData) -> Vec<String> {
    let mut machines: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let mut limits = BTreeSet::new();
    for run in &data.records {
        if let Some(host) = &run.host {
            machines
                .entry((&host.cpu, host.memory_bytes, &host.system))
                .or_default()
                .insert(&host.name);
        }
        limits.extend(
            run.toughnut
                .as_ref()
                .map(|version| (version, run.limits.memory_bytes)),
        );
    }
    let machines = machines.into_iter().map(|((cpu, memory, system), names)| {
        let names = match names.first() {
            Some(name) if names.len() == 1 => format!("Host {name}"),
            _ => format!("{} hosts", names.len()),
        };
        let parts = [
            cpu.clone(),
            memory.map(text::format_memory),
            Some(system.clone()),
        ];
        format!(
            "{names}: {}.",
            parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        )
    });
    let limits = limits.into_iter().map(|(version, memory)| {
        format!(
            "Run by toughnut {version}, with {} of memory a run.",
            text::format_memory(memory)
        )
    });
    machines
        .chain(limits)
        .map(|line| sanitize_text(&line))
        .collect()
}
