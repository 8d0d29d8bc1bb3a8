//! `drat-trim`: the proof checker with a drat-trim-compatible command line.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::bail;
use toughnut::checker::{Options, Report, Verdict};
use toughnut::cnf::{Formula, Input, Strictness};
use toughnut::encoders::Instance;
use toughnut::formats::{Format, Notation};
use toughnut_common::QuantityError;

use super::args::{parse_timeout, select_notation};
use super::outputs::{OutputKind, OverwritePolicy};
use super::request::CheckRequest;
use super::status::{format_summary, print_status};
use crate::commands::{CommandResult, print_warnings};

/// drat-trim's exit status under `-W`.
const EXIT_WARNING: u8 = 80;

/// Check a DRAT proof, with the arguments of drat-trim
#[derive(clap::Args)]
#[command(args_override_self = true)]
#[command(
    after_help = "A link named drat-trim to this program runs this command. The last line is `s VERIFIED`, with exit status 0, or `s NOT VERIFIED`, `s DERIVATION` or `s TIMEOUT`, with 1. A header that is missing or wrong is a warning.

Existing output files are truncated first, except that -l may name the proof, which is replaced only if it is verified. The flags -u, -b, -v, -R and -q are accepted and change nothing. Other flags of drat-trim are rejected.

Example:
  toughnut drat-trim formula.cnf proof.drat -L proof.lrat"
)]
pub struct Args {
    /// A DIMACS file
    input: PathBuf,
    /// A DRAT proof [default: standard input]
    proof: Option<PathBuf>,
    /// Write the unsatisfiable core
    #[arg(short = 'c', value_name = "CORE")]
    core: Option<PathBuf>,
    /// Write the core lemmas as DRAT
    #[arg(short = 'l', value_name = "LEMMAS")]
    lemmas: Option<PathBuf>,
    /// Write the core lemmas as LRAT
    #[arg(short = 'L', value_name = "LEMMAS")]
    hinted_lemmas: Option<PathBuf>,
    /// Write the core lemmas in binary
    #[arg(short = 'C')]
    binary_lemmas: bool,
    /// Check every step, forward; valid steps with no conflict give `s DERIVATION`
    #[arg(short = 'f')]
    forward: bool,
    /// Allow only RUP steps
    #[arg(short = 'U')]
    rup_only: bool,
    /// Ignore deletions
    #[arg(short = 'p')]
    plain: bool,
    /// The timeout
    #[arg(short = 't', value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Read the proof as binary
    #[arg(short = 'i', overrides_with = "text")]
    binary: bool,
    /// Read the proof as text
    #[arg(short = 'I')]
    text: bool,
    /// Print no warnings
    #[arg(short = 'w', overrides_with = "stop_at_warning")]
    quiet: bool,
    /// On a warning, exit with status 80 and no verdict
    #[arg(short = 'W')]
    stop_at_warning: bool,
    /// These choose drat-trim's order of propagation and what it prints, but never its verdict
    #[arg(short = 'u', short_aliases = ['b', 'v', 'R', 'q'], hide = true)]
    _tuning: bool,
}

impl Args {
    fn to_options(&self) -> Options {
        let mut options = Options::default();
        options.format = Some(Format::Drat);
        options.notation = self
            .binary
            .then_some(Notation::Binary)
            .or(self.text.then_some(Notation::Text));
        options.derivation = self.forward;
        options.rup_only = self.rup_only;
        options.ignore_deletions = self.plain;
        options.timeout = self.timeout;
        // Scripts read the size of the core, which a forward check knows only by trimming.
        options.trim = self.forward;
        options
    }
}

/// drat-trim counts whole seconds and stops when they exceed its limit, so 0 means one second.
fn parse_seconds(text: &str) -> Result<Duration, QuantityError> {
    parse_timeout(if text.parse() == Ok(0.0) { "1" } else { text })
}

pub fn run_command(args: Args) -> CommandResult {
    let start = Instant::now();
    let proof = args.proof.clone().unwrap_or("-".into());
    if args.input == Path::new("-") && proof == Path::new("-") {
        bail!("the formula and the proof cannot both be read from standard input");
    }
    let build_lemma_output =
        |format| OutputKind::Proof(Some(format), select_notation(args.binary_lemmas));
    let output_paths = [
        (OutputKind::Core, &args.core),
        (build_lemma_output(Format::Drat), &args.lemmas),
        (build_lemma_output(Format::Lrat), &args.hinted_lemmas),
    ];
    let request = CheckRequest {
        formula_file: Some(args.input.clone()),
        proof,
        output_paths: output_paths
            .into_iter()
            .filter_map(|(kind, path)| Some((kind, path.clone()?)))
            .collect(),
        overwrite: OverwritePolicy::AsDratTrim,
        options: args.to_options(),
    };
    let (input, thread_count) = (args.input.clone(), request.options.thread_count());
    let mut result = request.run_check(move || {
        let parsed_cnf = Formula::read_with(
            Input::open(&input)?.with_threads(thread_count),
            Strictness::Relaxed,
        )?;
        let mut instance = Instance::from_formula(input.display().to_string(), parsed_cnf.formula);
        instance.warnings = parsed_cnf.warnings;
        Ok(instance)
    })?;

    let formula_warnings = result
        .instance
        .iter()
        .flat_map(|instance| &instance.warnings);
    let warnings: Vec<_> = formula_warnings
        .chain(&result.report.warnings)
        .cloned()
        .collect();
    if !args.quiet {
        print_warnings(&warnings);
    }
    if args.stop_at_warning && !warnings.is_empty() {
        return Ok(EXIT_WARNING);
    }
    result.write_outputs()?;

    let report = &result.report;
    let status = match report.verdict {
        Verdict::Verified => "VERIFIED",
        Verdict::Derivation => "DERIVATION",
        Verdict::TimedOut => return print_status("", "TIMEOUT").map(|()| 1),
        _ => "NOT VERIFIED",
    };
    let seconds = start.elapsed().as_secs_f64();
    let comments = format!(
        "{}{}verification time: {seconds:.3} seconds",
        format_summary(report),
        format_core_sizes(report)
    );
    print_status(&comments, status)?;
    Ok(u8::from(!report.is_verified()))
}

/// Formats the core statistics like drat-trim, whose lemma total is one above the proof's. Unlike
/// drat-trim, toughnut never removes literals from lemmas.
fn format_core_sizes(report: &Report) -> String {
    let statistics = &report.statistics;
    let (Some(clause_count), Some(lemma_count)) = (statistics.core_clauses, statistics.core_lemmas)
    else {
        return String::new();
    };
    format!(
        "{clause_count} of {} clauses in core\n\
         {lemma_count} of {} lemmas in core using {} resolution steps\n\
         {} RAT lemmas in core; 0 redundant literals in core lemmas\n",
        statistics.formula_clauses,
        statistics.lemmas + 1,
        statistics.hints,
        statistics.rat_lemmas
    )
}
