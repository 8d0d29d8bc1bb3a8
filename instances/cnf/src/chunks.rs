//! Parses consecutive chunks of an input on several threads.
//!
//! A chunk ends at a probable record boundary, which is confirmed if the chunk and its predecessor
//! both parse completely. From the first chunk that fails, all bytes are returned to the scanner.
//! So the sequential parser handles errors, warnings and unusual syntax, and the result does not
//! depend on the thread count.

use std::sync::{Mutex, PoisonError};

use crate::scanner::BLOCK_SIZE;
use crate::{Input, Scanner};

/// Where a chunk may end.
#[derive(Clone, Copy)]
pub enum ChunkBoundary {
    /// After a line feed.
    Line,
    /// Between a zero byte and this byte. Lines are not counted.
    ZeroBefore(u8),
}

impl ChunkBoundary {
    fn find_last(self, bytes: &[u8]) -> Option<usize> {
        let index = match self {
            Self::Line => bytes.iter().rposition(|&byte| byte == b'\n'),
            Self::ZeroBefore(next_byte) => {
                bytes.windows(2).rposition(|pair| pair == [0, next_byte])
            }
        };
        Some(index? + 1)
    }
}

/// Buffers and state that are reused across rounds of chunks.
#[derive(Default)]
pub struct ChunkParser {
    chunks: Vec<Chunk>,
    /// The end offset of the bytes last returned to the scanner. No chunk starts before this
    /// offset, so no byte is parsed more than twice.
    sequential_until: u64,
}

#[derive(Default)]
struct Chunk {
    scanner: Option<Scanner>,
    /// The chunk's start index in the block of `scanner`.
    first_index: usize,
    first_line: u64,
    /// `None` if the chunk is unused in this round.
    is_parsed: Option<bool>,
}

impl ChunkParser {
    /// Whether `scanner` has consumed all bytes that were returned for sequential parsing.
    #[inline]
    pub fn is_ready(&self, scanner: &Scanner) -> bool {
        scanner.offset() >= self.sequential_until
    }

    /// Parses one round: at most one chunk into each of `outputs`. `scanner` must be between two
    /// records, and its input must not block. `parse_chunk` returns its scanner argument, and
    /// whether the chunk contained only complete records.
    ///
    /// `run_threads` receives a function that parses the remaining chunks. Any number of threads
    /// may call that function, and the current thread does afterwards. Returns the number of valid
    /// leading outputs, and the result of `run_threads`.
    pub fn parse_round<T: Send, R>(
        &mut self,
        scanner: &mut Scanner,
        boundary: ChunkBoundary,
        outputs: &mut [T],
        parse_chunk: impl Fn(Scanner, &mut T) -> (Scanner, bool) + Sync,
        run_threads: impl FnOnce(&(dyn Fn() + Sync)) -> R,
    ) -> (usize, R) {
        if !self.is_ready(scanner) {
            return (0, run_threads(&|| ()));
        }
        self.chunks.resize_with(outputs.len(), Chunk::default);
        let queue = Mutex::new(Some((&mut *scanner, self.chunks.iter_mut().zip(outputs))));
        let lock_queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let take_chunk = || {
            let mut queue = lock_queue();
            let (scanner, mut pending_chunks) = queue.take()?;
            let (chunk, output) = pending_chunks.next()?;
            let chunk_scanner = scanner.split_chunk(boundary, chunk.scanner.take())?;
            (chunk.first_index, chunk.first_line) = (chunk_scanner.position, chunk_scanner.line);
            *queue = Some((scanner, pending_chunks));
            Some((chunk, chunk_scanner, output))
        };
        let parse_chunks = || {
            while let Some((chunk, chunk_scanner, output)) = take_chunk() {
                let (chunk_scanner, is_parsed) = parse_chunk(chunk_scanner, output);
                (chunk.scanner, chunk.is_parsed) = (Some(chunk_scanner), Some(is_parsed));
                if !is_parsed {
                    *lock_queue() = None;
                }
            }
        };
        let result = run_threads(&parse_chunks);
        parse_chunks();

        let chunks = self.chunks.iter();
        let used_count = chunks
            .clone()
            .take_while(|chunk| chunk.is_parsed.is_some())
            .count();
        let parsed_count = chunks
            .take_while(|chunk| chunk.is_parsed == Some(true))
            .count();
        if parsed_count < self.chunks.len() {
            scanner.unread_chunks(&self.chunks[parsed_count..used_count]);
            self.sequential_until = scanner.offset() + scanner.buffered().len().max(1) as u64;
        }
        self.chunks
            .iter_mut()
            .for_each(|chunk| chunk.is_parsed = None);
        (parsed_count, result)
    }
}

impl Scanner {
    /// Splits off the next chunk as a scanner that reuses the memory of `recycled_scanner`.
    /// Returns `None` if the next block has no boundary, or cannot be read.
    fn split_chunk(
        &mut self,
        boundary: ChunkBoundary,
        recycled_scanner: Option<Self>,
    ) -> Option<Self> {
        if let Err(error) = self.look_ahead(BLOCK_SIZE) {
            self.deferred_error = Some(error);
            return None;
        }
        let end = self.position + boundary.find_last(self.buffered())?;
        let mut chunk =
            recycled_scanner.or_else(|| Self::new(Input::from_bytes("chunk", [])).ok())?;
        if chunk.block.len() < self.block.len() {
            chunk.block = vec![0; self.block.len()].into();
        }
        std::mem::swap(&mut self.block, &mut chunk.block);
        self.block[..self.end - end].copy_from_slice(&chunk.block[end..self.end]);
        (chunk.position, chunk.end, chunk.is_eof) = (self.position, end, true);
        (chunk.bytes_before_block, chunk.line) = (self.bytes_before_block, self.line);
        (self.position, self.end) = (0, self.end - end);
        self.bytes_before_block += end as u64;
        if let ChunkBoundary::Line = boundary {
            // Sums of bytes vectorise better than a count.
            let count_lines = |block: &[u8]| {
                block
                    .iter()
                    .map(|&byte| u8::from(byte == b'\n'))
                    .sum::<u8>()
            };
            let parts = chunk.buffered().chunks(128);
            self.line += parts
                .map(|block| u64::from(count_lines(block)))
                .sum::<u64>();
        }
        Some(chunk)
    }

    /// Returns `chunks`, which must be the last ones split off, to the unread buffer.
    fn unread_chunks(&mut self, chunks: &[Chunk]) {
        let Some(first_chunk) = chunks.first() else {
            return;
        };
        let mut parts = Vec::from_iter(chunks.iter().filter_map(|chunk| {
            let scanner = chunk.scanner.as_ref()?;
            Some(&scanner.block[chunk.first_index..scanner.end])
        }));
        parts.push(self.buffered());
        let bytes = parts.concat();
        self.bytes_before_block = self.bytes_before_block + self.end as u64 - bytes.len() as u64;
        (self.position, self.end, self.line) = (0, bytes.len(), first_chunk.first_line);
        self.block = bytes.into();
    }
}
