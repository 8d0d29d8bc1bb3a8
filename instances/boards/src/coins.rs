//! The definition of a coin problem.

use std::fmt;
use std::ops::RangeInclusive;

use toughnut_common::Random;

use crate::{Colour, Region, RuleViolation, Square};

/// The colour whose squares need an odd number of neighbouring coins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum OddColour {
    /// Red squares need an odd number, black ones an even number.
    Red,
    /// Black squares need an odd number, red ones an even number.
    Black,
    /// Each solution may use either colour as the odd one.
    Either,
}

impl OddColour {
    /// The colours that a solution may choose as the odd one.
    pub fn colours(self) -> &'static [Colour] {
        match self {
            Self::Red => &[Colour::Red],
            Self::Black => &[Colour::Black],
            Self::Either => &[Colour::Red, Colour::Black],
        }
    }
}

impl fmt::Display for OddColour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.colours() {
            [colour] => colour.fmt(f),
            _ => f.write_str("either"),
        }
    }
}

/// The parameters of a coin problem, other than its region.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CoinRules {
    /// The colour with odd parity.
    pub odd: OddColour,
    /// The lower bound on the number of coins.
    pub min_coins: Option<usize>,
    /// The upper bound on the number of coins.
    pub max_coins: Option<usize>,
    /// The number of random squares with no parity constraint.
    pub free_count: usize,
    /// The number of random coins from which the parities are derived.
    pub planted_count: Option<usize>,
    /// The seed for sampling the free squares and the planted coins.
    pub seed: u64,
}

/// A coin problem on a region. A square's parity counts only the coins on its neighbours.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Coins {
    region: Region,
    rules: CoinRules,
    /// [`needs_odd`](Self::needs_odd) in row-major order. Empty if the colours determine it.
    parities: Vec<Option<bool>>,
    planted_coins: Option<Vec<Square>>,
}

impl Coins {
    /// Samples the free squares and the planted coins that `rules` specify.
    pub fn new(region: Region, rules: CoinRules) -> Self {
        let sample_squares = |count, purpose| {
            region.sample_squares(count, &mut Random::new(rules.seed, purpose), |_| true)
        };
        let (free_squares, planted_coins) = (
            sample_squares(rules.free_count, "free"),
            rules
                .planted_count
                .map(|count| sample_squares(count, "plant")),
        );
        let mut puzzle = Self {
            region,
            rules,
            parities: Vec::new(),
            planted_coins,
        };
        if rules.free_count > 0 || rules.planted_count.is_some() {
            let size = puzzle.region.size();
            let mut parities: Vec<_> = size.squares().map(|s| puzzle.needs_odd(s)).collect();
            if let Some(coins) = &mut puzzle.planted_coins {
                coins.sort_unstable();
                parities
                    .iter_mut()
                    .flatten()
                    .for_each(|is_odd| *is_odd = false);
                for square in coins
                    .iter()
                    .flat_map(|&coin| puzzle.region.neighbours(coin))
                {
                    parities[size.index(square)]
                        .iter_mut()
                        .for_each(|is_odd| *is_odd ^= true);
                }
            }
            free_squares
                .iter()
                .for_each(|&square| parities[size.index(square)] = None);
            puzzle.parities = parities;
        }
        puzzle
    }

    /// The board.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The colour with odd parity, unless the coins are [`planted`](Self::planted_coins).
    pub fn odd(&self) -> OddColour {
        self.rules.odd
    }

    /// The lower bound on the number of coins.
    pub fn min_coins(&self) -> Option<usize> {
        self.rules.min_coins
    }

    /// The upper bound on the number of coins.
    pub fn max_coins(&self) -> Option<usize> {
        self.rules.max_coins
    }

    /// Whether `square` needs an odd number of neighbouring coins; `None` for a free or removed
    /// square. With `OddColour::Either`, returns the parity of the red-odd case, which the
    /// black-odd case negates.
    #[inline]
    pub fn needs_odd(&self, square: Square) -> Option<bool> {
        if !self.region.contains(square) {
            return None;
        }
        let colour_parity = Some(square.colour() == self.rules.odd.colours()[0]);
        let stored_parity = self.parities.get(self.region.size().index(square));
        stored_parity.copied().unwrap_or(colour_parity)
    }

    /// The coins from which `plant=` derived the parities.
    pub fn planted_coins(&self) -> Option<&[Square]> {
        self.planted_coins.as_deref()
    }

    /// Whether the board is a full non-periodic rectangle whose parities follow the colours.
    pub fn is_plain_rectangle(&self) -> bool {
        self.region.is_box() && self.parities.is_empty()
    }

    /// The `is_swapped` flag of each allowed parity assignment; `true` exchanges odd and even. No
    /// placement satisfies two assignments.
    pub fn parity_cases(&self) -> &'static [bool] {
        match self.rules.odd {
            OddColour::Either if self.rules.free_count < self.region.area() => &[false, true],
            _ => &[false],
        }
    }

    /// The numbers of coins that the bounds allow.
    pub fn allowed_range(&self) -> RangeInclusive<usize> {
        self.rules.min_coins.unwrap_or(0)..=self.rules.max_coins.unwrap_or(usize::MAX)
    }

    /// Labels the squares for each parity case: 0 if even, 1 if odd, 2 if free or removed.
    pub fn parity_labels(&self) -> Vec<Vec<u32>> {
        let label_case = |&is_swapped: &bool| {
            let get_label = |square| {
                self.needs_odd(square)
                    .map_or(2, |is_odd| u32::from(is_odd != is_swapped))
            };
            self.region.size().squares().map(get_label).collect()
        };
        self.parity_cases().iter().map(label_case).collect()
    }

    /// Validates the placement `coins` against the parity constraints and the bounds.
    ///
    /// # Errors
    /// The first violated rule.
    pub fn check_placement(&self, coins: &[Square]) -> Result<(), RuleViolation> {
        let size = self.region.size();
        let mut has_coin = vec![false; size.area()];
        for &coin in coins {
            if !self.region.contains(coin) {
                return Err(RuleViolation::OffBoard(coin));
            }
            if std::mem::replace(&mut has_coin[size.index(coin)], true) {
                return Err(RuleViolation::DuplicateCoin(coin));
            }
        }
        let count_adjacent = |square| {
            self.region
                .neighbours(square)
                .filter(|&s| has_coin[size.index(s)])
                .count()
        };
        let find_violations = |is_swapped: bool| {
            let is_violated = move |&square: &Square| {
                let is_odd = self.needs_odd(square);
                is_odd.is_some_and(|is_odd| {
                    (count_adjacent(square) % 2 == 1) != (is_odd != is_swapped)
                })
            };
            self.region.squares().filter(is_violated)
        };
        // Under `odd=either`, report the choice of odd colour with fewer violations.
        let is_swapped = self.parity_cases().len() == 2
            && find_violations(true).count() < find_violations(false).count();
        if let Some(square) = find_violations(is_swapped).next() {
            return Err(RuleViolation::Parity {
                square,
                coins: count_adjacent(square),
            });
        }
        let coin_count = coins.len();
        match (self.rules.min_coins, self.rules.max_coins) {
            (Some(limit), _) if coin_count < limit => Err(RuleViolation::TooFewCoins {
                coins: coin_count,
                limit,
            }),
            (_, Some(limit)) if coin_count > limit => Err(RuleViolation::TooManyCoins {
                coins: coin_count,
                limit,
            }),
            _ => Ok(()),
        }
    }
}
