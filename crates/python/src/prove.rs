//! `autex.prove` and `autex.check_certificate`

use autex::verify::Certificate;
use autex::{HtmlReport, ProveOptions};
use autex_automata::Deadline;
use pyo3::prelude::*;

use crate::audit::mistake;
use crate::automaton::Automaton;
use crate::caller_thread::Outcome;
use crate::error::{refused, time_limit};
use crate::extract::Subject;
use crate::page::Page;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Options {
    only: Option<String>,
    within: Option<Py<Automaton>>,
    within_pattern: Option<String>,
    seed: u64,
    time: f64,
}

impl Options {
    fn checked(&self) -> PyResult<ProveOptions> {
        let mut options = ProveOptions::default();
        options.only = mistake(self.only.as_deref())?;
        options.within = self.within.as_ref().map(|within| within.get().0.clone());
        (options.seed, options.deadline) = (self.seed, Deadline::after(time_limit(self.time)?));
        Ok(options)
    }
}

/// The automaton, the result as JSON, the certificate's text, and the report.
type Found = (Automaton, String, Option<String>, Page);

#[pyfunction]
pub(crate) fn prove(
    py: Python<'_>,
    subject: Subject,
    specification: Option<&Automaton>,
    given: Options,
) -> PyResult<Outcome<Found>> {
    let Subject { model, name, classes, .. } = subject;
    let (shown, model) = (model.clone_ref(py), model.get());
    classes.check(&model.lock())?;
    let options = given.checked()?;
    let numbered = specification.map(|it| classes.numbered(&it.0)).transpose()?;

    model.thread.serve(py, &options.deadline, || {
        let mut proof =
            autex::prove(&mut model.lock(), numbered.as_ref(), &options).map_err(refused)?;
        proof.provisos.within = given.within_pattern.or(proof.provisos.within);
        proof.specification = classes.named(&proof.specification)?;
        for violation in
            proof.violation.iter_mut().chain(&mut proof.doubtful).chain(&mut proof.empty_word)
        {
            classes.name_output(&mut violation.network);
            classes.name_output(&mut violation.spec);
            violation.prefixes.iter_mut().for_each(|output| classes.name_output(output));
        }
        let certificate = proof.certificate.as_ref().map(Certificate::to_json).transpose();
        let (automaton, details) = (proof.specification.clone(), proof.to_json().to_string());
        let page = Page::later(move || {
            let mut model = shown.get().lock();
            HtmlReport::of_proof(&proof).named(name).with_model(&mut model).into_html()
        });
        Ok((Automaton(automaton), details, certificate.map_err(refused)?, page))
    })
}

/// What was shown, as JSON.
#[pyfunction]
pub(crate) fn check_certificate(
    py: Python<'_>,
    subject: Subject,
    certificate: &str,
    specification: Option<&Automaton>,
    given: Options,
) -> PyResult<Outcome<String>> {
    let (model, options) = (subject.model.get(), given.checked()?);
    let certificate = Certificate::from_json(certificate).map_err(refused)?;
    let numbered = specification.map(|it| subject.classes.numbered(&it.0)).transpose()?;
    model.thread.serve(py, &options.deadline, || {
        let mut checked =
            autex::check_certificate(&model.lock(), &certificate, numbered.as_ref(), &options)
                .map_err(refused)?;
        checked.provisos.within = given.within_pattern.or(checked.provisos.within);
        Ok(checked.to_json().to_string())
    })
}
