//! `toughnut._native`, the package's private extension module. Its stubs are in `_native.pyi`.

mod audit;
mod board;
mod certify;
mod constraints;
mod count;
mod encoder;
mod error;
mod expand;
mod family;
mod instance;
mod interrupt;
mod literals;
mod optimise;
mod records;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        audit::audit, audit::audit_cnf, certify::certify, constraints::Constraints, count::count,
        error::Error, expand::expand, family::register_family, instance::Instance,
        literals::read_clauses, optimise::optimise, records::records,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
