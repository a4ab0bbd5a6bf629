//! The counterexamples and hypotheses of one extraction, and what the tables want of them.

use anyhow::Result;
use autex::{Automaton, FileFormat, Machine};
use autex_automata::{BlackBox, Dfa, State, Symbol, Word, Words};
use serde_json::{Value, json};

use super::subject::Subject;
use crate::jobs::{Figures, figures};

/// How many counterexamples are listed.
const LISTED: usize = 24;
/// The most states of an automaton that is stored to be drawn.
const LARGEST_DRAWN: usize = 50;

/// One hypothesis.
pub(super) struct Step {
    /// The word that led to it.
    pub(super) counterexample: Option<Word>,
    /// The time since the extraction began, if known.
    pub(super) seconds: Option<f64>,
    /// The work since then, if it is counted.
    pub(super) work: Option<f64>,
    pub(super) states: usize,
    /// The hypothesis itself, unless it is too large to keep.
    pub(super) dfa: Option<Dfa>,
}

pub(super) fn figures_of(steps: &[Step], result: &Dfa, subject: &Subject<'_>) -> Result<Figures> {
    let (steps_with_words, words): (Vec<_>, Words) =
        steps.iter().filter_map(|step| Some((step, step.counterexample.as_ref()?))).unzip();
    let mut figures = figures!({
        "counterexamples": words.len(),
        "longest_counterexample": words.iter().map(<[_]>::len).max().unwrap_or(0),
    });
    if subject.is_small_and_regular() {
        return Ok(figures);
    }

    let classes = subject.model()?.classifier()?.answer(&words)?;
    let is_adversarial = |&at: &usize| (classes[at] == 1) != subject.definition.accepts(&words[at]);
    let adversarial: Vec<usize> = (0..words.len()).filter(is_adversarial).collect();
    let entry = |at: usize| {
        json!({
            "word": subject.definition.alphabet().format(&words[at]),
            "network_accepts": classes[at] == 1,
            "is_adversarial": is_adversarial(&at),
            "states": steps_with_words[at].states,
            "seconds": steps_with_words[at].seconds,
        })
    };
    figures.extend(figures!({
        "first_counterexample": words.iter().next().map(<[_]>::len),
        "adversarial": adversarial.len(),
        "first_adversarial": adversarial.first().map(|&at| entry(at)),
        "listed": Value::from_iter((0..words.len().min(LISTED)).map(entry)),
    }));

    if let Some(nesting) = subject.definition.nesting() {
        let mut hypotheses: Vec<&Dfa> = steps.iter().flat_map(|step| &step.dfa).collect();
        if hypotheses.last() != Some(&result) {
            hypotheses.push(result);
        }
        let depths: Vec<usize> = hypotheses.iter().map(|dfa| nesting.right_to_depth(dfa)).collect();
        let kept = steps.iter().filter(|step| step.dfa.is_some());
        let mut gains: Vec<(f64, usize)> = Vec::new();
        for (work, &depth) in kept.filter_map(|step| step.work).zip(&depths) {
            if gains.last().is_none_or(|&(_, deepest)| depth > deepest) {
                gains.push((work, depth));
            }
        }
        figures.extend(figures!({
            "depth_by_work": gains,
            "depth": depths.iter().max(),
            "last_depth": depths.last(),
            "deepest_nest": hypotheses.iter().map(|dfa| nesting.deepest_nest(dfa)).max(),
            "drawn": drawn(&hypotheses, &depths, subject)?,
            "shown_mistake": shown_mistake(result, subject)?,
        }));
    }
    Ok(figures)
}

/// §8.1.2 reads a word off the hypothesis that the network accepts, though the language does not.
fn shown_mistake(dfa: &Dfa, subject: &Subject<'_>) -> Result<Option<String>> {
    let mut words = accepted_through_each_transition(dfa);
    words.retain(|word| !subject.definition.accepts(word));
    words.sort_by_key(Vec::len);
    let words: Words = words.iter().collect();
    let classes = subject.model()?.classifier()?.answer(&words)?;
    let first = classes.iter().position(|&class| class == 1);
    Ok(first.map(|at| subject.definition.alphabet().format(&words[at])))
}

/// For each transition, a shortest accepted word that takes it, if there is one.
fn accepted_through_each_transition(dfa: &Dfa) -> Vec<Word> {
    let distances = dfa.distances_to(|state| dfa.output(state));
    let distance = |state: State| distances[state.index()];
    let complete = |mut word: Word, mut state: State| {
        while let Some(closer) = distance(state)?.checked_sub(1) {
            let mut symbols = Symbol::all(dfa.symbols());
            let symbol = symbols.find(|&it| distance(dfa.next(state, it)) == Some(closer))?;
            word.push(symbol);
            state = dfa.next(state, symbol);
        }
        Some(word)
    };
    let mut words = Vec::new();
    for (state, access) in State::all(dfa.states()).zip(dfa.access_sequences()) {
        words.extend(Symbol::all(dfa.symbols()).filter_map(|symbol| {
            complete([access.as_deref()?, &[symbol]].concat(), dfa.next(state, symbol))
        }));
    }
    words
}

/// As in Figures 1 to 6: the first hypotheses that are right to depths 1, 2 and 4, and the last one
/// that is small enough to draw.
fn drawn(hypotheses: &[&Dfa], depths: &[usize], subject: &Subject<'_>) -> Result<Vec<Value>> {
    let small = || (0..hypotheses.len()).filter(|&at| hypotheses[at].states() <= LARGEST_DRAWN);
    let firsts = [1, 2, 4].map(|depth| small().find(|&at| depths[at] >= depth));
    let mut chosen: Vec<usize> =
        firsts.into_iter().chain([small().next_back()]).flatten().collect();
    chosen.dedup_by_key(|at| hypotheses[*at]);
    let store = |at: usize| {
        let machine = Machine::Dfa(hypotheses[at].minimise());
        let automaton = Automaton::new(subject.definition.alphabet().clone(), machine)?;
        let automaton: Value = serde_json::from_str(&automaton.to_text(FileFormat::Json)?)?;
        Ok(json!({ "number": at + 1, "depth": depths[at], "automaton": automaton }))
    };
    chosen.into_iter().map(store).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_transition_is_taken_by_a_shortest_accepted_word() {
        let dfa = Dfa::random(6, 2, 1).unwrap();
        let takes = |word: &[Symbol], state: State, symbol: Symbol| {
            let leaves = |at: usize| dfa.walk(State::START, &word[..at]) == state;
            dfa.accepts(word) && (0..word.len()).any(|at| leaves(at) && word[at] == symbol)
        };
        // Five symbols reach any state, and five more an accepting one.
        let mut all = vec![Word::new()];
        for at in 0..(1 << 11) - 1 {
            let longer = Symbol::all(2).map(|symbol| [&all[at][..], &[symbol]].concat());
            all.extend(Vec::from_iter(longer));
        }
        let ours = accepted_through_each_transition(&dfa);
        assert!(!ours.is_empty());
        for state in State::all(6) {
            for symbol in Symbol::all(2) {
                let shortest = |words: &[Word]| {
                    words.iter().filter(|word| takes(word, state, symbol)).map(Vec::len).min()
                };
                assert_eq!(shortest(&ours), shortest(&all));
            }
        }
    }
}
