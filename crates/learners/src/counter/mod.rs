//! Learns a counter automaton from a model's answers alone.
//!
//! Once it is fixed what each counter counts, its signs along a word are known, and the control is
//! a finite machine over symbols and signs. So counters are ranked by how well their signs predict
//! the model's classes, and a local search fits a control to the best. Both tolerate noise. Words
//! drawn through the result then test it, and its errors join the next round's sample.
//!
//! ```
//! use autex_automata::{Alphabet, Deadline, Symbol};
//! use autex_learners::Teacher;
//! use autex_learners::counter::{Config, learn};
//!
//! let alphabet: Alphabet = "ab".parse()?;
//! let count = |word: &[Symbol], symbol| word.iter().filter(|it| it.0 == symbol).count();
//! let mut model = |word: &[Symbol]| u32::from(count(word, 0) > 2 * count(word, 1));
//!
//! let mut teacher = Teacher::new(&mut model, Deadline::default());
//! let learned = learn(&mut teacher, 2, &Config::default(), &mut |_, _| {})?;
//! assert_eq!(learned.automaton.text(&alphabet), "c1 = #a − 2·#b; accepts when c1 > 0");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod candidate;
mod control;
mod examples;
mod fit;
mod groups;
mod increments;
mod moves;
mod pump;
mod ranking;
mod selection;
mod tree;
mod words;

use autex_automata::counter::CounterAutomaton;
use autex_automata::{BlackBox, Class, Deadline, ModelError, Symbol, TableError, Word, Words};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::candidate::Candidate;
use self::examples::{Examples, random_word, short_words};
use self::groups::{Grouped, group_symbols};
pub use self::pump::ladder;
use self::selection::{CLOSE, Selection};
use self::tree::{PrefixTree, SHORT};
pub use self::words::TestWords;
use self::words::near_miss;
use crate::{Stop, Teacher};

/// Of a larger alphabet, symbols that the model treats alike are taken as one.
const UNGROUPED: usize = 4;
const MOST_ROUNDS: usize = 16;
/// A choice stands once so many rounds in a row have not changed it. It takes more while it errs on
/// short words, since those are seldom a network's noise.
const CONFIRMATIONS: usize = 2;
const PATIENCE: usize = 5;
/// The words drawn in a round, of which some join the training sample, and so do some errors.
const DRAWN: usize = 900;
const TRAINED_AT_FIRST: usize = 500;
const TRAINED_LATER: usize = 90;
const COUNTEREXAMPLES: usize = 40;
const SHORT_WORDS: usize = 400;

/// What to look for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The longest word that is asked about; 20 by default, and at most 64 are used.
    pub max_length: usize,
    /// The most states of the control; 10 by default, and at most 32 are used.
    pub max_states: usize,
    /// About how many steps the search for controls may take; 2³¹ by default. Unlike a deadline,
    /// this gives one result on every machine.
    pub effort: u64,
    /// Words to begin with. A language without short words needs one.
    pub hints: Words,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self { max_length: 20, max_states: 10, effort: 1 << 31, hints: Words::new(), seed: 0 }
    }
}

/// What learning ends with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// The best automaton. It has no counter if none helps.
    pub automaton: CounterAutomaton,
    /// Why learning ended.
    pub stop: Stop,
}

/// Learns the model behind `teacher`, which reads so many `symbols`. `observer` sees each round's
/// automaton, with its fidelity on the words so far.
///
/// # Errors
/// If a hint is not over the alphabet, or if the model fails or the time runs out before the first
/// automaton. Later, either only ends the learning.
pub fn learn(
    teacher: &mut Teacher<'_, Class>,
    symbols: usize,
    config: &Config,
    observer: &mut dyn FnMut(&CounterAutomaton, f64),
) -> Result<Learned, ModelError> {
    ModelError::check_symbols(config.hints.symbols(), symbols)?;
    let (deadline, mut rng) = (teacher.deadline().clone(), Pcg64Mcg::seed_from_u64(config.seed));
    let max_length = config.max_length.clamp(1, 64);
    let mut groups: Vec<Vec<Symbol>> = Symbol::all(symbols).map(|symbol| vec![symbol]).collect();
    let mut hints = config.hints.clone();
    if symbols > UNGROUPED {
        let examples = Examples::gather(teacher, (symbols, max_length), &hints, &mut rng)?;
        groups = group_symbols(teacher, symbols, &examples)?;
        hints = examples.shortest_first().collect();
    }
    let mut meanings = vec![None; symbols];
    for (group, members) in Symbol::all(groups.len()).zip(&groups) {
        members.iter().for_each(|member| meanings[member.index()] = Some(group));
    }
    let grouped =
        |word: &[Symbol]| Word::from_iter(word.iter().filter_map(|it| meanings[it.index()]));
    let hints = hints.iter().map(grouped).collect();

    let mut model = Grouped { model: teacher, groups: &groups };
    let examples = Examples::gather(&mut model, (groups.len(), max_length), &hints, &mut rng)?;
    let empty_word = model.answer_one(&[])?;
    let mut rounds = Rounds {
        training: PrefixTree::new(groups.len(), empty_word),
        validation: PrefixTree::new(groups.len(), empty_word),
        limits: (max_length, config.max_states.clamp(1, 32)),
        effort: config.effort.max(1),
        best: None,
        model,
        examples,
        deadline,
        rng,
    };
    let spelled = |it: &Candidate| it.automaton()?.relabelled(&meanings, 0);
    let ending = rounds.run(&mut |best| {
        spelled(best).into_iter().for_each(|automaton| observer(&automaton, 1.0 - best.errors));
    });
    match (rounds.best, ending) {
        (Some(best), ending) => Ok(Learned {
            automaton: spelled(&best).map_err(too_large)?,
            stop: ending.unwrap_or_else(Stop::from),
        }),
        (None, ending) => Err(ending.err().unwrap_or(ModelError::TimeLimit)),
    }
}

fn too_large(error: TableError) -> ModelError {
    ModelError::Failed(error.to_string())
}

struct Rounds<'a> {
    model: Grouped<'a>,
    examples: Examples,
    training: PrefixTree,
    validation: PrefixTree,
    /// The longest word, and the most states.
    limits: (usize, usize),
    effort: u64,
    best: Option<Candidate>,
    deadline: Deadline,
    rng: Pcg64Mcg,
}

impl Rounds<'_> {
    fn run(&mut self, observer: &mut dyn FnMut(&Candidate)) -> Result<Stop, ModelError> {
        let mut words = short_words(self.training.symbols, self.limits.0, SHORT_WORDS);
        let trained = words.len() + TRAINED_AT_FIRST;
        words.extend(self.unguided(DRAWN).iter());
        self.ask(&words, trained, None)?;
        let (mut unchanged, mut is_exact, mut patience) = (0, false, CONFIRMATIONS);
        for _ in 0..MOST_ROUNDS {
            let is_plain =
                unchanged > 0 || self.best.as_ref().is_some_and(Candidate::is_convincing);
            // What a search that was cut short has chosen is tested and mended once more.
            let is_last = self.effort == 0;
            let is_same = (is_exact && is_plain)
                || match self.select(unchanged == 0 && !is_last) {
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
            let tests = TestWords::new(&automaton, self.limits.0, self.rng.random());
            let mut words =
                tests.map_err(too_large)?.draw(if was_exact { 3 * DRAWN } else { DRAWN });
            words.extend(self.unguided(DRAWN / 4).iter());
            let shortest_error = self.ask(&words, TRAINED_LATER, Some(&automaton))?;
            is_exact = was_exact && shortest_error.is_none();
            let errs_early = shortest_error.is_some_and(|length| length <= SHORT);
            patience = if errs_early { PATIENCE } else { CONFIRMATIONS };
        }
        Ok(Stop::Budget)
    }

    /// Chooses the best candidate on the samples so far, and says whether it is clearly a new one.
    /// Unless it `is_open`, the counters stay as they are.
    fn select(&mut self, is_open: bool) -> Result<bool, ModelError> {
        const CLEAR_GAIN: f64 = 0.15;
        let mut selection = Selection {
            training: &self.training,
            validation: &self.validation,
            records: vec![u64::MAX; self.limits.1],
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

    /// Words that owe nothing to a hypothesis: examples, their near misses, and random ones.
    fn unguided(&mut self, count: usize) -> Words {
        let (symbols, max_length, rng) = (self.training.symbols, self.limits.0, &mut self.rng);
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
        words: &Words,
        trained: usize,
        hypothesis: Option<&CounterAutomaton>,
    ) -> Result<Option<usize>, ModelError> {
        let classes = self.model.answer_prefixes(words)?;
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
