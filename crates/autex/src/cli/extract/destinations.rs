//! The files that `-o` names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use autex_report::answer;

use crate::cli::session::{Failure, Session};
use crate::files::FileError;
use crate::model::Model;
use crate::{Extraction, HtmlReport, OutputFormat};

/// Stands in an output's path for the name of each network.
const NAME: &str = "{}";

/// For each network in order, its name and its paths.
pub(in crate::cli) struct Destinations {
    subjects: Vec<String>,
    paths: Vec<Vec<PathBuf>>,
}

impl Destinations {
    /// Fails now if a file could not be written later.
    pub(in crate::cli) fn checked(
        outputs: &[PathBuf],
        networks: &[PathBuf],
        session: &Session,
    ) -> Result<Self, Failure> {
        let path = |output: &PathBuf, name: &str| match output.to_str() {
            Some(pattern) => pattern.replace(NAME, name).into(),
            None => output.clone(),
        };
        let paths = |name: &String| outputs.iter().map(|output| path(output, name)).collect();
        let subjects = names(networks);
        let destinations = Self { paths: subjects.iter().map(paths).collect(), subjects };
        let mut taken = HashSet::new();
        for path in destinations.paths.iter().flatten() {
            if !taken.insert(path) && networks.len() > 1 {
                let cause = format!("several networks would write it; put {NAME} for each name");
                return Err(FileError::new(path, cause).into());
            }
            OutputFormat::of(path)?;
            session.inputs.check_output(path)?;
        }
        Ok(destinations)
    }

    /// Writes each file of network `number` that can be written, and gives their paths.
    pub(in crate::cli) fn save(
        &self,
        number: usize,
        result: &Extraction,
        mut model: Option<&mut Model>,
        session: &Session,
    ) -> Result<&[PathBuf], FileError> {
        let save = |path: &PathBuf| match OutputFormat::of(path)? {
            OutputFormat::Html => {
                let mut report = HtmlReport::of_extraction(result).named(&self.subjects[number]);
                if let Some(model) = model.as_deref_mut() {
                    report = report.with_model(model);
                }
                report.within(session.closing()).save(path)
            }
            _ => {
                let origin = format!("It comes from {}. {}", self.subjects[number], answer(result));
                result.automaton.save_with_origin(path, &origin)
            }
        };
        let paths = &self.paths[number];
        paths.iter().map(save).fold(Ok(()), Result::and).map(|()| &paths[..])
    }
}

/// The stem of each path, after as many of its folders as tell it from the others.
fn names(networks: &[PathBuf]) -> Vec<String> {
    let Some(first) = networks.first() else { return vec!["model".into()] };
    let is_shared = |folder: &&Path| networks.iter().all(|path| path.starts_with(folder));
    let shared = first.ancestors().skip(1).find(is_shared).unwrap_or(Path::new(""));
    let name = |path: &PathBuf| {
        let own = path.strip_prefix(shared).unwrap_or(path).with_extension("");
        own.iter().map(|part| part.to_string_lossy().replace('/', "")).collect::<Vec<_>>().join("-")
    };
    networks.iter().map(name).collect()
}
