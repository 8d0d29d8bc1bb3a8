//! Certified optimisation, and the check of another solver's claim of optimality.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.

mod answer;
mod cores;
mod descent;
mod error;
mod log;
mod matching;
mod optimum;
mod schedule;
mod search;
mod totalizer;

pub use answer::{AnswerOptions, AnswerRejection, AnswerResult, check_answer};
pub use error::OptimiseError;
pub use optimum::{OptimiseOptions, Optimum, optimise, select_objective};
