//! Parses solutions from text, without validating them.

use toughnut_common::format_count;

use super::grid::{self, TextRow};
use super::layout::trim_rows;
use super::legend::CellSyntax;
use super::{Symbol, TextError};
use crate::{Direction, Region, Size, Solution, Square};

/// A square, its cell text, and its source row.
type Cell<'a> = (Square, &'a str, TextRow<'a>);

pub(crate) fn parse_placement(region: &Region, text: &str) -> Result<Solution, TextError> {
    let size = region.size();
    parse_coins(
        region,
        &parse_cells(&find_board_rows(text, size)?, size, false)?,
    )
    .map(Solution::Coins)
}

pub(crate) fn parse_tour(region: &Region, text: &str) -> Result<Solution, TextError> {
    let size = region.size();
    parse_visits(&parse_cells(&find_board_rows(text, size)?, size, false)?).map(Solution::Tour)
}

/// Parses a tiling in which each piece is identified by its label.
pub(crate) fn parse_tiling(region: &Region, text: &str) -> Result<Solution, TextError> {
    let size = region.size();
    parse_pieces(
        region,
        &parse_cells(&find_board_rows(text, size)?, size, false)?,
    )
    .map(Solution::Tiling)
}

/// Parses dominoes as arrows and monomers as `o`, or else both as labelled pieces.
pub(crate) fn parse_domino_tiling(
    region: &Region,
    text: &str,
    has_monomers: bool,
) -> Result<Solution, TextError> {
    let size = region.size();
    let rows = find_board_rows(text, size)?;
    let has_arrows = rows.iter().any(|row| row.text.contains(['<', '>', '^']));
    let cells = parse_cells(&rows, size, has_arrows)?;
    let is_monomer = |cell: &str| has_monomers && cell.eq_ignore_ascii_case("o");
    let mut texts = cells.iter().map(|&(_, cell, _)| cell);
    match has_arrows || texts.all(|cell| is_uncovered(cell) || is_monomer(cell)) {
        true => parse_dominoes(region, &cells, is_monomer).map(Solution::Tiling),
        false => parse_pieces(region, &cells).map(Solution::Tiling),
    }
}

/// Parses edges such as `1-3 2-1`. Lines of prose without an edge are ignored.
pub(crate) fn parse_edges(text: &str) -> Result<Solution, TextError> {
    let mut edges = Vec::new();
    let is_edge = |token: &&str| {
        let endpoints = token.split_once(['-', '–']);
        endpoints.is_some_and(|(a, b)| a.parse::<usize>().is_ok() && b.parse::<usize>().is_ok())
    };
    let is_caption = |row: &TextRow| row.is_prose() && !row.tokens().iter().any(is_edge);
    let (rows, _) = grid::split_rows_and_rules(text);
    for row in rows.into_iter().filter(|row| !is_caption(row)) {
        let tokens = row.tokens().into_iter();
        let tokens = tokens.flat_map(|token| token.split(['-', '–', '>', '(', ')', '[', ']']));
        let hint = "write an edge as two numbers, such as 1-3";
        let endpoints: Vec<usize> = tokens
            .filter(|token| !token.is_empty())
            .map(|token| {
                token
                    .parse()
                    .map_err(|_| row.create_symbol_error(token, hint))
            })
            .collect::<Result<_, _>>()?;
        let (pairs, []) = endpoints.as_chunks() else {
            return Err(row.create_error(format!("the last edge has only one endpoint; {hint}")));
        };
        edges.extend(pairs.iter().map(|&[from, to]| (from, to)));
    }
    Ok(Solution::Edges(edges))
}

/// Parses the cells of `rows`, stripping rank numbers if the rows are otherwise too wide.
fn parse_cells<'a>(
    rows: &[TextRow<'a>],
    size: Size,
    has_arrows: bool,
) -> Result<Vec<Cell<'a>>, TextError> {
    let collect_cells = |rows: &[TextRow<'a>]| -> Result<Vec<Cell>, TextError> {
        let mut cells = Vec::new();
        for &row in rows {
            let row_start = cells.len();
            let texts = split_row(row, size.cols, has_arrows)?
                .into_iter()
                .zip(row_start..);
            cells.extend(texts.map(|(text, index)| (size.square(index), text, row)));
        }
        Ok(cells)
    };
    let variants = grid::list_rank_variants(rows);
    let cells = variants
        .iter()
        .map(|rows| collect_cells(rows))
        .reduce(Result::or);
    Ok(cells.transpose()?.unwrap_or_default())
}

/// Extracts the board's rows. They can resemble captions, so only excess lines are dropped.
fn find_board_rows(text: &str, size: Size) -> Result<Vec<TextRow<'_>>, TextError> {
    let expected = size.rows * size.layers;
    let (mut rows, _) = grid::split_rows_and_rules(text);
    // A line of the board's width that is mostly squares is a mistyped row, not a caption.
    let is_caption = |row: TextRow| {
        let tokens = row.tokens();
        let is_square =
            |cell: &&&str| cell.len() == 1 || CellSyntax::Numbrix.parse_cell(cell).is_some();
        let square_count = tokens.iter().filter(is_square).count();
        let has_board_width = tokens.len() == size.cols || row.nonempty_cells(size.cols).is_some();
        row.is_prose() && !(has_board_width && 2 * square_count > tokens.len())
    };
    let caption_predicates: [&dyn Fn(TextRow) -> bool; 2] =
        [&|row| is_caption(row) && row.tokens().len() > 1, &|row| {
            is_caption(row) && row.split_characters().len() != size.cols
        }];
    for is_extra in caption_predicates {
        if rows.len() > expected {
            rows.retain(|&row| !is_extra(row));
        }
    }
    if rows.len() > expected {
        rows = trim_rows(&rows, |row| row.tokens().is_empty()).to_vec();
    }
    if rows.len() > expected && rows[0].is_heading() {
        rows.remove(0);
    }
    if rows.len() > expected && rows[rows.len() - 1].is_heading() {
        rows.pop();
    }
    if rows.len() == expected {
        return Ok(rows);
    }
    let actual = format_count(rows.len(), "row");
    Err(TextError::Document(format!(
        "the drawing has {actual}, but the {size} board needs {expected}"
    )))
}

/// Splits `row` into `cols` cells. Single-character cells need no separators.
fn split_row(row: TextRow<'_>, cols: usize, has_arrows: bool) -> Result<Vec<&str>, TextError> {
    let mut cells = row.tokens();
    if has_arrows || cells.len() == 1 && cols > 1 {
        cells = row.split_characters();
        cells.retain(|&cell| !(has_arrows && cell == "-"));
    }
    match row.fields() {
        Some(fields) if fields.len() == cols => Ok(fields),
        _ if cells.len() == cols => Ok(cells),
        fields => Err(row.create_width_error(fields.unwrap_or(cells).len(), cols, "the board")),
    }
}

fn parse_coins(region: &Region, cells: &[Cell]) -> Result<Vec<Square>, TextError> {
    let mut coins = Vec::new();
    for &(square, cell, row) in cells {
        match cell {
            "o" | "O" | "1" | "*" | "●" => coins.push(square),
            _ if grid::is_blank(cell) || grid::is_removed(cell) && !region.contains(square) => {}
            _ => {
                return Err(row.create_symbol_error(
                    cell,
                    "write `o` for a coin and `.` for an empty square",
                ));
            }
        }
    }
    Ok(coins)
}

fn parse_visits(cells: &[Cell]) -> Result<Vec<(Square, usize)>, TextError> {
    let mut visits = Vec::new();
    for &(square, cell, row) in cells {
        if let Symbol::Step(step) = CellSyntax::Numbrix.parse_symbol(row, cell)? {
            visits.push((square, step as usize));
        }
    }
    Ok(visits)
}

/// Parses arrows. A half-domino without a matching half becomes a one-square piece.
fn parse_dominoes(
    region: &Region,
    cells: &[Cell],
    is_monomer: impl Fn(&str) -> bool,
) -> Result<Vec<Vec<Square>>, TextError> {
    let parse_direction = |&(_, cell, row): &Cell| match cell {
        "<" => Ok(Some(Direction::Right)),
        ">" => Ok(Some(Direction::Left)),
        "^" => Ok(Some(Direction::Down)),
        "v" | "V" => Ok(Some(Direction::Up)),
        _ if is_uncovered(cell) || is_monomer(cell) => Ok(None),
        _ => Err(row.create_symbol_error(cell, "write a domino as `<->`, or as `^` above `v`")),
    };
    let sides: Vec<_> = cells
        .iter()
        .map(parse_direction)
        .collect::<Result<_, _>>()?;
    let size = region.size();
    let build_piece = |(square, side): (Square, &Option<Direction>)| {
        let Some(side) = *side else {
            return is_monomer(cells[size.index(square)].1).then(|| vec![square]);
        };
        match region.get_adjacent(square, side) {
            Some(other) if sides[size.index(other)] == Some(side.opposite()) => {
                (square < other).then(|| vec![square, other])
            }
            _ => Some(vec![square]),
        }
    };
    Ok(size.squares().zip(&sides).filter_map(build_piece).collect())
}

/// Parses each connected component of equally labelled squares as one piece.
fn parse_pieces(region: &Region, cells: &[Cell]) -> Result<Vec<Vec<Square>>, TextError> {
    let is_label = |cell: &str| cell.chars().all(char::is_alphanumeric);
    if let Some((_, cell, row)) = cells
        .iter()
        .find(|(_, cell, _)| !is_uncovered(cell) && !is_label(cell))
    {
        return Err(
            row.create_symbol_error(cell, "write the same letter on all squares of a piece")
        );
    }
    let get_label = |square| cells[region.size().index(square)].1;
    Ok(region.find_components(
        |s| !is_uncovered(get_label(s)),
        |a, b| get_label(a).eq_ignore_ascii_case(get_label(b)),
    ))
}

fn is_uncovered(cell: &str) -> bool {
    grid::is_removed(cell) || grid::is_blank(cell) && cell != "0"
}
