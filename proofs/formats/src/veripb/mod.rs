//! The statements of VeriPB 3.0, a proof format for linear constraints, and their parser.
//!
//! A rule with a subproof is a flat sequence here: the rule, the statements of its subproof, and
//! [`VeriPbStatement::EndBlock`].

mod blocks;
mod operands;
mod rules;
mod statement;
mod tokens;

pub(crate) use blocks::Parser;
pub use statement::{
    Conclusion, ConstraintReference, MAX_LABEL_REFERENCE, ParsedConstraint, PolToken, Selection,
    SymbolTable, VeriPbStatement, Witness,
};
