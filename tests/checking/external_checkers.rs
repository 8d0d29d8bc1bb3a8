//! External checkers from PATH verify the proofs that toughnut writes.

use std::process::Command;

use super::TestDir;

impl TestDir {
    /// Returns whether an external checker exits with 0, and its output.
    pub(super) fn try_checker(&self, command_line: &str) -> (bool, String) {
        let arguments = Vec::from_iter(command_line.split(' '));
        let mut command = Command::new(arguments[0]);
        let output = command
            .args(&arguments[1..])
            .current_dir(self.path(""))
            .output()
            .expect(command_line);
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        (output.status.success(), text)
    }

    /// Asserts that an external checker exits with 0, and returns its output.
    #[track_caller]
    pub(super) fn run_checker(&self, command_line: &str) -> String {
        let (has_succeeded, text) = self.try_checker(command_line);
        assert!(has_succeeded, "{command_line}\n{text}");
        text
    }
}

#[test]
#[ignore = "needs rate"]
fn peers_rate_accepts_trimmed_proofs() {
    let dir = TestDir::new();
    for (spec, solver, format) in [
        ("mchess:8", "cadical", "drat"),
        ("coins:10,at-most=min-1", "cadical", "drat"),
        ("tseitin:20", "structural", "drat"),
        ("pigeons:8", "structural", "dpr"),
        ("mchess:10", "structural", "dpr"),
    ] {
        dir.run_ok(&format!("gen {spec} -o f.cnf"));
        dir.run(&format!("solve f.cnf -s {solver} --proof p.{format}"), 20);
        dir.run_ok(&format!(
            "check f.cnf p.{format} --emit q.{format} --core core.cnf"
        ));
        for formula in ["f.cnf", "core.cnf"] {
            assert!(
                dir.run_checker(&format!("rate {formula} q.{format}"))
                    .contains("s VERIFIED")
            );
        }
    }
}
