//! Generate SAT benchmark families, compare solvers and check clausal proofs.
//!
//! Data flows one way: a spec names a [puzzle](puzzles), an [encoder](encoders) turns it into a
//! [formula](cnf), a [backend](backends) answers with a model or a [proof](formats), and the
//! [checker] gives the verdict. [`certify::certify`] solves and checks in one call. A [campaign]
//! certifies many instances and solvers, and a [report] compares its [records].
//!
//! ```
//! use toughnut::backends::{Backend, Task};
//! use toughnut::checker::{Options, check_proof};
//! use toughnut::cnf::Input;
//! use toughnut::encoders::Encoding;
//! use toughnut::structural::Structural;
//!
//! let formula = Encoding::new(&"mchess:20".parse()?)?.formula();
//! let directory = tempfile::tempdir()?;
//! let proof = directory.path().join("proof.drat");
//! let mut task = Task::new(&formula);
//! task.proof = Some(&proof);
//! Structural::default().solve(&task)?;
//!
//! let report = check_proof(&formula, Input::open(&proof)?, &Options::default())?;
//! assert!(report.is_verified());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod pictures;

pub use toughnut_common::Satisfiability;

/// Specs and puzzle definitions: rules, explanations and counts.
pub mod puzzles {
    pub use toughnut_puzzles::{
        Argument, AtMostOne, Cardinality, Colour, Count, CountError, DominoEncoding,
        EncodingOptions, ExplainError, Explanation, Generator, GeneratorCall, PseudoBoolean,
        Puzzle, Region, RuleViolation, Size, Solution, Spec, SpecError, Square, SquareOrder,
        SymmetryBreaking, TextError, XorEncoding, register_family,
    };
}

/// Constraints, their encodings as clauses, and instances.
pub mod encoders {
    pub use toughnut_constraints::{
        Constraint, ConstraintSet, ConstraintSink, Inequality, MAX_WEIGHT_SUM, Objective, Problem,
        ProblemFormat, Relation, Term, Weight,
    };
    pub use toughnut_families::{EncodeError, Encoding};
    pub use toughnut_files::{
        ExportError, FileFormat, Instance, InstanceError, Manifest, ManifestEntry, Source,
        write_problem,
    };
    pub use toughnut_lowering::{Constraints, Encoder, lower, register_encoder};
}

/// Formulas and models, and the files that hold them.
pub mod cnf {
    pub use toughnut_cnf::{
        ClauseSink, Formula, Input, Lit, MAX_VARIABLE, Model, OutputFile, ReadError, Scanner,
        Strictness, WriteError,
    };
}

/// The solver trait, and the linked and external solvers.
pub mod backends {
    pub use toughnut_backends::{
        Answer, Backend, Cadical, Error, External, Kissat, Limits, ProofKind, SolveDetails,
        SolveRequest, SolverRun, Splr, Statistics, Task, UnknownReason, Usage, Varisat,
    };
}

/// The structural solver: colouring arguments, counting arguments and Gaussian elimination.
pub mod structural {
    pub use toughnut_structural::{Analysis, AnalysisStatus, Structural, Structure};
}

/// Reading and writing proofs.
pub mod formats {
    pub use toughnut_formats::{
        Addition, Batch, Format, Notation, ProofReader, ProofWriter, RedundancyRule, Step,
        XlrupStep, XorStep, XorStepKind, transcribe,
    };
}

/// Checking proofs and models.
pub mod checker {
    pub use toughnut_checker::{WrongModel, check_model};
    pub use toughnut_verifier::{
        CheckError, Deletions, Direction, Options, Rejection, RejectionReason, Report, Statistics,
        TrimmedProof, Verdict, XorReason, check_proof,
    };
}

/// Solving and checking in one step.
pub mod certify {
    pub use toughnut_certify::{
        CachedInstance, CertifyResult, CheckMode, CheckOptions, CompleteList, CompletenessError,
        Error, ExecutionMode, ExternalChecker, Job, ProgramEncoder, ProgramFamily, RefutationScope,
        Runner, Solver, Status, VerificationError, VerificationResult, certify,
    };
    pub use toughnut_debug::{
        Audit, AuditTarget, CheckCounts, CnfAudit, CnfAuditError, CnfCounterexample,
        Counterexample, Coverage, EncodedSize, MissedPropagation, audit, audit_cnf,
    };
    pub use toughnut_portfolio::Builtin;
}

/// Optima, with their proofs.
pub mod optimise {
    pub use toughnut_optimise::{
        OptimiseError, OptimiseOptions, Optimum, optimise, select_objective,
    };
}

/// Runs of many solvers on many instances, locally or on Slurm.
pub mod campaign {
    pub use toughnut_campaign::{
        Campaign, Error, NamedEncoder, Progress, Schedule, Slurm, Submission,
    };
}

/// Benchmark families chosen by measured runtime, and the bundled ones.
pub mod curation {
    pub use toughnut_campaign::{
        Curation, CurationError, CurationResult, bundled_set, bundled_set_names,
    };
}

/// The result records of a campaign.
pub mod records {
    pub use toughnut_records::{
        Error, FormulaForm, Host, Record, RunLimits, Status, read_directory,
    };
}

/// Rankings, comparisons, tables and plots of records.
pub mod report {
    pub use toughnut_report::{
        ColumnAssignment, Comparison, Error, RankingRow, Report, ReportOptions, TableLayout,
        TimeMetric,
    };
}
