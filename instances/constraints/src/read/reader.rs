//! The parser state, limits and token readers that the formats share.

use toughnut_cnf::{GbdHasher, Lit, Location, ReadError, Scanner};

use crate::{Constraint, ConstraintSet, ConstraintSink, FileSymbols, MAX_WEIGHT_SUM, Weight};

/// The highest variable in a file. The rest of the range is left for auxiliary ones.
pub(super) const MAX_FILE_VARIABLE: u32 = 100_000_000;

pub(super) const TRAILING_TEXT_MESSAGE: &str =
    "text follows the closing 0; remove the stray 0, or start a new line";

pub(super) type Result<T> = std::result::Result<T, Box<ReadError>>;

pub(super) fn format_variable_limit() -> String {
    format!("the limit is {MAX_FILE_VARIABLE} variables; renumber them from 1")
}

pub(super) struct ConstraintReader {
    pub(super) scanner: Scanner,
    pub(super) set: ConstraintSet,
    pub(super) symbols: FileSymbols,
    /// Hashes the normalised text, as GBD does.
    pub(super) hasher: GbdHasher,
    /// Set if an OPB file is well-formed, but seems to lack constraints.
    pub(super) truncation_error: Option<Box<ReadError>>,
}

impl ConstraintReader {
    pub(super) fn reject_line<T>(&self, line: u64, message: impl Into<String>) -> Result<T> {
        Err(self.scanner.error_at(Location::Line(line), message))
    }

    pub(super) fn add_constraint(&mut self, line: u64, constraint: Constraint<'_>) {
        self.set.add(constraint);
        self.set.lines.push(line);
    }

    /// Reads literals up to a terminating 0, and declares their variables.
    pub(super) fn read_literals(&mut self) -> Result<Vec<Lit>> {
        let mut literals = Vec::new();
        self.scanner.read_literals(&mut literals)?;
        let max_variable = literals.iter().map(|literal| literal.unsigned_abs()).max();
        self.declare_variable(max_variable.unwrap_or(0).into())?;
        Ok(literals)
    }

    /// Whether anything but a comment follows on the current line.
    pub(super) fn has_trailing_text(&mut self) -> Result<bool> {
        Ok(!matches!(
            self.scanner.skip_blanks()?,
            None | Some(b'c' | b'C')
        ))
    }

    pub(super) fn declare_variable(&mut self, variable: u64) -> Result<()> {
        match u32::try_from(variable) {
            Ok(variable @ ..=MAX_FILE_VARIABLE) => self.set.declare_variables(variable),
            _ => return Err(self.scanner.syntax_error(format_variable_limit())),
        }
        Ok(())
    }

    /// Reads an optionally signed integer on the current line. No delimiter is needed after it.
    pub(super) fn read_integer(&mut self, description: &str) -> Result<Weight> {
        self.scanner.skip_blanks()?;
        let token = self.scanner.peek_token()?;
        let sign = usize::from(matches!(token, [b'+' | b'-', ..]));
        let digit_count = token[sign..]
            .iter()
            .take_while(|b| b.is_ascii_digit())
            .count();
        if digit_count == 0
            || matches!(
                token.get(sign + digit_count),
                Some(b'.' | b',' | b'e' | b'E')
            )
        {
            return Err(self
                .scanner
                .unexpected_token(&format!("{description}, an integer,")));
        }
        let number = String::from_utf8_lossy(&token[..sign + digit_count]).parse::<Weight>();
        self.scanner.advance(sign + digit_count);
        // 2^100 exceeds every weight limit, and is small enough that sums cannot overflow `i128`.
        let bounded_number = number
            .ok()
            .filter(|number| number.unsigned_abs() < 1 << 100);
        bounded_number.ok_or_else(|| self.weight_limit_error())
    }

    /// Reads a non-negative integer.
    pub(super) fn read_count(&mut self, description: &str) -> Result<Weight> {
        if self.scanner.skip_blanks()? == Some(b'-') {
            return Err(self.scanner.unexpected_token(description));
        }
        self.read_integer(description)
    }

    /// Adds a weight's magnitude to a running total, which must stay within the limit.
    pub(super) fn add_weight(&self, weight_sum: &mut Weight, weight: Weight) -> Result<()> {
        *weight_sum += weight.abs();
        (*weight_sum <= MAX_WEIGHT_SUM)
            .then_some(())
            .ok_or_else(|| self.weight_limit_error())
    }

    /// Adds an objective's weight to the sums of its positive and negative magnitudes. Every cost
    /// then fits in `u64` or `i64`.
    pub(super) fn add_objective_weight(
        &self,
        sums: &mut [Weight; 2],
        weight: Weight,
    ) -> Result<()> {
        sums[usize::from(weight < 0)] += weight.abs();
        match sums[0] + sums[1] <= u64::MAX.into() && sums[1] <= MAX_WEIGHT_SUM {
            true => Ok(()),
            false => Err(self.weight_limit_error()),
        }
    }

    pub(super) fn weight_limit_error(&self) -> Box<ReadError> {
        self.scanner.syntax_error(
            "the weights are too large: the limit is 2^63 for a bound and for the sum of a constraint's weights; for the objective it is 2^64 - 1, of which 2^63 may be negative",
        )
    }

    /// Reads the rest of `p NAME VARIABLES LINES`, and returns LINES.
    pub(super) fn read_header(&mut self, name: &str) -> Result<Weight> {
        self.scanner.skip_blanks()?;
        if !self.scanner.accept_keyword(name)? {
            return Err(self.scanner.unexpected_token(&format!("`{name}`")));
        }
        let variable_count = self.read_count("the number of variables")?;
        self.declare_variable(variable_count.try_into().unwrap_or(u64::MAX))?;
        self.read_count("the number of constraints")
    }

    /// Fails only if `actual_count < declared_count` (possible truncation): headers often miscount.
    pub(super) fn check_constraint_count(
        &self,
        declared_count: Weight,
        actual_count: usize,
    ) -> Result<()> {
        match declared_count <= actual_count as Weight {
            true => Ok(()),
            false => Err(self.scanner.syntax_error(format!(
                "the header declares {declared_count} constraints and the file has {actual_count}, so it may be truncated; if it is complete, correct the header"
            ))),
        }
    }
}
