//! A temporary directory for running the toughnut binary, optionally with mock solvers.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};
use serde_json::Value;
use toughnut::backends::External;

pub const TOUGHNUT: &str = env!("CARGO_BIN_EXE_toughnut");
/// A formula whose only model sets variable 1 to false and variable 2 to true.
pub const SATISFIABLE_CNF: &str = "p cnf 2 2\n1 2 0\n-1 0\n";
/// An unsatisfiable formula that unit propagation refutes only after adding the lemma `1`.
pub const UNSATISFIABLE_CNF: &str = "p cnf 2 4\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n";

/// The working directory of a test. Its name has special characters, to detect quoting bugs.
pub struct TestDir(tempfile::TempDir);

pub struct ProcessOutput {
    /// The exit status or, as in a shell, 128 plus the number of the fatal signal.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl TestDir {
    pub fn new() -> Self {
        let mut builder = tempfile::Builder::new();
        Self(builder.prefix("l'été 100%a $x ").tempdir().unwrap())
    }

    /// A directory with `sat.cnf`, `unsat.cnf`, and `tmp` for the program's temporary files.
    pub fn for_solvers() -> Self {
        let dir = Self::new();
        fs::create_dir(dir.path("tmp")).unwrap();
        dir.write("sat.cnf", SATISFIABLE_CNF);
        dir.write("unsat.cnf", UNSATISFIABLE_CNF);
        dir
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Returns the sorted file names in `directory`.
    pub fn list_files(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(directory)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Writes a shell script, which gets the formula, the proof and the seed as arguments, and
    /// returns the `--solver` flag for it.
    pub fn write_solver(&self, name: &str, script: &str) -> String {
        self.write(&format!("{name}.sh"), script);
        format!("--solver '{name}=sh {name}.sh {{cnf}} {{proof}} {{seed}}'")
    }

    /// Builds a toughnut command, splitting `arguments` by shell quoting rules.
    pub fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(TOUGHNUT);
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.0.path())
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE");
        if self.path("tmp").is_dir() {
            command.env("TMPDIR", self.path("tmp"));
        }
        if self.path("bin").is_dir() {
            let path = std::env::var("PATH").unwrap_or_default();
            command.env("PATH", format!("{}:{path}", self.path("bin").display()));
        }
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0);
        command
    }

    /// Like `build_command`, for tests that write to stdin or assert on the output.
    pub fn build_assert_command(&self, arguments: &str) -> assert_cmd::Command {
        assert_cmd::Command::from_std(self.build_command(arguments))
    }

    /// Runs the command under a `ulimit` setting, such as `-v 200000`.
    pub fn run_under_ulimit(&self, limit: &str, arguments: &str) -> ProcessOutput {
        let mut shell = Command::new("sh");
        shell
            .args([
                "-c",
                &format!("ulimit {limit} && exec \"$@\""),
                "sh",
                TOUGHNUT,
            ])
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.0.path())
            .env("TMPDIR", self.path("tmp"));
        wait_for_output(
            shell
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }

    /// Writes an executable shell script to `bin/NAME`. A subprocess writes the file, so that no
    /// forked child inherits a write descriptor, which would cause ETXTBSY.
    pub fn write_program(&self, name: &str, script: &str) {
        self.write("script", format!("#!/bin/sh\n{script}\n"));
        let install_script = format!("mkdir -p bin && cp script bin/{name} && chmod +x bin/{name}");
        let mut shell = Command::new("sh");
        assert!(
            shell
                .args(["-c", &install_script])
                .current_dir(self.0.path())
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn spawn(&self, arguments: &str) -> Child {
        self.build_command(arguments).spawn().unwrap()
    }

    pub fn capture_output(&self, arguments: &str) -> ProcessOutput {
        wait_for_output(self.spawn(arguments))
    }

    /// Asserts exit status 0 and an empty stderr, and returns stdout.
    #[track_caller]
    pub fn run_ok(&self, arguments: &str) -> String {
        let output = self.run(arguments, 0);
        assert_eq!(output.stderr, "", "{arguments}\n{}", output.stdout);
        output.stdout
    }

    /// Runs toughnut with `arguments` and asserts that the exit status is `status`.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> ProcessOutput {
        let output = self.capture_output(arguments);
        assert_eq!(
            output.status, status,
            "{arguments}\n{}{}",
            output.stdout, output.stderr
        );
        output
    }

    /// Asserts exit status 2 and that stderr contains `expected`.
    #[track_caller]
    pub fn assert_rejects(&self, arguments: &str, expected: &str) {
        let message = self.run(arguments, 2).stderr;
        assert!(message.contains(expected), "{arguments}\n{message}");
    }

    pub fn read_records(&self, directory: &str) -> Vec<Value> {
        parse_json_lines(&self.read(&format!("{directory}/results.jsonl")))
    }

    /// Waits until the file `pids` contains at least `count` process ids.
    pub fn wait_for_pids(&self, count: usize) {
        let count_lines = || {
            fs::read_to_string(self.path("pids"))
                .unwrap_or_default()
                .matches('\n')
                .count()
        };
        wait_until("the solver has started", || count_lines() >= count);
    }

    /// Whether all processes in the file `pids` are dead, and no temporary file is left.
    pub fn is_clean(&self) -> bool {
        !self.has_live_process() && self.list_files("tmp").is_empty()
    }

    /// Whether any process in the file `pids` is alive.
    pub fn has_live_process(&self) -> bool {
        let is_alive = |pid: &str| {
            let is_zombie = fs::read_to_string(format!("/proc/{pid}/stat"))
                .is_ok_and(|stat| stat.contains(") Z "));
            rustix::process::test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_ok()
                && !is_zombie
        };
        let pids = fs::read_to_string(self.path("pids")).unwrap_or_default();
        pids.lines().any(is_alive)
    }
}

pub fn wait_for_output(child: Child) -> ProcessOutput {
    let output = child.wait_with_output().unwrap();
    let decode_utf8 = |bytes| String::from_utf8(bytes).unwrap();
    ProcessOutput {
        status: (output.status.code()).unwrap_or_else(|| 128 + output.status.signal().unwrap()),
        stdout: decode_utf8(output.stdout),
        stderr: decode_utf8(output.stderr),
    }
}

/// Signals the child's whole process group, as a terminal does.
pub fn send_signal(child: &Child, signal: Signal) {
    rustix::process::kill_process_group(Pid::from_child(child), signal).unwrap();
}

pub fn parse_json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{line}: {error}")))
        .collect()
}

/// Returns one string per record, with the values of `fields` joined by spaces, in sorted order.
pub fn select_columns(records: &[Value], fields: &[&str]) -> Vec<String> {
    let format_value = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let format_row = |record: &Value| {
        fields
            .iter()
            .map(|field| format_value(&record[field]))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut lines: Vec<_> = records.iter().map(format_row).collect();
    lines.sort();
    lines
}

/// Polls until `condition` is true. The timeout only prevents a failing test from hanging.
#[track_caller]
pub fn wait_until(description: &str, condition: impl Fn() -> bool) {
    let start_time = Instant::now();
    while !condition() {
        assert!(
            start_time.elapsed() < Duration::from_secs(120),
            "timed out waiting until: {description}"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether the installed program of a preset writes proofs. CryptoMiniSat has written XLRUP, which
/// XOR rows need, since version 5.15.
pub fn preset_writes_proofs(name: &str) -> bool {
    if name != "cryptominisat-xor" {
        return name != "minisat";
    }
    let preset = External::preset(name, &[""; 0]).unwrap();
    let version = toughnut::backends::Backend::version(&preset).unwrap();
    let numbers = version.rsplit(' ').next().unwrap().split('.').take(2);
    numbers
        .map(|number| number.parse::<u32>().unwrap())
        .ge([5, 15])
}

/// Returns the installed presets. Panics if a preset in `TOUGHNUT_TEST_SOLVERS` is not installed.
pub fn find_installed_presets() -> Vec<&'static str> {
    let is_installed = |name: &&str| External::preset(name, &[""; 0]).unwrap().locate().is_ok();
    let presets: Vec<_> = External::preset_names().filter(is_installed).collect();
    for name in std::env::var("TOUGHNUT_TEST_SOLVERS")
        .unwrap_or_default()
        .split_terminator(',')
    {
        assert!(presets.contains(&name), "{name} is not installed");
    }
    presets
}
