//! `runs.csv`: a row for each record, with a column for each spec key and each statistic.

use std::io::{self, Write};

use serde_json::{Value, json};
use toughnut_records::Record;

use crate::metric::list_statistics;
use crate::report_data::ReportData;
use crate::spec::{SpecText, collect_keys};
use crate::table::{self, Field};

type Column = (&'static str, fn(&Record) -> Value);

const COLUMNS: [Column; 29] = [
    ("instance", |run| json!(run.instance)),
    ("solver", |run| json!(run.solver)),
    ("seed", |run| json!(run.seed)),
    ("repeat", |run| json!(run.repeat)),
    ("status", |run| json!(run.status)),
    ("verified", |run| json!(run.verified)),
    ("answer", |run| json!(run.answer)),
    ("wall_seconds", |run| json!(run.wall_seconds)),
    ("cpu_seconds", |run| json!(run.cpu_seconds)),
    ("peak_memory_bytes", |run| json!(run.peak_memory_bytes)),
    ("proof_bytes", |run| json!(run.proof_bytes)),
    ("check_seconds", |run| json!(run.check_seconds)),
    ("gbd_hash", |run| json!(run.gbd_hash)),
    ("host", |run| {
        json!(run.host.as_ref().map(|host| &host.name))
    }),
    ("detail", |run| json!(run.detail)),
    ("limit_seconds", |run| json!(run.limits.seconds)),
    ("cpu_limit_seconds", |run| json!(run.limits.cpu_seconds)),
    ("solver_checksum", |run| json!(run.solver_checksum)),
    ("formula_form", |run| json!(run.formula_form)),
    ("verified_by", |run| json!(run.verified_by)),
    ("output", |run| json!(run.output)),
    ("warning", |run| json!(run.warning)),
    ("variables", |run| json!(run.variables)),
    ("clauses", |run| json!(run.clauses)),
    ("literals", |run| json!(run.literals)),
    ("encode_seconds", |run| json!(run.encode_seconds)),
    ("refutes", |run| json!(run.refutes)),
    ("xors", |run| json!(run.xors)),
    ("confirmed_by", |run| json!(run.confirmed_by)),
];

/// Returns the column names, and an iterator over one row per record.
pub(crate) fn build_table(data: &ReportData) -> (Vec<String>, impl Iterator<Item = Vec<Value>>) {
    let mut keys = vec!["family", "size"];
    keys.extend(collect_keys(&data.records));
    // A key that is grouped by has a column even if every spec leaves it at its default.
    for key in data.grouping.iter().flat_map(|grouping| &grouping.factors) {
        if !keys.contains(&key.as_str()) {
            keys.push(key);
        }
    }
    let statistics = list_statistics(&data.records);

    let mut header: Vec<_> = COLUMNS.iter().map(|column| column.0.to_owned()).collect();
    header.push("instance_answer".to_owned());
    // A duplicate column name, such as the spec's `seed`, gets a prefix.
    let prefixed_keys = keys.iter().map(|key| ("spec_", *key));
    for (prefix, name) in
        prefixed_keys.chain(statistics.iter().map(|name| ("stat_", name.as_str())))
    {
        let mut name = name.to_owned();
        while header.contains(&name) {
            name.insert_str(0, prefix);
        }
        header.push(name);
    }

    let answers = data.ranking.collect_answers();
    let to_row = move |run: &Record| {
        let spec = SpecText::from_record(run);
        let mut row: Vec<_> = COLUMNS.iter().map(|(_, value)| value(run)).collect();
        row.push(json!(answers.get(run.instance.as_str())));
        row.extend(keys.iter().map(|key| get_key_value(spec.as_ref(), key)));
        row.extend(
            statistics
                .iter()
                .map(|name| json!(run.statistics.get(*name))),
        );
        row
    };
    (header, data.records.iter().map(to_row))
}

/// Returns an integer value as a JSON number, except for the keys `size` and `file`.
fn get_key_value(spec: Option<&SpecText>, key: &str) -> Value {
    let text = spec.and_then(|spec| spec.get_value(key));
    match text.map(str::parse::<u64>) {
        Some(Ok(number)) if !["size", "file"].contains(&key) => json!(number),
        _ => json!(text),
    }
}

pub(crate) fn write_csv(data: &ReportData, output: &mut dyn Write) -> io::Result<()> {
    let (header, rows) = build_table(data);
    let header: Vec<_> = header.iter().map(Field::text).collect();
    let rows = rows.map(|row| row.iter().map(to_field).collect());
    table::write_csv([header].into_iter().chain(rows), output)
}

fn to_field(value: &Value) -> Field {
    match (value, value.as_f64()) {
        (Value::Null, _) => Field::default(),
        (Value::String(text), _) => Field::text(text),
        // Integers are written as text, since `f64` cannot represent every 64-bit seed.
        (_, Some(number)) if !value.is_u64() => Field::number(number, String::new()),
        _ => Field::text(value.to_string()),
    }
}
