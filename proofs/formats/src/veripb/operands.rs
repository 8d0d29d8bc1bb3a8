//! Parses literals, constraints, references and witnesses, and resolves their names.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toughnut_cnf::Lit;
use toughnut_kernel::Term;
use toughnut_kernel::pseudo_boolean::Substitution;

use super::statement::{
    ConstraintReference, MAX_LABEL_REFERENCE, ParsedConstraint, SymbolTable, Witness,
};
use super::tokens::{
    ParseError, Result, Tokens, is_identifier, is_integer, parse_integer, report_unexpected,
};

/// The maximum N for which `xN` is variable N. Other names get consecutive variables above it.
const MAX_NUMBERED_VARIABLE: Lit = 2_000_000_000;

pub type Labels = HashMap<Vec<u8>, ConstraintReference>;

#[derive(Default)]
pub struct NameResolver {
    variables: HashMap<Vec<u8>, Lit>,
    pub labels: Labels,
    label_count: ConstraintReference,
    symbols: Option<Arc<dyn SymbolTable>>,
    /// Whether `x7` must be looked up like any other name.
    is_renamed: bool,
    /// The auxiliary variables of the loaded order.
    pub auxiliary_variables: Option<Arc<HashSet<Lit>>>,
    /// Whether the parser is inside `def_order`, which has its own labels and auxiliary variables.
    pub is_in_order: bool,
}

impl NameResolver {
    pub fn set_symbols(&mut self, symbols: Arc<dyn SymbolTable>) {
        self.is_renamed = !symbols.has_numbered_variables();
        self.symbols = Some(symbols);
    }

    /// Returns the reference that stands for the label `name` from now on.
    pub fn define_label(&mut self, name: Vec<u8>) -> ConstraintReference {
        *self.labels.entry(name).or_insert_with(|| {
            self.label_count += 1;
            MAX_LABEL_REFERENCE - self.label_count
        })
    }

    #[inline]
    pub fn parse_constraint(&mut self, tokens: &mut Tokens) -> Result<ParsedConstraint> {
        // Fast path: nearly all constraints are clauses of the form ` 1 x1 1 ~x2 >= 1`.
        let mut clause = Vec::with_capacity(tokens.0.len().min(400) / 6);
        while !self.is_renamed
            && let Some(literal) = tokens.accept_unit_term()
        {
            clause.push(literal as Lit);
        }
        if let Some(rest @ [b' ', ..]) = tokens.0.strip_prefix(b" >= 1") {
            tokens.0 = rest;
            return Ok(ParsedConstraint::Clause(clause));
        }
        let mut token = tokens.next();
        let (mut conditions, mut arrow) = (Vec::new(), None);
        while clause.is_empty() && !is_integer(token) && !matches!(token, b">=" | b"<=") {
            conditions.push(self.parse_literal(token)?);
            token = tokens.next();
            if token == b"==>" || (token == b"<==" && conditions.len() == 1) {
                arrow = Some(std::mem::replace(&mut token, tokens.next()));
                break;
            }
        }
        if arrow.is_none() && !conditions.is_empty() {
            return Err(report_unexpected(token, "a literal or `==>`"));
        }
        let mut terms = Vec::from_iter(clause.iter().map(|&literal| (1, literal)));
        while is_integer(token) {
            let weight = parse_integer(token, "a weight")?;
            terms.push((weight, self.parse_literal(tokens.next())?));
            token = tokens.next();
        }
        let sign = match token {
            b">=" => 1,
            b"<=" => -1,
            _ => return Err(report_unexpected(token, "a weight or `>=`")),
        };
        let mut degree = sign * parse_integer(tokens.next(), "a degree")?;
        terms.iter_mut().for_each(|term| term.0 *= sign);
        if let Some(arrow) = arrow {
            degree = reify(&mut terms, degree, &conditions, arrow == b"<==");
        }
        Ok(match degree == 1 && terms.iter().all(|term| term.0 == 1) {
            true => ParsedConstraint::Clause(terms.iter().map(|term| term.1).collect()),
            false => ParsedConstraint::Linear(terms, degree),
        })
    }

    /// Parses terms and an optional constant, as the inequality that their sum is at least 0.
    pub fn parse_objective(&mut self, tokens: &mut Tokens) -> Result<ParsedConstraint> {
        let mut terms = Vec::new();
        while !matches!(tokens.peek(), b"" | b":") {
            let weight = parse_integer(tokens.next(), "a weight")?;
            if matches!(tokens.peek(), b"" | b":") {
                return Ok(ParsedConstraint::Linear(terms, -weight));
            }
            terms.push((weight, self.parse_literal(tokens.next())?));
        }
        Ok(ParsedConstraint::Linear(terms, 0))
    }

    /// Parses a variable. The result is negative if the symbol table maps it to a negated variable.
    pub fn parse_variable(&mut self, token: &[u8]) -> Result<Lit> {
        match token.starts_with(b"~") {
            true => Err(report_unexpected(token, "a variable")),
            false => self.parse_literal(token),
        }
    }

    /// Parses a list of literals, none of which is auxiliary.
    pub fn parse_literals(&mut self, tokens: &mut Tokens) -> Result<Vec<Lit>> {
        tokens.parse_list(|token| match token.contains(&b'$') {
            true => Err(report_unexpected(token, "a literal that is not auxiliary")),
            false => self.parse_literal(token),
        })
    }

    pub fn parse_literal(&mut self, token: &[u8]) -> Result<Lit> {
        let (sign, name) = token
            .strip_prefix(b"~")
            .map_or((1, token), |name| (-1, name));
        if self.is_renamed {
            let symbols = self.symbols.as_ref().zip(str::from_utf8(name).ok());
            if let Some(literal) = symbols.and_then(|(symbols, name)| symbols.find_literal(name)) {
                return Ok(sign * literal);
            }
        } else if let [b'x', digits @ ..] = name
            && let [b'1'..=b'9', ..] = digits
            && let Ok(Ok(variable @ ..=MAX_NUMBERED_VARIABLE)) =
                str::from_utf8(digits).map(str::parse)
        {
            return Ok(sign * variable);
        }
        let variable = match self.variables.get(name) {
            Some(&variable) => variable,
            None if name.len() < 2 || name[0] == b'@' || !is_identifier(name) => {
                return Err(report_unexpected(token, "a literal"));
            }
            None => {
                let variable = MAX_NUMBERED_VARIABLE + 1 + self.variables.len() as Lit;
                if variable == Substitution::TRUE {
                    let feature = "over 147 million named variables";
                    return Err(ParseError::Unsupported(feature.to_owned()));
                }
                self.variables.insert(name.to_vec(), variable);
                variable
            }
        };
        let declared_variables = self.auxiliary_variables.as_ref();
        if name[0] == b'$'
            && !self.is_in_order
            && declared_variables.is_some_and(|set| !set.contains(&variable))
        {
            return Err(report_unexpected(
                token,
                "an auxiliary variable of the loaded order",
            ));
        }
        Ok(sign * variable)
    }

    #[inline]
    pub fn parse_reference(&self, token: &[u8]) -> Result<ConstraintReference> {
        const EXPECTED: &str = "a constraint's id";
        if let [b'@', name @ ..] = token {
            let symbols = self.symbols.as_ref().filter(|_| !self.is_in_order);
            let find_in_file = || symbols?.find_label(str::from_utf8(name).ok()?);
            let reference = self.labels.get(token).copied().or_else(find_in_file);
            let expected = "a label from the proof or the input file";
            return reference.ok_or_else(|| report_unexpected(token, expected));
        }
        let id = ConstraintReference::try_from(parse_integer(token, EXPECTED)?).ok();
        id.filter(|&id| id != 0 && id > MAX_LABEL_REFERENCE && token[0] != b'+')
            .ok_or_else(|| report_unexpected(token, EXPECTED))
    }

    /// Parses a list of references. With `allows_negation`, `~` gives 0.
    #[inline]
    pub fn parse_references(
        &self,
        tokens: &mut Tokens,
        allows_negation: bool,
    ) -> Result<Vec<ConstraintReference>> {
        let mut ids = Vec::with_capacity(tokens.0.len() / 4);
        loop {
            while let Some(id) = tokens.accept_number(b" ") {
                ids.push(id);
            }
            ids.push(match tokens.peek() {
                b"" | b":" => return Ok(ids),
                b"~" if allows_negation => 0,
                token => self.parse_reference(token)?,
            });
            tokens.next();
        }
    }

    /// Parses a colon and a reference, if there is a colon.
    #[inline]
    pub fn parse_hint(&self, tokens: &mut Tokens) -> Result<Option<ConstraintReference>> {
        if let Some(id) = tokens.accept_number(b" : ") {
            return Ok(Some(id));
        }
        let has_hint = tokens.accept(":");
        has_hint
            .then(|| self.parse_reference(tokens.next()))
            .transpose()
    }

    /// Parses an optional `: witness`, and after it an optional `: subproof`.
    #[inline]
    pub fn parse_witness(&mut self, tokens: &mut Tokens) -> Result<Witness> {
        let mut witness = Witness::default();
        if tokens.accept(":") {
            while !matches!(tokens.peek(), b"" | b":") {
                let variable = self.parse_variable(tokens.next())?;
                tokens.accept("->");
                let image = match tokens.next() {
                    b"0" => -Substitution::TRUE,
                    b"1" => Substitution::TRUE,
                    image => self.parse_literal(image)?,
                };
                witness.images.push((variable, image));
            }
            witness.has_subproof = accept_subproof(tokens)?;
        }
        Ok(witness)
    }
}

/// Consumes `: subproof`, if there is a colon.
pub fn accept_subproof(tokens: &mut Tokens) -> Result<bool> {
    match tokens.accept(":") {
        true => tokens.expect("subproof").map(|()| true),
        false => Ok(false),
    }
}

/// Rewrites `terms ≥ degree` to say that `conditions` imply it, or with `is_converse` that it
/// implies the one condition. Returns the new degree. If a sum saturates, the kernel rejects the terms.
fn reify(terms: &mut Vec<Term>, mut degree: i128, conditions: &[Lit], is_converse: bool) -> i128 {
    let sign = if is_converse { -1 } else { 1 };
    if is_converse {
        degree = 1 - degree;
    }
    for term in terms.iter_mut() {
        let weight = term.0 * i128::from(sign);
        degree = degree.saturating_sub(weight.min(0));
        *term = (weight.abs(), if weight < 0 { -term.1 } else { term.1 });
    }
    terms.extend(conditions.iter().map(|&literal| (degree, -sign * literal)));
    degree
}
