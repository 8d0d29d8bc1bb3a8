//! The keys that define a board's squares.

use std::collections::HashSet;
use std::sync::Arc;

use toughnut_common::{Random, format_count};

use super::error::SpecProblem::{self, Invalid};
use super::fields::parse_count;
use super::key::{ChoiceKey, SpecKey};
use super::values::SpecValues;
use crate::limits::MAX_SQUARES;
use crate::notation::Drawing;
use crate::{Colour, Region, Size, Square, Wrap};

pub(crate) const WRAP: ChoiceKey<Wrap> = ChoiceKey {
    name: "wrap",
    values: &[
        ("none", Wrap::Flat),
        ("cylinder", Wrap::Cylinder),
        ("torus", Wrap::Torus),
    ],
};
pub(crate) const REMOVE: SpecKey = SpecKey::text("remove", "a1+r3c4");
pub(crate) const HOLES: SpecKey = SpecKey::number("holes");
pub(crate) const HOLE_PAIRS: SpecKey = SpecKey::number("hole-pairs");

/// The validated parameters of a region that is not allocated yet.
#[derive(Debug, Clone)]
pub(crate) struct BoardBuilder {
    pub size: Size,
    wrap: Wrap,
    drawing: Option<Arc<Drawing>>,
    /// The squares listed in `remove=`, excluding squares that the drawing removes.
    pub removed: HashSet<Square>,
    hole_count: usize,
    hole_pair_count: usize,
    seed: u64,
}

impl BoardBuilder {
    /// Parses the size and the board keys. Keys that the family lacks keep their defaults.
    pub fn from_values(values: &mut SpecValues, max_sides: usize) -> Result<Self, SpecProblem> {
        let size = match &values.drawing {
            Some(drawing) => drawing.size,
            None => parse_box_size(
                values.get_sides(max_sides)?,
                "squares on a board",
                MAX_SQUARES,
            )?,
        };
        let mut builder = Self {
            size,
            wrap: values.parse_choice(&WRAP)?,
            drawing: values.drawing.clone(),
            removed: HashSet::new(),
            hole_count: values.parse_seeded_count("holes")?.unwrap_or(0),
            hole_pair_count: values.parse_seeded_count("hole-pairs")?.unwrap_or(0),
            seed: values.parse_seed()?,
        };
        for square in values.parse_squares("remove", size)? {
            if builder.is_removed(square) {
                return Err(Invalid(format!("{square} is removed twice")));
            }
            builder.removed.insert(square);
        }
        builder.check_holes()?;
        Ok(builder)
    }

    /// Whether a square is removed by name or by the drawing, not as a random hole.
    pub fn is_removed(&self, square: Square) -> bool {
        self.removed.contains(&square)
            || self
                .drawing
                .as_ref()
                .is_some_and(|drawing| drawing.is_removed(square))
    }

    /// Counts the black and the red squares, before random holes are removed.
    fn count_colours(&self) -> [usize; 2] {
        let full_counts = [self.size.area().div_ceil(2), self.size.area() / 2];
        let mut counts = self
            .drawing
            .as_ref()
            .map_or(full_counts, |drawing| drawing.colour_counts);
        self.removed
            .iter()
            .for_each(|square| counts[square.colour() as usize] -= 1);
        counts
    }

    /// The number of squares that remain after all removals.
    pub fn area(&self) -> usize {
        self.count_colours().iter().sum::<usize>() - 2 * self.hole_pair_count - self.hole_count
    }

    fn check_holes(&self) -> Result<(), SpecProblem> {
        let [black, red] = self.count_colours();
        let max_pairs = black.min(red);
        if self.hole_pair_count > max_pairs {
            return Err(Invalid(format!(
                "hole-pairs= can be at most {max_pairs} on this board"
            )));
        }
        let remaining_area = black + red - 2 * self.hole_pair_count;
        if self.hole_count > remaining_area {
            return Err(Invalid(format!(
                "holes= exceeds the {} remaining",
                format_count(remaining_area, "square")
            )));
        }
        Ok(())
    }

    pub fn build(&self) -> Region {
        let mut region = Region::full(self.size, self.wrap);
        let drawn_holes = self
            .drawing
            .iter()
            .flat_map(|drawing| drawing.removed_squares());
        drawn_holes
            .chain(self.removed.iter().copied())
            .for_each(|square| region.remove(square));
        let mut random = Random::new(self.seed, "holes");
        for colour in Colour::BOTH {
            remove_random_squares(&mut region, self.hole_pair_count, &mut random, |square| {
                square.colour() == colour
            });
        }
        remove_random_squares(&mut region, self.hole_count, &mut random, |_| true);
        region
    }
}

/// Parses one to three side lengths. A single length denotes a square.
pub(crate) fn parse_box_size(
    sides: &[String],
    subject: &'static str,
    limit: usize,
) -> Result<Size, SpecProblem> {
    let mut lengths = [1; 3];
    for (length, side) in lengths.iter_mut().zip(sides) {
        *length = parse_count("a side", side)?;
    }
    if sides.len() == 1 {
        lengths[1] = lengths[0];
    }
    match Size::from_sides(lengths) {
        size if size.area() == 0 => Err(Invalid("a side must be at least 1".into())),
        size if size.area() > limit => Err(SpecProblem::TooLarge { subject, limit }),
        size => Ok(size),
    }
}

/// Removes `count` random squares that satisfy `is_eligible`.
fn remove_random_squares(
    region: &mut Region,
    count: usize,
    random: &mut Random,
    is_eligible: impl Fn(Square) -> bool,
) {
    for square in region.sample_squares(count, random, is_eligible) {
        region.remove(square);
    }
}
