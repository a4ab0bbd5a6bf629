//! Opens networks that are to be compared, under one set of options.

use std::collections::BTreeSet;
use std::path::Path;

use autex_automata::ModelError;
use autex_checkpoints::Checkpoint;

use crate::open::in_file;
use crate::questions::is_about_meaning;
use crate::{Model, ModelOptions, OpenError, Task};

impl Model {
    /// Opens each of `paths`, where the options of a reading apply to each file that leaves the
    /// question open. So a settled file stays as it is beside one that is not, and a file that
    /// names its symbols keeps their order. Only if that holds for both files are they overruled.
    ///
    /// [`max_queries`](ModelOptions::max_queries) limits the first alone.
    ///
    /// # Errors
    /// Those of [`open`](Self::open). An answer is needless only if no file asks for it.
    pub fn open_together(paths: &[&Path], options: &ModelOptions) -> Result<Vec<Self>, OpenError> {
        let checkpoints = paths.iter().map(|path| in_file(path, Ok));
        let checkpoints = checkpoints.collect::<Result<Vec<_>, _>>()?;
        let names_symbols = |checkpoint: &Checkpoint| {
            checkpoint.metadata("alphabet").is_some() || checkpoint.tokenizer().is_some()
        };
        // A file alone is compared with a program or a function, which needs the alphabet.
        let renames = paths.len() > 1 && checkpoints.iter().all(names_symbols);
        let own_options = |number: usize| {
            let mut own = options.clone();
            own.max_queries = own.max_queries.filter(|_| number == 0);
            if names_symbols(&checkpoints[number]) && !renames {
                own.alphabet = None;
                own.inputs = None;
                own.listing = Default::default();
            }
            own
        };

        let as_it_is = |number: usize| {
            let bare = without_answers(own_options(number));
            with_needed_answers(&checkpoints[number], bare).ok()
        };
        let mut settled = Vec::from_iter((0..paths.len()).map(as_it_is));
        if settled.iter().all(Option::is_some) {
            settled.fill_with(|| None);
        }

        let mut models = Vec::new();
        let mut needless = Vec::from_iter(options.conventions.keys().cloned());
        needless.extend(options.head.is_some().then(|| "head".into()));
        for (number, settled) in settled.into_iter().enumerate() {
            let checkpoint = &checkpoints[number];
            let (model, taken) = match settled {
                Some(opened) => opened,
                None => with_needed_answers(checkpoint, own_options(number)).map_err(|cause| {
                    let path = paths[number].into();
                    OpenError::InFile { path, cause: cause.into(), export: checkpoint.export() }
                })?,
            };
            needless.retain(|name| !taken.conventions.contains_key(name));
            needless.retain(|name| name != "head" || taken.head.is_none());
            models.push(model);
        }
        let assumed = models.iter().flat_map(|model| &model.description.assumed);
        match needless.into_iter().next() {
            Some(name) => {
                let open = BTreeSet::from_iter(assumed.map(|open| open.name.clone()));
                Err(OpenError::NotOpen { name, open: open.into_iter().collect() })
            }
            None => Ok(models),
        }
    }

    /// Gives a language model without a threshold that of `reference`, which chooses one if it has
    /// none. At two thresholds, even copies would differ.
    ///
    /// # Errors
    /// If `reference` fails.
    pub fn take_threshold_from(&mut self, reference: &mut Self) -> Result<(), ModelError> {
        let are_alike = [self.task(), reference.task()] == [Task::LanguageModel; 2];
        if are_alike && self.threshold.is_none() && self.top_k.is_none() {
            reference.choose_threshold()?;
            reference.threshold.inspect(|&threshold| self.set_threshold(threshold));
        }
        Ok(())
    }
}

/// `options` without all that says how a network is run. What its outputs mean stays.
fn without_answers(mut options: ModelOptions) -> ModelOptions {
    options.conventions.retain(|name, _| is_about_meaning(name));
    ModelOptions {
        assumes_usual: false,
        check: None,
        head: None,
        pad_to: None,
        pad_side: None,
        ..options
    }
}

/// The model, and the options that are left once the answers that it does not ask for are dropped.
fn with_needed_answers(
    checkpoint: &Checkpoint,
    mut options: ModelOptions,
) -> Result<(Model, ModelOptions), OpenError> {
    loop {
        match Model::from_checkpoint(checkpoint, &options) {
            Err(OpenError::NotOpen { name, .. }) if options.conventions.contains_key(&name) => {
                options.conventions.remove(&name);
            }
            Err(OpenError::NotOpen { name, .. }) if name == "head" && options.head.is_some() => {
                options.head = None;
            }
            opened => return opened.map(|model| (model, options)),
        }
    }
}
