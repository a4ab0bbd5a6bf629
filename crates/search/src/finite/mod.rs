//! DFAs and Moore machines: the smallest that is about as faithful as any, and its exceptions.
//!
//! A trained network is only nearly regular, and an exact learner gives a state to each of its
//! slips. So its hypotheses are only candidates, beside machines that are fitted to a sample.

mod conclusion;
mod guidance;
mod nests;
mod own;
mod proposers;
mod rare;
mod source;
mod state;

use autex_automata::counter::CounterAutomaton;
use autex_automata::{
    Class, Machine, Mealy, ModelError, Moore, NamedMealy, NamedMoore, Output, State, Words,
};
use autex_learners::{Oracle, Stop};
use autex_oracles::Testing;
use autex_words::{Sample, Sampler};

#[cfg(test)]
pub(crate) use self::proposers::testing::OneHot;
use self::source::Origin;
pub use self::state::Finite;
use self::state::{pumped_length, twin_of_start};
use crate::counter::walks;
use crate::error::ExtractError;
use crate::exceptions::Exceptions;
use crate::job::Job;
use crate::kind::{
    EpochPlan, MachineKind, Measurement, Noise, Proposer, Request, Search, StopRule, Study,
};
use crate::names::Heuristic;

/// What a symbol of the training set takes, with the tables of local search about it.
const BYTES_PER_SYMBOL: usize = 96;

impl MachineKind for Finite {
    type Machine = Moore;
    type Label = Option<Class>;

    const IS_SKETCHED: bool = true;

    fn size(&self, machine: &Moore) -> usize {
        if self.is_mealy { as_mealy(machine).states() } else { machine.states() }
    }

    fn own_words(
        &self,
        machine: &Moore,
        count: usize,
        max_length: usize,
        sampler: &mut Sampler,
    ) -> Result<Words, ModelError> {
        // A machine that is too large for a counter automaton's table gets plain walks.
        if let Ok(automaton) = CounterAutomaton::from_moore(machine) {
            return walks(&automaton, count, max_length, sampler.seed());
        }
        let words = sampler.walks(machine, count, 1..=max_length);
        Ok(words.iter().filter(|word| word.len() <= max_length).collect())
    }

    fn publish(&self, machine: &Moore) -> Result<Machine, ExtractError> {
        Ok(match self.is_moore {
            _ if self.is_mealy => Machine::Mealy(NamedMealy::numbered(as_mealy(machine))),
            true => Machine::Moore(NamedMoore::numbered(machine.clone())),
            false => Machine::Dfa(machine.map(|class| class == 1)),
        })
    }

    /// The minimal machine, and the same without a start state for the empty word alone.
    fn forms(&self, machine: &Moore) -> Vec<Moore> {
        if self.is_mealy {
            return vec![as_mealy(machine).to_moore(self.weighting.empty_class)];
        }
        let minimal = machine.minimise();
        let without_start =
            twin_of_start(&minimal).map(|twin| minimal.starting_at(twin).minimise());
        [minimal].into_iter().chain(without_start).collect()
    }

    fn constant(&mut self, validation: &Sample) -> Moore {
        Moore::constant(
            self.symbols,
            validation.commonest_class().unwrap_or(self.weighting.empty_class),
        )
    }

    fn score(&self, machine: &Moore, validation: &Sample) -> f64 {
        let ordinary = validation.agreement(machine);
        let mut score = ordinary.balanced();
        score += self.weighting.accuracy_share * (ordinary.accuracy() - score);

        // For the most faithful machine, each counterexample counts as one more word.
        if let Some(counterexamples) = &self.scored_counterexamples {
            let odd = counterexamples.agreement(machine);
            let share = odd.words() as f64 / (ordinary.words() + odd.words()).max(1) as f64;
            score += share * (odd.accuracy() - score);
        }
        // Missing any nest has a cost, and missing all of them twice that.
        let nests = self.nests.agreement(machine);
        if nests.words() > 0 && nests.accuracy() < 1.0 {
            score -= self.missed_nest_cost * (2.0 - nests.accuracy());
        }
        if machine.output(State::START) != self.weighting.empty_class {
            score *= 1.0 - self.weighting.empty_share;
        }
        score
    }

    fn noise(&self, validation: &Sample) -> Noise {
        match self.scored_counterexamples {
            Some(_) => Noise::None,
            None if self.source.origin == Origin::All => Noise::None,
            None => Noise::Words(validation.count()),
        }
    }

    fn draw(
        &mut self,
        request: &Request<'_, Moore>,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        self.source.draw(request, sample, job)
    }

    fn label(
        &mut self,
        held_out: &Words,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        self.source.label_held_out(held_out, sample, job)
    }

    fn describe_test(&self, job: &Job<'_>) -> Option<String> {
        self.source.description(job)
    }

    fn proposers(&self, job: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>> {
        proposers::all(job)
    }

    /// Samples double in size, until they leave nothing to learn or fill the memory.
    fn plan(search: &mut Search<Self>, job: &Job<'_>) -> Option<EpochPlan> {
        let config = &job.options.config.finite;
        let last = search.plan().training;
        let training = match search.epoch() {
            0 => first_size(search, job),
            _ => (2 * last).min(largest_size(search, job)).max(last),
        };
        // The user's words may be long, and a sample needs as many of them as of short ones.
        let max_validation = config.max_validation * search.kind.source.symbols_per_word().min(4);
        let part = |divisor: usize| training.min(config.min_words.max(training / divisor));
        Some(EpochPlan {
            training,
            validation: part(2).min(max_validation),
            test: part(4).clamp(config.min_test, config.min_test.max(config.max_validation / 2)),
            max_length: job.options.max_length,
        })
    }

    fn prepare(search: &mut Search<Self>, job: &mut Job<'_>) -> Result<(), ModelError> {
        if search.epoch() == 0 && job.options.uses(Heuristic::RareClass) {
            guidance::seek_second_class(search, job)?;
        }
        guidance::challenge_choice(search, job)
    }

    fn review(search: &mut Search<Self>, job: &mut Job<'_>) -> Result<(), ModelError> {
        guidance::challenge_choice(search, job)?;
        let choice = Some(search.result().clone());
        search.kind.stands_still = search.kind.last_choice == choice;
        search.kind.last_choice = choice;
        Ok(())
    }

    fn stop_rule(search: &Search<Self>, job: &Job<'_>) -> StopRule {
        let options = job.options;
        let config = &options.config.finite;
        let has_seen = |words: usize| {
            let symbols = words * search.kind.source.symbols_per_word();
            search.plan().training >= symbols.min(largest_size(search, job))
        };
        let may_give_up =
            options.oracles.is_empty() && !options.is_exhaustive() && has_seen(config.stable_words);
        let learning = &search.kind.learning;
        let is_moving = search.kind.source.origin == Origin::Guided && !search.kind.stands_still;
        let is_unsure = is_moving || search.front().tolerance() == 0.0;
        // Whoever asks for the most faithful machine cares about rare errors too.
        let looks_further = options.is_exhaustive() && !job.model.is_costly();
        let enough = if looks_further { config.stable_words } else { config.min_words };
        StopRule {
            patience: may_give_up.then_some(if is_unsure {
                config.long_patience
            } else {
                config.patience
            }),
            min_gain: config.min_gain.max(search.front().tolerance() / 4.0),
            min_relative_gain: 0.0,
            confirms: learning.is_complete && (learning.is_clean || has_seen(enough)),
            words_for_perfection: (!options.is_exhaustive()).then_some(config.min_words / 2),
        }
    }

    fn conclude(search: &mut Search<Self>, job: &mut Job<'_>, stop: Stop) -> Option<Stop> {
        if !search.is_settled()
            && let Some(result) = conclusion::better_result(search, &stop, job)
        {
            search.settle(result);
        }
        Some(stop)
    }

    fn measure(&self, machine: &Moore, sample: &Sample) -> Measurement {
        Measurement::of_classes(machine, sample)
    }

    /// Exceptions come from the samples, and from pumped words, on which hidden states drift.
    fn study(search: &mut Search<Self>, result: &Moore, test: &Sample, job: &mut Job<'_>) -> Study {
        let seed = search.kind.source.seed();
        let kind = &search.kind;
        let samples = [test, &search.validation, &kind.counterexamples];
        let mut exceptions =
            Exceptions::new(result, job.options.config.driver.max_exceptions, &samples);
        let empty_class = kind.weighting.empty_class;
        exceptions.extend((result.run(&[]) != empty_class).then_some((Vec::new(), empty_class)));

        let length = pumped_length(job);
        let size = search.plan().test;
        let answers_prefixes = job.model.answers_prefixes();
        let searched = job.model.ask(|teacher| {
            if !exceptions.is_full() {
                let mut pumping = Testing::pumping(result.symbols(), length, seed)
                    .words(2 * size / length.max(1))
                    .prefixes(answers_prefixes);
                let found = pumping.counterexamples(result, teacher)?;
                exceptions.extend(found.into_iter().map(|found| (found.word, found.output)));
            }
            exceptions.shrink(size, teacher)
        });

        let mut notes = Vec::new();
        if twin_of_start(result)
            .is_some_and(|twin| result.output(twin) != result.output(State::START))
            && !kind.is_mealy
        {
            let note = "The start state is there for the empty word alone, on which many networks \
                        were never trained.";
            notes.push(note.into());
        }
        let output = |class: Class| match kind.is_moore {
            true => Output::Class(class.to_string()),
            false => Output::Verdict(class == 1),
        };
        Study {
            exceptions: exceptions.listed(output),
            notes,
            error: searched.err(),
            ..Study::default()
        }
    }
}

/// The size of the first samples. Only a search that may end early gains by a small one.
fn first_size(search: &Search<Finite>, job: &Job<'_>) -> usize {
    let config = &job.options.config.finite;
    let is_own = search.kind.source.origin == Origin::Own;
    if !job.model.is_costly() && !guidance::may_end_early(search, job) {
        config.min_words
    } else if job.model.answers_prefixes() || is_own {
        config.first_prefix_size
    } else {
        config.first_size
    }
}

/// The smallest Mealy machine that gives the class of `machine` after each symbol.
fn as_mealy(machine: &Moore) -> Mealy {
    Mealy::from_moore(machine).minimise()
}

/// The size of the training set that leaves nothing to learn for a machine of the most states
/// allowed, if that fits in memory.
fn largest_size(search: &Search<Finite>, job: &Job<'_>) -> usize {
    let config = &job.options.config.finite;
    let per_state = config.ample * config.symbols_per_transition * job.model.symbols();
    let size = search.front().max_states().saturating_mul(per_state).max(config.stable_words);
    let size = size.saturating_mul(search.kind.source.symbols_per_word().isqrt());
    size.min(job.options.memory / BYTES_PER_SYMBOL)
}

#[cfg(test)]
mod tests {
    use autex_automata::Symbol;

    use super::*;
    use crate::{ExtractOptions, extract};

    #[test]
    fn the_most_faithful_machine_has_a_factor_that_the_first_samples_lack()
    -> Result<(), Box<dyn std::error::Error>> {
        // The last symbol decides, and the factor 0 1 2 3 4 turns that around for good.
        let next = |&(matched, _): &(u32, u32), symbol: Symbol| match matched {
            5 => (5, symbol.0 % 2),
            _ if symbol.0 == matched => (matched + 1, symbol.0 % 2),
            _ => (u32::from(symbol.0 == 0), symbol.0 % 2),
        };
        let target =
            Moore::explore(8, (0, 0), next, |&(matched, last)| last ^ u32::from(matched == 5));
        for seed in 0..3 {
            let mut options = ExtractOptions { tolerance: Some(0.0), seed, ..Default::default() };
            options.config = options.config.without(Heuristic::Abstraction);
            let found = extract(&mut OneHot::new(target.clone()), &options)?;
            let Machine::Dfa(dfa) = found.automaton.machine() else { panic!("no DFA") };
            assert_eq!(dfa.map(u32::from).difference(&target)?, None);
        }
        Ok(())
    }
}
