//! `coins:` specs.

use toughnut_boards::{CoinRules, Coins, OddColour};
use toughnut_combinatorial::{Extremes, exceeds_count_limit, find_extremes};
use toughnut_common::{format_count, quote_input};

use crate::SpecProblem::{self, Invalid};
use crate::syntax::{
    self, BoardBuilder, ChoiceKey, Family, FamilySyntax, PuzzleBuilder, SpecKey, SpecValues,
};
use crate::syntax::{CARD, CUT, FILE, HOLES, ORDER, REMOVE, SEED, SHUFFLE, SYMMETRY, WRAP, XOR};

const ODD: ChoiceKey<OddColour> = ChoiceKey {
    name: "odd",
    values: &[
        ("red", OddColour::Red),
        ("black", OddColour::Black),
        ("either", OddColour::Either),
    ],
};

pub(crate) fn create_family<P: From<Coins>>() -> Family<P> {
    let keys = [
        FILE,
        WRAP.to_key(),
        REMOVE,
        HOLES,
        ODD.to_key(),
        SpecKey::number("free"),
        SpecKey::number("plant"),
        SpecKey::number("at-least"),
        SpecKey::number("at-most"),
        CARD.to_key(),
        XOR.to_key(),
        CUT,
        ORDER.to_key(),
        SYMMETRY.to_key(),
        SEED,
        SHUFFLE,
    ];
    let syntax = FamilySyntax::new("coins:8x13", keys);
    Family { syntax, parse_spec }
}

fn parse_spec<P: From<Coins>>(values: &mut SpecValues) -> Result<PuzzleBuilder<P>, SpecProblem> {
    let board = BoardBuilder::from_values(values, 2)?;
    let mut parse_count = |key| match values.parse_seeded_count(key)? {
        Some(count) if count > board.area() => Err(Invalid(format!(
            "{key}={count} exceeds the board's {}",
            format_count(board.area(), "square")
        ))),
        count => Ok(count),
    };
    let mut rules = CoinRules {
        free_count: parse_count("free")?.unwrap_or(0),
        planted_count: parse_count("plant")?,
        odd: values.parse_choice(&ODD)?,
        seed: values.parse_seed()?,
        min_coins: None,
        max_coins: None,
    };
    if rules.planted_count.is_some() && values.get("odd").is_some() {
        return Err(Invalid(
            "plant= determines each square's parity, so odd= does not apply".into(),
        ));
    }
    let (unbounded_rules, mut extremes) = (rules, None);
    let mut get_extremes = || {
        *extremes.get_or_insert_with(|| {
            let region = board.build();
            let is_rectangle = region.is_box()
                && unbounded_rules.free_count == 0
                && unbounded_rules.planted_count.is_none();
            match !is_rectangle && exceeds_count_limit(&region, unbounded_rules.free_count) {
                true => Extremes::LimitExceeded,
                false => find_extremes(&Coins::new(region, unbounded_rules)),
            }
        })
    };
    rules.min_coins = parse_bound(values, "at-least", &mut get_extremes)?;
    rules.max_coins = parse_bound(values, "at-most", &mut get_extremes)?;
    if let (Some(min_coins), Some(max_coins)) = (rules.min_coins, rules.max_coins)
        && min_coins > max_coins
    {
        return Err(Invalid(format!(
            "at-least={min_coins} exceeds at-most={max_coins}"
        )));
    }
    Ok(PuzzleBuilder {
        has_bound: rules.min_coins.or(rules.max_coins).is_some(),
        ..PuzzleBuilder::new(board.size, move || Coins::new(board.build(), rules))
    })
}

/// Parses the value of `key`: an integer, or `min` or `max` with an offset such as `-1`.
fn parse_bound(
    values: &mut SpecValues,
    key: &'static str,
    get_extremes: &mut impl FnMut() -> Extremes,
) -> Result<Option<usize>, SpecProblem> {
    let input = values.get(key).unwrap_or_default().to_lowercase();
    if !input.starts_with(char::is_alphabetic) {
        return values.parse_count(key);
    }
    let create_syntax_error = || {
        Invalid(format!(
            "{key}= must be a non-negative integer, or min or max with an offset as in min-1, and is {}",
            quote_input(&input)
        ))
    };
    let (extreme, rest) = input.split_at_checked(3).ok_or_else(create_syntax_error)?;
    let (sign, digits) = rest.trim().split_at_checked(1).unwrap_or(("+", rest));
    let offset = match (extreme, sign) {
        ("min" | "max", _) if rest.is_empty() => 0,
        ("min" | "max", "+" | "-") => {
            syntax::parse_count(&format!("the offset in {key}="), digits)?
        }
        _ => return Err(create_syntax_error()),
    };
    let text = match offset {
        0 => extreme.to_owned(),
        _ => format!("{extreme}{sign}{offset}"),
    };
    let create_bound_error =
        |cause: &str| Invalid(format!("cannot evaluate {key}={text}: {cause}"));
    let value = match get_extremes() {
        Extremes::Known { min, .. } if extreme == "min" => min,
        Extremes::Known { max, .. } => max,
        Extremes::None => return Err(create_bound_error("this board has no solution")),
        Extremes::LimitExceeded => {
            return Err(create_bound_error(
                "min and max are too expensive to compute; specify an integer",
            ));
        }
    };
    let bound = match sign {
        "-" => value.checked_sub(offset),
        _ => Some(value.saturating_add(offset)),
    };
    let bound = bound.ok_or_else(|| {
        create_bound_error(&format!(
            "{extreme} is {value}, and a bound cannot be negative"
        ))
    })?;
    values.set_canonical(key, text);
    Ok(Some(bound))
}
