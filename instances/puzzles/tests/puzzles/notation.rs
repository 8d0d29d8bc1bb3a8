//! Boards, Numbrix grids and solutions in the file formats that editors and spreadsheets write.

use proptest::prelude::*;
use toughnut_puzzles::{Puzzle, Spec};

use crate::{build_puzzle, validate_text};

fn load_puzzle(family: &str, bytes: impl AsRef<[u8]>) -> Result<Puzzle, String> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("my böard, 2..3.txt");
    std::fs::write(&path, bytes).unwrap();
    let spec = format!("{family}:file={}", path.display()).parse::<Spec>();
    spec.map(|spec| spec.puzzle())
        .map_err(|error| error.problem.to_string())
}

/// Encodes `text` with each supported line terminator and Unicode encoding.
fn encode_variants(text: &str) -> Vec<Vec<u8>> {
    let windows_text = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
    vec![
        text.into(),
        text.replace('\n', "\r").into(),
        windows_text
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        windows_text
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect(),
        windows_text.into(),
    ]
}

#[test]
fn parses_board_layouts() {
    for text in [
        "X...\n....\n..#.",
        "\n  x . . .  \n\n  . . . .\n  . . x .\n",
        "X\t.\t.\t.\n.\t.\t.\t.\n.\t.\tX\t.",
        "X,.,.,.\n.,.,.,.\n.,.,X,.\n,,,",
        "3 X . . .\n2 . . . .\n1 . . X .\n  a b c d",
        "  ABCD\n3 X... 3\n2 .... 2\n1 ..X. 1\n  ABCD",
        "  1 2 3 4\n1 X . . .\n2 . . . .\n3 . . X .",
        "My board\n+---------+\n| X . . . |\n| . . . . |\n| . . X . |\n+---------+",
        "# two holes\nX...\n....\n..#.",
        "My board;;;\na;b;c;d\nX;;;\n;;;\n;;X;",
        ",a,b,c,d\n3,X,,,\n2,,,,\n1,,,X,",
        ",,,,\n,X,.,.,.\n,.,.,.,.\n,.,.,X,.",
        "| X |   |   |   |\n| --- | --- | --- | --- |\n|  |  |  |  |\n|  |  | X |  |",
        "   a b c d\n  ╔═╦═╦═╦═╗\n3 ║X║ ║ ║ ║\n2 ║ ║ ║ ║ ║\n1 ║ ║ ║X║ ║\n  ╚═╩═╩═╩═╝",
    ] {
        for bytes in encode_variants(text) {
            assert_eq!(
                load_puzzle("domino", bytes),
                Ok(build_puzzle("domino:3x4,remove=r1c1+r3c3")),
                "{text}"
            );
        }
    }
}

#[test]
fn parses_numbrix_layouts() {
    for text in [
        ". . . .\n. X . .\n1 . . 11",
        "0 0 0 0\n0 x 0 0\n01 0 0 11",
        "-- -- -- --\n-- #  -- --\n 1 -- -- 11",
        "_ _ _ _\n_ X _ _\n1 _ _ 11",
        "....\n.X..\n1 . . 11",
        ".,.,.,.,\n.,X,.,.,\n1,.,.,11,\n,,,,",
        ",,,\n,X,,\n1,,,11",
        ",,,\n,X,,0.0\n1.0,,,11.0",
        "```csv\n,,,\n,X,,\n1,,,11\n```",
        "Numbrix,,,\n.,.,.,.\n.,X,.,.\n1,.,.,11\n,,,",
        "Numbrix,,,\n,,,\n,X,,\n1,,,11",
        ";;;\n;X;;\n1;;;11",
        "\t\t\t\n\tX\t\t\n1\t\t\t11",
        "Numbrix, easy\n3 . . . .\n2 . X . .\n1 1 . . 11\n  a b c d",
        "+--+--+--+--+\n|  |  |  |  |\n+--+--+--+--+\n|  | X|  |  |\n+--+--+--+--+\n| 1|  |  |11|\n+--+--+--+--+",
    ] {
        for bytes in encode_variants(text) {
            assert_eq!(
                load_puzzle("tour", bytes),
                Ok(build_puzzle("tour:3x4,remove=b2,from=a1,to=d1")),
                "{text}"
            );
        }
    }
}

#[test]
fn invalid_drawing_is_rejected_with_line_number() {
    for (family, text, message) in [
        (
            "domino",
            "....\n\n...\n",
            "line 3: this row has 3 squares, but the row on line 1 has 4",
        ),
        (
            "domino",
            "....\n..o.\n",
            "line 2: `o` is not a valid symbol",
        ),
        (
            "domino",
            "....\n.ooo\n",
            "line 2: `o` is not a valid symbol",
        ),
        (
            "domino",
            "....\noooo\n....",
            "line 2: `o` is not a valid symbol",
        ),
        ("domino", "....\n1111\n", "line 2"),
        ("domino", "....\n...1\n", "line 2"),
        (
            "domino",
            "...1\n...1\n",
            "line 1: `1` is not a valid symbol",
        ),
        ("domino", "....\noooo", "line 2: `o` is not a valid symbol"),
        (
            "domino",
            "....\nsome words\n....",
            "line 2: `s` is not a valid symbol",
        ),
        ("domino", "\n", "contains no board"),
        ("tour", "1 .\n. two", "line 2: `two` is not a valid symbol"),
        (
            "tour",
            "1 2\n4 three",
            "line 2: `three` is not a valid symbol",
        ),
        ("tour", "1 . .\n. .", "line 2: this row has 2 squares"),
        ("tour", "+0 .\n. .", "line 1: `+0` is not a valid symbol"),
        (
            "tour",
            "1,,\n,,\n,,nine",
            "line 3: `nine` is not a valid symbol",
        ),
        (
            "tour",
            "1,,\nsome words\n,,9",
            "line 2: `some` is not a valid",
        ),
        (
            "tour",
            "My Numbrix\n,,\n1,,3",
            "line 2: this empty row may be",
        ),
        (
            "tour",
            "one 2 3\n6 5 4",
            "line 1: `one` is not a valid symbol",
        ),
        (
            "tour",
            "1,,\n,5,\n#N/A,,",
            "line 3: `#N/A` is not a valid symbol",
        ),
        (
            "tour",
            "1,,\n,5,\nTRUE,,",
            "line 3: `TRUE` is not a valid symbol",
        ),
        ("tour", "1,,\n,5,\n,,", "line 3: this empty row may be"),
        ("tour", "1 - -\n---\n- - 5", "line 2: these dashes may be"),
        (
            "tour",
            "a b\n1 . .\n. . .",
            "line 1: this heading declares 2",
        ),
        (
            "domino",
            "X... top row\n....",
            "line 1: `top` is not a valid",
        ),
        ("domino", "X,,,\n,,X,", "this empty last column may be"),
        ("domino", "X,.,\n,.,.", "line 2: this row has an empty cell"),
        (
            "domino",
            ".,.\n,\n.,.",
            "line 2: this row has an empty cell",
        ),
        ("domino", "..\n ..", "line 2: this row is not aligned"),
        (
            "domino",
            "| | |\n|---|---|\n|X| |",
            "line 1: this empty row",
        ),
        (
            "domino",
            "+-+-+\n|X| |\n| | |\n+-+-+\n| |X|\n| | |\n+-+-+",
            "line 5: only some rows have a rule",
        ),
        (
            "tour",
            "1,,\n,5,\nnot sure,,",
            "line 3: `not` is not a valid symbol",
        ),
        ("tour", " 1 |   \n   | 2 ", "line 1: the spaces here may be"),
        ("tour", "1..12\n.....", "line 1"),
        (
            "tour",
            "1 .\n. 9",
            "step 9 is fixed to r2c2, but the board has only 4 squares",
        ),
        (
            "tour",
            "2 .\n. 2",
            "step 2 is fixed to r1c1, but it is also fixed to r2c2",
        ),
    ] {
        let error = load_puzzle(family, text).expect_err(text);
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn parses_solution_layouts() {
    for (spec, text) in [
        ("coins:2x4", "o . . .\n. . . o"),
        ("coins:2x4", "O...\r\n...O\r\n"),
        ("coins:2x4", "1000\n0001"),
        ("coins:2x4", "1,0,0,0\n0,0,0,1"),
        ("coins:2x4", "o;;;\n;;;o"),
        (
            "coins:2x4",
            "coins:2x4: sat\nIt has 2 coins.\n\n2 o . . .\n1 . . . o\n  a b c d",
        ),
        ("mchess:2x3", "X <->\n<-> X"),
        ("mchess:2x3", "#<>\n<>#"),
        ("mchess:2x3", "2 X <-> 2\n1 <-> X 1"),
        ("domino:2x3", "^ ^ ^\nV v v"),
        ("domino:2x3", "abc\nABC"),
        ("domino:2x3", "a b c\na b c"),
        ("domino:2x3", "  a b c\n2 a b c\n1 a b c"),
        ("domino:2x3", "1 2 3\n1 2 3"),
        ("domino:2x3", "10 10 0\n11 11 0"),
        ("domino:2x4", "my tiling\naabb\nccaa"),
        ("tour:2x3", "1 2 3\n6 5 4"),
        ("tour:2x3", "  a b c\n2 1 2 3\n1 6 5 4"),
        ("tour:2x3", "1;2;3\n6;5;4"),
        ("coins:2x4", "┌─┬─┬─┬─┐\n│o│ │ │ │\n│ │ │ │o│\n└─┴─┴─┴─┘"),
    ] {
        assert_eq!(validate_text(spec, text), "valid", "{text}");
    }
}

#[test]
fn solution_with_wrong_dimensions_is_rejected() {
    let get_error = |text| {
        build_puzzle("coins:2x3")
            .parse_solution(text)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        get_error(". . o"),
        "the drawing has 1 row, but the 2x3 board needs 2"
    );
    assert_eq!(
        get_error(". . o\n. ."),
        "line 2: this row has 2 squares, but the board has 3"
    );
    assert!(get_error(". . o\n. q .").starts_with("line 2: `q` is not a valid symbol"));
    for three_rows in ["o;;\n;;\n;;o", "#DIV/0!,0,1\n0,0,1\n1,0,0"] {
        assert!(get_error(three_rows).starts_with("the drawing has 3 rows"));
    }
    assert!(get_error("0 0 0 1\n1 1 0 1").starts_with("line 1: this row has 4 squares"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn parsed_drawings_round_trip(text in "([-.X#o<>^vab0-4é,|\t ]{0,6}\n){0,3}") {
        for spec in ["coins:2x2", "domino:2x2", "tile:1x2x2,piece=1x2", "tour:2x2"] {
            if let Ok(solution) = build_puzzle(spec).parse_solution(&text) {
                let _ = build_puzzle(spec).validate(&solution);
                prop_assert_eq!(build_puzzle(spec).symbols(Some(&solution)).len(), 4);
            }
        }
        for name in ["domino:file=a", "tour:file=a"] {
            if let Ok(spec) = Spec::with_drawing(name, &text) {
                prop_assert_eq!(Spec::with_drawing(name, &spec.drawing().unwrap()).unwrap(), spec);
            }
        }
    }
}
