//! Small cases derived from the definitions, and call sequences that no proof file can
//! produce. The verifier's property tests compare the rules with a naive checker.

mod cutting_planes;
mod lazy;
mod live;
mod obligations;
mod parities;
mod sums;
mod transaction;
