//! End-to-end tests of `check`, `convert`, `drat-trim` and `info`.

mod cases;
mod convert;
mod corpus;
mod corpus_results;
mod cutting_planes;
mod drat_trim;
mod edge_cases;
mod external_checkers;
mod frat;
mod inputs;
mod inspection;
mod interoperability;
mod limits;
mod models;
mod mutants;
mod outputs;
mod substitution;
mod veripb;
mod veripb_rules;
mod xlrup;

use serde_json::Value;

use crate::support::TestDir;

/// The unsatisfiable formula of all four binary clauses over two variables.
const SQUARE_CNF: &str = "p cnf 2 4\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n";

impl TestDir {
    /// Creates a test directory with the formula `square.cnf` and its refutation `square.drat`.
    fn with_square() -> Self {
        let dir = Self::new();
        dir.write("square.cnf", SQUARE_CNF);
        dir.write("square.drat", "1 0\n0\n");
        dir
    }

    /// Copies the regression fixtures from `tests/cases/faults`.
    fn with_fixtures() -> Self {
        let dir = Self::new();
        let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/faults");
        for path in std::fs::read_dir(directory)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            if let Ok(content) = std::fs::read(&path) {
                dir.write(path.file_name().unwrap().to_str().unwrap(), content);
            }
        }
        dir
    }

    fn read_bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn run_json(&self, arguments: &str) -> Value {
        let output = self.capture_output(&format!("{arguments} --json"));
        serde_json::from_str(&output.stdout).expect(&output.stderr)
    }

    /// Returns the exit status, and asserts that the `s` line agrees with it.
    fn run_check(&self, arguments: &str) -> i32 {
        let output = self.capture_output(arguments);
        let expected = ["s VERIFIED", "s NOT VERIFIED"].get(output.status as usize);
        assert_eq!(
            output.stdout.lines().last(),
            expected.copied(),
            "{arguments}"
        );
        output.status
    }
}
