//! Parses the structure of a VeriPB proof: its header, subproofs, orders and footer.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toughnut_cnf::{Lit, Location, ReadError, Scanner};
use toughnut_kernel::pseudo_boolean::Scope;

use super::operands::{Labels, NameResolver};
use super::rules::{parse_choice, parse_order_name};
use super::statement::{SymbolTable, VeriPbStatement};
use super::tokens::{
    ParseError, Result, Tokens, is_identifier, parse_unsigned, quote_token, read_text,
    report_unexpected,
};

/// An open block of the proof, which determines the statements allowed next.
enum Block {
    /// A subproof; holds the name and the optional label of its rule.
    Subproof(Vec<u8>, Option<Vec<u8>>),
    /// A proof goal; holds the text of its id token.
    Goal(Vec<u8>),
    Scope,
    Specification,
    /// The subproof of the property with this name.
    OrderProof(&'static str),
    /// Within `def_order`, between its parts.
    Order(OrderState),
    Footer,
}

struct OrderState {
    name: String,
    auxiliary_variables: Vec<Lit>,
    outer_labels: Labels,
    is_defined: bool,
    /// The last of `transitivity` and `reflexivity` that has begun.
    last_property: &'static str,
}

#[derive(Default)]
pub struct Parser {
    text: Vec<u8>,
    /// The length of the unread suffix of `text`.
    unread_length: usize,
    line: u64,
    names: NameResolver,
    blocks: Vec<Block>,
    /// The label of the statement that was returned last.
    pending_label: Option<Vec<u8>>,
    auxiliary_variables: HashMap<String, Arc<HashSet<Lit>>>,
}

impl Parser {
    /// Parses the header line, and rejects versions other than 3.0.
    pub fn start(scanner: &mut Scanner) -> std::result::Result<Self, Box<ReadError>> {
        let line = scanner.read_line(100)?;
        let mut tokens = Tokens(&line);
        if [(); 5].map(|()| tokens.next())[2..] != [&b"version"[..], b"3.0", b""] {
            let (name, format) = (scanner.name().to_owned(), "VeriPB (not version 3.0)");
            return Err(Box::new(ReadError::Unsupported { name, format }));
        }
        Ok(Self::default())
    }

    pub fn set_symbols(&mut self, symbols: Arc<dyn SymbolTable>) {
        self.names.set_symbols(symbols);
    }

    /// Returns the next statement and its line, or `None` after `end pseudo-Boolean proof`.
    #[inline]
    pub fn read(
        &mut self,
        scanner: &mut Scanner,
    ) -> std::result::Result<Option<(VeriPbStatement, Location)>, Box<ReadError>> {
        let result = self.parse_statement(scanner);
        let location = Location::Line(self.line);
        match result {
            Ok(statement) => Ok(statement.map(|statement| (statement, location))),
            Err(ParseError::Read(error)) => Err(error),
            Err(ParseError::Malformed(message)) => Err(scanner.error_at(location, message)),
            Err(ParseError::Unsupported(feature)) => {
                let name = scanner.name().to_owned();
                Err(Box::new(ReadError::UnsupportedStep {
                    name,
                    location,
                    feature,
                }))
            }
        }
    }

    /// Calls `parse` on the unread text before the next `;`.
    #[inline]
    fn with_tokens<T>(
        &mut self,
        scanner: &mut Scanner,
        parse: impl FnOnce(&mut Self, &mut Tokens) -> Result<T>,
    ) -> Result<T> {
        let mut text = std::mem::take(&mut self.text);
        if self.unread_length == 0 {
            self.line = read_text(scanner, &mut text)?;
            self.unread_length = text.len();
        }
        let mut tokens = Tokens(&text[text.len() - self.unread_length..]);
        let space_length = tokens.0.len() - tokens.0.trim_ascii_start().len();
        let line_breaks = tokens.0[..space_length]
            .iter()
            .filter(|&&byte| byte == b'\n');
        self.line += line_breaks.count() as u64;
        tokens.0 = &tokens.0[space_length.min(tokens.0.len() - 1)..];
        let result = parse(self, &mut tokens);
        self.unread_length = tokens.0.len();
        self.text = text;
        result
    }

    fn accept_keyword(&mut self, scanner: &mut Scanner, keyword: &str) -> Result<bool> {
        self.with_tokens(scanner, |_, tokens| Ok(tokens.accept(keyword)))
    }

    fn expect_keyword(&mut self, scanner: &mut Scanner, keyword: &str) -> Result<()> {
        self.with_tokens(scanner, |_, tokens| tokens.expect(keyword))
    }

    /// Consumes `end;` or `end NAME;`.
    fn expect_end(&mut self, scanner: &mut Scanner, name: &str) -> Result<()> {
        self.expect_keyword(scanner, "end")?;
        self.with_tokens(scanner, |_, tokens| parse_block_name(tokens, name))
    }

    #[inline]
    fn parse_statement(&mut self, scanner: &mut Scanner) -> Result<Option<VeriPbStatement>> {
        if let Some(label) = self.pending_label.take() {
            return Ok(Some(VeriPbStatement::Label(self.names.define_label(label))));
        }
        loop {
            let statement = match self.blocks.last() {
                Some(Block::Footer) => return self.parse_last_line(scanner).map(|()| None),
                Some(Block::Order(_)) => self.parse_order_part(scanner).map(Some),
                _ => self.with_tokens(scanner, Self::parse_step),
            }?;
            match statement {
                // `parse_step` reads only the name of an order, and the keyword `output`.
                Some(VeriPbStatement::BeginOrder(_)) => {
                    return self.parse_order_header(scanner).map(Some);
                }
                None if matches!(self.blocks.last(), Some(Block::Footer)) => {
                    return self.with_tokens(scanner, Self::parse_conclusion).map(Some);
                }
                Some(VeriPbStatement::EndBlock(_)) => {
                    if let Some(Block::OrderProof(property)) = self.blocks.pop() {
                        self.expect_end(scanner, property)?;
                    }
                }
                Some(_) => {}
                None => continue,
            }
            return Ok(statement);
        }
    }

    /// Parses a rule, or the start or end of a block. The caller pops the block for `EndBlock`.
    #[inline]
    fn parse_step(&mut self, tokens: &mut Tokens) -> Result<Option<VeriPbStatement>> {
        let (mut rule, mut label) = (tokens.next(), None);
        if rule.len() > 1 && rule[0] == b'@' && is_identifier(rule) {
            label = Some(std::mem::replace(&mut rule, tokens.next()).to_vec());
        }
        let takes_label = matches!(
            rule,
            b"pol" | b"e" | b"rup" | b"red" | b"pbc" | b"i" | b"ia" | b"dom" | b"soli" | b"obji"
        );
        if label.is_some() && !takes_label && rule != b"a" {
            return Err(report_unexpected(rule, "a rule that takes a label"));
        }
        let statement = match (rule, self.blocks.last_mut()) {
            (b"qed", Some(Block::Subproof(name, _) | Block::Goal(name))) => {
                tokens.accept(&String::from_utf8_lossy(name));
                let hint = self.names.parse_hint(tokens)?;
                tokens.expect_semicolon()?;
                if let Some(Block::Subproof(_, label)) = self.blocks.last_mut() {
                    self.pending_label = label.take();
                }
                VeriPbStatement::EndBlock(hint)
            }
            (b"qed", Some(Block::OrderProof(_))) => {
                parse_block_name(tokens, "proof").map(|()| VeriPbStatement::EndBlock(None))?
            }
            (b"end", Some(Block::Scope)) => {
                parse_block_name(tokens, "scope").map(|()| VeriPbStatement::EndBlock(None))?
            }
            (b"end", Some(Block::Specification)) => {
                self.blocks.pop();
                return parse_block_name(tokens, "spec").map(|()| None);
            }
            (b"scope", Some(Block::Subproof(..))) => {
                self.blocks.push(Block::Scope);
                VeriPbStatement::BeginScope(match parse_choice(tokens, "leq", "geq")? {
                    true => Scope::LessEqual,
                    false => Scope::GreaterEqual,
                })
            }
            (b"proofgoal", Some(Block::Subproof(..) | Block::Scope | Block::OrderProof(_))) => {
                let id = tokens.next();
                self.blocks.push(Block::Goal(id.to_vec()));
                match id.strip_prefix(b"#") {
                    Some(number) => VeriPbStatement::BeginNumberedGoal(parse_unsigned(
                        number,
                        1,
                        "a goal's number",
                    )?),
                    None => VeriPbStatement::BeginConstraintGoal(self.names.parse_reference(id)?),
                }
            }
            (b"def_order", None) => {
                self.names.is_in_order = true;
                self.blocks.push(Block::Order(OrderState {
                    name: parse_order_name(tokens)?,
                    auxiliary_variables: Vec::new(),
                    outer_labels: std::mem::take(&mut self.names.labels),
                    is_defined: false,
                    last_property: "",
                }));
                VeriPbStatement::BeginOrder(Box::default())
            }
            (b"output", None) => {
                if let b"DERIVABLE" | b"EQUISATISFIABLE" | b"EQUIOPTIMAL" | b"EQUIENUMERABLE" =
                    tokens.peek()
                {
                    let guarantee = quote_token(tokens.peek());
                    return Err(ParseError::Unsupported(format!(
                        "an output guarantee (`{guarantee}`)"
                    )));
                }
                self.blocks.push(Block::Footer);
                tokens.expect("NONE")?;
                return tokens.expect_semicolon().map(|()| None);
            }
            (_, block) => {
                let is_allowed = match rule {
                    b"pol" | b"rup" | b"pbc" | b"e" | b"i" | b"ia" | b"a" => true,
                    b"red" => matches!(block, None | Some(Block::Specification)),
                    b"f" | b"eobj" | b"is_deleted" => {
                        matches!(block, None | Some(Block::Specification))
                    }
                    _ => block.is_none(),
                };
                if !is_allowed {
                    return Err(report_unexpected(
                        rule,
                        "a rule that is allowed in this block",
                    ));
                }
                self.parse_rule(rule, label, tokens)?
            }
        };
        Ok(Some(statement))
    }

    #[inline]
    fn parse_rule(
        &mut self,
        rule: &[u8],
        label: Option<Vec<u8>>,
        tokens: &mut Tokens,
    ) -> Result<VeriPbStatement> {
        use VeriPbStatement::*;
        let statement = self.names.parse_rule(rule, tokens)?;
        let has_subproof = match &statement {
            Redundance(_, witness) | Dominance(_, witness) | Delete { witness, .. } => {
                witness.has_subproof
            }
            Contradiction(_, has_subproof) | UpdateObjective { has_subproof, .. } => *has_subproof,
            LoadOrder(name, _) => {
                let variables = name
                    .as_ref()
                    .and_then(|name| self.auxiliary_variables.get(name));
                self.names.auxiliary_variables = variables.cloned();
                false
            }
            _ => false,
        };
        if has_subproof {
            self.blocks.push(Block::Subproof(rule.to_vec(), label));
        } else {
            tokens.expect_semicolon()?;
            self.pending_label = label;
        }
        Ok(statement)
    }

    /// Parses a `vars` block whose lists have these `keywords`. From `optional_index` on, the
    /// lists hold auxiliary variables, and may all be absent.
    fn parse_variable_lists(
        &mut self,
        scanner: &mut Scanner,
        keywords: [&str; 3],
        optional_index: usize,
    ) -> Result<Box<[Vec<Lit>; 3]>> {
        let mut lists = Box::<[Vec<Lit>; 3]>::default();
        self.expect_keyword(scanner, "vars")?;
        for (index, keyword) in keywords.into_iter().enumerate() {
            if index != optional_index {
                self.expect_keyword(scanner, keyword)?;
            } else if !self.accept_keyword(scanner, keyword)? {
                break;
            }
            lists[index] = self.with_tokens(scanner, |parser, tokens| {
                let list = tokens.parse_list(|token| match token[0] == b'$' {
                    false if index >= optional_index => {
                        Err(report_unexpected(token, "an auxiliary variable"))
                    }
                    true if index < optional_index => {
                        Err(report_unexpected(token, "an ordinary variable"))
                    }
                    _ => parser.names.parse_variable(token),
                })?;
                tokens.expect_semicolon().map(|()| list)
            })?;
        }
        self.expect_end(scanner, "vars").map(|()| lists)
    }

    fn parse_order_header(&mut self, scanner: &mut Scanner) -> Result<VeriPbStatement> {
        let lists = self.parse_variable_lists(scanner, ["left", "right", "aux"], 2)?;
        if let Some(Block::Order(order)) = self.blocks.last_mut() {
            order.auxiliary_variables = lists[2].clone();
        }
        if self.accept_keyword(scanner, "spec")? {
            self.blocks.push(Block::Specification);
        }
        Ok(VeriPbStatement::BeginOrder(lists))
    }

    /// Parses the definition, the start of a property's proof, or the end of the order.
    fn parse_order_part(&mut self, scanner: &mut Scanner) -> Result<VeriPbStatement> {
        let Some(Block::Order(mut order)) = self.blocks.pop() else {
            unreachable!("the caller has matched the block");
        };
        self.names.labels.clear();
        if !std::mem::replace(&mut order.is_defined, true) {
            self.blocks.push(Block::Order(order));
            self.expect_keyword(scanner, "def")?;
            let mut definition = Vec::new();
            while self.with_tokens(scanner, |_, tokens| Ok(tokens.peek() != b"end"))? {
                self.with_tokens(scanner, |parser, tokens| {
                    definition.push(parser.names.parse_constraint(tokens)?);
                    tokens.expect_semicolon()
                })?;
            }
            self.expect_end(scanner, "def")?;
            return Ok(VeriPbStatement::DefineOrder(definition));
        }
        let has_reflexivity = order.last_property == "reflexivity";
        let (property, statement) =
            if order.last_property.is_empty() && self.accept_keyword(scanner, "transitivity")? {
                let keywords = ["fresh_right", "fresh_aux_1", "fresh_aux_2"];
                let lists = self.parse_variable_lists(scanner, keywords, 1)?;
                ("transitivity", VeriPbStatement::BeginTransitivity(lists))
            } else if !has_reflexivity && self.accept_keyword(scanner, "reflexivity")? {
                ("reflexivity", VeriPbStatement::BeginReflexivity)
            } else {
                self.expect_end(scanner, "def_order")?;
                (self.names.labels, self.names.is_in_order) = (order.outer_labels, false);
                let variables = Arc::new(HashSet::from_iter(order.auxiliary_variables));
                self.auxiliary_variables
                    .insert(order.name.clone(), variables);
                return Ok(VeriPbStatement::EndOrder(order.name, has_reflexivity));
            };
        order.last_property = property;
        self.blocks
            .extend([Block::Order(order), Block::OrderProof(property)]);
        self.expect_keyword(scanner, "proof").map(|()| statement)
    }

    fn parse_conclusion(&mut self, tokens: &mut Tokens) -> Result<VeriPbStatement> {
        tokens.expect("conclusion")?;
        let conclusion = self.names.parse_conclusion(tokens)?;
        tokens.expect_semicolon()?;
        Ok(VeriPbStatement::Conclude(Box::new(conclusion)))
    }

    fn parse_last_line(&mut self, scanner: &mut Scanner) -> Result<()> {
        self.with_tokens(scanner, |_, tokens| {
            let keywords = ["end", "pseudo-Boolean", "proof"];
            keywords
                .iter()
                .try_for_each(|keyword| tokens.expect(keyword))?;
            tokens.expect_semicolon()
        })
    }
}

/// Consumes the optional `name` of a block that ends, and the `;`.
fn parse_block_name(tokens: &mut Tokens, name: &str) -> Result<()> {
    tokens.accept(name);
    tokens.expect_semicolon()
}
