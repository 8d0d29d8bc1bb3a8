//! Spec keys and their value types.

#[derive(Debug, Clone)]
pub(crate) struct SpecKey {
    pub name: &'static str,
    pub kind: ValueKind,
}

#[derive(Debug, Clone)]
pub(crate) enum ValueKind {
    /// Free-form text that the family parses. Holds an example value for `--help`.
    Text(&'static str),
    /// An integer, or a range of integers.
    Number,
    /// An enumerated value, or a list of them. Holds the valid names, with the default first.
    ChoiceKey(Vec<&'static str>),
    /// A user-defined family's parameter: text, a list of texts, or a range of integers.
    Parameter,
}

pub(crate) const FILE: SpecKey = SpecKey::text("file", "PATH");
pub(crate) const SEED: SpecKey = SpecKey::number("seed");

impl SpecKey {
    pub const fn text(name: &'static str, example: &'static str) -> Self {
        let kind = ValueKind::Text(example);
        Self { name, kind }
    }

    pub const fn number(name: &'static str) -> Self {
        let kind = ValueKind::Number;
        Self { name, kind }
    }

    /// Sets the default value of a choice key to `default`.
    pub fn with_default(mut self, default: &str) -> Self {
        if let ValueKind::ChoiceKey(names) = &mut self.kind {
            names.sort_by_key(|&name| name != default);
        }
        self
    }

    pub fn default(&self) -> Option<&'static str> {
        match &self.kind {
            ValueKind::ChoiceKey(names) => names.first().copied(),
            _ => None,
        }
    }

    /// The value syntax for `--help`, or `None` for an integer key.
    pub fn format_values(&self) -> Option<String> {
        match &self.kind {
            ValueKind::Text(example) => Some((*example).to_owned()),
            ValueKind::Number | ValueKind::Parameter => None,
            ValueKind::ChoiceKey(names) => Some(names.join("|")),
        }
    }
}

/// A key with an enumerated set of named values.
pub(crate) struct ChoiceKey<T: 'static> {
    pub name: &'static str,
    pub values: &'static [(&'static str, T)],
}

impl<T> ChoiceKey<T> {
    pub fn names(&self) -> Vec<&'static str> {
        self.values.iter().map(|&(name, _)| name).collect()
    }

    pub fn to_key(&self) -> SpecKey {
        SpecKey {
            name: self.name,
            kind: ValueKind::ChoiceKey(self.names()),
        }
    }
}

impl ChoiceKey<bool> {
    pub const fn flag(name: &'static str) -> Self {
        let values = &[("no", false), ("yes", true)];
        Self { name, values }
    }
}
