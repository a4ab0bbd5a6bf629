//! The search of [`autex_search`], for a [`Model`].

use std::path::Path;

use autex_search::{ExtractError, ExtractOptions, Extraction, Progress};

use crate::files::read_text;
use crate::model::{Model, is_checkpoint};
use crate::{Automaton, TraceOptions, Traces};

/// The automaton that `model` has learned.
///
/// ```
/// use autex::model::{Model, ModelOptions};
/// use autex::{ExtractOptions, extract};
///
/// let path = "../../fixtures/networks/tomita4-gru.safetensors";
/// let mut model = Model::open(path, &ModelOptions::default())?;
/// let extraction = extract(&mut model, &ExtractOptions::default())?;
/// assert_eq!((extraction.automaton.states(), extraction.fidelity), (4, 1.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As for [`autex_search::extract`].
pub fn extract(model: &mut Model, options: &ExtractOptions) -> Result<Extraction, ExtractError> {
    autex_search::extract(model, options)
}

/// As [`extract`], and calls `observer` often on the way.
pub fn extract_with_progress(
    model: &mut Model,
    options: &ExtractOptions,
    observer: impl FnMut(Progress),
) -> Result<Extraction, ExtractError> {
    autex_search::extract_with_progress(model, options, observer)
}

/// Whether the file at `path` is text that reads as traces, and neither a network nor an automaton.
/// Such a file is for [`learn`](crate::learn).
pub fn holds_traces(path: &Path) -> bool {
    let are_traces = |text: String| {
        !text.trim_start().starts_with(['{', '[', '<'])
            && Traces::parse(&text, &TraceOptions::default()).is_ok()
    };
    path.is_file()
        && !is_checkpoint(path)
        && Automaton::load(path).is_err()
        && read_text(path).is_ok_and(are_traces)
}
