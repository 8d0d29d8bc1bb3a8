//! An encoder that runs in the parent process, which is how Python's `bench` passes a function.
//!
//! A request is one JSON line on standard output: `[NAME, [[TERMS, DEGREE], ...], TOP]`. The reply
//! is one line on standard input: `{"Ok": CLAUSES}` or `{"Err": MESSAGE}`.

use std::io::{self, BufRead, Write};
use std::sync::Arc;

use anyhow::Context;
use toughnut::campaign::NamedEncoder;
use toughnut::cnf::{Formula, Lit};
use toughnut::encoders::{Encoder, Inequality, register_encoder};

struct ParentEncoder {
    name: String,
}

/// Registers the encoder that `argument` gives as `NAME=CHECKSUM`.
pub fn register_parent_encoder(argument: &str) -> anyhow::Result<NamedEncoder> {
    let (name, checksum) = argument
        .rsplit_once('=')
        .context("expected NAME=CHECKSUM")?;
    register_encoder(
        name,
        Arc::new(ParentEncoder {
            name: name.to_owned(),
        }),
    )?;
    Ok(NamedEncoder::from_registered(name, checksum))
}

impl Encoder for ParentEncoder {
    fn encode(&self, constraints: &[Inequality], max_variable: u32) -> Result<Formula, String> {
        let send_request = || -> io::Result<Result<Vec<Vec<Lit>>, String>> {
            // The lock on standard input pairs each request with its reply.
            let (mut input, mut reply) = (io::stdin().lock(), String::new());
            let constraints = Vec::from_iter(constraints.iter().map(|c| (&c.terms, c.degree)));
            let request = serde_json::to_string(&(&self.name, constraints, max_variable))?;
            writeln!(io::stdout(), "{request}")?;
            input.read_line(&mut reply)?;
            Ok(serde_json::from_str(&reply)?)
        };
        let clauses = send_request().map_err(|error| format!("gave no valid reply: {error}"))??;
        Ok(Formula::from_clauses(clauses))
    }
}
