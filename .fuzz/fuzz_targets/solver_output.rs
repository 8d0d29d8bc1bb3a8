//! What an external solver prints and writes: any bytes give an answer, never an error.
//!
//! A fixed script replays the input as its output, as its FRAT proof and, on request, as its result
//! file. The first byte chooses that and the exit status.

#![no_main]

use libfuzzer_sys::fuzz_target;
use toughnut_backends::{Answer, External, FormulaFiles, ScratchDir, SolveRequest};
use toughnut_cnf::Formula;

fuzz_target!(|bytes: &[u8]| {
    let Some((&flags, output)) = bytes.split_first() else {
        return;
    };
    let status = [0, 10, 20, 15][usize::from(flags & 3)];
    let (result, redirect) = match flags & 4 {
        0 => ("", ""),
        _ => ("{result}", ">&2"),
    };
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("output"), output).unwrap();
    let template = format!(
        r#"sh -c 'tee "$@" <output {redirect}; exit {status}' {{cnf}} {{proof.frat}} {result}"#
    );
    let solver = External::from_template("replay", &template).unwrap();
    let scratch = ScratchDir::new(directory.path(), None).unwrap().into();
    let formula = FormulaFiles::write(&Formula::from_clauses([[1, 2]]), &scratch).unwrap();
    let run = solver
        .in_directory(directory.path())
        .run(&formula, &SolveRequest::for_checking(None), None)
        .unwrap();
    match run.answer {
        Answer::Sat(_) => assert!(run.proof().is_none()),
        Answer::Unsat(_) => assert!(matches!(status, 0 | 20)),
        Answer::Unknown(_) => assert!(run.proof().is_none()),
    }
});
