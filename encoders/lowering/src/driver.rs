//! States a problem's constraints as premises, and has the encodings derive the formula from them.
//! This file and `logger.rs` are the crate's only trusted code.

use toughnut_cnf::{Formula, FormulaSize, Lit};
use toughnut_common::choices::EncodingOptions;
use toughnut_constraints::{Constraint, ConstraintSink, LinearForm, PremiseSink, Problem};

use crate::derivation::Derivation;
use crate::logger::{ClauseMismatch, DerivedFormula, PremiseAccess, ProofLogger};
use crate::{Lowering, Shuffle};

/// Gives the prover the problem's constraints, as its OPB file has them, and derives from them every
/// clause of the [expanded](Formula::expanded) formula. `formula` must be the output of
/// [`lower`](crate::lower) for the problem, under `shuffle=` if the options have it. The caller
/// asks the prover whether the steps were valid.
///
/// With `keeps_clauses` the clauses stay in the proof, so that a refutation can use them. Once
/// `should_stop` returns true, the remaining constraints are skipped.
///
/// # Errors
/// The formula has more or fewer clauses than the encodings emit, or `should_stop` returned true.
pub fn derive_formula(
    problem: &dyn Problem,
    options: EncodingOptions,
    formula: &Formula,
    prover: &mut dyn PremiseSink,
    keeps_clauses: bool,
    should_stop: &dyn Fn() -> bool,
) -> Result<DerivedFormula, ClauseMismatch> {
    let expanded_formula = formula.expanded().map_err(|_| ClauseMismatch)?;
    let (input_count, mut count) = (problem.variables(), PremiseCount::default());
    count.variable_count = input_count;
    problem.emit(&mut count);
    prover.begin(count.variable_count, count.premise_count);

    // The OPB file's variables for XORs follow the problem's own, so the encodings' come after both.
    let shift = (count.variable_count - input_count) as Lit;
    let shift_variable = |variable: Lit| {
        variable
            + if variable > input_count as Lit {
                shift
            } else {
                0
            }
    };
    let mut literals =
        Vec::from_iter((1..=expanded_formula.num_variables() as Lit).map(shift_variable));
    let (mut clause_indices, mut rows) =
        (Vec::new(), Vec::from_iter(0..formula.xors().len() as u32));
    if let Some(seed) = options.shuffle {
        let shuffle = Shuffle::new(seed, formula.num_variables());
        for variable in 1..=formula.num_variables() as Lit {
            let image = shuffle.rename(variable);
            literals[image.unsigned_abs() as usize - 1] = shift_variable(variable) * image.signum();
        }
        let [origins, row_origins] = shuffle.compute_orders([formula.num_clauses(), rows.len()]);
        (clause_indices, rows) = (Vec::from_iter(0..formula.num_clauses() as u32), row_origins);
        // Sorting keeps this a permutation whatever the shuffle does, so no clause is skipped.
        clause_indices.sort_by_key(|&index| origins.get(index as usize));
    }
    let variable_count =
        (expanded_formula.num_variables() + shift as u32).max(count.variable_count);
    let (logger, access) = ProofLogger::for_formula(
        prover,
        &expanded_formula,
        clause_indices,
        literals,
        keeps_clauses,
    );
    let mut discarded_size = FormulaSize::default();
    let mut lowering = Lowering::new(&mut discarded_size, count.variable_count, options);
    lowering.out.derivation = Some(Box::new(Derivation::new(logger, variable_count)));
    let mut driver = DerivationDriver {
        lowering,
        access,
        last_xor_variable: input_count,
        should_stop,
    };
    problem.emit(&mut driver);

    let mut out = driver.lowering.out;
    for (row, origin) in formula.xors().zip(rows) {
        let derived_formula = out
            .derivation
            .as_ref()
            .ok_or(ClauseMismatch)?
            .logger
            .derived();
        let row = Vec::from_iter(row.iter().map(|&literal| derived_formula.literal(literal)));
        out.expand_row(&row, origin as usize);
    }
    let Derivation {
        logger,
        variable_count,
        ..
    } = *out.derivation.ok_or(ClauseMismatch)?;
    logger.finish(variable_count)
}

#[derive(Default)]
struct PremiseCount {
    variable_count: u32,
    premise_count: u64,
}

impl ConstraintSink for PremiseCount {
    fn add(&mut self, constraint: Constraint<'_>) {
        let form = LinearForm::from_constraint(constraint, &mut self.variable_count);
        self.premise_count += form.map_or(0, |form| 1 + u64::from(form.is_equation));
    }

    fn new_variable(&mut self) -> Lit {
        self.variable_count += 1;
        self.variable_count as Lit
    }

    fn variables(&self) -> u32 {
        self.variable_count
    }
}

/// Adds each constraint to the prover as a premise, then encodes it.
struct DerivationDriver<'a, 's> {
    lowering: Lowering<'a>,
    access: PremiseAccess,
    last_xor_variable: u32,
    should_stop: &'s dyn Fn() -> bool,
}

impl ConstraintSink for DerivationDriver<'_, '_> {
    fn add(&mut self, constraint: Constraint<'_>) {
        let form = LinearForm::from_constraint(constraint, &mut self.last_xor_variable);
        let Some(derivation) = self
            .lowering
            .out
            .derivation
            .as_mut()
            .filter(|_| !(self.should_stop)())
        else {
            return;
        };
        let inequalities = form.iter().flat_map(LinearForm::inequalities);
        let add_premise = |inequality| derivation.logger.add_premise(&self.access, &inequality);
        let premises = Vec::from_iter(inequalities.map(add_premise));
        drop(form);
        derivation.premises = [0, 1].map(|side| premises.get(side).copied().unwrap_or(0));
        self.lowering.add(constraint);
        if let Some(derivation) = &mut self.lowering.out.derivation {
            derivation.end_constraint();
            derivation.logger.prover().delete(&premises);
        }
    }

    /// Disables the derivation, since the OPB file numbers directly allocated variables
    /// differently.
    fn new_variable(&mut self) -> Lit {
        self.lowering.out.derivation = None;
        self.lowering.new_variable()
    }

    fn variables(&self) -> u32 {
        self.lowering.variables()
    }
}
