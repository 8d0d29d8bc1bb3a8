//! The variable names, labels and constraint ids that VeriPB gives to an OPB or WCNF file.
//!
//! VeriPB numbers a WCNF file's clauses in file order. It skips unit soft clauses, which are terms
//! of the objective, and empty ones, which are constants. Any other soft clause has the variable
//! `_b<clause index>`, which is the negation of toughnut's relaxation variable.

use toughnut_cnf::Lit;
use toughnut_constraints::{
    Constraint, ConstraintId, ConstraintSet, ConstraintSink, FileSymbols, Problem, Relation,
};
use toughnut_formats::{ConstraintReference, SymbolTable};

/// Translates between a file's [`ConstraintSet`] and a VeriPB proof about that file.
pub struct VeripbSymbols {
    file_symbols: FileSymbols,
    /// The number of variables that are named in the input file.
    named_count: u32,
    /// For each relaxation variable, the one-based index of its soft clause. These ascend.
    soft_clause_indices: Vec<u64>,
    /// The relaxation variables of empty soft clauses, ascending. VeriPB does not have them.
    pub(crate) constant_variables: Vec<Lit>,
    /// For each constraint, the id of its first inequality. Empty soft clauses get the last ids.
    ids: Vec<ConstraintId>,
    /// Whether `ids` follows a WCNF file's order, with one inequality for each constraint.
    pub(crate) is_wcnf: bool,
}

impl VeripbSymbols {
    /// Builds the symbols for a proof about the OPB export of `set`. Returns `None` if every
    /// variable `N` is named `xN` and there are no labels.
    pub fn for_opb(set: &ConstraintSet) -> Option<Self> {
        let file_symbols = set.symbols().filter(|file_symbols| {
            file_symbols.is_renumbered() || !file_symbols.labels.is_empty()
        })?;
        let mut next_id = 1;
        let assign_id = |shape| {
            let id = next_id;
            next_id += if shape == ConstraintShape::Equation {
                2
            } else {
                1
            };
            id
        };
        Some(Self {
            file_symbols: file_symbols.clone(),
            named_count: Problem::variables(set),
            soft_clause_indices: Vec::new(),
            constant_variables: Vec::new(),
            ids: collect_shapes(set).into_iter().map(assign_id).collect(),
            is_wcnf: false,
        })
    }

    /// Builds the symbols for a proof about the file that `set` was read from. This differs from
    /// [`for_opb`](Self::for_opb) only for an unchanged WCNF file.
    pub fn for_input_file(set: &ConstraintSet) -> Option<Self> {
        let (file_symbols, named_count) = (set.symbols()?, set.primary_variable_count());
        let soft_count = (Problem::variables(set) - named_count) as usize;
        let indices = &file_symbols.clause_indices;
        if indices.is_empty() || indices.len() != set.constraint_count() {
            return Self::for_opb(set);
        }
        let (shapes, hard_count) = (collect_shapes(set), indices.len() - soft_count);
        let is_constant =
            |index: usize| index >= hard_count && shapes[index] == ConstraintShape::UnitClause;
        let mut order = Vec::from_iter(0..indices.len());
        order.sort_by_key(|&index| (is_constant(index), indices[index]));
        let mut ids = vec![0; order.len()];
        (order.iter().zip(1..)).for_each(|(&index, id)| ids[index] = id);
        let relaxations = (hard_count..indices.len()).zip(named_count as Lit + 1..);
        Some(Self {
            file_symbols: file_symbols.clone(),
            named_count,
            soft_clause_indices: indices[hard_count..].to_vec(),
            constant_variables: relaxations
                .filter_map(|(index, variable)| is_constant(index).then_some(variable))
                .collect(),
            ids,
            is_wcnf: true,
        })
    }

    /// Returns the proof's id for toughnut's `id`.
    pub(crate) fn translate_id(&self, id: ConstraintId) -> ConstraintId {
        let translated_id = self.ids.get((id as usize).wrapping_sub(1));
        translated_id.filter(|_| self.is_wcnf).map_or(id, |&id| id)
    }

    /// The variables whose negations VeriPB calls `_b<clause index>`.
    pub(crate) fn get_relaxation_variables(&self) -> std::ops::Range<Lit> {
        let first_variable = self.named_count as Lit + 1;
        first_variable..first_variable + self.soft_clause_indices.len() as Lit
    }

    pub(crate) fn is_constant(&self, variable: Lit) -> bool {
        self.constant_variables.binary_search(&variable).is_ok()
    }

    /// Formats `literal` with its variable's name in the proof.
    pub(crate) fn format_literal(&self, literal: Lit) -> String {
        let variable = literal.unsigned_abs();
        let clause_index = (variable.checked_sub(self.named_count + 1))
            .and_then(|offset| self.soft_clause_indices.get(offset as usize))
            .filter(|_| !self.is_constant(literal.abs()));
        let format_sign = |is_negated| if is_negated { "~" } else { "" };
        match clause_index {
            Some(index) => format!("{}_b{index}", format_sign(literal > 0)),
            None => format!(
                "{}{}",
                format_sign(literal < 0),
                self.file_symbols.get_name(variable)
            ),
        }
    }
}

impl SymbolTable for VeripbSymbols {
    fn has_numbered_variables(&self) -> bool {
        !self.file_symbols.is_renumbered() && self.soft_clause_indices.is_empty()
    }

    fn find_literal(&self, name: &str) -> Option<Lit> {
        let variable = self.file_symbols.find_variable(name);
        variable
            .filter(|&variable| variable as u32 <= self.named_count)
            .or_else(|| {
                let digits = name
                    .strip_prefix("_b")
                    .filter(|digits| !digits.starts_with(['0', '+']))?;
                let offset = self
                    .soft_clause_indices
                    .binary_search(&digits.parse().ok()?)
                    .ok()?;
                let relaxation = self.named_count as Lit + 1 + offset as Lit;
                (!self.is_constant(relaxation)).then_some(-relaxation)
            })
    }

    fn find_label(&self, label: &str) -> Option<ConstraintReference> {
        Some(self.ids[*self.file_symbols.labels.get(label)?] as ConstraintReference)
    }
}

/// The constraint classes that VeriPB numbers differently.
#[derive(Clone, Copy, PartialEq)]
enum ConstraintShape {
    Equation,
    UnitClause,
    Other,
}

fn collect_shapes(set: &ConstraintSet) -> Vec<ConstraintShape> {
    let mut collector = ShapeCollector(Vec::new(), Problem::variables(set));
    set.emit(&mut collector);
    collector.0
}

/// Holds the shapes so far and the variable count.
struct ShapeCollector(Vec<ConstraintShape>, u32);

impl ConstraintSink for ShapeCollector {
    fn add(&mut self, constraint: Constraint<'_>) {
        self.0.push(match constraint {
            Constraint::Linear(_, Relation::Equal, _) => ConstraintShape::Equation,
            Constraint::Clause([_]) => ConstraintShape::UnitClause,
            _ => ConstraintShape::Other,
        });
    }

    fn new_variable(&mut self) -> Lit {
        self.1 += 1;
        self.1 as Lit
    }

    fn variables(&self) -> u32 {
        self.1
    }
}
