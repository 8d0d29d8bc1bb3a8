//! OPB, the linear format of the Pseudo-Boolean Competition, with `~x1`, `<=` and `max:`, and with
//! VeriPB's variable names, constraint labels and objective constant.

use std::collections::{HashMap, HashSet};

use toughnut_cnf::Lit;

use super::reader::{ConstraintReader, MAX_FILE_VARIABLE, Result};
use crate::symbols::parse_variable_number;
use crate::{Constraint, Objective, Problem, Relation, Term, Weight};

const MAX_NAME_LENGTH: usize = 4096;

/// The provisional variables, all above [`MAX_FILE_VARIABLE`], of names that are not `xN`.
type NamedVariables = HashMap<String, Lit>;

pub(super) fn read_opb(reader: &mut ConstraintReader) -> Result<()> {
    let declared_count = read_header(reader)?;
    let (mut named_variables, mut constant) = (NamedVariables::new(), 0);
    let declared_variable_count = reader.set.variables();
    while skip_comments(reader)?.is_some() {
        let line = reader.scanner.line();
        if accept_symbol(reader, "soft:")? || accept_symbol(reader, "[")? {
            return reader.reject_line(line, "soft constraints (WBO) are not supported");
        }
        let is_negated = accept_symbol(reader, "max:")?;
        if is_negated || accept_symbol(reader, "min:")? {
            if reader.set.objective.is_some() {
                return reader.reject_line(line, "a second objective is not supported");
            }
            constant = read_objective(reader, &mut named_variables, is_negated)?;
        } else {
            read_constraint(reader, &mut named_variables)?;
        }
        let last_line = reader.scanner.line();
        skip_comments(reader)?;
        if !accept_symbol(reader, ";")? {
            return match reader.scanner.line() == last_line {
                true => Err(reader.scanner.unexpected_token("`;`")),
                false => reader.reject_line(last_line, "the statement does not end with `;`"),
            };
        }
    }
    if declared_count.is_none()
        && reader.set.constraint_count() == 0
        && reader.set.objective.is_none()
    {
        reader.truncation_error = Some(reader.scanner.unexpected_token("a constraint"));
    }
    if !named_variables.is_empty() {
        number_named_variables(reader, named_variables, declared_variable_count);
    }
    if constant != 0 {
        reader.declare_variable(1)?;
        let terms = &mut reader.set.objective.get_or_insert_default().terms;
        let literal = terms.first().map_or(1, |term| term.1);
        terms.extend([(constant, literal), (constant, -literal)]);
    }
    if let Some(count) = declared_count {
        reader.truncation_error = reader
            .check_constraint_count(count, reader.set.constraint_count())
            .err();
    }
    Ok(())
}

/// Reads the optional comment `* #variable= V #constraint= C`, and returns C.
fn read_header(reader: &mut ConstraintReader) -> Result<Option<Weight>> {
    if reader.scanner.skip_space()? != Some(b'*') {
        return Ok(None);
    }
    let text = String::from_utf8_lossy(&reader.scanner.read_line(1000)?).to_lowercase();
    let parse_field = |name| {
        text.split_once(name)?
            .1
            .split_whitespace()
            .next()?
            .parse::<u64>()
            .ok()
    };
    reader.declare_variable(parse_field("#variable=").unwrap_or(0))?;
    Ok(parse_field("#constraint=").map(Weight::from))
}

/// Skips white space and comments, and returns the next byte.
fn skip_comments(reader: &mut ConstraintReader) -> Result<Option<u8>> {
    while reader.scanner.skip_space()? == Some(b'*') {
        reader.scanner.read_line(0)?;
    }
    reader.scanner.peek()
}

/// Consumes `symbol` if it comes next, with or without a space after it.
fn accept_symbol(reader: &mut ConstraintReader, symbol: &str) -> Result<bool> {
    let start = reader.scanner.look_ahead(symbol.len())?.get(..symbol.len());
    let is_next = start.is_some_and(|start| start.eq_ignore_ascii_case(symbol.as_bytes()));
    reader
        .scanner
        .advance(if is_next { symbol.len() } else { 0 });
    Ok(is_next)
}

/// Reads a signed integer. A space may follow the sign.
fn read_signed_integer(reader: &mut ConstraintReader, description: &str) -> Result<Weight> {
    skip_comments(reader)?;
    if accept_symbol(reader, "-")? {
        return Ok(-reader.read_count(description)?);
    }
    accept_symbol(reader, "+")?;
    reader.read_count(description)
}

/// Stores the terms after `min:` or `max:`, and returns the constant of the sum to minimise.
fn read_objective(
    reader: &mut ConstraintReader,
    named_variables: &mut NamedVariables,
    is_negated: bool,
) -> Result<Weight> {
    let (keyword, sign) = if is_negated {
        ("max:", -1)
    } else {
        ("min:", 1)
    };
    let (mut terms, mut constant, mut weight_sums) = (Vec::new(), 0, [0; 2]);
    reader.hasher.add_text(format_args!("{keyword}"));
    while let Some(weight) = read_weight(reader, &terms)? {
        reader.add_objective_weight(&mut weight_sums, weight)?;
        reader.hasher.add_text(format_args!(" {weight}"));
        if reader.scanner.skip_space()? == Some(b';') {
            constant = sign * weight;
        } else {
            terms.push((sign * weight, read_literal(reader, named_variables)?));
        }
    }
    reader.hasher.add_text(format_args!(";"));
    reader.set.objective = Some(Objective { terms, is_negated });
    Ok(constant)
}

fn read_constraint(
    reader: &mut ConstraintReader,
    named_variables: &mut NamedVariables,
) -> Result<()> {
    let line = reader.scanner.line();
    if accept_symbol(reader, "@")? {
        let label = read_name(reader, "a label")?;
        reader
            .symbols
            .labels
            .insert(label, reader.set.constraint_count());
    }
    let (mut terms, mut weight_sum) = (Vec::new(), 0);
    while let Some(weight) = read_weight(reader, &terms)? {
        reader.add_weight(&mut weight_sum, weight)?;
        reader.hasher.add_text(format_args!("{weight}"));
        terms.push((weight, read_literal(reader, named_variables)?));
        reader.hasher.add_text(format_args!(" "));
    }
    let (relation, bound) = (
        read_relation(reader)?,
        read_signed_integer(reader, "the bound")?,
    );
    reader.add_weight(&mut 0, bound)?;
    reader.hasher.add_text(format_args!("{relation} {bound};"));
    reader.add_constraint(line, Constraint::Linear(&terms, relation, bound));
    Ok(())
}

/// Returns the weight of the term after `terms`, or `None` at the end of the sum.
fn read_weight(reader: &mut ConstraintReader, terms: &[Term]) -> Result<Option<Weight>> {
    match skip_comments(reader)? {
        Some(b'+' | b'-' | b'0'..=b'9') => read_signed_integer(reader, "a weight").map(Some),
        Some(byte) if !terms.is_empty() && (byte == b'~' || is_name_start(byte)) => {
            let message = "products of literals (non-linear constraints) are not supported";
            Err(reader.scanner.syntax_error(message))
        }
        _ => Ok(None),
    }
}

/// Reads a literal, after the optional `*` that follows a weight in the 2005 format.
fn read_literal(
    reader: &mut ConstraintReader,
    named_variables: &mut NamedVariables,
) -> Result<Lit> {
    const EXPECTED: &str = "a variable such as x1 or ~x1";
    reader.scanner.skip_blanks()?;
    accept_symbol(reader, "*")?;
    skip_comments(reader)?;
    let (sign, prefix) = if accept_symbol(reader, "~")? {
        (-1, "~")
    } else {
        (1, "")
    };
    reader.scanner.skip_blanks()?;
    if !reader.scanner.peek()?.is_some_and(is_name_start) {
        return Err(reader.scanner.unexpected_token(EXPECTED));
    }
    let name = read_name(reader, EXPECTED)?;
    reader.hasher.add_text(format_args!(" {prefix}{name}"));
    if let Some(number) = parse_file_variable(&name) {
        reader.declare_variable(number as u64)?;
        return Ok(sign * number);
    }
    let fresh_variable = MAX_FILE_VARIABLE as Lit + 1 + named_variables.len() as Lit;
    reader.declare_variable(named_variables.len() as u64 + 1)?;
    Ok(sign * *named_variables.entry(name).or_insert(fresh_variable))
}

fn parse_file_variable(name: &str) -> Option<Lit> {
    let number = parse_variable_number(name)?;
    (number <= MAX_FILE_VARIABLE.into()).then_some(number as Lit)
}

fn is_name_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn read_name(reader: &mut ConstraintReader, expected: &str) -> Result<String> {
    let is_name_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-^[]{}".contains(byte);
    let bytes = reader.scanner.look_ahead(MAX_NAME_LENGTH + 1)?;
    let length =
        find_adjacent_term(bytes).unwrap_or_else(|| bytes.iter().take_while(is_name_byte).count());
    let name = String::from_utf8_lossy(&bytes[..length]).into_owned();
    if length == 0 {
        return Err(reader.scanner.unexpected_token(expected));
    } else if length > MAX_NAME_LENGTH {
        return Err(reader
            .scanner
            .syntax_error(format!("the limit is {MAX_NAME_LENGTH} bytes for a name")));
    }
    reader.scanner.advance(length);
    Ok(name)
}

/// Returns the offset of a term that directly follows a variable name, as `-2 x3` in `x1-2 x3`.
fn find_adjacent_term(bytes: &[u8]) -> Option<usize> {
    let count_digits = |bytes: &[u8]| {
        bytes
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count()
    };
    let [b'x' | b'X', digits @ ..] = bytes else {
        return None;
    };
    let offset = 1 + count_digits(digits);
    let term = bytes[offset..].strip_prefix(b"-")?.trim_ascii_start();
    let digit_count = count_digits(term);
    let is_term = matches!(
        term[digit_count..].trim_ascii_start(),
        [b'x' | b'X' | b'~' | b'*', ..]
    );
    (offset > 1 && digit_count > 0 && is_term).then_some(offset)
}

/// Replaces the provisional variables. The `xN` in use come first, in ascending order, and the other
/// names follow in order of first occurrence.
fn number_named_variables(
    reader: &mut ConstraintReader,
    named_variables: NamedVariables,
    declared_variable_count: u32,
) {
    let used_variables = reader.set.collect_used_variables();
    let names_by_variable = HashMap::<Lit, String>::from_iter(
        named_variables
            .into_iter()
            .map(|(name, variable)| (variable, name)),
    );
    let get_name = |variable: &Lit| {
        names_by_variable
            .get(variable)
            .cloned()
            .unwrap_or_else(|| format!("x{variable}"))
    };
    let names = Vec::from_iter(used_variables.iter().map(get_name));
    // `X7` is variable 7 too, unless the file also has an `x7`.
    let numbers = names
        .iter()
        .map(|name| parse_file_variable(&name.to_ascii_lowercase()));
    if let Some(numbers) = numbers.collect::<Option<Vec<_>>>()
        && HashSet::<&Lit>::from_iter(&numbers).len() == numbers.len()
    {
        let variable_count = numbers
            .iter()
            .fold(declared_variable_count, |max, &number| {
                max.max(number as u32)
            });
        return reader.set.renumber(variable_count, |variable| {
            numbers[used_variables.partition_point(|&other| other < variable)]
        });
    }
    reader.set.renumber_densely(&used_variables);
    reader.symbols.set_names(names, None);
}

fn read_relation(reader: &mut ConstraintReader) -> Result<Relation> {
    for relation in [Relation::AtLeast, Relation::AtMost, Relation::Equal] {
        if accept_symbol(reader, &relation.to_string())? {
            return Ok(relation);
        }
    }
    Err(reader
        .scanner
        .unexpected_token("a weight, `>=`, `=` or `<=`"))
}
