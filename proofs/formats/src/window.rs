//! Decodes a window of a binary proof at once, with vector instructions.
//!
//! The scalar decoder must find where one number ends before it can load the next. Here a bit mask
//! gives the starts of all numbers in 64 bytes. A step's tag is decoded as a number too.

#![allow(unsafe_code)]

use toughnut_cnf::Scanner;

const MAX_BYTES: usize = 1 << 14;

/// The position of a terminating 0 in a window.
#[derive(Clone, Copy)]
pub struct Terminator {
    /// The terminator's index in `Window::numbers`.
    pub index: usize,
    /// The byte offset from the start of the window.
    pub offset: usize,
}

#[derive(Default)]
pub struct Window {
    /// The decoded numbers, valid up to the last terminator.
    pub numbers: Vec<i32>,
    pub terminators: Vec<Terminator>,
    /// The input offset before which vector decoding is disabled.
    resume_offset: u64,
}

impl Window {
    /// Decodes the scanner's next buffered bytes, which stay unread. Returns false if the processor
    /// lacks AVX2, or a number has more than four bytes, is -0 or ends in a redundant zero byte.
    #[inline]
    pub fn decode(&mut self, scanner: &Scanner) -> bool {
        if scanner.offset() < self.resume_offset {
            return false;
        }
        let bytes = scanner.buffered();
        let bytes = &bytes[..bytes.len().min(MAX_BYTES)];
        self.resume_offset = scanner.offset() + 2 * bytes.len() as u64;
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
        {
            // SAFETY: the processor has the features that the function enables. Its body is safe code.
            return unsafe { self.decode_with_avx2(bytes) };
        }
        false
    }

    /// Consumes `byte_count` bytes. If that is under a quarter of the window, the scalar decoder
    /// handles the next two windows, which bounds the time wasted on vector decoding.
    pub fn consume(&mut self, scanner: &mut Scanner, byte_count: usize) {
        if 4 * byte_count >= scanner.buffered().len().min(MAX_BYTES) {
            self.resume_offset = 0;
        }
        scanner.advance(byte_count);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn decode_with_avx2(&mut self, bytes: &[u8]) -> bool {
        use std::arch::x86_64::{
            _mm256_cmpeq_epi8, _mm256_movemask_epi8, _mm256_setr_epi64x, _mm256_setzero_si256,
        };

        self.numbers.resize(self.numbers.len().max(bytes.len()), 0);
        self.terminators.clear();
        let numbers = &mut self.numbers[..];
        let (mut number_count, mut offset, mut carry, mut overlong_mask) = (0, 0, 1, 0);
        // First, `numbers` gets the four bytes at the start of each number.
        while let Some(block) = bytes[offset..].first_chunk::<68>() {
            let (mut continuation_mask, mut zero_mask) = (0, 0);
            for half in 0..2 {
                let load_word =
                    |index: usize| i64::from_le_bytes(block.as_chunks().0[4 * half + index]);
                let vector =
                    _mm256_setr_epi64x(load_word(0), load_word(1), load_word(2), load_word(3));
                let is_zero = _mm256_cmpeq_epi8(vector, _mm256_setzero_si256());
                continuation_mask |= u64::from(_mm256_movemask_epi8(vector) as u32) << (32 * half);
                zero_mask |= u64::from(_mm256_movemask_epi8(is_zero) as u32) << (32 * half);
            }
            let mut start_mask = !continuation_mask << 1 | carry;
            carry = !continuation_mask >> 63;
            overlong_mask |= zero_mask & !start_mask;
            while zero_mask != 0 {
                let bit = zero_mask.trailing_zeros() as usize;
                self.terminators.push(Terminator {
                    index: number_count + (start_mask & ((1 << bit) - 1)).count_ones() as usize,
                    offset: offset + bit,
                });
                zero_mask &= zero_mask - 1;
            }
            let output = &mut numbers[number_count..number_count + 64];
            (number_count, offset) = (number_count + start_mask.count_ones() as usize, offset + 64);
            // Fixed groups of 8 avoid branch mispredictions. The next block overwrites the excess.
            for group in output.as_chunks_mut::<8>().0 {
                for number in group {
                    let start = start_mask.trailing_zeros() as usize;
                    *number = i32::from_le_bytes(*block[start..].first_chunk().unwrap_or(&[0; 4]));
                    start_mask &= start_mask.wrapping_sub(1);
                }
                if start_mask == 0 {
                    break;
                }
            }
        }
        let mut is_irregular = 0;
        for number in &mut numbers[..number_count] {
            let last_byte_mask = !*number as u32 & 0x8080_8080;
            let bits = *number as u32 & (last_byte_mask ^ last_byte_mask.wrapping_sub(1));
            let value =
                bits & 0x7f | bits >> 1 & 0x3f80 | bits >> 2 & 0x1f_c000 | bits >> 3 & 0xfe0_0000;
            is_irregular |= u32::from(last_byte_mask == 0) | u32::from(value == 1);
            let sign = -(value as i32 & 1);
            *number = (value as i32 >> 1 ^ sign) - sign;
        }
        is_irregular == 0 && overlong_mask == 0
    }
}
