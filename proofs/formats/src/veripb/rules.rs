//! Parses the rules that derive, delete and check constraints, and the conclusion.

use toughnut_kernel::Operation;

use super::operands::{NameResolver, accept_subproof};
use super::statement::{Conclusion, PolToken, Selection, VeriPbStatement, Witness};
use super::tokens::{
    ParseError, Result, Tokens, is_identifier, is_integer, parse_integer, parse_unsigned,
    quote_token, report_unexpected,
};

impl NameResolver {
    /// Parses the arguments of `rule`, up to the `;` or through the keyword `subproof`.
    #[inline]
    pub fn parse_rule(&mut self, rule: &[u8], tokens: &mut Tokens) -> Result<VeriPbStatement> {
        use VeriPbStatement::*;
        Ok(match rule {
            b"pol" => match accept_resolution(tokens) {
                Some(ids) => Resolve(ids),
                None => Combine(self.parse_operations(tokens)?),
            },
            b"rup" => {
                let lemma = self.parse_constraint(tokens)?;
                let has_hints = tokens.accept(":") && !tokens.peek().is_empty();
                let hints = has_hints.then(|| self.parse_references(tokens, true));
                Rup(lemma, hints.transpose()?)
            }
            b"red" => Redundance(self.parse_constraint(tokens)?, self.parse_witness(tokens)?),
            b"dom" => Dominance(self.parse_constraint(tokens)?, self.parse_witness(tokens)?),
            b"pbc" => Contradiction(self.parse_constraint(tokens)?, accept_subproof(tokens)?),
            b"ia" => AddImplied(self.parse_constraint(tokens)?, self.parse_hint(tokens)?),
            b"i" => AssertImplied(self.parse_constraint(tokens)?, self.parse_hint(tokens)?),
            b"e" => AssertEqual(self.parse_constraint(tokens)?, self.parse_hint(tokens)?),
            b"is_deleted" => AssertDeleted(self.parse_constraint(tokens)?),
            b"del" | b"delc" | b"deld" | b"wiplvl" => Delete {
                selection: match rule {
                    b"del" if tokens.accept("spec") => {
                        Selection::Content(self.parse_constraint(tokens)?)
                    }
                    b"del" => self.parse_selection(tokens)?,
                    b"wiplvl" => Selection::Level(parse_unsigned(tokens.next(), 0, "a level")?),
                    _ => Selection::Ids(self.parse_references(tokens, false)?),
                },
                expects_core: matches!(rule, b"delc" | b"deld").then_some(rule == b"delc"),
                witness: match rule {
                    b"del" | b"delc" => self.parse_witness(tokens)?,
                    _ => Witness::default(),
                },
            },
            b"core" => MoveToCore(self.parse_selection(tokens)?),
            b"setlvl" => SetLevel(parse_unsigned(tokens.next(), 0, "a level")?),
            b"f" => ConstraintCount(parse_unsigned(tokens.next(), 0, "the number of premises")?),
            b"strengthening_to_core" => StrengthenToCore(parse_choice(tokens, "on", "off")?),
            b"sol" | b"soli" => Solution {
                literals: self.parse_literals(tokens)?,
                cost: (tokens
                    .accept(":")
                    .then(|| parse_integer(tokens.next(), "a cost")))
                .transpose()?,
                adds_cutoff: rule == b"soli",
            },
            b"obji" => Cutoff(parse_integer(tokens.next(), "a cost")?),
            b"obju" => UpdateObjective {
                is_difference: parse_choice(tokens, "diff", "new")?,
                objective: self.parse_objective(tokens)?,
                has_subproof: accept_subproof(tokens)?,
            },
            b"eobj" => AssertObjective(self.parse_objective(tokens)?),
            b"load_order" if tokens.peek().is_empty() => LoadOrder(None, Vec::new()),
            b"load_order" => LoadOrder(
                Some(parse_order_name(tokens)?),
                self.parse_literals(tokens)?,
            ),
            b"fail" => Fail,
            _ => return Err(report_unknown_rule(rule)),
        })
    }

    fn parse_selection(&self, tokens: &mut Tokens) -> Result<Selection> {
        Ok(match parse_choice(tokens, "id", "range")? {
            true => Selection::Ids(self.parse_references(tokens, false)?),
            false => Selection::Range(
                self.parse_reference(tokens.next())?,
                self.parse_reference(tokens.next())?,
            ),
        })
    }

    fn parse_operations(&mut self, tokens: &mut Tokens) -> Result<Vec<PolToken>> {
        let mut operations = Vec::with_capacity(tokens.0.len() / 4);
        let mut next_token = tokens.next();
        while let token @ [_, ..] = next_token {
            next_token = tokens.next();
            let parse_factor = || parse_unsigned(token, 1, "a positive integer");
            let (operation, has_operand) = match (token, next_token) {
                (b"+", _) => (Operation::Add, false),
                (b"s", _) => (Operation::Saturate, false),
                (_, b"*") => (Operation::Multiply(parse_factor()?), true),
                (_, b"d") => (Operation::Divide(parse_factor()?), true),
                (_, b"c") => (Operation::DivideVariableForm(parse_factor()?), true),
                (_, b"n") => (Operation::MirCut(parse_factor()?), true),
                (_, b"m") => (Operation::MirCutVariableForm(parse_factor()?), true),
                (_, b"-") => (Operation::LowerDegree(parse_factor()?), true),
                (_, b"w") => (
                    Operation::Weaken(self.parse_variable(token)?.unsigned_abs()),
                    true,
                ),
                _ if is_integer(token) || token[0] == b'@' => {
                    operations.push(PolToken::Constraint(self.parse_reference(token)?));
                    continue;
                }
                _ => (Operation::Literal(self.parse_literal(token)?), false),
            };
            operations.push(PolToken::Other(operation));
            if has_operand {
                next_token = tokens.next();
            }
        }
        Ok(operations)
    }

    pub fn parse_conclusion(&mut self, tokens: &mut Tokens) -> Result<Conclusion> {
        let parse_bound = |tokens: &mut Tokens| match tokens.next() {
            b"INF" => Ok(None),
            token => parse_integer(token, "a bound or `INF`").map(Some),
        };
        Ok(match tokens.next() {
            b"NONE" => Conclusion::None,
            b"UNSAT" => Conclusion::Unsatisfiable(self.parse_hint(tokens)?),
            b"SAT" => Conclusion::Satisfiable(self.parse_solution_hint(tokens)?),
            b"BOUNDS" => Conclusion::Bounds {
                lower: parse_bound(tokens)?,
                hint: self.parse_hint(tokens)?,
                upper: parse_bound(tokens)?,
                solution: self.parse_solution_hint(tokens)?,
            },
            token => {
                return Err(report_unexpected(
                    token,
                    "`UNSAT`, `BOUNDS`, `SAT` or `NONE`",
                ));
            }
        })
    }

    fn parse_solution_hint(&mut self, tokens: &mut Tokens) -> Result<Option<Vec<i32>>> {
        (tokens.accept(":").then(|| self.parse_literals(tokens))).transpose()
    }
}

/// Returns true for the keyword `first`, and false for `second`.
pub fn parse_choice(tokens: &mut Tokens, first: &str, second: &str) -> Result<bool> {
    match tokens.next() {
        token if token == first.as_bytes() => Ok(true),
        token if token == second.as_bytes() => Ok(false),
        token => Err(report_unexpected(
            token,
            &format!("`{first}` or `{second}`"),
        )),
    }
}

pub fn parse_order_name(tokens: &mut Tokens) -> Result<String> {
    let name = tokens.next();
    match is_identifier(name) && !b"@$".contains(&name[0]) {
        true => Ok(String::from_utf8_lossy(name).into_owned()),
        false => Err(report_unexpected(name, "the name of an order")),
    }
}

/// Consumes `a b + s c + s …`, if that is the whole statement, and returns its ids.
#[inline]
fn accept_resolution(tokens: &mut Tokens) -> Option<Vec<u64>> {
    let mut rest = *tokens;
    let mut ids = Vec::with_capacity(rest.0.len() / 8 + 1);
    ids.push(rest.accept_number(b" ")? as u64);
    while let Some(id) = rest.accept_number(b" ") {
        rest.0 = rest.0.strip_prefix(b" + s")?;
        ids.push(id as u64);
    }
    rest.peek().is_empty().then(|| {
        *tokens = rest;
        ids
    })
}

#[cold]
fn report_unknown_rule(rule: &[u8]) -> ParseError {
    let feature = match rule {
        b"a" => "an unchecked assumption",
        b"solx" | b"preserved_add" | b"preserved_rm" | b"epreserved" => "enumeration",
        b"eord_def" | b"eord_loaded" | b"start_time" | b"end_time" => {
            "a rule that veripb does not implement"
        }
        _ => return report_unexpected(rule, "a rule of VeriPB"),
    };
    ParseError::Unsupported(format!("{feature} (`{}`)", quote_token(rule)))
}
