//! Tests which inputs the OPB, KNF and WCNF readers accept and reject.

use toughnut_cnf::{Input, Model, ReadError};
use toughnut_constraints::{ConstraintSet, ProblemFormat};

fn read_constraints(name: &str, text: &str) -> Result<ConstraintSet, ReadError> {
    ConstraintSet::read(
        Input::from_bytes(name, text),
        ProblemFormat::from_path(name),
    )
}

#[test]
fn each_syntax_of_exactly_one_has_the_expected_solutions_and_costs() {
    let files = [
        (
            "a.opb",
            "min: 2 x1 +3 x2;\n+1 x1 +1 x2 = 1;",
            [Some(2), Some(3)],
        ),
        (
            "a.opb",
            "* note\r\nmax: -2 x1 3 ~x1 ;\r\n1 ~x1 1 ~x2 <= 1 ;\r\n-1*x1\r\n-1*x2>=-1;\r\n",
            [Some(-2), Some(3)],
        ),
        (
            "a.opb",
            "min: 2 x0 3 y[1] -7 ;\n@one 1 x0 1 y[1] = 1 ;",
            [Some(-5), Some(-4)],
        ),
        (
            "a.opb",
            "max: 2 X1 3 X2 1 ;\n-1 X2-1 X1 = -1 ;",
            [Some(3), Some(4)],
        ),
        (
            "a.opb",
            "min: 2 x1-2 3 x4294967297 ;\n1 x1-2 +1 x4294967297 = 1 ;",
            [Some(2), Some(3)],
        ),
        ("a.knf", "p knf 2 2\n1 2 0\nk 1 -1 -2 0\n", [None, None]),
        (
            "a.wcnf",
            "h 1 2 0\nh -1 -2 0\n2 -1 0\n3 1 -2 0\n4 0\n",
            [Some(6), Some(7)],
        ),
        (
            "a.wcnf",
            "p wcnf 2 3 9\n9 1 2 0\n9 -1 -2 0\n8 1 0\n",
            [Some(0), Some(8)],
        ),
    ];
    for (name, text, costs) in files {
        let set = read_constraints(name, text).unwrap();
        let check_values = |values: [bool; 2]| set.check(&Model::from_values(values)).ok();
        assert_eq!(
            [[true, false], [false, true]].map(check_values),
            costs.map(Some),
            "{text}"
        );
        assert_eq!(
            [[true; 2], [false; 2]].map(check_values),
            [None; 2],
            "{text}"
        );
    }
}

#[test]
fn a_parse_error_names_its_line_and_its_cause() {
    let build_opb = |line: &str| {
        (
            "a.opb",
            format!("* note\n1 x1 >= 1 ;\n{line}\n1 x2 >= 1 ;\n"),
        )
    };
    let build_knf = |line: &str| ("a.knf", format!("p knf 2 3\n1 0\n{line}\n2 0\n"));
    let build_wcnf = |line: &str| ("a.wcnf", format!("c note\nh 1 0\n{line}\nh 2 0\n"));
    let cases = [
        (build_opb("1 x1 x2 >= 1 ;"), "products"),
        (build_opb("[3] 1 x1 >= 1 ;"), "WBO"),
        (build_opb("1.5 x1 >= 1 ;"), "an integer"),
        (build_opb("+1.5 x1 >= 1 ;"), "an integer"),
        (build_opb("1 #1 >= 1 ;"), "a variable"),
        (build_opb("1 x1 5 >= 1 ;"), "a variable"),
        (build_opb("@ 1 x1 >= 1 ;"), "a label"),
        (build_opb("1 ab cd >= 1 ;"), "products"),
        (build_opb("1 x1 > 1 ;"), "`>=`"),
        (build_opb("1 x1 >= 1"), "`;`"),
        (
            build_opb(&format!("1 {} >= 1 ;", "y".repeat(5000))),
            "limit",
        ),
        (build_opb("min: 1 x1 ; min: 1 x2 ;"), "second objective"),
        (build_opb("9223372036854775807 x1 2 x2 >= 1 ;"), "2^63"),
        (
            build_opb("340282366920938463463374607431768211456 x1 >= 1 ;"),
            "2^63",
        ),
        (build_knf("g 1 2 1 2 0"), "guarded"),
        (build_knf("k two 1 2 0"), "the bound"),
        (build_knf("k 1 1 2000000000 0"), "limit"),
        (build_knf("k 2 1 0 2 0"), "stray 0"),
        (build_wcnf("1 0 2 0"), "stray 0"),
        (build_wcnf("1 2\n3 1 0"), "does not end with 0"),
        (build_wcnf("-3 1 0"), "a weight"),
        (build_wcnf("0.5 1 0"), "an integer"),
        (build_wcnf("18446744073709551616 1 0"), "2^63"),
    ];
    let failures = Vec::from_iter(cases.iter().filter_map(|((name, text), cause)| {
        let message = read_constraints(name, text)
            .err()
            .map(|error| error.to_string());
        let is_expected = |text: &String| text.contains("line 3") && text.contains(cause);
        (!message.as_ref().is_some_and(is_expected)).then_some((text, message))
    }));
    assert!(failures.is_empty(), "{failures:#?}");
}
