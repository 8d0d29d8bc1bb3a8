//! `gen`: writes the formulas of specs.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::bail;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use toughnut_campaign::{DirectoryKind, check_directory_kind};
use toughnut_cnf::{Compression, reject_overwrite};
use toughnut_families::Encoding;
use toughnut_files::{DirectoryLock, ManifestEntry, VerifiedRun};
use toughnut_files::{Export, ExportOptions, FamilyOptions, FileFormat, write_family};
use toughnut_puzzles::Spec;

use super::{CommandResult, specs, spinner};

/// Write an instance as DIMACS or in a richer format, or a family with a manifest
///
/// The manifest records the mathematically known answers. `curate` finds and verifies the others.
#[derive(clap::Args)]
#[command(after_help = specs::format_help("  toughnut gen mchess:16,encoding=mccarthy -o mchess.cnf
  toughnut gen coins:20,at-most=min-1,card=all -o family --compress xz
  toughnut gen coins-hard -o coins-hard
  toughnut gen coins-hard --with xor=all -o encodings
  toughnut gen coins:12 --names -o fewest.opb
  toughnut gen mchess:8 -o board.v"))]
pub struct Args {
    /// What to encode: specs, constraint files, the name of a bundled set, or a directory that gen
    /// or curate wrote
    #[arg(value_name = "INSTANCE", required = true)]
    specs: Vec<String>,
    /// A file, whose extension selects its format and compression; or a directory, which also gets manifest.json
    ///
    /// It is a directory if it is one already, if it ends in `/`, or if there are several instances
    /// or --compress.
    /// [default: standard output]
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// cnf, opb, wcnf or knf; for dominoes also tptp (.p), pddl, sdpa (.dat-s) or coq (.v)
    /// [default: as the file's name says, or else cnf]
    #[arg(long, value_name = "FORMAT")]
    format: Option<FileFormat>,
    /// Add these keys to every spec, or replace its own, as in card=all,shuffle=1..3
    ///
    /// A spec to which they do not apply is skipped, with a warning.
    #[arg(long, value_name = "KEYS")]
    with: Vec<String>,
    /// Describe each variable in a comment
    ///
    /// A comment is `var N` and then one of these: `coin r1c1`, `black is odd`, `domino r1c1 r1c2`,
    /// `piece r1c1 r1c2 r2c1`, `paired r1c1 r1c2` or `paired r1c1 up` in McCarthy's encoding,
    /// `bare r1c1`, `step 3 r1c1`, `pigeon 1 hole 1`, `edge 1-3`, or `auxiliary` with the kind of
    /// encoding that it serves. Under shuffle=, `not` marks a variable whose sign is flipped.
    #[arg(long)]
    names: bool,
    /// Ask for the largest partial tiling, in OPB; WCNF always does
    #[arg(long)]
    partial: bool,
    /// List the problem's original variables in a `c p show` line, for model counters
    #[arg(long)]
    show: bool,

    /// Give OPB the header of the 2024 competition, which RoundingSat needs for proofs and clasp 3.3 rejects
    #[arg(long)]
    pb24: bool,

    /// Compress the files in the directory
    #[arg(long, value_name = "KIND", requires = "output", ignore_case = true)]
    compress: Option<CompressionArg>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum CompressionArg {
    #[value(alias = "gzip")]
    Gz,
    #[value(alias = "bzip2")]
    Bz2,
    Xz,
    #[value(alias = "zstd")]
    Zst,
}

impl CompressionArg {
    pub fn to_compression(self) -> Compression {
        match self {
            Self::Gz => Compression::Gzip,
            Self::Bz2 => Compression::Bzip2,
            Self::Xz => Compression::Xz,
            Self::Zst => Compression::Zstd,
        }
    }
}

const PDDL_PATH_ERROR: &str =
    "PDDL is two files, a problem and its domain; name the problem, as in -o board.pddl";

pub fn run_command(args: Args) -> CommandResult {
    if args.with.is_empty() {
        specs::check_sizes(&args.specs)?;
    }
    let (sources, mut verified_entries) = specs::expand_with_entries(&args.specs)?;
    verified_entries.retain(|entry| entry.verified.is_some());
    let specs = match args.with.is_empty() {
        true => sources.clone(),
        false => specs::apply_keys(&sources, &args.with.join(","))?,
    };
    let compression = args.compress.map(CompressionArg::to_compression);
    let mut options = ExportOptions::default();
    (options.names, options.partial) = (args.names, args.partial);
    (options.show, options.pb24) = (args.show, args.pb24);
    options.format = args.format.unwrap_or_default();
    match (
        args.output.as_deref().filter(|&path| path != "-"),
        &specs[..],
    ) {
        (Some(path), _) if is_directory_target(path, specs.len() > 1 || compression.is_some()) => {
            let mut family_options = FamilyOptions::default();
            (family_options.export, family_options.compression) = (options, compression);
            check_directory_kind(path, &[DirectoryKind::Family])?;
            install_signal_handler(path)?;
            let written_count = AtomicUsize::new(0);
            let update_bar = |bar: &indicatif::ProgressBar| {
                let (written_count, total) = (written_count.load(Ordering::Relaxed), specs.len());
                bar.set_message(format!("{written_count} of {total} files written"));
            };
            spinner::run_with_bar(update_bar, || {
                write_family(path, &specs, family_options, |index, entry| {
                    written_count.store(index + 1, Ordering::Relaxed);
                    // A recorded run is valid only for a formula with the same hash.
                    if let Some(previous_entry) = verified_entries
                        .iter()
                        .find(|previous_entry| previous_entry.gbd_hash == entry.gbd_hash)
                    {
                        (entry.expected, entry.verified) =
                            (previous_entry.expected, previous_entry.verified.clone());
                    } else if let Some(run) = find_shuffled_run(entry, &verified_entries, &sources)
                    {
                        (entry.expected, entry.verified) = (Some(run.answer), Some(run));
                    }
                })
            })?;
        }
        (path, [_])
            if compression.is_some() && compression != path.and_then(Compression::from_path) =>
        {
            bail!(
                "--compress is for a directory; a single file's extension selects its compression, as in -o board.cnf.xz"
            );
        }
        (Some(path), [spec]) => {
            options.format = match (args.format, FileFormat::from_path(path)) {
                (Some(requested_format), Some(inferred_format))
                    if requested_format != inferred_format =>
                {
                    bail!(
                        "--format asks for {requested_format}, but the name {} says {inferred_format}",
                        path.display()
                    )
                }
                (requested_format, inferred_format) => {
                    requested_format.or(inferred_format).unwrap_or_default()
                }
            };
            let label = format!("writing {spec}");
            let export = spinner::run_with_label(&label, || Export::new(spec, options))?;
            if let Some(domain) = export.companion_path(path) {
                if path.is_symlink() && path.starts_with("/dev") || path.exists() && !path.is_file()
                {
                    bail!(PDDL_PATH_ERROR);
                }
                reject_overwrite(domain, spec.file())?;
            }
            reject_overwrite(path, spec.file())?;
            spinner::run_with_label(&label, || export.save(path))?;
        }
        (None, [_]) if options.format == FileFormat::Pddl => bail!(PDDL_PATH_ERROR),
        (None, [spec]) => {
            let write_stdout = || -> anyhow::Result<()> {
                let result = Export::new(spec, options)?.write(io::stdout().lock());
                Ok(result.map_err(specs::to_stdout_error)?)
            };
            match io::stdout().is_terminal() {
                true => write_stdout()?,
                false => spinner::run_with_label(&format!("writing {spec}"), write_stdout)?,
            }
        }
        _ => bail!(
            "there are {} instances, and each needs a separate file; give a directory with -o DIR",
            specs.len()
        ),
    }
    Ok(0)
}

/// Returns the verified run of a formula that differs from `entry` only by `shuffle=`, which
/// preserves satisfiability.
fn find_shuffled_run(
    entry: &ManifestEntry,
    verified_entries: &[ManifestEntry],
    sources: &[Spec],
) -> Option<VerifiedRun> {
    fn split_unshuffled(spec: &str) -> impl Iterator<Item = &str> {
        spec.split(',').filter(|part| !part.starts_with("shuffle="))
    }
    let original_entry = (verified_entries
        .iter()
        .filter(|_| !entry.gbd_hash.is_empty()))
    .find(|other| split_unshuffled(&other.spec).eq(split_unshuffled(&entry.spec)))?;
    // The file or generator that the spec refers to may have changed since the run.
    let spec = sources
        .iter()
        .find(|spec| spec.to_string() == original_entry.spec)?;
    let encoding = Encoding::new(spec).ok()?;
    let mut run = (original_entry.verified.clone())
        .filter(|_| encoding.formula().gbd_hash() == original_entry.gbd_hash)?;
    run.measured_on
        .get_or_insert_with(|| original_entry.spec.clone());
    Some(run)
}

/// On SIGINT or SIGTERM, exits under the directory lock, so that files and manifest stay
/// consistent.
fn install_signal_handler(directory: &Path) -> io::Result<()> {
    let (mut signals, directory) = (Signals::new([SIGINT, SIGTERM])?, directory.to_owned());
    thread::spawn(move || {
        for signal in signals.forever() {
            let _lock = DirectoryLock::acquire(&directory);
            let _ = emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// A nonexistent path with a formula or compression extension is a file, unless it ends in `/`.
fn is_directory_target(path: &Path, needs_directory: bool) -> bool {
    let has_file_extension =
        Compression::from_path(path).is_some() || FileFormat::from_path(path).is_some();
    path.is_dir()
        || path.as_os_str().as_encoded_bytes().ends_with(b"/")
        || needs_directory && !has_file_extension
}
