use std::fmt;
use std::io::Write;

use md5::{Digest, Md5};

use crate::write::push_row;
use crate::{ClauseSink, Formula, Lit};

const BLOCK_SIZE: usize = 1 << 14;

/// Computes a formula's Global Benchmark Database hash: the MD5 of all literals and terminating
/// zeros, joined by single spaces.
///
/// GBD has no XOR rows. Here they follow the clauses, each prefixed with `x`.
#[derive(Clone, Default)]
pub struct GbdHasher {
    digest: Md5,
    /// Pending text, with a space after each clause. `finish` removes the last space.
    buffer: Vec<u8>,
    xors: Vec<u8>,
}

impl GbdHasher {
    /// Creates an empty hasher.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends normalised text, for a format other than DIMACS.
    pub fn add_text(&mut self, text: fmt::Arguments<'_>) {
        self.flush_block();
        // Writing to a vector cannot fail.
        let _ = self.buffer.write_fmt(text);
    }

    fn flush_block(&mut self) {
        if self.buffer.len() >= BLOCK_SIZE {
            self.digest.update(&self.buffer);
            self.buffer.clear();
        }
    }

    /// The hash in lower-case hexadecimal.
    pub fn finish(mut self) -> String {
        self.buffer.append(&mut self.xors);
        self.buffer.pop_if(|byte| *byte == b' ');
        self.digest.update(&self.buffer);
        let hash = self.digest.finalize();
        hash.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl ClauseSink for GbdHasher {
    fn add_clause(&mut self, literals: &[Lit]) {
        self.flush_block();
        push_row(&mut self.buffer, literals, b' ');
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        if literals.is_empty() {
            return self.add_clause(literals);
        }
        self.xors.extend_from_slice(b"x ");
        push_row(&mut self.xors, literals, b' ');
    }
}

impl Formula {
    /// The formula's hash, as [`GbdHasher`] defines it.
    pub fn gbd_hash(&self) -> String {
        let mut hasher = GbdHasher::new();
        self.emit(&mut hasher);
        hasher.finish()
    }
}
