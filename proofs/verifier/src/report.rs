//! The result of a proof check, and its JSON form.

use serde_json::{Value, json};
use toughnut_cnf::Location;
use toughnut_formats::{Format, Notation};

use crate::{
    Deletions, Direction, Options, RejectionReason, Statistics, TrimmedProof, Verdict, XorReason,
};

/// The outcome of checking a proof that could be read.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// Whether the proof refutes the formula.
    pub verdict: Verdict,
    /// Whether the verdict applies to the encoded constraints, not only to the formula's clauses.
    pub is_constraint_level: bool,
    /// The proof format. If detected from the content, the weakest format that covers all steps.
    pub format: Format,
    /// Whether the proof was text or binary.
    pub notation: Notation,
    /// The checking direction that was used.
    pub direction: Direction,
    /// The deletion semantics that were used.
    pub deletions: Deletions,
    /// Whether all deletions were ignored, overriding `deletions`.
    pub ignored_all_deletions: bool,
    /// The counters and timings of the check.
    pub statistics: Statistics,
    /// Warnings, which do not affect the verdict.
    pub warnings: Vec<String>,
    /// The trimmed proof, if [`Options::trim`] is set and the proof is verified.
    pub trimmed: Option<TrimmedProof>,
    pub(crate) allow_gap: bool,
}

impl Report {
    /// Whether the formula is now known to be unsatisfiable.
    pub fn is_verified(&self) -> bool {
        self.verdict == Verdict::Verified
    }

    /// Whether the proof shows a refutation, satisfiability or an optimum, or with [`Options::allow_gap`] any bounds.
    pub fn is_accepted(&self) -> bool {
        match self.verdict {
            Verdict::Bounds { bound, cost, .. } => self.allow_gap || cost == Some(bound),
            Verdict::Satisfiable => true,
            _ => self.is_verified(),
        }
    }

    /// Returns the report of a check that timed out before its first step, or that the caller
    /// abandoned. It includes the warning about an invalid step, if one was found.
    pub fn timed_out(options: &Options) -> Self {
        Self {
            verdict: Verdict::TimedOut,
            is_constraint_level: false,
            format: options.format.unwrap_or(Format::Drat),
            notation: options.notation.unwrap_or_default(),
            direction: options.effective_direction(),
            deletions: options.deletions,
            ignored_all_deletions: options.ignore_deletions,
            statistics: Statistics {
                threads: options.thread_count(),
                seconds: options.timeout.unwrap_or_default().as_secs_f64(),
                ..Statistics::default()
            },
            warnings: Vec::from_iter(options.progress.timeout_warning()),
            trimmed: None,
            allow_gap: options.allow_gap,
        }
    }

    /// Returns the object that `toughnut check --json` prints for the instance named `instance`.
    pub fn to_json(&self, instance: &str) -> Value {
        let mut record = json!({
            "instance": instance,
            "verified": self.is_accepted(),
            "reason": (!self.is_accepted()).then(|| self.verdict.to_string()),
            "refutes": self.is_verified().then_some(if self.is_constraint_level { "constraints" } else { "clauses" }),
            "timed_out": self.verdict == Verdict::TimedOut,
            "derivation": self.verdict == Verdict::Derivation,
            "format": self.format.extension(),
            "binary": self.notation == Notation::Binary,
            "direction": self.direction,
            "deletions": if self.ignored_all_deletions { json!("ignored") } else { json!(self.deletions) },
            "statistics": self.statistics,
            "warnings": self.warnings,
        });
        if self.verdict == Verdict::Satisfiable {
            record["satisfiable"] = true.into();
        }
        if let Verdict::Bounds {
            bound,
            cost,
            is_maximum,
        } = self.verdict
        {
            let to_json_number = |value: i128| {
                serde_json::Number::from_i128(value).map_or(json!(value.to_string()), Value::Number)
            };
            (record["bound"], record["cost"]) =
                (to_json_number(bound), cost.map(to_json_number).into());
            record["maximised"] = is_maximum.into();
            record["optimal"] = (cost == Some(bound)).into();
        }
        if let Verdict::Rejected(rejection) = &self.verdict {
            let candidate_clause = match &rejection.reason {
                RejectionReason::NotRat {
                    candidate_clause, ..
                }
                | RejectionReason::InvalidWitness { candidate_clause } => Some(candidate_clause),
                _ => None,
            };
            let clause = (!matches!(rejection.reason, RejectionReason::InvalidStatement(_)))
                .then_some(&rejection.clause);
            let (unit, offset) = match rejection.location {
                Location::Line(line) => ("line", line),
                Location::Byte(byte) => ("byte", byte),
            };
            record["rejection"] = json!({ "step": rejection.step, unit: offset, "clause": clause, "against": candidate_clause });
            if let RejectionReason::Xor {
                adds_clause,
                reason,
            } = &rejection.reason
            {
                if !adds_clause {
                    record["rejection"]["xor"] = record["rejection"]["clause"].take();
                }
                if let XorReason::WrongSum {
                    variables, parity, ..
                } = reason
                {
                    record["rejection"]["sum"] =
                        json!({ "variables": variables, "parity": u8::from(*parity) });
                }
            }
        }
        record
    }
}
