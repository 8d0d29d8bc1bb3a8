//! Checks seeded random proofs in every format against brute force and reference checkers.
//! `TOUGHNUT_SEEDS` sets the number of seeds.

mod frat;
mod generate;
mod naive;
mod provers;
mod pseudo_boolean;
mod steps;
mod threads;
mod xlrup;

use toughnut_cnf::{Formula, Input};
use toughnut_common::Random;
use toughnut_formats::{Format, Notation, RedundancyRule};
use toughnut_verifier::{Deletions, Direction, Options, Report, Verdict, check_proof};

use generate::ProofGenerator;
use steps::{Clause, Step};

#[derive(Clone, Debug)]
struct TestCase {
    seed: u64,
    formula: Vec<Clause>,
    proof: Vec<Step>,
    format: Format,
    deletions: Deletions,
}

/// Counts the outcomes of the random cases, to detect a generator that only yields trivial ones.
#[derive(Debug, Default)]
struct Coverage {
    verified_count: u64,
    rejected_count: u64,
    non_rup_proof_count: u64,
}

impl TestCase {
    fn check_proof(&self, direction: Direction, thread_count: usize) -> Report {
        let [report, untrimmed_report] =
            [true, false].map(|trim| self.run_checker(direction, thread_count, trim));
        assert_eq!(untrimmed_report.verdict, report.verdict, "{self:?}");
        report
    }

    fn run_checker(&self, direction: Direction, thread_count: usize, trim: bool) -> Report {
        let mut options = Options::default();
        options.format = Some(self.format);
        options.direction = direction;
        options.deletions = self.deletions;
        options.threads = thread_count.try_into().ok();
        options.trim = trim;
        options.stress = self.seed / 4 % 2 == 1;
        let notation = [Notation::Text, Notation::Binary][self.seed as usize / 2 % 2];
        let proof = Input::from_bytes(
            "proof",
            steps::serialize_proof(&self.proof, self.format, notation),
        );
        check_proof(&Formula::from_clauses(&self.formula), proof, &options)
            .unwrap_or_else(|error| panic!("{error}, {direction:?}: {self:?}"))
    }

    /// Returns the trimmed proof with hints, if this case's proof is verified.
    fn compare_with_reference(&self, coverage: &mut Coverage) -> Option<Self> {
        let expected = if self.format.is_hinted() {
            naive::check_hinted(&self.formula, &self.proof)
        } else {
            naive::check_unhinted(&self.formula, &self.proof, self.deletions)
        };
        let forward_report = self.check_proof(Direction::Forward, 1);
        let actual = match &forward_report.verdict {
            Verdict::Verified => Ok(()),
            Verdict::Rejected(rejection) => Err(Some(rejection.step)),
            _ => Err(None),
        };
        assert_eq!(actual, expected, "{self:?}");
        coverage.verified_count += u64::from(actual.is_ok());
        coverage.rejected_count += u64::from(matches!(actual, Err(Some(_))));

        let backward_report = self.check_proof(Direction::Backward, 1);
        assert!(backward_report.is_verified() || actual.is_err(), "{self:?}");
        let parallel_report = self.check_proof(Direction::Backward, 2 + self.seed as usize % 3);
        assert_eq!(parallel_report.verdict, backward_report.verdict, "{self:?}");
        let non_rup_count = match self.format.rule() {
            RedundancyRule::Rat => backward_report.statistics.rat_lemmas,
            _ => backward_report.statistics.witness_lemmas,
        };
        coverage.non_rup_proof_count +=
            u64::from(backward_report.is_verified() && non_rup_count > 0);
        self.check_trimmed_proof(&parallel_report);
        self.check_trimmed_proof(&forward_report)
            .or(self.check_trimmed_proof(&backward_report))
    }

    /// The core must be unsatisfiable, so a satisfiable formula cannot pass here as verified.
    fn check_trimmed_proof(&self, report: &Report) -> Option<Self> {
        assert_eq!(report.trimmed.is_some(), report.is_verified());
        let trimmed = report.trimmed.as_ref()?;
        let core: Vec<_> = trimmed.core().map(|i| self.formula[i].clone()).collect();
        assert!(!naive::is_satisfiable(&core), "{self:?}");

        let [plain, hinted] = [false, true].map(|hinted| {
            let (format, mut bytes) = (Format::new(self.format.rule(), hinted), Vec::new());
            trimmed.write(&mut bytes, format, Notation::Text).unwrap();
            Self {
                proof: steps::parse_proof(bytes, format),
                format,
                ..self.clone()
            }
        });
        let verdicts = [
            naive::check_unhinted(&self.formula, &plain.proof, Deletions::Specified),
            naive::check_hinted(&self.formula, &hinted.proof),
        ];
        assert_eq!(verdicts, [Ok(()); 2], "{self:?}\n{hinted:?}");
        let core_verdict = naive::check_unhinted(&core, &plain.proof, Deletions::Specified);
        assert_eq!(core_verdict, Ok(()), "{self:?}\n{plain:?}");
        assert!(
            naive::has_all_groups(&self.formula, &hinted.proof),
            "{self:?}\n{hinted:?}"
        );
        let mut veripb = Vec::new();
        trimmed
            .write(&mut veripb, Format::VeriPb, Notation::Text)
            .unwrap();
        let (formula, veripb) = (
            Formula::from_clauses(&self.formula),
            Input::from_bytes("p", veripb),
        );
        assert!(
            check_proof(&formula, veripb, &Options::default())
                .unwrap()
                .is_verified(),
            "{self:?}"
        );
        Some(hinted)
    }

    /// Checks the proof and its mutants against the formula and against a satisfiable variant.
    fn check_with_mutants(
        &self,
        generator: &mut ProofGenerator,
        coverage: &mut Coverage,
    ) -> Option<Self> {
        let mut case = self.clone();
        for formula in [
            self.formula.clone(),
            generator.make_satisfiable(&self.formula),
        ] {
            (case.formula, case.proof) = (formula, self.proof.clone());
            for round in 0..5 {
                case.compare_with_reference(coverage);
                let base_case = if round % 2 == 0 { self } else { &case };
                case.proof = generator.mutate_proof(&base_case.proof, self.format.rule());
            }
        }
        self.compare_with_reference(coverage)
    }
}

fn get_seed_count() -> u64 {
    std::env::var("TOUGHNUT_SEEDS").map_or(300, |count| count.parse().unwrap())
}

fn assert_agrees_with_reference(rule: RedundancyRule) {
    let seed_count = get_seed_count();
    let [mut plain, mut hinted] = <[Coverage; 2]>::default();
    for seed in 0..seed_count {
        let mut generator = ProofGenerator(Random::new(seed, "proofs"));
        let deletions = [Deletions::Operational, Deletions::Specified][seed as usize % 2];
        let formula = generator.generate_formula();
        let case = TestCase {
            seed,
            proof: generator.generate_proof(&formula, rule, deletions),
            formula,
            format: Format::new(rule, false),
            deletions,
        };
        if let Some(hinted_case) = case.check_with_mutants(&mut generator, &mut plain) {
            hinted_case.check_with_mutants(&mut generator, &mut hinted);
        }
    }
    for coverage in [plain, hinted] {
        assert!(
            coverage.verified_count.min(coverage.rejected_count) > seed_count
                && coverage.non_rup_proof_count > seed_count / 8,
            "{coverage:?}"
        );
    }
}

#[test]
fn drat_and_lrat_agree_with_the_definitions() {
    assert_agrees_with_reference(RedundancyRule::Rat);
}

#[test]
fn dpr_and_lpr_agree_with_the_definitions() {
    assert_agrees_with_reference(RedundancyRule::Pr);
}

#[test]
fn dsr_and_lsr_agree_with_the_definitions() {
    assert_agrees_with_reference(RedundancyRule::Sr);
}
