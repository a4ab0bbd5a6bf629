//! `autex.audit`

use autex::verify::Example;
use autex::{AuditOptions, HtmlReport, Mistake};
use autex_automata::Deadline;
use pyo3::prelude::*;
use serde_json::{Value, json};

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
    examples: usize,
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

/// The findings as JSON, the examples with their right labels as JSON, those as a file, and the report.
type Found = (String, String, String, Page);

#[pyfunction]
pub(crate) fn audit(
    py: Python<'_>,
    subject: Subject,
    specification: Option<&Automaton>,
    reference: Option<Subject>,
    given: Options,
) -> PyResult<Outcome<Found>> {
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
    options.examples = given.examples;
    (options.seed, options.deadline) = (given.seed, Deadline::after(time_limit(given.time)?));
    let specification = specification.map(|it| it.0.clone());
    let numbered = specification.as_ref().map(|it| classes.numbered(it)).transpose()?;

    model.thread.serve(py, &options.deadline, || {
        let audit = match (&numbered, reference.as_ref().map(|other| other.model.get())) {
            (Some(numbered), _) => autex::audit(&mut *model.lock(), numbered, &options),
            (None, Some(other)) => other.thread.relayed(&model.thread, || {
                model.lock().take_threshold_from(&mut other.lock())?;
                autex::audit_against(&mut *model.lock(), &mut *other.lock(), &options)
            }),
            (None, None) => autex::audit_near(&mut *model.lock(), &options),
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
        audit.examples.iter_mut().for_each(|example| classes.name_output(&mut example.label));
        let measured = audit.error_by_length.iter_mut().flat_map(|row| &mut row.classes);
        measured.for_each(|class| classes.name_output(&mut class.spec));
        let findings = audit.to_json().to_string();
        let row = |example: &Example| json!([audit.alphabet.format(&example.word), example.label]);
        let examples = Value::from_iter(audit.examples.iter().map(row)).to_string();
        let file = audit.to_tsv();
        let other = reference.map(|other| other.name);
        let page = Page::later(move || {
            let mut model = shown.get().lock();
            let report = match &specification {
                Some(specification) => HtmlReport::of_audit(&audit, specification),
                None if other.is_some() => HtmlReport::of_comparison(&audit).against(other),
                None => HtmlReport::of_edits(&audit),
            };
            report.named(name).with_model(&mut model).into_html()
        });
        Ok((findings, examples, file, page))
    })
}
