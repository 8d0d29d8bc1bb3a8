//! Migrates records of earlier releases, so that other code handles only the current format.

use std::collections::HashMap;

use crate::{FORMAT_VERSION, FormulaForm, Record, Status};

pub(crate) fn upgrade_records(records: &mut [Record]) {
    // In format 1, a second record of a run is another measurement. In the current format it would
    // supersede the first, so it gets a higher repeat number.
    let mut measurements: HashMap<_, Vec<f64>> = HashMap::new();
    for record in records.iter_mut().filter(|record| record.format < 2) {
        let (instance, solver) = (record.instance.clone(), record.solver.clone());
        let run_key = (instance, solver, record.seed, record.repeat);
        let conditions = (record.gbd_hash.clone(), record.solver_version.clone());
        let limit = record.limits.seconds.to_bits();
        let times = measurements
            .entry((run_key, conditions, limit))
            .or_default();
        let earlier_index = times.iter().position(|&time| time == record.wall_seconds);
        record.repeat = (record.repeat).saturating_add(earlier_index.unwrap_or(times.len()) as u32);
        times.extend(earlier_index.is_none().then_some(record.wall_seconds));

        record.format = FORMAT_VERSION;
        record.formula_form = record.formula_form.or(infer_formula_form(record));
    }
    // Records without `encoder_error` report an incorrect encoder only in the text of `detail`.
    for record in records
        .iter_mut()
        .filter(|record| !record.encoders.is_empty())
    {
        let mentions_encoder = record
            .detail
            .as_ref()
            .is_some_and(|detail| detail.contains("encod"));
        (record.encoder_error)
            .get_or_insert(record.status == Status::Unverified && mentions_encoder);
    }
}

/// Format 1 does not record the form. XOR rows then reached only commands with `{xcnf}`, and of
/// the built-in solvers only the structural one.
fn infer_formula_form(record: &Record) -> Option<FormulaForm> {
    let spec = record.spec.as_ref().unwrap_or(&record.instance);
    let command = record.command.as_ref()?;
    let takes_xors = match command.strip_prefix("toughnut worker solve ") {
        Some(solver) => (record.answered_by.as_deref().unwrap_or(solver)).starts_with("structural"),
        None => command.contains("{xcnf}"),
    };
    Some(match takes_xors && spec.contains("xor=native") {
        true => FormulaForm::Xcnf,
        false => FormulaForm::Cnf,
    })
}
