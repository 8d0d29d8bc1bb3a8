//! The names and indices by which answers and proofs refer to the contents of an input file.

use std::collections::HashMap;

use toughnut_cnf::{Lit, Model};

use crate::ProblemFormat;

/// The symbol table of an OPB, KNF or WCNF file.
///
/// Variable `N` is called `xN` unless the variables were renumbered, which happens to OPB files
/// with other names and in [`ConstraintSet::compact`](crate::ConstraintSet::compact).
#[derive(Debug, Clone, Default)]
pub struct FileSymbols {
    /// The file's format.
    pub format: ProblemFormat,
    /// The file's hash in the Global Benchmark Database, which has none for KNF.
    pub gbd_hash: Option<String>,
    /// For each OPB label, without its `@`, the zero-based index of its constraint.
    pub labels: HashMap<String, usize>,
    /// For each constraint of a WCNF file, the one-based index of its clause among all of the
    /// file's clauses. Hard clauses come first, then the soft clauses that have a relaxation
    /// variable, in the order of those variables.
    pub clause_indices: Vec<u64>,
    /// The names of the variables from 1, if they were renumbered.
    names: Vec<String>,
    variables_by_name: HashMap<String, Lit>,
    /// Variables after `names` are called `xN`, with `N` counting on from this number.
    max_number: u64,
    /// Whether an integer `N` in an answer stands for `xN`, which is not variable `N`.
    is_compacted: bool,
}

/// Returns `N` for the name `xN`, where `N` is positive and has no leading zero.
pub(crate) fn parse_variable_number(name: &str) -> Option<u64> {
    let digits = name.strip_prefix('x')?;
    let number = digits.parse::<i64>().ok()?;
    matches!(digits.as_bytes(), [b'1'..=b'9', ..]).then_some(number as u64)
}

impl FileSymbols {
    /// Whether some variable `N` is not called `xN`.
    pub fn is_renumbered(&self) -> bool {
        !self.names.is_empty() || self.max_number > 0
    }

    /// Returns a variable's name. An auxiliary variable gets an `xN` that the file does not use.
    pub fn get_name(&self, variable: u32) -> String {
        match self.names.get(variable as usize - 1) {
            Some(name) => name.clone(),
            None => format!("x{}", self.get_auxiliary_number(variable)),
        }
    }

    fn get_auxiliary_number(&self, variable: u32) -> u64 {
        self.max_number + u64::from(variable) - self.names.len() as u64
    }

    /// The inverse of [`get_name`](Self::get_name). The result may be an auxiliary variable.
    pub fn find_variable(&self, name: &str) -> Option<Lit> {
        self.variables_by_name.get(name).copied().or_else(|| {
            let number = parse_variable_number(name).filter(|&n| n > self.max_number)?;
            Lit::try_from(number - self.max_number + self.names.len() as u64).ok()
        })
    }

    /// Returns the integer that stands for a variable in an answer.
    pub fn get_file_number(&self, variable: u32) -> u32 {
        match self.is_compacted && variable as usize > self.names.len() {
            true => self.get_auxiliary_number(variable) as u32,
            false if self.is_compacted && variable > 0 => {
                parse_variable_number(&self.names[variable as usize - 1]).unwrap_or(0) as u32
            }
            false => variable,
        }
    }

    /// Renumbers a model for an answer.
    pub fn export_model(&self, model: &Model) -> Model {
        model.map_variables(|variable| Some(self.get_file_number(variable)))
    }

    /// The inverse of [`export_model`](Self::export_model). Drops variables that no constraint uses.
    pub fn import_model(&self, model: &Model) -> Model {
        model.map_variables(|number| match self.is_compacted {
            true => Some(self.find_variable(&format!("x{number}"))? as u32),
            false => Some(number),
        })
    }

    /// Names the variables from 1. `declared_count` is the file's variable count if it is compacted.
    pub(crate) fn set_names(&mut self, names: Vec<String>, declared_count: Option<u32>) {
        let numbers = names.iter().filter_map(|name| parse_variable_number(name));
        self.max_number = numbers
            .chain(declared_count.map(u64::from))
            .max()
            .unwrap_or(0);
        self.is_compacted = declared_count.is_some();
        self.variables_by_name = names.iter().cloned().zip(1..).collect();
        self.names = names;
    }
}
