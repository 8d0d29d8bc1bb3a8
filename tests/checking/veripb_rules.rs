//! VeriPB's rules for strengthening, deletion and solutions: worked cases, and random steps and
//! corrupt proofs against veripb.

use toughnut::cnf::{Input, Strictness};
use toughnut::encoders::Instance;
use toughnut_checker::check_instance_proof;
use toughnut_common::Random;
use toughnut_verifier::{Options, Verdict};

use super::TestDir;
use super::veripb::format_proof;

const CASE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/veripb");

/// Each case is (formula file, proof name, whether veripb accepts the proof).
const CASES: [(&str, &str, bool); 16] = [
    ("labels.opb", "labels", true),
    ("names.opb", "names", true),
    ("levels.opb", "levels", true),
    ("reified.opb", "reified", true),
    ("solution.opb", "solution", true),
    ("partial.opb", "partial", true),
    ("full2.cnf", "label-equal", true),
    ("full2.cnf", "glued-relation", true),
    ("php4.cnf", "red-permutation", true),
    ("full2.cnf", "wrong-e", false),
    ("full2.cnf", "deld-core", false),
    ("full2.cnf", "deleted-twice", false),
    ("full2.cnf", "wrong-conclusion-hint", false),
    ("full3.cnf", "delc-derived", false),
    ("min.opb", "soli-wrong-cost", false),
    ("min.opb", "upper-loose", false),
];

/// Defines the lexicographic order on two bits, using the auxiliary variable `$le`.
const ORDER: &str = "def_order lex vars left u1 u2; right v1 v2; aux $le; end;
spec red $le ==> 2 v1 1 v2 -2 u1 -1 u2 >= 0 : $le 0; red $le <== 2 v1 1 v2 -2 u1 -1 u2 >= 0 : $le 1; end;
def 1 $le >= 1; end;
transitivity vars fresh_right w1 w2; fresh_aux_1 $second; fresh_aux_2 $third; end;
proof proofgoal #1 pol 1 3 + 6 +; rup >= 1; qed; qed; end;
reflexivity proof qed; end; end;\n";

#[test]
fn the_worked_cases_have_the_verdicts_of_veripb() {
    let dir = TestDir::new();
    for (formula, proof, is_valid) in CASES {
        let arguments =
            format!("check '{CASE_DIRECTORY}/{formula}' '{CASE_DIRECTORY}/{proof}.pbp'");
        dir.run(&arguments, i32::from(!is_valid));
    }
    let report = dir.run_json(&format!(
        "check '{CASE_DIRECTORY}/solution.opb' '{CASE_DIRECTORY}/solution.pbp'"
    ));
    assert!(report["satisfiable"] == true && report["refutes"].is_null());
}

#[test]
#[ignore = "needs veripb"]
fn peers_veripb_has_the_recorded_verdicts() {
    let dir = TestDir::new();
    for (formula, proof, is_valid) in CASES {
        let command = format!("veripb {CASE_DIRECTORY}/{formula} {CASE_DIRECTORY}/{proof}.pbp");
        assert_eq!(dir.try_checker(&command).0, is_valid, "{proof}");
    }
}

#[test]
fn steps_that_would_prove_a_false_claim_are_rejected() {
    let dir = TestDir::new();
    dir.write("f.opb", "1 x1 1 x2 >= 1 ;\n");
    dir.write("min.opb", "min: 1 x1 ;\n1 x1 >= 1 ;\n");
    dir.write("unsat.opb", "1 x1 >= 1 ;\n1 ~x1 >= 1 ;\n");
    let order_prelude = format!("{ORDER}load_order lex x1 x2;");
    for (formula, statements, conclusion, expected) in [
        // The derived copy of the premise is needed once the premise is deleted.
        (
            "min.opb",
            "pol 1; delc 1; dom 1 ~x1 >= 1 : x1 0; rup >= 1;",
            "BOUNDS INF INF",
            "constraint 2",
        ),
        (
            "unsat.opb",
            "del id 1; sol ~x1;",
            "SAT",
            "unchecked deletion",
        ),
        (
            "unsat.opb",
            "rup >= 1; delc 1 : : subproof qed : 3; deld 3; sol ~x1;",
            "SAT",
            "not in the core",
        ),
        (
            "f.opb",
            "pbc >= 1 : subproof proofgoal 1 rup >= 1; qed; qed;",
            "UNSAT",
            "no conflict",
        ),
        (
            "f.opb",
            &format!("{order_prelude} red 1 $le >= 1 : $le 1;"),
            "NONE",
            "auxiliary variable",
        ),
        (
            "f.opb",
            &format!("{order_prelude} pbc >= 1 : subproof scope leq end; qed;"),
            "NONE",
            "a scope requires",
        ),
        (
            "f.opb",
            &ORDER.replace("w1 w2", "v1 v2"),
            "NONE",
            "must be distinct",
        ),
    ] {
        dir.write("p.pbp", format_proof(statements, conclusion));
        let output = dir
            .run(&format!("check {formula} p.pbp --derivation"), 1)
            .stdout;
        assert!(output.contains(expected), "{statements}\n{output}");
    }
}

#[test]
fn a_solution_of_an_encoding_or_of_a_truncated_file_is_not_verified() {
    let dir = TestDir::new();
    dir.write("f.opb", "min: 1 x1 ;\n1 x1 1 x2 1 x3 >= 3 ;\n");
    dir.write("p.pbp", format_proof("f 3; sol x1 x2 x3;", "SAT"));
    dir.run("check f.opb p.pbp", 1);
    dir.write("f.opb", "* #variable= 1 #constraint= 2\n1 x1 >= 1 ;\n");
    dir.write("p.pbp", format_proof("", "SAT : x1"));
    dir.assert_rejects("check f.opb p.pbp", "may be truncated");
}

struct Generator(Random);

impl Generator {
    fn choose_token<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.next_below(choices.len())]
    }

    fn draw_literal(&mut self) -> String {
        format!(
            "{}x{}",
            self.choose_token(&["", "~"]),
            1 + self.0.next_below(5)
        )
    }

    fn draw_terms(&mut self, weights: &[&str]) -> String {
        let term_count = 1 + self.0.next_below(3);
        String::from_iter(
            (0..term_count)
                .map(|_| format!("{} {} ", self.choose_token(weights), self.draw_literal())),
        )
    }

    fn draw_constraint(&mut self) -> String {
        match self.0.next_below(3) {
            0 => format!(
                "{}>= {}",
                self.draw_terms(&["1", "2", "3"]),
                self.choose_token(&["1", "2"])
            ),
            _ => format!("{}>= 1", self.draw_terms(&["1"])),
        }
    }

    fn draw_witness(&mut self) -> String {
        let [first, second] = [(); 2].map(|()| self.draw_literal().replace('~', ""));
        match self.0.next_below(4) {
            0 => format!("{first} {second} {second} {first}"),
            1 => format!("{first} -> {} {second} 0", self.draw_literal()),
            _ => format!("{first} {}", self.choose_token(&["0", "1"])),
        }
    }

    /// Returns a possibly invalid statement. `existing` is a previously added constraint.
    fn draw_statement(&mut self, existing: &str, lemma: &str) -> String {
        let [a, b] = [(); 2].map(|()| {
            format!(
                "{}{}",
                self.choose_token(&["", "-"]),
                1 + self.0.next_below(5)
            )
        });
        let (witness, literal) = (self.draw_witness(), self.draw_literal());
        let (terms, number) = (
            self.draw_terms(&["1", "-1"]),
            self.choose_token(&["1", "2", "3"]),
        );
        let goal = "rup >= 1; qed; end;";
        match self.0.next_below(26) {
            0..=2 => format!("red {lemma} : {witness};"),
            3..=4 => format!("dom {lemma} : {witness};"),
            5 => format!(
                "dom {lemma} : {witness} : subproof scope leq proofgoal #1 {goal} scope geq proofgoal #2 {goal} qed;"
            ),
            6 => format!(
                "red {lemma} : {witness} : subproof scope leq proofgoal #{number} {goal} qed;"
            ),
            7 => format!(
                "red {lemma} : {witness} : subproof proofgoal {a} pol -1 {b} +; rup >= 1; qed : -1; qed;"
            ),
            8 => format!("pbc {lemma} : subproof pol -1 {a} +; qed;"),
            9 => format!("rup {lemma};"),
            10 => format!(
                "rup {literal} {} {lemma} : {a} {b};",
                self.choose_token(&["==>", "<=="])
            ),
            11 => format!(
                "pol {a} {b} + {number} {};",
                self.choose_token(&["c", "m", "n", "-", "d"])
            ),
            12 => format!(
                "pol {a} {number} {} s;",
                self.choose_token(&["c", "m", "n", "-", "*"])
            ),
            13 => format!(
                "{} {a};",
                self.choose_token(&["del id", "delc", "deld", "core id"])
            ),
            14 => format!("delc {a} : {witness};"),
            15 => format!(
                "delc {a} : {} : subproof rup {lemma}; qed;",
                self.choose_token(&["", &witness])
            ),
            16 => format!(
                "{} {existing};",
                self.choose_token(&["del spec", "is_deleted", "e", "pbc"])
            ),
            17 => format!("ia {};", self.choose_token(&[existing, lemma])),
            18 => format!("{} range {a} {b};", self.choose_token(&["del", "core"])),
            19 => format!(
                "{} {};",
                self.choose_token(&["setlvl", "setlvl", "wiplvl"]),
                self.choose_token(&["0", "1"])
            ),
            20 => format!(
                "strengthening_to_core {};",
                self.choose_token(&["on", "off", "off"])
            ),
            21 => format!("obju diff {terms}{};", self.choose_token(&["", "1", "-1"])),
            22 => format!(
                "{} {};",
                self.choose_token(&["sol", "soli"]),
                [(); 4].map(|()| self.draw_literal()).join(" ")
            ),
            23 => format!("load_order lex {literal} {};", self.draw_literal()),
            24 => format!("@last pol {a}; e {existing} : @last;"),
            _ => format!("f {};", 2 + self.0.next_below(5)),
        }
    }
}

/// Builds proofs from the statements that toughnut accepts. veripb must accept each proof, and
/// reject the statements that toughnut rejects.
#[test]
#[ignore = "needs veripb"]
fn peers_veripb_agrees_on_random_strengthening_and_deletion() {
    let seed_count = std::env::var("TOUGHNUT_SEEDS").map_or(100, |count| count.parse().unwrap());
    let (dir, mut options, mut disagreements) = (TestDir::new(), Options::default(), Vec::new());
    (options.derivation, options.threads) = (true, 1.try_into().ok());
    for seed in 0..seed_count {
        let mut generator = Generator(Random::new(seed, "strengthening"));
        let mut constraints = Vec::from_iter((0..4).map(|_| generator.draw_constraint()));
        let objective = format!("min: {};\n", generator.draw_terms(&["1", "2"]));
        let formula = format!(
            "{}{} ;\n",
            ["", &objective][seed as usize % 2],
            constraints.join(" ;\n")
        );
        dir.write("f.opb", &formula);
        let instance = Instance::load(dir.path("f.opb"), Strictness::Strict).unwrap();
        let mut valid_prefix = ORDER.to_owned();
        for round in 0..50 {
            let (lemma, index) = (
                generator.draw_constraint(),
                generator.0.next_below(constraints.len()),
            );
            let statement = generator.draw_statement(&constraints[index], &lemma);
            let proof = format_proof(&format!("{valid_prefix}{statement}"), "NONE");
            let report = check_instance_proof(
                &instance,
                Input::from_bytes("p.pbp", proof.clone()),
                &options,
            );
            let verdict = report.unwrap().verdict;
            let is_valid = !matches!(verdict, Verdict::Rejected(_));
            if is_valid || round % 2 == 0 {
                dir.write("p.pbp", proof);
                let (is_accepted, output) = dir.try_checker("veripb f.opb p.pbp");
                // veripb omits these goals after an unchecked deletion, which is unsound.
                let is_stricter = statement.starts_with("dom")
                    && output.contains("unchecked deletion")
                    && verdict.to_string().contains("goal for constraint");
                if is_accepted != is_valid && !is_stricter {
                    let steps = &valid_prefix[ORDER.len()..];
                    disagreements.push(format!("{formula}{steps}{statement}\n{verdict}\n{output}"));
                    break;
                }
            }
            if is_valid {
                constraints.extend(statement.contains(&lemma).then_some(lemma));
                valid_prefix += &(statement + "\n");
            }
            if verdict == Verdict::Verified {
                break;
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

/// Deletes a line or a token of the proof, or changes a sign, a number or a name.
pub fn mutate_proof(proof: &str, random: &mut Random) -> String {
    let mut lines = Vec::from_iter(proof.lines().map(str::to_owned));
    let line_index = 1 + random.next_below(lines.len() - 2);
    let spaced_line = lines[line_index].replace(';', " ;");
    let mut tokens = Vec::from_iter(spaced_line.split(' ').map(str::to_owned));
    let [index, other_index] = [(); 2].map(|()| random.next_below(tokens.len()));
    let token = &tokens[index];
    tokens[index] = match (
        random.next_below(8),
        token.parse::<i64>(),
        token.strip_prefix('~'),
    ) {
        (0, ..) => String::new(),
        (1, ..) => tokens[other_index].clone(),
        (_, Ok(number), _) => (number + [-1, 1][random.next_below(2)]).to_string(),
        (.., Some(variable)) => variable.to_owned(),
        _ => format!("~{token}"),
    };
    lines[line_index] = match random.next_below(10) {
        0 => String::new(),
        1 => lines[line_index].repeat(2),
        _ => tokens.join(" "),
    };
    lines.join("\n") + "\n"
}
