//! Cubes: parsed input round-trips, and its shape is classified correctly.

#![no_main]

use libfuzzer_sys::fuzz_target;
use toughnut_cnf::{Formula, Input};
use toughnut_cubes::{CubeCover, Icnf, analyse_cover, write_cubes};
use toughnut_formats::{Format, Notation};
use toughnut_verifier::{Options, check_proof};

fuzz_target!(|bytes: &[u8]| {
    let Ok(Icnf { cubes, .. }) = Icnf::read(Input::from_bytes("fuzz.icnf", bytes), None) else {
        return;
    };
    let mut output = Vec::new();
    write_cubes(&cubes, &mut output).unwrap();
    let reparsed = Icnf::read(Input::from_bytes("output.icnf", output), None).unwrap();
    assert_eq!(reparsed.cubes, cubes);

    let negations = Vec::from_iter(cubes.iter().map(|c| Vec::from_iter(c.iter().map(|l| -l))));
    match analyse_cover(&cubes) {
        CubeCover::Gap(gap) => {
            let is_satisfied =
                |clause: &Vec<i32>| clause.iter().any(|literal| gap.contains(literal));
            assert!(negations.iter().all(is_satisfied) && !gap.iter().any(|l| gap.contains(&-l)));
        }
        CubeCover::Tree(proof) => {
            let mut options = Options::default();
            (options.format, options.notation) = (Some(Format::Lrat), Some(Notation::Binary));
            let proof = Input::from_bytes("cover", proof);
            let report = check_proof(&Formula::from_clauses(negations), proof, &options);
            assert!(report.unwrap().is_verified());
        }
        CubeCover::NotATree => {}
    }
});
