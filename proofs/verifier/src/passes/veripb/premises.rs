//! The premises of a VeriPB proof, and the check of a solution against them. The kernel assumes its
//! premises, so this file is trusted.

use std::ops::Range;

use rustc_hash::FxHashSet;
use toughnut_cnf::{Formula, Lit};
use toughnut_constraints::{
    Constraint, ConstraintSink, Inequality, LinearForm, Objective, Problem,
};
use toughnut_kernel::pseudo_boolean::{self, Configuration};
use toughnut_kernel::{Linear, Numbering, to_dimacs};

use crate::shared::stop_reason::StopReason;
use crate::shared::timer::ProgressTimer;
use crate::{Options, VeripbSymbols};

/// Renames the variables of the input and the proof injectively to 1, 2, ...
#[derive(Default)]
pub struct VariableMap {
    numbering: Numbering,
    /// The variables that the proof names with opposite polarity. This affects the variable form.
    negated_variables: Range<Lit>,
}

impl VariableMap {
    #[inline]
    fn apply_sign(&self, literal: Lit) -> Lit {
        if self.negated_variables.contains(&literal.abs()) {
            -literal
        } else {
            literal
        }
    }

    /// Returns the kernel's literal for `literal`.
    #[inline]
    pub fn import_literal(&mut self, literal: Lit) -> i32 {
        (self.numbering.encode_literal(self.apply_sign(literal))).map_or(0, to_dimacs)
    }

    /// Returns the input's literal for the kernel's `literal`.
    pub fn export_literal(&self, literal: i32) -> Lit {
        let code = pseudo_boolean::get_literal_index(literal) as u32;
        self.apply_sign(self.numbering.decode_literal(code))
    }

    /// Whether the kernel's `variable` was imported last.
    pub fn is_newest(&self, variable: i32) -> bool {
        2 * variable as usize + 2 == self.numbering.code_count()
    }
}

pub enum Premises<'a> {
    Clauses(&'a Formula),
    /// The constraints of an OPB file. An equation counts as two inequalities.
    Linear {
        inequalities: Vec<Inequality>,
        objective: Option<Objective>,
        symbols: Option<&'a VeripbSymbols>,
    },
}

impl<'a> Premises<'a> {
    pub fn from_problem(
        problem: &dyn Problem,
        symbols: Option<&'a VeripbSymbols>,
        options: &Options,
    ) -> Self {
        let mut collector = InequalityCollector {
            variable_count: problem.variables(),
            inequalities: Vec::new(),
        };
        problem.emit(&mut collector);
        let mut inequalities = collector.inequalities;
        let mut objective = select_objective(problem, options);
        if let Some(symbols) = symbols.filter(|symbols| symbols.is_wcnf) {
            inequalities = renumber_wcnf_clauses(inequalities, symbols);
            // An empty soft clause has no premise, so its term w r becomes the constant w r + w ~r.
            let terms = &mut objective.get_or_insert_default().terms;
            let constants = terms.iter().filter(|term| symbols.is_constant(term.1));
            let complements = Vec::from_iter(constants.map(|term| (term.0, -term.1)));
            terms.extend(complements);
        }
        Self::Linear {
            inequalities,
            objective,
            symbols,
        }
    }

    /// Formats `literal` with its variable's name in the proof.
    pub fn format_literal(&self, literal: Lit) -> String {
        match self {
            Self::Linear {
                symbols: Some(symbols),
                ..
            } => symbols.format_literal(literal),
            _ => format!("{}x{}", if literal < 0 { "~" } else { "" }, literal.abs()),
        }
    }

    pub fn count(&self) -> u64 {
        match self {
            Self::Clauses(formula) => formula.num_clauses() as u64,
            Self::Linear { inequalities, .. } => inequalities.len() as u64,
        }
    }

    pub fn objective(&self) -> Option<&Objective> {
        match self {
            Self::Clauses(_) => None,
            Self::Linear { objective, .. } => objective.as_ref(),
        }
    }

    fn inequalities(&self) -> Box<dyn Iterator<Item = Inequality> + '_> {
        match self {
            Self::Clauses(formula) => Box::new(formula.clauses().map(|clause| {
                // VeriPB ignores duplicate literals in a clause.
                let mut terms = Vec::from_iter(clause.iter().map(|&literal| (1, literal)));
                terms.sort_unstable();
                terms.dedup();
                Inequality { terms, degree: 1 }
            })),
            Self::Linear { inequalities, .. } => Box::new(inequalities.iter().cloned()),
        }
    }

    /// Returns a kernel that holds the premises under the ids 1, 2, ...
    pub fn load(&self, timer: &ProgressTimer) -> Result<(Configuration, VariableMap), StopReason> {
        let mut variables = VariableMap::default();
        if let Self::Linear {
            symbols: Some(symbols),
            ..
        } = self
        {
            variables.negated_variables = symbols.get_relaxation_variables();
        }
        let mut import_linear = |mut terms: Vec<(i128, Lit)>, degree| {
            (terms.iter_mut()).for_each(|term| term.1 = variables.import_literal(term.1));
            Linear::new(terms, degree)
        };
        let objective = self
            .objective()
            .map(|objective| import_linear(objective.terms.clone(), 0));
        let mut premises = Vec::with_capacity(self.count() as usize);
        for Inequality { terms, degree } in self.inequalities() {
            timer.check_deadline_periodically(premises.len())?;
            premises.push(import_linear(terms, degree)?.into());
        }
        let kernel = Configuration::new(premises, objective.transpose()?);
        let kernel = kernel.map_err(|error| StopReason::internal(format!("{error:?}")))?;
        Ok((kernel, variables))
    }

    /// Returns the objective's value if every extension of `literals` is a solution with that value,
    /// and otherwise an error message.
    pub fn compute_cost(&self, literals: &[Lit]) -> Result<i128, String> {
        let true_literals: FxHashSet<Lit> = literals.iter().copied().collect();
        if let Some(literal) = literals
            .iter()
            .find(|&literal| true_literals.contains(&-literal))
        {
            let name = self.format_literal(literal.abs());
            return Err(format!("its solution makes {name} both true and false"));
        }
        let sum_true_terms = |terms: &[(i128, Lit)]| -> i128 {
            let true_terms = terms.iter().filter(|term| true_literals.contains(&term.1));
            true_terms.map(|term| term.0).sum()
        };
        for (id, Inequality { terms, degree }) in (1u64..).zip(self.inequalities()) {
            let premise = Inequality::new(terms, degree);
            if sum_true_terms(&premise.terms) < premise.degree {
                return Err(format!("its solution does not satisfy premise {id}"));
            }
        }
        // The normal form moves constants to the degree, so their variables need no value.
        let terms = self
            .objective()
            .into_iter()
            .flat_map(|objective| &objective.terms);
        let Inequality { terms, degree } = Inequality::new(terms.copied(), 0);
        let is_assigned =
            |literal: Lit| true_literals.contains(&literal) || true_literals.contains(&-literal);
        if let Some(term) = terms.iter().find(|term| !is_assigned(term.1)) {
            let name = self.format_literal(term.1.abs());
            return Err(format!(
                "its solution does not assign {name}, which is in the objective"
            ));
        }
        Ok(sum_true_terms(&terms) - degree)
    }
}

/// Puts a WCNF file's clauses in VeriPB's order, without the empty soft clauses.
fn renumber_wcnf_clauses(clauses: Vec<Inequality>, symbols: &VeripbSymbols) -> Vec<Inequality> {
    let mut renumbered_clauses = vec![Inequality::default(); clauses.len()];
    for (id, mut clause) in (1..).zip(clauses) {
        // VeriPB ignores duplicate literals in a clause.
        clause.terms.iter_mut().for_each(|term| term.0 = 1);
        renumbered_clauses[symbols.translate_id(id) as usize - 1] = clause;
    }
    renumbered_clauses.truncate(renumbered_clauses.len() - symbols.constant_variables.len());
    renumbered_clauses
}

/// Returns the objective that the proof minimises.
pub fn select_objective(problem: &dyn Problem, options: &Options) -> Option<Objective> {
    let objective = problem.objective()?;
    Some(match options.maximise && !objective.is_negated {
        true => objective.to_negated(),
        false => objective.clone(),
    })
}

struct InequalityCollector {
    variable_count: u32,
    inequalities: Vec<Inequality>,
}

impl ConstraintSink for InequalityCollector {
    fn add(&mut self, constraint: Constraint<'_>) {
        let form = LinearForm::from_constraint(constraint, &mut self.variable_count);
        self.inequalities
            .extend(form.iter().flat_map(LinearForm::inequalities));
    }

    fn new_variable(&mut self) -> Lit {
        self.variable_count += 1;
        self.variable_count as Lit
    }

    fn variables(&self) -> u32 {
        self.variable_count
    }
}
