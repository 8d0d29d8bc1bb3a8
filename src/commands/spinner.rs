//! Progress spinners for long operations, shown only on a terminal.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{DecimalBytes, ProgressBar, ProgressState, ProgressStyle};
use toughnut_verifier::{Phase, Progress};

const DISPLAY_DELAY: Duration = Duration::from_secs(1);
const REFRESH_INTERVAL: Duration = Duration::from_millis(200);

/// Runs `operation`, and after `DISPLAY_DELAY` shows `label` and the elapsed time on stderr.
/// `operation` must not print.
pub fn run_with_label<T>(label: &str, operation: impl FnOnce() -> T) -> T {
    run_with_bar(|bar| bar.set_message(label.to_owned()), operation)
}

/// Like [`run_with_label`], but calls `update_bar` at each refresh.
pub fn run_with_bar<T>(
    update_bar: impl Fn(&ProgressBar) + Send,
    operation: impl FnOnce() -> T,
) -> T {
    if !io::stderr().is_terminal() {
        return operation();
    }
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel::<()>();
        scope.spawn(move || {
            let is_running =
                |timeout| receiver.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout);
            if !is_running(DISPLAY_DELAY) {
                return;
            }
            let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
            let bar = ProgressBar::no_length()
                .with_elapsed(DISPLAY_DELAY)
                .with_style(style.expect("the template is valid"));
            loop {
                update_bar(&bar);
                bar.tick();
                if !is_running(REFRESH_INTERVAL) {
                    return bar.finish_and_clear();
                }
            }
        });
        let result = operation();
        drop(sender);
        result
    })
}

/// Starts a spinner with `message`, the elapsed time and the proof check's `progress`. Dropping it
/// clears the line.
pub fn start_spinner(message: String, progress: Option<Progress>) -> ProgressBar {
    let write_progress = move |_: &ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = match progress.as_ref().map(Progress::snapshot) {
            None | Some((_, 0, _)) => Ok(()),
            Some((Phase::Reading, bytes, _)) => {
                write!(out, ", {} of proof read", DecimalBytes(bytes))
            }
            Some((_, step_count, Some(total))) => {
                write!(out, ", {step_count} of {total} steps checked")
            }
            Some((_, step_count, None)) => write!(out, ", {step_count} steps checked"),
        };
    };
    let style = ProgressStyle::with_template("{spinner} {msg}, {elapsed}{checked}");
    let spinner = ProgressBar::new_spinner()
        .with_style(
            style
                .expect("the template is valid")
                .with_key("checked", write_progress),
        )
        .with_message(message)
        .with_finish(indicatif::ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(REFRESH_INTERVAL);
    }
    spinner
}
