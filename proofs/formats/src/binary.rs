//! The variable-byte numbers of binary DRAT (LEB128): seven bits a byte from the lowest, with the
//! top bit set in each byte but the last. A signed number is twice its magnitude, plus one if it
//! is negative.

use toughnut_cnf::{Location, ReadError, Scanner};

const MAX_VARINT_BYTES: usize = 10;

/// dsr-trim's tools tag DSR steps with the bytes 1 and 2, and LSR steps with 3 and 4.
pub const LSR_ADDITION: u8 = 3;
/// The LSR deletion tag. Unlike `d`, it is followed by a line id, as in text notation.
pub const LSR_DELETION: u8 = 4;

/// `Some(true)` for an addition tag, `Some(false)` for a deletion tag, and otherwise `None`.
pub fn starts_addition(byte: u8) -> Option<bool> {
    match byte {
        b'a' | 1 | LSR_ADDITION => Some(true),
        b'd' | 2 | LSR_DELETION => Some(false),
        _ => None,
    }
}

/// Whether `byte` starts a line of solver output, which may share a pipe with the proof.
pub fn starts_solver_line(byte: u8) -> bool {
    matches!(byte, b'c' | b's' | b'v')
}

#[inline]
pub fn push_signed(bytes: &mut Vec<u8>, number: i64) {
    push_unsigned(bytes, number.unsigned_abs() << 1 | u64::from(number < 0));
}

#[inline]
pub fn push_unsigned(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

/// Decodes a leading varint into (value, length), or `None` if it is truncated or too large.
pub fn decode_varint(bytes: &[u8]) -> Option<(u64, usize)> {
    let mut value = 0u128;
    for (index, &byte) in bytes.iter().take(MAX_VARINT_BYTES).enumerate() {
        value |= u128::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return Some((value.try_into().ok()?, index + 1));
        }
    }
    None
}

#[inline]
pub fn to_signed(value: u64) -> i64 {
    let magnitude = (value >> 1) as i64;
    if value & 1 == 1 {
        -magnitude
    } else {
        magnitude
    }
}

pub fn read_unsigned(scanner: &mut Scanner, expected: &str) -> Result<u64, Box<ReadError>> {
    let bytes = scanner.look_ahead(MAX_VARINT_BYTES)?;
    let message = match decode_varint(bytes) {
        Some((value, length)) => {
            scanner.advance(length);
            return Ok(value);
        }
        None if bytes.is_empty() => {
            format!("the file ends where {expected} should follow; it may be truncated")
        }
        None if bytes.len() < MAX_VARINT_BYTES => {
            "the file ends inside a number; it may be truncated".to_owned()
        }
        None => format!("expected {expected}, found a number of more than 64 bits"),
    };
    Err(scanner.error_at(Location::Byte(scanner.offset()), message))
}

/// Appends at most `max_length` numbers up to the terminating 0. `max_magnitude` must be ≥ 2^27.
#[inline]
pub fn read_list<T>(
    scanner: &mut Scanner,
    expected: &str,
    max_magnitude: u64,
    max_length: usize,
    output: &mut Vec<T>,
    convert: impl Fn(i64) -> T,
) -> Result<(), Box<ReadError>> {
    let initial_length = output.len();
    loop {
        let (length, is_terminated) = read_short_numbers(scanner.buffered(), output, &convert);
        scanner.advance(length);
        let position = Location::Byte(scanner.offset());
        if output.len() - initial_length > max_length {
            let message = format!("a list has more than {max_length} numbers, which is the limit");
            return Err(scanner.error_at(position, message));
        }
        if is_terminated {
            return Ok(());
        }
        let value = read_unsigned(scanner, expected)?;
        let message = match to_signed(value) {
            0 if value == 0 => return Ok(()),
            0 => format!("found -0 where {expected} should be"),
            number if number.unsigned_abs() > max_magnitude => {
                format!("{number} is out of range for {expected}: the limit is {max_magnitude}")
            }
            number => {
                output.push(convert(number));
                continue;
            }
        };
        return Err(scanner.error_at(position, message));
    }
}

/// Reads numbers of up to four bytes, with no branch on their length.
/// Returns the number of bytes consumed, and whether they include the terminating 0.
#[inline(always)]
pub fn read_short_numbers<T>(
    bytes: &[u8],
    output: &mut Vec<T>,
    convert: impl Fn(i64) -> T,
) -> (usize, bool) {
    let mut offset = 0;
    while let Some(window) = bytes.get(offset..).and_then(<[u8]>::first_chunk) {
        let mut word = u64::from_le_bytes(*window);
        let mut last_byte_mask = !word & 0x8080_8080_8080_8080;
        // Decode two numbers per load, since the next load's offset depends on their lengths.
        for _ in 0..2 {
            let bit_count = last_byte_mask.trailing_zeros() + 1;
            if bit_count > 32 {
                return (offset, false);
            }
            let varint_bits = word & ((1 << bit_count) - 1);
            let value = varint_bits & 0x7f
                | varint_bits >> 1 & 0x3f80
                | varint_bits >> 2 & 0x1f_c000
                | varint_bits >> 3 & 0xfe0_0000;
            if value < 2 {
                return if varint_bits == 0 {
                    (offset + 1, true)
                } else {
                    (offset, false)
                };
            }
            output.push(convert(to_signed(value)));
            offset += bit_count as usize / 8;
            word >>= bit_count;
            last_byte_mask >>= bit_count;
        }
    }
    (offset, false)
}
