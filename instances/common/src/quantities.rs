//! Parsers for durations, memory sizes and seed lists.

use std::time::Duration;

/// The maximum time limit, about thirty years.
const MAX_SECONDS: f64 = 1e9;
const MAX_SEEDS: usize = 100_000;

/// A malformed or out-of-range quantity.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct QuantityError(String);

/// Reads a positive number of seconds, or of the unit that follows it: `0.5`, `90s`, `10m`, `2h`.
///
/// # Errors
///
/// If `text` is malformed, or outside the range from 0.001 to 1e9 seconds.
pub fn parse_time(text: &str) -> Result<Duration, QuantityError> {
    let units = [
        ("", 1.0),
        ("s", 1.0),
        ("ms", 1e-3),
        ("m", 60.0),
        ("min", 60.0),
        ("h", 3600.0),
    ];
    let seconds =
        parse_with_unit(text, &units).filter(|seconds| (1e-3..=MAX_SECONDS).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| {
        QuantityError(format!(
            "`{text}` is not a time limit; write seconds from 0.001 to 1e9, as in 60, 0.5 or 10m"
        ))
    })
}

/// Parses a memory size to bytes. The default unit is MiB: `512`, `512M`, `1.5GiB`.
///
/// # Errors
///
/// If `text` is malformed, or less than 1 MiB.
pub fn parse_memory(text: &str) -> Result<u64, QuantityError> {
    let mebibyte = f64::from(1 << 20);
    let units = [
        ("", 1.0),
        ("k", 1.0 / 1024.0),
        ("m", 1.0),
        ("g", 1024.0),
        ("t", mebibyte),
    ];
    let lowercase = text.trim().to_lowercase();
    let number = match lowercase.strip_suffix("ib").or(lowercase.strip_suffix('b')) {
        Some(number) if number.ends_with(char::is_alphabetic) => number,
        _ => &lowercase,
    };
    let mebibytes = parse_with_unit(number, &units).filter(|amount| (1.0..1e12).contains(amount));
    mebibytes
        .map(|amount| (amount * mebibyte) as u64)
        .ok_or_else(|| {
            QuantityError(format!(
                "`{text}` is not a memory limit; write at least 1M, as in 512M or 8G"
            ))
        })
}

/// Reads seeds and inclusive ranges of seeds, separated by commas: `1,2,10..19`.
///
/// # Errors
///
/// If `text` is malformed, or specifies more than 100,000 seeds.
pub fn parse_seeds(text: &str) -> Result<Vec<u32>, QuantityError> {
    let mut seeds = Vec::new();
    for item in text.split(',') {
        let (first, last) = item.split_once("..").unwrap_or((item, item));
        match (first.trim().parse::<u32>(), last.trim().parse::<u32>()) {
            (Ok(first), Ok(last)) if first <= last => {
                seeds.extend((first..=last).take(MAX_SEEDS + 1))
            }
            _ => {
                return Err(QuantityError(format!(
                    "`{item}` is not a seed or a range of seeds; write, for example, 1,2,10..19"
                )));
            }
        }
        if seeds.len() > MAX_SEEDS {
            return Err(QuantityError(format!(
                "`{text}` names more than {MAX_SEEDS} seeds"
            )));
        }
    }
    Ok(seeds)
}

fn parse_with_unit(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let text = text.trim();
    let number = text.trim_end_matches(char::is_alphabetic);
    let (_, factor) = units
        .iter()
        .find(|(unit, _)| unit.eq_ignore_ascii_case(&text[number.len()..]))?;
    Some(number.trim().parse::<f64>().ok()? * factor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_parsed() {
        assert_eq!(parse_time("0.25").unwrap(), Duration::from_millis(250));
        assert_eq!(parse_time(" 2 H").unwrap(), Duration::from_secs(7200));
        assert_eq!(parse_memory("64").unwrap(), 67_108_864);
        assert_eq!(parse_memory("1.5 GiB").unwrap(), 1_610_612_736);
        assert_eq!(parse_seeds("7, 1..3").unwrap(), [7, 1, 2, 3]);
    }

    #[test]
    fn invalid_quantities_are_rejected() {
        for text in ["", "0", "-1", "nan", "inf", "1e300", "1,5", "3 days", "64b"] {
            assert!(parse_time(text).is_err(), "{text}");
            assert!(parse_memory(text).is_err(), "{text}");
        }
        for text in ["", "3..1", "-1", "0..4294967295"] {
            assert!(parse_seeds(text).is_err(), "{text}");
        }
    }
}
