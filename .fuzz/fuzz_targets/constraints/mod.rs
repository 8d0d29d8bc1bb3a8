//! Shared code of the fuzz targets for constraint files.

use toughnut_cnf::{Input, Model};
use toughnut_constraints::{ConstraintSet, ProblemFormat};
use toughnut_files::{FileFormat, write_problem};

/// A parsed problem must evaluate an assignment identically after a round trip through OPB.
pub fn check_round_trip(bytes: &[u8], format: ProblemFormat) {
    let Ok(set) = ConstraintSet::read(Input::from_bytes("fuzz", bytes), format) else {
        return;
    };
    let mut output = Vec::new();
    write_problem(&set, Default::default(), FileFormat::Opb, &mut output).unwrap();
    let reparsed = match ConstraintSet::read(Input::from_bytes("opb", output), ProblemFormat::Opb) {
        Ok(reparsed) => reparsed,
        // Writing moves the weights of negated literals into the bound, and soft clauses add variables.
        Err(error) => return assert!(error.to_string().contains("the limit is"), "{error}"),
    };
    let values =
        (1..=1000).map(|variable| set.is_true(&Model::from_values([true, false, true]), variable));
    let model = Model::from_values(values);
    if toughnut_constraints::Problem::variables(&set) <= 1000 {
        assert_eq!(set.check(&model).is_ok(), reparsed.check(&model).is_ok());
    }
}
