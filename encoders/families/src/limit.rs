//! The limit on a formula's size.

/// The maximum clause count of a spec, by an estimate made before any is written.
pub const MAX_ENCODED_CLAUSES: u64 = 500_000_000;

/// A spec whose formula would exceed [`MAX_ENCODED_CLAUSES`].
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error(
    "`{spec}` needs {} clauses, and the limit is {MAX_ENCODED_CLAUSES}; choose a smaller board or a more compact encoding", describe_count(*clause_count)
)]
pub struct TooLarge {
    spec: String,
    clause_count: f64,
}

/// An encoding that stops counting at the limit reports a count above 10^18.
fn describe_count(clause_count: f64) -> String {
    match clause_count < 1e18 {
        true => format!("about {clause_count:.1e}"),
        false => "too many".into(),
    }
}

impl TooLarge {
    pub(crate) fn check_clause_count(clause_count: f64) -> Result<(), Self> {
        if clause_count > MAX_ENCODED_CLAUSES as f64 {
            return Err(Self {
                spec: String::new(),
                clause_count,
            });
        }
        Ok(())
    }

    pub(crate) fn with_spec(self, spec: &impl ToString) -> Self {
        let spec = spec.to_string();
        Self { spec, ..self }
    }
}
