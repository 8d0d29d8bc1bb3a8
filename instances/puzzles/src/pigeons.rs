//! `pigeons:`: the pigeonhole principle, which has no short resolution proof (Haken).

use toughnut_combinatorial::Algorithms;
use toughnut_common::format_count;

use crate::SpecProblem::{self, Invalid};
use crate::definition::PuzzleDefinition;
use crate::syntax::{self, AMO, Family, FamilySyntax, PuzzleBuilder, SEED, SHUFFLE, SpecValues};
use crate::{ExplainError, Explanation, RuleViolation, Size, Solution, graph};

/// The pigeonhole problem: assign `hole_count + 1` pigeons to distinct holes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pigeons {
    hole_count: usize,
}

pub(crate) fn create_family<P: From<Pigeons>>() -> Family<P> {
    let syntax = FamilySyntax::new("pigeons:10", [AMO.to_key(), SEED, SHUFFLE]);
    Family { syntax, parse_spec }
}

fn parse_spec<P: From<Pigeons>>(values: &mut SpecValues) -> Result<PuzzleBuilder<P>, SpecProblem> {
    let hole_count = syntax::parse_count("the number of holes", &values.get_sides(1)?[0])?;
    if hole_count == 0 {
        return Err(Invalid("there must be at least 1 hole".into()));
    }
    let pair_count = hole_count.saturating_mul(hole_count.saturating_add(1));
    graph::check_edge_limit("pairs of a pigeon and a hole", pair_count)?;
    Ok(PuzzleBuilder {
        size_text: hole_count.to_string(),
        ..PuzzleBuilder::new(Size::flat(hole_count, 1), move || Pigeons { hole_count })
    })
}

impl Pigeons {
    /// The number of holes. Hole numbers are 1-based.
    pub fn hole_count(&self) -> usize {
        self.hole_count
    }

    /// The number of pigeons. Pigeon numbers are 1-based.
    pub fn pigeon_count(&self) -> usize {
        self.hole_count + 1
    }
}

impl PuzzleDefinition for Pigeons {
    fn validate(&self, solution: &Solution) -> Result<(), RuleViolation> {
        let is_edge = |(pigeon, hole)| {
            (1..=self.pigeon_count()).contains(&pigeon) && (1..=self.hole_count).contains(&hole)
        };
        let edges = graph::validate_edges(solution, is_edge)?;
        let pigeon_degrees =
            graph::count_degrees(self.pigeon_count(), edges.iter().map(|edge| edge.0));
        let hole_degrees = graph::count_degrees(self.hole_count, edges.iter().map(|edge| edge.1));
        graph::check_degrees(
            &hole_degrees,
            |_, degree| degree <= 1,
            |hole, degree| format!("hole {hole} holds {degree} pigeons"),
        )?;
        graph::check_degrees(
            &pigeon_degrees,
            |_, degree| degree >= 1,
            |pigeon, _| format!("pigeon {pigeon} is in no hole"),
        )
    }
}

impl Algorithms for Pigeons {
    fn explain(&self) -> Result<Explanation, ExplainError> {
        let reason = format!(
            "Each hole takes at most one pigeon, so {} cannot take all {}.",
            format_count(self.hole_count, "hole"),
            self.pigeon_count()
        );
        Ok(Explanation::unsolvable("counting", vec![reason]))
    }
}
