//! Tests that commands use symmetry breaking only when the proof format supports SR.

use crate::support::{TestDir, parse_json_lines, select_columns};

/// Writes the binary-encoded pigeonhole formula with 2^`bit_count` holes.
fn write_binary_pigeons(dir: &TestDir, name: &str, bit_count: i32) {
    let hole_count = 1 << bit_count;
    let mut clauses = Vec::new();
    for (hole, second) in
        (0..hole_count).flat_map(|hole| (0..=hole_count).map(move |second| (hole, second)))
    {
        let exclude_pigeon = |pigeon: i32| {
            let get_literal = |bit| (1 + pigeon * bit_count + bit) * (1 - 2 * (hole >> bit & 1));
            String::from_iter((0..bit_count).map(|bit| format!("{} ", get_literal(bit))))
        };
        clauses.extend(
            (0..second).map(|first| exclude_pigeon(first) + &exclude_pigeon(second) + "0\n"),
        );
    }
    let header = format!("p cnf {} {}\n", bit_count * (hole_count + 1), clauses.len());
    dir.write(name, header + &clauses.concat());
}

#[test]
fn auto_breaks_symmetry_and_info_reports_it() {
    let dir = TestDir::for_solvers();
    write_binary_pigeons(&dir, "f.cnf", 4);
    assert!(dir.run_ok("info f.cnf").contains("17 interchangeable rows"));
    let records = parse_json_lines(&dir.run_ok("certify f.cnf --json"));
    assert_eq!(
        select_columns(&records, &["answered_by", "status", "verified"]),
        ["structural unsat true"]
    );
    dir.run("solve f.cnf --proof p.lsr", 20);
    dir.run("check f.cnf p.lsr", 0);
}

#[test]
fn formats_without_sr_disable_symmetry_breaking() {
    let dir = TestDir::for_solvers();
    write_binary_pigeons(&dir, "f.cnf", 2);
    for name in ["p.drat", "p.lrat", "p.dpr", "p.pbp", "proof"] {
        let output = dir.run(&format!("solve f.cnf -s structural --proof {name}"), 0);
        assert!(output.stdout.contains("DSR or LSR"), "{name}");
        dir.run(&format!("solve f.cnf --proof {name}"), 20);
        dir.run(&format!("check f.cnf {name}"), 0);
    }
    dir.write_program("outside", "echo s VERIFIED");
    dir.run("bench f.cnf -s structural -o own", 0);
    dir.run(
        "bench f.cnf -s structural --checker 'outside {cnf} {proof}' -o other",
        0,
    );
    let statuses =
        ["own", "other"].map(|directory| select_columns(&dir.read_records(directory), &["status"]));
    assert_eq!(statuses, [["solved"], ["unknown"]]);
}

#[test]
fn default_at_most_one_encoding_does_not_hide_symmetry() {
    let dir = TestDir::for_solvers();
    // The join of a 5-cycle and a 4-clique has the chromatic number 3 + 4.
    let cycle = (0..5).map(|vertex| (vertex, (vertex + 1) % 5));
    let edges =
        cycle.chain((5..9).flat_map(|vertex| (0..vertex).map(move |other| (vertex, other))));
    for (colour_count, expected) in [(6, "unsat true"), (7, "sat true")] {
        let mut text = String::new();
        for vertex in 0..9 {
            text.extend((0..colour_count).map(|colour| format!("+1 v{vertex}c{colour} ")));
            text += "= 1 ;\n";
        }
        for (first, second) in edges.clone() {
            text.extend(
                (0..colour_count).map(|c| format!("+1 ~v{first}c{c} +1 ~v{second}c{c} >= 1 ;\n")),
            );
        }
        dir.write("f.opb", text);
        let structure = dir.run_ok("info f.opb");
        assert!(colour_count == 7 || structure.contains("6 interchangeable rows"));
        let records = parse_json_lines(&dir.run_ok("certify f.opb -s structural --forward --json"));
        assert_eq!(
            select_columns(&records, &["status", "verified"]),
            [expected]
        );
    }
}
