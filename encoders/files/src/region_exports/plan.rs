//! Parses a planner's output for a region's PDDL problem.

use toughnut_common::quote_input;

use toughnut_puzzles::{Solution, Square, TextError};

/// The dominoes that a plan places, in order.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DominoPlan {
    /// The two squares of each domino.
    pub dominoes: Vec<[Square; 2]>,
}

impl DominoPlan {
    /// Whether `line` is a `lay` action, which identifies the text as a plan.
    pub fn is_step_line(line: &str) -> bool {
        tokenize(line).next().is_some_and(is_lay_action)
    }

    /// Reads a step from each line: `(lay r1c1 r1c2)`, in any case. The parentheses may be missing,
    /// a number or a time may precede the step as in `step 3:` or `0.001:`, and a duration may
    /// follow it as in `[1]`. A comment begins with `;`.
    ///
    /// # Errors
    /// A line is neither a step nor a comment.
    pub fn parse(text: &str) -> Result<Self, TextError> {
        let mut dominoes = Vec::new();
        for (text, line) in text.split('\n').zip(1..) {
            for segment in text.split('\r') {
                dominoes.extend(parse_step(segment).map_err(|reason| TextError::Line {
                    line,
                    problem: reason,
                })?);
            }
        }
        Ok(Self { dominoes })
    }

    /// Converts the plan to a candidate tiling for [`Puzzle::validate`](toughnut_puzzles::Puzzle::validate).
    pub fn to_tiling(&self) -> Solution {
        Solution::Tiling(self.dominoes.iter().map(|pair| pair.to_vec()).collect())
    }
}

fn is_lay_action(token: &str) -> bool {
    token.eq_ignore_ascii_case("lay")
}

/// Splits the action on `line` into tokens, omitting its comment, step number and duration.
fn tokenize(line: &str) -> impl Iterator<Item = &str> {
    let line = line.split(';').next().unwrap_or_default().trim();
    let is_number = |label: &str| {
        let digits = label.to_ascii_lowercase().replacen("step", "", 1);
        digits.trim().parse::<f64>().is_ok()
    };
    let action = match line.split_once(':') {
        Some((label, action)) if is_number(label) => action,
        _ => line,
    };
    let action = match action.rsplit_once('[') {
        Some((action, duration)) if duration.ends_with(']') => action,
        _ => action,
    };
    action
        .split(|character: char| character.is_whitespace() || "(),".contains(character))
        .filter(|token| !token.is_empty())
}

fn parse_step(line: &str) -> Result<Option<[Square; 2]>, String> {
    match tokenize(line).take(4).collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [action, first, second] if is_lay_action(action) => {
            Ok(Some([parse_square(first)?, parse_square(second)?]))
        }
        _ => Err(format!(
            "{} is not a step; expected one action per line, such as (lay r1c1 r1c2)",
            quote_input(line.trim())
        )),
    }
}

fn parse_square(token: &str) -> Result<Square, String> {
    let parse_index = |digits: &str| digits.parse::<usize>().ok()?.checked_sub(1);
    let parse_coordinates = || {
        let (row, col) = token.strip_prefix(['r', 'R'])?.split_once(['c', 'C'])?;
        Some(Square::new(parse_index(row)?, parse_index(col)?))
    };
    parse_coordinates()
        .ok_or_else(|| format!("{} is not a square such as r1c2", quote_input(token)))
}
