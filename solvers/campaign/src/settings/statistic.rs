//! A user-defined statistic that is extracted from a solver's output: `NAME=REGEX`.

use std::str::FromStr;

use regex_lite::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};
use toughnut_common::quote_input;

use crate::Error;

/// The maximum character count of a non-numeric value.
const MAX_TEXT_LENGTH: usize = 200;

/// A named value in a solver's output: the first group of the last match of a regular expression,
/// or the entire match if there is no group. `^` and `$` match at each line.
///
/// ```
/// let restarts: toughnut_campaign::Statistic = r"restarts=^c restarts: *(\d+)".parse()?;
/// assert_eq!(restarts.name(), "restarts");
/// # Ok::<(), toughnut_campaign::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Statistic {
    name: String,
    pattern: Regex,
}

impl Statistic {
    /// The key under `statistics` in a record.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns a JSON number if the matched text is numeric, and otherwise a string.
    pub(crate) fn extract_value(&self, output: &str) -> Option<Value> {
        let captures = self.pattern.captures_iter(output).last()?;
        let group = captures.iter().skip(1).flatten().next();
        let text = group.or(captures.get(0))?.as_str().trim();
        let number = text.parse::<i128>().ok().and_then(Number::from_i128);
        let number = number.or_else(|| Number::from_f64(text.parse().ok()?));
        Some(number.map_or_else(
            || {
                text.chars()
                    .take(MAX_TEXT_LENGTH)
                    .collect::<String>()
                    .into()
            },
            Value::Number,
        ))
    }
}

impl FromStr for Statistic {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let create_error = |reason: String| {
            Error::Setting(format!("the statistic {} {reason}", quote_input(text)))
        };
        let parts = text
            .split_once('=')
            .map(|(name, pattern)| (name.trim(), pattern));
        let Some((name, pattern)) =
            parts.filter(|(name, pattern)| !name.is_empty() && !pattern.is_empty())
        else {
            return Err(create_error(
                r"is not NAME=REGEX, as in 'restarts=restarts: *(\d+)'".to_owned(),
            ));
        };
        let pattern = RegexBuilder::new(pattern)
            .multi_line(true)
            .crlf(true)
            .build();
        Ok(Self {
            name: name.to_owned(),
            pattern: pattern.map_err(|error| {
                create_error(format!("has an invalid regular expression: {error}"))
            })?,
        })
    }
}

impl TryFrom<String> for Statistic {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Statistic> for String {
    fn from(statistic: Statistic) -> Self {
        format!("{}={}", statistic.name, statistic.pattern)
    }
}

impl PartialEq for Statistic {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.pattern.as_str() == other.pattern.as_str()
    }
}

impl Eq for Statistic {}
