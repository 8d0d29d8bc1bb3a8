//! Parity constraints. A long XOR is cut into pieces, each of which defines a new
//! variable as the sum of its other literals (Tseitin).
//!
//! The derivation adds up the pieces modulo 2. For a prover without such rules it is Gocht and
//! Nordström's: each piece has an equation in which its own literals have odd weights and all others
//! even ones, and a clause follows from that by rounding.

use toughnut_cnf::{ClauseSink, Lit, add_xor_as_clauses};
use toughnut_common::choices::MAX_DIRECT_XOR_LENGTH;
use toughnut_common::choices::XorEncoding;
use toughnut_constraints::{ConstraintId, Operation};

use crate::builder::Constraints;
use crate::derivation::{ClauseReason, Derivation, ParityEquation};

impl Constraints<'_> {
    /// Requires the number of true literals to be odd, or else even.
    ///
    /// Unless the builder has a [cut length](Self::with_cut_length), [`XorEncoding::Direct`] cuts a
    /// constraint of more than 16 literals as [`XorEncoding::Chain`] does.
    pub fn parity(&mut self, literals: &[Lit], is_odd: bool, encoding: XorEncoding) {
        self.encode_parity(literals, is_odd, encoding, None);
    }

    /// Encodes an XOR. In a derivation, `equation` represents it, or the premises do if `None`.
    fn encode_parity(
        &mut self,
        literals: &[Lit],
        is_odd: bool,
        encoding: XorEncoding,
        equation: Option<ParityEquation>,
    ) {
        let max_length = get_max_piece_length(literals.len(), encoding, self.cut_length);
        let (mut row, mut sums) = (literals.to_vec(), Vec::new());
        if encoding == XorEncoding::Tree {
            while row.len() > max_length {
                row = row
                    .chunks(max_length - 1)
                    .map(|piece| self.add_xor_sum(piece, encoding, &mut sums))
                    .collect();
            }
        }
        let mut remaining_literals = &mut row[..];
        while remaining_literals.len() > max_length {
            remaining_literals[max_length - 2] =
                self.add_xor_sum(&remaining_literals[..max_length - 1], encoding, &mut sums);
            remaining_literals = &mut remaining_literals[max_length - 2..];
        }
        match remaining_literals.first_mut() {
            _ if is_odd => {}
            Some(first) => *first = -*first,
            None => return,
        }
        let equation = self.prove(|proof| proof.subtract_equations(equation, &sums));
        self.add_piece(remaining_literals, encoding, equation);
    }

    /// Derives the clauses that [`expanded`](toughnut_cnf::Formula::expanded) generates for `row`.
    /// `index` is its position in encoding order.
    pub(crate) fn expand_row(&mut self, row: &[Lit], index: usize) {
        let Some(&equation) = self.row_equations.get(index) else {
            return;
        };
        self.cut_length = Some(4);
        self.encode_parity(row, true, XorEncoding::Direct, Some(equation));
        self.prove(|proof| {
            proof.end_constraint();
            if let ParityEquation::Inequalities(ids) = equation {
                proof.logger.prover().delete(&ids);
            }
        });
    }

    /// Returns a literal for the XOR of `literals`: a new variable, unless there is only one. A
    /// derivation appends the equation that defines it to `sums`.
    fn add_xor_sum(
        &mut self,
        literals: &[Lit],
        encoding: XorEncoding,
        sums: &mut Vec<ParityEquation>,
    ) -> Lit {
        if let [literal] = *literals {
            return literal;
        }
        let sum = self.new_variable();
        let equation = self.prove(|proof| proof.define_parity(sum, literals));
        sums.extend(equation);
        self.add_piece(&[literals, &[-sum]].concat(), encoding, equation);
        sum
    }

    fn add_piece(&mut self, row: &[Lit], encoding: XorEncoding, equation: Option<ParityEquation>) {
        let is_native = encoding == XorEncoding::Native && !row.is_empty();
        match (self.derivation.as_deref_mut().zip(equation), is_native) {
            (None, true) => self.add_xor(row),
            (None, false) => add_xor_as_clauses(row, self),
            (Some((proof, ParityEquation::Inequalities(ids))), true) => {
                let copies = ids.map(|id| proof.combine(&[(id, 1)], &[]));
                self.row_equations
                    .push(ParityEquation::Inequalities(copies));
            }
            (Some((_, equation)), true) => self.row_equations.push(equation),
            (Some((_, equation)), false) => add_xor_as_clauses(row, &mut PieceSink(self, equation)),
        }
    }
}

impl Derivation<'_> {
    /// Defines `sum` as the XOR of the literals. Without rules for parity that takes a chain of adders.
    fn define_parity(&mut self, sum: Lit, literals: &[Lit]) -> ParityEquation {
        if let Some(prover) = self.logger.prover().as_sum_prover() {
            return ParityEquation::Row(prover.define_parity(sum, literals));
        }
        let (mut literals, mut equations) = (literals.to_vec(), Vec::new());
        // An adder's inputs may not share a variable, so a repeated one is given a copy.
        for index in 1..literals.len() {
            let literal = literals[index];
            let neighbours = &literals[index.saturating_sub(2)..index];
            if neighbours.iter().any(|other| other.abs() == literal.abs()) {
                literals[index] = self.new_proof_variable();
                equations.push(self.define(literals[index], &[(1, literal)], 1));
            }
        }
        let mut bit = literals[0];
        let mut pairs = literals[1..].chunks(2).peekable();
        while let Some(pair) = pairs.next() {
            let (inputs, carry) = ([&[bit], pair].concat(), self.new_proof_variable());
            bit = pairs.peek().map_or(sum, |_| self.new_proof_variable());
            let adder = self.define_adder(&inputs, bit, carry);
            equations.push([0, 1].map(|side| self.derive_adder_side(adder, side)));
            self.delete_adder(adder);
        }
        self.add_equations(&equations)
    }

    /// Returns the last piece's equation: `full_equation` minus the equations of the other
    /// `pieces`.
    fn subtract_equations(
        &mut self,
        full_equation: Option<ParityEquation>,
        pieces: &[ParityEquation],
    ) -> ParityEquation {
        let (premises, mut rows, mut sides) = (self.premises, Vec::new(), Vec::new());
        let full_equation =
            full_equation.unwrap_or_else(|| match self.logger.prover().as_sum_prover() {
                Some(prover) => ParityEquation::Row(prover.import_parity(premises)),
                None => ParityEquation::Inequalities(premises),
            });
        if pieces.is_empty() {
            return full_equation;
        }
        for (index, &equation) in [full_equation].iter().chain(pieces).enumerate() {
            match equation {
                ParityEquation::Row(row) => rows.push(row),
                ParityEquation::Inequalities(ids) if index == 0 => sides.push(ids),
                ParityEquation::Inequalities([at_least, at_most]) => {
                    sides.push([at_most, at_least])
                }
            }
        }
        match self.logger.prover().as_sum_prover() {
            Some(prover) => ParityEquation::Row(prover.add_parities(&rows)),
            None => self.add_equations(&sides),
        }
    }

    fn add_equations(&mut self, equations: &[[ConstraintId; 2]]) -> ParityEquation {
        ParityEquation::Inequalities([0, 1].map(|side| match equations {
            [ids] => ids[side],
            _ => self.combine_temporarily(
                &Vec::from_iter(equations.iter().map(|ids| (ids[side], 1))),
                &[],
            ),
        }))
    }
}

/// Derives each clause of a piece from the piece's equation.
struct PieceSink<'b, 'a>(&'b mut Constraints<'a>, ParityEquation);

impl ClauseSink for PieceSink<'_, '_> {
    fn add_clause(&mut self, literals: &[Lit]) {
        use Operation::*;
        let Self(out, equation) = self;
        out.prove(|proof| {
            proof.reason = match *equation {
                ParityEquation::Row(index) => ClauseReason::Parity(index),
                // With the clause's literals added to one side, all weights are even and the degree
                // is odd. Halving rounds that up, and adding the other side leaves just the clause.
                ParityEquation::Inequalities([at_least, at_most]) => {
                    let axioms = literals.iter().flat_map(|&literal| [Literal(literal), Add]);
                    let rounding = axioms.chain([Divide(2), Multiply(2), Constraint(at_most), Add]);
                    ClauseReason::Constraint(
                        proof.combine_temporarily(&[(at_least, 1)], &Vec::from_iter(rounding)),
                    )
                }
            };
        });
        out.add_clause(literals);
    }

    fn add_xor(&mut self, _: &[Lit]) {
        unreachable!("a piece is written as clauses")
    }
}

fn get_max_piece_length(length: usize, encoding: XorEncoding, cut_length: Option<usize>) -> usize {
    match (encoding, cut_length) {
        (XorEncoding::Native, _) => cut_length.unwrap_or(length).max(3),
        (_, Some(cut_length)) => cut_length.clamp(3, MAX_DIRECT_XOR_LENGTH),
        (XorEncoding::Direct, None) if length <= MAX_DIRECT_XOR_LENGTH => MAX_DIRECT_XOR_LENGTH,
        _ => 3,
    }
}

/// Estimates the number of clauses or `x` lines for an XOR of `length` literals.
pub fn estimate_parity(length: usize, encoding: XorEncoding, cut_length: Option<usize>) -> f64 {
    let max_length = get_max_piece_length(length, encoding, cut_length).min(length.max(3));
    let piece_count = length.saturating_sub(2).div_ceil(max_length - 2).max(1) as f64;
    match encoding {
        XorEncoding::Native => piece_count,
        _ => piece_count * 2_f64.powi(max_length as i32 - 1),
    }
}
