//! Alternates core-guided search with descent until the bounds meet.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::cores::CoreGuidedSearch;
use super::descent::DescentSearch;
use super::error::OptimiseError;
use super::log::{OracleResult, ProofLog};
use super::matching;
use super::search::SearchState;

const FIRST_TIME_SLICE: Duration = Duration::from_millis(250);

/// Runs the searches in time slices that double in each round. Descent is skipped in a round that
/// raises the core-guided bound by over an eighth, since a limit on a large objective is costly to
/// encode.
pub fn run_searches(
    search: &mut SearchState,
    log: &RefCell<ProofLog>,
    cores_first: bool,
    stop: &dyn Fn() -> bool,
) -> Result<(), OptimiseError> {
    let mut oracle = search.create_oracle(log)?;
    let matching_bound = matching::compute_matching_bound(&log.borrow().premises, &search.terms);
    if let Some(matching_bound) = matching_bound {
        let sum = log.borrow_mut().derive_sum(&matching_bound.premises, None);
        search.raise_lower_bound(log.borrow().checker.lower_bound(sum)? - search.offset, sum);
        if let OracleResult::Model = oracle.solve(&matching_bound.edges, Some(1000), stop)? {
            search.record_model(&oracle)?;
        }
    }
    if !cores_first && let OracleResult::Model = oracle.solve(&[], Some(1000), stop)? {
        search.record_model(&oracle)?;
    }
    let (mut core_search, mut descent) = (
        CoreGuidedSearch::new(oracle, search)?,
        DescentSearch::default(),
    );
    let mut time_slice = FIRST_TIME_SLICE;
    let create_stop_callback = |deadline: Instant| move || stop() || Instant::now() > deadline;
    if !cores_first {
        descent.run(
            log,
            search,
            &create_stop_callback(Instant::now() + time_slice),
        )?;
    }
    while !search.is_done() && !stop() {
        let previous_bound = core_search.lower_bound();
        core_search.run(search, &create_stop_callback(Instant::now() + time_slice))?;
        if core_search.lower_bound() - previous_bound <= previous_bound / 8 {
            descent.run(
                log,
                search,
                &create_stop_callback(Instant::now() + 2 * time_slice),
            )?;
        }
        log.borrow().checker.finish()?;
        time_slice *= 2;
    }
    Ok(())
}
