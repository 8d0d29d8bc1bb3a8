//! Boards as text. With a solution and no marks, `Puzzle::parse_solution` reads it back.

use std::fmt::Write;

use toughnut_puzzles::{Colour, Direction, Region, Size, Solution, Symbol};

use super::{Picture, heights};

const MAX_LINES: usize = 120;
const MAX_COLUMNS: usize = 200;
const EDGES_PER_LINE: usize = 10;
/// Widens the last square by erasing a character in its colour, which leaves no trailing space
/// when the colours are stripped.
const COLOURED_LINE_END: &str = "\x1b[1X\x1b[0m\n";

// Indices into the 256-colour palette. All are light, so black text is legible in any theme.
const BLACK_SQUARE: u8 = 250;
const RED_SQUARE: u8 = 224;
const FREE_SQUARE: u8 = 231;
const MARKED_COLOUR: u8 = 214;
const CONTRAST_COLOUR: u8 = 117;
/// Colours of the black and red initial squares of a construction.
const INITIAL_COLOURS: [u8; 2] = [151, 194];
/// Domino colours, indexed by orientation (horizontal, vertical) and the first square's colour.
const DOMINO_COLOURS: [[u8; 2]; 2] = [[153, 111], [229, 186]];
const PIECE_COLOURS: [u8; 13] = [
    153, 222, 151, 218, 183, 229, 116, 216, 147, 186, 181, 158, 252,
];

#[derive(Clone, Copy)]
enum Mark {
    None,
    Marked,
    Contrasted,
    Initial,
}

impl Picture<'_> {
    /// Renders the board as plain text, or as a one-line summary if it would not fit a terminal.
    pub fn to_text(&self) -> String {
        self.render_board(false)
    }

    /// As [`to_text`](Self::to_text), with ANSI colours, which `anstream` strips if unsupported.
    pub fn to_ansi(&self) -> String {
        self.render_board(true)
    }

    /// Whether [`to_text`](Self::to_text) returns a summary instead of the board.
    pub fn is_summarised(&self) -> bool {
        if let Some(Solution::Edges(edges)) = self.solution {
            return !self.unabridged && edges.len() > MAX_LINES * EDGES_PER_LINE;
        }
        let Some(size) = self.puzzle.board().map(Region::size) else {
            return false;
        };
        // Heights lie between the squares, on separate lines.
        let line_count = size.rows * size.layers * (1 + usize::from(self.heights.is_some()));
        let width = match self.solution {
            _ if self.heights.is_some() => 5,
            Some(Solution::Tour(steps)) => steps.len().to_string().len(),
            _ => 1,
        };
        !self.unabridged && (line_count > MAX_LINES || size.cols * (width + 1) > MAX_COLUMNS)
    }

    fn format_summary(&self, region: &Region) -> String {
        let solution_summary = match self.solution {
            Some(Solution::Coins(coins)) => format!(", coins: {}", coins.len()),
            Some(Solution::Tiling(pieces)) => format!(", pieces: {}", pieces.len()),
            _ => String::new(),
        };
        let marked_summary = match self.marked.len() {
            0 => String::new(),
            count => format!(", marked: {count}"),
        };
        format!(
            "(the {} board is too large to draw; squares: {}{solution_summary}{marked_summary})\n",
            region.size(),
            region.area()
        )
    }

    fn collect_marks(&self, size: Size) -> Vec<Mark> {
        let mut marks = vec![Mark::None; size.area()];
        for (squares, mark) in [
            (self.initial, Mark::Initial),
            (self.contrasted, Mark::Contrasted),
            (self.marked, Mark::Marked),
        ] {
            squares
                .iter()
                .filter(|&&s| size.contains(s))
                .for_each(|&s| marks[size.index(s)] = mark);
        }
        marks
    }

    /// Formats the solution of a graph puzzle as a list of edges.
    fn format_edges(&self) -> String {
        let Some(Solution::Edges(edges)) = self.solution else {
            return String::new();
        };
        if self.is_summarised() {
            return format!("(the {} edges are too many to list)\n", edges.len());
        }
        let format_line = |edges: &[(usize, usize)]| {
            let names: Vec<_> = edges
                .iter()
                .map(|(from, to)| format!("{from}-{to}"))
                .collect();
            names.join(" ") + "\n"
        };
        edges.chunks(EDGES_PER_LINE).map(format_line).collect()
    }

    fn render_board(&self, use_colour: bool) -> String {
        let Some(region) = self.puzzle.board() else {
            return self.format_edges();
        };
        if self.is_summarised() {
            return self.format_summary(region);
        }
        let size = region.size();
        let symbols = self.puzzle.symbols(self.solution);
        if let Some(heights) = self.heights {
            return heights::render_text(region, heights, &symbols, use_colour);
        }
        let wide_symbols = symbols
            .iter()
            .filter(|symbol| matches!(symbol, Symbol::Step(_) | Symbol::Piece(_)));
        let width = wide_symbols
            .map(|symbol| symbol.to_string().len())
            .max()
            .unwrap_or(1);
        let mut text = String::new();
        // Writing to a string cannot fail.
        for ((square, &symbol), mark) in size.squares().zip(&symbols).zip(self.collect_marks(size))
        {
            if size.layers > 1 && square.row == 0 && square.col == 0 {
                let _ = writeln!(text, "layer {}", square.layer + 1);
            }
            let weight = self.weight(square);
            if use_colour {
                let weight_colour =
                    weight.map(|weight| PIECE_COLOURS[weight % PIECE_COLOURS.len()]);
                text += &weight_colour
                    .or_else(|| get_background(self.square_colour(square), symbol, mark))
                    .map_or("\x1b[0m".into(), |colour| {
                        format!("\x1b[38;5;16;48;5;{colour}m")
                    });
            }
            let _ = match (symbol, mark) {
                _ if let Some(weight) = weight => write!(text, "{weight:>width$}"),
                (Symbol::Removed | Symbol::Step(_), _) | (_, Mark::None | Mark::Initial) => {
                    write!(text, "{symbol:>width$}")
                }
                (_, Mark::Marked) => write!(text, "{:>width$}", '*'),
                (_, Mark::Contrasted) => write!(text, "{:>width$}", '+'),
            };
            text += match symbol {
                _ if square.col + 1 == size.cols => {
                    if use_colour {
                        COLOURED_LINE_END
                    } else {
                        "\n"
                    }
                }
                Symbol::Half(Direction::Right) => "-",
                _ => " ",
            };
        }
        text
    }
}

fn get_background(square_colour: Option<Colour>, symbol: Symbol, mark: Mark) -> Option<u8> {
    let colour_index = usize::from(square_colour == Some(Colour::Red));
    Some(match (symbol, mark) {
        (_, Mark::Marked) => MARKED_COLOUR,
        (_, Mark::Contrasted) => CONTRAST_COLOUR,
        (_, Mark::Initial) => INITIAL_COLOURS[colour_index],
        (Symbol::Removed, _) => return None,
        _ if square_colour.is_none() => FREE_SQUARE,
        (Symbol::Monomer, _) => PIECE_COLOURS[2],
        (Symbol::Piece(label), _) => PIECE_COLOURS[label as usize % PIECE_COLOURS.len()],
        (Symbol::Half(Direction::Right), _) => DOMINO_COLOURS[0][colour_index],
        (Symbol::Half(Direction::Left), _) => DOMINO_COLOURS[0][1 - colour_index],
        (Symbol::Half(Direction::Down), _) => DOMINO_COLOURS[1][colour_index],
        (Symbol::Half(Direction::Up), _) => DOMINO_COLOURS[1][1 - colour_index],
        _ => [BLACK_SQUARE, RED_SQUARE][colour_index],
    })
}
