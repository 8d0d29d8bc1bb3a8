//! Linear inequalities over literals, and the rules of cutting planes (Cook, Coullard and Turán,
//! 1987). Every assignment that satisfies a rule's inputs satisfies its result.

use crate::lemma::KernelError;

/// The bound on each degree and weight sum, so that adding a few of them cannot overflow.
const MAX_MAGNITUDE: i128 = 1 << 124;

/// A weight and its DIMACS literal.
pub type Term = (i128, i32);

/// The inequality Σ weight·literal ≥ degree. The weights are positive, and
/// the terms are sorted by variable, of which none occurs twice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    terms: Vec<Term>,
    degree: i128,
}

/// One token of a derivation in reverse Polish notation. It acts on a stack of inequalities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Pushes the live constraint with this id.
    Constraint(u64),
    /// Pushes the axiom that a literal is at least 0.
    Literal(i32),
    /// Replaces the top two inequalities by their sum.
    Add,
    /// Multiplies the top inequality by a positive number.
    Multiply(i128),
    /// Divides the top inequality by a positive number, and rounds its weights and degree up.
    Divide(i128),
    /// Lowers each weight of the top inequality to its degree.
    Saturate,
    /// Drops this variable's term from the top inequality, and lowers the degree by its weight.
    Weaken(u32),
    /// Lowers the degree of the top inequality by a positive number.
    LowerDegree(i128),
    /// Like `Divide`, on the form that has signed weights and no negated variable.
    DivideVariableForm(i128),
    /// Applies mixed-integer rounding with a positive divisor d to the top inequality. With r the
    /// degree modulo d, each weight and the degree n become r·⌊n/d⌋ + min(r, n mod d).
    MirCut(i128),
    /// Like `MirCut`, on the form that has signed weights and no negated variable.
    MirCutVariableForm(i128),
}

fn check_magnitude(number: Option<i128>) -> Result<i128, KernelError> {
    let number = number.filter(|number| (-MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(number));
    number.ok_or(KernelError::Overflow)
}

impl Linear {
    /// Normalises `terms ≥ degree`. Weights may be negative and literals may repeat; ¬x is 1 - x.
    ///
    /// # Errors
    /// [`KernelError::NotALiteral`] or [`KernelError::Overflow`].
    pub fn new(mut terms: Vec<Term>, mut degree: i128) -> Result<Self, KernelError> {
        let mut weight_sum = 0;
        degree = check_magnitude(Some(degree))?;
        for term in &mut terms {
            if term.1 == 0 || term.1 == i32::MIN {
                return Err(KernelError::NotALiteral);
            }
            weight_sum =
                check_magnitude(term.0.checked_abs().and_then(|w| w.checked_add(weight_sum)))?;
            if term.0.is_negative() {
                degree -= term.0;
                *term = (-term.0, -term.1);
            }
        }
        terms.sort_by_key(|term| term.1.abs());
        terms.dedup_by(|&mut (weight, literal), merged_term| {
            if literal == merged_term.1 {
                merged_term.0 += weight;
            } else if literal == -merged_term.1 {
                degree -= weight.min(merged_term.0);
                *merged_term =
                    (merged_term.0 - weight, merged_term.1).max((weight - merged_term.0, literal));
            }
            literal.abs() == merged_term.1.abs()
        });
        terms.retain(|term| term.0 != 0);
        let degree = check_magnitude(Some(degree))?;
        Ok(Self { terms, degree })
    }

    /// The inequality that is equivalent to the clause.
    ///
    /// # Errors
    /// [`KernelError::NotALiteral`].
    pub fn from_clause(clause: &[i32]) -> Result<Self, KernelError> {
        Self::new(clause.iter().map(|&literal| (1, literal)).collect(), 1)
    }

    /// The terms, sorted by variable.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The right-hand side.
    pub fn degree(&self) -> i128 {
        self.degree
    }

    /// Whether all weights and the degree are 1.
    pub fn is_clause(&self) -> bool {
        self.degree == 1 && self.terms.iter().all(|term| term.0 == 1)
    }

    /// Whether the inequality is unsatisfiable.
    pub fn is_contradiction(&self) -> bool {
        self.weight_sum() < self.degree
    }

    fn weight_sum(&self) -> i128 {
        self.terms.iter().map(|term| term.0).sum()
    }

    /// Whether `other` follows from `self` by weakening, saturation and adding literal axioms.
    pub fn implies(&self, other: &Self) -> bool {
        let compute_loss = |&(weight, literal): &Term| {
            let index = other
                .terms
                .binary_search_by_key(&literal.abs(), |term| term.1.abs());
            match index.map(|index| other.terms[index]) {
                Ok((other_weight, other_literal))
                    if other_literal == literal && other_weight >= weight.min(other.degree) =>
                {
                    0
                }
                Ok((other_weight, other_literal)) if other_literal == literal => {
                    weight - other_weight
                }
                _ => weight,
            }
        };
        other.degree <= 0
            || self.degree - self.terms.iter().map(compute_loss).sum::<i128>() >= other.degree
    }

    pub(crate) fn negated(&self) -> Result<Self, KernelError> {
        let terms = self.terms.iter().map(|term| (term.0, -term.1)).collect();
        let degree = check_magnitude(Some(self.weight_sum() - self.degree + 1))?;
        Ok(Self { terms, degree })
    }

    /// Returns the disjunction with `literal`.
    pub(crate) fn or_literal(mut self, literal: i32) -> Result<Self, KernelError> {
        if self.degree <= 0 {
            return Ok(Self::default());
        }
        self.terms.push((self.degree, literal));
        Self::new(self.terms, self.degree)
    }

    /// Evaluates a derivation. `get_constraint` returns the live constraint with an id.
    pub(crate) fn evaluate_operations<E: From<KernelError>>(
        operations: impl IntoIterator<Item = Operation>,
        get_constraint: impl Fn(u64) -> Result<Self, E>,
    ) -> Result<Self, E> {
        // Each entry has an "is normalised" flag. Normalisation is deferred until a rule requires
        // it, so that long sums are not re-sorted after each addition.
        let mut stack: Vec<(Self, bool)> = Vec::new();
        let pop_operand =
            |stack: &mut Vec<(Self, bool)>| stack.pop().ok_or(KernelError::InvalidOperations);
        let pop_normalized = |stack: &mut _| match pop_operand(stack)? {
            (top, true) => Ok(top),
            (top, false) => Self::new(top.terms, top.degree),
        };
        for operation in operations {
            let result = match operation {
                Operation::Constraint(id) => (get_constraint(id)?, true),
                Operation::Literal(literal) => (Self::new(vec![(1, literal)], 0)?, true),
                Operation::Add => {
                    let ((last, _), (mut sum, _)) =
                        (pop_operand(&mut stack)?, pop_operand(&mut stack)?);
                    sum.terms.extend(last.terms);
                    sum.degree = check_magnitude(sum.degree.checked_add(last.degree))?;
                    (sum, false)
                }
                _ => {
                    let is_normalized = matches!(operation, Operation::Weaken(_));
                    (
                        pop_normalized(&mut stack)?.apply_operation(operation)?,
                        is_normalized,
                    )
                }
            };
            stack.push(result);
        }
        let result = pop_normalized(&mut stack)?;
        let is_single = stack.is_empty();
        Ok(is_single
            .then_some(result)
            .ok_or(KernelError::InvalidOperations)?)
    }

    /// Applies an operation with one operand. Only `Weaken` keeps the result normalised.
    fn apply_operation(mut self, operation: Operation) -> Result<Self, KernelError> {
        use Operation::*;
        if let DivideVariableForm(_) | MirCutVariableForm(_) = operation {
            for term in self.terms.iter_mut().filter(|term| term.1 < 0) {
                self.degree -= term.0;
                *term = (-term.0, -term.1);
            }
        }
        match operation {
            Multiply(factor @ 1..) => {
                return self.map_coefficients(|number| number.checked_mul(factor));
            }
            Divide(divisor @ 1..) | DivideVariableForm(divisor @ 1..) => {
                return self.map_coefficients(|number| Some(-(-number).div_euclid(divisor)));
            }
            MirCut(divisor @ 1..) | MirCutVariableForm(divisor @ 1..) => {
                let remainder = self.degree.rem_euclid(divisor);
                return self.map_coefficients(|number| {
                    let product = number.div_euclid(divisor).checked_mul(remainder)?;
                    product.checked_add(number.rem_euclid(divisor).min(remainder))
                });
            }
            LowerDegree(amount @ 1..) => {
                self.degree = check_magnitude(self.degree.checked_sub(amount))?
            }
            Saturate => {
                let max_weight = self.degree.max(0);
                (self.terms.iter_mut()).for_each(|term| term.0 = term.0.min(max_weight));
            }
            Weaken(variable) => {
                if let Ok(index) = self
                    .terms
                    .binary_search_by_key(&variable, |term| term.1.unsigned_abs())
                {
                    self.degree = check_magnitude(Some(self.degree - self.terms.remove(index).0))?;
                }
            }
            _ => return Err(KernelError::InvalidOperations),
        }
        Ok(self)
    }

    /// Returns the sum with `sign` times both sides of `other`, where `sign` is 1 or -1.
    ///
    /// # Errors
    /// [`KernelError::Overflow`].
    pub fn add_multiple(&self, sign: i8, other: &Self) -> Result<Self, KernelError> {
        let sign = i128::from(sign.signum());
        let terms = other.terms.iter().map(|term| (sign * term.0, term.1));
        let terms = self.terms.iter().copied().chain(terms).collect();
        Self::new(terms, self.degree + sign * other.degree)
    }

    /// `terms` must be normalised already.
    pub(crate) fn from_normalized(terms: Vec<Term>, degree: i128) -> Self {
        Self { terms, degree }
    }

    /// Applies `transform` to each weight and the degree.
    fn map_coefficients(
        mut self,
        transform: impl Fn(i128) -> Option<i128>,
    ) -> Result<Self, KernelError> {
        let weights = self.terms.iter_mut().map(|term| &mut term.0);
        for number in weights.chain([&mut self.degree]) {
            *number = check_magnitude(transform(*number))?;
        }
        Ok(self)
    }
}
