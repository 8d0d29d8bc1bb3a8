//! A progress bar for long checks, on a terminal only.

use indicatif::{ProgressBar, ProgressStyle};
use toughnut_verifier::{Phase, Progress};

use crate::commands::spinner;

/// Runs `operation`, and displays `progress` after the spinner's initial delay.
pub fn run_with_progress<T>(progress: &Progress, operation: impl FnOnce() -> T) -> T {
    spinner::run_with_bar(|bar| update_bar(bar, progress), operation)
}

fn update_bar(bar: &ProgressBar, progress: &Progress) {
    let (phase, position, total) = progress.snapshot();
    let template = match total {
        Some(_) => "{msg:18} {wide_bar} {percent:>3}% {elapsed}",
        None => "{msg:18} {bytes} {elapsed}",
    };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    bar.set_length(total.unwrap_or(position));
    bar.set_position(position);
    bar.set_message(match phase {
        Phase::Reading => "reading the proof",
        Phase::FindingHints => "finding hints",
        Phase::FindingInvalidStep => "locating the error",
        _ => "confirming",
    });
}
