//! `explain`: a puzzle's answer and its reason, with no SAT solver.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{anyhow, bail};
use serde_json::json;
use toughnut::pictures::{Picture, render_stages_ansi, render_stages_svg};
use toughnut_cnf::{OutputFile, reject_overwrite};
use toughnut_common::quote_input;
use toughnut_puzzles::{
    Argument, Explanation, Heights, Puzzle, Region, Size, Solution, Spec, Square, Stage,
    explain_descent, extend_first_column,
};

use super::{CommandResult, specs, spinner};

/// Answer a puzzle by mathematics alone, and show why
#[derive(clap::Args)]
#[command(after_help = specs::format_help("  toughnut explain coins:8x13 --svg coins.svg
  toughnut explain mchess:8 --argument winograd
  toughnut explain domino:6x6 --argument heights
  toughnut explain coins:6x15 --first-column o...o.
  toughnut explain tile:6x6x6,piece=1x2x4"))]
pub struct Args {
    /// What to explain
    #[arg(value_name = "SPEC", required = true)]
    specs: Vec<String>,
    /// Use this domino argument instead of the simplest one
    #[arg(long, ignore_case = true)]
    argument: Option<ArgumentKind>,
    /// Choose the random weights of --argument isolation [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// The number of trials of --argument isolation, for an error of at most 2^-N [default: 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    trials: Option<u8>,
    /// Extend this first column of coins by the paper's Lemma 2.1: from the top, o for a coin
    /// and . for none
    ///
    /// The coins must avoid the odd colour. The status is sat if the last column has the right parity,
    /// and otherwise unknown, since another first column may work. Squares of wrong parity are
    /// marked *, and the empty columns of Proposition 2.4 are marked +.
    #[arg(long, value_name = "COLUMN", value_parser = Column::parse, conflicts_with = "argument")]
    first_column: Option<Column>,
    /// Show each board of the paper's descent for coins
    #[arg(long, conflicts_with_all = ["argument", "first_column"])]
    descent: bool,
    /// Also draw the answer into this file
    ///
    /// Black squares are grey, and red ones pink; with planted coins, the odd squares are pink and
    /// free ones white. The squares that an argument marks are orange (* in text), and their
    /// neighbours blue (+). A first column or a smaller board of the descent is green, a tour's
    /// clues are yellow, and a periodic boundary is dashed. A problem on a graph has no picture.
    #[arg(long, value_name = "FILE", value_parser = specs::build_svg_parser())]
    svg: Option<PathBuf>,
    /// Print the board however large it is
    ///
    /// Otherwise one of over 120 lines, or 200 characters across, is summarised.
    #[arg(long)]
    full: bool,
    /// Print one JSON object for each instance
    ///
    /// Its fields are these. The board and the lists are null for a summarised board.
    ///   instance, status, argument, reasons, board
    ///   marked, neighbours  the squares that the argument marks, and those next to them
    ///   modulus, weights    a colouring, in reading order
    ///   heights             a list for each line of the grid, with null where there is no
    ///                       height and the first where there are two
    ///   conflict            the points whose heights conflict, from [0, 0] at the top left
    ///   error_bound         of --argument isolation
    ///   stages              of --first-column or --descent, each with a caption, a size, its
    ///                       coins, its empty_columns from 1, and its wrong squares
    #[arg(long, verbatim_doc_comment)]
    json: bool,
}

/// Whether each square has a coin, from the top.
#[derive(Clone)]
struct Column(Vec<bool>);

impl Column {
    fn parse(text: &str) -> Result<Self, String> {
        let symbols = text
            .chars()
            .filter(|&symbol| symbol != ' ' && symbol != ',');
        let has_coin = |(symbol, row)| match symbol {
            'o' | 'O' | '1' | '*' => Ok(true),
            '.' | '0' => Ok(false),
            _ => Err(format!(
                "row {row} is {}; write o or 1 for a coin, and . or 0 for none",
                quote_input(&String::from(symbol))
            )),
        };
        let squares: Result<_, _> = symbols.zip(1..).map(has_coin).collect();
        squares.map(Self)
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ArgumentKind {
    /// A domino covers one square of each colour
    #[value(alias = "color")]
    Colour,
    /// The parities of the dominoes that cross each line are inconsistent
    Winograd,
    /// A tiled region has as many black boundary edges as red
    Boundary,
    /// The holes cut a cycle through the board into even paths
    Gomory,
    /// Some squares have fewer neighbours than their number
    Hall,
    /// Thurston's height function, on a flat region without holes
    Heights,
    /// Random weights and a determinant, after Mulmuley, Vazirani and Vazirani
    Isolation,
}

impl ArgumentKind {
    fn to_argument(self) -> Argument {
        match self {
            Self::Colour => Argument::Colour,
            Self::Winograd => Argument::Winograd,
            Self::Boundary => Argument::Boundary,
            Self::Gomory => Argument::Gomory,
            Self::Hall => Argument::Hall,
            Self::Heights => Argument::Heights,
            Self::Isolation => Argument::Isolation,
        }
    }
}

impl Args {
    fn explain_puzzle(&self, puzzle: &Puzzle) -> anyhow::Result<Explanation> {
        Ok(match (puzzle, &self.first_column, self.descent) {
            (_, None, false) if self.argument == Some(ArgumentKind::Isolation) => puzzle.isolate(
                self.seed.unwrap_or(0),
                self.trials.unwrap_or(Argument::DEFAULT_TRIALS),
            ),
            (_, None, false) => puzzle.explain(self.argument.map(ArgumentKind::to_argument)),
            (Puzzle::Coins(coins), Some(column), _) => extend_first_column(coins, &column.0),
            (Puzzle::Coins(coins), None, true) => explain_descent(coins),
            _ => bail!("--first-column and --descent need a coins: spec"),
        }?)
    }
}

pub fn run_command(args: Args) -> CommandResult {
    if args.argument != Some(ArgumentKind::Isolation)
        && (args.seed.is_some() || args.trials.is_some())
    {
        bail!("--seed and --trials act only on --argument isolation; a spec takes seed=");
    }
    let specs = specs::expand_puzzles(&args.specs)?;
    if args.svg.is_some() && specs.len() > 1 {
        bail!("--svg draws one instance, and there are {}", specs.len());
    }
    let mut out = anstream::stdout().lock();
    for (index, spec) in specs.iter().enumerate() {
        let label = format!("explaining {spec}");
        let puzzle = spinner::run_with_label(&label, || spec.puzzle());
        if let Some(path) = &args.svg {
            Picture::new(&puzzle).drawable_board()?;
            reject_overwrite(path, spec.file())?;
        }
        let explanation = spinner::run_with_label(&label, || args.explain_puzzle(&puzzle))
            .map_err(|error| anyhow!("`{spec}`: {error}"))?;
        if let Some(path) = &args.svg {
            let svg = match &explanation.stages[..] {
                [] => Picture::from_explanation(&puzzle, &explanation).to_svg()?,
                stages => render_stages_svg(stages)?,
            };
            OutputFile::write_with(path, |file| file.write_all(svg.as_bytes()))?;
        }
        let view = ExplanationView {
            spec,
            puzzle: &puzzle,
            explanation: &explanation,
            is_unabridged: args.full,
        };
        let result = match index {
            _ if args.json => writeln!(out, "{}", view.to_json()),
            0 => view.write_text(&mut out),
            _ => writeln!(out).and_then(|()| view.write_text(&mut out)),
        };
        result.map_err(specs::to_stdout_error)?;
    }
    Ok(0)
}

struct ExplanationView<'a> {
    spec: &'a Spec,
    puzzle: &'a Puzzle,
    explanation: &'a Explanation,
    is_unabridged: bool,
}

impl ExplanationView<'_> {
    fn status(&self) -> &'static str {
        match self.explanation.solvable {
            Some(true) => "sat",
            Some(false) => "unsat",
            None => "unknown",
        }
    }

    /// The solution or partial tiling, with no marks over it.
    fn draw_board(&self) -> Picture<'_> {
        Picture::new(self.puzzle)
            .with_solution(self.explanation.solution.as_ref())
            .unabridged(self.is_unabridged)
    }

    fn draw_heights(&self) -> Picture<'_> {
        Picture::from_explanation(self.puzzle, self.explanation).unabridged(self.is_unabridged)
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let Explanation {
            solvable,
            reasons,
            solution,
            marked,
            contrasted: contrasted_squares,
            stages,
            ..
        } = self.explanation;
        let description = match solvable {
            Some(true) => "a solution exists",
            Some(false) => "no solution exists",
            None if self.explanation.error_exponent.is_some() => "probably no solution exists",
            None if !stages.is_empty() => "this first column gives no solution",
            None => "no argument decides it; `toughnut certify` runs a solver",
        };
        writeln!(out, "{}: {} ({description})", self.spec, self.status())?;
        reasons
            .iter()
            .try_for_each(|reason| writeln!(out, "{reason}"))?;
        if !stages.is_empty() {
            if stages.iter().any(|stage| !stage.empty_columns.is_empty()) {
                writeln!(out, "The empty columns of Proposition 2.4 show as +.")?;
            }
            if stages.iter().any(|stage| !stage.violated.is_empty()) {
                writeln!(out, "The squares with the wrong parity show as *.")?;
            }
            return write!(out, "\n{}", render_stages_ansi(stages, self.is_unabridged));
        }
        if self.explanation.heights.is_some() {
            write!(out, "\nThe heights:\n{}", self.draw_heights().to_ansi())?;
            return match solution {
                Some(_) => write!(out, "\nThe tiling:\n{}", self.draw_board().to_ansi()),
                None => Ok(()),
            };
        }
        let marked_picture = Picture::from_explanation(self.puzzle, self.explanation)
            .with_solution(None)
            .unabridged(self.is_unabridged);
        if self.explanation.weights.is_some() {
            return write!(out, "\n{}", marked_picture.to_ansi());
        }
        if !marked.is_empty() && !marked_picture.is_summarised() {
            let legend = if contrasted_squares.is_empty() {
                ""
            } else {
                ", and their neighbours +"
            };
            write!(
                out,
                "\nThe marked squares *{legend}:\n{}",
                marked_picture.to_ansi()
            )?;
            if solution.is_none() {
                return Ok(());
            }
        }
        let is_rectangle = |region: &Region| region.area() == region.size().area();
        if solution.is_none() && self.puzzle.board().is_none_or(is_rectangle) {
            return Ok(());
        }
        let caption = if *solvable == Some(false) && solution.is_some() {
            "A largest partial tiling:\n"
        } else {
            ""
        };
        write!(out, "\n{caption}{}", self.draw_board().to_ansi())
    }

    fn to_json(&self) -> serde_json::Value {
        let Explanation {
            argument,
            reasons,
            solution,
            marked,
            contrasted: contrasted_squares,
            weights,
            heights,
            error_exponent,
            stages,
            ..
        } = self.explanation;
        let board = self.draw_board();
        let is_shown = !board.is_summarised();
        let format_squares = |squares: &[Square]| {
            is_shown.then(|| squares.iter().map(Square::to_string).collect::<Vec<_>>())
        };
        let build_grid = |(heights, size): (&Heights, Size)| -> Vec<Vec<_>> {
            let build_row = |row| {
                (0..=size.cols).map(move |col| heights.get_heights((row, col)).first().copied())
            };
            (0..=size.rows)
                .map(|row| build_row(row).collect())
                .collect()
        };
        let stage_to_json = |stage: &Stage| {
            let coins = match &stage.coins {
                Solution::Coins(coins) => format_squares(coins),
                _ => None,
            };
            json!({
                "caption": stage.caption,
                "size": stage.size.to_string(),
                "coins": coins,
                "empty_columns": is_shown.then(|| Vec::from_iter(stage.empty_columns.iter().map(|col| col + 1))),
                "wrong": format_squares(&stage.violated),
            })
        };
        json!({
            "instance": self.spec.to_string(),
            "status": self.status(),
            "argument": argument,
            "reasons": reasons,
            "board": (is_shown && solution.is_some()).then(|| board.to_text()),
            "marked": format_squares(marked),
            "neighbours": format_squares(contrasted_squares),
            "modulus": weights.as_ref().map(|weights| weights.modulus),
            "weights": weights.as_ref().filter(|_| is_shown).map(|weights| &weights.by_square),
            "heights": heights.as_ref().filter(|_| is_shown).zip(self.puzzle.board().map(Region::size)).map(build_grid),
            "conflict": heights.as_ref().filter(|_| is_shown).map(Heights::conflict),
            "error_bound": error_exponent.map(|exponent| 0.5_f64.powi(exponent.into())),
            "stages": Vec::from_iter(stages.iter().map(stage_to_json)),
        })
    }
}
