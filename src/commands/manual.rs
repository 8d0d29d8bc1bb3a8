//! The layout of `--help`; and `completions` and `man`, which give the help in other forms.

use std::io::Write;
use std::path::PathBuf;

use clap_complete::Shell;
use toughnut::cnf::{OutputFile, WriteError};

use super::{CommandResult, print_stdout};

/// The headings of `--help`, each with the first subcommand of its group.
const HEADINGS: [(&str, &str); 7] = [
    ("certify", "Solve and prove"),
    ("check", "Check proofs and answers"),
    ("gen", "Make benchmarks"),
    ("bench", "Compare solvers and encodings"),
    ("audit", "Find bugs"),
    ("explain", "Study the puzzles"),
    ("completions", "Set up"),
];

/// Lists the subcommands under the headings of [`HEADINGS`], since clap supports only one heading.
pub fn group_subcommands(command: clap::Command) -> clap::Command {
    let styles = command.get_styles();
    let (header_style, literal_style) = (styles.get_header(), styles.get_literal());
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for subcommand in command.get_subcommands().filter(|sub| !sub.is_hide_set()) {
        let name = subcommand.get_name();
        if let Some((_, heading)) = HEADINGS
            .iter()
            .find(|(first_command, _)| *first_command == name)
        {
            template += &format!("\n{header_style}{heading}:{header_style:#}\n");
        }
        let about = subcommand.get_about().cloned().unwrap_or_default();
        template += &format!("  {literal_style}{name:13}{literal_style:#}{about}\n");
    }
    template += &format!("\n{header_style}Options:{header_style:#}\n{{options}}{{after-help}}");
    command.help_template(template)
}

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  toughnut completions bash > ~/.local/share/bash-completion/completions/toughnut"
)]
pub struct CompletionsArgs {
    #[arg(ignore_case = true)]
    shell: Shell,
}

/// Print the manual page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toughnut man -o ~/.local/share/man/man1")]
pub struct ManArgs {
    /// The directory for the pages
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn print_completions(args: CompletionsArgs, mut command: clap::Command) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "toughnut", &mut script);
    print_stdout(&String::from_utf8_lossy(&script))?;
    Ok(0)
}

pub fn write_man_pages(args: ManArgs, command: clap::Command) -> CommandResult {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let Some(directory) = args.output else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page)?;
        print_stdout(&String::from_utf8_lossy(&page))?;
        return Ok(0);
    };
    std::fs::create_dir_all(&directory).map_err(|error| WriteError::new(&directory, error))?;
    for command in command
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
        .chain([&command])
    {
        let page = clap_mangen::Man::new(command.clone());
        OutputFile::write_with(
            directory.join(page.get_filename()),
            |file: &mut dyn Write| page.render(file),
        )?;
    }
    Ok(0)
}
