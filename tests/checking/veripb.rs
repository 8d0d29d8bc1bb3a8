//! Tests of VeriPB proofs of CNF formulas, produced by toughnut and by CaDiCaL.

use super::TestDir;

pub fn format_proof(statements: &str, conclusion: &str) -> String {
    format!(
        "pseudo-Boolean proof version 3.0\n{statements}\noutput NONE ;\nconclusion {conclusion} ;\nend pseudo-Boolean proof ;\n"
    )
}

/// Converts RUP-only LRAT with consecutive ids to the format of `cadical --veripb=2` or `=4`.
/// A lemma that is weaker than the resolvent of its hints becomes a `rup` with those hints.
fn convert_to_veripb(formula: &str, lrat: &str, with_hints: bool) -> String {
    let mut text = String::new();
    let clause_lines = formula.lines().filter(|line| !line.starts_with(['c', 'p']));
    let mut clauses = Vec::from_iter(clause_lines.map(|line| Vec::from_iter(line.split(' '))));
    for line in lrat.lines() {
        let tokens = Vec::from_iter(line.split(' '));
        let lists = Vec::from_iter(tokens[1..].split(|&token| token == "0"));
        let format_term =
            |literal: &&str| format!(" 1 {}", format!("x{literal}").replace("x-", "~x"));
        let clause: String = lists[0].iter().map(format_term).collect();
        let is_resolvent = || {
            let get_clause = |id: &&str| &clauses[id.parse::<usize>().unwrap() - 1];
            let mut literals = lists[0].iter();
            literals.all(|literal| lists[1].iter().any(|id| get_clause(id).contains(literal)))
        };
        text += &match (lists[0], lists[1]) {
            (["d", ids @ ..], _) => format!("del id {};\n", ids.join(" ")),
            (_, hints) if with_hints && !is_resolvent() => {
                format!("rup{clause} >= 1 : {};\n", hints.join(" "))
            }
            (_, [rest @ .., last]) if with_hints => {
                let rest: String = rest.iter().rev().map(|id| format!(" {id} + s")).collect();
                format!("pol {last}{rest};\ne{clause} >= 1 : {};\n", tokens[0])
            }
            _ => format!("rup{clause} >= 1;\n"),
        };
        clauses.extend((tokens[1] != "d").then(|| lists[0].to_vec()));
    }
    format_proof(&text, "UNSAT")
}

#[test]
fn the_proofs_of_cadical_are_checked_with_and_without_hints() {
    let dir = TestDir::new();
    dir.write(
        "f.cnf",
        dir.run_ok("gen pigeons:6").replace("c toughnut", "c"),
    );
    dir.run("solve f.cnf -s cadical --proof p.drat", 20);
    dir.run_ok("check f.cnf p.drat --emit p.lrat");
    // Adding a fresh literal to the first pigeon's clause makes the formula satisfiable.
    let formula = dir.read("f.cnf");
    let first_clause = formula
        .lines()
        .find(|line| line.starts_with("1 2 3"))
        .unwrap();
    dir.write(
        "sat.cnf",
        formula.replace(first_clause, &format!("99 {first_clause}")),
    );
    for (with_hints, direction) in [(true, "forward"), (false, "backward")] {
        dir.write(
            "proof",
            convert_to_veripb(&formula, &dir.read("p.lrat"), with_hints),
        );
        let report = dir.run_json("check f.cnf proof");
        assert_eq!(
            [&report["format"], &report["refutes"], &report["direction"]],
            ["pbp", "clauses", direction]
        );
        dir.run_ok("check f.cnf proof --forward");
        dir.run_ok("check f.cnf proof --emit q.lrat");
        dir.run_ok("check f.cnf q.lrat");
        let mixed_proof = dir.read("proof").replace("\nrup >= 1;", "\npbc >= 1;");
        dir.write("mixed.pbp", mixed_proof);
        assert_eq!(dir.run_json("check f.cnf mixed.pbp")["verified"], true);
        for flags in ["", "--forward"] {
            assert_eq!(
                dir.run_check(&format!("check sat.cnf proof --relaxed {flags}")),
                1
            );
        }
    }
}

#[test]
fn written_proofs_with_witnesses_verify() {
    let dir = TestDir::with_fixtures();
    for (spec, solver) in [
        ("mchess:6", "cadical"),
        ("mchess:8", "structural"),
        ("tseitin:12", "structural"),
    ] {
        dir.write(
            "f.cnf",
            dir.run_ok(&format!("gen {spec}"))
                .replace("c toughnut", "c"),
        );
        dir.run(&format!("solve f.cnf -s {solver} --proof p.pbp"), 20);
        dir.run_ok("check f.cnf p.pbp");
    }
    dir.assert_rejects("check cube.cnf cube.drat --emit p.pbp --binary", "binary");
}

#[test]
fn a_rule_that_is_not_checked_is_named_and_gives_no_verdict() {
    let dir = TestDir::with_fixtures();
    dir.assert_rejects(
        "check two.cnf assumed.pbp",
        "line 2: the proof uses an unchecked assumption",
    );
    for (statement, expected) in [
        ("solx x1 x2 ;", "enumeration (`solx`)"),
        ("output DERIVABLE FILE ;", "an output guarantee"),
        ("pol 1 99999999999999999999999999999999999999 * ;", "2^124"),
        ("rup 1 x1 1 >= 1 ;", "found `>=` where a literal"),
        ("pol 1 0 + ;", "found `0`"),
    ] {
        dir.write("p.pbp", format_proof(statement, "UNSAT"));
        dir.assert_rejects("check two.cnf p.pbp", expected);
    }
    dir.write("old.pbp", "pseudo-Boolean proof version 2.0\nrup >= 1 ;\n");
    dir.assert_rejects("check two.cnf old.pbp", "not version 3.0");
}

#[test]
fn statements_may_have_labels_names_comments_and_line_breaks() {
    let dir = TestDir::with_square();
    let text = format_proof(
        "% four; clauses\nf 4;\n@one pol 1 % the first;\n 2 + 2 d;\ne +1 x1 >=1:@one;\n\
         red 1 ~both 1 x1 >= 1 : both 0;red 1 both 1 ~x1 >= 1 : both 1;\n\
         ia 1 ~x1 1 x2 <= 2;pol 3 4 + @one 2 * + ;",
        "UNSAT : -1",
    );
    dir.write("p.pbp", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    dir.run_ok("check square.cnf p.pbp");
    dir.write("p.pbp", text.replace("+1 x1", "+1 x2"));
    let report = dir.run_json("check square.cnf p.pbp");
    assert_eq!(report["rejection"]["line"], 6);
    assert!(
        report["reason"].to_string().contains("`1 x1 >= 1`"),
        "{report}"
    );
}

/// Soft clauses of every length among hard ones, with repeated literals. The optimum is 10.
const MIXED_WCNF: &str =
    "2 -1 3 0\n4 0\nh 1 2 2 0\n3 -1 0\n5 -2 -2 0\nh 4 -4 0\n4 -3 0\n1 0\n7 1 0\n";
/// A WCNF whose hard clauses are unsatisfiable and follow its first soft clauses.
const INFEASIBLE_WCNF: &str = "1 1 2 0\n2 0\nh 3 4 0\nh 3 -4 0\n1 -1 3 0\nh -3 4 0\nh -3 -4 0\n";
/// An OPB file with optimum 5. Auxiliary names must not collide with `x3`, which has index 1.
const NAMED_OPB: &str = "min: 2 x3 3 p[0] 4 x0 ;\n1 x3 1 p[0] 1 x0 = 2 ;\n@any 1 x3 1 x0 >= 1 ;\n";
const INFEASIBLE_OPB: &str = "1 aa 1 x1 1 x5 >= 2 ;\n1 ~aa 1 ~x1 1 ~x5 >= 2 ;\n";

#[test]
fn a_wcnf_file_has_the_ids_and_names_that_veripb_gives_it() {
    let dir = TestDir::new();
    dir.write("f.wcnf", "1 1 2 0\n5 1 0\n2 0\nh 3 0\nh -3 0\n");
    // The first proof uses VeriPB's constraint ids; the second uses the legacy OPB export's ids.
    for statements in [
        "f 3 ; e 1 x1 1 x2 1 ~_b1 >= 1 : 1 ; pol 2 3 + ;",
        "f 4 ; pol 1 2 + ;",
    ] {
        dir.write("p.pbp", format_proof(statements, "BOUNDS INF : -1 INF"));
        assert_eq!(dir.run_json("check f.wcnf p.pbp")["refutes"], "constraints");
    }
    dir.write("f.wcnf", "h 1 2 0\n1 -1 -2 0\n2 -1 0\n3 -2 0\n4 0\n");
    for (solution, bounds, status) in [
        ("x1 ~x2 _b2", "6 6", 0),
        ("x1 ~x2 ~_b2", "6 6", 1),
        ("x1 ~x2 _b2", "2 2", 1),
        ("x1 x2 _b2", "9 9", 1),
    ] {
        dir.write(
            "p.pbp",
            format_proof(
                &format!("soli {solution} ; rup >= 1 ;"),
                &format!("BOUNDS {bounds}"),
            ),
        );
        dir.run("check f.wcnf p.pbp", status);
    }
}

#[test]
fn a_proof_uses_the_names_and_labels_of_an_opb_file() {
    let dir = TestDir::new();
    dir.write("f.opb", NAMED_OPB);
    dir.write(
        "p.pbp",
        format_proof(
            "e 1 x3 1 x0 >= 1 : @any ; e 1 x3 1 x0 1 p[0] >= 2 : 1 ;",
            "NONE",
        ),
    );
    dir.run_ok("check f.opb p.pbp --derivation");
    // The file has no `x1`, although its first variable has the number 1 internally.
    dir.write("p.pbp", format_proof("e 1 x1 1 x2 1 x3 >= 2 : 1 ;", "NONE"));
    dir.run("check f.opb p.pbp --derivation", 1);
    dir.write("p.pbp", format_proof("e 1 p[0] >= 1 : @any ;", "NONE"));
    let output = dir.run("check f.opb p.pbp --derivation", 1).stdout;
    assert!(
        output.contains("constraint 3") && output.contains("1 x0"),
        "{output}"
    );
}

/// Writes each input file and its toughnut proof `p.pbp`, then calls `check` with the directory,
/// the file name and the optimum (`None` if infeasible).
fn for_each_written_proof(check: impl Fn(&TestDir, &str, Option<i64>)) {
    let dir = TestDir::new();
    for (name, content, optimum) in [
        ("f.wcnf", MIXED_WCNF, Some(10)),
        ("f.wcnf", "2 1 100000 0\nh -1 0\n3 -100000 0\n", Some(2)),
        ("f.wcnf", INFEASIBLE_WCNF, None),
        ("f.opb", NAMED_OPB, Some(5)),
        (
            "f.opb",
            "min: 2 x7 3 x100000 4 ;\n1 x7 1 x100000 >= 1 ;\n",
            Some(6),
        ),
        ("f.opb", INFEASIBLE_OPB, None),
    ] {
        dir.write(name, content);
        if optimum.is_none() {
            dir.run(&format!("solve {name} -s cadical --proof p.pbp"), 20);
            check(&dir, name, None);
        }
        if content != INFEASIBLE_OPB {
            dir.run_ok(&format!("optimise {name} --proof p.pbp"));
            check(&dir, name, optimum);
            dir.run_ok(&format!("optimise {name} --proof p.pbp --opb export.opb"));
            check(&dir, "export.opb", optimum);
            dir.run_ok(&format!("check {name} p.pbp"));
        }
    }
}

#[test]
fn a_written_proof_is_about_its_wcnf_or_named_opb_file() {
    for_each_written_proof(|dir, name, optimum| {
        let report = dir.run_json(&format!("check {name} p.pbp"));
        assert_eq!(report["verified"], true, "{report}");
        assert_eq!(report["cost"].as_i64(), optimum);
    });
}

#[test]
#[ignore = "needs veripb"]
fn peers_veripb_accepts_a_proof_about_a_wcnf_or_named_opb_file() {
    for_each_written_proof(|dir, name, optimum| {
        let output = dir.run_checker(&format!("veripb {name} p.pbp"));
        let expected = optimum.map_or("s VERIFIED".to_owned(), |cost| {
            format!("BOUNDS {cost} <= obj <= {cost}")
        });
        assert!(output.contains(&expected), "{name}: {output}");
    });
}
