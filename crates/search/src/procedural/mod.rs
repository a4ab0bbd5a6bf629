//! Grammars: a model's bracket pairs, the system of procedures that it follows, and where it stops
//! following it.

mod brackets;
mod corpus;
mod detect;
mod evidence;
mod findings;
mod limits;
mod nests;
mod paced;
mod search;
mod simplify;
mod verdicts;

use autex_automata::spa::{Signature, Spa};
use autex_automata::{Alphabet, BlackBox, Machine, Symbol, Words};
use autex_learners::Stop;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::findings::Study;
use self::limits::Limits;
use self::paced::Paced;
use self::search::{GrammarSearch, ProcedureLearning, settle};
use self::verdicts::Verdicts;
use crate::driver::{StopRule, drive};
use crate::findings::{Findings, Measurement};
use crate::front::{ParetoFront, Tolerance};
use crate::given::GivenWords;
use crate::job::Job;
use crate::journal::Journal;
use crate::{ExtractError, ExtractOptions, Kind, finite};

type Acceptor<'a> = &'a mut dyn BlackBox<Output = bool>;
/// An opener and its closer.
type Pair = (Symbol, Symbol);

/// How many of a language model's own words seed the search.
const OWN_SAMPLES: usize = 1000;
/// How many of the grammar's own words are drawn to measure it.
const DERIVED_WORDS: usize = 2000;
/// The most of the user's words that seed the search, and the most that measure its result.
const MOST_GIVEN_WORDS: usize = 4000;

pub(crate) fn extract(job: &mut Job<'_>) -> Result<Findings, ExtractError> {
    with_brackets(job)?.or_else(|cut| without_brackets(job, cut))
}

/// The grammar, or if no brackets are found, what cut the search for them short.
pub(crate) fn with_brackets(
    job: &mut Job<'_>,
) -> Result<Result<Findings, Option<Stop>>, ExtractError> {
    if job.model.classes() > 2 {
        return Err(ExtractError::TooManyClasses { classes: job.model.classes(), kind: Kind::Spa });
    }
    let (options, alphabet) = (job.options, job.alphabet.clone());
    let given = options.brackets.as_ref().map(|text| brackets::parse(text, &alphabet));
    let given = given.transpose().map_err(ExtractError::Brackets)?;
    let rng = &mut Pcg64Mcg::seed_from_u64(options.seed);
    let (seeds, held_out) = seeds(job, rng);

    let (longest, deadline) = (job.model.length_limit(), job.deadline.clone());
    let mut corpus = Verdicts::default();
    let mut pairs = given.clone().unwrap_or_default();
    let cut = job.model.ask(|teacher| {
        let mut paced = Paced::new(teacher, longest, &deadline);
        paced.phase(0.2, |model| corpus::gather(model, &mut corpus, alphabet.len(), &seeds, rng));
        if given.is_none() {
            paced.phase(0.3, |model| detect::find_pairs(model, &corpus, &mut pairs, rng));
        }
        Ok(paced.cut())
    })?;
    if pairs.is_empty() {
        return Ok(Err(cut));
    }
    let signature = signature(&alphabet, &pairs, options)?;

    let Job { model, journal, .. } = job;
    let (choice, cut) = model.ask(|teacher| {
        let mut paced = Paced::new(teacher, longest, &deadline).after(cut);
        Ok((Choice::search(&mut paced, signature, &corpus, options, journal, rng), paced.cut()))
    })?;
    let closing = job.closing_deadline();
    let study = job.model.ask(|teacher| {
        let mut paced = Paced::new(teacher, longest, &closing).after(cut);
        Ok(choice.study(&mut paced, &corpus, &held_out, options.max_length, rng))
    })?;
    study.into_findings(&alphabet, given.is_none()).map(Ok)
}

fn signature(
    alphabet: &Alphabet,
    pairs: &[Pair],
    options: &ExtractOptions,
) -> Result<Signature, ExtractError> {
    let signature = Signature::bracketed(alphabet.len(), pairs);
    let signature = signature.map_err(|fault| ExtractError::Brackets(fault.to_string()))?;
    let procedures = signature.procedures().len();
    match options.max_states.filter(|&most| most < procedures) {
        Some(max_states) => Err(ExtractError::TooFewStates { max_states, procedures }),
        None => Ok(signature),
    }
}

/// The words to start from, and those of the user's that are kept to measure the result.
fn seeds(job: &mut Job<'_>, rng: &mut impl Rng) -> (Words, Words) {
    let GivenWords { hints: mut seeds, own, held_out } = GivenWords::split(job.options, rng);
    seeds.extend(own.iter().take(MOST_GIVEN_WORDS));
    let deadline = job.deadline.share(0.05);
    for _ in (0..10).take_while(|_| deadline.check().is_ok()) {
        // A model that cannot be sampled fails again on the first query, and that is reported.
        let samples = job.model.samples(OWN_SAMPLES / 10, job.options.max_length, rng.random());
        seeds.extend(samples.unwrap_or_default().iter());
    }
    (seeds, held_out.iter().take(MOST_GIVEN_WORDS).collect())
}

/// A system, and the front from which it was chosen.
struct Choice {
    system: Spa,
    front: ParetoFront<Verdicts>,
    stop: Stop,
}

impl Choice {
    /// Learns a system, and takes the noise out of it.
    fn search(
        paced: &mut Paced<'_>,
        signature: Signature,
        corpus: &Verdicts,
        options: &ExtractOptions,
        journal: &mut Journal<'_>,
        rng: &mut Pcg64Mcg,
    ) -> Self {
        let (mut validation, typical) = (Verdicts::default(), corpus.accepted().collect());
        paced.phase(0.2, |model| {
            validation.draw(model, &signature, &typical, options.max_length, rng)
        });
        let tolerance = Tolerance::absolute(options.tolerated_share());
        let mut front =
            ParetoFront::new(validation, Spa::empty(signature.clone()), tolerance, None);

        let mut hints = options.hints.clone();
        hints.extend(corpus::examples(corpus, &signature));
        let learning = ProcedureLearning::new(signature, hints, options, Pcg64Mcg::from_rng(rng));
        let mut stop = Stop::Stable;
        paced.phase(0.6, |model| {
            let mut search = GrammarSearch { model, front: &mut front, journal, epoch: 0 };
            stop = drive(&mut search, &mut vec![Box::new(learning)], StopRule::default());
            if stop.name() == Stop::Converged.name() { Ok(()) } else { Err(stop.clone()) }
        });

        let mut system = front.choice().machine.clone();
        paced.phase(0.5, |model| settle(&front, model, &mut system, rng));
        if let Some(most) = options.max_states.filter(|&most| system.states() > most) {
            paced.phase(0.5, |model| {
                simplify::shrink(&mut system, front.metric(), most, &model.deadline())
            });
            front.offer(system);
            (system, stop) = (front.best_within(most).machine.clone(), Stop::MaxStates);
        }
        journal.show(system.states(), Some(front.offer(system.clone())));
        Self { system, front, stop }
    }

    /// Measures the system, and seeks its limits.
    fn study(
        self,
        paced: &mut Paced<'_>,
        corpus: &Verdicts,
        held_out: &Words,
        max_length: usize,
        rng: &mut impl Rng,
    ) -> Study {
        let (Self { system, front, stop }, mut fresh) = (self, Verdicts::default());
        paced.phase(0.4, |model| {
            if !held_out.is_empty() {
                return fresh.ask(model, held_out.iter());
            }
            let mut derived = Words::new();
            for (count, length) in autex_words::lengths::shares(DERIVED_WORDS, max_length) {
                derived.extend(system.random_words(count, length, rng.random())?.iter());
            }
            fresh.draw(model, system.signature(), &derived, max_length, rng)
        });
        let mut limits = Limits::new(system, paced.longest, &[corpus, front.metric(), &fresh]);
        paced.phase(1.0, |model| limits.search(model, rng));

        let (sample, words) = match (fresh.len(), held_out.len()) {
            (0, _) => (front.metric().clone(), Measurement::STALE.into()),
            (_, 0) => {
                let sorts = "the grammar's own, well-matched and random ones, and near misses";
                (fresh, format!("fresh words of length up to {max_length}: {sorts}"))
            }
            _ => (fresh, GivenWords::DESCRIPTION.into()),
        };
        Study { limits, sample, words, curve: front.points(), stop: paced.cut().unwrap_or(stop) }
    }
}

/// A model in which nothing nests gets its DFA, as a system of one procedure.
fn without_brackets(job: &mut Job<'_>, cut: Option<Stop>) -> Result<Findings, ExtractError> {
    let mut found = finite::extract(job, Kind::Dfa)?;
    if let Machine::Dfa(dfa) = found.automaton.machine() {
        found.automaton = job.automaton(Machine::Spa(dfa.into()))?;
    }
    let cause = match cut {
        None => "the model shows no nested structure",
        Some(_) => "the search for them was cut short",
    };
    let note = format!(
        "No bracket pairs were found: {cause}. The result is its DFA, as one procedure. If it does \
         match brackets, name them with `brackets`, or give a nested word with `hints`."
    );
    found.notes.insert(0, note);
    found.facts.insert(0, findings::brackets(&[], &job.alphabet, true));
    found.stop = cut.unwrap_or(found.stop);
    Ok(found)
}
