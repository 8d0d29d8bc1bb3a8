//! Compares random XLRUP proofs, valid and mutated, with a truth-table reference checker.

use std::collections::BTreeMap;

use toughnut_cnf::{ClauseSink, Formula, Input, Lit};
use toughnut_common::Random;
use toughnut_formats::{
    Addition, Format, Notation, ProofWriter, Step, XlrupStep, XorStep, XorStepKind,
};
use toughnut_verifier::{CheckError, Options, Verdict, check_proof};

const VARIABLE_COUNT: usize = 6;
const MAX_ID: usize = 80;

/// Bit `a` is a function's value under the assignment whose variable `v` is bit `v - 1` of `a`.
type TruthTable = u64;

fn build_truth_table(function: impl Fn(u32) -> bool) -> TruthTable {
    (0..64).fold(0, |table, values| {
        table | u64::from(function(values)) << values
    })
}

fn is_true(literal: Lit, values: u32) -> bool {
    (values >> (literal.abs() - 1) & 1 == 1) == (literal > 0)
}

/// The assignments that violate an XOR. The table of a sum is the XOR of its summands' tables.
fn tabulate_violations(xor: &[Lit]) -> TruthTable {
    build_truth_table(|values| {
        xor.iter()
            .filter(|&&literal| is_true(literal, values))
            .count()
            % 2
            == 0
    })
}

fn tabulate_clause(clause: &[Lit]) -> TruthTable {
    build_truth_table(|values| clause.iter().any(|&literal| is_true(literal, values)))
}

/// Returns the literals of the XOR whose violating assignments are `violations`.
fn recover_xor(violations: TruthTable) -> Vec<Lit> {
    let is_summed = |&variable: &Lit| (violations ^ violations >> (1 << (variable - 1))) & 1 == 1;
    let mut literals: Vec<Lit> = (1..=VARIABLE_COUNT as Lit).filter(is_summed).collect();
    match (violations & 1, literals.first_mut()) {
        (0, Some(first)) => *first = -*first,
        (0, None) => literals = vec![1, -1],
        _ => {}
    }
    literals
}

fn substitute_unit(table: TruthTable, unit: Lit) -> TruthTable {
    let bit = 1 << (unit.abs() - 1);
    build_truth_table(|values| {
        table
            >> if unit > 0 {
                values | bit
            } else {
                values & !bit
            }
            & 1
            == 1
    })
}

/// An addition. It is RUP if it has no `kind`.
#[derive(Debug)]
struct CandidateStep {
    kind: Option<XorStepKind>,
    id: i64,
    literals: Vec<Lit>,
    hints: Vec<i64>,
    unit_hints: Vec<i64>,
}

struct NaiveChecker {
    rows: Vec<Vec<Lit>>,
    clauses: BTreeMap<i64, Vec<Lit>>,
    xors: BTreeMap<i64, TruthTable>,
}

impl NaiveChecker {
    fn sum_xors(&self, hints: &[i64]) -> Option<TruthTable> {
        hints
            .iter()
            .try_fold(0, |sum, id| Some(sum ^ self.xors.get(id)?))
    }

    fn find_unit(&self, id: i64) -> Option<Lit> {
        let (&first, rest) = self.clauses.get(&id)?.split_first()?;
        rest.iter()
            .all(|&literal| literal == first)
            .then_some(first)
    }

    /// Returns whether the clause is false, or `None` if it has two unassigned literals and no true one.
    fn propagate(clause: &[Lit], false_literals: &mut Vec<Lit>) -> Option<bool> {
        if clause
            .iter()
            .any(|literal| false_literals.contains(&-literal))
        {
            return Some(false);
        }
        let mut unassigned_literals = clause
            .iter()
            .filter(|literal| !false_literals.contains(literal));
        let Some(&unit) = unassigned_literals.next() else {
            return Some(true);
        };
        unassigned_literals
            .all(|&literal| literal == unit)
            .then_some(())?;
        false_literals.push(-unit);
        Some(false)
    }

    fn is_valid(&self, step: &CandidateStep) -> Option<bool> {
        let violations = tabulate_violations(&step.literals);
        Some(match step.kind {
            None => {
                let mut false_literals = step.literals.clone();
                let mut is_implied = tabulate_clause(&step.literals) == !0;
                for id in &step.hints {
                    is_implied =
                        is_implied || Self::propagate(self.clauses.get(id)?, &mut false_literals)?;
                }
                is_implied
            }
            Some(XorStepKind::Original) => self
                .rows
                .iter()
                .any(|row| tabulate_violations(row) == violations),
            Some(XorStepKind::ClauseFromXors) => self.sum_xors(&step.hints)? == violations,
            Some(XorStepKind::Sum) => {
                let mut sum = self.sum_xors(&step.hints)? ^ violations;
                for &id in step.unit_hints.iter().rev() {
                    sum = substitute_unit(sum, self.find_unit(id)?);
                }
                sum == 0
            }
            Some(XorStepKind::XorFromClauses) => {
                let is_in_xor = |literal: &Lit| {
                    step.literals
                        .iter()
                        .any(|other| other.abs() == literal.abs())
                };
                let mut uncovered_assignments = violations;
                for id in &step.hints {
                    let clause = self.clauses.get(id)?;
                    if clause.iter().all(is_in_xor) {
                        uncovered_assignments &= tabulate_clause(clause);
                    }
                }
                uncovered_assignments == 0
            }
        })
    }

    /// Generates a random step that is likely to be valid.
    fn generate_step(&self, random: &mut Random) -> CandidateStep {
        use XorStepKind::{ClauseFromXors, Original, Sum, XorFromClauses};
        let kinds = [
            None,
            Some(Original),
            Some(Sum),
            Some(ClauseFromXors),
            Some(XorFromClauses),
        ];
        let mut step = CandidateStep {
            kind: kinds[random.next_below(kinds.len())],
            id: 1 + random.next_below(MAX_ID) as i64,
            literals: generate_literals(random, 0, 3),
            hints: Vec::new(),
            unit_hints: Vec::new(),
        };
        match step.kind {
            None => {
                let mut false_literals = step.literals.clone();
                let mut clauses = self.clauses.iter().cycle().take(3 * self.clauses.len());
                _ = clauses.any(|(&id, clause)| {
                    let assigned_count = false_literals.len();
                    let is_conflict = Self::propagate(clause, &mut false_literals) == Some(true);
                    if is_conflict || false_literals.len() > assigned_count {
                        step.hints.push(id);
                    }
                    is_conflict
                });
            }
            Some(Original) => step
                .literals
                .clone_from(&self.rows[random.next_below(self.rows.len())]),
            Some(XorFromClauses) => step.hints.extend(self.clauses.keys()),
            Some(kind) => {
                step.hints
                    .extend(self.xors.keys().filter(|_| random.next_below(2) == 0));
                let mut sum = self.sum_xors(&step.hints).unwrap();
                for &id in self
                    .clauses
                    .keys()
                    .filter(|_| kind == Sum && random.next_below(2) == 0)
                {
                    if let Some(unit) = self.find_unit(id) {
                        step.unit_hints.insert(0, id);
                        sum = substitute_unit(sum, unit);
                    }
                }
                step.literals = recover_xor(sum);
            }
        }
        random.shuffle(&mut step.literals);
        // Negating two literals preserves an XOR, and gives another clause of its encoding.
        if let ([first, second, ..], 0) = (&mut step.literals[..], random.next_below(2))
            && step.kind.is_some()
        {
            (*first, *second) = (-*first, -*second);
        }
        step
    }
}

fn generate_literals(random: &mut Random, min_count: usize, max_count: usize) -> Vec<Lit> {
    let count = min_count + random.next_below(max_count - min_count + 1);
    let generate_literal =
        |_| (1 + random.next_below(VARIABLE_COUNT) as Lit) * [1, -1][random.next_below(2)];
    (0..count).map(generate_literal).collect()
}

fn mutate_step(step: &mut CandidateStep, random: &mut Random) {
    let random_id = 1 + random.next_below(MAX_ID) as i64;
    match (random.next_below(6), step.kind) {
        (0, _) => step.literals.extend(generate_literals(random, 1, 1)),
        (1, _) => _ = step.literals.pop(),
        (2, _) => step
            .literals
            .iter_mut()
            .take(1)
            .for_each(|literal| *literal = -*literal),
        (3, _) => _ = step.hints.pop(),
        (4, Some(XorStepKind::Sum)) => step.unit_hints.push(random_id),
        _ => step.hints.push(random_id),
    }
}

/// Returns the proof, and the number of its invalid step or `None` if it has no empty clause.
fn generate_proof(
    formula: &Formula,
    notation: Notation,
    random: &mut Random,
) -> (Vec<u8>, Result<(), Option<u64>>) {
    let expanded_formula = formula.expanded().unwrap();
    let mut checker = NaiveChecker {
        rows: formula.xors().map(<[_]>::to_vec).collect(),
        clauses: (1..)
            .zip(expanded_formula.clauses().map(<[_]>::to_vec))
            .collect(),
        xors: BTreeMap::new(),
    };
    let mut writer = ProofWriter::new(Vec::new(), Format::Xlrup, notation);
    let (mut step_count, mut expected) = (0, Err(None));
    while step_count < 60 && expected == Err(None) {
        let mut step = checker.generate_step(random);
        if random.next_below(4) == 0 {
            mutate_step(&mut step, random);
        }
        let is_valid = checker.is_valid(&step) == Some(true);
        if !is_valid && random.next_below(30) > 0 {
            continue;
        }
        step_count += 1;
        let (id, literals, hints) = (step.id as u64, &step.literals[..], &step.hints[..]);
        let xlrup_step = match step.kind {
            None => XlrupStep::Clausal(Step::Add(Addition {
                id,
                clause: literals,
                hints,
                ..Addition::default()
            })),
            Some(kind) => XlrupStep::Xor(XorStep {
                kind,
                id,
                literals,
                hints,
                unit_hints: &step.unit_hints,
            }),
        };
        writer.write_xlrup(&xlrup_step).unwrap();
        match step.kind {
            _ if !is_valid => expected = Err(Some(step_count)),
            None | Some(XorStepKind::ClauseFromXors) if literals.is_empty() => expected = Ok(()),
            None | Some(XorStepKind::ClauseFromXors) => {
                _ = checker.clauses.insert(step.id, step.literals)
            }
            _ => _ = checker.xors.insert(step.id, tabulate_violations(literals)),
        }
        let deleted_id = [1 + random.next_below(MAX_ID) as i64];
        let deletion = match random.next_below(6) {
            0 if checker.xors.remove(&deleted_id[0]).is_some() => {
                XlrupStep::DeleteXors(&deleted_id)
            }
            1 if checker.clauses.remove(&deleted_id[0]).is_some() => {
                XlrupStep::Clausal(Step::DeleteIds(&deleted_id))
            }
            _ => continue,
        };
        step_count += 1;
        writer.write_xlrup(&deletion).unwrap();
    }
    (writer.finish().unwrap(), expected)
}

#[test]
fn xlrup_agrees_with_truth_tables() {
    let (mut verified_count, mut rejected_count, mut trimmed_count) = (0, 0, 0);
    let seed_count = 4 * crate::get_seed_count();
    for seed in 0..seed_count {
        let mut random = Random::new(seed, "xlrup");
        let (mut formula, mut models) = (Formula::new(), TruthTable::MAX);
        for _ in 0..random.next_below(8) {
            let clause = generate_literals(&mut random, 1, 3);
            models &= tabulate_clause(&clause);
            formula.add_clause(&clause);
        }
        for _ in 0..=random.next_below(6) {
            let row = generate_literals(&mut random, 1, 4);
            models &= !tabulate_violations(&row);
            formula.add_xor(&row);
        }
        let notation = [Notation::Text, Notation::Binary][seed as usize % 2];
        let (proof, expected) = generate_proof(&formula, notation, &mut random);
        let mut options = Options::default();
        let run_check = |options: &Options| {
            check_proof(&formula, Input::from_bytes("p.xlrup", &proof[..]), options)
        };
        let report = run_check(&options).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let actual = match &report.verdict {
            Verdict::Verified => Ok(()),
            Verdict::Rejected(rejection) => Err(Some(rejection.step)),
            _ => Err(None),
        };
        assert_eq!(actual, expected, "seed {seed}: {}", report.verdict);
        rejected_count += u64::from(matches!(actual, Err(Some(_))));
        if report.is_verified() {
            assert_eq!(models, 0, "seed {seed}");
            verified_count += 1;
            options.trim = true;
            match run_check(&options) {
                Err(CheckError::CannotTrimXors(_)) => {}
                result => {
                    let core = result
                        .unwrap()
                        .trimmed
                        .unwrap()
                        .core_formula(&formula)
                        .unwrap();
                    let core_models = core
                        .clauses()
                        .fold(!0, |table, clause| table & tabulate_clause(clause));
                    assert_eq!(core_models, 0, "seed {seed}");
                    trimmed_count += 1;
                }
            }
        }
    }
    let outcome_counts = [
        trimmed_count,
        verified_count - trimmed_count,
        rejected_count,
    ];
    assert!(
        outcome_counts.iter().all(|&count| count > seed_count / 50),
        "{outcome_counts:?}"
    );
}
