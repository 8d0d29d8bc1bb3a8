//! Tests of `solve`, `check` and `convert` on OPB, KNF and WCNF files.

use crate::support::{TestDir, parse_json_lines};

/// Each case is (file name, content, expected output). The only solution is x1, not x2, x3, x4.
const FILES: [(&str, &str, &str); 3] = [
    (
        "a.opb",
        "max: 5 x1 2 x2 ;\n2 x1 3 x2 4 x3 8 x4 = 14 ;\n",
        "o 5\ns SATISFIABLE\nv x1 -x2 x3 x4\n",
    ),
    (
        "a.knf",
        "p knf 4 2\nk 3 1 2 3 4 0\nk 2 -2 -1 3 0\n-2 0\n",
        "s SATISFIABLE\nv 1 -2 3 4 0\n",
    ),
    (
        "a.wcnf",
        "h 1 0\nh -2 0\nh 3 0\nh 4 0\n7 2 -3 0\n2 1 2 0\n",
        "o 7\ns SATISFIABLE\nv 1011\n",
    ),
];

#[test]
fn a_model_is_printed_in_the_convention_of_its_file_and_can_be_checked() {
    let dir = TestDir::new();
    for (name, text, answer) in FILES {
        dir.write(name, text);
        for instance in [
            name.to_owned(),
            format!("constraints:file={name},shuffle=1"),
        ] {
            let stdout = dir.run(&format!("solve {instance}"), 10).stdout;
            assert!(stdout.ends_with(answer), "{instance}: {stdout}");
            dir.write("answer", stdout);
            dir.run_ok(&format!("check {instance} --model answer"));
        }
    }
}

#[test]
fn a_converted_file_keeps_its_solution() {
    let dir = TestDir::new();
    for (name, text, _) in FILES {
        dir.write(name, text);
        for extension in ["cnf", "opb", "knf.gz"] {
            let warnings = dir
                .run(&format!("convert {name} {name}.{extension}"), 0)
                .stderr;
            assert_eq!(
                warnings.contains("omitted"),
                name != "a.knf" && extension != "opb"
            );
            let stdout = dir
                .run(&format!("solve {name}.{extension} --json"), 10)
                .stdout;
            assert!(stdout.contains("[1,-2,3,4"), "{name}.{extension}: {stdout}");
        }
    }
    assert_eq!(dir.read("a.opb.opb"), FILES[0].1);
    dir.assert_rejects("convert a.knf b.wcnf", "needs an objective");
    dir.assert_rejects("convert a.opb b.drat", "another format");
}

#[test]
fn a_report_mentions_xor_expansion_only_for_xor_inputs() {
    let dir = TestDir::new();
    dir.write("a.opb", FILES[0].1);
    dir.write("x.cnf", "p cnf 2 1\nx 1 2 0\n");
    for (name, has_xors) in [("a.opb", false), ("x.cnf", true)] {
        let command_line = format!("bench constraints:file={name} -s cadical -o {name}-runs");
        assert_eq!(dir.run(&command_line, 0).stdout.contains("XOR"), has_xors);
    }
}

#[test]
fn answers_use_the_variables_of_the_file() {
    let dir = TestDir::new();
    for (name, text, answer) in [
        (
            "zero.opb",
            "min: +2 x0 +1 x1 ;\n+1 x0 +1 x1 >= 1 ;\n",
            "o 1\ns OPTIMUM FOUND\nv x1 -x0\n",
        ),
        (
            "names.opb",
            "min: 2 p[a] 3 p[b] 5 ;\n@one 1 p[a] 1 p[b] >= 1 ;\n",
            "o 7\ns OPTIMUM FOUND\nv p[a] -p[b]\n",
        ),
        (
            "sparse.opb",
            "min: +1 x90000000 ;\n+1 x7 >= 1 ;\n",
            "o 0\ns OPTIMUM FOUND\nv x7 -x90000000\n",
        ),
        (
            "heavy.wcnf",
            "9223372036854775807 1 0\n9223372036854775806 -1 0\n",
            "o 9223372036854775806\ns OPTIMUM FOUND\nv 1\n",
        ),
    ] {
        dir.write(name, text);
        let stdout = dir.run_ok(&format!("optimise {name}"));
        assert!(stdout.ends_with(answer), "{stdout}");
        dir.write("answer", stdout);
        dir.run_ok(&format!("check {name} --model answer"));
    }
    let record = &parse_json_lines(&dir.run_ok("optimise sparse.opb --json"))[0];
    assert_eq!(record["model"], serde_json::json!([7, -90000000]));
    dir.write("answer", "SAT\n-1 7 0\n");
    dir.run_ok("check sparse.opb --model answer");
    dir.write("answer", "v x1 -x7\n");
    dir.run("check sparse.opb --model answer", 1);
}

#[test]
fn a_string_of_bits_may_span_lines() {
    let dir = TestDir::new();
    dir.write("a.wcnf", FILES[2].1);
    dir.write("answer", "o 7\ns OPTIMUM FOUND\nv 10\nv 11\n");
    dir.run_ok("check a.wcnf --model answer");
}

#[test]
fn an_empty_file_is_rejected_in_any_compression() {
    let dir = TestDir::new();
    for format in ["opb", "knf", "wcnf"] {
        for compression in ["", ".gz", ".bz2", ".xz", ".zst"] {
            let name = format!("empty.{format}{compression}");
            dir.write(&name, "");
            dir.assert_rejects(&format!("solve {name}"), "the file ends");
        }
    }
}

#[test]
fn content_identifies_the_format_where_the_extension_does_not() {
    let dir = TestDir::new();
    for (name, text, answer) in FILES {
        dir.write("problem.txt", text);
        let stdout = dir.run("solve problem.txt", 10).stdout;
        assert!(stdout.ends_with(answer), "{name}: {stdout}");
        dir.write("answer", answer);
        let run_on_stdin = |command_line| {
            dir.build_assert_command(command_line)
                .write_stdin(text)
                .output()
                .unwrap()
        };
        assert!(
            run_on_stdin("solve -").stdout.ends_with(answer.as_bytes()),
            "{name}"
        );
        assert_eq!(run_on_stdin("optimise -").status.success(), name != "a.knf");
        assert!(
            run_on_stdin("check - --model answer").status.success(),
            "{name}"
        );
    }
}

#[test]
fn knf_output_repeats_no_variable_in_a_constraint() {
    let dir = TestDir::new();
    dir.write(
        "a.opb",
        "+1 x1 +1 x1 +1 x2 >= 2 ;\n+1 x2 +1 ~x2 +1 x3 >= 2 ;\n",
    );
    let knf = dir.run_ok("gen a.opb --format knf");
    assert!(knf.ends_with("p knf 3 2\n1 0\n3 0\n"), "{knf}");
}

/// The expected hashes follow the reference implementation, gbdc's `GBDHash.h`.
#[test]
fn info_gives_the_gbd_hash_of_the_file() {
    let dir = TestDir::new();
    for (name, text, hash) in [
        (
            "a.opb",
            "min: +1 x1 -2 ~x2 ;\n+1 x1 +1 x2 >= 1 ;\n-1 ~x1 = -1;\n",
            "25d375602872ad28f127a9351e54408c",
        ),
        (
            "new.wcnf",
            "h 1 2 0\nh 3 0\n4 -1 0\nh -2 0\n",
            "53463c1295064b7405d5278d3647bef6",
        ),
        (
            "old.wcnf",
            "p wcnf 3 3 9\n9 1 2 0\n9 3 0\n4 -1 0\n",
            "b7a255c84e31786748b767333b02a24b",
        ),
    ] {
        dir.write(name, text);
        let record = &parse_json_lines(&dir.run_ok(&format!("info {name} --json")))[0];
        assert_eq!(record["gbd_hash"], hash, "{name}");
    }
}

#[test]
fn info_gives_the_size_with_xor_rows_expanded() {
    let dir = TestDir::new();
    dir.write("x.cnf", "p cnf 3 2\n1 2 0\nx 1 2 3 0\n");
    let record = &parse_json_lines(&dir.run_ok("info x.cnf --json"))[0];
    assert_eq!(
        record["expanded"],
        serde_json::json!({ "variables": 3, "clauses": 5, "literals": 14 })
    );
}
