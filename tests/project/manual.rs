//! Tests of the documentation's example commands and links, and of the `--help` output.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::read_file;
use crate::support::TestDir;

fn list_pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap();
    let mut pages: Vec<_> = docs.map(|entry| entry.unwrap().path()).collect();
    pages.retain(|path| path.is_file());
    pages.push(root.join("README.md"));
    pages
}

/// Runs each page's `sh` blocks in one directory. Skips `bash` blocks, which need other programs.
#[test]
fn the_commands_in_the_docs_succeed() {
    const PRELUDE: &str = r#"toughnut() { command toughnut "$@" || case $1$? in solve10 | solve20 | fuzz1) ;; *) exit 1 ;; esac; }"#;
    let directory = Path::new(env!("CARGO_BIN_EXE_toughnut")).parent().unwrap();
    let path = format!("{}:{}", directory.display(), std::env::var("PATH").unwrap());
    let mut block_count = 0;
    for page in list_pages() {
        let dir = TestDir::new();
        for rest in read_file(&page).split("```sh\n").skip(1) {
            let block = rest.split_once("```").unwrap().0;
            let output = Command::new("bash")
                .args(["-e", "-o", "pipefail", "-c", &format!("{PRELUDE}\n{block}")])
                .env("PATH", &path)
                .current_dir(dir.path(""))
                .output()
                .unwrap();
            assert!(output.status.success(), "{page:?}\n{block}{output:?}");
            block_count += 1;
        }
    }
    assert!(block_count > 10);
}

#[test]
fn link_targets_exist() {
    for page in list_pages() {
        for rest in read_file(&page).split("](").skip(1) {
            let link = rest.split_once(')').unwrap().0;
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            assert!(link.contains("://") || target.exists(), "{page:?}: {link}");
            let matches_anchor = |line: &str| {
                let title = line.replace(['#', '`'], "").trim().to_lowercase();
                line.starts_with('#') && title.replace(' ', "-") == anchor
            };
            assert!(
                anchor.is_empty() || read_file(target).lines().any(matches_anchor),
                "{page:?}: {link}"
            );
        }
    }
}

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let dir = TestDir::new();
    dir.run_ok("man -o man");
    let (help, completions) = (dir.run_ok("--help"), dir.run_ok("completions bash"));
    let command_section = help.split_once("Options:").unwrap().0;
    let commands: Vec<_> = command_section
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .collect();
    // There is a manual page for each command, and one for the program.
    let page_count = std::fs::read_dir(dir.path("man")).unwrap().count();
    assert_eq!(commands.len() + 1, page_count);
    for command in commands {
        let help = dir.run_ok(&format!("{command} --help"));
        let examples = help.split_once("Example").expect(command).1;
        assert!(
            examples.contains(&format!("toughnut {command} ")),
            "{command}"
        );
        assert!(dir.path(format!("man/toughnut-{command}.1")).exists());
        assert!(completions.contains(command));
    }
}

#[test]
fn mistyped_names_get_a_suggestion() {
    let dir = TestDir::new();
    for (command_line, suggestion) in [
        ("certfy mchess:4", "certify"),
        ("check a b --foward", "--forward"),
        ("check a b --deletions specifed", "specified"),
        ("certify mches:4", "mchess"),
        ("certify mchess:4 --solver cadicl", "cadical"),
    ] {
        dir.assert_rejects(command_line, suggestion);
    }
}

#[test]
fn only_commands_that_call_encoders_offer_them() {
    let dir = TestDir::new();
    assert!(dir.run_ok("gen --help").contains("--encoder-timeout"));
    assert!(!dir.run_ok("report --help").contains("--encoder"));
}
