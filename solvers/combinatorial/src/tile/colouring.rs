//! Periodic colourings that rule out a tiling.
//!
//! Translating a piece permutes the colours of each of these colourings transitively. So the
//! possible counts of any one colour under a piece are the counts of all colours at the origin.

use toughnut_boards::{Piece, Region, Square, Tile};
use toughnut_common::format_count;

use crate::Explanation;

#[derive(Clone, Copy)]
enum ColourPattern {
    /// A signed sum of row, column and layer.
    Stripes([isize; 3]),
    /// The tuple of row, column and layer, each taken modulo the period.
    Lattice,
}

#[derive(Clone, Copy)]
struct Colouring {
    pattern: ColourPattern,
    period: usize,
    /// The number of dimensions, 2 or 3.
    axis_count: usize,
}

impl Colouring {
    fn colour_count(self) -> usize {
        match self.pattern {
            ColourPattern::Stripes(_) => self.period,
            ColourPattern::Lattice => self.period.pow(self.axis_count as u32),
        }
    }

    /// Returns the colour of `square`, using 1-based coordinates as the explanation text does.
    fn get_colour(self, square: Square) -> usize {
        let coordinates = square
            .coordinates()
            .map(|index| index + 1)
            .into_iter()
            .take(self.axis_count);
        match self.pattern {
            ColourPattern::Stripes(signs) => {
                let sum: isize = coordinates
                    .zip(signs)
                    .map(|(coordinate, sign)| coordinate as isize * sign)
                    .sum();
                sum.rem_euclid(self.period as isize) as usize
            }
            ColourPattern::Lattice => coordinates.rev().fold(0, |colour, coordinate| {
                colour * self.period + coordinate % self.period
            }),
        }
    }

    /// Whether the pattern is consistent across each periodic boundary.
    fn is_compatible(self, region: &Region) -> bool {
        let is_varying = |axis: usize| !matches!(self.pattern, ColourPattern::Stripes(signs) if signs[axis] == 0);
        let is_mismatched = |axis: usize| !region.size().sides()[axis].is_multiple_of(self.period);
        !(0..3).any(|axis| region.periodic_axes()[axis] && is_varying(axis) && is_mismatched(axis))
    }

    fn count_by_colour(self, squares: impl Iterator<Item = Square>) -> Vec<usize> {
        let mut counts = vec![0; self.colour_count()];
        squares.for_each(|square| counts[self.get_colour(square)] += 1);
        counts
    }

    fn describe_colour(self, colour: usize) -> String {
        let names = ["row", "column", "layer"].into_iter().take(self.axis_count);
        let condition = match self.pattern {
            ColourPattern::Stripes(signs) => {
                let terms = names.zip(signs).filter(|(_, sign)| *sign != 0);
                let sum: String = terms
                    .map(|(name, sign)| format!(" {} {name}", if sign > 0 { '+' } else { '-' }))
                    .collect();
                format!("{} = {colour}", sum.trim_start_matches(" + "))
            }
            ColourPattern::Lattice => {
                let get_digit = |axis| colour / self.period.pow(axis) % self.period;
                let conditions: Vec<_> = names
                    .zip(0..)
                    .map(|(name, axis)| format!("{name} = {}", get_digit(axis)))
                    .collect();
                conditions.join(" and ")
            }
        };
        format!("Mark the squares with {condition} (mod {}).", self.period)
    }
}

fn list_colourings(puzzle: &Tile) -> Vec<Colouring> {
    const SIGNS_2D: [[isize; 3]; 4] = [[1, 1, 0], [1, -1, 0], [1, 0, 0], [0, 1, 0]];
    const SIGNS_3D: [[isize; 3]; 5] = [[1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1], [0, 0, 1]];
    let axis_count = if puzzle.region().size().layers > 1 {
        3
    } else {
        2
    };
    let signs = SIGNS_3D.iter().filter(|_| axis_count == 3).chain(&SIGNS_2D);
    // Try the pieces' side lengths first, since they give the classical argument.
    let sides = puzzle.pieces().iter().filter_map(Piece::sides).flatten();
    let mut periods: Vec<_> = sides.filter(|&side| side > 1).collect();
    periods.extend(
        (2..=5)
            .filter(|period| !periods.contains(period))
            .collect::<Vec<_>>(),
    );
    let stripes = periods.into_iter().flat_map(|period| {
        signs
            .clone()
            .map(move |&signs| (ColourPattern::Stripes(signs), period))
    });
    let patterns = stripes.chain([2, 3].map(|period| (ColourPattern::Lattice, period)));
    patterns
        .map(|(pattern, period)| Colouring {
            pattern,
            period,
            axis_count,
        })
        .filter(|colouring| colouring.is_compatible(puzzle.region()))
        .collect()
}

/// Finds a colour whose count in the region is not a sum of the pieces' possible counts.
pub(super) fn find_colouring(puzzle: &Tile, orientations: &[Vec<Square>]) -> Option<Explanation> {
    // The argument needs a fixed piece count, so all pieces must have the same area.
    let area = puzzle.piece().area();
    let is_uniform = puzzle.pieces().iter().all(|piece| piece.area() == area);
    let piece_count = is_uniform.then(|| puzzle.region().area() / area)?;
    list_colourings(puzzle).into_iter().find_map(|colouring| {
        let histograms = orientations.iter().flat_map(|squares| colouring.count_by_colour(squares.iter().copied()));
        let mut coverages: Vec<_> = histograms.collect();
        coverages.sort_unstable();
        coverages.dedup();
        let (&min, &max) = (coverages.first()?, coverages.last()?);
        let step = (2..=max - min).rev().find(|step| coverages.iter().all(|count| (count - min) % step == 0));
        let (min_total, max_total) = (piece_count * min, piece_count * max);
        let format_violated_bound = |marked_count: usize| match step {
            _ if min_total == max_total && marked_count != min_total => Some(format!("exactly {min_total}")),
            _ if marked_count < min_total => Some(format!("at least {min_total}")),
            _ if marked_count > max_total => Some(format!("at most {max_total}")),
            Some(step) if !(marked_count - min_total).is_multiple_of(step) => Some(format!("a number that is {} (mod {step})", min_total % step)),
            _ => None,
        };
        let mut counts = colouring.count_by_colour(puzzle.region().squares()).into_iter().enumerate();
        let (colour, marked_count, bound_text) = counts.find_map(|(colour, marked_count)| Some((colour, marked_count, format_violated_bound(marked_count)?)))?;
        let coverages: Vec<_> = coverages.iter().map(usize::to_string).collect();
        let reasons = vec![
            colouring.describe_colour(colour),
            format!(
                "Wherever it lies, a piece covers {} of them, so {} would cover {bound_text}. But the region has {marked_count}.",
                coverages.join(" or "),
                format_count(piece_count, "piece")
            ),
        ];
        let squares = puzzle.region().squares().filter(|&square| colouring.get_colour(square) == colour);
        Some(Explanation::unsolvable("colouring", reasons).with_marked(squares.collect()))
    })
}
