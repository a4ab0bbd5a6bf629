//! Grammars: a model's bracket pairs, the system of procedures that it follows, and where it stops
//! following it.

mod brackets;
mod details;
mod detect;
mod evidence;
mod learning;
mod limits;
mod nests;
mod simplify;
mod state;

use std::sync::Arc;

use autex_automata::spa::{Procedure, Spa};
use autex_automata::{Automaton, Class, Machine, ModelError, Words};
use autex_learners::Stop;
use autex_words::{Sample, Sampler};

pub use self::details::{Departure, Depths, ProceduralDetails};
use self::evidence::is_borne_out;
use self::learning::ProcedureLearning;
use self::limits::Limits;
pub(crate) use self::state::Detection;
pub use self::state::Procedural;
use crate::driver::drive;
use crate::error::ExtractError;
use crate::extraction::Extraction;
use crate::finite::Finite;
use crate::job::Job;
use crate::kind::{
    ChoiceRule, EpochPlan, MachineKind, Measurement, Proposer, Purpose, Request, Search, StopRule,
    Study,
};
use crate::measure::{cut_short, measure};
use crate::names::Kind;
use crate::options::ExtractOptions;

/// The share of the remaining time for drawing validation words.
const DRAWING_SHARE: f64 = 0.2;
/// The share of the remaining time for taking the noise out of the chosen system.
const DENOISING_SHARE: f64 = 0.5;
/// The share of the remaining time for shrinking it to the limit on states.
const SHRINKING_SHARE: f64 = 0.5;

/// The grammar. A model in which nothing nests gets its DFA, as a system of one procedure.
pub(crate) fn extract(test: &Words, job: &mut Job<'_>) -> Result<Extraction, ExtractError> {
    let cut = match Procedural::detect(job)? {
        Detection::Found(kind) => return measure(drive(*kind, job), test, job),
        Detection::NoBrackets(cut) => cut,
    };
    let mut found = measure(drive(Finite::new(Kind::Dfa, job)?, job), test, job)?;
    if let Machine::Dfa(dfa) = found.automaton.machine() {
        found.automaton = Automaton::new(job.alphabet.clone(), Machine::Spa(dfa.into()))?;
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
    let details = ProceduralDetails {
        brackets: Vec::new(),
        were_detected: true,
        grammar: None,
        depths: None,
    };
    found.details = Some(Arc::new(details));
    if let Some(error) = cut {
        found.stop = cut_short(found.stop, error);
    }
    Ok(found)
}

impl MachineKind for Procedural {
    type Machine = Spa;
    type Label = Option<Class>;

    fn size(&self, system: &Spa) -> usize {
        system.states()
    }

    /// A stack holds more than a counter does, so it counts as two.
    fn parts(&self, system: &Spa) -> usize {
        system.states() + 2
    }

    fn own_words(
        &self,
        system: &Spa,
        count: usize,
        max_length: usize,
        sampler: &mut Sampler,
    ) -> Result<Words, ModelError> {
        let mut sampler = Sampler::new(system.signature().symbols(), sampler.seed());
        let mut words = system.random_words(count / 2, max_length, sampler.seed())?;
        words.extend(sampler.mutations(&words, count / 2).iter());
        Ok(words.iter().filter(|word| word.len() <= max_length).collect())
    }

    fn publish(&self, system: &Spa) -> Result<Machine, ExtractError> {
        Ok(Machine::Spa(system.clone()))
    }

    fn constant(&mut self, _: &Sample) -> Spa {
        Spa::empty(self.signature.clone())
    }

    /// No difference counts as noise: the model itself is asked whether a larger system's further
    /// states are.
    fn score(&self, system: &Spa, validation: &Sample) -> f64 {
        validation.agreement(system).balanced()
    }

    /// A system that is too large is shrunk at the end, which keeps more than a small hypothesis has.
    fn choice_rule(&self, options: &ExtractOptions) -> ChoiceRule {
        ChoiceRule {
            tolerance: options.tolerated_share(),
            relative_tolerance: None,
            max_states: None,
        }
    }

    fn draw(
        &mut self,
        request: &Request<'_, Spa>,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        if request.purpose == Purpose::Test {
            let own = request.machine.random_words(
                request.count() / 2,
                request.max_length,
                self.sampler.seed(),
            )?;
            return self.draw_around(&own, request, sample, job);
        }
        let accepted = self.survey.examples().collect();
        self.phase(DRAWING_SHARE, job, |kind, job| {
            kind.draw_around(&accepted, request, sample, job)
        })
    }

    fn label(
        &mut self,
        held_out: &Words,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        job.model.ask(|teacher| sample.ask_new(held_out.iter(), teacher))
    }

    fn describe_test(&self, job: &Job<'_>) -> Option<String> {
        let sorts = "the grammar's own, well-matched and random ones, and near misses";
        let length = job.options.max_length;
        job.given
            .training
            .is_empty()
            .then(|| format!("fresh words of length up to {length}: {sorts}"))
    }

    fn proposers(&self, job: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>> {
        vec![Box::new(ProcedureLearning::new(self, job))]
    }

    /// One validation set serves all epochs, and the oracle draws its own tests.
    fn plan(search: &mut Search<Self>, job: &Job<'_>) -> Option<EpochPlan> {
        let config = &job.options.config.procedural;
        let max_length = job.options.max_length;
        let size = EpochPlan::size_of(config.words, max_length);
        let validation = if search.epoch() == 0 { size } else { 0 };
        (search.epoch() < config.epochs.len()).then_some(EpochPlan {
            training: 0,
            validation,
            test: size,
            max_length,
        })
    }

    fn stop_rule(search: &Search<Self>, job: &Job<'_>) -> StopRule {
        let is_last = search.epoch() + 1 == job.options.config.procedural.epochs.len();
        StopRule { confirms: is_last, ..StopRule::default() }
    }

    /// Takes the noise out of the choice, and keeps it to the limit on states.
    fn conclude(search: &mut Search<Self>, job: &mut Job<'_>, mut stop: Stop) -> Option<Stop> {
        let mut system = search.result().clone();
        if !matches!(stop, Stop::Failed(_))
            && let Err(error) = job.within(DENOISING_SHARE, |job| denoise(&mut system, search, job))
        {
            stop = cut_short(stop, error);
        }
        if let Some(most) = job.options.max_states.filter(|&most| system.states() > most) {
            if matches!(stop, Stop::Converged | Stop::Stable) {
                stop = Stop::MaxStates;
            }
            let trials = job.options.config.procedural.max_trials;
            let deadline = job.model.deadline().share(SHRINKING_SHARE);
            if let Err(error) =
                simplify::shrink(&mut system, &search.validation, most, trials, &deadline)
            {
                stop = cut_short(stop, error);
            }
            search.offer(&system);
            system = search.front().best_within(most).machine.clone();
        }
        search.settle(system);
        Some(search.kind.cut_short_by.take().into_iter().fold(stop, cut_short))
    }

    fn measure(&self, system: &Spa, sample: &Sample) -> Measurement {
        Measurement::of_classes(system, sample)
    }

    fn study(search: &mut Search<Self>, result: &Spa, test: &Sample, job: &mut Job<'_>) -> Study {
        let seed = search.kind.sampler.seed();
        let kind = &search.kind;
        let samples = [kind.survey.sample(), &search.validation, test];
        let mut limits = Limits::new(result, &samples, job);
        let budget = search.plan().test;
        let searched = job.model.ask(|teacher| limits.search(seed, budget, teacher));
        let details = ProceduralDetails {
            brackets: kind.signature.pairs().collect(),
            were_detected: job.options.brackets.is_none(),
            grammar: Some(result.grammar(&job.alphabet)),
            depths: Some(limits.depths()),
        };
        let caution = caution(kind, result, test, job.options.config.driver.rough_fidelity);
        Study {
            details: Some(Arc::new(details)),
            exceptions: limits.into_exceptions(),
            notes: Vec::from_iter(caution.map(String::from)),
            hides_interval: false,
            error: searched.err(),
        }
    }
}

/// Replaces `system` with the best candidate whose further states the model bears out, and then
/// simplifies that.
fn denoise(
    system: &mut Spa,
    search: &mut Search<Procedural>,
    job: &mut Job<'_>,
) -> Result<(), ModelError> {
    let config = &job.options.config.procedural;
    let Search { kind, front, validation, .. } = search;
    job.model.ask(|teacher| {
        for richer in front.undominated().into_iter().rev().map(|candidate| &candidate.machine) {
            if richer == system
                || is_borne_out(richer, system, config.min_support, &mut kind.sampler, teacher)?
            {
                system.clone_from(richer);
                break;
            }
        }
        let least = front.best().score - front.tolerance();
        simplify::simplify(system, validation, least, config, &mut kind.sampler, teacher)
    })
}

fn caution(kind: &Procedural, system: &Spa, test: &Sample, rough: f64) -> Option<&'static str> {
    if system.sequences().is_ok_and(|known| known.witness(Procedure::START).is_none()) {
        Some("The grammar has no word. Check the pairs, and give an accepted word with `hints`.")
    } else if kind.ceiling(test) < rough {
        Some(
            "The model accepts many words in which these brackets do not match, and no grammar over \
             them can. Try other `brackets`, or `kind=\"dfa\"`.",
        )
    } else {
        (test.agreement(system).balanced() < rough)
            .then_some("The model follows this grammar only roughly. Try `kind=\"dfa\"` too.")
    }
}
