//! Atomic file output, and round trips through each compression format.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};

use toughnut_cnf::{Input, OutputFile, reject_formula_overwrite, reject_overwrite};

#[test]
fn an_existing_file_is_unchanged_until_commit() {
    let directory = tempfile::tempdir().unwrap();
    let (path, link) = (directory.path().join("file"), directory.path().join("link"));
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    symlink(&path, &link).unwrap();
    let write_uncommitted = || {
        let mut file = OutputFile::create(&link).unwrap();
        file.write_all(b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        file
    };
    drop(write_uncommitted());
    write_uncommitted().commit().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(
        fs::metadata(&path).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert!(link.is_symlink());
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 2);
}

#[test]
fn overwriting_an_input_through_an_alias_is_rejected() {
    let directory = tempfile::tempdir().unwrap();
    let [input, hard_link, soft_link, other_path] =
        ["input", "hard", "soft", "other"].map(|name| directory.path().join(name));
    fs::write(&input, "").unwrap();
    fs::hard_link(&input, &hard_link).unwrap();
    symlink(&input, &soft_link).unwrap();
    for alias in [hard_link, soft_link, directory.path().join("./input")] {
        assert!(reject_overwrite(alias, [&input]).is_err());
    }
    assert!(reject_overwrite(other_path, [&input]).is_ok());
}

const EXTENSIONS: [&str; 6] = ["gz", "bz2", "xz", "zst", "lzma", "lz4"];

fn compress_text(extension: &str, content: &str) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join(format!("file.{extension}"));
    OutputFile::write_with(&path, |file| file.write_all(content.as_bytes())).unwrap();
    fs::read(path).unwrap()
}

fn decompress_text(bytes: Vec<u8>) -> std::io::Result<String> {
    std::io::read_to_string(
        Input::from_bytes("file", bytes)
            .into_reader()
            .map_err(std::io::Error::other)?,
    )
}

#[test]
fn compressed_files_may_be_concatenated_but_not_truncated() {
    let long_text: String = (0..20_000).map(|number| format!("{number} 0\n")).collect();
    for extension in EXTENSIONS {
        let [first, empty, last] =
            [&long_text, "", "last"].map(|text| compress_text(extension, text));
        assert!(first.len() < long_text.len(), "{extension}");
        // The lzma format does not support concatenated streams.
        if !extension.ends_with("lzma") {
            let concatenated = [&first[..], &empty, &last].concat();
            assert!(
                decompress_text(concatenated).unwrap() == format!("{long_text}last"),
                "{extension}"
            );
        }
        for corrupt_bytes in [
            first[..first.len() / 2].to_vec(),
            [&first[..], b"and some words after it"].concat(),
        ] {
            let error = decompress_text(corrupt_bytes)
                .expect_err(extension)
                .to_string();
            assert!(
                error.contains("corrupt or truncated"),
                "{extension}: {error}"
            );
        }
    }
}

#[test]
fn the_error_names_the_archive_format() {
    let error = decompress_text(b"PK\x03\x04\x14\0".to_vec()).unwrap_err();
    assert!(error.to_string().contains("a zip archive"), "{error}");
}

#[test]
fn a_formula_is_distinguished_from_a_proof_by_its_header() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("file");
    let formula = format!("c {}\n\n P  CNF 1 1\n1 0\n", "long ".repeat(100));
    for (text, is_formula) in [
        (&formula[..], true),
        ("c p cnf 1 1\n1 0\n", false),
        ("", false),
    ] {
        fs::write(&path, compress_text("gz", text)).unwrap();
        assert_eq!(reject_formula_overwrite(&path).is_err(), is_formula);
        let mut input = Input::open(&path).unwrap();
        assert_eq!(input.has_dimacs_header().unwrap(), is_formula);
        assert_eq!(
            std::io::read_to_string(input.into_reader().unwrap()).unwrap(),
            text
        );
    }
}
