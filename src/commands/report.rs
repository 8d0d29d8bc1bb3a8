//! `toughnut report`: ranks solvers and draws plots from stored results.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use toughnut::campaign::Schedule;
use toughnut::records::Status;
use toughnut::report::{Report, ReportOptions, TimeMetric};
use toughnut_campaign::{DirectoryKind, check_directory_kind};
use toughnut_common::{format_count, parse_time};
use toughnut_report::ColumnAssignment;

use super::CommandResult;

const EXAMPLES: &str = "Examples:
  toughnut report runs
  toughnut report runs more-runs -o both
  toughnut report runs --baseline cadical --time cpu
  toughnut report runs --by amo --baseline pairwise
  toughnut report runs --by solver,xor --baseline kissat,chain
  toughnut report runs --by card,xor --score conflicts
  toughnut report theirs.csv --timeout 5000";

/// Rank the solvers or encodings in results directories, with plots and tables
///
/// Exits with 0, or with 1 if any answer was wrong or --fail-on applies.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Directories that `bench` has written, or CSV files with a row for each run or a column for each solver
    #[arg(required = true, value_name = "DIR|CSV")]
    inputs: Vec<PathBuf>,
    /// Where to write report.html, the plots and the tables [default: the first directory, or
    /// NAME-report for NAME.csv]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    report_args: ReportArgs,
}

#[derive(clap::Args)]
pub struct TableArgs {
    /// The time limit of the runs in CSV files; required unless they have a column `limit`
    #[arg(short, long, value_name = "TIME", value_parser = parse_time)]
    timeout: Option<Duration>,
    /// The role of a CSV column whose header is not recognized, as in solver=Program
    ///
    /// The roles are instance, solver, time, cpu, status, answer, expected, seed, repeat, limit and
    /// ignore. Several columns with the role instance or solver are joined into one name.
    #[arg(long, value_name = "ROLE=HEADER")]
    column: Vec<ColumnAssignment>,
    /// Read each CSV column that has no role as the times of one solver
    #[arg(long)]
    wide: bool,
}

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Count answers as solved even if no verified answer to the same problem confirms them
    #[arg(long)]
    trust_unverified: bool,
    /// Rank for each value of a spec key, or of family, size or answer; and rank a key's values
    /// against one another. Several keys, such as card,xor, also give effects and interactions.
    /// With solver among them, as in solver,xor, each solver with each value is one configuration
    #[arg(long, value_name = "KEYS")]
    by: Vec<String>,
    /// Rank and compare by a statistic or a field, such as conflicts or clauses, instead of time
    ///
    /// The fields are variables, clauses, literals, xors and encode_seconds, which describe the formula,
    /// and proof_bytes, check_seconds and peak_memory_bytes, which only a solved run has.
    #[arg(long, value_name = "NAME")]
    score: Option<String>,
    /// Exit with 1 on these too; regression needs --baseline
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        ignore_case = true,
        requires_if("regression", "baseline")
    )]
    fail_on: Vec<FailureCondition>,
    /// Compare the others with this solver, with this value of the --by key, or with a pair such
    /// as kissat,chain: speed-ups, significance and regressions
    #[arg(long, value_name = "SOLVER|VALUE")]
    baseline: Option<String>,
    /// The time to score by [default: cpu if the campaign limits CPU time, else wall]
    #[arg(long, value_name = "CLOCK", ignore_case = true)]
    time: Option<TimeMetricArg>,
    /// Print the ranking as one JSON object for each solver, and with --by for each group
    ///
    /// Caveats and wrong answers go to standard error. The fields are:
    ///   always              solver, solved, par2_seconds, confirmed, wrong, crash, unverified,
    ///                       missing, virtual, time, limit_seconds
    ///   with --by           group, and its mean variables, clauses, literals, xors and encode_seconds
    ///   with --score        scored_by, score
    ///   with --baseline     baseline, problems, speedup, speedup_low, speedup_high, p_value,
    ///                       holm_p_value, regressions
    ///   where they apply    par2_seconds_if_trusted; xors_expanded, the number of runs in which
    ///                       XOR rows became clauses
    #[arg(long, verbatim_doc_comment)]
    pub json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TimeMetricArg {
    Wall,
    Cpu,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailureCondition {
    Crash,
    Unverified,
    Regression,
}

pub fn run_command(args: Args) -> CommandResult {
    let output = (args.output).unwrap_or_else(|| Report::default_directory(&args.inputs[0]));
    check_directory_kind(&output, &[DirectoryKind::Campaign, DirectoryKind::Family])?;
    args.report_args
        .write_report(&args.inputs, &output, Some(args.table))
}

impl ReportArgs {
    /// Validates the flags against placeholder records, so that a typo fails before the campaign
    /// runs.
    pub fn validate_flags(&self, schedule: &Schedule<'_>) -> anyhow::Result<()> {
        if self.by.is_empty() && self.score.is_none() && self.baseline.is_none() {
            return Ok(());
        }
        let records = schedule.create_blank_records()?;
        self.apply_flags(Report::from_records(records, ReportOptions::default())?)
            .map(drop)
    }

    /// Writes the report's files, and then prints its ranking.
    pub fn write_report(
        &self,
        inputs: &[PathBuf],
        output: &Path,
        table: Option<TableArgs>,
    ) -> CommandResult {
        let mut options = ReportOptions::default();
        options.trust_unverified = self.trust_unverified;
        if let Some(table) = table {
            options.csv_limit = table.timeout;
            (options.csv_layout.wide, options.csv_layout.columns) = (table.wide, table.column);
        }
        options.time_metric = self.time.map(|time| match time {
            TimeMetricArg::Wall => TimeMetric::Wall,
            TimeMetricArg::Cpu => TimeMetric::Cpu,
        });
        let report = self.apply_flags(Report::load(inputs, options)?)?;
        let page = report.write(output)?;
        let mut out = io::stdout().lock();
        let mut warnings = Vec::new();
        if self.json {
            // Stdout holds only JSON, so caveats and wrong answers go to stderr.
            warnings = report.warnings();
            warnings.extend(
                report
                    .errors()
                    .iter()
                    .map(|error| format!("WRONG: {error}")),
            );
            for line in report.json_lines() {
                writeln!(out, "{line}")?;
            }
        } else {
            writeln!(out, "{report}\nReport: {}", page.display())?;
        }
        let failures = Vec::from_iter(
            self.fail_on
                .iter()
                .filter_map(|failure| failure.check_report(&report)),
        );
        for message in warnings.iter().chain(&failures) {
            let _ = writeln!(io::stderr(), "toughnut: {message}");
        }
        Ok((report.has_wrong_answer() || !failures.is_empty()).into())
    }

    fn apply_flags(&self, mut report: Report) -> anyhow::Result<Report> {
        if let Some(score) = &self.score {
            report = report.scored_by(score)?;
        }
        if !self.by.is_empty() {
            report = report.grouped_by(&self.by.join(","))?;
        }
        if let Some(baseline) = &self.baseline {
            report = report.compared_with(baseline)?;
        }
        Ok(report)
    }
}

impl FailureCondition {
    fn check_report(self, report: &Report) -> Option<String> {
        let (count, noun) = match self {
            Self::Crash => (report.count_runs(Status::Crash), "crashed run"),
            Self::Unverified => (report.count_runs(Status::Unverified), "unverified answer"),
            Self::Regression => {
                let rows = report.comparisons().iter();
                let regressions = rows.flat_map(|row| {
                    row.regressions()
                        .map(move |instance| (&row.solver, instance))
                });
                (HashSet::<_>::from_iter(regressions).len(), "regression")
            }
        };
        (count > 0).then(|| format!("failed on {}", format_count(count, noun)))
    }
}
