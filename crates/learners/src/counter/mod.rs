//! Learns a counter automaton from a model's answers alone.
//!
//! Once it is fixed what each counter counts, its signs along a word are known, and the control is
//! a finite machine over symbols and signs. So counters are ranked by how well their signs predict
//! the model's classes, and a local search fits a control to the best. Both tolerate noise. Words
//! drawn through the result then test it, and its errors join the next round's sample.
//!
//! Short words come first. A network is right on them if it is right anywhere, while the long words
//! that it accepts by mistake may outnumber those of its language.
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
mod rounds;
mod selection;
mod tree;
mod words;

use autex_automata::counter::CounterAutomaton;
use autex_automata::{Class, ModelError, Symbol, TableError, Word, Words};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use self::candidate::Candidate;
use self::examples::Examples;
use self::groups::{Grouped, group_symbols};
pub use self::pump::ladder;
use self::rounds::Rounds;
pub use self::words::TestWords;
use crate::{Stop, Teacher};

/// Of a larger alphabet, symbols that the model treats alike are taken as one.
const UNGROUPED: usize = 4;
/// The first run has words of this length. It gets only a few hints, since those may come from a
/// machine that has learned the model's slips.
const FIRST_LENGTH: usize = 8;
const FIRST_HINTS: usize = 30;
/// What is learned from short words stands if it errs on at most this share of its own long ones.
const MOST_SLIPS: f64 = 0.04;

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
    let hints: Words = hints.iter().map(grouped).collect();

    let spelled = |it: &Candidate| it.automaton()?.relabelled(&meanings, 0);
    let learned =
        |best: &Candidate, stop| Ok(Learned { automaton: spelled(best).map_err(too_large)?, stop });
    let mut observer = |best: &Candidate| {
        spelled(best).into_iter().for_each(|automaton| observer(&automaton, 1.0 - best.errors));
    };
    let model = Grouped { model: teacher, groups: &groups };
    let mut rounds = Rounds::new(model, config, deadline, rng);
    let mut from_short_words = None;
    if max_length > FIRST_LENGTH {
        let mut shortest = Vec::from_iter(hints.iter().filter(|word| word.len() <= FIRST_LENGTH));
        shortest.sort_unstable_by_key(|&word| (word.len(), word));
        shortest.dedup();
        let hints = shortest.into_iter().take(FIRST_HINTS).collect();
        let (best, stop) = rounds.run(FIRST_LENGTH, &hints, &mut observer)?;
        if matches!(stop, Stop::TimeLimit | Stop::Interrupted | Stop::Failed(_)) {
            return learned(&best, stop);
        }
        // A failure comes again in the next run, which keeps the result.
        let holds = rounds.error_rate(&best, max_length).is_ok_and(|rate| rate <= MOST_SLIPS);
        if holds && !best.counters.is_empty() && stop != Stop::Budget {
            if best.errors > 0.0 && best.is_convincing() {
                return learned(&best, Stop::Stable);
            }
            from_short_words = Some(best);
        }
    }
    let (mut best, mut stop) = rounds.run(max_length, &hints, &mut observer)?;
    // An intricate automaton that holds so well is no network's noise. The search may have been
    // stuck near an exact one.
    if from_short_words.as_ref().is_some_and(|it| !it.is_convincing())
        && stop == Stop::Stable
        && let Ok(again) = rounds.afresh().run(max_length, &hints, &mut observer)
    {
        (best, stop) = again;
    }
    match from_short_words {
        Some(plain) if best.errors > 0.0 => learned(&plain, stop),
        _ => learned(&best, stop),
    }
}

fn too_large(error: TableError) -> ModelError {
    ModelError::Failed(error.to_string())
}
