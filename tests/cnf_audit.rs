//! Tests of `audit --cnf`, which checks whether an external CNF encodes a problem.

use toughnut::certify::{CnfAudit, audit_cnf};
use toughnut::cnf::{Formula, Lit, Model};
use toughnut::encoders::{Constraint, ConstraintSet, ConstraintSink, Encoding, Relation};
use toughnut::puzzles::Spec;
use toughnut_common::Random;
use toughnut_oracle::enumerate_models;

use crate::support::{TestDir, parse_json_lines};

fn run_audit(encoding: &Encoding, cnf: &Formula) -> CnfAudit {
    audit_cnf(encoding, cnf, None, &|| false).unwrap()
}

/// Deletes a clause, or negates, deletes or replaces one of its literals.
fn mutate_formula(formula: &Formula, random: &mut Random) -> Formula {
    let mut clauses = Vec::from_iter(formula.clauses().map(<[_]>::to_vec));
    let index = random.next_below(clauses.len());
    let position = random.next_below(clauses[index].len());
    match random.next_below(4) {
        0 => _ = clauses.remove(index),
        1 => clauses[index][position] *= -1,
        2 => _ = clauses[index].remove(position),
        _ => {
            clauses[index][position] =
                1 + random.next_below(formula.num_variables() as usize) as Lit
        }
    }
    random.shuffle(&mut clauses);
    let mut mutant = Formula::from_clauses(clauses);
    mutant.declare_variables(formula.num_variables());
    mutant
}

/// `all` also expands to the encoders that other tests of this process have registered.
fn expand_built_in(text: &str) -> Vec<Spec> {
    let mut specs = Spec::expand(text).unwrap();
    specs.retain(|spec| !spec.options().has_user_encoder());
    specs
}

#[test]
fn shuffled_built_in_encodings_pass_with_their_names_as_the_map() {
    for (problem, keys) in [
        ("mchess:6", "amo=all"),
        ("mchess:4,encoding=mccarthy", "amo=all"),
        ("coins:3x4,at-most=2", "card=all,xor=all"),
        ("domino:3x4,monomers=2", "card=all"),
        ("tour:3x3", "amo=all"),
        ("tile:4x4,piece=L3,remove=a1", "amo=commander+product"),
        ("tseitin:8", "xor=all,cut=3"),
    ] {
        let reference = Encoding::new(&problem.parse().unwrap()).unwrap();
        for spec in expand_built_in(&format!("{problem},{keys},shuffle=1")) {
            let encoding = Encoding::new(&spec).unwrap();
            let lines = (1..).zip(encoding.names());
            let map =
                String::from_iter(lines.map(|(variable, name)| format!("{variable} {name}\n")));
            let report = audit_cnf(&reference, &encoding.formula(), Some(&map), &|| false).unwrap();
            assert!(report.proved, "{spec}: {report:?}");
        }
    }
}

#[test]
fn verdicts_on_mutants_agree_with_brute_force() {
    let mut random = Random::new(1, "mutants");
    let (literals, terms) = ([1, -2, 3, 4, -5], [(2, 1), (3, -2), (4, 3), (5, 4), (3, 5)]);
    for (constraint, keys) in [
        (Constraint::ExactlyOne(&literals), "amo=all"),
        (Constraint::AtMost(2, &[&literals]), "card=all"),
        (Constraint::Exactly(3, &[&literals]), "card=all"),
        (Constraint::Linear(&terms, Relation::AtLeast, 8), "pb=all"),
        (Constraint::Linear(&terms, Relation::Equal, 8), "pb=all"),
        (Constraint::Odd(&literals), "xor=direct+chain+tree"),
    ] {
        let mut set = ConstraintSet::default();
        set.add(constraint);
        let assignments =
            (0..32).map(|bits| Model::from_values((0..5).map(|i| bits >> i & 1 == 1)));
        let model_count = assignments.filter(|model| set.check(model).is_ok()).count();
        for spec in expand_built_in(&format!("constraints:file=f.opb,{keys}")) {
            let encoding = Encoding::from_constraints(&spec, set.clone()).unwrap();
            let formula = encoding.formula();
            assert!(run_audit(&encoding, &formula).proved, "{spec}");
            for _ in 0..12 {
                let mutant = mutate_formula(&formula, &mut random);
                let models = enumerate_models(&mutant, 5);
                let is_equivalent =
                    models.len() == model_count && models.iter().all(|m| set.check(m).is_ok());
                let report = run_audit(&encoding, &mutant);
                assert_eq!(report.correct, Some(is_equivalent), "{spec}: {mutant:?}");
                if let Some(counterexample) = report.counterexample {
                    let is_extension =
                        |model: &Model| counterexample.assignment.iter().all(|&l| model.is_true(l));
                    assert_eq!(models.iter().any(is_extension), !counterexample.holds);
                }
            }
        }
    }
}

#[test]
fn bugs_in_unsatisfiable_formulas_are_found() {
    let mut random = Random::new(2, "mutants");
    let encoding = Encoding::new(&"pigeons:4".parse().unwrap()).unwrap();
    for _ in 0..100 {
        let mutant = mutate_formula(&encoding.formula(), &mut random);
        let collect_clauses = |formula: &Formula| {
            std::collections::BTreeSet::from_iter(formula.clauses().map(<[_]>::to_vec))
        };
        let is_unchanged = collect_clauses(&mutant) == collect_clauses(&encoding.formula());
        assert_eq!(run_audit(&encoding, &mutant).correct, Some(is_unchanged));
    }
    // Injects a bug: all sequential counters share the same auxiliary variables.
    let counter_formula = Encoding::new(&"pigeons:4,amo=sequential".parse().unwrap())
        .unwrap()
        .formula();
    let reuse_variable = |&l: &Lit| {
        if l.abs() > 20 {
            (21 + (l.abs() - 21) % 4) * l.signum()
        } else {
            l
        }
    };
    let clauses = counter_formula
        .clauses()
        .map(|clause| Vec::from_iter(clause.iter().map(reuse_variable)));
    assert_eq!(
        run_audit(&encoding, &Formula::from_clauses(clauses)).correct,
        Some(false)
    );
}

#[test]
fn large_bounds_are_sampled_and_off_by_one_errors_are_found() {
    let encode_bound =
        |bound| Encoding::new(&format!("coins:6,at-most={bound}").parse().unwrap()).unwrap();
    let report = run_audit(&encode_bound(12), &encode_bound(12).formula());
    assert_eq!(
        (report.correct, report.proved, report.groups.sampled),
        (Some(true), false, 1)
    );
    for (bound, holds) in [(11, true), (13, false)] {
        let report = run_audit(&encode_bound(12), &encode_bound(bound).formula());
        assert_eq!(report.counterexample.unwrap().holds, holds);
    }
}

#[test]
fn command_reports_counterexamples_undecided_clauses_and_map_errors() {
    let dir = TestDir::new();
    dir.write("p.opb", "+1 ~a +1 b >= 1 ;\n+1 ~b +1 c >= 1 ;\n");
    dir.write("names", "3 a\r\n\n2 not b\n-1 c\n");
    dir.write("good.cnf", "p cnf 3 2\n-3 -2 0\n2 -1 0\n");
    assert!(
        dir.run_ok("audit p.opb --cnf good.cnf --map names")
            .contains("correct, proved")
    );
    dir.write("short.cnf", "p cnf 3 1\n-1 2 0\n");
    let output = dir.run("audit p.opb --cnf short.cnf", 1).stdout;
    assert!(
        output.contains("line 2: at least 1 of {not b, c}") && output.contains("x2=1 x3=0"),
        "{output}"
    );
    dir.write("resolvent.cnf", "p cnf 3 3\n-1 2 0\n-2 3 0\n-1 3 0\n");
    let report = &parse_json_lines(&dir.run("audit p.opb --cnf resolvent.cnf --json", 1).stdout)[0];
    assert!(report["correct"].is_null() && report["groups"]["undecided"] == 1);
    for (map, expected) in [
        ("1 a\n2 b\n", "no line for `c`"),
        (
            "1 a\n1 b\n",
            "line 2 of the map: variable 1 is mapped twice",
        ),
        ("1 a\n2 a\n", "`a` is mapped twice"),
        ("1 d\n", "no variable `d`"),
        ("a 1\n", "expected `VARIABLE NAME`"),
    ] {
        dir.write("names", map);
        dir.assert_rejects("audit p.opb --cnf good.cnf --map names", expected);
    }
}

#[test]
#[ignore = "needs PySAT with its pseudo-Boolean encodings"]
fn peers_pysat_encodings_pass_and_fail_with_a_wrong_bound() {
    const SCRIPT: &str = "
import random
from pysat.card import CardEnc
from pysat.pb import PBEnc
random.seed(1)
literals, weights = [1, -2, 3, 4, -5, 6, 7, 8], [3, 1, 4, 1, 5, 2, 6, 2]
cases = [(CardEnc, kind, 1 if kind in (0, 4, 5) else 3, {}) for kind in range(9)]
cases += [(PBEnc, kind, 11, {'weights': weights}) for kind in (0, 1, 2, 3, 4, 5, 7, 8, 9)]
for index, (encoder, kind, bound, options) in enumerate(cases):
    for method, relation in [('atmost', '<='), ('equals', '=')]:
        cnf = getattr(encoder, method)(literals, bound=bound, encoding=kind, **options)
        random.shuffle(cnf.clauses)
        cnf.to_file(f'{index}{method}.cnf')
        terms = zip(options.get('weights', [1] * 8), literals)
        total = ' '.join(f'+{w} {\"~\" * (l < 0)}x{abs(l)}' for w, l in terms)
        for offset in (-1, 0, 1):
            open(f'{index}{method}{offset}.opb', 'w').write(f'{total} {relation} {bound + offset} ;')
";
    let dir = TestDir::new();
    let mut python = std::process::Command::new("python3");
    assert!(
        python
            .args(["-c", SCRIPT])
            .current_dir(dir.path(""))
            .status()
            .unwrap()
            .success()
    );
    for name in
        (0..18).flat_map(|index| ["atmost", "equals"].map(|method| format!("{index}{method}")))
    {
        for offset in [-1, 0, 1] {
            let command = format!("audit {name}{offset}.opb --cnf {name}.cnf --json");
            let output = dir.run(&command, i32::from(offset != 0)).stdout;
            assert_eq!(
                parse_json_lines(&output)[0]["correct"],
                offset == 0,
                "{command}"
            );
        }
    }
}
