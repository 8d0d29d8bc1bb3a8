//! The command-line flags for proof checking.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use clap::builder::PossibleValuesParser;
use toughnut::checker::{Deletions, Direction, Options};
use toughnut::encoders::Encoding;
use toughnut::formats::{Format, Notation};
use toughnut::optimise::select_objective;
use toughnut_common::{QuantityError, parse_time};

/// The flags that select the optimisation problem for a proof or a model.
#[derive(clap::Args, Clone, Copy)]
#[group(skip)]
pub struct ObjectiveArgs {
    /// Let a tiling leave squares uncovered, with their number as the objective, as `optimise` does
    #[arg(long, conflicts_with = "solution")]
    pub partial: bool,
    /// Maximise the objective, as `optimise --maximise` does; implies --partial
    #[arg(long, alias = "maximize", conflicts_with = "solution")]
    pub maximise: bool,
}

impl ObjectiveArgs {
    pub fn uses_objective(self) -> bool {
        self.partial || self.maximise
    }

    /// Rejects --maximise unless `encoding` has an objective that can be maximised.
    pub fn validate(self, name: &str, encoding: Option<&Encoding>) -> anyhow::Result<()> {
        match encoding.map(|encoding| select_objective(encoding, true)) {
            None if self.maximise => bail!("--maximise needs an objective, and {name} has none"),
            Some(Err(error)) if self.maximise => bail!("--maximise on {name}: {error}"),
            _ => Ok(()),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "For proofs")]
#[group(skip)]
#[command(group = clap::ArgGroup::new("for_proofs").multiple(true).conflicts_with_all(["model", "solution"]).args(["format", "forward", "derivation", "deletions", "emit", "core", "threads", "allow_gap"]))]
pub struct ProofArgs {
    /// The proof format, such as `lrat` or `drat,binary` [default: from its name and content]
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = build_format_parser())]
    format: Vec<String>,
    /// Check every step as it is read, not only those that the refutation needs
    #[arg(long)]
    forward: bool,
    /// Check forward, and accept valid steps that reach no conflict with `s DERIVATION`
    #[arg(long)]
    derivation: bool,
    /// Accept a VeriPB proof whose lower and upper bounds are valid but do not meet
    #[arg(long)]
    allow_gap: bool,
    /// The semantics of clause deletion [default: operational]
    #[arg(long, value_name = "RULE", ignore_case = true)]
    deletions: Option<DeletionRule>,
    /// Write the trimmed proof; the name chooses format and compression [default format: LRAT, LPR or LSR]
    #[arg(long, value_name = "FILE")]
    pub emit: Option<PathBuf>,
    /// Write that proof in binary
    #[arg(long, requires = "emit")]
    pub binary: bool,
    /// Write the unsatisfiable core as DIMACS, and draw it if the instance is a puzzle
    #[arg(long, value_name = "FILE")]
    pub core: Option<PathBuf>,
    /// Reduce the core to a minimal one; --emit then writes a proof for the core file
    #[arg(long, requires = "core")]
    pub minimal: bool,
    /// The number of threads [default: one for each core, up to 8; one, for reproducible output, with --emit or --core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The timeout [default: never, or 60 for a model's claim of optimality]
    ///
    /// The time covers loading, waiting for a pipe and writing too. The verdict is then
    /// `s NOT VERIFIED`.
    #[arg(short, long, value_name = "TIME", value_parser = parse_timeout)]
    pub timeout: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum DeletionRule {
    /// Ignore deletions of unit and reason clauses, as in drat-trim
    Operational,
    /// Apply every deletion, as the format specifies
    Specified,
    /// Ignore all deletions
    Ignored,
}

fn build_format_parser() -> PossibleValuesParser {
    let formats = Format::ALL.iter().map(|format| format.extension());
    PossibleValuesParser::new(formats.chain(["text", "binary"]))
}

impl ProofArgs {
    /// Returns the number of cube proofs to check in parallel. Cube proofs have hints, so they are
    /// always checked forward.
    pub fn directory_job_count(&self) -> anyhow::Result<usize> {
        let has_outputs = self.emit.is_some() || self.core.is_some();
        if has_outputs || self.derivation || self.deletions.is_some() || !self.format.is_empty() {
            bail!(
                "--format, --derivation, --deletions, --emit and --core are for one proof, not a directory"
            );
        }
        let threads = self.threads.or(std::thread::available_parallelism().ok());
        Ok(threads.map_or(1, |threads| threads.get().min(256)))
    }

    pub fn to_options(&self) -> anyhow::Result<Options> {
        let mut options = Options::default();
        for token in &self.format {
            let is_duplicate = match &token.to_ascii_lowercase()[..] {
                "text" => options.notation.replace(Notation::Text).is_some(),
                "binary" => options.notation.replace(Notation::Binary).is_some(),
                format => options.format.replace(format.parse()?).is_some(),
            };
            if is_duplicate {
                bail!("--format takes at most one format, and one of `text` and `binary`");
            }
        }
        if self.forward {
            options.direction = Direction::Forward;
        }
        if self.deletions == Some(DeletionRule::Specified) {
            options.deletions = Deletions::Specified;
        }
        options.ignore_deletions = self.deletions == Some(DeletionRule::Ignored);
        options.derivation = self.derivation;
        options.allow_gap = self.allow_gap;
        options.threads = self.threads;
        options.timeout = self.timeout;
        Ok(options)
    }
}

pub fn select_notation(is_binary: bool) -> Notation {
    if is_binary {
        Notation::Binary
    } else {
        Notation::Text
    }
}

/// Parses any positive number of seconds, or a time with a unit.
pub fn parse_timeout(text: &str) -> Result<Duration, QuantityError> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.map_or_else(|| parse_time(text), Ok)
}
