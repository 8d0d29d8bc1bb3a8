//! Sparse linear equations modulo a small prime power: a solution, or weights that refute them.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! A colouring argument gives each square a weight, such that every piece covers a total of 0 and
//! the board does not. With one equation for each square, that is a linear combination in which
//! the variables cancel and the constants do not, so Gaussian elimination finds it.
//! A [`Matrix`] gives an exact determinant, by elimination modulo many large primes.
//! The crate also provides [`MaximumMatching`], which puzzles and solvers share.
//!
//! ```
//! use toughnut_modular::{Budget, LinearSystem};
//!
//! // Dominoes 0, 1 and 2 on a ring of three squares.
//! let mut system = LinearSystem::new();
//! for [left, right] in [[2, 0], [0, 1], [1, 2]] {
//!     system.add_equation([(left, 1), (right, 1)], 1);
//! }
//! let mut budget = Budget::new(1 << 20, 1 << 20);
//! let certificate = system.refute(&LinearSystem::MODULI, &mut budget)?.expect("three is odd");
//! assert_eq!((certificate.modulus, certificate.weights), (2, vec![1, 1, 1]));
//! # Ok::<(), toughnut_modular::BudgetExhausted>(())
//! ```

mod budget;
mod determinant;
mod elimination;
mod field;
mod matching;
mod order;
mod solve;
mod system;
mod vector;

pub use budget::{Budget, BudgetExhausted};
pub use determinant::Matrix;
pub use matching::MaximumMatching;
pub use order::EliminationOrder;
pub use solve::{Certificate, SolveResult};
pub use system::LinearSystem;
