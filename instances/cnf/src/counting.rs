//! The comments from which model counters read their task, projection and weights.

use std::fmt;

use crate::Lit;

/// A `c t`, `c p show`, `c ind` or `c p weight` line of a model counting instance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CountingLine {
    keyword: &'static str,
    literals: Vec<Lit>,
    /// The task or the weight, verbatim, and the terminating 0.
    suffix: String,
}

impl CountingLine {
    /// Reads a comment's text. `None` if it is an ordinary comment.
    pub(crate) fn parse(comment: &str) -> Option<Self> {
        let tokens = Vec::from_iter(comment.split_ascii_whitespace());
        let (keyword, literals, suffix) = match tokens[..] {
            ["t", task @ ("mc" | "wmc" | "pmc" | "pwmc")] => ("t", &[][..], task.to_owned()),
            ["p", "show", ..] => ("p show", &tokens[2..], "0".to_owned()),
            ["ind", ..] => ("ind", &tokens[1..], "0".to_owned()),
            ["p", "weight", _, _, ..] => ("p weight", &tokens[2..3], tokens[3..].join(" ")),
            _ => return None,
        };
        let literals = literals.iter().take_while(|&&token| token != "0");
        let literals =
            literals.map(|token| token.parse().ok().filter(|&l| l != 0 && l != Lit::MIN));
        let literals = literals.collect::<Option<_>>()?;
        Some(Self {
            keyword,
            literals,
            suffix,
        })
    }

    /// The variables of a projection, or the weighted literal.
    pub fn literals(&self) -> &[Lit] {
        &self.literals
    }

    /// Applies `rename_literal` to each literal. A projection lists variables, so it drops signs.
    pub fn map_literals(&self, rename_literal: impl Fn(Lit) -> Lit) -> Self {
        let mut line = self.clone();
        for literal in &mut line.literals {
            *literal = match self.keyword {
                "p weight" => rename_literal(*literal),
                _ => rename_literal(*literal).abs(),
            };
        }
        line
    }
}

impl fmt::Display for CountingLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "c {}", self.keyword)?;
        for literal in &self.literals {
            write!(f, " {literal}")?;
        }
        write!(f, " {}", self.suffix)
    }
}
