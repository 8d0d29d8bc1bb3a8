//! A C `FILE` stream, to which a linked solver writes its proof.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, IntoRawFd};

/// A C stream, open until `drop`, and its buffer.
pub struct CStream(pub *mut libc::FILE, Vec<u8>);

/// Stream buffer size. The default of 4 KiB causes frequent context switches on a pipe.
const BUFFER_BYTES: usize = 1 << 17;

impl CStream {
    pub fn new(file: File) -> io::Result<Self> {
        // SAFETY: the descriptor is open, and on success the stream becomes its only owner.
        let stream = unsafe { libc::fdopen(file.as_raw_fd(), c"w".as_ptr()) };
        if stream.is_null() {
            return Err(io::Error::last_os_error());
        }
        let _fd = file.into_raw_fd();
        let mut c_stream = Self(stream, vec![0; BUFFER_BYTES]);
        // SAFETY: the stream is unused so far. The buffer is not touched again, and outlives it.
        unsafe {
            libc::setvbuf(
                stream,
                c_stream.1.as_mut_ptr().cast(),
                libc::_IOFBF,
                BUFFER_BYTES,
            )
        };
        Ok(c_stream)
    }

    /// CaDiCaL ignores failed writes, but the stream's error flag records them.
    pub fn flush(&self) -> io::Result<()> {
        // SAFETY: the stream is open.
        match unsafe { (libc::fflush(self.0), libc::ferror(self.0)) } {
            (0, 0) => Ok(()),
            (0, _) => Err(io::Error::other("a write failed; is the disk full?")),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for CStream {
    fn drop(&mut self) {
        // SAFETY: the stream is open and is not used again.
        unsafe { libc::fclose(self.0) };
    }
}
