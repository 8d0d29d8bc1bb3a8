//! The crate's entry point: loads results, and writes the report files.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use toughnut_cnf::{Compression, WriteError};
use toughnut_common::{format_count, quote_input};
use toughnut_records::{Record, Status};

use crate::comparison::{self, Comparison};
use crate::groups::Grouping;
use crate::merge::{self, MergedResults};
use crate::metric::Score;
use crate::options::ReportOptions;
use crate::output::{self, Files};
use crate::ranking_row::RankingRow;
use crate::report_data::{self, ReportData};
use crate::table::{OutputTarget, Table};
use crate::text::to_slug;
use crate::{Error, effects, import, json, messages, page, plots, runs, tables, terminal};

const PAGE_FILE: &str = "report.html";

/// The ranking, tables and plots of some records. Its `Display` is the ranking as plain text.
pub struct Report(ReportData);

impl Report {
    /// Reads the records of one or more results directories, or of imported CSV files.
    ///
    /// # Errors
    ///
    /// If a directory is unreadable, is empty or has a malformed record; if CPU time is requested
    /// and a record lacks it; or if a CSV file is ambiguous or has no time limit.
    pub fn load(directories: &[impl AsRef<Path>], options: ReportOptions) -> Result<Self, Error> {
        let directories: Vec<_> = directories.iter().map(AsRef::as_ref).collect();
        let data = ReportData::new(merge::read_results(&directories, &options)?, &options)?;
        // A running campaign may have no common instance yet, but a table is final.
        let entries = data.ranking.entries.iter();
        if data.ranking.trial_count == 0
            && directories.iter().all(|path| import::is_table(path))
            && let Some(entry) = entries.max_by_key(|entry| entry.missing)
        {
            return Err(Error::Request(format!(
                "no instance has a run of every solver, so none can be ranked; {} lacks {}: check its spelling, or remove it",
                quote_input(&entry.solver),
                format_count(entry.missing, "run")
            )));
        }
        Ok(Self(data))
    }

    /// Builds a report from `records`, without merging or renaming them.
    ///
    /// # Errors
    ///
    /// If CPU time is requested and a record lacks it.
    pub fn from_records(records: Vec<Record>, options: ReportOptions) -> Result<Self, Error> {
        let limits = records.iter().map(|record| record.limits).collect();
        ReportData::new(
            MergedResults {
                records,
                limits,
                has_checks: true,
                ..MergedResults::default()
            },
            &options,
        )
        .map(Self)
    }

    /// Returns the default output directory: `results` itself, the parent of a records file, or
    /// `NAME-report` for `NAME.csv`.
    pub fn default_directory(results: &Path) -> PathBuf {
        match (results.parent(), results.file_stem()) {
            (Some(parent), Some(stem)) if import::is_table(results) => {
                let inner_stem = Compression::from_path(results).and(Path::new(stem).file_stem());
                parent.join(format!("{}-report", inner_stem.unwrap_or(stem).display()))
            }
            (Some(parent), _) if results.is_file() => parent.to_owned(),
            _ => results.to_owned(),
        }
    }

    /// Ranks and compares by a statistic, such as `conflicts`, or by a field, such as `clauses`, in
    /// place of time. Lower is better. Resets the grouping and the baseline.
    ///
    /// # Errors
    ///
    /// If there is no such statistic or field.
    pub fn scored_by(self, name: &str) -> Result<Self, Error> {
        let Self(mut data) = self;
        data.rules.score = Some(Score::new(name, &data.records)?);
        data.ranking = report_data::rank_solvers(&data.records, &data.plan, &data.rules);
        data.rank_encodings();
        (data.grouping, data.baseline, data.effects) = Default::default();
        Ok(Self(data))
    }

    /// Adds a ranking for each value of a spec key, or of `family`, `size` or `answer`. Where the
    /// same problems occur under several values, the values are also ranked against one another.
    /// With several keys, as in `card,xor`, it also finds the effect of each and their interactions.
    /// If `solver` is among them, each solver with each value is one configuration of one ranking.
    ///
    /// This replaces an earlier grouping, and drops the comparisons with a baseline.
    ///
    /// # Errors
    ///
    /// If no instance has that key, or if no problem was run with every pair of a solver and a value.
    pub fn grouped_by(self, key: &str) -> Result<Self, Error> {
        let Self(mut data) = self;
        let grouping = Grouping::new(key, &data.records, &data.plan, &data.ranking, &data.rules)?;
        data.effects = (grouping.as_ref())
            .map(|grouping| effects::compute_effects(grouping, &data.rules))
            .unwrap_or_default();
        (data.grouping, data.baseline) = (grouping, None);
        Ok(Self(data))
    }

    /// Compares each other solver with this one, overall and in each group. After
    /// [`grouped_by`](Self::grouped_by), the baseline may instead be a value of the key,
    /// or a solver and a value, as in `kissat,chain`.
    ///
    /// # Errors
    ///
    /// If there is no such solver or value, or nothing to compare with it.
    pub fn compared_with(self, baseline: &str) -> Result<Self, Error> {
        let Self(mut data) = self;
        data.baseline = Some(comparison::Baseline::new(
            baseline,
            &data.ranking,
            data.grouping.as_ref(),
            &data.rules,
        )?);
        Ok(Self(data))
    }

    /// The header and the rows of `runs.csv`. An empty field is `null`.
    pub fn runs(&self) -> (Vec<String>, impl Iterator<Item = Vec<serde_json::Value>>) {
        runs::build_table(&self.0)
    }

    /// The solvers sorted by rank, or the pairs of a solver and a value if `solver` is a factor.
    pub fn ranking(&self) -> &[RankingRow] {
        let pairs = self.0.pair_ranking().map(|pairs| &pairs.ranking);
        &pairs.unwrap_or(&self.0.ranking).entries
    }

    /// The results of [`compared_with`](Self::compared_with).
    pub fn comparisons(&self) -> &[Comparison] {
        self.0.comparisons()
    }

    /// Warnings that affect the interpretation of the scores.
    pub fn warnings(&self) -> Vec<String> {
        messages::list_warnings(&self.0)
    }

    /// A line for each wrong answer, and for each instance on which unverified answers differ.
    pub fn errors(&self) -> Vec<String> {
        messages::list_errors(&self.0)
    }

    /// The number of runs with `status`, including unranked runs.
    pub fn count_runs(&self, status: Status) -> usize {
        self.0.count_runs(status)
    }

    /// The rankings as `report --json` prints them.
    pub fn json_lines(&self) -> Vec<serde_json::Value> {
        json::build_lines(&self.0)
    }

    /// Whether any answer is wrong, including a contradiction that no solver is identified for.
    pub fn has_wrong_answer(&self) -> bool {
        !messages::list_errors(&self.0).is_empty()
    }

    /// Writes `report.html`, the plots as SVG and pgfplots, and the tables as CSV and LaTeX, and
    /// returns the page's path. Removes the other files that the previous report wrote there, unless
    /// they have been modified.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or is an input of the report.
    pub fn write(&self, directory: impl AsRef<Path>) -> Result<PathBuf, Error> {
        let directory = directory.as_ref();
        let files = self
            .render_files()
            .map_err(|error| WriteError::new(directory, error))?;
        output::write_files(directory, &files, &self.0.inputs)?;
        Ok(directory.join(PAGE_FILE))
    }

    fn render_files(&self) -> io::Result<Files> {
        let (data, mut files) = (&self.0, Files::new());
        let sections = plots::build_sections(data);
        runs::write_csv(data, files.entry("runs.csv".to_owned()).or_default())?;
        page::write_page(
            data,
            &sections,
            files.entry(PAGE_FILE.to_owned()).or_default(),
        )?;
        for figure in sections.into_iter().flat_map(|section| section.figures) {
            files.insert(format!("{}.svg", figure.stem), (figure.svg + "\n").into());
            files.insert(format!("{}.tex", figure.stem), figure.tex.into());
        }
        let mut write_table = |stem: &str, build_table: &dyn Fn(OutputTarget) -> Table| {
            build_table(OutputTarget::Csv)
                .write_csv(files.entry(format!("{stem}.csv")).or_default())?;
            build_table(OutputTarget::Latex)
                .write_latex(files.entry(format!("{stem}.tex")).or_default())
        };
        write_table("ranking", &|target| match data.pair_ranking() {
            Some(pairs) => tables::build_value_ranking(pairs, data, target),
            None => tables::build_ranking(data, target),
        })?;
        write_table("instances", &|_| tables::build_instances(data))?;
        write_table("formulas", &|_| tables::build_formulas(data))?;
        write_table("growth", &|_| tables::build_growth(data))?;
        if let Some(grouping) = &data.grouping {
            let stem = format!("ranking-by-{}", to_slug(&grouping.key()));
            write_table(&stem, &|target| {
                tables::build_group_rankings(grouping, data, target)
            })?;
            if grouping.factors.len() > 1 || grouping.by_solver {
                write_table("effects", &|target| tables::build_effects(data, target))?;
            }
        }
        if data.baseline.is_some() {
            write_table("comparison", &|target| {
                tables::build_comparisons(data, target)
            })?;
            write_table("regressions", &|target| {
                tables::build_regressions(data, target)
            })?;
        }
        Ok(files)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        terminal::write_report(&self.0, out)
    }
}
