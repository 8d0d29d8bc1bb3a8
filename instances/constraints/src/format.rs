//! Identifies the format of a problem from its extension or its content.

use std::path::Path;

use toughnut_cnf::{Input, ReadError, format_extension};

/// A format in which constraints are read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ProblemFormat {
    /// Clauses, and XORs as `x` lines.
    #[default]
    Dimacs,
    /// Linear pseudo-Boolean constraints and an objective.
    Opb,
    /// Hard and weighted soft clauses, with the old header or with none.
    Wcnf,
    /// Clauses and "at least k" constraints.
    Knf,
}

impl ProblemFormat {
    /// The format that the extension names, ignoring any compression, or else that of a regular
    /// file's content. The default is DIMACS. A pipe is not opened: use [`detect`](Self::detect).
    pub fn from_path(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let detect_from_content = || {
            let mut input = (path != "-" && path.is_file())
                .then(|| Input::open(path))?
                .ok()?;
            Self::detect(&mut input).ok()
        };
        Self::from_extension(path)
            .or_else(detect_from_content)
            .unwrap_or_default()
    }

    fn from_extension(path: &Path) -> Option<Self> {
        Some(match format_extension(path)?.as_str() {
            "opb" | "pb" | "pbo" | "wbo" => Self::Opb,
            "wcnf" => Self::Wcnf,
            "knf" => Self::Knf,
            "cnf" | "xcnf" => Self::Dimacs,
            _ => return None,
        })
    }

    /// Detects the format from the extension of the input's name, or else from its content, which
    /// is not consumed. The default is DIMACS.
    ///
    /// # Errors
    /// The input cannot be read.
    pub fn detect(input: &mut Input) -> Result<Self, ReadError> {
        /// Prefixes to try: long comments or soft clauses can precede the identifying line.
        const PREFIX_LENGTHS: [u64; 3] = [1 << 10, 1 << 18, 1 << 26];
        if let Some(format) = Self::from_extension(Path::new(input.name())) {
            return Ok(format);
        }
        for length in PREFIX_LENGTHS {
            let prefix = input.peek_prefix(length)?;
            let is_complete = (prefix.len() as u64) < length;
            let lines = prefix.split_inclusive(|&byte| byte == b'\n');
            let mut lines = lines.filter(|line| is_complete || line.ends_with(b"\n"));
            match lines.find_map(Self::from_line) {
                None if !is_complete => {}
                format => return Ok(format.unwrap_or_default()),
            }
        }
        Ok(Self::Dimacs)
    }

    /// Returns `None` for a comment, and for a line that several formats allow.
    fn from_line(line: &[u8]) -> Option<Self> {
        let line = String::from_utf8_lossy(line).to_ascii_lowercase();
        let mut tokens = line.split_ascii_whitespace();
        let (first_token, second_token) = (tokens.next()?, tokens.next().unwrap_or_default());
        match first_token.as_bytes() {
            [b'*', ..] => line.contains("#variable=").then_some(Self::Opb),
            [b'c', ..] => None,
            b"p" if second_token == "knf" => Some(Self::Knf),
            b"p" if second_token == "wcnf" => Some(Self::Wcnf),
            b"h" => Some(Self::Wcnf),
            _ if first_token.starts_with("min:") || first_token.starts_with("max:") => {
                Some(Self::Opb)
            }
            [b'0'..=b'9' | b'+' | b'-' | b'@' | b'>' | b'<' | b'=', ..] => {
                let is_constraint = line.contains('=') && line.contains(';');
                is_constraint.then_some(Self::Opb)
            }
            _ => Some(Self::Dimacs),
        }
    }
}
