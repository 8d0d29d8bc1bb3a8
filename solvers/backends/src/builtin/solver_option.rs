//! The options of a linked solver.

use std::str::FromStr;

use toughnut_common::suggest_name;

use crate::Error;

/// One option of a solver, given as `--name=value` or `--name`.
pub struct SolverOption<'a> {
    solver: &'static str,
    text: &'a str,
    pub name: &'a str,
    pub value: Option<&'a str>,
}

impl<'a> SolverOption<'a> {
    pub fn new(solver: &'static str, text: &'a str) -> Self {
        let option_text = text.trim_start_matches('-');
        let (name, value) = option_text
            .split_once('=')
            .map_or((option_text, None), |(name, value)| (name, Some(value)));
        Self {
            solver,
            text,
            name,
            value,
        }
    }

    pub fn build_option_error(&self, reason: impl Into<String>) -> Error {
        Error::Option {
            solver: self.solver,
            option: self.text.to_owned(),
            reason: reason.into(),
        }
    }

    pub fn build_unknown_error(&self, known_names: &[&str]) -> Error {
        self.build_option_error(format!(
            "no such option; {}",
            suggest_name(self.name, known_names.iter().copied())
        ))
    }

    /// The name and the value as CaDiCaL and Kissat read them: `--name` is 1, and `--no-name` is 0.
    pub fn parse_integer(&self) -> Result<(&'a str, i32), Error> {
        Ok(match (self.name.strip_prefix("no-"), self.value) {
            (Some(name), None) => (name, 0),
            (_, None | Some("true")) => (self.name, 1),
            (_, Some("false")) => (self.name, 0),
            _ => (self.name, self.parse_number()?),
        })
    }

    pub fn parse_number<T: FromStr>(&self) -> Result<T, Error> {
        let number = self.value.and_then(|value| value.parse().ok());
        number.ok_or_else(|| {
            self.build_option_error(format!(
                "write --{}=NUMBER, with a number in range",
                self.name
            ))
        })
    }
}
