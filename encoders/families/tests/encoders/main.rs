//! Tests the encoders against brute-force enumeration.

mod brute_force;
mod constraints;
mod formats;
mod geometry;
mod graphs;
mod hashes;
mod models;
mod order;
mod readers;
mod spec_comments;
mod symmetry;
mod user_constraints;
mod variants;

use toughnut_families::Encoding;

const AMO_NAMES: [&str; 8] = [
    "pairwise",
    "sequential",
    "commander",
    "bitwise",
    "ladder",
    "product",
    "bimander",
    "mixed",
];
const CARD_NAMES: [&str; 5] = ["totalizer", "sequential", "sorter", "modulo", "adder"];

fn encode_spec(spec: &str) -> Encoding {
    Encoding::new(&spec.parse().unwrap()).unwrap()
}
