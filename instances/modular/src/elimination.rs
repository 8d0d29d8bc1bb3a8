//! Gaussian elimination by Irons's frontal method.
//!
//! Equations are added one by one, and a variable is eliminated after its last equation. The
//! *front* holds the remaining linear combinations, as dense vectors over the active
//! variables' slots. Invariant: every combination of the equations so far in which the eliminated
//! variables cancel is a combination of the front's rows.
//!
//! Modulo a prime power a pivot may be a zero divisor. Its row then stays in the front, multiplied
//! so that the variable vanishes, as in Howell's normal form.

use crate::budget::{Budget, BudgetExhausted};
use crate::order::EliminationOrder;
use crate::system::LinearSystem;
use crate::vector::{Ring, Vector};

/// The cost of updating one entry, in [`Budget`] steps.
const ENTRY_STEPS: usize = 8;

/// A linear combination of equations. `origin` is the index of its initial equation.
#[derive(Clone)]
struct Row<V> {
    origin: u32,
    constant: u8,
    /// The coefficient of each active variable, at that variable's slot.
    coefficients: V,
}

/// The row that determines a variable's value in back substitution.
enum Pivot<V> {
    Free,
    /// An unmodified input equation, which stays sparse. Most pivots of a tiling are of this kind.
    Equation(usize),
    Row(Row<V>),
}

/// One logged pivot, from which the certificate is rebuilt: multiples of the row `origin` were
/// added to other rows, and then it was multiplied by `scale`.
struct PivotStep {
    origin: u32,
    scale: u8,
    /// The offset of this step's row additions in `targets` and `factors`.
    start: usize,
}

/// The elimination of one connected component.
pub struct Elimination<'a, V> {
    system: &'a LinearSystem,
    order: &'a EliminationOrder,
    ring: &'a Ring,
    width: usize,
    front: Vec<Row<V>>,
    steps: Vec<PivotStep>,
    targets: Vec<u32>,
    factors: Vec<u8>,
    /// The pivot of each eliminated variable, recorded only if a solution is requested.
    pivots: Option<Vec<(u32, Pivot<V>)>>,
    dense_pivot_count: usize,
    /// The origin of a row 0 = c with c ≠ 0.
    contradiction: Option<u32>,
}

impl<'a, V: Vector> Elimination<'a, V> {
    pub fn new(
        system: &'a LinearSystem,
        order: &'a EliminationOrder,
        ring: &'a Ring,
        width: usize,
        needs_solution: bool,
    ) -> Self {
        Self {
            system,
            order,
            ring,
            width,
            front: Vec::new(),
            steps: Vec::new(),
            targets: Vec::new(),
            factors: Vec::new(),
            pivots: needs_solution.then(Vec::new),
            dense_pivot_count: 0,
            contradiction: None,
        }
    }

    /// Adds `equations` up to the first contradiction, and returns its weight for each equation.
    pub fn eliminate_all(
        &mut self,
        equations: &[usize],
        budget: &mut Budget,
    ) -> Result<Option<Vec<u8>>, BudgetExhausted> {
        let (ring, order, word_count) = (self.ring, self.order, V::word_count(self.width));
        for &equation in equations {
            let terms = self.system.terms(equation);
            let completed_terms = terms
                .iter()
                .filter(|term| order.last_equation(term.0) == equation);
            let sparse_pivot = completed_terms
                .clone()
                .find(|term| ring.order(ring.reduce(term.1)) == ring.modulus);
            budget.consume_steps(ENTRY_STEPS * terms.len())?;
            match sparse_pivot {
                Some(&term) => self.eliminate_by_equation(equation, term, budget)?,
                None => {
                    budget.consume_steps(word_count)?;
                    let mut row = Row {
                        origin: equation as u32,
                        constant: 0,
                        coefficients: V::zero(self.width),
                    };
                    row.add_equation(1, equation, self.system, order, ring);
                    self.add_row(row);
                }
            }
            for &(variable, _) in completed_terms.filter(|&term| Some(term) != sparse_pivot) {
                self.eliminate_variable(variable, budget)?;
            }
            if let Some(origin) = self.contradiction {
                return Ok(Some(self.compute_weights(origin)));
            }
            budget.check_memory(
                8 * word_count * (self.front.len() + self.dense_pivot_count)
                    + 5 * self.targets.len(),
            )?;
        }
        Ok(None)
    }

    fn add_row(&mut self, row: Row<V>) {
        if row.check_row(&mut self.contradiction) {
            self.front.push(row);
        }
    }

    fn eliminate_by_equation(
        &mut self,
        equation: usize,
        (variable, coefficient): (u32, i32),
        budget: &mut Budget,
    ) -> Result<(), BudgetExhausted> {
        let (system, order, ring) = (self.system, self.order, self.ring);
        let step_cost = ENTRY_STEPS * system.terms(equation).len();
        let add_pivot =
            |row: &mut Row<V>, factor| row.add_equation(factor, equation, system, order, ring);
        self.clear_column(
            variable,
            equation as u32,
            ring.reduce(coefficient),
            step_cost,
            add_pivot,
            budget,
        )?;
        self.record_pivot(variable, Pivot::Equation(equation));
        Ok(())
    }

    fn eliminate_variable(
        &mut self,
        variable: u32,
        budget: &mut Budget,
    ) -> Result<(), BudgetExhausted> {
        let (ring, slot) = (self.ring, self.order.slot(variable));
        budget.consume_steps(self.front.len())?;
        // Ties between pivots go to the newest row, which has had the fewest row additions.
        let mut best_pivot = (1, None);
        for (index, row) in self.front.iter().enumerate().rev() {
            let order = ring.order(row.coefficients.get(slot));
            if order > best_pivot.0 {
                best_pivot = (order, Some(index));
            }
            if order == ring.modulus {
                break;
            }
        }
        let (annihilator, Some(index)) = best_pivot else {
            self.record_pivot(variable, Pivot::Free);
            return Ok(());
        };
        let pivot = self.front.remove(index);
        let add_pivot = |row: &mut Row<V>, factor| row.add_multiple(factor, &pivot, ring);
        self.clear_column(
            variable,
            pivot.origin,
            pivot.coefficients.get(slot),
            V::word_count(self.width),
            add_pivot,
            budget,
        )?;
        if annihilator < ring.modulus {
            let mut scaled_row = pivot.clone();
            scaled_row.add_multiple(annihilator - 1, &pivot, ring);
            self.add_row(scaled_row);
        }
        self.record_pivot(variable, Pivot::Row(pivot));
        Ok(())
    }

    /// Eliminates `variable` from the front. `add_pivot` adds a multiple of the pivot to a row.
    fn clear_column(
        &mut self,
        variable: u32,
        origin: u32,
        coefficient: u8,
        step_cost: usize,
        add_pivot: impl Fn(&mut Row<V>, u8),
        budget: &mut Budget,
    ) -> Result<(), BudgetExhausted> {
        let (slot, start) = (self.order.slot(variable), self.targets.len());
        self.front.retain_mut(|row| {
            let entry = row.coefficients.get(slot);
            if entry == 0 {
                return true;
            }
            let factor = self.ring.get_cancelling_factor(entry, coefficient);
            add_pivot(row, factor);
            self.targets.push(row.origin);
            self.factors.push(factor);
            row.check_row(&mut self.contradiction)
        });
        let scale = self.ring.order(coefficient);
        self.steps.push(PivotStep {
            origin,
            scale,
            start,
        });
        budget.consume_steps(
            self.front.len() + (self.targets.len() - start) * (step_cost + ENTRY_STEPS),
        )
    }

    fn record_pivot(&mut self, variable: u32, pivot: Pivot<V>) {
        if let Some(pivots) = &mut self.pivots {
            self.dense_pivot_count += usize::from(matches!(pivot, Pivot::Row(_)));
            pivots.push((variable, pivot));
        }
    }

    /// Expresses a row as a combination of input equations, by undoing the steps in reverse.
    fn compute_weights(&self, origin: u32) -> Vec<u8> {
        let mut weights = vec![0; self.system.len()];
        weights[origin as usize] = 1;
        let mut end = self.targets.len();
        for step in self.steps.iter().rev() {
            let additions = self.targets[step.start..end]
                .iter()
                .zip(&self.factors[step.start..end]);
            let contributions = additions
                .map(|(&row, &factor)| u64::from(factor) * u64::from(weights[row as usize]));
            let scaled_weight = u64::from(step.scale) * u64::from(weights[step.origin as usize]);
            weights[step.origin as usize] =
                ((scaled_weight + contributions.sum::<u64>()) % u64::from(self.ring.modulus)) as u8;
            end = step.start;
        }
        weights
    }

    /// Writes a solution of the component to `values` by back substitution. Free variables are 0.
    pub fn substitute_back(&self, values: &mut [u8]) {
        let ring = self.ring;
        let mut slot_values = V::zero(self.width);
        for &(variable, ref pivot) in self.pivots.iter().flatten().rev() {
            let slot = self.order.slot(variable);
            slot_values.set(slot, 0);
            values[variable as usize] = match pivot {
                Pivot::Free => 0,
                Pivot::Equation(equation) => {
                    solve_for_variable(variable, *equation, self.system, ring, values)
                }
                Pivot::Row(row) => {
                    let partial_sum = row.coefficients.dot(&slot_values, ring);
                    let residual = ring.reduce(i32::from(partial_sum) - i32::from(row.constant));
                    ring.get_cancelling_factor(residual, row.coefficients.get(slot))
                }
            };
            slot_values.set(slot, values[variable as usize]);
        }
    }
}

/// Solves `equation` for `variable`, whose coefficient must be a unit, given the other `values`.
pub fn solve_for_variable(
    variable: u32,
    equation: usize,
    system: &LinearSystem,
    ring: &Ring,
    values: &[u8],
) -> u8 {
    let (mut residual, mut pivot_coefficient) = (
        ring.reduce(-i32::from(ring.reduce(system.constant(equation)))),
        0,
    );
    for &(other, coefficient) in system.terms(equation) {
        if other == variable {
            pivot_coefficient = ring.reduce(coefficient);
        } else {
            residual = ring.add_product(residual, ring.reduce(coefficient), values[other as usize]);
        }
    }
    ring.get_cancelling_factor(residual, pivot_coefficient)
}

impl<V: Vector> Row<V> {
    #[inline]
    fn add_multiple(&mut self, factor: u8, other: &Self, ring: &Ring) {
        self.constant = ring.add_product(self.constant, factor, other.constant);
        self.coefficients
            .add_multiple(factor, &other.coefficients, ring);
    }

    #[inline]
    fn add_equation(
        &mut self,
        factor: u8,
        equation: usize,
        system: &LinearSystem,
        order: &EliminationOrder,
        ring: &Ring,
    ) {
        self.constant = ring.add_product(
            self.constant,
            factor,
            ring.reduce(system.constant(equation)),
        );
        for &(variable, coefficient) in system.terms(equation) {
            let slot = order.slot(variable);
            let sum = ring.add_product(
                self.coefficients.get(slot),
                factor,
                ring.reduce(coefficient),
            );
            self.coefficients.set(slot, sum);
        }
    }

    /// Returns whether a coefficient is nonzero. Records a row 0 = c ≠ 0 in `contradiction`.
    #[inline]
    fn check_row(&self, contradiction: &mut Option<u32>) -> bool {
        let is_zero = self.coefficients.is_zero();
        if is_zero && self.constant != 0 {
            contradiction.get_or_insert(self.origin);
        }
        !is_zero
    }
}
