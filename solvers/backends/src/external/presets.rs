//! The command lines of well-known solvers.

use super::request::ArgumentCondition::{self, Always, ProofRequested, Seeded};

pub(super) struct Preset {
    pub name: &'static str,
    pub program: &'static str,
    pub arguments: &'static [(ArgumentCondition, &'static str)],
    /// Trailing proof arguments, as (XLRUP support, argument) pairs. A pair applies if its flag
    /// matches the installed program's XLRUP support.
    pub proof_by_xlrup_support: &'static [(bool, &'static str)],
    pub has_version_flag: bool,
    pub max_seed: u32,
}

/// A program path selects the first preset whose `program` matches its file name.
pub(super) const PRESETS: &[Preset] = &[
    Preset {
        name: "kissat",
        program: "kissat",
        arguments: &[
            (Seeded, "--seed={seed}"),
            (Always, "{cnf}"),
            (ProofRequested, "{proof}"),
        ],
        proof_by_xlrup_support: &[],
        has_version_flag: true,
        max_seed: i32::MAX as u32,
    },
    Preset {
        name: "cadical-installed",
        program: "cadical",
        arguments: &[
            // Without shuffling, the seed has almost no effect.
            (Seeded, "--seed={seed}"),
            (Seeded, "--shuffle=1"),
            (Seeded, "--shufflerandom=1"),
            (Always, "{cnf}"),
            (ProofRequested, "{proof}"),
        ],
        proof_by_xlrup_support: &[],
        has_version_flag: true,
        max_seed: 2_000_000_000,
    },
    Preset {
        name: "cryptominisat",
        program: "cryptominisat5",
        arguments: &[(Seeded, "--random={seed}"), (Always, "{cnf}")],
        proof_by_xlrup_support: &[(true, "{proof.xlrup}"), (false, "{proof.frat}")],
        has_version_flag: true,
        max_seed: u32::MAX,
    },
    // A FRAT proof would be about CryptoMiniSat's own clauses for the XOR rows, and requesting one
    // makes version 5.11.4 abort when Gauss-Jordan elimination finds the conflict.
    Preset {
        name: "cryptominisat-xor",
        program: "cryptominisat5",
        arguments: &[(Seeded, "--random={seed}"), (Always, "{xcnf}")],
        proof_by_xlrup_support: &[(true, "{proof.xlrup}")],
        has_version_flag: true,
        max_seed: u32::MAX,
    },
    Preset {
        name: "minisat",
        program: "minisat",
        arguments: &[
            // MiniSat takes any positive real as its seed, but not 0.
            (Seeded, "-rnd-seed={seed}.5"),
            (Seeded, "-rnd-init"),
            (Always, "{cnf}"),
            (Always, "{result}"),
        ],
        proof_by_xlrup_support: &[],
        has_version_flag: false,
        max_seed: u32::MAX,
    },
    Preset {
        name: "picosat",
        program: "picosat",
        arguments: &[
            // PicoSAT prints statistics only in verbose mode.
            (Always, "-v"),
            (Seeded, "-s"),
            (Seeded, "{seed}"),
            (ProofRequested, "-R"),
            (ProofRequested, "{proof}"),
            (Always, "{cnf}"),
        ],
        proof_by_xlrup_support: &[],
        has_version_flag: true,
        max_seed: u32::MAX,
    },
];
