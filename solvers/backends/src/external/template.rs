//! Command lines with placeholders. They are tokenized once and never passed to a shell.

use std::ffi::OsString;
use std::path::Path;

use toughnut_common::suggest_name;

use super::files::FormulaFiles;
use super::request::{ArgumentCondition, SolveRequest};
use crate::{Error, ProofKind};

const PLACEHOLDERS: [&str; 6] = ["cnf", "xcnf", "proof", "result", "seed", "instance"];
/// The proof extensions that an external checker may read, besides those of [`ProofKind`].
const OTHER_PROOF_EXTENSIONS: [&str; 2] = ["idrup", "lidrup"];

#[derive(Clone, Debug, PartialEq, Eq)]
enum Segment {
    Text(String),
    Cnf,
    CnfWithXors,
    /// The proof placeholder; holds its extension, which is empty for a plain `{proof}`.
    Proof(String),
    Result,
    Seed,
    Instance,
}

/// The values of the placeholders in one run.
pub(super) struct PlaceholderValues<'a> {
    pub formula: &'a FormulaFiles,
    pub directory: &'a Path,
    pub proof: &'a Path,
    pub seed: Option<u32>,
}

/// One argument of a command.
#[derive(Clone, Debug)]
pub(super) struct ArgumentTemplate {
    text: String,
    segments: Vec<Segment>,
    condition: ArgumentCondition,
    /// Whether toughnut supplies the argument, which then never names a user's file.
    pub is_literal: bool,
    /// If set, the argument applies only if the program's support for XLRUP equals this.
    pub xlrup_support: Option<bool>,
}

/// The file name that `{result}` expands to.
pub(super) const RESULT_FILE: &str = "result.txt";

impl ArgumentTemplate {
    /// An argument without placeholder expansion.
    pub fn literal(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            segments: vec![Segment::Text(text.to_owned())],
            condition: ArgumentCondition::Always,
            is_literal: true,
            xlrup_support: None,
        }
    }

    /// Parses `text`. Braces that enclose no placeholder name are preserved, for `sh -c` scripts.
    pub fn new(text: &str, condition: ArgumentCondition) -> Self {
        let mut segments = Vec::new();
        let mut rest = text;
        while let Some((prefix, name, suffix)) = split_at_braces(rest) {
            segments.push(Segment::Text(prefix.to_owned()));
            segments.push(
                parse_placeholder(name).unwrap_or_else(|| Segment::Text(format!("{{{name}}}"))),
            );
            rest = suffix;
        }
        segments.push(Segment::Text(rest.to_owned()));
        Self {
            text: text.to_owned(),
            segments,
            condition,
            is_literal: false,
            xlrup_support: None,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn applies_to(&self, request: &SolveRequest) -> bool {
        self.condition.is_satisfied_by(request)
    }

    pub fn proof_extension(&self) -> Option<&str> {
        self.segments.iter().find_map(|segment| match segment {
            Segment::Proof(extension) => Some(extension.as_str()),
            _ => None,
        })
    }

    pub fn has_xors(&self) -> bool {
        self.segments.contains(&Segment::CnfWithXors)
    }

    pub fn has_seed(&self) -> bool {
        self.segments.contains(&Segment::Seed)
    }

    pub fn has_formula(&self) -> bool {
        self.segments
            .iter()
            .any(|segment| matches!(segment, Segment::Cnf | Segment::CnfWithXors))
    }

    pub fn expand(&self, values: &PlaceholderValues<'_>) -> OsString {
        let PlaceholderValues {
            formula,
            directory,
            proof,
            seed,
        } = *values;
        let mut argument = OsString::new();
        for segment in &self.segments {
            match segment {
                Segment::Text(text) => argument.push(text),
                Segment::Cnf => argument.push(formula.cnf_path()),
                Segment::CnfWithXors => argument.push(formula.xcnf_path()),
                Segment::Proof(_) => argument.push(proof),
                Segment::Result => argument.push(directory.join(RESULT_FILE)),
                Segment::Seed => argument.push(seed.unwrap_or(0).to_string()),
                Segment::Instance => argument.push(&formula.name),
            }
        }
        argument
    }
}

/// Splits a template as a shell would, into the program and its arguments.
pub(super) fn parse_template(template: &str) -> Result<(String, Vec<ArgumentTemplate>), Error> {
    let build_error = |reason: String| Error::Template {
        template: template.to_owned(),
        reason,
    };
    let tokens =
        shlex::split(template).ok_or_else(|| build_error("has an unclosed quote".into()))?;
    let (program, arguments) = tokens
        .split_first()
        .ok_or_else(|| build_error("is empty".into()))?;
    for argument in arguments {
        if ["<", ">", "|", ">>", "2>", "&&"].contains(&argument.as_str()) {
            return Err(build_error(format!(
                "has `{argument}`, but no shell runs it; put it in a script"
            )));
        }
        if argument.contains("{instance}") && argument.contains(char::is_whitespace) {
            return Err(build_error("has {instance} inside a script, which would run a file's name as code; pass it as an argument".into()));
        }
        if let Some(name) = find_unknown_placeholder(argument) {
            let hint = suggest_name(name, PLACEHOLDERS);
            return Err(build_error(format!(
                "has the unknown placeholder {{{name}}}; {hint}"
            )));
        }
    }
    let arguments: Vec<_> = arguments
        .iter()
        .map(|argument| ArgumentTemplate::new(argument, ArgumentCondition::Always))
        .collect();
    if !arguments.iter().any(ArgumentTemplate::has_formula) {
        return Err(build_error(
            "lacks {cnf}, which stands for the formula's file".into(),
        ));
    }
    Ok((program.clone(), arguments))
}

/// Finds a trailing `{name}` that is not a placeholder, `${name}` or part of a script.
fn find_unknown_placeholder(argument: &str) -> Option<&str> {
    let (prefix, name) = argument.strip_suffix('}')?.rsplit_once('{')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '.');
    let is_code = prefix.ends_with('$') || prefix.contains(' ');
    (is_name && !is_code && parse_placeholder(name).is_none()).then_some(name)
}

/// The text before, within and after the first innermost braces.
fn split_at_braces(text: &str) -> Option<(&str, &str, &str)> {
    let first_open_index = text.find('{')?;
    let close_index = first_open_index + text[first_open_index..].find('}')?;
    let open_index = text[..close_index].rfind('{')?;
    Some((
        &text[..open_index],
        &text[open_index + 1..close_index],
        &text[close_index + 1..],
    ))
}

fn parse_placeholder(name: &str) -> Option<Segment> {
    Some(match name {
        "cnf" => Segment::Cnf,
        "xcnf" => Segment::CnfWithXors,
        "proof" => Segment::Proof(String::new()),
        "result" => Segment::Result,
        "seed" => Segment::Seed,
        "instance" => Segment::Instance,
        _ => {
            let extension = name.strip_prefix("proof.")?;
            let is_known = extension.parse::<ProofKind>().is_ok()
                || OTHER_PROOF_EXTENSIONS.contains(&extension);
            is_known.then(|| Segment::Proof(extension.to_owned()))?
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invalid_template_is_rejected_with_reason() {
        let cases = [
            ("", "is empty"),
            ("solver 'a {cnf}", "unclosed quote"),
            ("solver {proof}", "lacks {cnf}"),
            ("solver {cnf} --out={prof}", "did you mean `proof`?"),
            ("sh -c 'echo {instance}' {cnf}", "inside a script"),
            ("solver < {cnf}", "no shell"),
        ];
        for (template, expected) in cases {
            let message = parse_template(template).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn non_placeholder_braces_are_preserved() {
        let (_, tokens) = parse_template("sh -c 'f() { echo ${HOME} {seed}; }' {cnf}").unwrap();
        let text_segment = |text: &str| Segment::Text(text.to_owned());
        assert_eq!(
            tokens[1].segments,
            [
                text_segment("f() { echo $"),
                text_segment("{HOME}"),
                text_segment(" "),
                Segment::Seed,
                text_segment("; }")
            ]
        );
    }
}
