//! The count at which a model leaves its counter automaton.

use std::collections::{BTreeMap, BTreeSet};

use autex_automata::counter::{CounterAutomaton, Unfolding};
use autex_automata::{BlackBox, Class, ModelError, State, Symbol, Word};
use autex_words::completion;
use rustc_hash::FxHashSet;

const MOST_CONFIGURATIONS: usize = 40_000;
/// How many states and signs are visited at each count.
const MOST_VISITS: usize = 8;

/// How high the model follows the counters. It is filled in place, so a deadline loses nothing.
#[derive(Default)]
pub(super) struct CountLimit {
    /// The count up to which it agrees on the plainest words.
    pub(super) holds_to: Option<u64>,
    /// One that goes higher and on which it differs, with its class.
    pub(super) failing: Option<(Word, Class)>,
}

impl CountLimit {
    /// Tries the plainest words that reach each count in turn, up to `max_count` and `max_length`.
    pub(super) fn find(
        &mut self,
        automaton: &CounterAutomaton,
        max_count: u64,
        max_length: usize,
        model: &mut dyn BlackBox<Output = Class>,
    ) -> Result<(), ModelError> {
        if automaton.counters() == 0 {
            return Ok(());
        }
        for (count, level) in plain_words(automaton, max_count) {
            if level.iter().any(|(length, _)| *length > max_length) {
                break;
            }
            let words = level.iter().map(|(_, word)| word);
            let classes = model.answer(&words.clone().collect())?;
            if let Some((word, class)) =
                words.zip(classes).find(|(word, class)| automaton.run(word) != *class)
            {
                self.holds_to = Some(count.saturating_sub(1));
                self.failing = Some((word.clone(), class));
                break;
            }
            self.holds_to = Some(count);
        }
        Ok(())
    }
}

/// The largest magnitude that a counter has along `word`.
pub(super) fn height(automaton: &CounterAutomaton, word: &[Symbol]) -> u64 {
    automaton.trace(word).map(|at| at.height()).max().unwrap_or(0)
}

/// By their heights and lengths: a shortest word to each count, completed to each class in the
/// shortest way, and that word with its last symbol dropped or doubled.
fn plain_words(
    automaton: &CounterAutomaton,
    max_count: u64,
) -> BTreeMap<u64, BTreeSet<(usize, Word)>> {
    let Unfolding { machine, configurations, .. } =
        automaton.unfold(max_count, MOST_CONFIGURATIONS);
    let states = State::all(machine.states());
    let classes = BTreeSet::from_iter(states.clone().filter_map(|state| machine.output(state)));
    let to_class = |class| machine.distances_to(|state| machine.output(state) == Some(class));
    let distances = Vec::from_iter(classes.into_iter().map(to_class));

    let sinks = automaton.sinks();
    let mut seen = FxHashSet::default();
    let mut visits = BTreeMap::<u64, usize>::new();
    let mut words = BTreeMap::<u64, BTreeSet<_>>::new();
    for ((state, configuration), access) in
        states.zip(configurations).zip(machine.access_sequences())
    {
        let (Some(at), Some(access)) = (configuration, access) else { continue };
        let visits = visits.entry(at.height()).or_default();
        if sinks[at.state.index()]
            || *visits == MOST_VISITS
            || !seen.insert((at.height(), at.state, at.signs()))
        {
            continue;
        }
        *visits += 1;
        for distances in distances.iter().filter(|distances| distances[state.index()].is_some()) {
            let whole = [&access[..], &completion(&machine, state, distances)].concat();
            let Some((&last, shorter)) = whole.split_last() else { continue };
            for word in [shorter.to_vec(), [&whole[..], &[last]].concat(), whole.clone()] {
                let height = height(automaton, &word);
                if height <= max_count && !word.is_empty() {
                    words.entry(height).or_default().insert((word.len(), word));
                }
            }
        }
    }
    words
}
