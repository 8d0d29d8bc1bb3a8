//! End-to-end tests of the toughnut binary and library.

mod audit;
mod backends;
mod bench;
mod certify;
mod checking;
mod cnf_audit;
mod conquer;
mod constraint_files;
mod families;
mod fuzz;
mod optimise;
mod project;
mod puzzles;
mod report;
mod slurm;
mod solve;
mod support;
mod symmetry;
