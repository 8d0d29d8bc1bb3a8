//! Sparse linear systems over GF(2), by structured Gaussian elimination (LaMacchia and Odlyzko).
//!
//! An equation with one remaining unknown defines that unknown. If no such equation exists, the
//! first unknown becomes a parameter. On a board, the parameters are the first line and the squares
//! beside holes. The equations that define no variable then form a small dense system in the
//! parameters.

/// Marks an unused variable entry in an equation.
pub(super) const NONE: u32 = u32::MAX;
/// The limit on the estimated number of word operations for one system.
const MAX_OPERATIONS: f64 = 1e10;

/// An XOR of up to four distinct variables, with right-hand side `is_odd`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Equation {
    pub variables: [u32; 4],
    pub is_odd: bool,
}

impl Equation {
    pub fn variables(&self) -> impl Iterator<Item = usize> + use<> {
        let indices = self.variables.into_iter().filter(|&v| v != NONE);
        indices.map(|variable| variable as usize)
    }
}

/// An affine solution space over GF(2), with 2^`dimension` elements.
pub(super) struct AffineSpace {
    pub dimension: usize,
    /// Each variable as an affine form: bit 0 is the constant, and bits 1 to 63 are free variables.
    /// Any further free variables are fixed to 0.
    pub forms: Vec<u64>,
}

/// Returns the solution space, or else the indices of equations that sum to 0 = 1.
pub(super) fn solve_system(elimination: &SparseElimination) -> Result<AffineSpace, Vec<usize>> {
    let (row_count, column_count) = (
        elimination.residual_equations.len(),
        elimination.parameter_count + 1,
    );
    // A dense row has a bit for each parameter, one for the constant, and then, from the next
    // word on, a bit for each residual equation that has been added into it.
    let history_offset = column_count.div_ceil(64);
    let mut matrix = vec![vec![0_u64; history_offset + row_count.div_ceil(64)]; row_count];
    for word in 0..history_offset {
        let get_unit_vector = |column: usize| u64::from(column / 64 == word) << (column % 64);
        let constant_mask = get_unit_vector(elimination.parameter_count);
        let values = elimination.evaluate_variables(get_unit_vector, constant_mask);
        for (row, &index) in matrix.iter_mut().zip(&elimination.residual_equations) {
            row[word] = evaluate_equation(&elimination.equations[index], &values, constant_mask);
        }
    }
    let mut pivots: Vec<Option<Vec<u64>>> = vec![None; elimination.parameter_count];
    for (position, mut row) in matrix.into_iter().enumerate() {
        row[history_offset + position / 64] |= 1 << (position % 64);
        while let Some(column) = { iter_set_bits(&row[..history_offset]).next() } {
            match pivots.get_mut(column) {
                Some(Some(pivot)) => row.iter_mut().zip(pivot).for_each(|(a, b)| *a ^= *b),
                Some(empty_pivot) => {
                    *empty_pivot = Some(row);
                    break;
                }
                None => return Err(elimination.trace_contradiction(&row[history_offset..])),
            }
        }
    }
    // Back substitution: a pivot's row holds only later columns, and the last is the constant.
    let mut forms = vec![0_u64; column_count];
    forms[elimination.parameter_count] = 1;
    let mut dimension = 0;
    for (column, pivot) in pivots.iter().enumerate().rev() {
        forms[column] = match pivot {
            Some(row) => {
                iter_set_bits(&row[..history_offset]).fold(0, |form, other| form ^ forms[other])
            }
            None => {
                dimension += 1;
                1_u64.checked_shl(dimension as u32).unwrap_or(0)
            }
        };
    }
    let forms = elimination.evaluate_variables(|parameter| forms[parameter], 1);
    Ok(AffineSpace { dimension, forms })
}

/// The indices of the set bits, ascending.
fn iter_set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let clear_lowest_bit = |&word: &u64| Some(word & (word - 1)).filter(|&bits| bits != 0);
        std::iter::successors((word != 0).then_some(word), clear_lowest_bit)
            .map(move |word| 64 * index + word.trailing_zeros() as usize)
    })
}

/// Returns the XOR of both sides of `equation`, where `constant_mask` represents the constant 1.
fn evaluate_equation(equation: &Equation, values: &[u64], constant_mask: u64) -> u64 {
    let constant = if equation.is_odd { constant_mask } else { 0 };
    equation
        .variables()
        .fold(constant, |sum, v| sum ^ values[v])
}

/// The sparse part of the elimination, which takes linear time.
pub(super) struct SparseElimination<'a> {
    equations: &'a [Equation],
    /// Each variable in elimination order, with its defining equation, or [`NONE`] for a parameter.
    steps: Vec<(u32, u32)>,
    parameter_count: usize,
    /// The equations that define no variable.
    residual_equations: Vec<usize>,
}

impl<'a> SparseElimination<'a> {
    pub fn new(variable_count: usize, equations: &'a [Equation]) -> Self {
        // Each variable has a linked list of its occurrences, indexed by `4 * equation + position`.
        let (mut first_occurrence, mut next_occurrence) =
            (vec![NONE; variable_count], vec![NONE; 4 * equations.len()]);
        let mut unknown_counts = vec![0_u8; equations.len()];
        for (index, equation) in equations.iter().enumerate() {
            for (occurrence, variable) in (4 * index..).zip(equation.variables()) {
                next_occurrence[occurrence] =
                    std::mem::replace(&mut first_occurrence[variable], occurrence as u32);
                unknown_counts[index] += 1;
            }
        }
        let mut unit_equations: Vec<_> = (0..equations.len())
            .filter(|&i| unknown_counts[i] == 1)
            .collect();
        let (mut is_known, mut is_defining) =
            (vec![false; variable_count], vec![false; equations.len()]);
        let (mut steps, mut parameter_count, mut candidates) = (Vec::new(), 0, 0..variable_count);
        loop {
            let (variable, defining_equation) = match unit_equations.pop() {
                Some(index) => {
                    let Some(unknown_variable) =
                        equations[index].variables().find(|&v| !is_known[v])
                    else {
                        continue;
                    };
                    is_defining[index] = true;
                    (unknown_variable, index as u32)
                }
                None => match candidates.find(|&variable| !is_known[variable]) {
                    Some(variable) => (variable, NONE),
                    None => break,
                },
            };
            is_known[variable] = true;
            parameter_count += usize::from(defining_equation == NONE);
            steps.push((variable as u32, defining_equation));
            let mut occurrence = first_occurrence[variable];
            while occurrence != NONE {
                let index = occurrence as usize / 4;
                unknown_counts[index] -= 1;
                unit_equations.extend((unknown_counts[index] == 1).then_some(index));
                occurrence = next_occurrence[occurrence as usize];
            }
        }
        Self {
            equations,
            steps,
            parameter_count,
            residual_equations: (0..equations.len()).filter(|&i| !is_defining[i]).collect(),
        }
    }

    /// Whether the estimated cost of the dense phase is at most [`MAX_OPERATIONS`].
    pub fn is_within_limit(&self) -> bool {
        let (row_count, column_count) = (
            self.residual_equations.len() as f64,
            self.parameter_count as f64,
        );
        let dense_cost = row_count * row_count.min(column_count) * (row_count + column_count);
        (dense_cost + 4.0 * self.steps.len() as f64 * column_count) / 64.0 <= MAX_OPERATIONS
    }

    /// The value of each variable, for 64 choices of the parameters at once.
    fn evaluate_variables(
        &self,
        get_parameter: impl Fn(usize) -> u64,
        constant_mask: u64,
    ) -> Vec<u64> {
        let (mut values, mut parameter_count) = (vec![0; self.steps.len()], 0);
        for &(variable, defining_equation) in &self.steps {
            values[variable as usize] = match self.equations.get(defining_equation as usize) {
                // `values[variable]` is still 0, so it does not affect the XOR.
                Some(equation) => evaluate_equation(equation, &values, constant_mask),
                None => {
                    parameter_count += 1;
                    get_parameter(parameter_count - 1)
                }
            };
        }
        values
    }

    /// Returns the indices of equations that sum to 0 = 1: the residual equations set in `history`,
    /// and the defining equations that cancel their variables, in reverse elimination order.
    fn trace_contradiction(&self, history: &[u64]) -> Vec<usize> {
        let mut indices: Vec<_> = iter_set_bits(history)
            .map(|row| self.residual_equations[row])
            .collect();
        let mut is_present = vec![false; self.steps.len()];
        let add_equation = |is_present: &mut [bool], index: usize| {
            self.equations[index]
                .variables()
                .for_each(|v| is_present[v] ^= true);
        };
        indices
            .iter()
            .for_each(|&index| add_equation(&mut is_present, index));
        for &(variable, defining_equation) in self.steps.iter().rev() {
            if is_present[variable as usize] && defining_equation != NONE {
                add_equation(&mut is_present, defining_equation as usize);
                indices.push(defining_equation as usize);
            }
        }
        indices
    }
}
