//! The flags that say what a network should do, and on which words.

use std::path::{Path, PathBuf};

use autex_automata::Alphabet;

use crate::cli::session::{Failure, one_of};
use crate::files::FileError;
use crate::model::is_checkpoint;
use crate::{Automaton, Mistake, Output};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("specification"))]
pub(super) struct SpecificationArgs {
    /// The network should accept just the words that this matches from end to end
    #[arg(long, value_name = "R", group = "specification", allow_hyphen_values = true)]
    regex: Option<String>,
    /// The network should behave as this automaton or .regex file, or in an audit as this network
    #[arg(long, value_name = "FILE", group = "specification")]
    spec: Option<PathBuf>,
    /// Count only this mistake
    #[arg(long, value_name = "MISTAKE", value_parser = one_of(Mistake::ALL, Mistake::name))]
    pub(super) only: Option<Mistake>,
    /// Count only the words that this matches from end to end
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub(super) within: Option<String>,
}

impl SpecificationArgs {
    pub(super) fn is_given(&self) -> bool {
        self.regex.is_some() || self.spec.is_some()
    }

    /// The pattern, or the file's name. Reports are passed on, so its folders stay out.
    pub(super) fn name(&self) -> Option<String> {
        let file = self.spec.as_ref().and_then(|path| path.file_name());
        file.map(|name| name.to_string_lossy().into_owned()).or_else(|| self.regex.clone())
    }

    /// The specification's file, if that is a network.
    pub(super) fn network(&self) -> Option<&Path> {
        self.spec.as_deref().filter(|path| is_checkpoint(path))
    }

    pub(super) fn is_limited(&self) -> bool {
        self.only.is_some() || self.within.is_some()
    }

    pub(super) fn specification(&self, alphabet: &Alphabet) -> Result<Option<Automaton>, Failure> {
        match &self.spec {
            Some(path) if is_checkpoint(path) => {
                let advice = "this is a network, and a proof needs an automaton; extract one from \
                              it, or compare the two with `autex audit`";
                Err(FileError::new(path, advice).into())
            }
            Some(path) => Ok(Some(Automaton::load_over(path, alphabet)?)),
            None => self.regex.as_ref().map(|pattern| regex(pattern, alphabet)).transpose(),
        }
    }

    pub(super) fn within(&self, alphabet: &Alphabet) -> Result<Option<Automaton>, Failure> {
        let within = self.within.as_ref().map(|it| Automaton::from_regex(it, alphabet));
        Ok(within.transpose().map_err(|error| format!("--within: {error}"))?)
    }
}

/// A pattern that matches nothing is nearly always written for another alphabet.
pub(super) fn regex(pattern: &str, alphabet: &Alphabet) -> Result<Automaton, Failure> {
    if pattern.ends_with(".regex") && Path::new(pattern).is_file() {
        return Err(format!("--regex takes the pattern itself; give --spec {pattern}").into());
    }
    let automaton = Automaton::from_regex(pattern, alphabet)?;
    if automaton.states() == 1 && automaton.run(&[])? == Output::Verdict(false) {
        let cause = "the regular expression matches no word over the network's alphabet";
        return Err(format!("{cause}, which is {alphabet}; check it, and --alphabet").into());
    }
    Ok(automaton)
}
