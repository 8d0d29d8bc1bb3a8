//! VeriPB statements about satisfiable constraints: none may refute them, or bound them wrongly.

#![no_main]

use libfuzzer_sys::fuzz_target;
use toughnut_cnf::{Formula, Input};
use toughnut_constraints::{ConstraintSet, ProblemFormat};
use toughnut_verifier::{Options, Verdict, check_proof_with_constraints};

/// The first constraint forces x1 and one of x2 and x3, of which x2 is cheaper.
const PROBLEM: &str = "min: 2 x1 1 x2 3 x3 ;\n2 x1 1 x2 1 x3 >= 3 ;\n1 x2 1 x3 1 x4 = 1 ;\n1 x5 1 ~x6 >= 1 ;\n1 x6 1 x7 >= 1 ;\n";
const OPTIMUM: i128 = 3;

fuzz_target!(|statements: &[u8]| {
    let problem =
        ConstraintSet::read(Input::from_bytes("f.opb", PROBLEM), ProblemFormat::Opb).unwrap();
    let formula = Formula::from_clauses([[1, 2], [1, -2], [-1, 2], [3, 4]]);
    let has_conclusion = statements.windows(10).any(|text| text == b"conclusion");
    let footer: &[u8] = if has_conclusion {
        b";"
    } else {
        b";output NONE;conclusion NONE;"
    };
    let header = b"pseudo-Boolean proof version 3.0\n";
    let proof = [header, statements, footer, b"end pseudo-Boolean proof;"].concat();
    for (constraints, trim) in [(Some(&problem as _), false), (None, false), (None, true)] {
        let mut options = Options::default();
        (options.trim, options.threads) = (trim, 1.try_into().ok());
        let input = Input::from_bytes("p.pbp", &proof[..]);
        let Ok(report) = check_proof_with_constraints(&formula, constraints, input, &options)
        else {
            continue;
        };
        assert!(!report.is_verified());
        if let Verdict::Bounds { bound, cost, .. } = report.verdict {
            assert!(bound <= OPTIMUM && cost.is_none_or(|cost| cost >= OPTIMUM));
        }
    }
});
