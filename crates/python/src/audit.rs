//! `autex.audit`

use autex::{AuditOptions, HtmlReport, Mistake};
use autex_automata::Deadline;
use pyo3::prelude::*;

use crate::automaton::{Automaton, Spelled, words};
use crate::caller_thread::Outcome;
use crate::error::{refused, time_limit};
use crate::extract::Subject;
use crate::page::Page;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Options {
    words: Vec<Spelled>,
    only: Option<String>,
    within: Option<Py<Automaton>>,
    within_pattern: Option<String>,
    near: Vec<Spelled>,
    max_edits: Option<usize>,
    max_length: Option<usize>,
    rounds: Option<usize>,
    seed: u64,
    time: f64,
}

pub(crate) fn mistake(name: Option<&str>) -> PyResult<Option<Mistake>> {
    let named = |name| {
        Mistake::ALL.iter().copied().find(|it| it.name() == name).ok_or_else(|| {
            refused(format!("`only` is {name:?}; give \"false-accept\" or \"false-reject\""))
        })
    };
    name.map(named).transpose()
}

/// The findings as JSON, and the report.
#[pyfunction]
pub(crate) fn audit(
    py: Python<'_>,
    subject: Subject,
    specification: Option<&Automaton>,
    given: Options,
) -> PyResult<Outcome<(String, Page)>> {
    let Subject { model, name, classes, .. } = subject;
    let (shown, model) = (model.clone_ref(py), model.get());
    classes.check(&model.lock())?;
    let mut options = AuditOptions::default();
    options.words = words(&given.words, model.lock().alphabet())?;
    options.near = words(&given.near, model.lock().alphabet())?;
    options.only = mistake(given.only.as_deref())?;
    options.within = given.within.map(|within| within.get().0.clone());
    options.max_edits = given.max_edits.unwrap_or(options.max_edits);
    options.max_length = given.max_length.unwrap_or(options.max_length);
    options.rounds = given.rounds.unwrap_or(options.rounds);
    (options.seed, options.deadline) = (given.seed, Deadline::after(time_limit(given.time)?));
    let specification = specification.map(|it| it.0.clone());
    let numbered = specification.as_ref().map(|it| classes.numbered(it)).transpose()?;

    model.thread.serve(py, &options.deadline, || {
        let audit = match &numbered {
            Some(numbered) => autex::audit(&mut *model.lock(), numbered, &options),
            None => autex::audit_near(&mut *model.lock(), &options),
        };
        let mut audit = audit.map_err(refused)?;
        audit.provisos.within = given.within_pattern.or(audit.provisos.within);
        audit.near.iter_mut().for_each(|nearest| classes.name_output(&mut nearest.network));
        let confirmed = audit.kinds.iter_mut().flat_map(|kind| &mut kind.violations);
        for violation in confirmed.chain(&mut audit.doubtful).chain(&mut audit.empty_word) {
            classes.name_output(&mut violation.network);
            classes.name_output(&mut violation.spec);
            violation.prefixes.iter_mut().for_each(|output| classes.name_output(output));
        }
        let findings = audit.to_json().to_string();
        let page = Page::later(move || {
            let mut model = shown.get().lock();
            let report = match &specification {
                Some(specification) => HtmlReport::of_audit(&audit, specification),
                None => HtmlReport::of_edits(&audit),
            };
            report.named(name).with_model(&mut model).into_html()
        });
        Ok((findings, page))
    })
}
