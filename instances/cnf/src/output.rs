//! Atomic file output.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::compression::Encoder;
use crate::{Compression, Input, WriteError};

/// The location of the written bytes before the commit.
enum Staging {
    /// A device or a pipe, which cannot be replaced.
    InPlace,
    /// An `O_TMPFILE` file, so that even SIGKILL leaves no temporary file.
    #[cfg(target_os = "linux")]
    Unnamed,
    Named(TempPath),
}

/// An unbuffered file that appears at its path only on [`commit`](Self::commit), compressed
/// according to its extension. Dropping it discards the content.
pub struct OutputFile {
    path: PathBuf,
    /// `path` with symbolic links resolved, so that a link is not replaced.
    target: PathBuf,
    staging: Staging,
    encoder: Encoder,
}

impl OutputFile {
    /// Creates the temporary file for `path`.
    ///
    /// # Errors
    /// If the parent directory, or an existing file at `path`, is not writable.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, WriteError> {
        let path = path.as_ref();
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let open_encoder = || {
            let (file, staging) = open_staging_file(path, &target)?;
            Ok((Encoder::new(file, Compression::from_path(path))?, staging))
        };
        let (encoder, staging) = open_encoder().map_err(|error| WriteError::new(path, error))?;
        let path = path.to_owned();
        Ok(Self {
            path,
            target,
            staging,
            encoder,
        })
    }

    /// Creates the file, calls `write_content` on it, and commits it.
    ///
    /// # Errors
    /// If creating, writing or committing fails.
    pub fn write_with(
        path: impl AsRef<Path>,
        write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        let mut file = Self::create(&path)?;
        let mut writer = io::BufWriter::new(&mut file);
        let result = write_content(&mut writer).and_then(|()| writer.flush());
        drop(writer);
        result.map_err(|error| WriteError::new(path, error))?;
        file.commit()
    }

    /// The destination path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Moves the file to its destination, atomically replacing any existing file.
    ///
    /// # Errors
    /// If the final write or the rename fails.
    pub fn commit(self) -> Result<(), WriteError> {
        let persist_file = || {
            let file = self.encoder.finish()?;
            let temp_path = match self.staging {
                Staging::InPlace => return Ok(()),
                #[cfg(target_os = "linux")]
                Staging::Unnamed => {
                    unnamed::link_temp_file(&file, get_parent_directory(&self.target))?
                }
                Staging::Named(temp_path) => temp_path,
            };
            if let Ok(metadata) = fs::metadata(&self.target) {
                file.set_permissions(metadata.permissions())?;
            }
            temp_path
                .persist(&self.target)
                .map_err(|failure| failure.error)
        };
        persist_file().map_err(|error| WriteError::new(&self.path, error))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.encoder.writer().write(bytes)
    }

    /// Does nothing: `commit` writes the rest, and a flush would change the compressed bytes.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn get_parent_directory(path: &Path) -> &Path {
    path.parent()
        .filter(|directory| !directory.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn create_temp_builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".toughnut-").suffix(".partial");
    builder
}

fn is_descriptor_path(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path == Path::new("/dev/stdout")
}

fn open_staging_file(path: &Path, target: &Path) -> io::Result<(File, Staging)> {
    if let Ok(metadata) = fs::metadata(path) {
        // Opening also fails for a directory, and for a read-only file.
        let file = File::options().append(true).open(path)?;
        if !metadata.is_file() || is_descriptor_path(path) {
            return Ok((file, Staging::InPlace));
        }
    }
    let directory = get_parent_directory(target);
    fs::metadata(directory)?;
    #[cfg(target_os = "linux")]
    if let Some(file) = unnamed::create_file(directory) {
        return Ok((file, Staging::Unnamed));
    }
    let temp_path = create_temp_builder()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(directory)?;
    let (file, name) = temp_path.into_parts();
    Ok((file, Staging::Named(name)))
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, TempPath, create_temp_builder, io};

    fn get_descriptor_path(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    /// `None` where the file system has no unnamed files, or `/proc` is missing.
    pub fn create_file(directory: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(directory, flags, Mode::from(0o666)).ok()?);
        Path::new(&get_descriptor_path(&file))
            .exists()
            .then_some(file)
    }

    pub fn link_temp_file(file: &File, directory: &Path) -> io::Result<TempPath> {
        let create_link = |name: &Path| {
            Ok(rustix::fs::linkat(
                CWD,
                get_descriptor_path(file),
                CWD,
                name,
                AtFlags::SYMLINK_FOLLOW,
            )?)
        };
        Ok(create_temp_builder()
            .make_in(directory, create_link)?
            .into_temp_path())
    }
}

/// Rejects an `output` that is the same file as one of `other_paths`, which need not exist yet. `-`
/// stands for standard input.
///
/// # Errors
/// If writing `output` would overwrite one of `other_paths`.
pub fn reject_overwrite<P: AsRef<Path>>(
    output: impl AsRef<Path>,
    other_paths: impl IntoIterator<Item = P>,
) -> Result<(), WriteError> {
    let output = output.as_ref();
    let get_file_id = |path: &Path| match fs::metadata(path) {
        Ok(metadata) => metadata
            .is_file()
            .then(|| (metadata.dev(), metadata.ino(), None)),
        Err(_) => {
            let directory = fs::metadata(get_parent_directory(path)).ok()?;
            Some((
                directory.dev(),
                directory.ino(),
                Some(path.file_name()?.to_owned()),
            ))
        }
    };
    let Some(output_id) = get_file_id(output) else {
        return Ok(());
    };
    for other_path in other_paths {
        let other_path = other_path.as_ref();
        let resolved_path = if other_path == Path::new("-") {
            Path::new("/dev/stdin")
        } else {
            other_path
        };
        if get_file_id(resolved_path).as_ref() == Some(&output_id) {
            let message = format!(
                "this command also uses that file, as {}; choose another name",
                other_path.display()
            );
            return Err(WriteError::new(
                output,
                io::Error::new(io::ErrorKind::InvalidInput, message),
            ));
        }
    }
    Ok(())
}

/// Rejects an `output` that would replace a DIMACS file, as Kissat does for its proof. The usual
/// cause is swapped arguments.
///
/// # Errors
/// If a file of that name starts with a `p cnf` header, after any comments.
pub fn reject_formula_overwrite(output: impl AsRef<Path>) -> Result<(), WriteError> {
    let output = output.as_ref();
    let has_header = || Input::open(output)?.has_dimacs_header();
    if output.is_file() && !is_descriptor_path(output) && has_header().unwrap_or(false) {
        let message =
            "it holds a formula, which a proof must not replace; choose another name, or remove it";
        return Err(WriteError::new(
            output,
            io::Error::new(io::ErrorKind::AlreadyExists, message),
        ));
    }
    Ok(())
}
