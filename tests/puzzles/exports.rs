//! Domino regions in TPTP, PDDL, SDPA and Coq, and the programs that read them.

use std::process::{Command, Stdio};

use toughnut::encoders::Manifest;
use toughnut::puzzles::{Solution, Spec, Square};

use super::TestDir;
use crate::support::wait_for_output;

/// Each entry is (file extension, `--format` value, program that reads the format).
const FORMATS: [(&str, &str, &str); 4] = [
    ("p", "tptp", "eprover"),
    ("pddl", "pddl", "pyperplan"),
    ("dat-s", "sdpa", "csdp"),
    ("v", "coq", "coqc"),
];

/// A board file name with characters that would terminate a comment or start a string literal.
const SPECIAL_FILE_NAME: &str = "a*) \"é(* %.txt";

#[test]
fn the_extension_or_flag_selects_the_format_and_a_comment_names_the_reader() {
    let dir = TestDir::new();
    for (extension, format, reader) in FORMATS {
        dir.run_ok(&format!("gen mchess:4 -o a.{extension}"));
        dir.run_ok(&format!("gen mchess:4 --format {format} -o {format}/"));
        let text = dir.read(&format!("a.{extension}"));
        assert!(text.contains(reader), "{text}");
        let stem = if format == "coq" {
            "mchess_4"
        } else {
            "mchess-4"
        };
        assert_eq!(text, dir.read(&format!("{format}/{stem}.{extension}")));
        let manifest = Manifest::parse(&dir.read(&format!("{format}/manifest.json"))).unwrap();
        assert_eq!(manifest.instances[0].expected.unwrap().to_string(), "unsat");
    }
    dir.run_ok("gen mchess:4 -o b.1.pddl.gz");
    for domain in ["b.1-domain.pddl", "pddl/mchess-4-domain.pddl"] {
        assert_eq!(dir.read(domain), dir.read("a-domain.pddl"));
    }
    dir.run_ok("gen mchess:4 -o a.coq");
    assert!(dir.read("a.coq").contains("p cnf "));
}

#[test]
fn exports_require_a_plain_domino_region() {
    let dir = TestDir::new();
    dir.write("a-domain.pddl", "..\n");
    for (arguments, expected_message) in [
        ("coins:3 -o a.p", "only domino tilings"),
        ("domino:4,tatami=yes -o a.pddl", "only domino tilings"),
        ("mchess:4,amo=ladder -o a.dat-s", "amo= does not apply"),
        ("mchess:4,shuffle=1 -o a.v", "shuffle= does not apply"),
        ("mchess:4 --names -o a.p", "no numbered variables"),
        ("mchess:4 --partial -o a.v", "no objective"),
        ("mchess:4 --format pddl", "two files"),
        ("mchess:4 --format pddl -o /dev/null", "two files"),
        ("domino:file=a-domain.pddl -o a.pddl", "a-domain.pddl"),
        (
            "domino:3x3,wrap=cylinder,remove=a2+b2+c2 -o a.v",
            "Tutte's condition",
        ),
    ] {
        dir.assert_rejects(&format!("gen {arguments}"), expected_message);
    }
    assert_eq!(dir.list_files(""), ["a-domain.pddl"]);
    assert_eq!(dir.read("a-domain.pddl"), "..\n");
}

#[test]
fn file_names_are_escaped_in_comments() {
    let dir = TestDir::new();
    dir.write(SPECIAL_FILE_NAME, "..\n");
    dir.run_ok(&format!("gen 'domino:file={SPECIAL_FILE_NAME}' -o a.v"));
    assert_eq!(
        dir.read("a.v").lines().next().unwrap(),
        "(* toughnut spec domino:file=a%2A) %22%C3%A9(%2A %25.txt *)"
    );
    dir.run_ok(&format!("gen 'domino:file={SPECIAL_FILE_NAME}' -o a.pddl"));
    dir.write("plan", "(lay r1c1 r1c2)\n");
    dir.run_ok("check a.pddl --model plan");
}

#[test]
fn planner_output_is_parsed_and_verified_as_a_tiling() {
    let dir = TestDir::new();
    dir.run_ok("gen domino:2x2 -o a.pddl");
    for plan in [
        "(lay r1c1 r1c2)\n(lay r2c1 r2c2)\n; cost = 2 (unit cost)\n",
        "\u{feff}0.000: ( LAY R1C1 R2C1 ) [1.000]\r\n\r\n1.000: (LAY R1C2 R2C2) [1.000]",
        "step    0: LAY R1C1 R1C2\r        1: LAY R2C1 R2C2\r",
    ] {
        dir.write("plan", plan);
        for instance in ["a.pddl", "domino:2x2"] {
            let text = dir.run_ok(&format!("check {instance} --model plan"));
            assert!(text.contains("the plan solves the puzzle"), "{text}");
        }
    }
    for (second_step, status, expected_message) in [
        ("", 1, "r2c1 is not covered"),
        ("(lay r1c2 r2c2)", 1, "r1c2 is covered twice"),
        ("(lay r2c2 r2c3)", 1, "r2c3 is not a square"),
        ("(lay r2c1 r0c2)", 2, "line 2: `r0c2` is not a square"),
        ("(lay r2c1)", 2, "line 2: `(lay r2c1)` is not a step"),
    ] {
        dir.write("plan", format!("(lay r1c1 r1c2)\n{second_step}"));
        let output = dir.run("check a.pddl --model plan", status);
        let text = output.stdout + &output.stderr;
        assert!(text.contains(expected_message), "{text}");
    }
    dir.assert_rejects("check coins:2 --model plan", "only a domino region");
    let edited_text = dir.read("a.pddl").replace("(covered r1c1)", "");
    dir.write("a.pddl", edited_text);
    dir.assert_rejects("check a.pddl --model plan", "the constraints differ");
}

/// Whether X = xxᵀ satisfies every equation of an SDPA file with non-negative slack variables.
/// Bit v of `vector` is entry v + 1 of x.
fn is_feasible(lines: &[Vec<f64>], vector: u32) -> bool {
    let mut residuals = lines[3].clone();
    assert_eq!(lines[0], [residuals.len() as f64]);
    let mut has_slack = vec![false; residuals.len()];
    for line in &lines[4..] {
        let [equation, block, row, col, value] = line[..] else {
            panic!("{line:?} is no entry");
        };
        let get_entry = |index: f64| f64::from(vector >> (index as u32 - 1) & 1);
        let multiplicity = if row == col { 1.0 } else { 2.0 };
        match block {
            1.0 => {
                residuals[equation as usize - 1] -=
                    multiplicity * value * get_entry(row) * get_entry(col)
            }
            _ => has_slack[equation as usize - 1] = value < 0.0,
        }
    }
    let mut equations = residuals.into_iter().zip(has_slack);
    equations.all(|(residual, has_slack)| residual == 0.0 || has_slack && residual < 0.0)
}

#[test]
fn the_relaxation_s_points_of_rank_one_are_the_tilings() {
    let dir = TestDir::new();
    for (spec, tiling_count) in [
        ("domino:2x4", 5),
        ("domino:2x3,wrap=cylinder", 4),
        ("domino:4x3,wrap=cylinder,remove=b1+b2+b3+b4+a2+c2", 2),
        ("domino:3x4,wrap=torus,remove=a2+b2+c2+d2+b1+b3", 3),
        ("domino:3x3,remove=b2", 2),
        ("mchess:3", 0),
    ] {
        let text = dir.run_ok(&format!("gen {spec} --format sdpa --names"));
        let puzzle = spec.parse::<Spec>().unwrap().puzzle();
        let parse_squares = |line: &str| -> Vec<Square> {
            let squares = puzzle.board().unwrap().squares();
            squares.filter(|s| line.contains(&s.to_string())).collect()
        };
        let names = text.lines().filter(|line| line.starts_with("* var "));
        let placements: Vec<_> = names.map(parse_squares).collect();
        let body = text.lines().filter(|line| !line.starts_with('*'));
        let lines: Vec<Vec<f64>> = body
            .map(|line| {
                line.split(' ')
                    .map(|token| token.parse().unwrap())
                    .collect()
            })
            .collect();
        let mut actual_count = 0;
        for mask in 0..1 << placements.len() {
            let indices = (0..placements.len()).filter(|index| mask >> index & 1 == 1);
            let tiling = Solution::Tiling(indices.map(|index| placements[index].clone()).collect());
            let is_tiling = puzzle.validate(&tiling).is_ok();
            assert_eq!(is_feasible(&lines, 2 * mask + 1), is_tiling, "{spec}");
            actual_count += usize::from(is_tiling);
        }
        assert_eq!(actual_count, tiling_count, "{spec}");
    }
}

/// A sample of seeded regions with periodic boundaries, both tileable and untileable.
fn sample_periodic_regions() -> impl Iterator<Item = Spec> {
    let specs = ["3x4", "4x3", "3x5", "5x3"].into_iter().flat_map(|size| {
        let hole_count = if size.contains('4') { 4 } else { 7 };
        Spec::expand(&format!(
            "domino:{size},wrap=cylinder+torus,holes={hole_count},seed=1..40"
        ))
        .unwrap()
    });
    let (tileable_specs, untileable_specs): (Vec<_>, Vec<_>) = specs.partition(has_tiling);
    let needs_wrap = |spec: &Spec| !has_tiling(&spec.with_keys("wrap=none").unwrap()[0]);
    let wrapped_specs = tileable_specs.into_iter().filter(needs_wrap).step_by(6);
    wrapped_specs.chain(untileable_specs.into_iter().step_by(20))
}

fn has_tiling(spec: &Spec) -> bool {
    spec.puzzle().count(|| false).unwrap().solutions != 0_u8.into()
}

/// Exports small regions and runs `reader` on each file. `verify` receives the directory, whether
/// the region is tileable, and the program's stdout and stderr.
fn run_prover(extension: &str, reader: &[&str], verify: impl Fn(&TestDir, bool, &str) -> bool) {
    let file_spec = format!("'domino:file={SPECIAL_FILE_NAME}'");
    let fixed_specs = [
        "mchess:4",
        "domino:4x4",
        "mchess:3x4",
        "mchess:4x2",
        "domino:3x3,remove=a2",
        // This region has equal colour counts, but an isolated corner square.
        "domino:3x4,remove=a2+b1+d1+c2",
        // The next two regions are tileable only across the periodic boundary.
        "domino:1x4,wrap=cylinder,remove=b1+c1",
        "domino:3x1,wrap=torus,remove=a2",
        "domino:1x3,wrap=cylinder",
        // The shorter side is periodic.
        "domino:4x3,wrap=cylinder,remove=b1+b2+b3+b4+a2+c2",
        "domino:3x4,wrap=torus,remove=a2+b2+c2+d2+b1+b3",
        &file_spec,
    ];
    // With an odd period, Coq's colouring and the relaxation may fail to refute a region.
    let is_decided = |spec: &Spec| {
        let is_chequered = spec.puzzle().board().unwrap().is_chequered();
        matches!(extension, "p" | "pddl") || is_chequered || has_tiling(spec)
    };
    let periodic_specs = sample_periodic_regions()
        .filter(is_decided)
        .map(|spec| spec.to_string());
    for spec in fixed_specs
        .map(str::to_owned)
        .into_iter()
        .chain(periodic_specs)
    {
        let (dir, file) = (TestDir::new(), format!("board.{extension}"));
        dir.write(SPECIAL_FILE_NAME, "..\n");
        dir.run_ok(&format!("gen {spec} -o {file}"));
        let is_tileable = !dir
            .run_ok(&format!("count {spec}"))
            .ends_with(": 0 solutions\n");
        let mut command = Command::new(reader[0]);
        command
            .args(&reader[1..])
            .arg(file)
            .current_dir(dir.path(""));
        let child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let output = wait_for_output(child.expect(reader[0]));
        let output = output.stdout + &output.stderr;
        assert!(verify(&dir, is_tileable, &output), "{spec}\n{output}");
    }
}

#[test]
#[ignore = "needs SPASS and E"]
fn first_order_provers_decide_mccarthy_s_axioms() {
    let spass = ["SPASS", "-TPTP", "-PGiven=0", "-TimeLimit=60"];
    run_prover("p", &spass, |_, is_tileable, output| match is_tileable {
        true => output.contains("Completion found"),
        false => output.contains("Proof found"),
    });
    let eprover = ["eprover", "--auto", "--silent", "--cpu-limit=60"];
    run_prover("p", &eprover, |_, is_tileable, output| match is_tileable {
        true => output.contains("SZS status Satisfiable"),
        false => output.contains("SZS status Unsatisfiable"),
    });
}

#[test]
#[ignore = "needs pyperplan"]
fn pyperplan_finds_a_plan_exactly_where_there_is_a_tiling() {
    let planner = ["pyperplan", "board-domain.pddl"];
    run_prover(
        "pddl",
        &planner,
        |dir, is_tileable, output| match is_tileable {
            true => {
                dir.capture_output("check board.pddl --model board.pddl.soln")
                    .status
                    == 0
            }
            false => output.contains("No solution could be found"),
        },
    );
}

#[test]
#[ignore = "needs CSDP"]
fn csdp_decides_the_relaxation() {
    run_prover(
        "dat-s",
        &["csdp"],
        |_, is_tileable, output| match is_tileable {
            true => output.contains("Success: SDP solved"),
            false => output.contains("SDP is primal infeasible"),
        },
    );
}

#[test]
#[ignore = "needs Coq"]
fn coq_accepts_the_theorem_with_no_assumption() {
    run_prover("v", &["coqc"], |dir, is_tileable, output| {
        let theorem = match is_tileable {
            true => "Theorem tiling : tiled board.",
            false => "Theorem no_tiling : ~ tiled board.",
        };
        dir.read("board.v").contains(theorem) && output == "Closed under the global context\n"
    });
}
