//! Normalises a formula for analysis: removes duplicate literals, and renumbers sparse variables.
//! Clauses keep their indices, and so their ids.

use std::borrow::Cow;

use toughnut_cnf::{ClauseSink, Formula, Lit, Model};

/// Maps the compacted formula back to the input formula.
#[derive(Default)]
pub struct VariableMap {
    /// If variables were renumbered, the input variables for 1, 2, ..., ascending.
    original_variables: Option<Vec<Lit>>,
    /// The indices of the clauses that had a duplicate literal.
    deduplicated_indices: Vec<usize>,
}

pub fn compact_formula(formula: Cow<'_, Formula>) -> (Cow<'_, Formula>, VariableMap) {
    const MIN_SPARSE_VARIABLES: u64 = 1 << 20;
    let size = formula.size();
    let is_sparse = u64::from(size.variables) > 4 * size.literals + MIN_SPARSE_VARIABLES;
    if !is_sparse && !formula.clauses().any(has_duplicate) {
        return (formula, VariableMap::default());
    }
    let original_variables = is_sparse
        .then(|| collect_sorted_set(formula.clauses().flatten().map(|literal| literal.abs())));
    let rename_literal = |literal: Lit| match &original_variables {
        Some(original_variables) => {
            literal.signum()
                * original_variables.partition_point(|&other| other <= literal.abs()) as Lit
        }
        None => literal,
    };
    let mut output = Formula::new();
    output.declare_variables(if is_sparse { 0 } else { size.variables });
    let (mut renamed_clause, mut deduplicated_indices) = (Vec::new(), Vec::new());
    for (index, clause) in formula.clauses().enumerate() {
        renamed_clause.clear();
        renamed_clause.extend(clause.iter().map(|&literal| rename_literal(literal)));
        renamed_clause.sort_unstable();
        renamed_clause.dedup();
        output.add_clause(&renamed_clause);
        deduplicated_indices.extend((renamed_clause.len() < clause.len()).then_some(index));
    }
    (
        Cow::Owned(output),
        VariableMap {
            original_variables,
            deduplicated_indices,
        },
    )
}

impl VariableMap {
    pub fn deduplicated_indices(&self) -> &[usize] {
        &self.deduplicated_indices
    }

    pub fn is_renumbered(&self) -> bool {
        self.original_variables.is_some()
    }

    /// Maps `literal` to the input numbering. Extension variables get the numbers that the input
    /// leaves unused, in ascending order.
    #[inline]
    pub fn export_literal(&self, literal: Lit) -> Lit {
        let Some(original_variables) = &self.original_variables else {
            return literal;
        };
        let index = literal.unsigned_abs() as usize - 1;
        let find_unused = || {
            let rank = index + 1 - original_variables.len();
            let (mut low, mut high) = (0, original_variables.len());
            while low < high {
                let middle = (low + high) / 2;
                let unused_below = original_variables[middle] as usize - 1 - middle;
                (low, high) = if unused_below < rank {
                    (middle + 1, high)
                } else {
                    (low, middle)
                };
            }
            (rank + low) as Lit
        };
        literal.signum()
            * original_variables
                .get(index)
                .copied()
                .unwrap_or_else(find_unused)
    }

    /// Maps `model` to the input numbering.
    pub fn export_model(&self, model: &Model) -> Option<Model> {
        Model::from_literals(
            model
                .literals()
                .iter()
                .map(|&literal| self.export_literal(literal)),
        )
        .ok()
    }
}

pub fn collect_sorted_set<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

fn has_duplicate(clause: &[Lit]) -> bool {
    match clause.len() {
        ..16 => (1..clause.len()).any(|index| clause[..index].contains(&clause[index])),
        length => collect_sorted_set(clause).len() < length,
    }
}
