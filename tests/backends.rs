//! Conformance tests for every backend: in-process, worker subprocess and external solver.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use crate::support::{TOUGHNUT, TestDir, find_installed_presets, preset_writes_proofs};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use toughnut::certify::{Builtin, Solver};
use toughnut::checker::{Options, check_proof};
use toughnut::cnf::{ClauseSink, Formula, Input, Lit, Strictness};
use toughnut::encoders::Instance;
use toughnut_backends::{
    Answer, Backend, Cadical, External, Incremental, Kissat, ProofEvent, Splr, Task, UnknownReason,
    Varisat,
};
use toughnut_common::{Random, Satisfiability};

const NO_OPTIONS: &[&str] = &[];

/// A backend's guarantees in addition to soundness.
#[derive(Clone, Copy)]
struct Capabilities {
    always_answers: bool,
    writes_proofs: bool,
}

const ALL_CAPABILITIES: Capabilities = Capabilities {
    always_answers: true,
    writes_proofs: true,
};

fn create_worker(name: &str) -> External {
    let solver: Solver = name.parse().unwrap();
    solver.to_external(Path::new(TOUGHNUT)).unwrap()
}

fn is_satisfied(formula: &Formula, is_true: impl Fn(Lit) -> bool) -> bool {
    let count_true = |row: &[Lit]| row.iter().filter(|&&literal| is_true(literal)).count();
    formula.clauses().all(|clause| count_true(clause) > 0)
        && formula.xors().all(|row| count_true(row) % 2 == 1)
}

/// Returns degenerate, random and board formulas, each paired with its satisfiability.
fn generate_cases(random_count: usize) -> Vec<(Formula, bool)> {
    let edge_cases = [
        "p cnf 0 0\n",
        "p cnf 3 0\n",
        "p cnf 0 1\n0\n",
        "p cnf 2 2\n1 2 0\n0\n",
        "p cnf 1 2\n1 0\n-1 0\n",
        "p cnf 9 1\n-2 0\n",
        "p cnf 2 3\n1 -1 0\n2 2 2 0\n2 2 0\n",
        "p cnf 3 4\n1 0\n-1 2 0\n-2 3 0\n-3 -1 0\n",
        "p cnf 7 2\nx1 2 3 4 5 6 7 0\nx-1 2 3 4 5 6 7 0\n",
        "p cnf 7 2\nx1 2 3 4 5 6 7 0\nx1 1 2 0\n",
    ];
    let mut formulas = edge_cases
        .map(|text| Formula::read(Input::from_bytes("case", text)).unwrap())
        .to_vec();
    let literal_strategy = || {
        (1..=8, any::<bool>())
            .prop_map(|(variable, sign): (Lit, bool)| if sign { variable } else { -variable })
    };
    let row_strategy = |length, count| {
        prop::collection::vec(prop::collection::vec(literal_strategy(), length), count)
    };
    let strategy = (row_strategy(2..4, 8..36), row_strategy(1..7, 0..3));
    let mut runner = TestRunner::deterministic();
    for _ in 0..random_count {
        let (clauses, xors) = strategy.new_tree(&mut runner).unwrap().current();
        let mut formula = Formula::from_clauses(clauses);
        xors.iter().for_each(|row| formula.add_xor(row));
        formulas.push(formula);
    }
    let mut cases: Vec<_> = formulas
        .into_iter()
        .map(|formula| (formula.clone(), toughnut_oracle::has_model(&formula)))
        .collect();
    let satisfiable_count = cases.iter().filter(|(_, has_model)| *has_model).count();
    assert!(
        (cases.len() / 4..=cases.len() * 3 / 4).contains(&satisfiable_count),
        "the satisfiable and unsatisfiable cases are unbalanced"
    );
    // `mchess:6` is unsatisfiable by the colouring argument; `domino:6x8` has a tiling.
    for (spec, has_model) in [("mchess:6", false), ("domino:6x8", true)] {
        cases.push((
            Instance::load(spec, Strictness::Strict).unwrap().formula,
            has_model,
        ));
    }
    cases
}

fn assert_conforms(backend: &dyn Backend, capabilities: Capabilities, random_count: usize) {
    let dir = TestDir::for_solvers();
    for (index, (formula, has_model)) in generate_cases(random_count).into_iter().enumerate() {
        let context = format!("{} on {formula:?}", backend.name());
        let proof = dir.path(format!("proof {index}"));
        // With assumptions, the expected answer is that of the formula plus those unit clauses.
        let (original_formula, assumptions) = (formula.clone(), [-1, 2, 8]);
        let mut task = Task::new(&original_formula);
        let (mut formula, mut has_model) = (formula, has_model);
        if index % 4 == 3 && formula.num_variables() == 8 {
            task.assumptions = &assumptions;
            assumptions
                .iter()
                .for_each(|&unit| formula.add_clause(&[unit]));
            has_model = toughnut_oracle::has_model(&formula);
        }
        task.proof = (index < 10 || index % 5 != 4).then_some(proof.as_path());
        task.prefer_hints = index % 2 == 1;
        task.seed = (index % 3 == 1).then_some(index as u32 - index as u32 % 2);
        let answer = backend
            .solve(&task)
            .unwrap_or_else(|error| panic!("{error}: {context}"));
        assert_eq!(
            proof.exists(),
            matches!(answer, Answer::Unsat(Some(_))),
            "{context}"
        );
        match answer {
            Answer::Sat(model) => {
                assert!(
                    is_satisfied(&formula, |literal| model
                        .value(literal)
                        .unwrap_or(literal < 0)),
                    "{context}"
                );
                assert!(
                    model
                        .literals()
                        .iter()
                        .all(|literal| literal.unsigned_abs() <= formula.num_variables()),
                    "{context}"
                );
            }
            Answer::Unsat(proof_kind) => {
                assert!(!has_model, "{context}");
                assert_eq!(
                    proof_kind.is_some(),
                    capabilities.writes_proofs && task.proof.is_some(),
                    "{context}"
                );
                if let Some(proof_kind) = proof_kind {
                    let mut options = Options::default();
                    options.format = Some(proof_kind);
                    let report =
                        check_proof(&formula, Input::open(&proof).unwrap(), &options).unwrap();
                    assert!(report.is_verified(), "{}: {context}", report.verdict);
                }
            }
            Answer::Unknown(reason) => {
                assert!(
                    !capabilities.always_answers && matches!(reason, UnknownReason::GaveUp(_)),
                    "{reason}: {context}"
                );
            }
        }
    }
}

#[test]
fn cadical_conforms() {
    assert_conforms(&Cadical::default(), ALL_CAPABILITIES, 200);
    assert_conforms(
        &Cadical::with_options(&["--plain", "--no-binary", "chrono=0"]).unwrap(),
        ALL_CAPABILITIES,
        30,
    );
}

#[test]
fn kissat_conforms() {
    assert_conforms(&Kissat::default(), ALL_CAPABILITIES, 200);
    assert_conforms(
        &Kissat::with_options(&["--plain", "--no-lucky", "chrono=0"]).unwrap(),
        ALL_CAPABILITIES,
        30,
    );
}

#[test]
fn splr_conforms() {
    assert_conforms(&Splr::default(), ALL_CAPABILITIES, 200);
}

#[test]
fn varisat_conforms() {
    assert_conforms(&Varisat::default(), ALL_CAPABILITIES, 200);
}

#[test]
fn structural_and_auto_conform() {
    let incomplete_capabilities = Capabilities {
        always_answers: false,
        ..ALL_CAPABILITIES
    };
    assert_conforms(
        &Builtin::new("structural", NO_OPTIONS).unwrap(),
        incomplete_capabilities,
        200,
    );
    assert_conforms(
        &Builtin::new("auto", NO_OPTIONS).unwrap(),
        ALL_CAPABILITIES,
        200,
    );
    assert_conforms(&create_worker("structural"), incomplete_capabilities, 20);
}

#[test]
fn built_in_solvers_conform_in_a_worker() {
    for name in ["auto", "kissat-builtin", "cadical", "splr", "varisat"] {
        assert_conforms(&create_worker(name), ALL_CAPABILITIES, 20);
    }
}

#[test]
fn a_command_template_conforms() {
    let template = format!(
        "{} solve --solver varisat {{cnf}} --proof {{proof.lrat}}",
        shlex::try_quote(TOUGHNUT).unwrap()
    );
    assert_conforms(
        &External::from_template("nested", &template).unwrap(),
        ALL_CAPABILITIES,
        20,
    );
}

#[test]
fn installed_solvers_conform() {
    for name in find_installed_presets() {
        let solver = External::preset(name, NO_OPTIONS).unwrap();
        assert!(
            solver.version().is_some_and(|version| !version.is_empty()),
            "{name}"
        );
        assert_conforms(
            &solver,
            Capabilities {
                writes_proofs: preset_writes_proofs(name),
                ..ALL_CAPABILITIES
            },
            40,
        );
    }
}

#[test]
fn an_unwritable_proof_is_an_error() {
    let dir = TestDir::for_solvers();
    let formula = Instance::load("mchess:6", Strictness::Strict)
        .unwrap()
        .formula;
    let mut paths = vec![dir.path("no/such/directory")];
    paths.extend(Path::new("/dev/full").canonicalize());
    for name in Builtin::names() {
        for path in &paths {
            let result = Builtin::new(name, NO_OPTIONS)
                .unwrap()
                .solve(&Task::new(&formula).with_proof(path));
            let message = result.expect_err(name).to_string();
            assert!(
                message.contains(path.to_str().unwrap()),
                "{name}: {message}"
            );
        }
    }
}

#[test]
fn the_seed_determines_the_proof() {
    let dir = TestDir::for_solvers();
    let formula = Instance::load("mchess:10", Strictness::Strict)
        .unwrap()
        .formula;
    for solver in [&Cadical::default() as &dyn Backend, &Kissat::default()] {
        let solve_with_seed = |seed| {
            let path = dir.path("proof");
            let mut task = Task::new(&formula).with_proof(&path);
            task.seed = Some(seed);
            solver.solve(&task).unwrap();
            std::fs::read(&path).unwrap()
        };
        let first_proof = solve_with_seed(1);
        assert!(
            first_proof == solve_with_seed(1) && first_proof != solve_with_seed(2),
            "{}",
            solver.name()
        );
    }
}

#[test]
fn cadical_and_kissat_stop_when_asked_and_leave_no_proof() {
    let dir = TestDir::for_solvers();
    let formula = Instance::load("mchess:30", Strictness::Strict)
        .unwrap()
        .formula;
    let (path, call_count) = (dir.path("proof"), std::cell::Cell::new(0));
    let should_stop = || {
        call_count.set(call_count.get() + 1);
        call_count.get() == 50
    };
    let result =
        Cadical::default().solve_until(&Task::new(&formula).with_proof(&path), &should_stop);
    assert_eq!(result.unwrap(), Answer::Unknown(UnknownReason::Interrupted));
    assert!(call_count.get() == 50 && !path.exists());
    let task = Task::new(&formula).with_proof(&path);
    let result = Kissat::default().solve_until(&task, &|| true);
    assert_eq!(result.unwrap(), Answer::Unknown(UnknownReason::Interrupted));
    assert!(!path.exists());
}

/// Whether unit propagation over the hints, in order, refutes the clause's negation.
fn is_rup(clause: &[Lit], hints: &[u64], active_clauses: &HashMap<u64, Vec<Lit>>) -> bool {
    let mut false_literals = clause.to_vec();
    clause.iter().any(|literal| clause.contains(&-literal))
        || hints.iter().any(|hint| {
            let mut unassigned_literals = active_clauses[hint].clone();
            unassigned_literals.retain(|literal| !false_literals.contains(literal));
            assert!(
                unassigned_literals
                    .iter()
                    .all(|&literal| literal == unassigned_literals[0]),
                "hint {hint} is not unit"
            );
            false_literals.extend(unassigned_literals.first().map(|literal| -literal));
            unassigned_literals.is_empty()
        })
}

#[test]
fn the_incremental_solver_justifies_each_answer() {
    let active_clauses = RefCell::new(HashMap::new());
    let mut solver = Incremental::with_proof(|event| {
        let mut active_clauses = active_clauses.borrow_mut();
        match event {
            ProofEvent::Original(id, clause) => {
                assert!(active_clauses.insert(id, clause.to_vec()).is_none())
            }
            ProofEvent::Derived(id, clause, hints) => {
                assert!(is_rup(clause, hints, &active_clauses), "{event:?}");
                assert!(active_clauses.insert(id, clause.to_vec()).is_none());
            }
            ProofEvent::Deleted(id) => assert!(active_clauses.remove(&id).is_some()),
        }
    })
    .unwrap();
    // Adds clauses until UNSAT. The definitions trigger variable elimination and restoration.
    let mut random = Random::new(1, "incremental");
    let mut draw_literals =
        |count, offset: Lit, range| {
            Vec::from_iter((0..count).map(|_| {
                (offset + random.next_below(range) as Lit) * [1, -1][random.next_below(2)]
            }))
        };
    let mut clauses = Vec::new();
    for round in 0.. {
        let mut new_clauses = Vec::from_iter((0..10).map(|_| draw_literals(3, 1, 170)));
        new_clauses.push([draw_literals(2, 1, 170), vec![171 + round]].concat());
        new_clauses
            .iter()
            .for_each(|clause| solver.add_clause(clause).unwrap());
        clauses.extend(new_clauses);
        let assumptions = [
            draw_literals(2, 1, 170),
            draw_literals(2, 171, round as usize + 1),
        ]
        .concat();
        if solver.solve(&assumptions, None, &|| false).unwrap() == Some(Satisfiability::Sat) {
            assert!(assumptions.iter().all(|&literal| solver.value(literal)));
            assert!(
                clauses
                    .iter()
                    .all(|clause| clause.iter().any(|&literal| solver.value(literal)))
            );
            continue;
        }
        let failed_assumptions = solver.failed_assumptions();
        let is_core = |clause: &Vec<Lit>| {
            clause
                .iter()
                .all(|literal| failed_assumptions.contains(&-literal))
        };
        assert!(
            active_clauses.borrow().values().any(is_core),
            "{failed_assumptions:?}"
        );
        if failed_assumptions.is_empty() {
            break;
        }
    }
    assert!(solver.statistics().conflicts > Some(4000));

    let mut solver = Incremental::new().unwrap();
    let hard_formula = Instance::load("mchess:30", Strictness::Strict)
        .unwrap()
        .formula;
    hard_formula
        .clauses()
        .for_each(|clause| solver.add_clause(clause).unwrap());
    assert_eq!(solver.solve(&[], Some(100), &|| false).unwrap(), None);
    assert_eq!(solver.solve(&[], None, &|| true).unwrap(), None);
}
