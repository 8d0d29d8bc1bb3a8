//! Parses solver definitions: `[NAME=]SOLVER [OPTION]...` or `[NAME=]COMMAND`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use toughnut_backends::{Backend, External, SolveRequest, SolverRun};
use toughnut_cnf::Formula;
use toughnut_common::suggest_name;
use toughnut_portfolio::{Builtin, SolverEntry, find_solver};
use toughnut_records::FormulaForm;

use crate::{Error, worker};

/// A built-in solver, a preset or a command, with its display name for results.
///
/// ```
/// use toughnut_certify::Solver;
///
/// let solvers = Solver::parse_list("splr,plain=cadical --plain,mine=./mine -q {cnf} {proof}")?;
/// let names: Vec<_> = solvers.iter().map(Solver::name).collect();
/// assert_eq!(names, ["splr", "plain", "mine"]);
/// # Ok::<(), toughnut_certify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Solver {
    name: String,
    /// The solver's name or program, then its arguments.
    #[serde(rename = "words")]
    tokens: Vec<String>,
    version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checksum: Option<String>,
    /// The command's working directory; `None` means the current directory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    directory: Option<PathBuf>,
}

impl Solver {
    /// Creates a solver called `name`. `definition` is the text after `NAME=` on the command line.
    ///
    /// # Errors
    ///
    /// If the definition names no solver, has a bad option, or is a malformed command.
    pub fn named(name: &str, definition: &str) -> Result<Self, Error> {
        let solver = Self::from_definition(definition)?;
        match name.trim() {
            "" => Err(Error::InvalidSetting(format!(
                "the solver `{definition}` has an empty name"
            ))),
            name => Ok(Self {
                name: name.to_owned(),
                ..solver
            }),
        }
    }

    /// Reads solvers that are separated by commas. A comma within quotes is not a separator.
    ///
    /// # Errors
    ///
    /// If any definition is invalid.
    pub fn parse_list(list: &str) -> Result<Vec<Self>, Error> {
        let mut solvers = Vec::new();
        let mut start = 0;
        for (comma_index, _) in list.match_indices(',') {
            // Splitting fails exactly when a quote or a backslash is still open.
            if shlex::split(&list[start..comma_index]).is_some() {
                solvers.push(&list[start..comma_index]);
                start = comma_index + 1;
            }
        }
        if solvers.is_empty() || !list[start..].trim().is_empty() {
            solvers.push(&list[start..]);
        }
        solvers.into_iter().map(str::parse).collect()
    }

    /// The solver's display name in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The solver's definition: the text after `NAME=` on the command line.
    pub fn definition(&self) -> String {
        join_shell_quoted(&self.tokens)
    }

    /// The version that was declared, or found by [`probe`](Self::probe).
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// The program checksum that [`probe`](Self::probe) computed. For a built-in solver, this is
    /// the checksum of the `toughnut` executable.
    pub fn checksum(&self) -> Option<&str> {
        self.checksum.as_deref()
    }

    /// Sets the solver's version, overriding the version that it reports.
    #[must_use]
    pub fn with_version(self, version: Option<String>) -> Self {
        Self { version, ..self }
    }

    /// Sets the working directory, against which relative paths in the command are resolved.
    #[must_use]
    pub fn in_directory(self, directory: impl Into<PathBuf>) -> Self {
        let directory = Some(directory.into());
        Self { directory, ..self }
    }

    /// Adds options, each of one or more tokens: before the first placeholder, or else at the end.
    ///
    /// # Errors
    ///
    /// If an option has an unclosed quote, or a built-in solver rejects it.
    pub fn with_options(&self, options: &[String]) -> Result<Self, Error> {
        let mut solver = self.clone();
        for option in options {
            let quote_error =
                || Error::InvalidSetting(format!("the option `{option}` has an unclosed quote"));
            let is_placeholder = |token: &String| token.contains('{') && !token.contains(' ');
            let mut index = solver
                .tokens
                .iter()
                .position(is_placeholder)
                .unwrap_or(solver.tokens.len());
            // In `-o {proof}` the flag and its value stay together.
            while self.is_template() && index > 1 && solver.tokens[index - 1].starts_with('-') {
                index -= 1;
            }
            solver
                .tokens
                .splice(index..index, shlex::split(option).ok_or_else(quote_error)?);
        }
        if solver.is_builtin() && !options.is_empty() {
            Builtin::new(&solver.tokens[0], &solver.tokens[1..])?;
        }
        Ok(solver)
    }

    /// Whether the solver's command has a `{proof}` placeholder.
    pub fn writes_proofs(&self) -> bool {
        self.to_external(Path::new("toughnut"))
            .is_ok_and(|external| external.writes_proofs())
    }

    /// Converts the solver to an external command. The executable `toughnut` runs built-in solvers.
    ///
    /// # Errors
    ///
    /// If its definition is invalid, which is possible only after deserialization.
    pub fn to_external(&self, toughnut: &Path) -> Result<External, Error> {
        let (solver_token, options) = self.split_definition()?;
        let external = if self.is_builtin() {
            worker::build_solver_command(toughnut, &solver_token.to_ascii_lowercase(), options)
        } else if self.is_template() {
            External::from_template(&self.name, &join_shell_quoted(&self.tokens))?
        } else if let Some(preset) = External::preset(solver_token, options) {
            preset
        } else if solver_token.contains('/') {
            External::from_template(
                &self.name,
                &(join_shell_quoted(&self.tokens) + " {cnf} {proof}"),
            )?
        } else {
            let hint = match Path::new(solver_token).is_file() {
                true => format!("did you mean `./{solver_token}`?"),
                false => suggest_name(solver_token, list_known_names()),
            };
            return Err(Error::InvalidSetting(format!(
                "no solver is called `{solver_token}`; {hint} (for a program of your own, give its \
                 path or a command with {{cnf}}, and quote any comma in it)"
            )));
        };
        Ok(match &self.directory {
            Some(directory) if !self.is_builtin() => {
                external.in_directory(Path::new(".").join(directory))
            }
            _ => external,
        })
    }

    /// Checks that the solver can run, and records its version, its checksum and its directory.
    ///
    /// # Errors
    ///
    /// If its program cannot be found.
    pub fn probe(&self, toughnut: &Path) -> Result<Self, Error> {
        let external = self.to_external(toughnut)?;
        external.locate()?;
        let mut solver = self.clone();
        solver.checksum = external.checksum();
        if self.is_builtin() {
            let (solver_token, options) = self.split_definition()?;
            solver.version = solver
                .version
                .or(Builtin::new(solver_token, options)?.version());
            solver.directory = None;
        } else {
            solver.version = solver.version.or_else(|| external.version());
            solver.directory = Some(resolve_directory(self.directory.as_deref())?);
        }
        Ok(solver)
    }

    /// Returns the command line for result records, with placeholders instead of temporary paths.
    pub fn command(&self, request: &SolveRequest) -> String {
        let external = self.to_external(Path::new("toughnut"));
        join_shell_quoted(external.map_or_else(
            |_| self.tokens.clone(),
            |external| external.command_line(request),
        ))
    }

    /// Returns whether the solver of `run` used `formula` as CNF or XCNF. A built-in CDCL solver
    /// receives XOR rows, but expands them before its search.
    pub fn formula_form(&self, formula: &Formula, run: &SolverRun) -> FormulaForm {
        let takes_xors = if self.is_builtin() {
            let name = run.answered_by.as_ref().or(self.tokens.first());
            name.and_then(|name| find_solver(name))
                .is_some_and(|entry| entry.uses_structure)
        } else {
            self.to_external(Path::new("toughnut"))
                .is_ok_and(|external| external.reads_xors())
        };
        match takes_xors && formula.xors().len() > 0 {
            true => FormulaForm::Xcnf,
            false => FormulaForm::Cnf,
        }
    }

    fn from_definition(definition: &str) -> Result<Self, Error> {
        let definition = definition.trim();
        let tokens = if definition.contains('/') && Path::new(definition).is_file() {
            vec![definition.to_owned()]
        } else {
            shlex::split(definition).ok_or_else(|| {
                Error::InvalidSetting(format!("the solver `{definition}` has an unclosed quote"))
            })?
        };
        let mut solver = Self {
            name: String::new(),
            tokens,
            version: None,
            checksum: None,
            directory: None,
        };
        let (solver_token, options) = solver.split_definition()?;
        let program = Path::new(solver_token)
            .file_name()
            .ok_or_else(|| {
                Error::InvalidSetting(format!(
                    "the solver `{definition}` does not start with a name or a program"
                ))
            })?
            .to_string_lossy();
        let is_known =
            |token: &str| list_known_names().any(|name| name.eq_ignore_ascii_case(token));
        if is_known(solver_token)
            && options
                .first()
                .is_some_and(|second_token| is_known(second_token))
        {
            return Err(Error::InvalidSetting(format!(
                "`{definition}` names more than one solver; in a list, separate them by commas"
            )));
        }
        if solver.is_builtin() {
            Builtin::new(solver_token, options)?;
        }
        // A known program that is given by its path keeps the path in its name, to distinguish it
        // from the built-in solver or the preset.
        solver.name = match (
            solver.is_template(),
            External::preset(solver_token, options),
        ) {
            (true, _) => program.into_owned(),
            (false, None) if !solver.is_builtin() => join_shell_quoted(
                [program.as_ref()]
                    .into_iter()
                    .chain(options.iter().map(String::as_str)),
            ),
            _ if solver_token.contains('/') => solver.tokens.join(" "),
            _ => [&[solver_token.to_ascii_lowercase()], options]
                .concat()
                .join(" "),
        };
        solver.to_external(Path::new("toughnut"))?;
        Ok(solver)
    }

    fn split_definition(&self) -> Result<(&str, &[String]), Error> {
        let split_tokens = self
            .tokens
            .split_first()
            .map(|(solver_token, rest)| (solver_token.as_str(), rest));
        split_tokens.ok_or_else(|| {
            Error::InvalidSetting("a solver is missing; write, say, cadical,splr".to_owned())
        })
    }

    fn is_template(&self) -> bool {
        self.tokens
            .iter()
            .any(|token| token.contains("{cnf}") || token.contains("{xcnf}"))
    }

    /// Whether the solver is linked into toughnut.
    pub fn is_builtin(&self) -> bool {
        self.find_entry().is_some()
    }

    /// Returns the solver's registry entry, if the solver is built in.
    pub(crate) fn find_entry(&self) -> Option<&'static SolverEntry> {
        find_solver(self.tokens.first()?).filter(|_| !self.is_template())
    }
}

impl FromStr for Solver {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // In `cadical --elim=0` and in a path, the text before the `=` is not a name.
        let is_name = |name: &str| {
            !(name.contains(" -")
                || name.contains("{cnf}")
                || name.trim_start().starts_with(['/', '.']))
        };
        match text.split_once('=') {
            Some((name, definition)) if is_name(name) => Self::named(name, definition),
            _ => Self::from_definition(text),
        }
    }
}

/// Returns `directory` as an absolute path; `None` means the current directory.
pub(crate) fn resolve_directory(directory: Option<&Path>) -> Result<PathBuf, Error> {
    let directory = Path::new(".").join(directory.unwrap_or(Path::new("")));
    std::path::absolute(&directory).map_err(Error::from_read(&directory))
}

fn list_known_names() -> impl Iterator<Item = &'static str> {
    Builtin::names().chain(External::preset_names())
}

/// Joins `tokens` with shell quoting. Placeholders need no quotes.
fn join_shell_quoted(tokens: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "{}=-_./+:@".contains(c);
    let quote_token = |token: &str| match !token.is_empty() && token.chars().all(is_plain) {
        true => token.to_owned(),
        false => shlex::Quoter::new()
            .allow_nul(true)
            .quote(token)
            .unwrap_or_default()
            .into_owned(),
    };
    tokens
        .into_iter()
        .map(|token| quote_token(token.as_ref()))
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_gets_its_name_and_command() {
        let cases = [
            (
                "CaDiCaL",
                "cadical",
                "toughnut worker solve cadical --hints {xcnf} {proof}",
            ),
            (
                "cadical --elim=0",
                "cadical --elim=0",
                "toughnut worker solve cadical --option=--elim=0 --hints {xcnf} {proof}",
            ),
            (
                "my kissat = kissat --unsat",
                "my kissat",
                "kissat --unsat {cnf} {proof}",
            ),
            (
                "/opt/minisat",
                "/opt/minisat",
                "/opt/minisat {cnf} {result}",
            ),
            ("./bin/mine", "mine", "./bin/mine {cnf} {proof}"),
            (
                "new=cadical --lrat {cnf} {proof.lrat}",
                "new",
                "cadical --lrat {cnf} {proof.lrat}",
            ),
            (
                "sh 'my solver.sh' {cnf} out={proof}",
                "sh",
                "sh 'my solver.sh' {cnf} out={proof}",
            ),
        ];
        for (text, name, command) in cases {
            let solver: Solver = text.parse().unwrap();
            assert_eq!(solver.name(), name);
            assert_eq!(solver.command(&SolveRequest::for_checking(None)), command);
        }
    }

    #[test]
    fn quoted_comma_is_not_a_separator() {
        let solvers = Solver::parse_list("a=./a '--w=1,2' {cnf}, splr,").unwrap();
        let tokens: Vec<_> = solvers
            .iter()
            .map(|solver| solver.tokens.join(" "))
            .collect();
        assert_eq!(tokens, ["./a --w=1,2 {cnf}", "splr"]);
    }

    #[test]
    fn invalid_definitions_report_the_cause() {
        let cases = [
            ("cadicle", "did you mean `cadical`?"),
            ("", "a solver is missing"),
            ("minisat splr", "separate them by commas"),
            ("Cargo.toml", "did you mean `./Cargo.toml`?"),
            ("=splr", "empty name"),
            (". {cnf}", "does not start with"),
            ("'' {cnf}", "does not start with"),
            ("cadical --elmi=0", "no such option"),
            ("cadical --elim=7", "its range is 0 to 1"),
            ("cadical --lrat", "writes DRAT"),
            ("kissat-builtin --elmi=0", "no such option"),
            ("kissat-builtin --stable=3", "its range is 0 to 2"),
            ("varisat --vsids-decy=0.9", "did you mean `vsids-decay`?"),
            ("splr --ecl=fast", "--ecl=NUMBER"),
            (
                "structural --quick",
                "its only option is --no-new-variables",
            ),
        ];
        for (text, expected) in cases {
            let message = Solver::parse_list(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
