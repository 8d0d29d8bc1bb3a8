//! `check INSTANCE DIR`: verifies the output directory of a cube-and-conquer run.

use std::path::PathBuf;

use toughnut::certify::{CachedInstance, Runner};
use toughnut::cnf::Strictness;
use toughnut::encoders::Source;
use toughnut_campaign::{ConquerResult, CubeProgress, check_cube_proofs};

use super::args::ProofArgs;
use super::deadline::Deadline;
use super::status::{load_instance, print_json_verdict, print_verdict};
use crate::commands::conquer::{describe_result, read_icnf, to_json};
use crate::commands::{CommandResult, spinner};

pub fn check_directory(
    source: Source,
    strictness: Strictness,
    directory: PathBuf,
    args: &ProofArgs,
    json: bool,
) -> CommandResult {
    let (name, job_count) = (source.to_string(), args.directory_job_count()?);
    let spinner = spinner::start_spinner(format!("loading {source}"), None);
    let progress_bar = spinner.clone();
    let result = Deadline::after(args.timeout).run_task(move || {
        let instance = match read_icnf(&source)? {
            Some((instance, _)) => instance,
            None => CachedInstance::new(load_instance(&source, strictness)?),
        };
        let runner = Runner::new(std::env::current_exe()?);
        let on_progress = |index, cube_count| {
            progress_bar.set_message(format!("checking cube {index} of {cube_count}"))
        };
        let cube_result =
            check_cube_proofs(&runner, &instance, &directory, job_count, on_progress)?;
        let explanation = describe_result(&cube_result, Some(instance.instance()));
        Ok((cube_result, explanation))
    });
    spinner.finish_and_clear();
    let (cube_result, explanation) = result?.unwrap_or_else(|| {
        let detail = "the time limit was reached".to_owned();
        (
            ConquerResult::unknown(CubeProgress::default(), detail.clone()),
            detail,
        )
    });
    let is_verified = cube_result.answer.is_some();
    if json {
        let mut object = to_json(&name, &cube_result);
        object["reason"] = object["detail"].clone();
        return print_json_verdict(&object, is_verified);
    }
    match cube_result.answer {
        Some(answer) => print_verdict(&format!("{answer}: checked {explanation}"), true),
        None => print_verdict(&explanation, false),
    }
}
