//! Boards as SVG. The layers of a box are drawn side by side.

use svg::node::element::path::Data;
use svg::{Document, Node};
use toughnut_puzzles::{Colour, Direction, Heights, Puzzle, Region, Solution, Square, Symbol};

use super::heights::collect_labels;
use super::shapes::{
    DIM_FOREGROUND, FOREGROUND, add_disc, add_rectangle, create_page, create_text, fill_path,
    stroke_path,
};
use super::{DrawError, Picture};

const CELL_SIZE: f32 = 32.0;
const MARGIN: f32 = 28.0;
/// The radius of the disc that holds a height.
const HEIGHT_RADIUS: f32 = 8.5;
const BLACK_SQUARE: &str = "#b9bec7";
const RED_SQUARE: &str = "#f7d9d3";
const MARKED_COLOUR: &str = "#f59e0b";
const CONTRAST_COLOUR: &str = "#3b82c4";
const INITIAL_COLOURS: [&str; 2] = ["#9ccfa4", "#dcf0d9"];
const COIN_COLOUR: &str = "#f4c542";
const PATH_COLOUR: &str = "#1f5fa8";
const CYCLE_COLOUR: &str = "#b3261e";
const DOMINO_COLOURS: [&str; 2] = ["#8fb8de", "#f3e3b0"];
const PIECE_COLOURS: [&str; 13] = [
    "#8fb8de", "#f3c879", "#9ccfa4", "#eea3ad", "#b9a5dc", "#f5eaa4", "#78c6c2", "#f0a878",
    "#6f93cf", "#c4cf7e", "#d596c4", "#c9e8ee", "#c9ad92",
];

impl Picture<'_> {
    /// The picture as an SVG document.
    ///
    /// # Errors
    /// The board is too large.
    pub fn to_svg(&self) -> Result<String, DrawError> {
        Ok(format!("{}\n", self.draw_document()?.0))
    }

    /// Returns the board if [`to_svg`](Self::to_svg) can draw it. Call this before solving.
    ///
    /// # Errors
    /// There is no board, or it is too large.
    pub fn drawable_board(&self) -> Result<&Region, DrawError> {
        let region = self.puzzle.board().ok_or_else(DrawError::no_board)?;
        DrawError::check_size(region.size().area()).map(|()| region)
    }

    /// Returns the SVG document and its (width, height).
    pub(super) fn draw_document(&self) -> Result<(Document, (f32, f32)), DrawError> {
        let region = self.drawable_board()?;
        let padding = self.heights.map_or(0.0, |_| HEIGHT_RADIUS);
        let mut canvas = Canvas::new(region, padding);
        for (colour, fill) in Colour::BOTH.into_iter().zip([BLACK_SQUARE, RED_SQUARE]) {
            canvas.fill_squares(
                region
                    .squares()
                    .filter(|&square| self.square_colour(square) == Some(colour)),
                fill,
            );
            let initial_squares = self.initial.iter().filter(|s| s.colour() == colour);
            canvas.fill_squares(initial_squares.copied(), INITIAL_COLOURS[colour as usize]);
        }
        canvas.fill_squares(self.contrasted.iter().copied(), CONTRAST_COLOUR);
        canvas.fill_squares(self.marked.iter().copied(), MARKED_COLOUR);
        for weight in 0..self.weights.map_or(0, |weights| weights.modulus) {
            let squares = region
                .squares()
                .filter(|&square| self.weight(square) == Some(weight));
            canvas.fill_squares(
                squares.clone(),
                if weight == 0 {
                    "white"
                } else {
                    PIECE_COLOURS[weight % PIECE_COLOURS.len()]
                },
            );
            for centre in squares
                .map(|square| canvas.centre(square))
                .collect::<Vec<_>>()
            {
                canvas
                    .document
                    .append(create_text(weight, centre, 14.0, FOREGROUND));
            }
        }
        canvas.draw_outline();
        canvas.draw_crosses();
        canvas.draw_coordinates();
        let symbols = self.puzzle.symbols(self.solution);
        match self.solution {
            Some(Solution::Coins(coins)) => {
                canvas.draw_discs(coins.iter().copied(), 10.0, COIN_COLOUR)
            }
            Some(Solution::Tiling(pieces)) => {
                let is_partial = symbols.contains(&Symbol::Empty);
                let are_dimmed = is_partial
                    || !self.marked.is_empty()
                    || !self.cycle.is_empty()
                    || self.heights.is_some();
                canvas.draw_pieces(pieces, &symbols, are_dimmed);
                if region.size().layers > 1 {
                    canvas.draw_labels(&symbols, 12.0);
                }
            }
            Some(Solution::Tour(visits)) => {
                let mut visits = visits.clone();
                visits.sort_by_key(|&(_, step)| step);
                let is_closed = matches!(self.puzzle, Puzzle::Tour(tour) if tour.is_closed());
                let path = visits.iter().chain(visits.first().filter(|_| is_closed));
                canvas.draw_line(path.map(|&(square, _)| square), PATH_COLOUR, 5.0);
            }
            _ => {}
        }
        canvas.draw_line(
            self.cycle.iter().chain(self.cycle.first()).copied(),
            CYCLE_COLOUR,
            2.5,
        );
        if let Puzzle::Tour(tour) = self.puzzle {
            canvas.draw_steps(&symbols, tour.clues());
        }
        if let Some(heights) = self.heights {
            canvas.draw_heights(heights);
        }
        Ok((canvas.document, canvas.extent))
    }
}

struct Canvas<'a> {
    region: &'a Region,
    layers_per_row: usize,
    /// The horizontal and vertical distance between the origins of adjacent layers.
    pitch: (f32, f32),
    /// Extra margin for the labels on the board's outline.
    padding: f32,
    extent: (f32, f32),
    document: Document,
}

impl<'a> Canvas<'a> {
    fn new(region: &'a Region, padding: f32) -> Self {
        let size = region.size();
        let layer_rows = size.layers.isqrt();
        let layers_per_row = size.layers.div_ceil(layer_rows);
        let caption_height = if size.layers > 1 { MARGIN } else { 0.0 };
        let pitch = (
            size.cols as f32 * CELL_SIZE + MARGIN + 10.0,
            size.rows as f32 * CELL_SIZE + MARGIN + 10.0 + caption_height,
        );
        let extent = (
            pitch.0 * layers_per_row as f32 + padding,
            pitch.1 * size.layers.div_ceil(layers_per_row) as f32 + padding,
        );
        Self {
            region,
            layers_per_row,
            pitch,
            padding,
            extent,
            document: create_page(extent.0, extent.1),
        }
    }

    /// The point `inset` units right of and below a square's top left corner.
    fn point(&self, square: Square, inset: f32) -> (f32, f32) {
        let (layer_col, layer_row) = (
            square.layer % self.layers_per_row,
            square.layer / self.layers_per_row,
        );
        (
            layer_col as f32 * self.pitch.0 + MARGIN + square.col as f32 * CELL_SIZE + inset,
            layer_row as f32 * self.pitch.1 + MARGIN + square.row as f32 * CELL_SIZE + inset,
        )
    }

    fn centre(&self, square: Square) -> (f32, f32) {
        self.point(square, CELL_SIZE / 2.0)
    }

    fn fill_squares(&mut self, squares: impl Iterator<Item = Square>, colour: &str) {
        let data = squares.fold(Data::new(), |data, s| {
            add_rectangle(data, self.point(s, 0.0), CELL_SIZE, CELL_SIZE)
        });
        if !data.is_empty() {
            self.document.append(fill_path(data, colour));
        }
    }

    fn draw_discs(&mut self, squares: impl Iterator<Item = Square>, radius: f32, fill: &str) {
        let data = squares.fold(Data::new(), |data, square| {
            add_disc(data, self.centre(square), radius)
        });
        if !data.is_empty() {
            self.document
                .append(stroke_path(data, fill, FOREGROUND, 1.2));
        }
    }

    fn draw_line(&mut self, mut squares: impl Iterator<Item = Square>, stroke: &str, width: f32) {
        if let Some(first) = squares.next() {
            let start = Data::new().move_to(self.centre(first));
            let data = squares.fold(start, |data, square| data.line_to(self.centre(square)));
            self.document
                .append(stroke_path(data, "none", stroke, width));
        }
    }

    /// Draws the region's boundary as a solid line, and periodic boundaries as dashed lines.
    fn draw_outline(&mut self) {
        let (mut boundary, mut periodic_edges) = (Data::new(), Data::new());
        for square in self.region.squares() {
            let (x, y) = self.point(square, 0.0);
            for side in Direction::ALL {
                let (start, delta) = match side {
                    Direction::Up => ((x, y), (CELL_SIZE, 0.0)),
                    Direction::Down => ((x, y + CELL_SIZE), (CELL_SIZE, 0.0)),
                    Direction::Left => ((x, y), (0.0, CELL_SIZE)),
                    Direction::Right => ((x + CELL_SIZE, y), (0.0, CELL_SIZE)),
                };
                match self.region.neighbour(square, side) {
                    None => boundary = boundary.move_to(start).line_by(delta),
                    Some(other) if is_wrapped_edge(square, other) => {
                        periodic_edges = periodic_edges.move_to(start).line_by(delta)
                    }
                    Some(_) => {}
                }
            }
        }
        if !periodic_edges.is_empty() {
            self.document.append(
                stroke_path(periodic_edges, "none", DIM_FOREGROUND, 1.2)
                    .set("stroke-dasharray", "3 5"),
            );
        }
        if !boundary.is_empty() {
            self.document
                .append(stroke_path(boundary, "none", FOREGROUND, 1.6));
        }
    }

    /// Crosses out the removed squares, which would otherwise look like white pieces.
    fn draw_crosses(&mut self) {
        const CROSS_RADIUS: f32 = 4.0;
        let removed_squares = self
            .region
            .size()
            .squares()
            .filter(|&square| !self.region.contains(square));
        let data =
            removed_squares
                .map(|square| self.centre(square))
                .fold(Data::new(), |data, (x, y)| {
                    let first_stroke = data
                        .move_to((x - CROSS_RADIUS, y - CROSS_RADIUS))
                        .line_to((x + CROSS_RADIUS, y + CROSS_RADIUS));
                    first_stroke
                        .move_to((x - CROSS_RADIUS, y + CROSS_RADIUS))
                        .line_to((x + CROSS_RADIUS, y - CROSS_RADIUS))
                });
        if !data.is_empty() {
            self.document
                .append(stroke_path(data, "none", DIM_FOREGROUND, 1.2));
        }
    }

    fn draw_coordinates(&mut self) {
        let size = self.region.size();
        let is_shown = |index: &usize| *index < 999 || (index + 1).is_multiple_of(5);
        for layer in 0..size.layers {
            for row in (0..size.rows).filter(is_shown) {
                let (x, y) = self.centre(Square { layer, row, col: 0 });
                self.document.append(create_text(
                    row + 1,
                    (x - CELL_SIZE + 2.0 - self.padding / 2.0, y),
                    11.0,
                    DIM_FOREGROUND,
                ));
            }
            for col in (0..size.cols).filter(is_shown) {
                let (x, y) = self.centre(Square { layer, row: 0, col });
                self.document.append(create_text(
                    col + 1,
                    (x, y - CELL_SIZE + 4.0 - self.padding / 2.0),
                    11.0,
                    DIM_FOREGROUND,
                ));
            }
            if size.layers > 1 {
                let (x, y) = self.point(
                    Square {
                        layer,
                        row: size.rows,
                        col: 0,
                    },
                    0.0,
                );
                let position = (x + size.cols as f32 * CELL_SIZE / 2.0, y + 17.0);
                self.document.append(create_text(
                    format!("layer {}", layer + 1),
                    position,
                    14.0,
                    FOREGROUND,
                ));
            }
        }
    }

    /// Colours each piece by its label, so a brick has one colour in all layers. If `are_dimmed`,
    /// pieces are thin and white, so that the squares beneath stay visible.
    fn draw_pieces(&mut self, tiling: &[Vec<Square>], symbols: &[Symbol], are_dimmed: bool) {
        let size = self.region.size();
        let inset = if are_dimmed { 13.0 } else { 7.0 };
        let mut paths_by_fill: Vec<(&str, Data)> = Vec::new();
        for piece in tiling
            .iter()
            .filter(|piece| piece.iter().all(|&square| size.contains(square)))
        {
            let fill = match piece.first().map(|&square| symbols[size.index(square)]) {
                _ if are_dimmed => "white",
                Some(Symbol::Piece(label)) => PIECE_COLOURS[label as usize % PIECE_COLOURS.len()],
                Some(Symbol::Half(Direction::Up | Direction::Down)) => DOMINO_COLOURS[1],
                Some(Symbol::Monomer) => PIECE_COLOURS[2],
                _ => DOMINO_COLOURS[0],
            };
            let existing = paths_by_fill
                .iter()
                .position(|&(existing, _)| existing == fill);
            let data = existing.map_or_else(Data::new, |index| paths_by_fill.remove(index).1);
            paths_by_fill.push((fill, self.add_piece(data, piece, inset)));
        }
        // A wide dark stroke under a narrower one leaves a rounded outline around each union.
        for (fill, data) in paths_by_fill {
            let outline = if are_dimmed {
                DIM_FOREGROUND
            } else {
                FOREGROUND
            };
            self.document
                .append(stroke_path(data.clone(), outline, outline, 8.0));
            self.document.append(stroke_path(data, fill, fill, 6.0));
        }
    }

    /// Adds a rectangle for each square, extended to the cell's edge where the piece continues.
    fn add_piece(&self, mut data: Data, piece: &[Square], inset: f32) -> Data {
        let mut sorted_squares = piece.to_vec();
        sorted_squares.sort_unstable();
        let get_adjacent = |square, side| {
            self.region
                .get_adjacent(square, side)
                .filter(|other| sorted_squares.binary_search(other).is_ok())
        };
        let inner_size = CELL_SIZE - 2.0 * inset;
        for &square in piece {
            let (x, y) = self.point(square, inset);
            let [up, left, down, right] =
                Direction::ALL.map(|side| get_adjacent(square, side).map_or(0.0, |_| inset));
            if left + right > 0.0 || up + down == 0.0 {
                data = add_rectangle(data, (x - left, y), left + inner_size + right, inner_size);
            }
            if up + down > 0.0 {
                data = add_rectangle(data, (x, y - up), inner_size, up + inner_size + down);
            }
            let diagonal = get_adjacent(square, Direction::Right)
                .and_then(|other| get_adjacent(other, Direction::Down));
            if down > 0.0 && diagonal.is_some() {
                data = add_rectangle(
                    data,
                    (x + inner_size, y + inner_size),
                    2.0 * inset,
                    2.0 * inset,
                );
            }
        }
        data
    }

    fn draw_steps(&mut self, symbols: &[Symbol], clues: &[(Square, usize)]) {
        let cells = self.region.size().squares().zip(symbols);
        let step_cells = cells.filter(|(_, symbol)| matches!(symbol, Symbol::Step(_)));
        self.draw_discs(step_cells.map(|(square, _)| square), 11.5, "white");
        self.draw_discs(clues.iter().map(|&(square, _)| square), 11.5, COIN_COLOUR);
        let digit_count = self.region.area().to_string().len();
        self.draw_labels(symbols, (32 / digit_count).min(12) as f32);
    }

    /// Draws the conflict path, and each height in a disc on its grid point.
    fn draw_heights(&mut self, height_map: &Heights) {
        let corners = height_map.conflict().iter();
        let path = corners.map(|&(row, col)| self.point(Square::new(row, col), 0.0));
        let data = path.fold(Data::new(), |data, point| match data.is_empty() {
            true => data.move_to(point),
            false => data.line_to(point),
        });
        if !data.is_empty() {
            self.document
                .append(stroke_path(data, "none", CYCLE_COLOUR, 5.0));
        }
        for height_label in collect_labels(self.region, height_map) {
            let centre = self.point(Square::new(height_label.point.0, height_label.point.1), 0.0);
            let (fill, text_colour) = match height_label.is_in_conflict {
                true => (CYCLE_COLOUR, "white"),
                false => (height_label.colour.1, FOREGROUND),
            };
            let radius = HEIGHT_RADIUS
                + if height_label.text.contains('/') {
                    3.0
                } else {
                    0.0
                };
            let font_size = (3.3 * radius / height_label.text.len() as f32)
                .floor()
                .min(10.0);
            let disc = add_disc(Data::new(), centre, radius);
            self.document
                .append(stroke_path(disc, fill, FOREGROUND, 0.6));
            self.document.append(create_text(
                height_label.text,
                centre,
                font_size,
                text_colour,
            ));
        }
    }

    /// Draws the number of each step, or the letter of each piece.
    fn draw_labels(&mut self, symbols: &[Symbol], font_size: f32) {
        for (square, symbol) in self.region.size().squares().zip(symbols) {
            if matches!(symbol, Symbol::Step(_) | Symbol::Piece(_)) {
                self.document.append(create_text(
                    symbol,
                    self.centre(square),
                    font_size,
                    FOREGROUND,
                ));
            }
        }
    }
}

fn is_wrapped_edge(a: Square, b: Square) -> bool {
    a.row.abs_diff(b.row) + a.col.abs_diff(b.col) > 1
}
