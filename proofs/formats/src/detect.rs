//! Detects a proof's notation and format from its first bytes.

use toughnut_cnf::{ReadError, Scanner};

use crate::{Notation, binary, xlrup};

/// The length of the prefix that detection examines.
pub const SAMPLE_BYTES: usize = 1 << 14;

/// Buffers a sample of the proof, and returns its offset in the scanner's buffer.
///
/// FRAT-XOR and XLRUP may both start with an `o x` line for each XOR of the formula. The sample
/// then starts at the last of those lines.
pub fn buffer_sample(scanner: &mut Scanner) -> Result<usize, Box<ReadError>> {
    const MAX_OFFSET: usize = 1 << 26;
    let (mut offset, mut capacity) = (0, 2 * SAMPLE_BYTES);
    scanner.look_ahead(SAMPLE_BYTES)?;
    while offset < MAX_OFFSET && scanner.buffered()[offset..].starts_with(b"o x ") {
        if offset + 2 * SAMPLE_BYTES > capacity {
            capacity *= 2;
        }
        let rest = &scanner.look_ahead(capacity)?[offset..];
        match rest
            .iter()
            .take(SAMPLE_BYTES)
            .position(|&byte| byte == b'\n')
        {
            Some(end) if rest[end + 1..].starts_with(b"o x ") => offset += end + 1,
            _ => break,
        }
    }
    Ok(offset)
}

pub fn detect_notation(sample: &[u8]) -> Notation {
    match *sample {
        [b'x', letter, ..] if xlrup::decode_xor_tag(letter).is_some() => Notation::Binary,
        // Every binary step ends in a zero byte, which never occurs in text.
        [b'a' | b'd' | b'o', next, ..] if next.is_ascii_whitespace() && !sample.contains(&0) => {
            Notation::Text
        }
        [first, ..] if first == b'o' || binary::starts_addition(first).is_some() => {
            Notation::Binary
        }
        _ => Notation::Text,
    }
}

/// Splits each non-comment line into lowercase tokens, dropping any trailing comment.
fn tokenize_lines(sample: &[u8]) -> Vec<Vec<String>> {
    let text = String::from_utf8_lossy(sample).to_ascii_lowercase();
    let is_comment = |token: &str| token.starts_with('c') && !["cx", "cb", "cnf"].contains(&token);
    let tokenize_line = |line: &str| -> Vec<String> {
        let tokens = line
            .split_ascii_whitespace()
            .take_while(|token| !is_comment(token));
        tokens.map(str::to_owned).collect()
    };
    let steps = text
        .lines()
        .filter(|line| !line.trim_start().starts_with(['c', 's', 'v']));
    steps
        .map(tokenize_line)
        .filter(|tokens| !tokens.is_empty())
        .collect()
}

/// The format family detected from a proof's content, regardless of its file name.
#[derive(Debug, PartialEq, Eq)]
pub enum FormatFamily {
    /// DRAT, DPR, DSR, LRAT, LPR or LSR, or unrecognized content.
    Clausal,
    Frat,
    VeriPb,
    Xlrup,
    /// A format that toughnut does not check; holds its name.
    Unsupported(&'static str),
    /// A DIMACS formula instead of a proof.
    Formula,
}

/// Detects the format family of `sample`, for a formula with `clause_count` clauses.
/// `is_frat_declared` disambiguates binary FRAT from DRAT.
pub fn detect_family(
    sample: &[u8],
    notation: Notation,
    clause_count: u64,
    is_frat_declared: bool,
) -> FormatFamily {
    let has_frat_step = || {
        sample
            .windows(2)
            .any(|pair| matches!(pair, [0, b'o' | b'l' | b'f']))
    };
    match notation {
        _ if sample.starts_with(b"i") && sample.contains(&0) => FormatFamily::Unsupported("IDRUP"),
        Notation::Text => {
            detect_text_family(&tokenize_lines(sample), clause_count, is_frat_declared)
        }
        Notation::Binary if scan_binary_xlrup(sample) == XlrupPrefix::XorStep => {
            FormatFamily::Xlrup
        }
        Notation::Binary if sample.starts_with(b"o") || (is_frat_declared && has_frat_step()) => {
            FormatFamily::Frat
        }
        Notation::Binary => FormatFamily::Clausal,
    }
}

fn detect_text_family(
    lines: &[Vec<String>],
    clause_count: u64,
    is_frat_declared: bool,
) -> FormatFamily {
    let mut has_xors = false;
    let mut has_numbered_steps = false;
    for (index, line) in lines.iter().enumerate() {
        let tokens: Vec<&str> = line.iter().map(String::as_str).collect();
        let is_number = |token: &str| token.parse::<i64>().is_ok();
        match tokens[..] {
            ["pseudo-boolean", ..] => return FormatFamily::VeriPb,
            ["p", "cnf", ..] if index == 0 => return FormatFamily::Formula,
            ["p", "idrup" | "lidrup", ..] => return FormatFamily::Unsupported("IDRUP"),
            ["i", first, ..] if index == 0 && is_number(first) => {
                return FormatFamily::Unsupported("IDRUP");
            }
            [id, "*", ..] if is_number(id) => return FormatFamily::Unsupported("TraceCheck"),
            // TraceCheck restates clauses of the formula, with no antecedents. As DRAT this line
            // would end the proof.
            [id, _, .., "0", "0"]
                if index == 0
                    && lines.len() > 2
                    && id.parse().is_ok_and(|id: u64| id <= clause_count) =>
            {
                return FormatFamily::Unsupported("TraceCheck");
            }
            // FRAT-XOR and XLRUP share these two steps, but only FRAT puts `l` before hints.
            ["o", "x" | "b", ..] => has_xors = true,
            ["i", "x", ..] if !tokens.contains(&"l") => return FormatFamily::Xlrup,
            ["i", "cx" | "cb", ..] | ["x", _, ..] => return FormatFamily::Xlrup,
            ["o" | "a" | "i", _, ..] if !has_numbered_steps => return FormatFamily::Frat,
            [first, ..] => has_numbered_steps |= is_number(first),
            [] => {}
        }
    }
    match (has_xors, has_numbered_steps) {
        (true, false) if is_frat_declared => FormatFamily::Frat,
        (true, _) => FormatFamily::Xlrup,
        (false, _) => FormatFamily::Clausal,
    }
}

/// The id of the first lemma, if the sample is a sequence of RUP steps with hints. The formula has
/// `clause_count` clauses, which have the ids 1 to `clause_count`.
pub fn find_first_lemma_id(sample: &[u8], notation: Notation, clause_count: u64) -> Option<u64> {
    match notation {
        Notation::Text if detect_hints(sample, notation, clause_count) == Some(true) => {
            let is_lemma = |tokens: &&Vec<String>| tokens.get(1).is_some_and(|token| token != "d");
            tokenize_lines(sample).iter().find(is_lemma)?[0]
                .parse()
                .ok()
        }
        Notation::Binary if let XlrupPrefix::Clausal(first_id) = scan_binary_xlrup(sample) => {
            first_id
        }
        _ => None,
    }
}

/// How a binary sample parses as XLRUP.
#[derive(PartialEq, Eq)]
enum XlrupPrefix {
    /// The sample has an XOR step, preceded only by RUP steps and deletions.
    XorStep,
    /// The sample has only RUP steps and deletions; holds the id of the first complete lemma.
    Clausal(Option<u64>),
    Invalid,
}

fn scan_binary_xlrup(sample: &[u8]) -> XlrupPrefix {
    // The sign of a number is the lowest bit of its first byte.
    let is_positive = |list: &[u8]| {
        list.split_inclusive(|&byte| byte < 0x80)
            .all(|number| number[0] % 2 == 0)
    };
    let (mut lists, mut first_id) = (sample.split_inclusive(|&byte| byte == 0), None);
    while let Some(list) = lists.next() {
        match list {
            [b'x', letter, ..] if xlrup::decode_xor_tag(*letter).is_some() => {
                return XlrupPrefix::XorStep;
            }
            [b'd', ids @ ..] if is_positive(ids) => {}
            [b'a', lemma @ ..] => match (lists.next(), binary::decode_varint(lemma)) {
                (Some(hints), Some((code, _))) if code % 2 == 0 && is_positive(hints) => {
                    first_id.get_or_insert(code / 2);
                }
                (None, _) if sample.len() == SAMPLE_BYTES => {}
                _ => return XlrupPrefix::Invalid,
            },
            _ => return XlrupPrefix::Invalid,
        }
    }
    XlrupPrefix::Clausal(first_id)
}

/// Whether the proof has hints, or `None` if `sample` parses both with and without hints. The
/// formula's clauses have the ids 1 to `clause_count`, so lemma ids must be greater.
pub fn detect_hints(sample: &[u8], notation: Notation, clause_count: u64) -> Option<bool> {
    let is_complete = sample.len() < SAMPLE_BYTES;
    match notation {
        Notation::Text => detect_text_hints(sample, is_complete, clause_count),
        Notation::Binary if matches!(sample, [binary::LSR_ADDITION | binary::LSR_DELETION, ..]) => {
            Some(true)
        }
        Notation::Binary => {
            let unhinted_result = parse_binary_sample(sample, false, is_complete, clause_count);
            let hinted_result = parse_binary_sample(sample, true, is_complete, clause_count);
            match (unhinted_result, hinted_result) {
                (SampleParseResult::Parsed(_), SampleParseResult::Parsed(1..)) => None,
                (SampleParseResult::Parsed(_), _) => Some(false),
                (_, SampleParseResult::Parsed(_)) => Some(true),
                // Malformed: the parse that fails later gives the better error message.
                (
                    SampleParseResult::FailedAt(unhinted_offset),
                    SampleParseResult::FailedAt(hinted_offset),
                ) => Some(hinted_offset > unhinted_offset),
            }
        }
    }
}

/// A hinted line is `id d ids 0` or `id literals 0 hints 0`.
fn detect_text_hints(sample: &[u8], is_complete: bool, clause_count: u64) -> Option<bool> {
    let lines = tokenize_lines(sample);
    let mut seen_hinted_line = false;
    let mut ids_are_new = true;
    for (index, line) in lines.iter().enumerate() {
        let tokens: Vec<&str> = line.iter().map(String::as_str).collect();
        let Ok(id) = tokens[0].parse::<u64>() else {
            return Some(false);
        };
        if tokens.get(1) == Some(&"d") {
            return Some(true);
        }
        let zero_count = tokens.iter().filter(|&&token| token == "0").count();
        let is_terminated = tokens.last() == Some(&"0");
        let is_truncated = index + 1 == lines.len() && !(is_complete && is_terminated);
        match zero_count {
            2 if is_terminated && id > 0 && !tokens.contains(&"d") => {}
            1 if is_truncated && !is_terminated && id > clause_count => {}
            0 | 1 if is_truncated => break,
            _ => return Some(false),
        }
        seen_hinted_line = true;
        ids_are_new &= id > clause_count;
    }
    // With ids of at most `clause_count`, the proof may be unhinted, with two clauses per line.
    (!seen_hinted_line || ids_are_new).then_some(seen_hinted_line)
}

/// The result of parsing a binary sample, with or without hints.
enum SampleParseResult {
    /// The entire sample was parsed; holds the number of complete addition steps.
    Parsed(usize),
    FailedAt(usize),
}

fn parse_binary_sample(
    sample: &[u8],
    is_hinted: bool,
    is_complete: bool,
    clause_count: u64,
) -> SampleParseResult {
    let (mut offset, mut addition_count) = (0, 0);
    while let Some(&tag) = sample.get(offset) {
        if binary::starts_solver_line(tag) {
            let length = sample[offset..].iter().position(|&byte| byte == b'\n');
            offset = length.map_or(sample.len(), |length| offset + length + 1);
            continue;
        }
        let Some(is_addition) = binary::starts_addition(tag) else {
            return SampleParseResult::FailedAt(offset);
        };
        let id = binary::decode_varint(&sample[offset + 1..]);
        if is_hinted
            && is_addition
            && id.is_some_and(|(id, _)| id % 2 == 1 || id / 2 <= clause_count)
        {
            return SampleParseResult::FailedAt(offset);
        }
        let is_empty_clause = is_addition
            && sample.get(offset + 1 + id.filter(|_| is_hinted).map_or(0, |(_, length)| length))
                == Some(&0);
        for _ in 0..1 + usize::from(is_hinted && is_addition) {
            match sample[offset + 1..].iter().position(|&byte| byte == 0) {
                Some(distance) => offset += 1 + distance,
                None if is_complete => return SampleParseResult::FailedAt(sample.len()),
                None => return SampleParseResult::Parsed(addition_count),
            }
        }
        addition_count += usize::from(is_addition);
        offset += 1;
        if is_empty_clause {
            break;
        }
    }
    SampleParseResult::Parsed(addition_count)
}
