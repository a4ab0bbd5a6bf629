//! The rounds of learning: choose a candidate, test it, and add its errors to the sample.

use autex_automata::counter::CounterAutomaton;
use autex_automata::{BlackBox, Deadline, ModelError, Words};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::candidate::Candidate;
use super::examples::{Examples, random_word, short_words};
use super::groups::Grouped;
use super::selection::{CLOSE, Selection};
use super::tree::{PrefixTree, SHORT};
use super::words::{TestWords, near_miss};
use super::{Config, too_large};
use crate::Stop;

const MOST_ROUNDS: usize = 16;
/// A choice stands once so many rounds in a row have not changed it. It takes more while it errs on
/// short words, since those are seldom a network's noise.
const CONFIRMATIONS: usize = 2;
const PATIENCE: usize = 5;
/// The words drawn in a round, of which some join the training sample, and so do some errors.
const DRAWN: usize = 900;
/// A candidate without errors gets up to so many times as many.
const MOST_TESTS: usize = 24;
const TRAINED_AT_FIRST: usize = 500;
const TRAINED_LATER: usize = 90;
const COUNTEREXAMPLES: usize = 40;
const SHORT_WORDS: usize = 400;

pub(super) struct Rounds<'a> {
    model: Grouped<'a>,
    max_states: usize,
    effort: u64,
    /// The choice so far, from which a further run starts.
    best: Option<Candidate>,
    deadline: Deadline,
    rng: Pcg64Mcg,
}

/// The words of one run.
struct Samples {
    examples: Examples,
    training: PrefixTree,
    validation: PrefixTree,
    max_length: usize,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        model: Grouped<'a>,
        config: &Config,
        deadline: Deadline,
        rng: Pcg64Mcg,
    ) -> Self {
        let (max_states, effort) = (config.max_states.clamp(1, 32), config.effort.max(1));
        Self { model, max_states, effort, best: None, deadline, rng }
    }

    /// Without the choice so far.
    pub(super) fn afresh(&mut self) -> &mut Self {
        self.best = None;
        self
    }

    /// Learns from words of up to `max_length` symbols. It fails only if there is no candidate yet.
    pub(super) fn run(
        &mut self,
        max_length: usize,
        hints: &Words,
        observer: &mut dyn FnMut(&Candidate),
    ) -> Result<(Candidate, Stop), ModelError> {
        let ending = self.rounds(max_length, hints, observer);
        match self.best.clone() {
            Some(best) => Ok((best, ending.unwrap_or_else(Stop::from))),
            None => Err(ending.err().unwrap_or(ModelError::TimeLimit)),
        }
    }

    /// The share of its own test words on which `candidate` is wrong.
    pub(super) fn error_rate(
        &mut self,
        candidate: &Candidate,
        max_length: usize,
    ) -> Result<f64, ModelError> {
        let automaton = candidate.automaton().map_err(too_large)?;
        let tests = TestWords::new(&automaton, max_length, self.rng.random());
        let words = tests.map_err(too_large)?.draw(DRAWN);
        let answered = words.iter().zip(self.model.answer(&words)?);
        Ok(answered.filter(|&(word, class)| automaton.run(word) != class).count() as f64
            / DRAWN as f64)
    }

    fn rounds(
        &mut self,
        max_length: usize,
        hints: &Words,
        observer: &mut dyn FnMut(&Candidate),
    ) -> Result<Stop, ModelError> {
        let symbols = self.model.groups.len();
        let examples =
            Examples::gather(&mut self.model, (symbols, max_length), hints, &mut self.rng)?;
        let empty_word = self.model.answer_one(&[])?;
        let [training, validation] = [(); 2].map(|()| PrefixTree::new(symbols, empty_word));
        let mut samples = Samples { examples, training, validation, max_length };
        let mut words = short_words(symbols, max_length, SHORT_WORDS);
        let trained = words.len() + TRAINED_AT_FIRST;
        words.extend(samples.unguided(DRAWN, &mut self.rng).iter());
        samples.ask(&mut self.model, &words, trained, None)?;
        let (mut unchanged, mut is_exact, mut patience) = (0, false, CONFIRMATIONS);
        for _ in 0..MOST_ROUNDS {
            let is_plain =
                unchanged > 0 || self.best.as_ref().is_some_and(Candidate::is_convincing);
            // What a search that was cut short has chosen is tested and mended once more.
            let is_last = self.effort == 0;
            let is_same = (is_exact && is_plain)
                || match self.select(&samples, unchanged == 0 && !is_last) {
                    Err(ModelError::TimeLimit) if self.effort == 0 && !is_last => false,
                    is_new => !is_new?,
                };
            let Some(best) = &self.best else { break };
            observer(best);
            if is_last && !is_exact {
                break;
            }
            unchanged = if is_same { unchanged + 1 } else { 0 };
            if unchanged >= patience {
                return Ok(if is_exact { Stop::Converged } else { Stop::Stable });
            }
            let (automaton, was_exact) = (best.automaton().map_err(too_large)?, best.errors == 0.0);
            let tests = TestWords::new(&automaton, max_length, self.rng.random());
            // A larger automaton has more transitions that few words take.
            let effort =
                if was_exact { 3 * automaton.states() * automaton.counters().max(1) } else { 1 };
            let mut words = tests.map_err(too_large)?.draw(effort.min(MOST_TESTS) * DRAWN);
            words.extend(samples.unguided(DRAWN / 4, &mut self.rng).iter());
            let shortest_error =
                samples.ask(&mut self.model, &words, TRAINED_LATER, Some(&automaton))?;
            is_exact = was_exact && shortest_error.is_none();
            let errs_early = shortest_error.is_some_and(|length| length <= SHORT);
            patience = if errs_early { PATIENCE } else { CONFIRMATIONS };
        }
        Ok(Stop::Budget)
    }

    /// Chooses the best candidate on the samples so far, and says whether it is clearly a new one.
    /// Unless it `is_open`, the counters stay as they are.
    fn select(&mut self, samples: &Samples, is_open: bool) -> Result<bool, ModelError> {
        const CLEAR_GAIN: f64 = 0.15;
        let mut selection = Selection {
            training: &samples.training,
            validation: &samples.validation,
            records: vec![u64::MAX; self.max_states],
            deadline: &self.deadline,
            rng: &mut self.rng,
            effort: &mut self.effort,
            tried: Vec::new(),
            inherited: Vec::new(),
        };
        let refitted = self.best.iter().try_for_each(|earlier| selection.refit(earlier));
        let before = selection.inherited.first().map_or(f64::INFINITY, |earlier| earlier.cost);
        // While a close control still gains, its counters are likely right.
        let is_settled = |best: &Candidate| {
            best.is_convincing()
                || (best.errors > 0.0 && best.errors < CLOSE && best.cost < before - CLEAR_GAIN)
        };
        let searched =
            refitted.and_then(|()| match is_open && !selection.best().is_some_and(is_settled) {
                true => selection.search(),
                false => Ok(()),
            });
        self.best = selection.best().cloned().or(self.best.take());
        searched.map(|()| self.best.as_ref().is_some_and(|best| best.cost < before - CLEAR_GAIN))
    }
}

impl Samples {
    /// Words that owe nothing to a hypothesis: examples, their near misses, and random ones.
    fn unguided(&self, count: usize, rng: &mut Pcg64Mcg) -> Words {
        let (symbols, max_length) = (self.training.symbols, self.max_length);
        let word = |number: usize| {
            let word = match number % 6 {
                0 | 1 => self.examples.pick(rng).cloned(),
                2 | 3 => self.examples.pick(rng).cloned().map(|mut word| {
                    near_miss(&mut word, symbols, rng);
                    word
                }),
                4 => self.examples.enlarged(rng),
                _ => None,
            };
            word.unwrap_or_else(|| random_word(symbols, max_length, rng))
        };
        (0..count).map(word).collect()
    }

    /// Adds `words` to the validation sample. The first `trained` of them join the training sample,
    /// and so do the shortest errors of `hypothesis`. Returns the length of the first of those.
    fn ask(
        &mut self,
        model: &mut Grouped<'_>,
        words: &Words,
        trained: usize,
        hypothesis: Option<&CounterAutomaton>,
    ) -> Result<Option<usize>, ModelError> {
        let classes = model.answer_prefixes(words)?;
        let (mut rest, mut errors) = (&classes[..], Vec::new());
        for (number, word) in words.iter().enumerate() {
            let own = rest.split_off(..word.len()).unwrap_or_default();
            self.validation.add(word, own);
            if number < trained {
                self.training.add(word, own);
            }
            let first_error = hypothesis.and_then(|it| {
                it.trace(word).zip(own).position(|(at, &class)| it.class(&at) != class)
            });
            errors.extend(first_error.map(|at| (&word[..=at], own)));
        }
        errors.sort_by_key(|&(word, _)| (word.len(), word));
        errors.dedup_by_key(|&mut (word, _)| word);
        errors.iter().take(COUNTEREXAMPLES).for_each(|(word, own)| self.training.add(word, own));
        Ok(errors.first().map(|(word, _)| word.len()))
    }
}
