//! An external proof checker, run as a subprocess.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use toughnut_backends::{ExitReason, External, ProcessExit};
use toughnut_cnf::Input;
use toughnut_common::quote_input;
use toughnut_formats::Format;

use crate::solver::resolve_directory;
use crate::{Error, Status, VerificationResult};

/// The success lines of drat-trim, lrat-trim, gratchk, cake_lpr, VeriPB and lrat-check. The
/// whole line must match: VeriPB also prints `s VERIFIED NO CONCLUSION`.
const ACCEPT_LINES: [&str; 4] = [
    "s VERIFIED",
    "s VERIFIED UNSAT",
    "s VERIFIED UNSATISFIABLE",
    "c VERIFIED",
];
/// Lowercase output fragments that indicate an unchecked assumption or an incomplete check.
const CAVEAT_PATTERNS: [&str; 4] = [
    "assumption",
    "not a refutation",
    "verification incomplete",
    "not checked",
];
const REJECT_LINES: [&str; 2] = ["s NOT VERIFIED", "c NOT VERIFIED"];

/// A command with `{cnf}` and `{proof}` that checks refutations, such as `veripb {cnf} {proof}`.
///
/// With a format in the placeholder, as in `cake_lpr {cnf} {proof.lrat}`, a proof that toughnut has
/// verified is first rewritten in that format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExternalChecker {
    command: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    directory: Option<PathBuf>,
}

impl FromStr for ExternalChecker {
    type Err = Error;

    fn from_str(command: &str) -> Result<Self, Error> {
        let checker = Self {
            command: command.trim().to_owned(),
            directory: None,
        };
        if !checker.to_external()?.writes_proofs() {
            return Err(Error::InvalidSetting(format!(
                "the checker `{command}` lacks {{proof}}, which stands for the proof's file"
            )));
        }
        Ok(checker)
    }
}

impl ExternalChecker {
    /// The checker's command template.
    pub fn command(&self) -> &str {
        &self.command
    }

    /// Sets the working directory, against which relative paths in the command are resolved.
    #[must_use]
    pub fn in_directory(self, directory: impl Into<PathBuf>) -> Self {
        let directory = Some(directory.into());
        Self { directory, ..self }
    }

    /// Checks that the program exists, and records its absolute working directory.
    ///
    /// # Errors
    ///
    /// If its program cannot be found.
    pub fn probe(&self) -> Result<Self, Error> {
        self.to_external()?.locate()?;
        Ok(self
            .clone()
            .in_directory(resolve_directory(self.directory.as_deref())?))
    }

    pub(crate) fn to_external(&self) -> Result<External, Error> {
        let external = External::from_template("the checker", &self.command)?;
        Ok(external.in_directory(Path::new(".").join(self.directory.clone().unwrap_or_default())))
    }

    /// Combines the built-in checker's `result` with this checker's `exit`. A proof is verified
    /// only if this checker accepts it without a caveat and the built-in one does not reject it.
    /// This checker's rejection is inconclusive, since it may not support the format.
    pub(crate) fn combine_results(
        &self,
        result: &mut VerificationResult,
        exit: &ProcessExit,
        proof: &Path,
    ) -> Result<(), Error> {
        let external = self.to_external()?;
        let files = external.list_program_files()?;
        let name = files.last().and_then(|file| file.file_name());
        let name = name.unwrap_or_default().display();
        let builtin_name = result.verified_by.clone().unwrap_or_default();
        let reason = result.detail.clone().unwrap_or_default();
        let verdict = match (result.status, is_accepted(exit, result.is_verified())) {
            (Status::Solved, true) => Ok(format!("{builtin_name}, {name}")),
            (Status::Solved, false) => {
                let hint = match external.proof_kind() {
                    _ if result.format == Some(Format::Xlrup) => {
                        "; the solver wrote XLRUP, which cake_xlrup reads with the formula that the solver got, and as text only with --no-binary"
                    }
                    Some(_) => "",
                    None => "; if it reads one format only, name that, as in {proof.lrat}",
                };
                Err(format!(
                    "{builtin_name} accepts the proof, but {name} does not: {}{hint}",
                    describe_exit(exit)
                ))
            }
            (Status::Wrong, true) => Err(format!(
                "the checkers disagree: {name} accepts the proof, but {reason}"
            )),
            (Status::Wrong, false) => return Ok(()),
            (_, true) if let Some(caveat) = find_caveat(exit, proof) => Err(format!(
                "{name} accepts the proof with a reservation: {caveat}"
            )),
            (_, true) => Ok(name.to_string()),
            (_, false) => Err(format!(
                "{reason}; and {name} does not accept it: {}",
                describe_exit(exit)
            )),
        };
        match verdict {
            Ok(checkers) => result.set_verified(checkers),
            Err(detail) => result.set_failed(Status::Unverified, detail),
        }
        Ok(())
    }
}

/// The exit status is insufficient, since cake_lpr exits with 0 on a bad proof too.
/// lrat-trim exits with 20 on a valid proof, and drat-trim with 1 on a conflict during parsing.
fn is_accepted(exit: &ProcessExit, is_verified_already: bool) -> bool {
    let iter_lines = || exit.output.split(['\n', '\r']).map(str::trim);
    let has_line = |verdicts: &[&str]| iter_lines().any(|line| verdicts.contains(&line));
    let is_success = match exit.reason {
        ExitReason::Exited(0 | 20) => true,
        ExitReason::Exited(1) => is_verified_already || has_line(&["c trivial UNSAT"]),
        _ => false,
    };
    is_success && has_line(&ACCEPT_LINES) && !has_line(&REJECT_LINES)
}

/// Returns why an accepted proof may not establish unsatisfiability. VeriPB does not check its rule
/// `a`, and `--hide-warnings` suppresses the warning, so the proof is searched too.
fn find_caveat(exit: &ProcessExit, proof: &Path) -> Option<String> {
    let is_caveat = |line: &&str| {
        // Skip lines with a path, since a directory name could match a pattern.
        let line = line.to_lowercase();
        !line.contains('/') && CAVEAT_PATTERNS.iter().any(|pattern| line.contains(pattern))
    };
    match (
        exit.output.split(['\n', '\r']).find(is_caveat),
        find_assumption_line(proof),
    ) {
        (Some(line), _) => Some(format!("it says `{}`", line.trim())),
        (None, Ok(line)) => {
            line.map(|line| format!("line {line} of the proof is an unchecked assumption"))
        }
        (None, Err(error)) => Some(format!(
            "the proof cannot be searched for assumptions: {error}"
        )),
    }
}

/// Returns the line number of a VeriPB proof's first rule `a`. No other token equals `a`.
fn find_assumption_line(proof: &Path) -> io::Result<Option<usize>> {
    let reader = Input::open(proof).and_then(Input::into_reader);
    let mut reader = reader.map_err(io::Error::other)?;
    let mut header = Vec::new();
    reader.by_ref().take(1 << 16).read_to_end(&mut header)?;
    let reader = BufReader::new(header.chain(reader));
    let text = String::from_utf8_lossy(&header);
    let Some((_, version)) = text.split_once("pseudo-Boolean") else {
        return Ok(None);
    };
    // From version 3, a line that starts with `*` may continue a sum.
    let has_star_comments = version.chars().find(char::is_ascii_digit) < Some('3');
    for (index, line) in reader.split(b'\n').enumerate() {
        let line = line?;
        let code = String::from_utf8_lossy(&line);
        let code = code.split('%').next().unwrap_or_default().trim_start();
        let mut tokens = code.split(|c: char| !c.is_alphanumeric() && !"_[]{}^@".contains(c));
        if !(has_star_comments && code.starts_with('*')) && tokens.any(|token| token == "a") {
            return Ok(Some(index + 1));
        }
    }
    Ok(None)
}

fn describe_exit(exit: &ProcessExit) -> String {
    let iter_lines = || exit.output.split(['\n', '\r']).map(str::trim);
    let status_line = iter_lines().rfind(|line| line.starts_with("s "));
    let last_line = status_line.or_else(|| iter_lines().rfind(|line| !line.is_empty()));
    match (exit.reason, last_line) {
        (ExitReason::Exited(status), Some(line)) => {
            format!("exit status {status}, after {}", quote_input(line))
        }
        (ExitReason::Exited(status), None) => {
            format!("exit status {status}, and no line `s VERIFIED`")
        }
        _ => exit.to_string(),
    }
}
