use toughnut_cnf::Location;
use toughnut_formats::{Addition, RedundancyRule};

use super::stop_reason::StopReason;
use crate::{CheckError, Rejection, Statistics};

/// Statistics and warnings accumulated during a check. They are reported even after a rejection.
pub struct Counters {
    pub statistics: Statistics,
    pub warnings: Vec<String>,
    pub strongest_rule: RedundancyRule,
    /// A read error that occurred after the proof had reached a conflict.
    pub error_after_conflict: Option<CheckError>,
    first_absent_deletion: Option<Location>,
}

impl Counters {
    pub fn new(formula_clause_count: usize, thread_count: usize) -> Self {
        Self {
            statistics: Statistics {
                formula_clauses: formula_clause_count as u64,
                threads: thread_count,
                ..Statistics::default()
            },
            warnings: Vec::new(),
            strongest_rule: RedundancyRule::Rat,
            error_after_conflict: None,
            first_absent_deletion: None,
        }
    }

    #[inline]
    pub fn record_addition(&mut self, addition: &Addition) {
        self.statistics.lemmas += 1;
        self.strongest_rule = self.strongest_rule.max(addition.rule());
    }

    #[inline]
    pub fn record_deletion(&mut self, was_live: bool, location: Location) {
        self.statistics.deletions += 1;
        if !was_live {
            self.statistics.absent_deletions += 1;
            self.first_absent_deletion.get_or_insert(location);
        }
    }

    #[inline]
    pub fn record_ignored_deletion(&mut self) {
        self.statistics.deletions += 1;
        self.statistics.ignored_deletions += 1;
    }

    pub fn warn_unused_invalid_step(&mut self, rejection: &Rejection) {
        self.warnings.push(format!(
            "{rejection}; the refutation holds without that step"
        ));
    }

    /// Defers a read error that follows a conflict: input after the refutation is irrelevant, and a
    /// killed solver leaves a truncated step there. Other stop reasons are returned.
    pub fn defer_read_error(&mut self, stop_reason: StopReason) -> Result<(), StopReason> {
        match stop_reason {
            StopReason::Failed(error) if matches!(*error, CheckError::Read(_)) => {
                self.error_after_conflict = Some(*error);
                Ok(())
            }
            other => Err(other),
        }
    }

    pub fn finish(mut self) -> (Statistics, Vec<String>) {
        if let Some(location) = self.first_absent_deletion {
            self.warnings.push(match self.statistics.absent_deletions {
                1 => format!("the deletion at {location} refers to a clause that is not live"),
                count => format!(
                    "{count} deletions refer to a clause that is not live, the first at {location}"
                ),
            });
        }
        if let Some(error) = self.error_after_conflict {
            self.warnings.push(format!(
                "{error}; this error occurs after the refutation and is ignored"
            ));
        }
        (self.statistics, self.warnings)
    }
}
