//! Selects the checking pass for a proof, and converts its result into a report.

use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashSet;
use toughnut_cnf::{Formula, Input, Lit, ReadError};
use toughnut_constraints::Problem;
use toughnut_formats::{Format, VeriPbStatement};

use crate::passes::veripb::{self, Premises, ProofConclusion, select_objective};
use crate::passes::{backward, forward, frat, hinted};
use crate::shared::clausal_veripb::lacks_hints;
use crate::shared::context::CheckContext;
use crate::shared::counters::Counters;
use crate::shared::source::{ProofEncoding, ProofSource};
use crate::shared::stop_reason::StopReason;
use crate::shared::timer::ProgressTimer;
use crate::trimming::CertifiedRefutation;
use crate::{CheckError, Deletions, Direction, Options, Report, Verdict, VeripbSymbols};

/// Checks that a proof in any supported format refutes the formula, with its XOR rows
/// [expanded](Formula::expanded).
///
/// # Errors
/// If the proof cannot be read, is malformed, has an unsupported format, or exceeds a size limit.
/// An invalid proof is not an error: see the report's verdict.
pub fn check_proof(
    formula: &Formula,
    proof: Input,
    options: &Options,
) -> Result<Report, CheckError> {
    check_proof_with_constraints(formula, None, proof, options)
}

/// Like [`check_proof`], for a formula that may encode `constraints`. A VeriPB proof is checked
/// against their OPB form, unless its `f` statement matches only the formula's clause count.
///
/// # Errors
/// As for [`check_proof`].
pub fn check_proof_with_constraints(
    formula: &Formula,
    constraints: Option<&dyn Problem>,
    proof: Input,
    options: &Options,
) -> Result<Report, CheckError> {
    check_proof_with_symbols(formula, constraints, None, proof, options)
}

/// Like [`check_proof_with_constraints`]. A VeriPB proof refers to `constraints` through `symbols`,
/// which must have been built from them.
///
/// # Errors
/// As for [`check_proof`].
pub fn check_proof_with_symbols(
    formula: &Formula,
    constraints: Option<&dyn Problem>,
    symbols: Option<Arc<VeripbSymbols>>,
    proof: Input,
    options: &Options,
) -> Result<Report, CheckError> {
    let (start, timer) = (Instant::now(), ProgressTimer::start(options));
    let expanded_formula = formula.expanded()?;
    let thread_count = options.thread_count();
    let mut context = CheckContext {
        formula: &expanded_formula,
        input_formula: formula,
        options,
        thread_count,
        timer,
        counters: Counters::new(expanded_formula.num_clauses(), thread_count),
    };

    let proof_name = proof.name().to_owned();
    let mut encoding = ProofEncoding {
        format: options
            .format
            .or_else(|| Format::from_path(&proof_name))
            .unwrap_or(Format::Drat),
        is_autodetected: false,
        notation: options.notation.unwrap_or_default(),
    };
    let mut dispatcher = PassDispatcher {
        is_forward: false,
        is_constraint_level: false,
    };
    let result = ProofSource::open(proof, symbols.clone(), &context).and_then(|mut source| {
        let result =
            dispatcher.run_pass(&mut context, &mut source, constraints, symbols.as_deref());
        encoding = source.encoding;
        context.counters.warnings.append(&mut source.warnings);
        result
    });
    let (verdict, trimmed) = match result {
        Ok(ProofConclusion::Refuted(refutation)) => {
            let CertifiedRefutation(_refutation, trimmed) = *refutation;
            (Verdict::Verified, trimmed)
        }
        Ok(ProofConclusion::Satisfiable) => (Verdict::Satisfiable, None),
        Ok(ProofConclusion::Bounds(lower_bound, cost)) => {
            let objective = constraints.and_then(|problem| select_objective(problem, options));
            let objective = objective.as_ref();
            let to_original_objective =
                |value| objective.map_or(value, |objective| objective.apply_sign(value));
            (
                Verdict::Bounds {
                    bound: to_original_objective(lower_bound.cost()),
                    cost: cost.map(to_original_objective),
                    is_maximum: objective.is_some_and(|objective| objective.is_negated),
                },
                None,
            )
        }
        Err(stop_reason) => (
            to_verdict(stop_reason, &mut context, encoding, proof_name)?,
            None,
        ),
    };

    let format = match encoding.format {
        detected_format
            if encoding.is_autodetected
                && ![Format::Frat, Format::VeriPb, Format::Xlrup].contains(&detected_format) =>
        {
            Format::new(context.counters.strongest_rule, detected_format.is_hinted())
        }
        known_format => known_format,
    };
    let has_ids = dispatcher.is_forward || format.is_hinted() || format == Format::Frat;
    let (mut statistics, warnings) = context.counters.finish();
    statistics.phase_seconds = context.timer.phase_seconds();
    statistics.seconds = start.elapsed().as_secs_f64();
    Ok(Report {
        verdict,
        is_constraint_level: dispatcher.is_constraint_level,
        format,
        notation: encoding.notation,
        direction: if has_ids {
            Direction::Forward
        } else {
            options.effective_direction()
        },
        deletions: if has_ids {
            Deletions::Specified
        } else {
            options.deletions
        },
        ignored_all_deletions: options.ignore_deletions,
        statistics,
        warnings,
        trimmed,
        allow_gap: options.allow_gap,
    })
}

/// Dispatches a proof to its pass, and records for the report how a VeriPB proof was checked.
struct PassDispatcher {
    is_forward: bool,
    is_constraint_level: bool,
}

impl PassDispatcher {
    fn run_pass(
        &mut self,
        context: &mut CheckContext,
        source: &mut ProofSource,
        constraints: Option<&dyn Problem>,
        symbols: Option<&VeripbSymbols>,
    ) -> Result<ProofConclusion, StopReason> {
        let (options, format) = (context.options, source.encoding.format);
        if format == Format::VeriPb {
            let (proof_name, first_statements) = (source.name.clone(), source.peek_statements()?);
            let clauses = Premises::Clauses(context.formula);
            let matches_declared_count = |premises: &Premises| {
                first_statements[0].0 == VeriPbStatement::ConstraintCount(premises.count())
            };
            let linear_premises =
                constraints.map(|problem| Premises::from_problem(problem, symbols, options));
            let linear_premises = linear_premises.filter(|linear_premises| {
                matches_declared_count(linear_premises) || !matches_declared_count(&clauses)
            });
            let is_backward = options.effective_direction() == Direction::Backward
                && lacks_hints(first_statements);
            let needs_clausal_pass = options.trim || options.rup_only;
            self.is_constraint_level = linear_premises.is_some();
            if linear_premises.is_some() && needs_clausal_pass {
                return Err(CheckError::CannotTrim(proof_name).into());
            }
            self.is_forward = linear_premises.is_some() || !(is_backward || needs_clausal_pass);
            if self.is_forward {
                let is_encoding = constraints.is_some() && linear_premises.is_none();
                let premises = linear_premises.unwrap_or(clauses);
                return veripb::check_veripb(context, source, &premises, is_encoding);
            }
        }
        let refutation = match (format, options.effective_direction()) {
            (Format::Frat, _) => frat::check_frat(context, source),
            (format, _) if format.is_hinted() => hinted::check_hinted(context, source),
            (_, Direction::Forward) => forward::check_forward(context, source),
            (_, Direction::Backward) => backward::check_backward(context, source),
        };
        refutation.map(Box::new).map(ProofConclusion::Refuted)
    }
}

fn to_verdict(
    stop_reason: StopReason,
    context: &mut CheckContext,
    encoding: ProofEncoding,
    proof_name: String,
) -> Result<Verdict, CheckError> {
    let verdict = match (stop_reason, context.counters.error_after_conflict.take()) {
        (StopReason::TimedOut, _) => Verdict::TimedOut,
        (StopReason::Failed(error), _) => return Err(*error),
        // The conflict was not a valid refutation, and may result from parsing the wrong format.
        (_, Some(error)) => return Err(error),
        (StopReason::Rejected(rejection, witness), _)
            if encoding.is_autodetected
                && is_ambiguous_with_plain_clause(&rejection.clause, &witness) =>
        {
            let message = "this step repeats its first literal, which is either the start of an invalid witness or a duplicate literal; specify the format with --format, or in a solver's command as in {proof.drat}".to_owned();
            return Err(ReadError::Malformed {
                name: proof_name,
                location: rejection.location,
                message,
            }
            .into());
        }
        (StopReason::Rejected(rejection, _), _) => Verdict::Rejected(rejection),
        (StopReason::Unfinished, _) if context.options.derivation => Verdict::Derivation,
        (StopReason::Unfinished, _) => Verdict::Unfinished,
    };
    Ok(verdict)
}

/// Whether `clause` and `witness` concatenate to a different, non-tautological clause.
fn is_ambiguous_with_plain_clause(clause: &[Lit], witness: &[Lit]) -> bool {
    let clause_literals: FxHashSet<Lit> = clause.iter().copied().collect();
    let mut all_literals = clause_literals.clone();
    all_literals.extend(witness);
    all_literals.len() > clause_literals.len()
        && !all_literals
            .iter()
            .any(|literal| all_literals.contains(&-literal))
}
