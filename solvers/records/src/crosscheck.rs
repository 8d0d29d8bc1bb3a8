//! Compares the answers that different runs gave to the same instance.

use std::collections::BTreeMap;

use toughnut_common::Satisfiability;

use crate::{Record, Status};

/// The result of [`crosscheck`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Contradictions {
    /// The indices of the records that were found to be wrong.
    pub wrong_indices: Vec<usize>,
    /// The names of instances with contradictory answers, none of which is verified.
    pub disputed: Vec<String>,
}

/// Marks as wrong every answer whose opposite has been verified.
///
/// If both were verified, then the checker has a bug, and both are marked wrong.
pub fn crosscheck(records: &mut [Record]) -> Contradictions {
    let mut answers_by_instance: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, record) in records.iter().enumerate() {
        if let (Some(claimed_answer), Status::Solved | Status::Unverified) =
            (record.answer, record.status)
        {
            answers_by_instance
                .entry((&record.instance, &record.gbd_hash))
                .or_default()
                .push((index, claimed_answer));
        }
    }
    let mut contradictions = Contradictions::default();
    let mut reasons = Vec::new();
    for ((instance, _), answers) in answers_by_instance {
        let find_verified = |answer| {
            answers.iter().find(|&&(index, claimed_answer)| {
                claimed_answer == answer && records[index].verified
            })
        };
        let (sat, unsat) = (
            find_verified(Satisfiability::Sat),
            find_verified(Satisfiability::Unsat),
        );
        for &(index, claimed_answer) in &answers {
            if let Some(&(verified_index, verified_answer)) =
                if claimed_answer == Satisfiability::Sat {
                    unsat
                } else {
                    sat
                }
            {
                contradictions.wrong_indices.push(index);
                reasons.push(format!(
                    "it says {claimed_answer}, but {} gave checked evidence for {verified_answer}",
                    records[verified_index].solver
                ));
            }
        }
        if sat.or(unsat).is_none()
            && answers
                .iter()
                .any(|(_, claimed_answer)| *claimed_answer != answers[0].1)
        {
            contradictions.disputed.push(instance.clone());
        }
    }
    for (&index, reason) in contradictions.wrong_indices.iter().zip(reasons) {
        let record = &mut records[index];
        (record.status, record.verified, record.detail) = (Status::Wrong, false, Some(reason));
        (record.verified_by, record.refutes, record.unchecked) = (None, None, false);
    }
    contradictions
}

#[cfg(test)]
mod tests {
    use super::Satisfiability::{Sat, Unsat};
    use super::Status::{Solved, Unverified, Wrong};
    use super::*;

    fn run_crosscheck(answers: &[(Satisfiability, Status)]) -> (Vec<Status>, bool) {
        let build_record = |&(claimed_answer, status)| Record {
            answer: Some(claimed_answer),
            status,
            verified: status == Solved,
            ..Record::default()
        };
        let mut records: Vec<_> = answers.iter().map(build_record).collect();
        let disputed = !crosscheck(&mut records).disputed.is_empty();
        assert!(
            records
                .iter()
                .all(|record| record.verified == (record.status == Solved))
        );
        (
            records.iter().map(|record| record.status).collect(),
            disputed,
        )
    }

    #[test]
    fn verified_answer_overrides_unverified_one() {
        let answers = [(Unsat, Unverified), (Sat, Solved), (Sat, Unverified)];
        assert_eq!(
            run_crosscheck(&answers),
            (vec![Wrong, Solved, Unverified], false)
        );
    }

    #[test]
    fn opposite_unverified_answers_are_disputed() {
        assert_eq!(
            run_crosscheck(&[(Unsat, Unverified), (Sat, Unverified)]),
            (vec![Unverified; 2], true)
        );
    }

    #[test]
    fn opposite_verified_answers_are_both_wrong() {
        assert_eq!(
            run_crosscheck(&[(Unsat, Solved), (Sat, Solved)]),
            (vec![Wrong; 2], false)
        );
    }
}
