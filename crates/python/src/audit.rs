//! `autex.audit`

use autex::{AuditOptions, HtmlReport};
use autex_automata::Deadline;
use pyo3::prelude::*;

use crate::automaton::{Automaton, Spelled, words};
use crate::errands::Outcome;
use crate::error::{refused, time_limit};
use crate::extract::Subject;
use crate::page::Page;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Options {
    words: Vec<Spelled>,
    max_length: Option<usize>,
    rounds: Option<usize>,
    seed: u64,
    time: f64,
}

/// The findings as JSON, and the report.
#[pyfunction]
pub(crate) fn audit(
    py: Python<'_>,
    subject: Subject,
    specification: &Automaton,
    given: Options,
) -> PyResult<Outcome<(String, Page)>> {
    let Subject { model, name, classes, .. } = subject;
    let (shown, model) = (model.clone_ref(py), model.get());
    classes.check(&model.lock())?;
    let mut options = AuditOptions::default();
    options.words = words(&given.words, model.lock().alphabet())?;
    options.max_length = given.max_length.unwrap_or(options.max_length);
    options.rounds = given.rounds.unwrap_or(options.rounds);
    (options.seed, options.deadline) = (given.seed, Deadline::after(time_limit(given.time)?));
    let (specification, numbered) = (specification.0.clone(), classes.numbered(&specification.0)?);

    model.errands.serve(py, &options.deadline, || {
        let mut audit = autex::audit(&mut model.lock(), &numbered, &options).map_err(refused)?;
        let confirmed = audit.kinds.iter_mut().flat_map(|kind| &mut kind.violations);
        for violation in confirmed.chain(&mut audit.doubtful).chain(&mut audit.empty_word) {
            classes.name_output(&mut violation.network);
            classes.name_output(&mut violation.spec);
        }
        let findings = audit.to_json().to_string();
        let page = Page::later(move || {
            let (mut model, report) =
                (shown.get().lock(), HtmlReport::of_audit(&audit, &specification));
            report.named(name).with_model(&mut model).into_html()
        });
        Ok((findings, page))
    })
}
