//! Generated files are self-contained, and their spec comments are verified before use.

use toughnut_cnf::{Formula, Input, Strictness};
use toughnut_families::{Encoding, SpecCommentError};
use toughnut_files::{Instance, Manifest, ManifestError};
use toughnut_puzzles::Spec;

use crate::encode_spec;

fn to_dimacs(encoding: &Encoding) -> String {
    let mut text = Vec::new();
    encoding.formula().write(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn parse_dimacs(text: &str) -> Formula {
    Formula::read(Input::from_bytes("a.cnf", text)).unwrap()
}

#[test]
fn a_generated_file_is_verified_and_equals_the_formula() {
    let drawn_boards = [
        ("domino:file=gone.txt,shuffle=2", "X...\n...#"),
        ("tour:file=gone, too.txt", "1 . .\n. X 5"),
    ];
    let drawn_boards = drawn_boards
        .map(|(text, drawing)| Encoding::new(&Spec::with_drawing(text, drawing).unwrap()).unwrap());
    let specs = [
        "coins:1x1",
        "coins:1x1,odd=black,xor=native",
        "coins:3x4,xor=native,at-most=6,shuffle=1",
        "mchess:2",
        "tile:2x2,piece=I3",
    ];
    for original in specs.map(encode_spec).into_iter().chain(drawn_boards) {
        let formula = parse_dimacs(&to_dimacs(&original));
        assert_eq!(formula, original.formula());
        let recovered_encoding = Encoding::from_comments(&formula).unwrap().unwrap();
        assert_eq!(
            (recovered_encoding.spec(), recovered_encoding.puzzle()),
            (original.spec(), original.puzzle())
        );
    }
}

#[test]
fn a_changed_file_is_treated_as_plain_cnf() {
    let original_text = to_dimacs(&encode_spec("mchess:4"));
    for edited_text in [
        original_text.replace("\n-1 0\n", "\n1 0\n"),
        original_text.replace("mchess:4", "mchess:4,shuffle=1"),
        original_text.replace("mchess:4", "domino:4x4"),
        original_text.replace("mchess:4", "mchess:5000,shuffle=1"),
    ] {
        assert!(matches!(
            Encoding::from_comments(&parse_dimacs(&edited_text)),
            Err(SpecCommentError::Mismatch(_))
        ));
        let instance =
            Instance::read(Input::from_bytes("a.cnf", edited_text), Strictness::Strict).unwrap();
        assert!(instance.encoding.is_none());
        assert!(
            instance.warnings[0].starts_with("a.cnf claims to be"),
            "{:?}",
            instance.warnings
        );
    }
}

#[test]
fn spec_comments_open_no_file_and_respect_the_limits() {
    let board = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&board, "..").unwrap();
    let spec = format!("domino:file={}", board.path().display());
    let text_without_rows = to_dimacs(&encode_spec(&spec)).replace("c toughnut row . .\n", "");
    assert!(matches!(
        Encoding::from_comments(&parse_dimacs(&text_without_rows)),
        Err(SpecCommentError::InvalidSpec(_))
    ));
    let check_comment = |spec: &str| {
        Encoding::from_comments(&parse_dimacs(&format!(
            "c toughnut spec {spec}\np cnf 0 0\n"
        )))
    };
    assert!(matches!(
        check_comment("mchess:99999999999"),
        Err(SpecCommentError::InvalidSpec(_))
    ));
    assert!(matches!(
        check_comment("tour:1000"),
        Err(SpecCommentError::Unencodable(_))
    ));
    assert!(
        Encoding::from_comments(&parse_dimacs("c toughnut something new\np cnf 0 0\n"))
            .unwrap()
            .is_none()
    );
}

#[test]
fn a_manifest_of_another_format_or_a_later_version_is_rejected() {
    let parse_manifest = |format, version| {
        Manifest::parse(&format!(
            r#"{{"format": "{format}", "version": {version}, "instances": [], "new": 1}}"#
        ))
    };
    assert_eq!(
        parse_manifest("toughnut-manifest", 1).unwrap(),
        Manifest::default()
    );
    assert!(matches!(
        parse_manifest("toughnut-manifest", 2),
        Err(ManifestError::UnsupportedVersion(2))
    ));
    assert!(matches!(
        parse_manifest("other", 1),
        Err(ManifestError::Malformed(_))
    ));
}
