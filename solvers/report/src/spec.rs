//! Parses a record's spec as text only, since the files that it names may no longer exist.

use std::collections::BTreeSet;

use toughnut_puzzles::{Spec, is_spec_identifier};
use toughnut_records::{FormulaForm, Record, strip_encoding_keys};

/// The label of `xor=native` when the solver received the XOR constraints as clauses.
pub(crate) const EXPANDED_XOR_LABEL: &str = "native (expanded)";

/// A canonical spec: `family:size,key=value,...`, where a drawn board has no size.
pub(crate) struct SpecText<'a> {
    pub text: &'a str,
    pub family: &'a str,
    pub size: Option<&'a str>,
    /// The explicit keys. A canonical spec omits keys with default values.
    pub keys: Vec<(&'a str, &'a str)>,
}

impl<'a> SpecText<'a> {
    /// Parses the record's spec. Returns `None` for a file that was not generated from a spec.
    pub fn from_record(record: &'a Record) -> Option<Self> {
        Self::parse(record.spec.as_ref().unwrap_or(&record.instance))
    }

    pub fn parse(text: &'a str) -> Option<Self> {
        let is_identifier =
            |token: &str| is_spec_identifier(token) && !token.contains(char::is_uppercase);
        let (family, rest) = text
            .split_once(':')
            .filter(|(family, _)| is_identifier(family))?;
        let mut parts = rest.split(',').peekable();
        let size = parts.next_if(|token| parse_sides(token).is_some());
        let keys = parts.map(|token| token.split_once('=').filter(|(key, _)| is_identifier(key)));
        Some(Self {
            text,
            family,
            size,
            keys: keys.collect::<Option<_>>()?,
        })
    }

    /// The value of `family`, `size` or a key, which may be its default.
    pub fn get_value(&self, key: &str) -> Option<&'a str> {
        match (key, self.keys.iter().find(|(name, _)| *name == key)) {
            ("family", _) => Some(self.family),
            ("size", _) => self.size,
            (_, Some((_, value))) => Some(value),
            (_, None) => Spec::default_value(self.family, key),
        }
    }

    /// Formats the spec without `omitted_keys`.
    pub fn format_without(&self, omitted_keys: &[&str]) -> String {
        let keys = self
            .keys
            .iter()
            .filter(|(key, _)| !omitted_keys.contains(key));
        let keys = keys.map(|(key, value)| format!("{key}={value}"));
        let parts: Vec<_> = self
            .size
            .map(str::to_owned)
            .into_iter()
            .chain(keys)
            .collect();
        format!("{}:{}", self.family, parts.join(","))
    }

    /// The spec that all encodings and shuffles of this problem have in common.
    pub fn problem(&self) -> String {
        let problem = strip_encoding_keys(self.text);
        // Strips the prefix to match the name of an unmodified DIMACS file, which is its path.
        problem
            .strip_prefix("constraints:file=")
            .map_or(problem.clone(), str::to_owned)
    }

    /// The side lengths. A single number denotes a square.
    pub fn sides(&self) -> Option<Vec<u32>> {
        let mut sides = parse_sides(self.size?)?;
        if let [side] = sides[..] {
            sides.push(side);
        }
        Some(sides)
    }
}

fn parse_sides(size: &str) -> Option<Vec<u32>> {
    let sides = size
        .split('x')
        .map(|side| side.parse().ok().filter(|&side| side > 0));
    sides
        .collect::<Option<Vec<_>>>()
        .filter(|sides| sides.len() <= 3)
}

/// Collects the explicit keys of all records' specs.
pub(crate) fn collect_keys(records: &[Record]) -> BTreeSet<&str> {
    let specs = records.iter().filter_map(SpecText::from_record);
    specs
        .flat_map(|spec| spec.keys)
        .map(|(key, _)| key)
        .collect()
}

/// Whether the instance has XOR constraints that reached the solver only as clauses.
pub(crate) fn has_expanded_xors(record: &Record) -> bool {
    // Old records have no XOR count, so the spec is used. A file spec is `native` even without
    // XORs.
    let is_native = |spec: SpecText| {
        Spec::is_built_in_family(spec.family)
            && spec.family != "constraints"
            && spec.get_value("xor") == Some("native")
    };
    let has_xors = || record.xors.is_some() || SpecText::from_record(record).is_some_and(is_native);
    record.formula_form == Some(FormulaForm::Cnf) && has_xors()
}
