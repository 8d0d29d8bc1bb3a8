//! A safe handle on one Kissat. It uses only the library, which has no signal handlers or shared state.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use pindakaas_kissat as sys;
use toughnut_cnf::Formula;

use super::adapter::SearchResult;
use super::c_stream::CStream;
use crate::answer::max_used_variable;
use crate::{ProofKind, Statistics, UnknownReason};

/// Kissat aborts on a larger variable.
const MAX_VARIABLE: i32 = (1 << 30) - 1;

unsafe extern "C" {
    fn toughnut_kissat_range(name: *const c_char, range: &mut [i32; 2]) -> bool;
    fn toughnut_kissat_start_proof(solver: *mut c_void, stream: *mut libc::FILE) -> *mut c_void;
    fn toughnut_kissat_end_proof(solver: *mut c_void, proof: *mut c_void);
    fn toughnut_kissat_counters(solver: *const c_void, counters: &mut [u64; 3]);
}

pub fn get_signature() -> String {
    // SAFETY: `kissat_signature` returns a string constant.
    let signature = unsafe { CStr::from_ptr(sys::kissat_signature()) };
    signature.to_string_lossy().into_owned()
}

/// Returns the value range of option `name`, or `None` if the option is unknown.
pub fn get_option_range(name: &CStr) -> Option<RangeInclusive<i32>> {
    let mut range = [0; 2];
    // SAFETY: the function only reads `name` and a constant table.
    unsafe { toughnut_kissat_range(name.as_ptr(), &mut range) }.then_some(range[0]..=range[1])
}

/// An owned Kissat instance, released on drop.
pub struct KissatHandle(*mut c_void);

/// Exclusive access to a solver for its single search.
pub struct SearchHandle<'a>(*mut c_void, PhantomData<&'a mut KissatHandle>);

/// Ends a search from another thread.
pub struct Terminator<'a>(*mut c_void, PhantomData<&'a KissatHandle>);

// SAFETY: a solver is not tied to a thread; only its `SearchHandle` and terminator access it.
unsafe impl Send for SearchHandle<'_> {}
// SAFETY: `terminate` only sets Kissat's volatile flag for asynchronous termination.
unsafe impl Sync for Terminator<'_> {}

impl KissatHandle {
    pub fn new() -> Self {
        // SAFETY: `kissat_init` has no precondition, and aborts rather than return null.
        Self(unsafe { sys::kissat_init() })
    }

    /// An unknown option is ignored, and a value is clamped to its range.
    pub fn set_option(&mut self, name: &CStr, value: i32) {
        // SAFETY: the solver is live, and only reads the name.
        unsafe { sys::kissat_set_option(self.0, name.as_ptr(), value) };
    }

    /// Applies a set of options such as `unsat`. Returns whether the set `name` exists.
    pub fn configure(&mut self, name: &CStr) -> bool {
        // SAFETY: the solver is live, and only reads the name.
        unsafe { sys::kissat_set_configuration(self.0, name.as_ptr()) != 0 }
    }

    /// Kissat is not incremental, so this consumes the solver.
    pub fn with_search<T>(self, body: impl FnOnce(SearchHandle<'_>, Terminator<'_>) -> T) -> T {
        body(
            SearchHandle(self.0, PhantomData),
            Terminator(self.0, PhantomData),
        )
    }
}

impl Drop for KissatHandle {
    fn drop(&mut self) {
        // SAFETY: the solver is live and is not used again.
        unsafe { sys::kissat_release(self.0) };
    }
}

impl Terminator<'_> {
    pub fn terminate(&self) {
        // SAFETY: the solver outlives this borrow.
        unsafe { sys::kissat_terminate(self.0) };
    }
}

impl SearchHandle<'_> {
    /// Decides the clauses. Kissat aborts the process if a write to `proof` fails.
    pub fn run(self, formula: &Formula, proof: Option<&CStream>) -> (SearchResult, Statistics) {
        let (solver, mut counters) = (self.0, [0; 3]);
        let max_variable = max_used_variable(formula).cast_signed();
        if max_variable > MAX_VARIABLE {
            let reason = format!("Kissat takes at most {MAX_VARIABLE} variables");
            return (
                SearchResult::Unknown(UnknownReason::GaveUp(reason)),
                Statistics::default(),
            );
        }
        // SAFETY: the solver is live and has not searched before. Each literal is in its range and
        // each clause is ended. The stream is open until after the proof has ended.
        let status = unsafe {
            let proof = proof.map(|stream| toughnut_kissat_start_proof(solver, stream.0));
            sys::kissat_reserve(solver, max_variable);
            for clause in formula.clauses() {
                for &literal in clause {
                    sys::kissat_add(solver, literal);
                }
                sys::kissat_add(solver, 0);
            }
            let status = sys::kissat_solve(solver);
            if let Some(proof) = proof {
                toughnut_kissat_end_proof(solver, proof);
            }
            toughnut_kissat_counters(solver, &mut counters);
            status
        };
        // SAFETY: this is called only once the solver has a model, with variables in its range.
        let is_true = |&variable: &i32| unsafe { sys::kissat_value(solver, variable) } > 0;
        let result = match status {
            10 => SearchResult::Model((1..=max_variable).filter(is_true).collect()),
            20 => SearchResult::Refutation(ProofKind::Drat),
            _ => SearchResult::Unknown(UnknownReason::Interrupted),
        };
        let [conflicts, decisions, propagations] = counters.map(Some);
        let statistics = Statistics {
            conflicts,
            decisions,
            propagations,
        };
        (result, statistics)
    }
}
