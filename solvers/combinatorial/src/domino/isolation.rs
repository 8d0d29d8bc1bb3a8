//! The algorithm of Mulmuley, Vazirani and Vazirani (*Matching is as Easy as Matrix Inversion*).
//!
//! Each of the m domino placements gets a random weight w from 1 to 2m, and the entry ±2^w in
//! Tutte's matrix. By the isolating lemma, if there are tilings then with probability at least 1/2
//! exactly one has minimum weight. Its term of the Pfaffian is then the lowest power of two, and
//! cannot cancel. So the Pfaffian is not zero, and its lowest set bit is the tiling's weight.

use toughnut_boards::{Direction, Region, Solution, Square};
use toughnut_common::{Random, format_count};

use super::skew::SkewMatrix;
use crate::limits::{MAX_DETERMINANT_SQUARES, MAX_PLANNED_STEPS};
use crate::{ExplainError, Explanation};

const SIDES: [Direction; 2] = [Direction::Down, Direction::Right];
/// The minors shrink as dominoes are found, so extraction costs one determinant per this area.
const SQUARES_PER_DETERMINANT: usize = 10;

struct IsolationTrial<'a> {
    region: &'a Region,
    /// For each square in row-major order, the weights of the dominoes on its [`SIDES`].
    weights: Vec<[u32; 2]>,
}

impl<'a> IsolationTrial<'a> {
    fn new(region: &'a Region, max_weight: usize, random: &mut Random) -> Self {
        let sample_weights = |_| SIDES.map(|_| 1 + random.next_below(max_weight) as u32);
        let weights = (0..region.size().area()).map(sample_weights).collect();
        Self { region, weights }
    }

    fn weight(&self, square: Square, side: Direction) -> Option<u32> {
        let (first, side) = match SIDES.contains(&side) {
            true => (square, side),
            false => (self.region.neighbour(square, side)?, side.opposite()),
        };
        Some(self.weights[self.region.size().index(first)][usize::from(side == SIDES[1])])
    }

    fn build_matrix(&self, subregion: &Region) -> SkewMatrix {
        SkewMatrix::new(subregion, |square, side| {
            (false, self.weight(square, side).unwrap_or(0))
        })
    }

    /// The lowest set bit of the Pfaffian of `subregion`, unless the Pfaffian is zero.
    fn find_lowest_bit(&self, subregion: &Region) -> Option<u64> {
        self.build_matrix(subregion)
            .compute_pfaffian(|| false)?
            .trailing_zeros()
    }

    /// A domino is in the minimum-weight tiling exactly when its weight and the lowest bit of the
    /// minor without its squares sum to `total_weight`. The last choice for a square needs no
    /// minor.
    fn extract_tiling(&self, mut total_weight: u64) -> Option<Vec<Vec<Square>>> {
        let (mut residual_region, mut dominoes) = (self.region.clone(), Vec::new());
        for square in self.region.squares() {
            if !residual_region.contains(square) {
                continue;
            }
            let try_side = |side| {
                let (partner, mut minor) = (
                    residual_region.neighbour(square, side)?,
                    residual_region.clone(),
                );
                let remaining_weight =
                    total_weight.checked_sub(self.weight(square, side)?.into())?;
                minor.remove(square);
                minor.remove(partner);
                Some((partner, minor, remaining_weight))
            };
            let mut choices: Vec<_> = Direction::ALL.into_iter().filter_map(try_side).collect();
            let last_choice = choices.pop()?;
            let is_optimal = |(_, minor, remaining_weight): &(_, _, _)| {
                self.find_lowest_bit(minor) == Some(*remaining_weight)
            };
            let partner;
            (partner, residual_region, total_weight) =
                choices.into_iter().find(is_optimal).unwrap_or(last_choice);
            dominoes.push(vec![square, partner]);
        }
        (total_weight == 0).then_some(dominoes)
    }
}

/// Searches for a tiling in `trial_count` random trials, which `seed` determines.
///
/// # Errors
/// The argument does not apply to `region`, or exceeds one of the [`limits`](crate::limits).
pub fn isolate(region: &Region, seed: u64, trial_count: u8) -> Result<Explanation, ExplainError> {
    let create_limit_error = || {
        ExplainError::LimitExceeded(format!(
            "{} of a matrix for {} would exceed the limit of {MAX_PLANNED_STEPS:e} steps",
            format_count(trial_count, "exact determinant"),
            format_count(region.area(), "square")
        ))
    };
    if trial_count == 0 {
        return Err(ExplainError::NotApplicable(
            "trials must be at least 1".into(),
        ));
    } else if region.size().area() > MAX_DETERMINANT_SQUARES {
        return Err(create_limit_error());
    }
    let max_weight: usize = region.squares().map(|s| region.neighbours(s).count()).sum();
    let mut reasons = vec![format!(
        "After Mulmuley, Vazirani and Vazirani, each of the {} for a domino gets a random weight w from 1 to {max_weight} (seed {seed}), and the entry 2^w in Tutte's skew-symmetric matrix.",
        format_count(max_weight / 2, "place")
    )];
    let mut random = Random::new(seed, "isolation");
    let (mut steps_left, mut is_tileable) = (MAX_PLANNED_STEPS, false);
    for trial_number in 1..=trial_count {
        let trial = IsolationTrial::new(region, max_weight, &mut random);
        let steps = trial.build_matrix(region).estimate_steps();
        if trial_number == 1 && steps.saturating_mul(trial_count.into()) > MAX_PLANNED_STEPS {
            return Err(create_limit_error());
        }
        let Some(total_weight) = trial.find_lowest_bit(region) else {
            continue;
        };
        is_tileable = true;
        let minor_cost = region.area() / SQUARES_PER_DETERMINANT;
        let Some(remaining_steps) = steps_left.checked_sub(steps.saturating_mul(minor_cost as u64))
        else {
            break;
        };
        steps_left = remaining_steps;
        if let Some(dominoes) = trial.extract_tiling(total_weight) {
            reasons.push(format!(
                "In trial {trial_number} the determinant is an odd multiple of 2^{}, and its minors reveal a tiling of weight {total_weight} with {}.",
                2 * total_weight,
                format_count(dominoes.len(), "domino")
            ));
            reasons.push("The tiling is checked, so this answer cannot be wrong.".into());
            let tiling = Solution::Tiling(dominoes);
            return Ok(Explanation::solved("isolation", reasons, tiling));
        }
    }
    reasons.extend(match is_tileable {
        true => [
            "A determinant is not zero, and only a tiling gives it a term, so there is one.".into(),
            format!("None is shown: no trial isolated one whose minors take under {MAX_PLANNED_STEPS:e} steps."),
        ],
        false => [
            format!("The determinant is zero in {}.", format_count(trial_count, "independent trial")),
            format!("If there is a tiling, each trial isolates a lightest one with probability at least 1/2, and its determinant is then not zero. So a region with a tiling gives this result with probability at most 2^-{trial_count}. That is evidence, and no proof."),
        ],
    });
    Ok(Explanation {
        solvable: is_tileable.then_some(true),
        argument: "isolation",
        reasons,
        error_exponent: (!is_tileable).then_some(trial_count),
        ..Explanation::default()
    })
}
