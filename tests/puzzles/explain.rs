use serde_json::Value;

use super::TestDir;

const SOLVABLE_SPECS: [&str; 12] = [
    "coins:1x1",
    "coins:8x13",
    "coins:7x3,odd=either,at-least=9",
    "mchess:8x9",
    "domino:2x1",
    "domino:5x5,wrap=torus,remove=a1",
    "domino:7x7,wrap=torus,holes=9,seed=4",
    "tile:8x8,piece=L3,remove=c6",
    "tile:4x3,piece=I4",
    "tile:30x30x2,piece=1x1x30",
    "tour:1x5",
    "tour:12x12,from=a1,to=l1",
];

#[test]
fn check_accepts_the_output_of_explain() {
    let dir = TestDir::new();
    for spec in SOLVABLE_SPECS {
        dir.write("whole.txt", dir.run_ok(&format!("explain {spec}")));
        let json: Value =
            serde_json::from_str(&dir.run_ok(&format!("explain {spec} --json"))).unwrap();
        assert_eq!(json["status"], "sat", "{spec}");
        dir.write("board.txt", json["board"].as_str().unwrap());
        for file in ["whole.txt", "board.txt"] {
            assert!(
                dir.run_ok(&format!("check {spec} --solution {file}"))
                    .contains("s VERIFIED")
            );
        }
    }
}

#[test]
fn json_has_a_line_for_each_instance() {
    let lines = TestDir::new().run_ok("explain --json mchess:4x4..5 tile:4x6,piece=T4");
    let parse_fields = |line| {
        ["instance", "status", "argument"]
            .map(|key| serde_json::from_str::<Value>(line).unwrap()[key].clone())
    };
    let expected = [
        ["mchess:4", "unsat", "colour"],
        ["mchess:4x5", "sat", "matching"],
        ["tile:4x6,piece=T4", "unknown", "none"],
    ];
    assert_eq!(
        lines.lines().map(parse_fields).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn a_hall_set_is_drawn_with_its_neighbours() {
    let dir = TestDir::new();
    let text = dir.run_ok("explain domino:3x6,remove=r2c1+r2c3+r1c4+r2c2+r3c3+r2c6");
    assert!(text.contains("* + * X . .\nX X X . . X\n"), "{text}");
    assert!(
        text.contains("A largest partial tiling has 5 dominoes"),
        "{text}"
    );
}

#[test]
fn colour_is_off_for_pipes_and_no_color_takes_precedence() {
    let dir = TestDir::new();
    let has_colour = |variables: &[(&str, &str)]| {
        let output = dir
            .build_assert_command("explain coins:3x4")
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        output.stdout.contains(&0x1b)
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_huge_board_is_summarised_unless_it_is_asked_for() {
    let dir = TestDir::new();
    let summary = dir.run_ok("explain coins:300x400");
    assert!(summary.contains("too large to draw") && summary.len() < 2000);
    dir.write("full.txt", dir.run_ok("explain coins:300x400 --full"));
    assert!(
        dir.run_ok("check coins:300x400 --solution full.txt")
            .contains("s VERIFIED")
    );
}

#[test]
fn svg_shows_each_coin_and_each_step() {
    let dir = TestDir::new();
    let render_svg = |arguments: &str| {
        dir.run_ok(&format!("explain {arguments} --svg picture.svg"));
        let picture = dir.read("picture.svg");
        assert!(
            svg::read(&picture)
                .unwrap()
                .all(|event| !matches!(event, svg::parser::Event::Error(_)))
        );
        picture
    };
    // Each coin is drawn as two SVG arcs.
    assert_eq!(render_svg("coins:3x8").matches("a10,10,").count(), 2 * 6);
    assert_eq!(
        render_svg("tour:4x5").matches("a11.5,11.5,").count(),
        2 * 20
    );
    // The closed walk through 64 squares is drawn as 64 line segments.
    assert_eq!(
        render_svg("domino:8,remove=c3+f5 --argument gomory")
            .matches(" L")
            .count(),
        64 + 2 * 2
    );
    assert!(render_svg("tile:6x6x6,piece=1x2x4").contains("layer 6"));
}

#[test]
fn invalid_arguments_are_rejected() {
    let dir = TestDir::new();
    dir.write("board.txt", "..");
    for (command_line, message) in [
        ("explain domino:8,remove=z9", "off the 8x8 board"),
        ("explain coins:8,odds=red", "did you mean `odd`?"),
        ("explain mchess:8 --argument gomory", "does not apply"),
        ("explain domino:8 --argument hall", "has a tiling"),
        (
            "explain domino:5,wrap=torus --argument boundary",
            "not bipartite",
        ),
        (
            "explain coins:8 --argument hall",
            "domino arguments require",
        ),
        ("explain mchess:8 --argument winograt", "winograd"),
        (
            "explain domino:5,remove=c3 --argument heights",
            "a hole at r3c3",
        ),
        (
            "explain domino:4,wrap=cylinder --argument heights",
            "is periodic",
        ),
        ("explain mchess:100 --argument isolation", "too expensive"),
        ("explain mchess:4 --seed 1", "only on --argument isolation"),
        ("explain coins:3 --first-column o.", "has 3 rows"),
        ("explain coins:3 --first-column .o.", "r2c1 is red"),
        ("explain coins:3 --first-column .x.", "row 2 is `x`"),
        (
            "explain coins:3,remove=a1 --descent",
            "non-periodic rectangle",
        ),
        ("explain mchess:4 --descent", "need a coins: spec"),
        ("explain mchess:4..5 --svg a.svg", "one instance"),
        ("explain coins:3 --svg a.PNG", "pictures are SVG"),
        ("explain coins:3 --svg -", "--svg needs a file"),
        ("explain coins:1001 --svg a.svg", "the limit for SVG"),
        (
            "explain domino:file=board.txt --svg board.txt",
            "also uses that file",
        ),
    ] {
        dir.assert_rejects(command_line, message);
    }
    assert_eq!(dir.list_files(""), ["board.txt"]);
}

#[test]
fn heights_are_drawn_on_the_corners() {
    let dir = TestDir::new();
    let text = dir.run_ok("explain domino:1x2 --argument heights --svg heights.svg");
    assert!(
        text.contains(" 0 -- 1 -- 0\n |         |\n-1 - -2 - -1\n"),
        "{text}"
    );
    assert_eq!(dir.read("heights.svg").matches("a8.5,8.5,").count(), 2 * 6);
    let json = dir.run_ok("explain domino:1x2 --argument heights --json");
    assert!(json.contains(r#""heights":[[0,1,0],[-1,-2,-1]]"#), "{json}");
    // The height discrepancy is four times the difference between the colour counts.
    let text = dir.run_ok("explain mchess:8 --argument heights");
    assert!(text.contains("starts at height 1 and comes back at height -7"));
}

#[test]
fn isolation_states_its_error_and_claims_no_proof() {
    let line =
        TestDir::new().run_ok("explain mchess:4 --argument isolation --seed 3 --trials 5 --json");
    let json: Value = serde_json::from_str(&line).unwrap();
    assert_eq!(json["status"], "unknown");
    assert_eq!(json["error_bound"], 1.0 / 32.0);
    assert!(line.contains("seed 3") && line.contains("at most 2^-5"));
}

#[test]
fn the_papers_steps_are_drawn() {
    let dir = TestDir::new();
    let text = dir.run_ok("explain coins:2x4 --first-column ..");
    assert!(text.ends_with(". . + *\n. o + .\n"), "{text}");
    // This board is Example 2.12 of the coin-problem paper.
    let text = dir.run_ok("explain coins:11x18 --descent --svg descent.svg");
    for board in ["4x1: ", "4x6: ", "6x11: ", "11x18: "] {
        assert!(text.contains(&format!("\n{board}")) && dir.read("descent.svg").contains(board));
    }
}
