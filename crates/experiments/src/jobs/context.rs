//! What a running job is given.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use autex::files::write_atomically;
use autex::model::{Model, ModelOptions};
use autex_automata::{BlackBox, Deadline, Words};
use autex_checkpoints::{Checkpoint, Conventions, RowModel};

use super::{Budget, clock};
use crate::digest::digest;
use crate::languages::Definition;

pub(crate) struct Context<'a> {
    pub(crate) fixtures: &'a Path,
    /// The file of the job's network.
    pub(crate) network: PathBuf,
    /// The start of the names of files with that network's answers.
    pub(crate) answers: PathBuf,
    /// The most seconds for an extraction, whatever its budget.
    pub(crate) cap: Option<f64>,
    /// Whether the cap has ended the extraction.
    pub(crate) is_cut_short: Cell<bool>,
}

impl Context<'_> {
    /// The network, with nothing in its cache. A language model accepts by `threshold`.
    pub(super) fn model(&self, definition: &Definition, threshold: Option<f64>) -> Result<Model> {
        let mut options = ModelOptions::default();
        (options.threads, options.threshold) = (Some(1), threshold);
        let model = Model::open(&self.network, &options)?;
        let path = self.network.display();
        ensure!(model.alphabet() == definition.alphabet(), "{path} has another alphabet");
        Ok(model)
    }

    pub(super) fn row_model(&self) -> Result<RowModel> {
        let open = || Checkpoint::open(&self.network)?.rows(&mut Conventions::default());
        open().with_context(|| self.network.display().to_string())
    }

    /// What `extract` gives before the job has taken the budget's time or the cap, of which `spent`
    /// seconds are gone, and the seconds that it took.
    pub(super) fn within<T>(
        &self,
        budget: Budget,
        spent: f64,
        extract: impl FnOnce(&Deadline) -> T,
    ) -> (T, f64) {
        let seconds = self.cap.unwrap_or(f64::INFINITY).min(budget.time());
        clock::limited(seconds - spent, |deadline| {
            let result = extract(deadline);
            self.is_cut_short.set(deadline.is_interrupted() && seconds < budget.time());
            result
        })
    }

    /// Whether the network accepts each of `words`. All methods are measured on the same long samples,
    /// so the answers are kept in a file.
    pub(super) fn verdicts(
        &self,
        definition: &Definition,
        threshold: Option<f64>,
        words: &Words,
    ) -> Result<Vec<bool>> {
        let mut question = format!("{threshold:?}").into_bytes();
        for word in words.iter() {
            let numbers = word.iter().map(|symbol| symbol.0).chain([u32::MAX]);
            question.extend(numbers.flat_map(u32::to_le_bytes));
        }
        let path = self.answers.with_added_extension(digest(&question));
        let classes = match std::fs::read(&path) {
            Ok(classes) if classes.len() == words.len() => classes,
            _ => {
                let classes = self.model(definition, threshold)?.classifier()?.answer(words)?;
                let classes: Vec<u8> = classes.into_iter().map(|class| class as u8).collect();
                write_atomically(&path, &classes)?;
                classes
            }
        };
        Ok(classes.into_iter().map(|class| class == 1).collect())
    }
}
