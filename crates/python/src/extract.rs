//! `autex.extract`

use autex::{ExtractOptions, Extraction, HtmlReport};
use autex_automata::Alphabet;
use pyo3::prelude::*;

use crate::automaton::{Automaton, Spelled, words};
use crate::caller_thread::Outcome;
use crate::classes::Classes;
use crate::error::{refused, time_limit};
use crate::model::Model;
use crate::page::Page;

/// What the package has learned of a model while opening it.
#[derive(FromPyObject)]
pub(crate) struct Subject {
    pub(crate) model: Py<Model>,
    pub(crate) name: String,
    pub(crate) classes: Classes,
    notes: Vec<String>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Options {
    kind: Option<String>,
    hints: Vec<Spelled>,
    words: Vec<Spelled>,
    tolerance: Option<f64>,
    max_states: Option<usize>,
    max_length: Option<usize>,
    brackets: Option<String>,
    learner: Option<String>,
    oracles: Vec<String>,
    seed: u64,
    time: f64,
}

impl Options {
    fn checked(self, alphabet: &Alphabet) -> PyResult<ExtractOptions> {
        let mut options = ExtractOptions::default();
        let kind = self.kind.as_deref().or(self.brackets.as_ref().map(|_| "spa"));
        options.kind = kind.map(str::parse).transpose().map_err(refused)?;
        options.learner = self.learner.map(|name| name.parse()).transpose().map_err(refused)?;
        let oracles = self.oracles.iter().map(|name| name.parse().map_err(refused));
        options.oracles = oracles.collect::<PyResult<_>>()?;
        options.hints = words(&self.hints, alphabet)?;
        options.words = words(&self.words, alphabet)?;
        options.max_length = self.max_length.unwrap_or(options.max_length);
        (options.tolerance, options.max_states) = (self.tolerance, self.max_states);
        (options.brackets, options.seed) = (self.brackets, self.seed);
        options.time = time_limit(self.time)?;
        Ok(options)
    }
}

/// The automaton, the figures as JSON, and the report.
#[pyfunction]
pub(crate) fn extract(
    py: Python<'_>,
    subject: Subject,
    options: Options,
) -> PyResult<Outcome<(Automaton, String, Page)>> {
    let Subject { model, name, classes, notes } = subject;
    let (shown, model) = (model.clone_ref(py), model.get());
    classes.check(&model.lock())?;
    let options = options.checked(model.lock().alphabet())?;
    model.thread.serve(py, &options.deadline, || {
        let mut extraction = autex::extract(&mut model.lock(), &options).map_err(refused)?;
        name_classes(&mut extraction, &classes)?;
        extraction.notes.splice(..0, notes);

        let (automaton, figures) = (extraction.automaton.clone(), extraction.to_json());
        let page = Page::later(move || {
            let mut model = shown.get().lock();
            HtmlReport::of_extraction(&extraction).named(name).with_model(&mut model).into_html()
        });
        Ok((Automaton(automaton), figures.to_string(), page))
    })
}

fn name_classes(extraction: &mut Extraction, classes: &Classes) -> PyResult<()> {
    let hypotheses = extraction.rounds.iter_mut().filter_map(|round| round.hypothesis.as_mut());
    for automaton in hypotheses.chain([&mut extraction.automaton]) {
        *automaton = classes.named(automaton)?;
    }
    for exception in &mut extraction.exceptions {
        classes.name_output(&mut exception.network);
        classes.name_output(&mut exception.automaton);
    }
    Ok(())
}
