//! Splits a spec into family, size and keys, without interpreting the values.

use toughnut_common::quote_input;

use super::error::SpecProblem::{self, Invalid};
use super::key::SpecKey;
use crate::notation::{Drawing, TextError};

/// The syntax of one family's specs.
#[derive(Debug)]
pub(crate) struct FamilySyntax {
    pub name: &'static str,
    pub example: &'static str,
    /// The accepted keys, in canonical order.
    pub keys: Vec<SpecKey>,
    /// Parses the contents of `file=`.
    pub parse_drawing: fn(&str) -> Result<Drawing, TextError>,
}

impl FamilySyntax {
    /// Creates a syntax whose family name is the prefix of `example` before the colon.
    pub fn new(example: &'static str, keys: impl Into<Vec<SpecKey>>) -> Self {
        Self {
            name: example.split(':').next().unwrap_or(example),
            example,
            keys: keys.into(),
            parse_drawing: Drawing::parse_board,
        }
    }

    pub fn get_default(&self, name: &str) -> Option<&'static str> {
        self.keys.iter().find(|key| key.name == name)?.default()
    }

    pub fn key_names(&self) -> Vec<&'static str> {
        self.keys.iter().map(|key| key.name).collect()
    }
}

#[derive(Debug, Clone)]
pub(crate) struct SpecFields {
    pub syntax: &'static FamilySyntax,
    /// The unparsed side lengths. Empty if the spec has no size.
    pub sides: Vec<String>,
    pub keys: Vec<(&'static SpecKey, String)>,
}

impl SpecFields {
    /// Parses `rest`, the spec text after the family name and colon.
    pub fn parse(syntax: &'static FamilySyntax, rest: &str) -> Result<Self, SpecProblem> {
        let mut fields = Self {
            syntax,
            sides: Vec::new(),
            keys: Vec::new(),
        };
        for (position, token) in rest.split(',').enumerate() {
            match (token.split_once('='), fields.keys.last_mut()) {
                (Some((key, value)), _) => fields.add_key(key.trim(), value)?,
                (None, _) if token.trim().is_empty() => {}
                (None, _) if position == 0 => fields.sides = split_sides(token),
                (None, Some((SpecKey { name: "file", .. }, path))) => {
                    *path = format!("{path},{token}")
                }
                (None, Some((SpecKey { name: "remove", .. }, _))) => {
                    return Err(Invalid(
                        "join the removed squares with `+`, as in remove=a1+b1".into(),
                    ));
                }
                (None, _) => {
                    return Err(Invalid(format!(
                        "{} is not of the form key=value; the keys are {}",
                        quote_input(token),
                        syntax.key_names().join(", ")
                    )));
                }
            }
        }
        Ok(fields)
    }

    fn add_key(&mut self, input: &str, value: &str) -> Result<(), SpecProblem> {
        let FamilySyntax { name, keys, .. } = self.syntax;
        let key_name = input.to_lowercase().replace('_', "-");
        let Some(key) = keys.iter().find(|key| key.name == key_name) else {
            return Err(SpecProblem::unknown(
                format!("{name} key"),
                input,
                self.syntax.key_names(),
            ));
        };
        if self.get(key.name).is_some() {
            return Err(Invalid(format!("{key_name}= is specified twice")));
        }
        if value.trim().is_empty() {
            return Err(Invalid(format!("{key_name}= has no value")));
        }
        self.keys.push((key, value.into()));
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let entry = self
            .keys
            .iter()
            .find(|(candidate, _)| candidate.name == key);
        entry.map(|(_, value)| value.trim())
    }
}

/// Splits a size such as `8x13` into its side lengths.
pub(crate) fn split_sides(text: &str) -> Vec<String> {
    text.split(['x', 'X', '×'])
        .map(|side| side.trim().into())
        .collect()
}

/// Parses a non-negative integer. `subject` names the value in error messages.
pub(super) fn parse_number(subject: &str, text: &str) -> Result<u64, SpecProblem> {
    let text = text.trim();
    text.parse().map_err(|_| {
        let is_digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        Invalid(match quote_input(text) {
            text if is_digits => format!("{subject} {text} is too large"),
            text => format!("{subject} must be a non-negative integer, got {text}"),
        })
    })
}

/// Parses a count, saturating at `usize::MAX`, which exceeds every limit.
pub(crate) fn parse_count(subject: &str, text: &str) -> Result<usize, SpecProblem> {
    Ok(usize::try_from(parse_number(subject, text)?).unwrap_or(usize::MAX))
}
