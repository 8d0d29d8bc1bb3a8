//! A variable for each square's coin, and a parity constraint for each square that is not free.

use std::sync::Arc;

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};
use toughnut_lowering::estimate_cardinality;
use toughnut_puzzles::{Coins, Colour, EncodingOptions, OddColour, Solution, Square};

use super::encoder::{Encode, Goal, PuzzleEncoder, to_variable};
use crate::limit::TooLarge;
use crate::variable_role::VariableRole;

#[derive(Debug)]
struct CoinEncoder(Coins);

impl Encode for Coins {
    fn create_encoder(
        &self,
        options: EncodingOptions,
        _: Goal,
    ) -> Result<Arc<dyn PuzzleEncoder>, TooLarge> {
        let squares = self.region().area();
        let bounds = [self.min_coins(), self.max_coins()].into_iter().flatten();
        let cardinality_sizes =
            bounds.map(|limit| estimate_cardinality(squares, limit, options.cardinality));
        TooLarge::check_clause_count(12.0 * squares as f64 + cardinality_sizes.sum::<f64>())?;
        Ok(Arc::new(CoinEncoder(self.clone())))
    }
}

impl CoinEncoder {
    fn coin_literal(&self, square: Square) -> Lit {
        to_variable(self.0.region().size().index(square))
    }

    /// With `odd=either`, the variable that is true when black is the odd colour.
    fn odd_colour_literal(&self) -> Option<Lit> {
        (self.0.odd() == OddColour::Either).then(|| to_variable(self.0.region().size().area()))
    }
}

impl PuzzleEncoder for CoinEncoder {
    fn variable_count(&self) -> usize {
        self.0.region().size().area() + usize::from(self.odd_colour_literal().is_some())
    }

    fn unconstrained_count(&self) -> usize {
        let region = self.0.region();
        let is_unconstrained = |&coin: &Square| {
            region
                .neighbours(coin)
                .all(|s| self.0.needs_odd(s).is_none())
        };
        region.squares().filter(is_unconstrained).count()
            + usize::from(self.odd_colour_literal().is_some())
    }

    fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_> {
        let colour_role = self
            .odd_colour_literal()
            .map(|_| VariableRole::Other("black is odd".into()));
        Box::new(
            self.0
                .region()
                .size()
                .squares()
                .map(VariableRole::Coin)
                .chain(colour_role),
        )
    }

    fn emit_square(&self, square: Square, out: &mut dyn ConstraintSink) {
        let region = self.0.region();
        if !region.contains(square) {
            out.add(Constraint::Clause(&[-self.coin_literal(square)]));
        } else if let Some(is_odd) = self.0.needs_odd(square) {
            let coins = region
                .neighbours(square)
                .map(|other| self.coin_literal(other));
            let row: Vec<_> = coins.chain(self.odd_colour_literal()).collect();
            out.add(Constraint::parity(&row, is_odd));
        }
    }

    /// The coins on the two colours are independent, so separate counters turn one search over
    /// n solutions into two searches over √n.
    fn emit_global(&self, out: &mut dyn ConstraintSink) {
        if self.0.min_coins().or(self.0.max_coins()).is_none() {
            return;
        }
        let [black, red] = Colour::BOTH.map(|colour| -> Vec<_> {
            let squares = self.0.region().squares().filter(|s| s.colour() == colour);
            squares.map(|square| self.coin_literal(square)).collect()
        });
        if let Some(limit) = self.0.min_coins() {
            out.add(Constraint::AtLeast(limit, &[&black, &red]));
        }
        if let Some(limit) = self.0.max_coins() {
            out.add(Constraint::AtMost(limit, &[&black, &red]));
        }
    }

    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Solution {
        let squares = self.0.region().size().squares();
        Solution::Coins(
            squares
                .filter(|&square| is_true(self.coin_literal(square)))
                .collect(),
        )
    }
}
