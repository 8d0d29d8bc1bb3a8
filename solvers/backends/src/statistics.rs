//! The counters that every CDCL solver keeps.

use std::io::{self, Write};

/// The counters of a search, as reported by the solver. Solvers differ in what they count as
/// a propagation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Conflicts.
    pub conflicts: Option<u64>,
    /// Decisions.
    pub decisions: Option<u64>,
    /// Propagated literals.
    pub propagations: Option<u64>,
}

impl Statistics {
    /// Iterates over the reported counters as (name, value) pairs.
    pub fn counters(&self) -> impl Iterator<Item = (&'static str, u64)> {
        [
            ("conflicts", self.conflicts),
            ("decisions", self.decisions),
            ("propagations", self.propagations),
        ]
        .into_iter()
        .filter_map(|(name, count)| Some((name, count?)))
    }

    /// Writes comment lines, which [`External`](crate::External) reads back.
    ///
    /// # Errors
    ///
    /// The errors of `output`.
    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        self.counters()
            .try_for_each(|(name, count)| writeln!(output, "c {name}: {count}"))
    }

    /// Reads `conflicts: 12`, as most solvers print it, and PicoSAT's `12 conflicts`, each with or
    /// without a leading `c`. For each counter, the last least-indented line is used, since
    /// indented lines of CaDiCaL's `--stats` report subtotals.
    pub(crate) fn parse(output: &str) -> Self {
        let mut statistics = Self::default();
        let mut lines = Vec::from_iter(
            output
                .lines()
                .map(|line| line.strip_prefix("c ").unwrap_or(line)),
        );
        lines.sort_by_key(|line| {
            std::cmp::Reverse(
                line.find(char::is_alphanumeric)
                    .filter(|_| line.contains(':')),
            )
        });
        for line in lines.into_iter().map(str::trim) {
            let (name, number) = match (line.split_once(':'), line.split_once(' ')) {
                (Some((name, rest)), _) => (name.trim(), rest.split_whitespace().next()),
                (None, Some((number, name))) => (name, Some(number)),
                (None, None) => continue,
            };
            let counter = match name {
                "conflicts" => &mut statistics.conflicts,
                "decisions" => &mut statistics.decisions,
                "propagations" => &mut statistics.propagations,
                _ => continue,
            };
            *counter = number.and_then(parse_count).or(*counter);
        }
        statistics
    }
}

/// CryptoMiniSat rounds large counts down to thousands or millions.
fn parse_count(text: &str) -> Option<u64> {
    let (digits, multiplier) = match (text.strip_suffix('K'), text.strip_suffix('M')) {
        (Some(digits), _) => (digits, 1000),
        (_, Some(digits)) => (digits, 1_000_000),
        _ => (text, 1),
    };
    digits.parse::<u64>().ok()?.checked_mul(multiplier)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_each_solver_output_format() {
        let outputs = [
            "c conflicts:   4   9.1 per second\nc decisions: 3  0.75 per conflict\nc propagations: 6000 1 M",
            "conflicts    : 4   (-nan /sec)\ndecisions : 3 (0 % random)\npropagations : 6000 (inf /sec)",
            "c conflicts : 1\nc decisions : 3\nc propagations : 6K\nc decisions/conflicts : 7\nc conflicts : 4",
            "c conflicts: 4\nc decisions: 3\nc propagations: 6000\nc warmup: 9\nc   conflicts: 50  5.5 per warmup",
            "c 4 conflicts\nc 3 decisions\nc 6000 propagations\nc limit 9 conflicts\nc no decisions",
        ];
        for output in outputs {
            assert_eq!(
                Vec::from_iter(Statistics::parse(output).counters()),
                [("conflicts", 4), ("decisions", 3), ("propagations", 6000)],
                "{output}"
            );
        }
    }
}
