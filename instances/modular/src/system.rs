/// Linear equations with integer coefficients.
///
/// Variables index tables, so number them without wide gaps.
#[derive(Clone, Debug, Default)]
pub struct LinearSystem {
    terms: Vec<(u32, i32)>,
    /// The end offset of each equation in `terms`.
    ends: Vec<usize>,
    constants: Vec<i32>,
    variable_count: usize,
}

impl LinearSystem {
    /// Creates an empty system.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the equation Σ `terms` = `constant`. Each term is `(variable, coefficient)`, and a
    /// variable may repeat.
    pub fn add_equation(&mut self, terms: impl IntoIterator<Item = (u32, i32)>, constant: i32) {
        let start = self.terms.len();
        self.terms.extend(terms);
        self.terms[start..].sort_unstable();
        let mut end = start;
        for index in start..self.terms.len() {
            let (variable, coefficient) = self.terms[index];
            if end > start && self.terms[end - 1].0 == variable {
                self.terms[end - 1].1 += coefficient;
            } else {
                self.terms[end] = (variable, coefficient);
                end += 1;
            }
            self.variable_count = self.variable_count.max(variable as usize + 1);
        }
        self.terms.truncate(end);
        self.ends.push(end);
        self.constants.push(constant);
    }

    /// The number of equations.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is no equation.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// One more than the largest variable.
    pub fn variable_count(&self) -> usize {
        self.variable_count
    }

    /// An equation's variables, ascending, each with its coefficient.
    #[inline]
    pub fn terms(&self, equation: usize) -> &[(u32, i32)] {
        let start = equation
            .checked_sub(1)
            .map_or(0, |previous| self.ends[previous]);
        &self.terms[start..self.ends[equation]]
    }

    /// An equation's right-hand side.
    #[inline]
    pub fn constant(&self, equation: usize) -> i32 {
        self.constants[equation]
    }
}
