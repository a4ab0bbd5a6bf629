//! Weighted automata: the smallest that explains about as much of the model as any.
//!
//! The default [`search`] works in rounds of growing size. Each asks the model about a [`table`] of
//! prefixes and suffixes, reads [`draft`]s of many sizes off it ([`spectral`] for a regressor,
//! [`clusters`] for a language model), and lets [`polish`] fit the promising ones to a sample.

mod clusters;
mod curve;
mod draft;
mod measure;
mod polish;
mod published;
mod search;
mod source;
mod spectral;
mod subject;
mod table;
mod unusual;

use autex_automata::Wfa;
use autex_learners::Stop;

use self::measure::Fresh;
use self::source::Source;
use self::subject::Subject;
use super::job::Job;
use super::{ExtractError, Extraction, OracleKind, SizePoint};
use crate::model::Model;
use crate::{Automaton, Machine};

/// What a search ends with.
struct Found {
    wfa: Wfa,
    stop: Stop,
    curve: Vec<SizePoint>,
}

pub(super) fn extract(model: &mut Model, job: &mut Job<'_>) -> Result<Extraction, ExtractError> {
    model.regressor()?;
    if job.options.oracles.contains(&OracleKind::Regression) && !model.has_states() {
        let fault = "--oracle regression reads hidden states, and this model is a black box";
        return Err(ExtractError::Options(format!("{fault}; leave it out")));
    }
    let mut subject = Subject::new(model, job.deadline.clone());
    let mut source = Source::new(job.options, &mut subject)?;
    let mut fresh = Fresh::begin(&mut source, &mut subject)?;

    let Found { wfa, stop, curve } = match (job.options.learner, &job.options.oracles[..]) {
        (None, []) => search::run(job, &mut source, &mut subject)?,
        _ => published::run(job, &mut source, &mut subject)?,
    };

    let automaton = Automaton::new(job.alphabet.clone(), Machine::Wfa(wfa.clone()))?;
    let mut extraction = Extraction::new(automaton, stop, 0.0, (0, ""));
    subject.set_deadline(job.closing_deadline().share(0.6));
    if !matches!(extraction.stop, Stop::Failed(_))
        && let Err(error) = fresh.complete(&mut source, &mut subject)
        && extraction.stop.name() == Stop::Converged.name()
    {
        extraction.stop = error.into();
    }
    fresh.judge(&wfa, &source, &mut extraction);
    extraction.curve = curve;
    extraction.membership_queries = subject.queries;
    Ok(extraction)
}
