//! `autex.learn`

use std::path::PathBuf;

use autex::search::traces::labelling;
use autex::{ExtractOptions, HtmlReport, Kind, Labelling, TraceOptions, Traces};
use autex_automata::Alphabet;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::automaton::Automaton;
use crate::caller_thread::{CallerThread, Outcome};
use crate::error::{refused, time_limit};
use crate::page::Page;

/// Names for each trace, all in one list, and the bounds between the traces.
#[derive(FromPyObject)]
struct Joined(Vec<PyBackedStr>, Vec<usize>);

impl Joined {
    fn traces(&self) -> usize {
        self.1.len().saturating_sub(1)
    }

    fn of_trace(&self, trace: usize) -> impl Iterator<Item = &str> {
        self.0[self.1[trace]..self.1[trace + 1]].iter().map(|name| &**name)
    }
}

/// Where the traces are: in the first that is given of a path, a text and the symbols.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Source {
    path: Option<PathBuf>,
    text: Option<String>,
    symbols: Joined,
    labels: Option<Joined>,
    has_steps: bool,
    alphabet: Option<Vec<String>>,
    case_column: Option<String>,
    event_column: Option<String>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Options {
    kind: Option<String>,
    tolerance: Option<f64>,
    max_states: Option<usize>,
    seed: u64,
    time: f64,
}

impl Source {
    fn read(&self, kind: Option<Kind>) -> PyResult<Traces> {
        let mut options = TraceOptions::default();
        options.labelling = kind.and_then(labelling);
        options.alphabet =
            self.alphabet.as_ref().map(Alphabet::new).transpose().map_err(refused)?;
        options.case_column.clone_from(&self.case_column);
        options.event_column.clone_from(&self.event_column);
        if let Some(path) = &self.path {
            return Traces::load(path, &options).map_err(refused);
        }
        if let Some(text) = &self.text {
            return Traces::parse(text, &options).map_err(refused);
        }
        let labelling = match (self.labels.is_some(), self.has_steps) {
            (false, _) => Labelling::Ignored,
            (true, false) => Labelling::Words,
            (true, true) => Labelling::Steps,
        };
        let named = (0..self.symbols.traces()).map(|trace| {
            let labels = self.labels.iter().flat_map(move |labels| labels.of_trace(trace));
            (self.symbols.of_trace(trace), labels)
        });
        Traces::from_names(named, labelling, options.alphabet.as_ref()).map_err(refused)
    }
}

/// The automaton, the figures as JSON, and the report.
#[pyfunction]
pub(crate) fn learn(
    py: Python<'_>,
    source: Source,
    given: Options,
) -> PyResult<Outcome<(Automaton, String, Page)>> {
    let mut options = ExtractOptions::default();
    options.kind = given.kind.map(|name| name.parse()).transpose().map_err(refused)?;
    options.tolerance = given.tolerance;
    options.max_states = given.max_states;
    options.seed = given.seed;
    options.time = time_limit(given.time)?;
    CallerThread::new().serve(py, &options.deadline, || {
        let learned = autex::learn(&source.read(options.kind)?, &options).map_err(refused)?;
        let automaton = Automaton(learned.automaton.clone());
        let figures = learned.to_json().to_string();
        let page =
            Page::later(move || HtmlReport::of_extraction(&learned).named("traces").into_html());
        Ok((automaton, figures, page))
    })
}
