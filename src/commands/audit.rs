//! `audit`: whether an encoding is correct and arc consistent, and how it grows; or whether a CNF
//! encodes an instance.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::bail;
use toughnut::certify::{Audit, AuditTarget, CnfAudit, audit, audit_cnf};
use toughnut::cnf::{Formula, Input, Lit};
use toughnut::encoders::{Encoding, Source};
use toughnut_common::format_count;
use toughnut_puzzles::read_text;

use super::{CommandResult, print_stdout, spinner};

/// Test an encoding for correctness, arc consistency and size, or a CNF against its constraints
///
/// Small constraints are tested under every assignment, and larger ones with a solver. The exit
/// status is 1 if an encoding is incorrect, or if a CNF is incorrect or undecided.
#[derive(clap::Args)]
#[command(after_help = "\
An encoder's command runs once for each instance and kind of constraint. {opb} is a file of those
constraints alone, each an `at least` with positive weights, which are 1 for amo and card:

  * #variable= 9 #constraint= 1
  +1 x1 +1 ~x2 +1 x9 >= 2 ;

The command prints DIMACS, whose header is optional. Its auxiliary variables start above #variable=.
`audit` generates its constraints; `bench` compares encodings on yours.

Examples:
  toughnut audit card=modulo amo=all
  toughnut audit card=mine --encoder 'mine=python3 mine.py {opb}'
  toughnut audit mchess:8 --cnf board.cnf --map board.map")]
pub struct Args {
    /// amo, card, pb or xor, with a built-in encoding, the name of an --encoder, or all. With --cnf, a spec or a file of constraints
    #[arg(value_name = "KEY=VALUE|INSTANCE", required = true)]
    encodings: Vec<String>,
    /// Test whether this DIMACS file encodes the instance's constraints
    #[arg(long, value_name = "FILE")]
    cnf: Option<PathBuf>,
    /// A line `VARIABLE NAME` for each of the instance's variables, with the names of `gen --names`
    /// [default: the numbers are the same]
    #[arg(long, value_name = "FILE", requires = "cnf")]
    map: Option<PathBuf>,
    /// Print one JSON object for each encoding
    ///
    /// Its fields are:
    ///   encoding, correct   its name, and whether no test failed
    ///   counterexample      the smallest found, or null: the constraint, its #variable= as top,
    ///                       the assignment, and whether the constraint holds under it
    ///   arc_consistent      null if it is incorrect
    ///   missed_propagation  null, or a constraint, an assignment and the implied literal,
    ///                       which is null for a conflict
    ///   tested              how many constraints were enumerated, sampled and proved_sound,
    ///                       and how large they were
    ///   growth              literals, bound, new_variables and clauses, for a middle bound
    ///
    /// With --cnf they are:
    ///   instance, correct   its spec, and whether every check passed; null if one is undecided
    ///   proved              whether every check passed without sampling
    ///   counterexample      null, or the constraint, the excluding clauses, the assignment with
    ///                       its names, and whether the constraint holds under it
    ///   first_undecided     null, or a constraint or a clause
    ///   constraints, groups how many were proved, sampled and undecided
    #[arg(long, verbatim_doc_comment)]
    json: bool,
}

pub fn run_command(args: Args) -> CommandResult {
    if let Some(cnf) = &args.cnf {
        return run_cnf_audit(&args, cnf);
    }
    let targets = args.encodings.iter().map(|text| AuditTarget::parse(text));
    let mut status = 0;
    for target in targets.collect::<Result<Vec<_>, _>>()?.concat() {
        let report = audit(&target, &|| false)?;
        status |= u8::from(!report.correct);
        print_stdout(&match args.json {
            true => serde_json::to_string(&report)? + "\n",
            false => format_report(&report)?,
        })?;
    }
    Ok(status)
}

fn run_cnf_audit(args: &Args, cnf: &Path) -> CommandResult {
    let [instance] = &args.encodings[..] else {
        bail!(
            "--cnf takes one instance, but {} were given",
            args.encodings.len()
        );
    };
    let report = spinner::run_with_label(&format!("auditing {}", cnf.display()), || {
        let encoding = Encoding::new(&Source::parse(instance)?.into_spec()?)?;
        let map = args.map.as_deref().map(read_text).transpose()?;
        let formula = Formula::read(Input::open(cnf)?)?;
        anyhow::Ok(audit_cnf(&encoding, &formula, map.as_deref(), &|| false)?)
    })?;
    print_stdout(&match args.json {
        true => serde_json::to_string(&report)? + "\n",
        false => format_cnf_report(&report, cnf)?,
    })?;
    Ok(u8::from(report.correct != Some(true)))
}

fn format_cnf_report(report: &CnfAudit, cnf: &Path) -> Result<String, std::fmt::Error> {
    const MAX_PRINTED_CLAUSES: usize = 10;
    let verdict = match report.correct {
        Some(true) if report.proved => "correct, proved",
        Some(true) => "no error found, but partly sampled",
        Some(false) => "INCORRECT",
        None => "UNDECIDED",
    };
    let mut text = format!("{} as {}: {verdict}\n", cnf.display(), report.instance);
    if let Some(counterexample) = &report.counterexample {
        if let Some(constraint) = &counterexample.constraint {
            writeln!(text, "  constraint   {constraint}")?;
        }
        for clause in counterexample.clauses.iter().take(MAX_PRINTED_CLAUSES) {
            let literals = String::from_iter(clause.iter().map(|literal| format!("{literal} ")));
            writeln!(text, "  clause       {literals}0")?;
        }
        if let omitted_count @ 1.. = counterexample
            .clauses
            .len()
            .saturating_sub(MAX_PRINTED_CLAUSES)
        {
            writeln!(
                text,
                "               and {omitted_count} more, which --json lists"
            )?;
        }
        let error = match (counterexample.holds, &counterexample.constraint) {
            (false, _) => "the constraint is violated, but its clauses can be satisfied",
            (true, Some(_)) => "the constraint allows the assignment, but the clauses exclude it",
            (true, None) => {
                "the constraints on these variables allow the assignment, but the clauses exclude it"
            }
        };
        writeln!(
            text,
            "  assignment   {}",
            format_assignment(&counterexample.assignment)
        )?;
        writeln!(text, "  meaning      {}", counterexample.names.join(", "))?;
        writeln!(text, "  error        {error}")?;
        return Ok(text);
    }
    for (label, counts, property) in [
        (
            "constraints",
            &report.constraints,
            "each is enforced by its own clauses",
        ),
        ("groups", &report.groups, "each follows from one constraint"),
    ] {
        let (proved, sampled, undecided) = (counts.proved, counts.sampled, counts.undecided);
        writeln!(
            text,
            "  {label:<11}  {property}: {proved} proved, {sampled} sampled, {undecided} undecided"
        )?;
    }
    if let Some(undecided_item) = &report.first_undecided {
        writeln!(text, "  undecided    {undecided_item}")?;
    }
    Ok(text)
}

fn format_report(report: &Audit) -> Result<String, std::fmt::Error> {
    let (mut text, name, coverage) = (String::new(), &report.encoding, &report.tested);
    if let Some(counterexample) = &report.counterexample {
        let error = match counterexample.holds {
            true => "the constraint holds, but the clauses cannot be satisfied",
            false => "the constraint is violated, but the clauses can be satisfied",
        };
        writeln!(text, "{name}: INCORRECT")?;
        writeln!(text, "  constraint   {}", counterexample.constraint)?;
        writeln!(text, "  #variable=   {}", counterexample.top)?;
        writeln!(
            text,
            "  assignment   {}",
            format_assignment(&counterexample.assignment)
        )?;
        writeln!(text, "  error        {error}")?;
        return Ok(text);
    }
    match &report.missed_propagation {
        None => writeln!(text, "{name}: correct and arc consistent in every test")?,
        Some(propagation) => {
            let implied_literal = propagation
                .implied
                .map_or("the conflict".into(), |l| format_assignment(&[l]));
            writeln!(
                text,
                "{name}: correct in every test, but not arc consistent"
            )?;
            writeln!(text, "  constraint   {}", propagation.constraint)?;
            writeln!(
                text,
                "  assignment   {}",
                format_assignment(&propagation.assignment)
            )?;
            writeln!(
                text,
                "  missed       unit propagation does not find {implied_literal}"
            )?;
        }
    }
    writeln!(
        text,
        "  enumerated   {} of up to {} literals, under every assignment",
        format_count(coverage.enumerated, "constraint"),
        coverage.enumerated_literals
    )?;
    writeln!(
        text,
        "  sampled      {} of up to {} literals; a solver showed that {} of them accept no violation",
        coverage.sampled, coverage.sampled_literals, coverage.proved_sound
    )?;
    if coverage.heaviest_weight > 1 {
        writeln!(text, "  weights      up to {}", coverage.heaviest_weight)?;
    }
    if coverage.undecided > 0 {
        writeln!(
            text,
            "  undecided    the solver did not decide {}",
            format_count(coverage.undecided, "assignment")
        )?;
    }
    writeln!(text, "  literals  bound  new variables  clauses")?;
    for size in &report.growth {
        writeln!(
            text,
            "  {:>8}  {:>5}  {:>13}  {:>7}",
            size.literals, size.bound, size.new_variables, size.clauses
        )?;
    }
    Ok(text)
}

fn format_assignment(literals: &[Lit]) -> String {
    if literals.is_empty() {
        return "none".into();
    }
    let format_literal = |&literal: &Lit| format!("x{}={}", literal.abs(), u8::from(literal > 0));
    Vec::from_iter(literals.iter().map(format_literal)).join(" ")
}
