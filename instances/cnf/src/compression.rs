//! The compressed formats: each one's extension, magic number, decoder and encoder.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::thread;

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use liblzma::bufread::XzDecoder;
use liblzma::stream::{CONCATENATED, Check, Filters, LzmaOptions, MtStreamBuilder, Stream};
use lz4_flex::frame::{FrameDecoder, FrameEncoder, FrameInfo};

pub(crate) type Reader = Box<dyn Read + Send>;
type BufferedReader = BufReader<Reader>;

/// Level 3 needs 32 MiB, a third of the default level's memory, and is several times faster.
const LZMA_LEVEL: u32 = 3;
/// The input size of an xz block. Formulas and proofs compress about as well as in a single block.
const XZ_BLOCK_BYTES: u32 = 1 << 20;
/// Each xz thread needs about 12 MiB, and a single producer cannot saturate more threads.
const MAX_XZ_THREADS: usize = 32;

/// How a file is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.bz2`
    Bzip2,
    /// `.xz`
    Xz,
    /// `.zst`
    Zstd,
    /// `.lzma`, the predecessor of xz, which older SAT Competitions use.
    Lzma,
    /// `.lz4`
    Lz4,
}

impl Compression {
    /// The compression format of the last extension of `path`, matched case-insensitively.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        [
            Self::Gzip,
            Self::Bzip2,
            Self::Xz,
            Self::Zstd,
            Self::Lzma,
            Self::Lz4,
        ]
        .into_iter()
        .find(|compression| extension.eq_ignore_ascii_case(compression.extension()))
    }

    /// The extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Gzip => "gz",
            Self::Bzip2 => "bz2",
            Self::Xz => "xz",
            Self::Zstd => "zst",
            Self::Lzma => "lzma",
            Self::Lz4 => "lz4",
        }
    }
}

/// The extension that names a file's format, in lower case: `cnf` for `a.CNF.xz`.
pub fn format_extension(path: impl AsRef<Path>) -> Option<String> {
    let mut path = path.as_ref();
    if Compression::from_path(path).is_some() {
        path = Path::new(path.file_stem()?);
    }
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

/// Wraps `input` in the decoder that its `magic` bytes select. Other input passes unchanged.
pub(crate) fn create_decoder(magic: &[u8], input: Reader) -> io::Result<Reader> {
    let reject_format = |format| {
        let message = format!("it is {format}, which toughnut does not read; unpack it first");
        Err(io::Error::new(io::ErrorKind::InvalidData, message))
    };
    let add_buffer = |input| BufReader::with_capacity(1 << 16, input);
    let (format, decoder): (_, Reader) = match magic {
        [0x1f, 0x8b, ..] => ("gzip", Box::new(MultiGzDecoder::new(add_buffer(input)))),
        [b'B', b'Z', b'h', ..] => ("bzip2", Box::new(MultiBzDecoder::new(add_buffer(input)))),
        [0xfd, b'7', b'z', b'X', b'Z', 0] | [0x5d, 0, 0, ..] => {
            let stream = Stream::new_auto_decoder(u64::MAX, CONCATENATED)?;
            let decoder = XzDecoder::new_stream(add_buffer(input), stream);
            ("xz or lzma", Box::new(decoder))
        }
        // The second magic number is that of a skippable frame, with which pzstd output begins.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::with_buffer(add_buffer(input))?;
            decoder.window_log_max(31)?;
            ("zstd", Box::new(decoder))
        }
        [0x04, 0x22, 0x4d, 0x18, ..] => {
            let decoder = FrameDecoder::new(EofGuard(add_buffer(input)));
            (
                "lz4",
                Box::new(Lz4Frames {
                    decoder,
                    has_ended: false,
                }),
            )
        }
        // The legacy frame has no end mark.
        [0x02, 0x21, 0x4c, 0x18, ..] => ("lz4", Box::new(FrameDecoder::new(add_buffer(input)))),
        [b'P', b'K', 3, 4, ..] => return reject_format("a zip archive"),
        [b'7', b'z', 0xbc, 0xaf, ..] => return reject_format("a 7z archive"),
        [b'L', b'Z', b'I', b'P', ..] => return reject_format("lzip data"),
        [0x1f, 0x9d, ..] => return reject_format("the output of `compress`"),
        _ => return Ok(input),
    };
    Ok(Box::new(NamedDecoder { format, decoder }))
}

/// Adds the format's name to a decoder's errors, which are terse.
struct NamedDecoder {
    format: &'static str,
    decoder: Reader,
}

impl Read for NamedDecoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| {
            if error.raw_os_error().is_some() {
                return error;
            }
            let message = format!("its {} data is corrupt or truncated ({error})", self.format);
            io::Error::new(error.kind(), message)
        })
    }
}

/// Reads every frame of an lz4 file. The library's decoder stops after each one.
struct Lz4Frames {
    decoder: FrameDecoder<EofGuard>,
    has_ended: bool,
}

impl Read for Lz4Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended && !buffer.is_empty() {
            match self.decoder.read(buffer)? {
                0 => self.has_ended = self.decoder.get_mut().0.fill_buf()?.is_empty(),
                count => return Ok(count),
            }
        }
        Ok(0)
    }
}

/// Turns EOF into an error. The lz4 decoder would treat it as the end of the frame.
struct EofGuard(BufferedReader);

impl Read for EofGuard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(io::Error::other("the frame has no end mark")),
            count => Ok(count),
        }
    }
}

/// Compresses blocks in parallel. Their size is fixed, so `thread_count` does not affect the output.
fn create_xz_stream(thread_count: u32) -> io::Result<Stream> {
    let mut filters = Filters::new();
    filters.lzma2(LzmaOptions::new_preset(LZMA_LEVEL)?.dict_size(XZ_BLOCK_BYTES));
    Ok(MtStreamBuilder::new()
        .filters(filters)
        .check(Check::Crc64)
        .block_size(XZ_BLOCK_BYTES.into())
        .threads(thread_count)
        .encoder()?)
}

pub(crate) enum Encoder {
    Plain(File),
    Gzip(flate2::write::GzEncoder<File>),
    Bzip2(bzip2::write::BzEncoder<File>),
    XzOrLzma(liblzma::write::XzEncoder<File>),
    Zstd(zstd::Encoder<'static, File>),
    Lz4(Box<FrameEncoder<File>>),
}

impl Encoder {
    pub fn new(file: File, compression: Option<Compression>) -> io::Result<Self> {
        Ok(match compression {
            None => Self::Plain(file),
            Some(Compression::Gzip) => {
                Self::Gzip(flate2::write::GzEncoder::new(file, Default::default()))
            }
            Some(Compression::Bzip2) => {
                Self::Bzip2(bzip2::write::BzEncoder::new(file, Default::default()))
            }
            Some(Compression::Xz) => {
                let core_count = thread::available_parallelism().map_or(1, usize::from);
                let stream = create_xz_stream(core_count.min(MAX_XZ_THREADS) as u32)?;
                Self::XzOrLzma(liblzma::write::XzEncoder::new_stream(file, stream))
            }
            Some(Compression::Lzma) => {
                let stream = Stream::new_lzma_encoder(&LzmaOptions::new_preset(LZMA_LEVEL)?)?;
                Self::XzOrLzma(liblzma::write::XzEncoder::new_stream(file, stream))
            }
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(file, 0)?;
                encoder.include_checksum(true)?;
                Self::Zstd(encoder)
            }
            Some(Compression::Lz4) => {
                let frame = FrameInfo::new().content_checksum(true);
                Self::Lz4(Box::new(FrameEncoder::with_frame_info(frame, file)))
            }
        })
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(writer) => writer,
            Self::Gzip(writer) => writer,
            Self::Bzip2(writer) => writer,
            Self::XzOrLzma(writer) => writer,
            Self::Zstd(writer) => writer,
            Self::Lz4(writer) => writer,
        }
    }

    pub fn finish(self) -> io::Result<File> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Bzip2(encoder) => encoder.finish(),
            Self::XzOrLzma(encoder) => encoder.finish(),
            Self::Zstd(encoder) => encoder.finish(),
            Self::Lz4(encoder) => Ok(encoder.finish()?),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn xz_output_does_not_depend_on_the_thread_count() {
        let text = String::from_iter((0..200_000).map(|n| format!("{n} -{} 0\n", n % 97)));
        assert!(text.len() > 2 * XZ_BLOCK_BYTES as usize);
        let [serial, parallel] = [(1, 1000), (3, 1 << 16)].map(|(thread_count, write_size)| {
            let stream = create_xz_stream(thread_count).unwrap();
            let mut encoder = liblzma::write::XzEncoder::new_stream(Vec::new(), stream);
            for chunk in text.as_bytes().chunks(write_size) {
                encoder.write_all(chunk).unwrap();
            }
            encoder.finish().unwrap()
        });
        assert!(serial == parallel);
        let decoder = create_decoder(&serial[..6], Box::new(io::Cursor::new(parallel)));
        assert!(io::read_to_string(decoder.unwrap()).unwrap() == text);
    }
}
