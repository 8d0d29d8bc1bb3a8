//! Ranges such as `10..20/2` and lists such as `direct+tree`, which expand one spec into several.

use toughnut_common::choices::list_user_encoders;
use toughnut_common::quote_input;

use super::error::SpecProblem::{self, Invalid};
use super::fields::{SpecFields, parse_number};
use super::key::{SpecKey, ValueKind};
use crate::limits::MAX_INSTANCES;

/// The values over which one side length or key ranges.
enum ValueSeries {
    Range { first: u64, step: u64, len: u64 },
    List(Vec<String>),
}

impl ValueSeries {
    /// Returns `None` if `text` is a single value.
    fn parse(key: &SpecKey, text: &str) -> Result<Option<Self>, SpecProblem> {
        match &key.kind {
            ValueKind::Text(_) => Ok(None),
            ValueKind::Number => Self::parse_range(text),
            ValueKind::Parameter => match text.split_once("..") {
                Some((first, _)) if first.trim().parse::<u64>().is_ok() => Self::parse_range(text),
                _ => Ok(Some(Self::List(
                    text.split('+').map(str::to_owned).collect(),
                ))),
            },
            ValueKind::ChoiceKey(names) => {
                let takes_encoders = ["amo", "card", "pb"].contains(&key.name);
                let user_names = list_user_encoders().into_iter().filter(|_| takes_encoders);
                Ok(Self::parse_list(
                    &Vec::from_iter(names.iter().copied().chain(user_names)),
                    text,
                ))
            }
        }
    }

    /// Parses an inclusive range.
    fn parse_range(text: &str) -> Result<Option<Self>, SpecProblem> {
        let Some((first, rest)) = text.split_once("..") else {
            return Ok(None);
        };
        let (last, step) = rest.split_once('/').unwrap_or((rest, "1"));
        let first = parse_number("the start of a range", first)?;
        let last = parse_number("the end of a range", last)?;
        let step = parse_number("the step of a range", step)?;
        if step == 0 {
            return Err(Invalid("the step of a range must be at least 1".into()));
        }
        if last < first {
            return Err(Invalid(format!(
                "the range {} ends before its start",
                quote_input(text)
            )));
        }
        Ok(Some(Self::Range {
            first,
            step,
            len: ((last - first) / step).saturating_add(1),
        }))
    }

    fn parse_list(names: &[&str], text: &str) -> Option<Self> {
        let items = match text.trim() {
            keyword if keyword.eq_ignore_ascii_case("all") => names.to_vec(),
            list if list.contains('+') => list.split('+').collect(),
            _ => return None,
        };
        Some(Self::List(items.into_iter().map(str::to_owned).collect()))
    }

    fn len(&self) -> u64 {
        match self {
            Self::Range { len, .. } => *len,
            Self::List(items) => items.len() as u64,
        }
    }

    fn get(&self, index: u64) -> String {
        match self {
            Self::Range { first, step, .. } => (first + index * step).to_string(),
            Self::List(items) => items[index as usize].clone(),
        }
    }
}

/// The Cartesian product of a spec's ranges and lists. The last factor varies fastest.
pub(crate) struct Combinations {
    fields: SpecFields,
    /// One entry for each side length, followed by one for each key.
    series: Vec<Option<ValueSeries>>,
    len: u64,
}

impl Combinations {
    pub fn from_fields(mut fields: SpecFields) -> Result<Self, SpecProblem> {
        let series: Vec<_> = iter_values_mut(&mut fields)
            .map(|(key, text)| ValueSeries::parse(key, text))
            .collect::<Result<_, _>>()?;
        let lengths = series.iter().flatten().map(ValueSeries::len);
        let len = lengths.fold(1, u64::saturating_mul);
        if len > MAX_INSTANCES as u64 {
            return Err(SpecProblem::TooLarge {
                subject: "instances for one spec",
                limit: MAX_INSTANCES,
            });
        }
        Ok(Self {
            fields,
            series,
            len,
        })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn get(&self, mut index: u64) -> SpecFields {
        let mut fields = self.fields.clone();
        let values: Vec<_> = iter_values_mut(&mut fields).collect();
        for ((_, value), series) in values.into_iter().zip(&self.series).rev() {
            if let Some(series) = series {
                *value = series.get(index % series.len());
                index /= series.len();
            }
        }
        fields
    }
}

fn iter_values_mut(
    fields: &mut SpecFields,
) -> impl Iterator<Item = (&'static SpecKey, &mut String)> {
    static SIDE: SpecKey = SpecKey::number("size");
    let sides = fields.sides.iter_mut().map(|side| (&SIDE, side));
    sides.chain(fields.keys.iter_mut().map(|(key, text)| (*key, text)))
}
