//! A safe wrapper of `cadical_shim.cpp`: an incremental CaDiCaL instance.
//!
//! CaDiCaL aborts the process when it is called out of order, so each method checks the state first.
//! Any call may throw `std::bad_alloc`, so each is made inside [`catch_exceptions`].
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fs::File;
use std::{io, ptr, slice};

use cadical as _;
use toughnut_cnf::Lit;
use toughnut_common::Satisfiability;

use super::c_stream::CStream;
use crate::{Error, Statistics};

type SolverHandle = *mut c_void;
type StopCallback = unsafe extern "C-unwind" fn(*mut c_void) -> bool;
type ProofCallback =
    unsafe extern "C-unwind" fn(*mut c_void, c_int, u64, *const Lit, usize, *const u64, usize);
type ProofListener<'a> = Box<dyn FnMut(ProofEvent<'_>) + 'a>;

unsafe extern "C-unwind" {
    fn toughnut_catch(body: unsafe extern "C-unwind" fn(*mut c_void), data: *mut c_void) -> c_int;
    safe fn toughnut_signature() -> *const c_char;
    safe fn toughnut_new() -> SolverHandle;
    fn toughnut_release(solver: SolverHandle);
    fn toughnut_configure(solver: SolverHandle, name: *const c_char) -> bool;
    fn toughnut_set(solver: SolverHandle, name: *const c_char, value: c_int) -> c_int;
    fn toughnut_listen(
        solver: SolverHandle,
        listen: ProofCallback,
        state: *mut c_void,
        hints: bool,
    );
    fn toughnut_trace(solver: SolverHandle, file: *mut libc::FILE, clause_count: c_int) -> bool;
    fn toughnut_add(solver: SolverHandle, literals: *const Lit, length: usize);
    fn toughnut_freeze(solver: SolverHandle, literal: Lit);
    fn toughnut_solve(
        solver: SolverHandle,
        assumptions: *const Lit,
        count: usize,
        max_conflicts: c_int,
        stop: StopCallback,
        state: *mut c_void,
    ) -> c_int;
    fn toughnut_is_true(solver: SolverHandle, variable: Lit) -> bool;
    fn toughnut_failed(solver: SolverHandle, literal: Lit) -> bool;
    fn toughnut_counters(solver: SolverHandle, counters: *mut [u64; 3]);
}

/// A step of the proof that an [`Incremental`] solver builds. All clauses share one range of ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofEvent<'a> {
    /// The id and literals of the clause passed to the current [`Incremental::add_clause`] call.
    Original(u64, &'a [Lit]),
    /// An id, a clause, and the hints by which it is RUP, as in LRAT. An unsatisfiable call with
    /// assumptions ends by deriving the negation of the failed ones, unless it has the empty clause.
    Derived(u64, &'a [Lit], &'a [u64]),
    /// The id of a deleted clause, which no later hint references.
    Deleted(u64),
}

/// An incremental CaDiCaL, which retains learned clauses between calls. Its answers are unverified.
///
/// ```
/// use toughnut_backends::Incremental;
/// use toughnut_common::Satisfiability::{Sat, Unsat};
///
/// let mut solver = Incremental::new()?;
/// solver.add_clause(&[-1, 2])?;
/// assert_eq!(solver.solve(&[1], None, &|| false)?, Some(Sat));
/// assert!(solver.value(2));
/// assert_eq!(solver.solve(&[3, 1, -2], None, &|| false)?, Some(Unsat));
/// assert_eq!(solver.failed_assumptions(), [1, -2]);
/// # Ok::<(), toughnut_backends::Error>(())
/// ```
pub struct Incremental<'a> {
    /// Null after an exception or a panic. CaDiCaL is not exception safe, so it is then leaked.
    handle: SolverHandle,
    /// The answer of the last call of `solve`, until anything changes.
    answer: Option<Satisfiability>,
    failed_assumptions: Vec<Lit>,
    /// From `Box::into_raw`, or null.
    listener: *mut ProofListener<'a>,
    stream: Option<CStream>,
}

impl<'a> Incremental<'a> {
    /// A solver with no clauses.
    ///
    /// # Errors
    /// If memory runs out. After this error from any method, the solver is unusable.
    pub fn new() -> Result<Self, Error> {
        Ok(Self {
            handle: catch_exceptions(|| toughnut_new())?,
            answer: None,
            failed_assumptions: Vec::new(),
            listener: ptr::null_mut(),
            stream: None,
        })
    }

    /// Creates a solver with the (name, value) pairs in `options`. An unknown name is ignored.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn with_options(options: &[(&CStr, i32)]) -> Result<Self, Error> {
        let mut solver = Self::new()?;
        for &(name, value) in options {
            solver.set_option(name, value)?;
        }
        Ok(solver)
    }

    /// A solver that calls `listener` for each proof step.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn with_proof(listener: impl FnMut(ProofEvent<'_>) + 'a) -> Result<Self, Error> {
        Self::with_listener(true, listener)
    }

    /// Like [`with_proof`](Self::with_proof), but skips computing hints if `hints` is false.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn with_listener(
        hints: bool,
        listener: impl FnMut(ProofEvent<'_>) + 'a,
    ) -> Result<Self, Error> {
        let mut solver = Self::new()?;
        solver.listener = Box::into_raw(Box::new(Box::new(listener)));
        let state = solver.listener.cast();
        // SAFETY: the solver has no clauses yet, and `drop` frees the listener after the solver.
        solver.call_solver(|handle| unsafe {
            toughnut_listen(handle, proof_callback, state, hints)
        })?;
        Ok(solver)
    }

    /// Adds a clause permanently.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn add_clause(&mut self, clause: &[Lit]) -> Result<(), Error> {
        assert_literals(clause);
        // SAFETY: the literals are valid, and are read during the call only.
        self.call_solver(|handle| unsafe { toughnut_add(handle, clause.as_ptr(), clause.len()) })
    }

    /// Keeps the literal's variable from being eliminated. Later clauses and assumptions may use
    /// any variable, but restoring an eliminated one takes time.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn freeze(&mut self, literal: Lit) -> Result<(), Error> {
        assert_literals(&[literal]);
        // SAFETY: the literal is valid.
        self.call_solver(|handle| unsafe { toughnut_freeze(handle, literal) })
    }

    /// Solves under `assumptions`, which hold for this call only. Returns `None` after
    /// `max_conflicts` conflicts, or once the frequently polled `stop` returns true.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn solve(
        &mut self,
        assumptions: &[Lit],
        max_conflicts: Option<u32>,
        stop: &dyn Fn() -> bool,
    ) -> Result<Option<Satisfiability>, Error> {
        assert_literals(assumptions);
        let conflict_limit =
            max_conflicts.map_or(-1, |count| count.try_into().unwrap_or(c_int::MAX));
        let (literals, literal_count) = (assumptions.as_ptr(), assumptions.len());
        let state = (&raw const stop).cast_mut().cast();
        // SAFETY: the literals are valid, and neither they nor `stop` are used after the call.
        let search = |handle| unsafe {
            toughnut_solve(
                handle,
                literals,
                literal_count,
                conflict_limit,
                stop_callback,
                state,
            )
        };
        let answer = match self.call_solver(search)? {
            10 => Some(Satisfiability::Sat),
            20 => Some(Satisfiability::Unsat),
            _ => None,
        };
        if answer == Some(Satisfiability::Unsat) {
            // SAFETY: the solver has just found these assumptions unsatisfiable.
            let has_failed = |handle, literal| unsafe { toughnut_failed(handle, literal) };
            let iter_assumptions = || assumptions.iter().copied();
            self.failed_assumptions = self.call_solver(|handle| {
                iter_assumptions()
                    .filter(|&lit| has_failed(handle, lit))
                    .collect()
            })?;
        }
        self.answer = answer;
        Ok(answer)
    }

    /// Whether the literal is true in the model. A variable in no clause is false.
    ///
    /// # Panics
    /// Unless the last call was a [`solve`](Self::solve) that found a model.
    pub fn value(&self, literal: Lit) -> bool {
        assert_literals(&[literal]);
        assert_eq!(self.answer, Some(Satisfiability::Sat), "there is no model");
        // SAFETY: the solver is live and has a model, since `call_solver` clears the answer.
        let is_true = catch_exceptions(|| unsafe { toughnut_is_true(self.handle, literal.abs()) });
        is_true.expect("CaDiCaL has memory for its model") == (literal > 0)
    }

    /// After an unsatisfiable [`solve`](Self::solve), returns the failed assumptions, in input
    /// order. The set need not be minimal.
    pub fn failed_assumptions(&self) -> &[Lit] {
        &self.failed_assumptions
    }

    /// The search statistics, accumulated over all `solve` calls.
    pub fn statistics(&self) -> Statistics {
        let mut counters = [0; 3];
        if !self.handle.is_null() {
            // SAFETY: the solver is live, and the shim writes three numbers.
            unsafe { toughnut_counters(self.handle, &raw mut counters) };
        }
        let [conflicts, decisions, propagations] = counters.map(Some);
        Statistics {
            conflicts,
            decisions,
            propagations,
        }
    }

    /// Applies a named set of options, before any clause. Returns whether there is such a set.
    pub(super) fn configure(&mut self, name: &CStr) -> Result<bool, Error> {
        // SAFETY: the name is read during the call only.
        self.call_solver(|handle| unsafe { toughnut_configure(handle, name.as_ptr()) })
    }

    /// Sets an option, before any clause. Returns its value: clamped, or 0 for an unknown name.
    pub(super) fn set_option(&mut self, name: &CStr, value: i32) -> Result<i32, Error> {
        // SAFETY: the name is read during the call only.
        self.call_solver(|handle| unsafe { toughnut_set(handle, name.as_ptr(), value) })
    }

    /// Traces the proof to `file`. Must be called before any of the `clause_count` clauses is
    /// added.
    pub(super) fn trace_proof(&mut self, file: File, clause_count: usize) -> io::Result<()> {
        let clause_count = clause_count.try_into().map_err(io::Error::other)?;
        let stream = self.stream.insert(CStream::new(file)?).0;
        // SAFETY: the stream is a field, so it is closed only after `drop` has released the solver.
        match self.call_solver(|handle| unsafe { toughnut_trace(handle, stream, clause_count) }) {
            Ok(true) => Ok(()),
            _ => Err(io::Error::other("CaDiCaL cannot enable proof tracing")),
        }
    }

    /// Releases the solver, and reports any failure to write the traced proof.
    pub(super) fn close(mut self) -> io::Result<()> {
        let stream = self.stream.take();
        drop(self);
        stream.map_or(Ok(()), |stream| stream.flush())
    }

    /// Calls `body` with the handle, which stays null if `body` throws or panics.
    fn call_solver<T>(&mut self, mut body: impl FnMut(SolverHandle) -> T) -> Result<T, Error> {
        self.answer = None;
        self.failed_assumptions.clear();
        let handle = std::mem::replace(&mut self.handle, ptr::null_mut());
        if handle.is_null() {
            return Err(Error::Other(
                "CaDiCaL is unusable after an earlier exception".into(),
            ));
        }
        let result = catch_exceptions(|| body(handle))?;
        self.handle = handle;
        Ok(result)
    }
}

impl Drop for Incremental<'_> {
    fn drop(&mut self) {
        // SAFETY: each pointer is null or live, is owned by this value, and is not used again.
        unsafe {
            toughnut_release(self.handle);
            if !self.listener.is_null() {
                drop(Box::from_raw(self.listener));
            }
        }
    }
}

pub(super) fn get_signature() -> String {
    // SAFETY: the function returns a C string literal.
    let text = unsafe { CStr::from_ptr(toughnut_signature()) };
    text.to_string_lossy().into_owned()
}

fn assert_literals(literals: &[Lit]) {
    let is_literal = |&literal: &Lit| literal != 0 && literal != Lit::MIN;
    assert!(literals.iter().all(is_literal), "0 or -2^31 as a literal");
}

/// Runs `body` inside a C++ `try` block.
fn catch_exceptions<T>(mut body: impl FnMut() -> T) -> Result<T, Error> {
    unsafe extern "C-unwind" fn call_closure(data: *mut c_void) {
        // SAFETY: `data` is the pointer made below, and its target outlives the call.
        unsafe { (*data.cast::<&mut dyn FnMut()>())() }
    }
    let mut result = None;
    let mut closure: &mut dyn FnMut() = &mut || result = Some(body());
    // SAFETY: the shim calls `call_closure` once, with this pointer, before it returns.
    let status = unsafe { toughnut_catch(call_closure, (&raw mut closure).cast()) };
    result.ok_or_else(|| match status {
        1 => Error::OutOfMemory,
        _ => Error::Other("CaDiCaL threw an exception".into()),
    })
}

unsafe extern "C-unwind" fn stop_callback(state: *mut c_void) -> bool {
    // SAFETY: `solve` passes its `stop`, which nothing else uses during the search.
    unsafe { (*state.cast::<&dyn Fn() -> bool>())() }
}

unsafe extern "C-unwind" fn proof_callback(
    state: *mut c_void,
    kind: c_int,
    id: u64,
    literals: *const Lit,
    length: usize,
    hints: *const u64,
    hint_count: usize,
) {
    // SAFETY: the shim passes the listener of `with_listener`, which only this function uses, and the
    // contents of two vectors. An empty one may have a null pointer, which a slice may not.
    let (listener, clause, hints) = unsafe {
        (
            &mut *state.cast::<ProofListener<'_>>(),
            (length > 0).then(|| slice::from_raw_parts(literals, length)),
            (hint_count > 0).then(|| slice::from_raw_parts(hints, hint_count)),
        )
    };
    listener(match kind {
        0 => ProofEvent::Original(id, clause.unwrap_or_default()),
        1 => ProofEvent::Derived(id, clause.unwrap_or_default(), hints.unwrap_or_default()),
        _ => ProofEvent::Deleted(id),
    });
}
