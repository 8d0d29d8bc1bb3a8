//! Differential tests of random call sequences, forward and then backward, against naive unit
//! propagation. The sequences trigger garbage collection and frequently remove reason clauses.

use std::collections::{BTreeMap, BTreeSet};

use toughnut_common::Random;
use toughnut_hints::{
    ClauseId, HintEngine, Justification, Lemma, Literal, RecentLemmas, RedundancyMode,
};

const VARIABLE_COUNT: usize = 24;
type Clauses = BTreeMap<ClauseId, Vec<Literal>>;

/// The closure of `true_literals` under unit propagation, or `None` on a conflict.
fn propagate_units<'a>(
    clauses: impl Iterator<Item = &'a Vec<Literal>> + Clone,
    mut true_literals: BTreeSet<Literal>,
) -> Option<BTreeSet<Literal>> {
    loop {
        let old_count = true_literals.len();
        for clause in clauses.clone() {
            let mut non_false_literals = clause
                .iter()
                .filter(|&&literal| !true_literals.contains(&!literal));
            if let (&unit, None) = (non_false_literals.next()?, non_false_literals.next()) {
                true_literals.insert(unit);
            }
        }
        if true_literals.len() == old_count {
            return Some(true_literals);
        }
    }
}

/// A random clause with a positive literal, so that the all-true assignment satisfies it.
fn generate_clause(random: &mut Random, length: usize) -> Vec<Literal> {
    let mut variables: Vec<u32> = (1..=VARIABLE_COUNT as u32).collect();
    random.shuffle(&mut variables);
    let is_negative = |index, random: &mut Random| index > 0 && random.next_below(8) > 0;
    let mut clause: Vec<_> = (0..length)
        .map(|index| {
            Literal::from_code(2 * variables[index] + u32::from(is_negative(index, random)))
        })
        .collect();
    random.shuffle(&mut clause);
    clause
}

/// Compares the root and the verdict on a random lemma. Returns whether the lemma is RUP.
fn compare_with_reference(
    engine: &mut HintEngine,
    live_clauses: &Clauses,
    next_id: ClauseId,
    random: &mut Random,
) -> bool {
    let root = engine
        .root_literals()
        .iter()
        .copied()
        .filter(|&literal| literal != Literal::TRUE);
    assert_eq!(
        Some(root.collect()),
        propagate_units(live_clauses.values(), BTreeSet::new())
    );

    let length = 1 + random.next_below(5);
    let lemma = generate_clause(random, length);
    let negation: BTreeSet<_> = lemma.iter().map(|&literal| !literal).collect();
    let solver_hints: Vec<_> = live_clauses
        .keys()
        .copied()
        .filter(|_| random.next_below(3) == 0)
        .collect();
    let solver_hints = if random.next_below(4) == 0 {
        &solver_hints[..]
    } else {
        &[]
    };
    let mut justification = Justification::default();
    let is_rup = engine
        .justify_lemma(
            next_id,
            RecentLemmas::Before(next_id),
            &Lemma::without_witness(&lemma),
            solver_hints,
            RedundancyMode::Disabled,
            &mut justification,
        )
        .is_ok();
    assert_eq!(
        is_rup,
        propagate_units(live_clauses.values(), negation.clone()).is_none()
    );
    let hint_clauses = justification
        .hints
        .iter()
        .map(|hint| &live_clauses[&hint.id()]);
    assert!(!is_rup || propagate_units(hint_clauses, negation).is_none());
    is_rup
}

#[test]
fn engine_matches_naive_propagation_forward_and_backward() {
    const CALL_COUNT: usize = 3000;
    let (mut rup_count, mut root_shrink_count) = (0, 0);
    for seed in 0..8 {
        let mut random = Random::new(seed, "calls");
        let (mut engine, mut live_clauses, mut history) = (
            HintEngine::new().with_stress(seed % 2 == 1),
            Clauses::new(),
            Vec::new(),
        );
        for id in ClauseId::first_ids(CALL_COUNT) {
            let count_root_literals = |engine: &HintEngine| {
                engine
                    .root_literals()
                    .iter()
                    .filter(|&&literal| literal != Literal::TRUE)
                    .count()
            };
            let old_root_size = count_root_literals(&engine);
            let (changed_id, removed_clause) =
                if random.next_below(60 + 20 * seed as usize) < live_clauses.len() {
                    let removed_id = *live_clauses
                        .keys()
                        .nth(random.next_below(live_clauses.len()))
                        .unwrap();
                    engine.remove(removed_id).unwrap();
                    (removed_id, live_clauses.remove(&removed_id))
                } else {
                    let length =
                        [1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 5][random.next_below(16)];
                    let clause = generate_clause(&mut random, length);
                    engine.add(id, &clause).unwrap();
                    live_clauses.insert(id, clause);
                    (id, None)
                };
            root_shrink_count += usize::from(count_root_literals(&engine) < old_root_size);
            history.push((
                changed_id,
                removed_clause,
                engine.take_changes().collect::<Vec<_>>(),
            ));
            rup_count += usize::from(compare_with_reference(
                &mut engine,
                &live_clauses,
                id,
                &mut random,
            ));
        }
        for (id, removed_clause, changes) in history.into_iter().rev() {
            if let Some(clause) = &removed_clause {
                engine.restore(id, clause).unwrap();
            }
            engine.undo(changes.into_iter().rev()).unwrap();
            match removed_clause {
                Some(clause) => _ = live_clauses.insert(id, clause),
                None => {
                    engine.remove(id).unwrap();
                    live_clauses.remove(&id);
                }
            }
            compare_with_reference(&mut engine, &live_clauses, id, &mut random);
        }
    }
    assert!(
        (CALL_COUNT..7 * CALL_COUNT).contains(&rup_count) && root_shrink_count > 500,
        "{rup_count} {root_shrink_count}"
    );
}

/// Regression test: each removal of a reason, oldest first, used to unassign all later literals.
#[test]
fn removing_a_reason_changes_only_dependent_literals() {
    const CHAIN_LENGTH: usize = 2000;
    let to_literal = |variable: usize| Literal::from_code(2 * variable as u32);
    let mut ids = ClauseId::first_ids(4 * CHAIN_LENGTH + 1);
    let mut engine = HintEngine::new();
    let mut add_clause = |engine: &mut HintEngine, clause: &[Literal]| {
        let id = ids.next().unwrap();
        engine.add(id, clause).map(|()| id).unwrap()
    };
    add_clause(&mut engine, &[to_literal(1)]);
    let mut reasons = Vec::new();
    for variable in 2..CHAIN_LENGTH {
        // An implication chain with duplicated clauses; each variable also implies one leaf.
        reasons.push(add_clause(
            &mut engine,
            &[!to_literal(variable - 1), to_literal(variable)],
        ));
        add_clause(
            &mut engine,
            &[!to_literal(variable - 1), to_literal(variable)],
        );
        reasons.push(add_clause(
            &mut engine,
            &[!to_literal(variable), to_literal(CHAIN_LENGTH + variable)],
        ));
    }
    engine.take_changes().for_each(drop);
    reasons.iter().for_each(|&id| engine.remove(id).unwrap());
    assert!(engine.take_changes().count() <= 2 * reasons.len());
    assert_eq!(engine.value(to_literal(CHAIN_LENGTH - 1)), Some(true));
    assert_eq!(engine.value(to_literal(CHAIN_LENGTH + 2)), None);
}
