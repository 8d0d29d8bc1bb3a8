//! The proof system of VeriPB: B. Bogaerts, S. Gocht, C. McCreesh and J. Nordström, "Certified
//! Dominance and Symmetry Breaking for Combinatorial Optimisation", JAIR 77, 2023. No clausal
//! verdict depends on this module.
//!
//! A [`Configuration`] has the live constraints L, their subset the *core* C, an objective f (0 if
//! there is none), a cutoff, and a preorder ⪯ (which relates all assignments if none is loaded).
//! The *base* B is C and every constraint that was live at the last unchecked deletion from B.
//! Outside subproofs:
//!
//! 1. For each solution of the premises with a cost c below the cutoff, L has a solution with f ≤ c.
//! 2. For each solution α of B, L has a solution β with β ⪯ α and f(β) ≤ f(α).
//! 3. Until the first unchecked deletion, for each solution α of C the premises have a solution
//!    that costs at most f(α).
//! 4. While strengthening to the core is on, C implies L.
//! 5. No constraint, objective, witness or loaded literal has an auxiliary variable of an order.
//!
//! Adding an implied constraint, moving one to C, and deleting one outside B preserve all five.
//! After an unchecked deletion from B, or a new order, B = L, so 2 is trivial. The rules with a
//! witness are argued in `subproof.rs`. A lower bound follows from 1, and a solution from 3.

mod configuration;
mod constraint;
mod database;
mod error;
mod frame;
mod goal;
mod order;
mod order_definition;
mod subproof;

pub use configuration::Configuration;
pub use constraint::{Constraint, Substitution};
pub use database::{ASSUMPTION_HINT, Database, get_literal_index};
pub use error::{GoalId, RuleError, RuleResult};
pub use goal::{Goal, Justification};
pub use order::{Order, Scope};
