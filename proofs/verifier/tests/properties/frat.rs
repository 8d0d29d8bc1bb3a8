//! Tests the random proofs and their mutants as FRAT: with complete, partial, wrong or no hints,
//! and with original clause ids in formula order or shuffled.

use std::collections::BTreeMap;

use toughnut_cnf::{Formula, Input};
use toughnut_common::Random;
use toughnut_formats::{Format, Notation, RedundancyRule};
use toughnut_verifier::{Deletions, Direction, Options, Report, check_proof};

use crate::generate::ProofGenerator;
use crate::steps::{self, Clause, Lemma, Step};
use crate::{TestCase, get_seed_count, naive};

/// Builds a FRAT proof, and tracks its validity with the reference checker.
struct FratBuilder {
    notation: Notation,
    bytes: Vec<u8>,
    /// Maps a clause's id in the test case to its FRAT id and its literals.
    clauses_by_case_id: BTreeMap<i64, (i64, Clause)>,
    /// The live original clauses and valid lemmas, by FRAT id.
    valid_clauses: BTreeMap<i64, Clause>,
    has_invalid_step: bool,
    last_frat_id: i64,
}

impl FratBuilder {
    fn new(case: &TestCase, generator: &mut ProofGenerator) -> Self {
        let mut frat = Self {
            notation: if generator.sample_one_in(2) {
                Notation::Text
            } else {
                Notation::Binary
            },
            bytes: Vec::new(),
            clauses_by_case_id: BTreeMap::new(),
            valid_clauses: BTreeMap::new(),
            has_invalid_step: false,
            last_frat_id: 0,
        };
        let mut originals: Vec<_> = (1..).zip(case.formula.iter().cloned()).collect();
        if generator.sample_one_in(2) {
            generator.0.shuffle(&mut originals);
            originals
                .iter_mut()
                .for_each(|(_, clause)| clause.reverse());
        }
        for (id, clause) in originals {
            let frat_id = frat.allocate_frat_id();
            frat.write_clause_step(b'o', frat_id, &clause);
            frat.valid_clauses.insert(frat_id, clause.clone());
            frat.clauses_by_case_id.insert(id, (frat_id, clause));
        }
        for (index, step) in case.proof.iter().enumerate() {
            match step {
                Step::Add(lemma) => {
                    frat.add_lemma(
                        if lemma.id == 0 {
                            1000 + index as i64
                        } else {
                            lemma.id
                        },
                        lemma,
                        generator,
                    );
                    if lemma.clause.is_empty() {
                        break;
                    }
                }
                // Skip deletions after a conflict: the verdict would be unspecified.
                _ if frat.is_refuted() => {}
                Step::DeleteIds(ids) => ids.iter().for_each(|id| frat.delete_clause(id)),
                Step::Delete(clause) => {
                    let matching_entry =
                        frat.clauses_by_case_id
                            .iter()
                            .find(|(_, (_, live_clause))| {
                                naive::to_literal_set(live_clause) == naive::to_literal_set(clause)
                            });
                    frat.delete_clause(&matching_entry.map_or(0, |(&id, _)| id));
                }
            }
            if generator.sample_one_in(20) {
                frat.relocate_first_clause();
            }
        }
        frat
    }

    fn live_clauses(&self) -> Vec<Clause> {
        self.valid_clauses.values().cloned().collect()
    }

    fn is_refuted(&self) -> bool {
        naive::propagates_to_conflict(&self.live_clauses())
    }

    fn allocate_frat_id(&mut self) -> i64 {
        self.last_frat_id += 1;
        self.last_frat_id
    }

    fn add_lemma(&mut self, id: i64, lemma: &Lemma, generator: &mut ProofGenerator) {
        let frat_id = self.allocate_frat_id();
        let map_hint = |hint: &i64| {
            hint.signum()
                * self
                    .clauses_by_case_id
                    .get(&hint.abs())
                    .map_or(999, |(frat_id, _)| *frat_id)
        };
        let mut hints: Vec<_> = lemma.hints.iter().map(map_hint).collect();
        match generator.0.next_below(12) {
            0 => hints.clear(),
            1 => generator.0.shuffle(&mut hints),
            2 => hints.retain(|_| generator.sample_one_in(2)),
            _ => {}
        }
        self.write_clause_step(b'a', frat_id, &lemma.clause);
        if !hints.is_empty() {
            self.write_step(b'l', &[], &hints);
        }
        if self.is_refuted()
            || naive::is_redundant(&self.live_clauses(), &Lemma::plain(lemma.clause.clone()))
        {
            self.valid_clauses.insert(frat_id, lemma.clause.clone());
        } else {
            self.has_invalid_step = true;
        }
        self.clauses_by_case_id
            .insert(id, (frat_id, lemma.clause.clone()));
    }

    fn delete_clause(&mut self, id: &i64) {
        if let Some((frat_id, clause)) = self.clauses_by_case_id.remove(id) {
            self.write_clause_step(b'd', frat_id, &clause);
            self.valid_clauses.remove(&frat_id);
        }
    }

    fn relocate_first_clause(&mut self) {
        let new_id = self.allocate_frat_id();
        if let Some((frat_id, _)) = self.clauses_by_case_id.values_mut().next() {
            let old_id = std::mem::replace(frat_id, new_id);
            if let Some(clause) = self.valid_clauses.remove(&old_id) {
                self.valid_clauses.insert(new_id, clause);
            }
            self.write_step(b'r', &[old_id, new_id], &[]);
        }
    }

    fn write_clause_step(&mut self, step_tag: u8, frat_id: i64, clause: &[i32]) {
        let literals: Vec<i64> = clause.iter().map(|&literal| literal.into()).collect();
        self.write_step(step_tag, &[frat_id], &literals);
    }

    fn write_step(&mut self, step_tag: u8, unsigned_numbers: &[i64], signed_numbers: &[i64]) {
        self.bytes.push(step_tag);
        if self.notation == Notation::Text {
            let numbers = unsigned_numbers
                .iter()
                .chain(signed_numbers)
                .map(|number| format!(" {number}"));
            return self.bytes.extend(
                numbers
                    .chain([" 0\n".to_owned()])
                    .flat_map(String::into_bytes),
            );
        }
        let signed_numbers = signed_numbers
            .iter()
            .map(|&number| 2 * number.abs() + i64::from(number < 0));
        for number in unsigned_numbers
            .iter()
            .copied()
            .chain(signed_numbers)
            .chain([0])
        {
            steps::push_varint(&mut self.bytes, number as u64);
        }
    }
}

/// `None` if the proof fails and a repeated literal in it may have started a witness.
fn check_frat(formula: &[Clause], proof: &[u8], direction: Direction) -> Option<Report> {
    let mut options = Options::default();
    options.direction = direction;
    options.stress = proof.len().is_multiple_of(2);
    let formula = Formula::from_clauses(formula);
    let [report, untrimmed_report] = [true, false].map(|trim| {
        options.trim = trim;
        match check_proof(&formula, Input::from_bytes("proof", proof), &options) {
            Err(error) if error.to_string().contains("FRAT with witnesses") => None,
            result => Some(result.unwrap()),
        }
    });
    assert_eq!(
        untrimmed_report.map(|it| it.verdict),
        report.as_ref().map(|it| it.verdict.clone())
    );
    report
}

/// Returns whether the proof is verified.
fn compare_with_reference(
    case: &TestCase,
    satisfiable_formula: &[Clause],
    generator: &mut ProofGenerator,
) -> bool {
    let frat = FratBuilder::new(case, generator);
    let failure_message = format!("{case:?}\n{}", frat.bytes.escape_ascii());
    let forward_report = check_frat(&case.formula, &frat.bytes, Direction::Forward);
    assert_eq!(
        forward_report.is_some_and(|report| report.is_verified()),
        frat.is_refuted() && !frat.has_invalid_step,
        "{failure_message}"
    );
    let Some(report) = check_frat(&case.formula, &frat.bytes, Direction::Backward) else {
        assert!(!frat.is_refuted(), "{failure_message}");
        return false;
    };
    assert_eq!(
        (report.format, report.is_verified()),
        (Format::Frat, frat.is_refuted()),
        "{failure_message}"
    );
    // The satisfiable formula must fail even if the proof's `o` steps are unsatisfiable.
    assert!(
        check_frat(satisfiable_formula, &frat.bytes, Direction::Backward)
            .is_none_or(|it| !it.is_verified()),
        "{failure_message}"
    );

    case.check_trimmed_proof(&report);
    if let Some(trimmed) = &report.trimmed {
        let mut output = Vec::new();
        trimmed
            .write(&mut output, Format::Frat, frat.notation)
            .unwrap();
        let recheck_report = check_frat(&case.formula, &output, Direction::Forward).unwrap();
        assert!(
            recheck_report.is_verified() && recheck_report.warnings.is_empty(),
            "{failure_message}"
        );
    }
    report.is_verified()
}

#[test]
fn frat_agrees_with_the_definitions() {
    let mut verdict_counts = [0; 2];
    for seed in 0..get_seed_count() {
        let mut generator = ProofGenerator(Random::new(seed, "frat"));
        let (formula, deletions) = (generator.generate_formula(), Deletions::Specified);
        let satisfiable_formula = generator.make_satisfiable(&formula);
        let proof = generator.generate_proof(&formula, RedundancyRule::Rat, deletions);
        let plain_case = TestCase {
            seed,
            formula,
            proof,
            format: Format::Drat,
            deletions,
        };
        let hinted_case =
            plain_case.check_trimmed_proof(&plain_case.check_proof(Direction::Forward, 1));
        for original_case in [Some(plain_case), hinted_case].into_iter().flatten() {
            let mut case = original_case.clone();
            for formula in [&original_case.formula, &satisfiable_formula] {
                (case.formula, case.proof) = (formula.clone(), original_case.proof.clone());
                for _ in 0..3 {
                    verdict_counts[usize::from(compare_with_reference(
                        &case,
                        &satisfiable_formula,
                        &mut generator,
                    ))] += 1;
                    case.proof = generator.mutate_proof(&case.proof, RedundancyRule::Rat);
                }
            }
        }
    }
    assert!(
        verdict_counts.iter().all(|&count| count > get_seed_count()),
        "{verdict_counts:?}"
    );
}
