//! The correspondence between a CNF's variables and a problem's.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use toughnut_cnf::Lit;
use toughnut_common::quote_input;

use super::CnfAuditError;

/// Parses lines of `VARIABLE NAME`, and returns the CNF's literal for each of `names`.
///
/// The `c var` comments of `gen --names` are such lines. A negative `VARIABLE`, or `not` before the
/// name, negates the literal.
pub(super) fn parse_map(text: &str, names: &[String]) -> Result<Vec<Option<Lit>>, CnfAuditError> {
    let mut indices: FxHashMap<&str, VecDeque<usize>> = FxHashMap::default();
    for (index, name) in names.iter().enumerate() {
        indices.entry(name).or_default().push_back(index);
    }
    let (mut literals, mut mapped_variables) = (vec![None; names.len()], FxHashSet::default());
    for (line_number, line) in (1..).zip(text.lines()) {
        let create_error = |cause: String| CnfAuditError::MapLine(line_number, cause);
        let (number, name) = match Vec::from_iter(line.split_whitespace()).as_slice() {
            ["c", "var", number, name @ ..] => (*number, name.join(" ")),
            [] | ["c", ..] => continue,
            [number, name @ ..] => (*number, name.join(" ")),
        };
        let literal = number
            .parse()
            .ok()
            .filter(|&literal: &Lit| literal != 0 && literal != Lit::MIN);
        let Some(literal) = literal else {
            let cause = format!("expected `VARIABLE NAME`, found {}", quote_input(line));
            return Err(create_error(cause));
        };
        let (literal, name) = match name.strip_prefix("not ") {
            Some(variable_name) if !indices.contains_key(name.as_str()) => {
                (-literal, variable_name)
            }
            _ => (literal, name.as_str()),
        };
        let quoted_name = quote_input(name);
        match indices.get_mut(name).map(VecDeque::pop_front) {
            _ if !mapped_variables.insert(literal.abs()) => {
                return Err(create_error(format!(
                    "variable {} is mapped twice",
                    literal.abs()
                )));
            }
            Some(Some(index)) => literals[index] = Some(literal),
            Some(None) => return Err(create_error(format!("{quoted_name} is mapped twice"))),
            None if name.split(' ').next() == Some("auxiliary") => {}
            None => {
                return Err(create_error(format!(
                    "the problem has no variable {quoted_name}; `gen --names` lists its variables"
                )));
            }
        }
    }
    Ok(literals)
}
