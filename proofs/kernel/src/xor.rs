//! Checks steps that derive XOR constraints and clauses from each other, by the rules of XLRUP.
//!
//! Invariant: every model of the formula's clauses and XOR rows satisfies every live clause and
//! every live XOR. Deleting keeps that, and so does adding what they imply. A RAT, PR or SR lemma
//! would not, so an [`XorKernel`] offers none and cannot start after one.
//!
//! An XOR is written as a list of literals, of which an odd number must be true. Clauses and XORs
//! have separate ids, and a step replaces any constraint of its kind that has its id.

use std::collections::HashSet;

use crate::lazy::LazyKernel;
use crate::lemma::{KernelError, Lemma};
use crate::live::Refutation;
use crate::numbering::Numbering;
use crate::store::IdMap;

/// The maximum number of distinct variables in an XOR that is derived from clauses.
pub const MAX_ENCODED_XOR_VARIABLES: usize = 32;

/// A reserved id, which exceeds every positive `i64` hint.
const TEMPORARY_ID: u64 = 1 << 63;

/// An equation over GF(2): the sum of `variables` is `parity`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Xor {
    /// The variables, in ascending order and without duplicates.
    pub variables: Box<[u32]>,
    /// The right-hand side.
    pub parity: bool,
}

/// Why an [`XorKernel`] rejected a step. The live constraints are unchanged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum XorError {
    /// An error in the step's literals or clause hints.
    Clausal(KernelError),
    /// The formula has no such XOR row.
    NotInFormula,
    /// An XOR hint names no live XOR.
    UnknownXor(u64),
    /// A unit hint names a clause that does not have exactly one literal.
    NotUnitClause(u64),
    /// The hints do not sum to the step's XOR. The variables are those of DIMACS.
    WrongSum {
        /// The sum of the hints.
        sum: Xor,
        /// The variables in exactly one of `sum` and the step's XOR. If empty, the parities differ.
        difference: Box<[u32]>,
    },
    /// This clause of the XOR's direct encoding contains none of the hints.
    NotSubsumed(Vec<i32>),
    /// An XOR derived from clauses exceeds [`MAX_ENCODED_XOR_VARIABLES`].
    TooManyVariables,
}

impl From<KernelError> for XorError {
    fn from(error: KernelError) -> Self {
        Self::Clausal(error)
    }
}

/// A copy of a live XOR of at most four variables, padded with the unused variable 0. Most hints
/// name such an XOR, and a fixed size spares them a hash lookup and a mispredicted loop exit.
#[derive(Clone, Copy)]
struct ShortXor {
    id: u64,
    variables: [u32; 4],
    parity: bool,
}

/// The equation 0 = 0, under an id that no positive hint names.
const EMPTY_ENTRY: ShortXor = ShortXor {
    id: TEMPORARY_ID,
    variables: [0; 4],
    parity: false,
};

/// Clauses and XORs that change only by checked steps. Each method that adds a constraint fails
/// with the first error found in the step.
pub struct XorKernel<'a> {
    clauses: LazyKernel<'a>,
    /// The dense variable numbering used by `rows`, `live_xors` and `cache`.
    numbering: Numbering,
    rows: HashSet<Xor>,
    live_xors: IdMap<Xor>,
    /// A direct-mapped cache of `live_xors`, by the low bits of the id. Its length is a power of two.
    cache: Vec<ShortXor>,
    /// By variable number: whether it is in the current sum. All are false between steps.
    is_in_sum: Vec<bool>,
    is_refuted: bool,
}

#[allow(clippy::missing_errors_doc, reason = "the type's comment covers all")]
impl<'a> XorKernel<'a> {
    /// Adds the formula's XOR `rows` to its `clauses`. No row is live until
    /// [`add_original`](Self::add_original) gives it an id. Returns `None` if `clauses` has accepted
    /// a lemma that is not implied.
    pub fn new<'r>(
        clauses: LazyKernel<'a>,
        rows: impl ExactSizeIterator<Item = &'r [i32]>,
    ) -> Result<Option<Self>, KernelError> {
        if clauses.kernel.has_redundant_lemma {
            return Ok(None);
        }
        let mut kernel = Self {
            is_refuted: clauses.refutation().is_some(),
            clauses,
            numbering: Numbering::default(),
            rows: HashSet::with_capacity(rows.len()),
            live_xors: IdMap::default(),
            cache: vec![EMPTY_ENTRY],
            is_in_sum: vec![false],
        };
        for row in rows {
            let row = kernel.normalise_xor(row)?;
            kernel.rows.insert(row);
        }
        Ok(Some(kernel))
    }

    /// Adds a clause that is RUP by its hints.
    #[inline]
    pub fn add_clause(
        &mut self,
        id: u64,
        clause: &[i32],
        hints: &[i64],
    ) -> Result<(), KernelError> {
        let mut lemma = Lemma {
            id,
            clause,
            hints,
            ..Lemma::default()
        };
        match self.clauses.add_implied(&lemma) {
            // The hints may name the clause that is replaced, so it stays until they are checked.
            Err(KernelError::IdInUse(_)) => {
                lemma.id = TEMPORARY_ID;
                self.clauses.add_implied(&lemma)?;
                self.clauses.delete(TEMPORARY_ID);
                self.replace_clause(id, clause)
            }
            result => result.map(|_| self.is_refuted |= clause.is_empty()),
        }
    }

    /// Adds a row of the formula, in any order of its literals.
    pub fn add_original(&mut self, id: u64, literals: &[i32]) -> Result<(), XorError> {
        let xor = self.normalise_xor(literals)?;
        if !self.rows.contains(&xor) {
            return Err(XorError::NotInFormula);
        }
        self.replace_xor(id, xor);
        Ok(())
    }

    /// Adds an XOR that equals the sum of `xor_hints`, once the unit clauses `unit_hints` are
    /// substituted in both.
    pub fn add_sum(
        &mut self,
        id: u64,
        literals: &[i32],
        xor_hints: &[i64],
        unit_hints: &[i64],
    ) -> Result<(), XorError> {
        let xor = self.normalise_xor(literals)?;
        let mut units = Vec::with_capacity(unit_hints.len());
        // If two unit hints conflict, the last one takes precedence, as in cake_xlrup.
        for &hint in unit_hints.iter().rev() {
            match self.find_clause(hint)?[..] {
                [unit, ref rest @ ..] if rest.iter().all(|&other| other == unit) => {
                    units.push((self.number_variable(unit)?, unit > 0));
                }
                _ => return Err(XorError::NotUnitClause(hint as u64)),
            }
        }
        self.check_sum(&xor, xor_hints, &units)?;
        self.replace_xor(id, xor);
        Ok(())
    }

    /// Adds a clause whose literals, read as an XOR, are the sum of `xor_hints`. An odd number of
    /// them are then true, so at least one is.
    pub fn add_clause_from_xors(
        &mut self,
        id: u64,
        clause: &[i32],
        xor_hints: &[i64],
    ) -> Result<(), XorError> {
        let xor = self.normalise_xor(clause)?;
        self.check_sum(&xor, xor_hints, &[])?;
        Ok(self.replace_clause(id, clause)?)
    }

    /// Adds an XOR if each assignment to its variables that violates it falsifies one of
    /// `clause_hints`.
    pub fn add_xor_from_clauses(
        &mut self,
        id: u64,
        literals: &[i32],
        clause_hints: &[i64],
    ) -> Result<(), XorError> {
        let xor = self.normalise_xor(literals)?;
        let mut variables: Vec<i32> = literals.iter().map(|literal| literal.abs()).collect();
        variables.sort_unstable();
        variables.dedup();
        if variables.len() > MAX_ENCODED_XOR_VARIABLES {
            return Err(XorError::TooManyVariables);
        }
        let find_bit = |literal: i32| {
            let index = variables.binary_search(&(literal.unsigned_abs() as i32));
            index.ok().map(|index| 1u64 << index)
        };
        let mut hints = Vec::with_capacity(clause_hints.len());
        for &hint in clause_hints {
            // A clause with another variable is falsified by no assignment to these alone.
            let clause = self.find_clause(hint)?;
            hints.extend(clause.iter().try_fold([0; 2], |mut masks, &literal| {
                masks[usize::from(literal > 0)] |= find_bit(literal)?;
                Some(masks)
            }));
        }
        let bits = literals.iter().filter_map(|&literal| find_bit(literal));
        let summed_bits = bits.fold(0, |sum, bit| sum ^ bit);
        let find_violation = |values: u64, free_bits: u64| {
            let violates = ((values & summed_bits).count_ones() % 2 == 1) != xor.parity;
            match free_bits & summed_bits {
                _ if violates => Some(values),
                0 => None,
                bits => Some(values | 1 << bits.trailing_zeros()),
            }
        };
        if let Some(values) = find_uncovered(&hints, variables.len(), [0; 2], &find_violation) {
            let to_false_literal = |(index, &variable): (usize, &i32)| match values >> index & 1 {
                0 => variable,
                _ => -variable,
            };
            let clause = variables.iter().enumerate().map(to_false_literal).collect();
            return Err(XorError::NotSubsumed(clause));
        }
        self.replace_xor(id, xor);
        Ok(())
    }

    /// Removes a clause. Returns false if none has this id.
    #[inline]
    pub fn delete_clause(&mut self, id: u64) -> bool {
        self.clauses.delete(id)
    }

    /// Removes an XOR. Returns false if none has this id.
    pub fn delete_xor(&mut self, id: u64) -> bool {
        self.invalidate_cache_entry(id);
        self.live_xors.remove(&id).is_some()
    }

    /// The literals of a live clause.
    pub fn clause(&self, id: u64) -> Option<Vec<i32>> {
        self.clauses.clause(id)
    }

    /// Returns `Some` once the empty clause has been added.
    pub fn refutation(&self) -> Option<Refutation> {
        self.is_refuted.then_some(Refutation(()))
    }

    /// Stores `clause` under `id`, unchecked. The live constraints must imply it.
    fn replace_clause(&mut self, id: u64, clause: &[i32]) -> Result<(), KernelError> {
        self.clauses.delete(id);
        self.clauses.kernel.add_unchecked(id, clause)?;
        self.is_refuted |= clause.is_empty();
        Ok(())
    }

    /// Stores `xor` under `id`, unchecked. The live constraints must imply it.
    fn replace_xor(&mut self, id: u64, xor: Xor) {
        self.invalidate_cache_entry(id);
        self.live_xors.insert(id, xor);
        if self.cache.len() < 2 * self.live_xors.len() {
            self.cache = vec![EMPTY_ENTRY; 2 * self.cache.len()];
        }
    }

    fn invalidate_cache_entry(&mut self, id: u64) {
        let index = id as usize & (self.cache.len() - 1);
        self.cache[index] = EMPTY_ENTRY;
    }

    fn find_clause(&self, hint: i64) -> Result<Vec<i32>, KernelError> {
        let id = hint as u64;
        self.clauses.clause(id).ok_or(KernelError::UnknownHint(id))
    }

    fn number_variable(&mut self, literal: i32) -> Result<u32, KernelError> {
        let number = self
            .numbering
            .encode_literal(literal)
            .ok_or(KernelError::NotALiteral)?
            / 2;
        self.is_in_sum
            .resize(self.numbering.code_count() / 2, false);
        Ok(number)
    }

    /// Moves the negations into the parity, and cancels repeated variables in pairs.
    fn normalise_xor(&mut self, literals: &[i32]) -> Result<Xor, KernelError> {
        let mut variables = Vec::with_capacity(literals.len());
        let mut parity = true;
        for &literal in literals {
            variables.push(self.number_variable(literal)?);
            parity ^= literal < 0;
        }
        variables.sort_unstable();
        if variables.array_windows().any(|[left, right]| left == right) {
            let runs = variables.chunk_by(u32::eq).filter(|run| run.len() % 2 == 1);
            variables = runs.map(|run| run[0]).collect();
        }
        let variables = variables.into();
        Ok(Xor { variables, parity })
    }

    /// Checks that `xor` and its `hints` sum to 0 = 0 when each variable in `units` has its value.
    fn check_sum(
        &mut self,
        xor: &Xor,
        hints: &[i64],
        units: &[(u32, bool)],
    ) -> Result<(), XorError> {
        let (is_in_sum, cache) = (&mut self.is_in_sum[..], &mut self.cache[..]);
        let mut variable_count = toggle_variables(is_in_sum, &xor.variables);
        let mut parity = xor.parity;
        for &hint in hints {
            let id = hint as u64;
            let entry = &mut cache[id as usize & (cache.len() - 1)];
            if entry.id == id {
                variable_count += toggle_variables(is_in_sum, &entry.variables);
                parity ^= entry.parity;
                continue;
            }
            let Some(summand) = self.live_xors.get(&id) else {
                is_in_sum.fill(false);
                return Err(XorError::UnknownXor(id));
            };
            variable_count += toggle_variables(is_in_sum, &summand.variables);
            parity ^= summand.parity;
            if let length @ ..=4 = summand.variables.len() {
                *entry = ShortXor {
                    id,
                    variables: [0; 4],
                    parity: summand.parity,
                };
                entry.variables[..length].copy_from_slice(&summand.variables);
            }
        }
        // Remove the padding variable.
        variable_count -= isize::from(std::mem::take(&mut is_in_sum[0]));
        for &(variable, value) in units {
            if std::mem::take(&mut is_in_sum[variable as usize]) {
                variable_count -= 1;
                parity ^= value;
            }
        }
        if variable_count == 0 && !parity {
            return Ok(());
        }
        let difference = self.list_summed_variables();
        toggle_variables(&mut self.is_in_sum, &xor.variables);
        let sum = Xor {
            variables: self.list_summed_variables(),
            parity: parity ^ xor.parity,
        };
        self.is_in_sum.fill(false);
        Err(XorError::WrongSum { sum, difference })
    }

    /// The DIMACS variables of the current sum.
    #[cold]
    fn list_summed_variables(&self) -> Box<[u32]> {
        let numbers = (0..)
            .zip(&self.is_in_sum)
            .filter(|(_, is_member)| **is_member);
        let decode_variable =
            |(number, _): (u32, _)| self.numbering.decode_literal(2 * number).unsigned_abs();
        let mut variables: Box<[u32]> = numbers.map(decode_variable).collect();
        variables.sort_unstable();
        variables
    }
}

/// Adds `variables` to a sum. Returns the change in the sum's variable count.
#[inline]
fn toggle_variables(is_in_sum: &mut [bool], variables: &[u32]) -> isize {
    let mut added_count = 0;
    for &variable in variables {
        let is_member = &mut is_in_sum[variable as usize];
        *is_member ^= true;
        added_count += isize::from(*is_member);
    }
    2 * added_count - variables.len() as isize
}

/// Returns an assignment that violates the XOR and falsifies none of `clauses`, if there is one.
///
/// A clause is the bit masks of its negative and of its positive variables. The bits of `values`
/// from `unassigned_count` up are assigned, and make no literal of `clauses` true. Those in
/// `free_bits` are 0, and no remaining clause has them, so `find_violation` may set them.
fn find_uncovered(
    clauses: &[[u64; 2]],
    unassigned_count: usize,
    [values, free_bits]: [u64; 2],
    find_violation: &impl Fn(u64, u64) -> Option<u64>,
) -> Option<u64> {
    let unassigned_bits = (1 << unassigned_count) - 1;
    let is_false = |[negative, positive]: &[u64; 2]| (negative | positive) & unassigned_bits == 0;
    if clauses.iter().any(is_false) {
        return None;
    }
    let Some(index) = unassigned_count.checked_sub(1) else {
        return find_violation(values, free_bits);
    };
    let bit = 1 << index;
    if clauses.as_flattened().iter().all(|mask| mask & bit == 0) {
        return find_uncovered(clauses, index, [values, free_bits | bit], find_violation);
    }
    [0, 1].into_iter().find_map(|value| {
        let unsatisfied_clauses = clauses.iter().filter(|masks| masks[value] & bit == 0);
        let assignment = [values | (value as u64) << index, free_bits];
        find_uncovered(
            &Vec::from_iter(unsatisfied_clauses.copied()),
            index,
            assignment,
            find_violation,
        )
    })
}
