//! Runs the same derivation through `CuttingPlanesChecker` and `VeripbWriter`.

use toughnut_cnf::{Formula, Input};
use toughnut_constraints::{
    ConstraintId, ConstraintSet, Inequality, Operation, PremiseSink, ProblemFormat,
};
use toughnut_verifier::{
    CuttingPlanesChecker, Options, Verdict, VeripbWriter, check_proof_with_constraints,
};

/// x1 or x2 must be true, at cost 2 or more, and x3 contributes at least -1, so the optimum is 1.
const PROBLEM: &str = "min: 2 x1 3 x2 -1 x3 ;\n1 x1 1 x2 >= 1 ;\n";

fn derive_bound(prover: &mut dyn PremiseSink) -> ConstraintId {
    prover.begin(3, 1);
    let premise = prover.add_premise(&Inequality::new([(1, 1), (1, 2)], 1));
    let [forward, converse] = prover.define(4, &[(1, 1), (1, 2)], 1);
    let unit = prover.propagate(&[4], &[converse, premise]);
    let [forward, unit] = [forward, unit].map(Operation::Constraint);
    prover.combine(&[forward, unit, Operation::Add, Operation::Multiply(2)])
}

#[test]
fn lower_bound_round_trips_through_veripb() {
    let problem =
        ConstraintSet::read(Input::from_bytes("f.opb", PROBLEM), ProblemFormat::Opb).unwrap();
    let mut checker = CuttingPlanesChecker::new(problem.objective.as_ref());
    let mut writer = VeripbWriter::new(Vec::new(), problem.objective.as_ref());
    let id = derive_bound(&mut checker);
    assert_eq!(
        (derive_bound(&mut writer), checker.lower_bound(id)),
        (id, Ok(1))
    );

    let text = writer
        .conclude_bounds(1, id, Some((1, &[1, -2, 3])))
        .unwrap();
    let (proof, options) = (Input::from_bytes("p.pbp", text), Options::default());
    let report = check_proof_with_constraints(&Formula::new(), Some(&problem), proof, &options);
    assert_eq!(
        report.unwrap().verdict,
        Verdict::Bounds {
            bound: 1,
            cost: Some(1),
            is_maximum: false
        }
    );

    // After an invalid step the checker returns no bound, even one derived before that step.
    (&mut checker as &mut dyn PremiseSink).propagate(&[], &[1]);
    assert!(checker.finish().is_err() && checker.lower_bound(id).is_err());
    assert!(checker.refutation().is_none());
}
