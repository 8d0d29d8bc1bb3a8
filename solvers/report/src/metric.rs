//! The numeric values of a record, other than time, that a report averages or ranks by.

use std::collections::BTreeSet;

use toughnut_common::{quote_input, suggest_name};
use toughnut_records::{FormulaForm, Record};

use crate::Error;
use crate::text::sanitize_text;

/// A numeric field of a record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Metric {
    Variables,
    Clauses,
    Literals,
    EncodeSeconds,
    Xors,
    PeakMemoryBytes,
    ProofBytes,
    CheckSeconds,
}

impl Metric {
    /// The metrics of the formula that the solver received.
    pub const FORMULA: [Self; 5] = [
        Self::Variables,
        Self::Clauses,
        Self::Literals,
        Self::EncodeSeconds,
        Self::Xors,
    ];
    const RUN_METRICS: [Self; 3] = [Self::PeakMemoryBytes, Self::ProofBytes, Self::CheckSeconds];

    pub fn name(self) -> &'static str {
        match self {
            Self::Variables => "variables",
            Self::Clauses => "clauses",
            Self::Literals => "literals",
            Self::EncodeSeconds => "encode_seconds",
            Self::Xors => "xors",
            Self::PeakMemoryBytes => "peak_memory_bytes",
            Self::ProofBytes => "proof_bytes",
            Self::CheckSeconds => "check_seconds",
        }
    }

    pub fn get_value(self, record: &Record) -> Option<f64> {
        let count = match self {
            Self::EncodeSeconds => return record.encode_seconds,
            Self::CheckSeconds => return record.check_seconds,
            Self::Variables | Self::Clauses | Self::Literals if lacks_expanded_size(record) => None,
            Self::Variables => record.variables,
            Self::Clauses => record.clauses,
            Self::Literals => record.literals,
            Self::Xors if record.formula_form == Some(FormulaForm::Cnf) => None,
            Self::Xors => record.xors,
            Self::PeakMemoryBytes => record.peak_memory_bytes,
            Self::ProofBytes => record.proof_bytes,
        };
        count.map(|count| count as f64)
    }
}

/// Whether the solver received XOR rows as clauses that the recorded size omits.
pub(crate) fn lacks_expanded_size(record: &Record) -> bool {
    record.formula_form == Some(FormulaForm::Cnf)
        && record.xors.and(record.clauses).is_some()
        && record.xor_clauses.is_none()
}

/// A statistic or a metric to rank by. Lower is better.
pub(crate) struct Score {
    pub name: String,
    /// The metric called `name`, if any. A statistic of the same name takes precedence.
    pub metric: Option<Metric>,
    /// The lower clamp of scores in a ratio, which prevents division by zero.
    pub resolution: f64,
}

impl Score {
    pub fn new(requested_name: &str, records: &[Record]) -> Result<Self, Error> {
        let mut metrics = Metric::FORMULA.into_iter().chain(Metric::RUN_METRICS);
        let statistics = list_statistics(records).into_iter().map(String::as_str);
        let mut names = Vec::from_iter(statistics);
        names.extend(metrics.clone().map(|metric| -> &str { metric.name() }));
        let normalize_name = |name: &str| name.trim().to_lowercase().replace('-', "_");
        let exact_match = names.iter().find(|name| **name == requested_name);
        let is_similar = |name: &&&str| normalize_name(name) == normalize_name(requested_name);
        let Some(&name) = exact_match.or_else(|| names.iter().find(is_similar)) else {
            return Err(Error::Request(format!(
                "no run has a statistic {} to score by; {}",
                quote_input(requested_name),
                sanitize_text(&suggest_name(requested_name, names))
            )));
        };
        let mut score = Self {
            name: name.to_owned(),
            metric: metrics.find(|metric| metric.name() == name),
            resolution: 1.0,
        };
        let is_fractional = |run| {
            score
                .get_value(run)
                .is_some_and(|value| value.fract() != 0.0)
        };
        if records.iter().any(is_fractional) {
            score.resolution = 1e-6;
        }
        Ok(score)
    }

    pub fn get_value(&self, record: &Record) -> Option<f64> {
        match record.statistics.get(&self.name) {
            Some(statistic) => statistic.as_f64(),
            None => self.metric?.get_value(record),
        }
    }

    pub fn describes_formula(&self) -> bool {
        (self.metric).is_some_and(|metric| Metric::FORMULA.contains(&metric))
    }
}

/// The names of the statistics that occur in any record.
pub(crate) fn list_statistics(records: &[Record]) -> BTreeSet<&String> {
    records
        .iter()
        .flat_map(|run| run.statistics.keys())
        .collect()
}
