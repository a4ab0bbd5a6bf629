//! Grammars: a model's bracket pairs, the system of procedures that it follows, and where it stops
//! following it.

mod brackets;
mod candidates;
mod corpus;
mod detect;
mod evidence;
mod findings;
mod limits;
mod nests;
mod paced;
mod sample;
mod simplify;

use autex_automata::spa::{Signature, Spa};
use autex_automata::{BlackBox, Symbol, Words};
use autex_learners::spa::SpaLearner;
use autex_learners::{LStar, Learner, Stop, Ttt};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::candidates::Candidates;
use self::findings::Findings;
use self::limits::Limits;
use self::paced::Paced;
use self::sample::Sample;
use super::job::Job;
use super::{ExtractError, Extraction, Kind, LearnerKind, finite};
use crate::model::{Model, Task};
use crate::{Automaton, Machine};

type Acceptor<'a> = &'a mut dyn BlackBox<Output = bool>;
/// An opener and its closer.
type Pair = (Symbol, Symbol);

/// How many of a language model's own words seed the search.
const OWN_SAMPLES: usize = 1000;
/// How many of the grammar's own words are drawn to measure it.
const DERIVED_WORDS: usize = 2000;
/// The most of the user's words that seed the search, and the most that measure its result.
const MOST_GIVEN_WORDS: usize = 4000;
/// Fewer of the user's words than this are no distribution, and serve only as hints.
const LEAST_GIVEN_WORDS: usize = 20;

pub(super) fn extract(model: &mut Model, job: &mut Job<'_>) -> Result<Extraction, ExtractError> {
    if model.classes() > 2 {
        return Err(ExtractError::Options(format!(
            "the model has {} classes, and a grammar has two; give --accepting-class",
            model.classes()
        )));
    }
    let given = job.options.brackets.as_ref().map(|text| brackets::parse(text, &job.alphabet));
    let given = given.transpose().map_err(refused_brackets)?;
    let symbols = job.alphabet.len();
    let rng = &mut Pcg64Mcg::seed_from_u64(job.options.seed);
    let (seeds, held_out) = seeds(model, job, rng);

    let longest = model.length_limit();
    let mut classifier = model.classifier()?;
    let mut paced = Paced::new(&mut classifier, longest, &job.deadline);
    let mut corpus = Sample::default();
    paced.phase(0.2, |model| corpus::gather(model, &mut corpus, symbols, &seeds, rng));
    let mut pairs = given.clone().unwrap_or_default();
    if given.is_none() {
        paced.phase(0.3, |model| detect::find_pairs(model, &corpus, &mut pairs, rng));
    }
    if pairs.is_empty() {
        let (queries, cut) = (paced.queries(), paced.cut());
        drop(classifier);
        return without_brackets(model, job, queries, cut);
    }
    let signature = Signature::bracketed(symbols, &pairs).map_err(refused_brackets)?;
    let procedures = signature.procedures().len();
    if let Some(most) = job.options.max_states.filter(|&most| most < procedures) {
        return Err(ExtractError::Options(format!(
            "--max-states is {most}, but each of the grammar's {procedures} procedures needs a state"
        )));
    }
    let findings = study(&mut paced, signature, &corpus, &held_out, job, rng);
    findings.into_extraction(&job.alphabet, given.is_none())
}

fn refused_brackets(fault: impl std::fmt::Display) -> ExtractError {
    ExtractError::Options(format!("--brackets: {fault}"))
}

/// The words to start from, and those of the user's that are kept to measure the result.
fn seeds(model: &mut Model, job: &Job<'_>, rng: &mut impl Rng) -> (Words, Words) {
    let mut given: Vec<_> = job.options.words.iter().collect();
    given.shuffle(rng);
    let kept = if given.len() < LEAST_GIVEN_WORDS { 0 } else { given.len() / 5 };
    let (held_out, given) = given.split_at(kept.min(MOST_GIVEN_WORDS));
    let mut seeds = job.options.hints.clone();
    seeds.extend(given.iter().take(MOST_GIVEN_WORDS));
    // A model that cannot be sampled fails again on the first query, and that is reported.
    if model.task() == Task::LanguageModel
        && let Ok(mut sampler) = model.language_model()
    {
        let deadline = job.deadline.share(0.05);
        for _ in (0..10).take_while(|_| deadline.check().is_ok()) {
            let samples = sampler.sample(OWN_SAMPLES / 10, job.options.max_length, rng.random());
            seeds.extend(samples.unwrap_or_default().iter());
        }
    }
    (seeds, held_out.iter().collect())
}

/// Learns a system, takes the noise out of it, measures it, and seeks its limits.
fn study(
    paced: &mut Paced<'_>,
    signature: Signature,
    corpus: &Sample,
    held_out: &Words,
    job: &mut Job<'_>,
    rng: &mut impl Rng,
) -> Findings {
    let options = job.options;
    let mut jury = Sample::default();
    let typical = corpus.accepted().collect();
    paced.phase(0.2, |model| jury.draw(model, &signature, &typical, options.max_length, rng));

    let mut learner: Box<dyn Learner<Output = bool, Hypothesis = Spa>> = match options.learner {
        Some(LearnerKind::LStar) => Box::new(SpaLearner::<LStar<bool>>::new(signature.clone())),
        _ => Box::new(SpaLearner::<Ttt<bool>>::new(signature.clone())),
    };
    let mut hints = options.hints.clone();
    hints.extend(corpus::examples(corpus, &signature));
    let mut candidates = Candidates::new(signature.clone(), &jury, options.tolerated_share());
    let mut stop = Stop::Converged;
    paced.phase(0.6, |model| {
        stop = candidates.learn(model, learner.as_mut(), &hints, job, rng)?;
        Ok(())
    });

    let mut system = candidates.smallest().clone();
    paced.phase(0.5, |model| candidates.settle(model, &mut system, rng));
    if let Some(most) = options.max_states.filter(|&most| system.states() > most) {
        paced.phase(0.5, |model| simplify::shrink(&mut system, &jury, most, &model.deadline()));
        (system, stop) = (candidates.best_within(most, system), Stop::MaxStates);
    }
    job.show(system.states(), Some(jury.fidelity(&system)));

    let mut fresh = Sample::default();
    paced.end_at(job.closing_deadline());
    paced.phase(0.4, |model| {
        if !held_out.is_empty() {
            return fresh.ask(model, held_out.iter());
        }
        let derived = system.random_words(DERIVED_WORDS, options.max_length, rng.random())?;
        fresh.draw(model, &signature, &derived, options.max_length, rng)
    });
    let mut limits = Limits::new(system, paced.longest, &[corpus, &jury, &fresh]);
    paced.phase(1.0, |model| limits.search(model, rng));

    let (sample, words) = match (fresh.len(), held_out.len()) {
        (0, _) => (jury.clone(), "words that also chose the result".into()),
        (_, 0) => (
            fresh,
            format!(
                "fresh words of length up to {}: the grammar's own, well-matched and random ones, and near misses",
                options.max_length
            ),
        ),
        _ => (fresh, "of the given words, held out from the search".into()),
    };
    let (curve, queries) = (candidates.curve(&limits.system), paced.queries());
    Findings { limits, sample, words, curve, stop: paced.cut().unwrap_or(stop), queries }
}

/// A model in which nothing nests gets its DFA, as a system of one procedure.
fn without_brackets(
    model: &mut Model,
    job: &mut Job<'_>,
    queries: u64,
    cut: Option<Stop>,
) -> Result<Extraction, ExtractError> {
    let mut extraction = finite::extract(model, Kind::Dfa, job)?;
    if let Machine::Dfa(dfa) = extraction.automaton.machine() {
        extraction.automaton = Automaton::new(job.alphabet.clone(), Machine::Spa(dfa.into()))?;
    }
    let cause = match cut {
        None => "the model shows no nested structure",
        Some(_) => "the search for them was cut short",
    };
    let note = format!(
        "No bracket pairs were found: {cause}. The result is its DFA, as one procedure. If it does \
         match brackets, name them with --brackets, or give a nested word with --hint."
    );
    extraction.notes.insert(0, note);
    extraction.facts.insert(0, findings::brackets(&[], &job.alphabet, true));
    extraction.membership_queries += queries;
    extraction.stop = cut.unwrap_or(extraction.stop);
    Ok(extraction)
}
