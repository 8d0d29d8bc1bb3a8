//! Parses the values of a spec's keys, and records the canonical text of each.

use std::sync::Arc;

use toughnut_common::choices::list_user_encoders;
use toughnut_common::quote_input;

use super::error::SpecProblem::{self, Invalid};
use super::fields::{self, SpecFields};
use super::key::ChoiceKey;
use crate::notation::Drawing;
use crate::{Size, Square};

pub(crate) struct SpecValues<'a> {
    fields: &'a SpecFields,
    /// The board that was read from `file=`. All the instances of a range share it.
    pub drawing: Option<Arc<Drawing>>,
    /// The keys that differ from their defaults.
    canonical_keys: Vec<(&'static str, String)>,
    /// Whether any key parsed so far depends on `seed=`.
    pub is_seeded: bool,
}

impl<'a> SpecValues<'a> {
    pub fn new(fields: &'a SpecFields, drawing: Option<Arc<Drawing>>) -> Self {
        let file = fields.get("file").map(|path| ("file", path.to_owned()));
        Self {
            fields,
            drawing,
            canonical_keys: file.into_iter().collect(),
            is_seeded: false,
        }
    }

    /// The unparsed value of `key`.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.fields.get(key)
    }

    /// Records `text` as the canonical value of `key`.
    pub fn set_canonical(&mut self, key: &'static str, text: String) {
        self.canonical_keys.push((key, text));
    }

    pub fn parse_choice<T: Copy>(&mut self, key: &ChoiceKey<T>) -> Result<T, SpecProblem> {
        let default = self
            .fields
            .syntax
            .get_default(key.name)
            .unwrap_or(key.values[0].0);
        let input = self.get(key.name).unwrap_or(default);
        let matches_input = |(name, _): &&(&str, T)| name.eq_ignore_ascii_case(input);
        let &(name, value) = key.values.iter().find(matches_input).ok_or_else(|| {
            SpecProblem::unknown(format!("{}= value", key.name), input, key.names())
        })?;
        if name != default {
            self.set_canonical(key.name, name.into());
        }
        Ok(value)
    }

    /// Parses a choice whose value may also name a user-defined encoder.
    pub fn parse_encoding<T: Copy>(
        &mut self,
        choice: &ChoiceKey<T>,
        from_user_name: fn(&'static str) -> T,
    ) -> Result<T, SpecProblem> {
        let input = self.get(choice.name).unwrap_or_default();
        let Some(name) = list_user_encoders()
            .into_iter()
            .find(|name| name.eq_ignore_ascii_case(input))
        else {
            return self.parse_choice(choice);
        };
        self.set_canonical(choice.name, name.into());
        Ok(from_user_name(name))
    }

    pub fn parse_number(&mut self, key: &'static str) -> Result<Option<u64>, SpecProblem> {
        let Some(input) = self.get(key) else {
            return Ok(None);
        };
        let number = fields::parse_number(&format!("{key}="), input)?;
        self.set_canonical(key, number.to_string());
        Ok(Some(number))
    }

    pub fn parse_count(&mut self, key: &'static str) -> Result<Option<usize>, SpecProblem> {
        let number = self.parse_number(key)?;
        Ok(number.map(|number| usize::try_from(number).unwrap_or(usize::MAX)))
    }

    /// Parses the size of a random sample, and marks the spec as seeded if `key` is set.
    pub fn parse_seeded_count(&mut self, key: &'static str) -> Result<Option<usize>, SpecProblem> {
        self.is_seeded |= self.get(key).is_some();
        self.parse_count(key)
    }

    pub fn parse_seed(&mut self) -> Result<u64, SpecProblem> {
        Ok(self.parse_number("seed")?.unwrap_or(0))
    }

    pub fn parse_squares(
        &mut self,
        key: &'static str,
        size: Size,
    ) -> Result<Vec<Square>, SpecProblem> {
        let Some(input) = self.get(key) else {
            return Ok(Vec::new());
        };
        let names: Vec<_> = input
            .split('+')
            .map(|name| name.trim().to_lowercase())
            .collect();
        self.set_canonical(key, names.join("+"));
        names.iter().map(|name| parse_square(name, size)).collect()
    }

    /// Returns the side lengths, of which there must be from 1 to `max_sides`.
    pub fn get_sides(&self, max_sides: usize) -> Result<&'a [String], SpecProblem> {
        let SpecFields { syntax, sides, .. } = self.fields;
        let (name, example) = (syntax.name, syntax.example);
        Err(Invalid(match sides.len() {
            0 => format!("the size is missing, as in {example}"),
            len if len <= max_sides => return Ok(sides),
            _ if max_sides == 1 => format!("the size of {name} is one number, as in {example}"),
            len => format!("a {name} size has at most {max_sides} sides, not {len}"),
        }))
    }

    /// The canonical text of the whole spec.
    pub fn format_spec(&self, size: &str) -> String {
        let SpecFields { syntax, sides, .. } = self.fields;
        let size = (!sides.is_empty()).then(|| size.to_owned());
        let keys = syntax.keys.iter().filter_map(|key| {
            let (name, value) = self
                .canonical_keys
                .iter()
                .find(|(name, _)| *name == key.name)?;
            Some(format!("{name}={value}"))
        });
        let parts: Vec<_> = size.into_iter().chain(keys).collect();
        format!("{}:{}", syntax.name, parts.join(","))
    }
}

/// Parses a square: `r3c4`, `r3c4l2` or `d6`.
fn parse_square(name: &str, size: Size) -> Result<Square, SpecProblem> {
    let parse_index = |digits: &str| {
        let is_digits = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        // Zero and overflow both map to an out-of-bounds index.
        is_digits.then(|| {
            digits
                .parse::<usize>()
                .map_or(usize::MAX, |n| n.wrapping_sub(1))
        })
    };
    let parse_numeric_square = || {
        let (row, rest) = name.strip_prefix('r')?.split_once('c')?;
        let (col, layer) = rest.split_once('l').unwrap_or((rest, "1"));
        Some(Square::from_coordinates([
            parse_index(row)?,
            parse_index(col)?,
            parse_index(layer)?,
        ]))
    };
    let parse_algebraic_square = || {
        let file = name.bytes().next().filter(u8::is_ascii_lowercase)?;
        let row = (size.rows - 1).checked_sub(parse_index(&name[1..])?);
        Some(Square::new(
            row.unwrap_or(usize::MAX),
            usize::from(file - b'a'),
        ))
    };
    match parse_numeric_square().or_else(parse_algebraic_square) {
        Some(square) if size.contains(square) => Ok(square),
        Some(_) => Err(Invalid(format!(
            "the square {} is off the {size} board",
            quote_input(name)
        ))),
        None => Err(Invalid(format!(
            "{} is not a square; write r3c4, or d6 as in chess",
            quote_input(name)
        ))),
    }
}
