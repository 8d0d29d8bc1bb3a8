//! The command line: a file for each subcommand, which parses arguments and prints results.

mod audit;
mod bench;
mod census;
mod certify;
mod check;
mod conquer;
mod convert;
mod count;
mod curate;
mod explain;
mod fuzz;
mod generate;
mod info;
mod listing;
mod manual;
mod optimise;
mod output;
mod parent_encoder;
mod report;
mod solve;
mod solver_args;
mod specs;
mod spinner;
mod worker;

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use toughnut::campaign::NamedEncoder;
use toughnut::certify::{ProgramEncoder, ProgramFamily};
use toughnut_common::parse_time;

pub use output::print_error;
use output::{CommandResult, print_stdout, print_warnings};

/// Encode problems for SAT, solve them, compare solvers and encodings, and check every answer.
#[derive(Parser)]
#[command(name = "toughnut", version, max_term_width = 100)]
#[command(after_help = "\
An INSTANCE is a DIMACS, OPB, KNF or WCNF file, - for standard input, or a spec such as mchess:8;
`toughnut gen --help` lists the specs. A TIME is in seconds unless it has a unit, as in 10m or 2h.
Exit status 2 means wrong usage, malformed input, a limit or an I/O error.

Examples:
  toughnut certify mchess:8 coins:8x13
  toughnut check --help")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Make NAME a value of amo, card and pb. The command reads {opb} and prints DIMACS, as `audit --help` describes
    #[arg(
        long,
        global = true,
        value_name = "NAME=COMMAND",
        help_heading = "Your own encodings and families"
    )]
    encoder: Vec<ProgramEncoder>,
    /// Make NAME:N[,KEY=VALUE] a spec. The command takes {n}, {seed} and any {KEY}, and prints DIMACS, OPB, KNF or WCNF
    #[arg(
        long,
        global = true,
        value_name = "NAME=COMMAND",
        help_heading = "Your own encodings and families"
    )]
    family: Vec<ProgramFamily>,
    /// The timeout for one call of an encoder, or of a family's command
    #[arg(long, global = true, value_name = "TIME", default_value = "60", value_parser = parse_time, help_heading = "Your own encodings and families")]
    encoder_timeout: Duration,
}

// `--help` lists the commands in this order, under the headings of `manual::HEADINGS`.
#[derive(Subcommand)]
enum Command {
    Certify(certify::Args),
    Solve(solve::Args),
    Optimise(optimise::Args),
    Conquer(conquer::Args),
    Check(check::Args),
    Convert(convert::Args),
    DratTrim(check::drat_trim::Args),
    #[command(name = "gen")]
    Generate(generate::Args),
    Curate(curate::Args),
    Info(info::Args),
    Bench(Box<bench::Args>),
    Report(report::Args),
    Audit(audit::Args),
    Fuzz(fuzz::Args),
    Shrink(fuzz::ShrinkArgs),
    Explain(explain::Args),
    Count(count::Args),
    Census(census::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
    #[command(hide = true)]
    Worker(worker::Args),
}

/// Builds the CLI. Clap propagates a global flag unless the subcommand defines the same name, so
/// subcommands that call no encoder get hidden copies, which omit these flags from their help.
fn build_command() -> clap::Command {
    const ENCODERLESS_COMMANDS: [&str; 9] = [
        "optimise",
        "convert",
        "drat-trim",
        "report",
        "fuzz",
        "explain",
        "census",
        "completions",
        "man",
    ];
    let command = Cli::command();
    let hidden_flags = Vec::from_iter(command.get_arguments().map(|flag| flag.clone().hide(true)));
    command.mut_subcommands(|subcommand| {
        match ENCODERLESS_COMMANDS.contains(&subcommand.get_name()) {
            true if subcommand.get_name() == "optimise" => {
                subcommand.args(hidden_flags.iter().filter(|flag| flag.get_id() != "family"))
            }
            true => subcommand.args(&hidden_flags),
            false => subcommand,
        }
    })
}

/// Runs the subcommand that the program's arguments name.
pub fn run_cli() -> CommandResult {
    let matches = manual::group_subcommands(build_command()).get_matches_from(get_arguments());
    let cli = Cli::from_arg_matches(&matches)?;
    let mut encoders = Vec::new();
    for encoder in cli.encoder {
        let encoder = encoder.with_timeout(cli.encoder_timeout);
        encoder.register(&std::env::current_exe()?)?;
        encoders.push(NamedEncoder::program(&encoder)?);
    }
    for family in cli.family {
        let family = family.with_timeout(cli.encoder_timeout);
        family.register(&std::env::current_exe()?)?;
        encoders.push(NamedEncoder::from_family(&family)?);
    }
    match cli.command {
        Command::Certify(args) => certify::run_command(args),
        Command::Generate(args) => generate::run_command(args),
        Command::Curate(args) => curate::run_command(args, encoders),
        Command::Solve(args) => solve::run_command(args),
        Command::Optimise(args) => optimise::run_command(args),
        Command::Conquer(args) => conquer::run_command(args),
        Command::Check(args) => check::run_command(args),
        Command::Convert(args) => convert::run_command(args),
        Command::Explain(args) => explain::run_command(args),
        Command::Count(args) => count::run_command(args),
        Command::Census(args) => census::run_command(args),
        Command::Info(args) => info::run_command(args),
        Command::Bench(args) => bench::run_command(*args, encoders),
        Command::Report(args) => report::run_command(args),
        Command::Audit(args) => audit::run_command(args),
        Command::Fuzz(args) => fuzz::run_fuzz(args),
        Command::Shrink(args) => fuzz::run_shrink(args),
        Command::DratTrim(args) => check::drat_trim::run_command(args),
        Command::Completions(args) => manual::print_completions(args, build_command()),
        Command::Man(args) => manual::write_man_pages(args, build_command()),
        Command::Worker(args) => worker::run_command(args),
    }
}

/// Inserts the `drat-trim` subcommand if the program was invoked under that name.
fn get_arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if arguments
        .first()
        .and_then(|program| Path::new(program).file_name())
        == Some("drat-trim".as_ref())
    {
        arguments.splice(..1, ["toughnut".into(), "drat-trim".into()]);
    }
    arguments
}
