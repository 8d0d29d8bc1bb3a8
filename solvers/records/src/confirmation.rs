//! Compares unverified answers with the verified answers to the same problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toughnut_common::Satisfiability;

use crate::problem::{is_self_contained, reads_file, strip_encoding_keys};
use crate::{Record, Status};

/// Records with an equal key must have the same answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum AnswerKey {
    /// The formula's GBD hash.
    Formula(String),
    /// The instance's name, which identifies the formula of a record without a hash.
    Name(String),
    /// A spec without encoding keys. One that depends on a file or a generator identifies a problem
    /// only within its campaign's directory.
    Problem(String, Option<PathBuf>),
}

fn get_formula_key(record: &Record) -> AnswerKey {
    match &record.gbd_hash {
        Some(hash) => AnswerKey::Formula(hash.clone()),
        None => AnswerKey::Name(record.instance.clone()),
    }
}

fn get_problem_key(record: &Record, campaign: &Path) -> Option<AnswerKey> {
    let problem = record.problem()?;
    let scope = (!is_self_contained(&problem)).then(|| campaign.to_owned());
    Some(AnswerKey::Problem(problem, scope))
}

impl Record {
    /// The spec that all encodings of the instance's problem share within a campaign, if any.
    pub fn problem(&self) -> Option<String> {
        match &self.spec {
            // Two generated files may name the same path, and contain different boards.
            Some(spec) if reads_file(spec) => None,
            spec => Some(strip_encoding_keys(spec.as_ref().unwrap_or(&self.instance))),
        }
    }

    /// Whether the run gave an answer that a verified answer could confirm or contradict.
    pub fn needs_confirmation(&self) -> bool {
        self.status == Status::Unverified
            && self.answer.is_some()
            && self.encoder_error != Some(true)
    }
}

/// A run whose model or proof was verified.
#[derive(Clone, Debug)]
struct Evidence {
    answer: Satisfiability,
    solver: String,
    instance: String,
}

/// An index of verified answers by formula and by problem.
#[derive(Debug, Default)]
pub struct VerifiedAnswers(BTreeMap<AnswerKey, Vec<Evidence>>);

impl VerifiedAnswers {
    /// Adds the answer of `record` if it is verified. `campaign` is its results directory.
    pub fn insert(&mut self, record: &Record, campaign: &Path) {
        let (Some(answer), Status::Solved, true) = (record.answer, record.status, record.verified)
        else {
            return;
        };
        // An incorrect user-defined encoder can make a satisfiable problem's clauses unsatisfiable.
        let covers_problem = answer == Satisfiability::Sat
            || record.encoders.is_empty()
            || record.refutes.as_deref() == Some("constraints");
        let keys = [
            get_formula_key(record),
            AnswerKey::Name(record.instance.clone()),
        ];
        let problem_key = get_problem_key(record, campaign).filter(|_| covers_problem);
        for key in keys.into_iter().chain(problem_key) {
            let entries = self.0.entry(key).or_default();
            if entries.iter().all(|entry| entry.answer != answer) {
                entries.push(Evidence {
                    answer,
                    solver: record.solver.clone(),
                    instance: record.instance.clone(),
                });
            }
        }
    }

    /// Marks an unverified `record` as confirmed if the verified answers agree with it, and as
    /// wrong if they contradict it. If a user-defined encoder may have caused the contradiction,
    /// the record instead gets `encoder_error`, and stays unverified.
    pub fn resolve(&self, record: &mut Record, campaign: &Path) {
        if !record.needs_confirmation() {
            return;
        }
        let keys = [
            Some(get_formula_key(record)),
            get_problem_key(record, campaign),
        ];
        let find_evidence = |keys: &[Option<AnswerKey>], should_agree: bool| {
            let mut entries = keys
                .iter()
                .filter_map(|key| self.0.get(key.as_ref()?))
                .flatten();
            entries.find(|entry| (Some(entry.answer) == record.answer) == should_agree)
        };
        let may_be_encoder_error =
            !record.encoders.is_empty() && find_evidence(&keys[..1], false).is_none();
        let describe_conflict = |evidence: &Evidence| {
            format!(
                "it says {}, but {} gave checked evidence for {} on {}",
                Satisfiability::from_bool(evidence.answer != Satisfiability::Sat),
                evidence.solver,
                evidence.answer,
                evidence.instance
            )
        };
        match (find_evidence(&keys, true), find_evidence(&keys, false)) {
            (_, Some(contradiction)) if may_be_encoder_error => {
                let names = Vec::from_iter(record.encoders.keys().map(String::as_str)).join(" or ");
                record.encoder_error = Some(true);
                record.detail = Some(format!(
                    "the encoder {names} or the solver {} is incorrect: {}",
                    record.solver,
                    describe_conflict(contradiction)
                ));
            }
            (None, Some(contradiction)) => {
                (record.status, record.unchecked) = (Status::Wrong, false);
                record.detail = Some(describe_conflict(contradiction));
            }
            (Some(evidence), None) => {
                record.status = Status::Confirmed;
                record.confirmed_by = Some(format!("{} on {}", evidence.solver, evidence.instance));
            }
            _ => {}
        }
    }

    /// Describes each problem for which two instances have opposite verified answers.
    pub fn list_conflicts(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|entry| match entry {
            (AnswerKey::Problem(..), entries)
                if let [first, second] = &entries[..]
                    && first.instance != second.instance =>
            {
                Some(format!(
                    "{} is verified as {}, but {}, which encodes the same problem, as {}",
                    first.instance, first.answer, second.instance, second.answer
                ))
            }
            _ => None,
        })
    }
}
