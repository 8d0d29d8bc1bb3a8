//! The SAT Competition's output format, parsed and written.
//!
//! `c toughnut KEY VALUE` comments carry data for which the format has no field.

use std::io::{self, Write};

use toughnut_cnf::{Claim, OutputError, SolverOutput};

use crate::{Answer, UnknownReason};

impl Answer {
    /// Writes the answer as `s` and `v` lines, which [`External`](crate::External) reads back.
    /// `answered_by` names the solver that found it, where that is not obvious.
    ///
    /// # Errors
    ///
    /// The errors of `output`.
    pub fn write(&self, answered_by: Option<&str>, mut output: impl Write) -> io::Result<()> {
        if let Some(name) = answered_by {
            writeln!(output, "c toughnut answered-by {name}")?;
        }
        match self {
            Self::Sat(model) => {
                writeln!(output, "s SATISFIABLE")?;
                model.write(&mut output)?;
            }
            Self::Unsat(proof) => {
                if let Some(proof_kind) = proof {
                    writeln!(output, "c toughnut proof {}", proof_kind.extension())?;
                }
                writeln!(output, "s UNSATISFIABLE")?;
            }
            Self::Unknown(reason) => {
                let reason = reason.to_string().replace(char::is_control, " ");
                writeln!(output, "c toughnut cause {reason}\ns UNKNOWN")?;
            }
        }
        output.flush()
    }

    /// The competition's exit status: 10 for satisfiable, 20 for unsatisfiable, else 0.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Sat(_) => 10,
            Self::Unsat(_) => 20,
            Self::Unknown(_) => 0,
        }
    }
}

/// Returns the answer and the name of the answering portfolio solver. The lines or the exit status
/// may give the answer, and they must not disagree. Returns `None` for a status that means a crash.
pub(crate) fn parse_answer(
    output: &SolverOutput<'_>,
    status: i32,
) -> Option<(Answer, Option<String>)> {
    let mut claims = output.claims().to_vec();
    match status {
        // The status and the last line of an enumeration are about the models after the first.
        _ if output.has_multiple_models() && claims.first() != Some(&Claim::Unsat) => {
            claims = vec![Claim::Sat]
        }
        0 => {}
        10 => claims.push(Claim::Sat),
        20 => claims.push(Claim::Unsat),
        // A complete model is accepted with any status. clasp's is 30 if its search is exhausted,
        // and 11 if it is then interrupted.
        _ if claims == [Claim::Sat] && (status == 30 || output.has_complete_model()) => {}
        // CryptoMiniSat exits with 15 when it gives up.
        _ if claims == [Claim::Unknown] => {}
        _ => return None,
    }
    claims.dedup();
    let find_comment = |key| {
        output
            .comments()
            .rev()
            .find_map(|line| line.strip_prefix("toughnut ")?.strip_prefix(key))
    };
    let build_unknown = |reason: &str| Answer::Unknown(UnknownReason::GaveUp(reason.to_owned()));
    let answer = match claims[..] {
        [Claim::Sat] => match output.first_model() {
            Ok(model) => Answer::Sat(model),
            Err(OutputError::NoValues) => Answer::Unknown(UnknownReason::NoModel),
            Err(error @ OutputError::NotALiteral { .. }) => {
                Answer::Unknown(UnknownReason::UnreadableModel(error.to_string()))
            }
            Err(error) => Answer::Unknown(UnknownReason::BadModel(error.to_string())),
        },
        [Claim::Unsat] => {
            Answer::Unsat(find_comment("proof ").and_then(|proof_kind| proof_kind.parse().ok()))
        }
        [Claim::Unknown] => build_unknown(find_comment("cause ").unwrap_or("the solver gave up")),
        // CaDiCaL does this when it reaches an internal limit.
        [] => build_unknown("the solver exited with status 0 and no answer"),
        _ => Answer::Unknown(UnknownReason::Crash(format!(
            "its `s` lines and its exit status, {status}, do not agree on one answer"
        ))),
    };
    Some((answer, find_comment("answered-by ").map(str::to_owned)))
}

#[cfg(test)]
mod tests {
    use toughnut_cnf::Model;

    use super::*;
    use crate::ProofKind;

    fn parse_output(text: &str, status: i32) -> Answer {
        let result = parse_answer(&SolverOutput::parse(text), status);
        result.map_or(
            Answer::Unknown(UnknownReason::Crash("died".into())),
            |result| result.0,
        )
    }

    #[test]
    fn answers_round_trip() {
        let answers = [
            Answer::Sat(Model::from_values((0..100).map(|index| index % 3 == 0))),
            Answer::Sat(Model::default()),
            Answer::Unsat(None),
            Answer::Unsat(Some(ProofKind::Lrat)),
            Answer::Unknown(UnknownReason::GaveUp("no structure found".into())),
        ];
        for answer in answers {
            let mut text = Vec::new();
            answer.write(Some("inner"), &mut text).unwrap();
            let text = String::from_utf8(text).unwrap();
            let actual =
                parse_answer(&SolverOutput::parse(&text), answer.exit_status().into()).unwrap();
            assert_eq!(actual, (answer, Some("inner".into())));
        }
    }

    #[test]
    fn status_line_or_exit_status_suffices() {
        assert_eq!(parse_output("s UNSATISFIABLE\r\n", 0), Answer::Unsat(None));
        assert_eq!(
            parse_output("c done\rs UNSATISFIABLE\r", 0),
            Answer::Unsat(None)
        );
        assert_eq!(parse_output("", 20), Answer::Unsat(None));
        let model = Model::from_literals([1, -2]).unwrap();
        assert_eq!(parse_output("SAT\n1 -2 0\n", 10), Answer::Sat(model));
    }

    #[test]
    fn inconsistent_output_is_a_crash() {
        let cases = [
            ("s UNSATISFIABLE\n", 10),
            ("s UNSATISFIABLE\n", 1),
            ("s UNSATISFIABLE\ns SATISFIABLE\nv 0\n", 0),
            ("s SATISFIABLE\nv 1 0\n", 20),
            ("s SATISFIABLE\nv 1\n", 1),
            ("", 1),
        ];
        for (text, status) in cases {
            assert!(
                matches!(
                    parse_output(text, status),
                    Answer::Unknown(UnknownReason::Crash(_))
                ),
                "{text}"
            );
        }
    }

    #[test]
    fn a_missing_model_differs_from_a_malformed_one() {
        assert_eq!(
            parse_output("s SATISFIABLE\n", 10),
            Answer::Unknown(UnknownReason::NoModel)
        );
        let parse_values = |values: &str| parse_output(&format!("s SATISFIABLE\n{values}\n"), 10);
        assert!(matches!(
            parse_values("v 1 -1 0"),
            Answer::Unknown(UnknownReason::BadModel(_))
        ));
        for values in ["v x1 -x2", "v 99999999999 0"] {
            assert!(
                matches!(
                    parse_values(values),
                    Answer::Unknown(UnknownReason::UnreadableModel(_))
                ),
                "{values}"
            );
        }
    }

    #[test]
    fn a_clean_exit_without_an_answer_is_no_crash() {
        assert!(matches!(
            parse_output("", 0),
            Answer::Unknown(UnknownReason::GaveUp(_))
        ));
    }

    #[test]
    fn first_of_several_models_is_parsed() {
        let outputs = [
            ("s SATISFIABLE\nv 1 -2 0\ns SATISFIABLE\nv 1 2 0\n", 10),
            ("s SATISFIABLE\nv 1\nv -2 0\ns UNSATISFIABLE\n", 20),
            ("s SATISFIABLE\nv 1 -2 0\ns SOLUTIONS 1\n", 20),
            ("v 1 -2 0\nv 1 2 0\ns SATISFIABLE\n", 30),
            ("v 1 -2 0\ns SATISFIABLE\n", 11),
            ("s SATISFIABLE: a.cnf\nv 1 -2 0\n", 0),
        ];
        for (text, status) in outputs {
            let model = Model::from_literals([1, -2]).unwrap();
            assert_eq!(parse_output(text, status), Answer::Sat(model), "{text}");
        }
    }
}
