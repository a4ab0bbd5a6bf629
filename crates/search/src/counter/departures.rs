//! Where a model leaves its counter automaton: at which count, and on which short words.

use autex_automata::counter::{CounterAutomaton, Unfolding};
use autex_automata::{
    Alphabet, BlackBox, Class, ModelError, Output, State, Symbol, Word, Words, abbreviate,
};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::{Exception, Fact};

const HIGHEST_COUNT: u64 = 100;
const MOST_CONFIGURATIONS: usize = 40_000;
/// How many states and signs are visited at each count.
const MOST_VISITS: usize = 8;
const MOST_EXCEPTIONS: usize = 5;
/// Longer words are reported as they are.
const LONGEST_SHRUNK: usize = 48;

type Model<'a> = &'a mut dyn BlackBox<Output = Class>;

#[derive(Default)]
pub(super) struct Departures {
    /// Short words on which the model differs, with its class.
    found: Vec<(Word, Class)>,
    /// The count up to which it agrees on the plainest words, and one that goes higher and fails.
    holds_to: Option<u64>,
    failing: Option<(Word, Class)>,
}

impl Departures {
    pub(super) fn note(&mut self, automaton: &CounterAutomaton, words: &Words, classes: &[Class]) {
        let wrong =
            words.iter().zip(classes).filter(|&(word, &class)| automaton.run(word) != class);
        self.found.extend(wrong.map(|(word, &class)| (word.to_vec(), class)));
        self.keep_shortest();
    }

    /// Tries the plainest words that reach each count in turn, within a `limit` on their length.
    pub(super) fn climb(
        &mut self,
        model: Model<'_>,
        automaton: &CounterAutomaton,
        limit: usize,
    ) -> Result<(), ModelError> {
        if automaton.counters() == 0 {
            return Ok(());
        }
        let words = plain_words(automaton);
        for level in words.chunk_by(|a, b| a.0 == b.0) {
            if level.iter().any(|(_, word)| word.len() > limit) {
                break;
            }
            let classes = model.answer(&level.iter().map(|(_, word)| word).collect())?;
            let wrong =
                level.iter().zip(classes).find(|((_, word), class)| automaton.run(word) != *class);
            if let Some(((count, word), class)) = wrong {
                (self.holds_to, self.failing) =
                    (Some(count.saturating_sub(1)), Some((word.clone(), class)));
                self.found.extend(self.failing.clone());
                break;
            }
            self.holds_to = Some(level[0].0);
        }
        Ok(())
    }

    /// Drops symbols from each word, one or two at a time, while the model still differs on it.
    pub(super) fn shrink(
        &mut self,
        model: Model<'_>,
        automaton: &CounterAutomaton,
    ) -> Result<(), ModelError> {
        for (word, class) in self.found.iter_mut().filter(|(word, _)| word.len() <= LONGEST_SHRUNK)
        {
            loop {
                let without = |(i, j): (usize, usize)| {
                    Word::from_iter(
                        (0..word.len()).filter(|&at| at != i && at != j).map(|at| word[at]),
                    )
                };
                let pairs = (0..word.len()).flat_map(|j| (0..=j).map(move |i| (i, j)));
                let mut shorter = Vec::from_iter(pairs.map(without));
                shorter.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
                shorter.dedup();
                let classes = model.answer(&shorter.iter().collect())?;
                match shorter
                    .into_iter()
                    .zip(classes)
                    .find(|(it, class)| automaton.run(it) != *class)
                {
                    Some(found) => (*word, *class) = found,
                    None => break,
                }
            }
        }
        self.keep_shortest();
        Ok(())
    }

    pub(super) fn exceptions(&self, automaton: &CounterAutomaton) -> Vec<Exception> {
        let exception = |(word, class): &(Word, Class)| Exception {
            word: word.clone(),
            network: Output::of_counter(automaton, *class),
            automaton: Output::of_counter(automaton, automaton.run(word)),
        };
        let highest = self.failing.iter().filter(|failing| !self.found.contains(failing));
        self.found.iter().chain(highest).map(exception).collect()
    }

    pub(super) fn facts(&self, automaton: &CounterAutomaton, alphabet: &Alphabet) -> Vec<Fact> {
        let does = |(word, class): &(Word, Class)| match Output::of_counter(automaton, *class) {
            Output::Verdict(true) => format!("the network accepts {}", abbreviate(alphabet, word)),
            Output::Verdict(false) => format!("the network rejects {}", abbreviate(alphabet, word)),
            other => format!("the network gives {other} for {}", abbreviate(alphabet, word)),
        };
        let value = |found: Option<&(Word, Class)>| {
            found.map_or(Value::Null, |(word, class)| {
                let (count, network) =
                    (height(automaton, word), Output::of_counter(automaton, *class));
                json!({ "word": alphabet.format(word), "count": count, "network": network })
            })
        };
        let Some(count) = self.holds_to else { return Vec::new() };
        let (failing, shortest) =
            (self.failing.as_ref(), self.found.iter().min_by_key(|it| it.0.len()));
        let further = failing
            .map_or("no higher one was tried".into(), |it| format!("beyond it, {}", does(it)));
        let departure = shortest.map_or("none was found".into(), |it| {
            format!("at count {}, {}", height(automaton, &it.0), does(it))
        });
        vec![
            Fact::new("holds_to_count", count, format!("{count} on the plainest words; {further}")),
            Fact::new("failing_count", value(failing), ""),
            Fact::new("shortest_departure", value(shortest), departure),
        ]
    }

    fn keep_shortest(&mut self) {
        self.found.sort_by(|a, b| (a.0.len(), a).cmp(&(b.0.len(), b)));
        self.found.dedup();
        self.found.truncate(MOST_EXCEPTIONS);
    }
}

/// The largest magnitude that a counter has along `word`.
fn height(automaton: &CounterAutomaton, word: &[Symbol]) -> u64 {
    automaton.trace(word).map(|at| at.height()).max().unwrap_or(0)
}

/// By their heights: a shortest word to each count, completed to each class in the shortest way, and
/// that word with its last symbol dropped or doubled.
fn plain_words(automaton: &CounterAutomaton) -> Vec<(u64, Word)> {
    let Unfolding { machine, configurations, .. } =
        automaton.unfold(HIGHEST_COUNT, MOST_CONFIGURATIONS);
    let (sinks, states) = (automaton.sinks(), State::all(machine.states()));
    let mut classes = Vec::from_iter(states.clone().filter_map(|state| machine.output(state)));
    classes.sort_unstable();
    classes.dedup();
    let distances = |&class| machine.distances_to(|state| machine.output(state) == Some(class));
    let (distances, accesses) =
        (Vec::from_iter(classes.iter().map(distances)), machine.access_sequences());

    let (mut seen, mut visits) = (FxHashSet::default(), vec![0; HIGHEST_COUNT as usize + 1]);
    let mut words = Vec::new();
    for ((state, at), access) in states.zip(configurations).zip(accesses) {
        let (Some(at), Some(access)) = (at.filter(|it| !sinks[it.state.index()]), access) else {
            continue;
        };
        let Some(visits) = visits.get_mut(at.height() as usize).filter(|it| **it < MOST_VISITS)
        else {
            continue;
        };
        if !seen.insert((at.height(), at.state, at.signs())) {
            continue;
        }
        *visits += 1;
        for distances in distances.iter().filter(|it| it[state.index()].is_some()) {
            let (mut word, mut state) = (access.clone(), state);
            while let Some(symbol) = Symbol::all(machine.symbols()).find(|&symbol| {
                let after = distances[machine.next(state, symbol).index()];
                after.is_some() && after < distances[state.index()]
            }) {
                word.push(symbol);
                state = machine.next(state, symbol);
            }
            if let Some((&last, rest)) = word.split_last() {
                words.extend([rest.to_vec(), [&word[..], &[last]].concat(), word.clone()]);
            }
        }
    }
    let mut words = Vec::from_iter(words.into_iter().map(|word| (height(automaton, &word), word)));
    words.retain(|(height, word)| *height <= HIGHEST_COUNT && !word.is_empty());
    words.sort_unstable_by(|a, b| (a.0, a.1.len(), &a.1).cmp(&(b.0, b.1.len(), &b.1)));
    words.dedup();
    words
}
