//! OPB, KNF and WCNF, read by their definitions and solved by brute force.

use std::collections::BTreeSet;

use toughnut_cnf::{Input, Lit, Model};
use toughnut_constraints::Problem;
use toughnut_families::OptimiserAnswer;
use toughnut_files::{Export, ExportOptions, FileFormat};

use crate::brute_force::{CanonicalSolution, canonicalise};
use crate::encode_spec;

/// The sum of the weights of the true literals is at least the bound.
type Inequality = (Vec<(i64, Lit)>, i64);

#[derive(Default)]
struct ParsedFile {
    variable_count: usize,
    input_count: usize,
    line_count: usize,
    constraints: Vec<Inequality>,
    /// The objective literals, each of weight 1.
    objective: Vec<Lit>,
}

fn create_export(spec: &str, format: FileFormat, partial: bool) -> Result<Export, String> {
    let mut options = ExportOptions::default();
    (options.format, options.partial, options.names) = (format, partial, true);
    Export::new(&spec.parse().unwrap(), options).map_err(|error| error.to_string())
}

fn export_text(spec: &str, format: FileFormat, partial: bool) -> String {
    let mut bytes = Vec::new();
    create_export(spec, format, partial)
        .unwrap()
        .write(&mut bytes)
        .unwrap();
    String::from_utf8(bytes).unwrap()
}

fn parse_file(text: &str, format: FileFormat) -> ParsedFile {
    let parse_number = |token: &str| token.trim_start_matches('x').parse::<i64>().unwrap();
    let parse_clause = |tokens: &[&str]| {
        tokens
            .iter()
            .map(|token| (1, parse_number(token) as Lit))
            .collect()
    };
    let parse_terms = |tokens: &[&str]| -> Vec<_> {
        tokens
            .chunks(2)
            .map(|term| (parse_number(term[0]), parse_number(term[1]) as Lit))
            .collect()
    };
    let (mut file, mut header) = (ParsedFile::default(), None);
    for line in text.lines() {
        let previous_count = file.constraints.len();
        match (format, &line.split(' ').collect::<Vec<_>>()[..]) {
            (
                _,
                [
                    "*",
                    "#variable=",
                    variable_count,
                    "#constraint=",
                    line_count,
                    ..,
                ]
                | ["p", "knf", variable_count, line_count],
            ) => {
                header = Some((
                    parse_number(variable_count) as usize,
                    parse_number(line_count) as usize,
                ));
            }
            (_, ["*" | "c", "var", _, kind, ..]) => {
                file.variable_count += 1;
                file.input_count += usize::from(*kind != "auxiliary");
            }
            (_, ["*" | "c", ..]) => {}
            (FileFormat::Opb, ["min:", tokens @ .., ";"]) => {
                file.objective = parse_terms(tokens).iter().map(|term| term.1).collect()
            }
            (FileFormat::Opb, [tokens @ .., relation @ ("=" | ">="), bound, ";"]) => {
                file.constraints
                    .push((parse_terms(tokens), parse_number(bound)));
                let negated_terms = parse_terms(tokens)
                    .iter()
                    .map(|&(weight, literal)| (-weight, literal))
                    .collect();
                file.constraints
                    .extend((*relation == "=").then_some((negated_terms, -parse_number(bound))));
            }
            (FileFormat::Knf, ["k", bound, tokens @ .., "0"]) => file
                .constraints
                .push((parse_clause(tokens), parse_number(bound))),
            (FileFormat::Knf, [tokens @ .., "0"]) | (FileFormat::Wcnf, ["h", tokens @ .., "0"]) => {
                file.constraints.push((parse_clause(tokens), 1))
            }
            (FileFormat::Wcnf, ["1", literal, "0"]) => {
                file.objective.push(-parse_number(literal) as Lit)
            }
            _ => panic!("{line}"),
        }
        file.line_count += usize::from(file.constraints.len() > previous_count);
    }
    assert_eq!(
        header,
        (format != FileFormat::Wcnf).then_some((file.variable_count, file.line_count)),
        "{text}"
    );
    file
}

/// A model for each assignment of the input variables that has one, by backtracking as long
/// as each inequality can still be met.
fn find_models(file: &ParsedFile, values: &mut Vec<bool>) -> Vec<Model> {
    let get_max_value =
        |&(weight, literal): &(i64, Lit)| match values.get(literal.unsigned_abs() as usize - 1) {
            Some(&value) => weight * i64::from(value == (literal > 0)),
            None => weight.max(0),
        };
    if file
        .constraints
        .iter()
        .any(|(terms, bound)| terms.iter().map(get_max_value).sum::<i64>() < *bound)
    {
        return Vec::new();
    } else if values.len() == file.variable_count {
        return vec![Model::from_values(values.iter().copied())];
    }
    let mut models = Vec::new();
    for value in [false, true] {
        if values.len() < file.input_count || models.is_empty() {
            values.push(value);
            models.extend(find_models(file, values));
            values.pop();
        }
    }
    models
}

#[test]
fn native_constraints_have_the_models_of_their_clauses() {
    for spec in [
        "coins:3x3",
        "coins:3x3,odd=black",
        "coins:3x3,odd=either,at-least=3,at-most=5",
        "coins:3x3,wrap=torus,free=3,plant=2,at-most=4,order=columns",
        "coins:2x2,at-least=5",
        "coins:1x3,remove=b1,odd=black",
        "domino:3x4,symmetry=lex",
        "domino:2x3,encoding=mccarthy",
        "domino:3x3,tatami=yes,monomers=3",
        "mchess:4",
        "tile:3x3,piece=I3,wrap=torus",
        "matching:3x4,edges=8",
        "tseitin:6,degree=3",
    ] {
        let encoding = encode_spec(spec);
        let decode_models = |models: Vec<Model>| -> BTreeSet<CanonicalSolution> {
            models
                .iter()
                .map(|model| canonicalise(&encoding.decode(model).unwrap()))
                .collect()
        };
        let expected = decode_models(toughnut_oracle::enumerate_models(
            &encoding.formula(),
            encoding.variables(),
        ));
        for format in [FileFormat::Opb, FileFormat::Knf] {
            let file = parse_file(&export_text(spec, format, false), format);
            assert_eq!(
                decode_models(find_models(&file, &mut Vec::new())),
                expected,
                "{spec} as {format}"
            );
        }
    }
}

#[test]
fn a_bound_is_one_line() {
    assert!(
        export_text("coins:2x2,at-most=1", FileFormat::Knf, false)
            .ends_with("\nk 3 -1 -4 -2 -3 0\n")
    );
    assert!(
        export_text("coins:2x2,at-most=1", FileFormat::Opb, false)
            .ends_with("\n-1 x1 -1 x4 -1 x2 -1 x3 >= -1 ;\n")
    );
    assert_eq!(
        parse_file(
            &export_text("domino:4x4", FileFormat::Opb, false),
            FileFormat::Opb
        )
        .line_count,
        16
    );
}

/// The expected minima come from the coin census and from colouring arguments.
#[test]
fn objectives_count_coins_and_uncovered_squares() {
    for (spec, min_cost) in [
        ("coins:3x3", 1),
        ("coins:2x2,order=columns", 1),
        ("mchess:4", 2),
        ("domino:3x3,order=diagonals,symmetry=lex", 1),
        ("domino:2x3,remove=a1,encoding=mccarthy,order=columns", 1),
        ("tile:3x3,piece=L3", 3),
        ("tile:3x4,piece=O4,remove=a1", 3),
    ] {
        for format in [FileFormat::Opb, FileFormat::Wcnf] {
            let file = parse_file(
                &export_text(spec, format, !spec.starts_with("coins")),
                format,
            );
            let (encoding, mut costs) = (encode_spec(spec), BTreeSet::new());
            for model in find_models(&file, &mut Vec::new()) {
                let cost = file
                    .objective
                    .iter()
                    .filter(|&&literal| model.is_true(literal))
                    .count();
                assert_eq!(
                    encoding
                        .puzzle()
                        .unwrap()
                        .cost(&encoding.decode(&model).unwrap()),
                    Ok(cost),
                    "{spec} as {format}"
                );
                costs.insert(cost);
            }
            assert_eq!(costs.first(), Some(&min_cost), "{spec} as {format}");
        }
    }
}

#[test]
fn unsupported_features_of_a_format_are_rejected() {
    for (spec, format, partial, cause) in [
        ("coins:3,xor=native", FileFormat::Knf, false, "no `x` lines"),
        (
            "coins:3,xor=native",
            FileFormat::Wcnf,
            false,
            "no `x` lines",
        ),
        ("tour:3", FileFormat::Wcnf, false, "needs an objective"),
        (
            "coins:3,at-most=2,card=adder",
            FileFormat::Opb,
            false,
            "card= does not apply",
        ),
        (
            "mchess:4,amo=ladder",
            FileFormat::Knf,
            false,
            "amo= does not apply",
        ),
        (
            "coins:3,cut=3",
            FileFormat::Opb,
            false,
            "cut= does not apply",
        ),
        ("coins:3,shuffle=1", FileFormat::Wcnf, false, "DIMACS only"),
        ("coins:3", FileFormat::Opb, true, "only a tiling"),
        ("mchess:4", FileFormat::Dimacs, true, "no objective"),
    ] {
        let error = create_export(spec, format, partial).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_spec_comment_of_a_file_is_verified() {
    for format in [FileFormat::Opb, FileFormat::Wcnf, FileFormat::Knf] {
        let recover_export = |text: &str| {
            Export::from_comments(Input::from_bytes("f", text), format)
                .map_err(|error| error.to_string())
        };
        let original_text = export_text("domino:2x3", format, format == FileFormat::Opb);
        let export = recover_export(&original_text.replace('\n', " \r\n"))
            .unwrap()
            .unwrap();
        assert_eq!(export.has_objective(), format != FileFormat::Knf);
        let truncated_text = &original_text[..original_text.trim_end().rfind('\n').unwrap()];
        for other in [
            truncated_text,
            &original_text.replace("2x3", "3x2"),
            &original_text.replace("2x3", "90x90"),
        ] {
            assert!(recover_export(other).unwrap_err().contains("differ"));
        }
        assert!(
            recover_export(&original_text.replace("toughnut", "other"))
                .unwrap()
                .is_none()
        );
    }
}

/// The red-odd solutions of the 2x2 board have a coin on just one black square, and on no red
/// square or both.
#[test]
fn an_optimisers_answer_is_verified_against_the_puzzle_rules() {
    let verify_answer = |text: &str| {
        let encoding =
            toughnut_families::Encoding::with_objective(&"coins:2x2".parse().unwrap()).unwrap();
        let answer = OptimiserAnswer::read_for_encoding(Input::from_bytes("out", text), &encoding)
            .map_err(|error| error.to_string())?;
        let result = answer.check(&encoding).map_err(|error| error.to_string())?;
        Ok::<_, String>(result.cost)
    };
    for (text, cost) in [
        ("o 1\ns OPTIMUM FOUND\nv x1 -x2\nv -x3 -x4 x5\n", 1),
        (
            "c Answer: 1\nv x1 x2 x3 -x4\no 3\nc Answer: 2\nv -x1 -x2 -x3 x4\no 1\ns OPTIMUM FOUND\n",
            1,
        ),
        ("s OPTIMUM FOUND\r\no 1\r\nv 1 -2 -3 -4\r\n", 1),
        ("o 3\nv 1110\no 1\nv 0001\ns OPTIMUM FOUND", 1),
        ("o 1\rs OPTIMUM FOUND\rv 1 -2 -3 -4\r", 1),
        ("o 3\ns SATISFIABLE\nv 0111\n", 3),
        ("o 3\ns SATISFIABLE\nv 01\nv 11\n", 3),
        ("o 3\nv 11\nv 10\no 1\nv 0\nv 001\n", 1),
    ] {
        assert_eq!(verify_answer(text), Ok(Some(cost)), "{text}");
    }
    for (text, cause) in [
        ("o 1\ns OPTIMUM FOUND\nv 0111\n", "its assignment costs 3"),
        ("o 0\ns OPTIMUM FOUND\nv 0000\n", "needs an odd number"),
        ("o 1\ns OPTIMUM FOUND\n", "no `v` line"),
        ("s UNSATISFIABLE\n", "no model"),
        ("o 1\nv x1 y2\n", "line 2: `y2` is not a literal"),
    ] {
        let error = verify_answer(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
