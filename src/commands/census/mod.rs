//! `census`: the solution count and the minimum and maximum coin count of each board.

mod certificates;

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use toughnut::cnf::{OutputFile, WriteError};
use toughnut::pictures::draw_heat_map;
use toughnut_common::parse_time;
use toughnut_puzzles::{Census, Extremes, OddColour, Puzzle, Size, Spec, compute_census};

use super::{CommandResult, specs};
use certificates::{Certifier, Extreme};

const COLUMNS: &str = "rows,cols,odd,solutions,classes,min_coins,max_coins";

/// Tabulate the solutions of coin boards, and their minimum and maximum coin counts, as CSV
///
/// Each board has a row for odd=red, black and either, unless its spec chooses one; either is
/// the paper's notion of a solution. `classes` counts orbits under the rectangle's symmetries, and
/// for one colour under those that keep the colouring. The extremes are empty where there is no
/// solution, or, with a message, where computing them exceeds the limits.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toughnut census coins:1..40x1..40 --svg census.svg
  toughnut census coins:2..12,odd=red --certify proofs")]
pub struct Args {
    /// Coin boards, such as coins:8x13 or coins:1..40x1..40
    #[arg(value_name = "SPEC", required = true)]
    specs: Vec<String>,
    /// Keep the paper's boards only (rows ≤ columns, at least two squares), ordered by columns
    #[arg(long)]
    distinct: bool,
    /// Also draw the table into this file, as a heat map
    #[arg(long, value_name = "FILE", value_parser = specs::build_svg_parser())]
    svg: Option<PathBuf>,
    /// Prove each extreme, and write the certificates to this directory
    ///
    /// For each there is a placement, and a checked refutation of one coin fewer (or more).
    /// Each file is named for its spec: a .txt placement, or a .cnf formula with its .drat proof.
    /// A board with no solution gets a refutation of its plain formula.
    /// Exits with 1 if any extreme is left unproved.
    #[arg(long, value_name = "DIR")]
    certify: Option<PathBuf>,
    /// Certify only the minimum or only the maximum number of coins
    #[arg(long, value_name = "EXTREME", requires = "certify", ignore_case = true)]
    only: Option<Extreme>,
    /// The timeout for each refutation
    #[arg(short, long, value_name = "TIME", default_value = "300", value_parser = parse_time, requires = "certify")]
    timeout: Duration,
}

pub fn run_command(args: Args) -> CommandResult {
    let mut boards = expand_boards(&args.specs)?;
    if args.distinct {
        boards.retain(|(size, _)| size.rows <= size.cols && size.area() > 1);
        boards.sort_by_key(|(size, _)| (size.cols, size.rows));
    }
    let certifier = args
        .certify
        .map(|directory| Certifier::new(directory, args.only, args.timeout))
        .transpose()?;
    // Open the SVG file first, so that an unwritable path fails before the computation.
    let picture = args.svg.map(OutputFile::create).transpose()?;
    let mut out = io::stdout().lock();
    writeln!(out, "{COLUMNS}").map_err(specs::to_stdout_error)?;
    let (mut table, mut is_proved) = (Vec::new(), true);
    for (size, odd) in boards {
        let spec: Spec = format!("coins:{size},odd={odd}").parse()?;
        let Puzzle::Coins(coins) = spec.puzzle() else {
            unreachable!("the spec names coins")
        };
        let census = compute_census(&coins);
        writeln!(out, "{}", format_row(size, odd, &census)).map_err(specs::to_stdout_error)?;
        if census.extremes == Extremes::LimitExceeded {
            let _ = writeln!(
                io::stderr(),
                "toughnut: the extremes of {spec} exceed the computation limits, so their columns are empty"
            );
        }
        if let Some(certifier) = &certifier {
            is_proved &= certifier.certify_extremes(&spec, census.extremes)?;
        }
        table.push((size, odd, census));
    }
    if let Some(mut file) = picture {
        file.write_all(draw_heat_map(&table)?.as_bytes())
            .map_err(|error| WriteError::new(file.path(), error))?;
        file.commit()?;
    }
    Ok((!is_proved).into())
}

/// Returns the distinct (size, odd colour) pairs, one for each table row.
fn expand_boards(arguments: &[String]) -> anyhow::Result<Vec<(Size, OddColour)>> {
    let mut boards = Vec::new();
    for spec in specs::expand_puzzles(arguments)? {
        if spec.family() != "coins" {
            bail!("`{spec}`: census supports only coin boards, such as coins:1..12x1..12");
        }
        if let Some(key) = spec.explicit_keys().find(|&key| key != "odd") {
            bail!("`{spec}`: a census counts all solutions of a complete rectangle; omit {key}=");
        }
        match spec.explicit_keys().next().map(|_| spec.puzzle()) {
            Some(Puzzle::Coins(coins)) => boards.push((spec.size(), coins.odd())),
            _ => boards.extend(
                [OddColour::Red, OddColour::Black, OddColour::Either].map(|odd| (spec.size(), odd)),
            ),
        }
    }
    let mut seen_boards = HashSet::new();
    boards.retain(|&board| seen_boards.insert(board));
    Ok(boards)
}

fn format_row(size: Size, odd: OddColour, census: &Census) -> String {
    let extremes = match census.extremes {
        Extremes::Known { min, max } => format!("{min},{max}"),
        Extremes::None | Extremes::LimitExceeded => ",".into(),
    };
    format!(
        "{},{},{odd},{},{},{extremes}",
        size.rows, size.cols, census.solution_count, census.class_count
    )
}
