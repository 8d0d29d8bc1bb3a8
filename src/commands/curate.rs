//! `curate`: a benchmark family chosen by measured runtime.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use toughnut::Satisfiability;
use toughnut::campaign::NamedEncoder;
use toughnut::certify::Solver;
use toughnut::curation::{Curation, CurationResult, bundled_set};
use toughnut::encoders::Manifest;
use toughnut::puzzles::Spec;
use toughnut::records::{Record, Status};
use toughnut_campaign::list_instance_files;
use toughnut_common::{format_count, parse_time, quote_input};

use super::generate::CompressionArg;
use super::{CommandResult, print_stdout, print_warnings, solver_args, specs};

/// Choose a benchmark family with evenly spread runtimes and verified answers
///
/// The runs form a campaign in DIR/runs, so rerunning the command executes only the missing runs.
/// Exits with 1 if no instance is selected or an answer is wrong.
#[derive(clap::Args)]
#[command(after_help = specs::format_help("  toughnut curate coins:26..40,at-most=min coins:26..40,at-most=min-1 -s kissat -o family
  toughnut curate mchess:16..30/2 pigeons:11..20 --between 60.. --unsolved-by minisat=60 -o submission
  toughnut curate random:200,clauses=852,seed=1..40 --between 0..10 --count 10 -o random"))]
pub struct Args {
    /// The candidates: specs, files of clauses or constraints, and directories of them
    #[arg(value_name = "INSTANCE", required = true)]
    specs: Vec<String>,
    /// The solver whose runtime is measured, as for `solve`
    #[arg(short, long, default_value = "cadical")]
    solver: Solver,
    /// The solver that certifies a selected instance if the first times out or gives no proof. It
    /// has ten times the time limit
    #[arg(long, value_name = "SOLVER", default_value = "auto")]
    verify_with: Solver,
    /// Add these keys to every candidate, as in card=all,shuffle=1..3
    #[arg(long, value_name = "KEYS")]
    with: Vec<String>,
    /// The CPU time range of selected instances; its maximum is the solver's timeout. Without a
    /// maximum, as in 60.., instances that time out are kept if --verify-with certifies them
    #[arg(long, value_name = "MIN..MAX", default_value = "1..60", value_parser = parse_time_range)]
    between: RangeInclusive<Duration>,
    /// The solver's CPU time limit if --between has no maximum [default: its minimum]
    #[arg(short, long, value_name = "TIME", value_parser = parse_time)]
    timeout: Option<Duration>,
    /// Keep only instances that this solver does not solve in this CPU time, as in minisat=60. May
    /// be repeated
    #[arg(long, value_name = "SOLVER=SECONDS", value_parser = parse_filter)]
    unsolved_by: Vec<(Solver, Duration)>,
    /// How many instances to keep, split equally between the answers and between the families
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=1000))]
    count: u32,
    /// The directory for the formulas, manifest.json and the runs
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Compress the formulas
    #[arg(long, value_name = "KIND", ignore_case = true)]
    compress: Option<CompressionArg>,
    /// The number of parallel runs [default: 1]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    jobs: Option<u32>,
    /// Print each selected instance's manifest entry, one per line
    #[arg(long)]
    json: bool,
}

fn parse_filter(text: &str) -> anyhow::Result<(Solver, Duration)> {
    let Some((solver, time)) = text.rsplit_once('=') else {
        anyhow::bail!("{} has no time limit, as in minisat=60", quote_input(text));
    };
    Ok((solver.parse()?, parse_time(time)?))
}

fn parse_time_range(text: &str) -> Result<RangeInclusive<Duration>, String> {
    let (min_time, max_time) = text.split_once("..").ok_or_else(|| {
        format!(
            "{} is not a range of times, such as 1..60, 0.5..10m or 60..",
            quote_input(text)
        )
    })?;
    let parse_bound = |text: &str| parse_time(text).map_err(|error| error.to_string());
    let min_time = if min_time.trim().parse() == Ok(0.0) {
        Duration::ZERO
    } else {
        parse_bound(min_time)?
    };
    if max_time.trim().is_empty() {
        return Ok(min_time..=Duration::MAX);
    }
    match parse_bound(max_time)? {
        max_time if max_time < min_time => Err(format!(
            "the range {} has a minimum above its maximum",
            quote_input(text)
        )),
        max_time => Ok(min_time..=max_time),
    }
}

pub fn run_command(args: Args, encoders: Vec<NamedEncoder>) -> CommandResult {
    specs::check_sizes(&args.specs)?;
    let mut curation = Curation::new(
        collect_candidates(&args)?,
        args.solver,
        args.between,
        args.count as usize,
    );
    (curation.verifier, curation.encoders) = (args.verify_with, encoders);
    (curation.timeout, curation.unsolved_by) = (args.timeout, args.unsolved_by);
    (curation.compression, curation.jobs) =
        (args.compress.map(CompressionArg::to_compression), args.jobs);
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(
        "{bar:24} {pos}/{len} runs, {elapsed}",
    )?);
    bar.enable_steady_tick(Duration::from_millis(500));
    let result = curation.run(&solver_args::create_runner()?, &args.output, |progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
    });
    bar.finish_and_clear();
    let result = result?;
    for entry in &result.chosen {
        match &entry.verified {
            Some(run) if !args.json => print_stdout(&format!(
                "{:5} {:>8} s  {}\n",
                run.answer,
                format!(
                    "{}{:.2}",
                    if run.timed_out { ">" } else { "" },
                    run.time.as_secs_f64()
                ),
                entry.spec
            ))?,
            _ => print_stdout(&format!("{}\n", serde_json::to_string(entry)?))?,
        }
    }
    if !args.json {
        print_stdout(&format_summary(&result, &curation))?;
    }
    print_warnings(&collect_warnings(&result, &curation));
    let is_wrong = (result.records.iter().chain(&result.auxiliary_records))
        .any(|record| record.status == Status::Wrong);
    Ok(u8::from(is_wrong || result.chosen.is_empty()))
}

/// A directory without a manifest expands to its instance files.
fn collect_candidates(args: &Args) -> anyhow::Result<Vec<Spec>> {
    let (mut arguments, mut warnings) = (Vec::new(), Vec::new());
    for argument in &args.specs {
        let path = Path::new(argument);
        if path.is_dir() && !path.join(Manifest::FILE).exists() && bundled_set(argument).is_none() {
            let files = list_instance_files(path, &args.output, &mut warnings)?;
            arguments.extend(
                files
                    .iter()
                    .map(|file| path.join(file).display().to_string()),
            );
        } else {
            arguments.push(argument.clone());
        }
    }
    print_warnings(&warnings);
    let specs = specs::expand_specs(&arguments)?;
    if args.with.is_empty() {
        return Ok(specs);
    }
    specs::apply_keys(&specs, &args.with.join(","))
}

fn format_summary(result: &CurationResult, curation: &Curation) -> String {
    let status_counts = Status::ALL.iter().filter_map(|&status| {
        let count = result
            .records
            .iter()
            .filter(|record| record.status == status)
            .count();
        (count > 0).then(|| format!("{count} {status}"))
    });
    let filter_summary = match result.filtered_count {
        0 => String::new(),
        count => format!("; --unsolved-by excluded {count}"),
    };
    format!(
        "Kept {} of {} ({}){filter_summary}.\n",
        result.chosen.len(),
        format_count(curation.specs.len(), "candidate"),
        status_counts.collect::<Vec<_>>().join(", ")
    )
}

fn collect_warnings(result: &CurationResult, curation: &Curation) -> Vec<String> {
    let get_detail = |record: &Record| {
        let detail = record.detail.as_deref().unwrap_or(record.status.name());
        detail.replace(char::is_control, " ")
    };
    let mut warnings = Vec::new();
    for record in result.records.iter().chain(&result.auxiliary_records) {
        let (solver, instance) = (&record.solver, &record.instance);
        match record.status {
            Status::Wrong => warnings.push(format!(
                "the answer of {solver} on {instance} was rejected: {}",
                get_detail(record)
            )),
            Status::Crash => warnings.push(format!(
                "{solver} crashed on {instance}: {}",
                get_detail(record)
            )),
            _ => {}
        }
    }
    if result.chosen.len() < curation.count {
        let min_seconds = curation.between.start().as_secs_f64();
        let range = match *curation.between.end() {
            Duration::MAX => format!("at least {min_seconds}"),
            max_time => format!("from {min_seconds} to {}", max_time.as_secs_f64()),
        };
        let filter_suffix = match curation.unsolved_by.is_empty() {
            true => "",
            false => " and passed --unsolved-by",
        };
        warnings.push(format!(
            "{} instances requested, but only {} took {range} s with a verified answer{filter_suffix}; add candidates, or widen --between",
            curation.count,
            result.chosen.len(),
        ));
    }
    for (answer, name) in [
        (Satisfiability::Sat, "satisfiable"),
        (Satisfiability::Unsat, "unsatisfiable"),
    ] {
        if !result.chosen.is_empty()
            && result
                .chosen
                .iter()
                .all(|entry| entry.expected != Some(answer))
        {
            warnings.push(format!("the family has no {name} instance"));
        }
    }
    warnings
}
