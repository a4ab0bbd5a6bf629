//! The searches that follow the model's own structure: its hidden states, and an automaton that is
//! learned from it.

use std::ops::ControlFlow;

use autex_automata::{BlackBox, Class, ModelError, Moore, State, Word, Words};
use autex_learners::{Counterexample, Learning, MooreLearner, Oracle, Stop, Teacher, Ttt};
use autex_oracles::Novelty;

use super::monitor::Monitor;

/// How many words on which a hypothesis differs from the specification are put to the model.
const SUSPECTS: usize = 64;

/// How many violations from the other searches are given to the learner.
const KNOWN_VIOLATIONS: usize = 16;

/// A longer violation would take the learner too many states to follow.
const LONGEST_KNOWN: usize = 30;

/// A novelty search: extends the words that lead a white box to its most unusual hidden states, and
/// records the mistakes among them.
pub(super) fn visit_novel_states(
    monitor: &mut Monitor<'_>,
    effort: usize,
) -> Result<(), ModelError> {
    // Under a limit on queries this search is skipped: each hidden state would cost one query, the
    // same as a whole word with all its prefixes.
    if !monitor.model.has_states() || monitor.queries_left().is_some() {
        return Ok(());
    }
    /// The search runs only once, so it may spend this many times the effort.
    const EFFORT_FACTOR: usize = 8;
    /// About how many steps it takes for each state and symbol.
    const STEPS_PER_TRANSITION: usize = 100;
    let outline = &monitor.specification.outline;
    let steps_per_state = STEPS_PER_TRANSITION * outline.symbols().max(1);
    let states = effort.saturating_mul(EFFORT_FACTOR) / steps_per_state;
    let deadline = monitor.deadline.clone();
    let found = {
        let mut classifier = monitor.model.classifier()?;
        let mut teacher = Teacher::new(classifier.as_mut(), deadline);
        Novelty::new(states.max(1)).counterexamples(outline, &mut teacher)?
    };

    // The outline may itself be wrong on deep words, so the monitor checks each against the
    // specification, and records those that are mistakes.
    let words = found.iter().map(|counterexample| &counterexample.word).collect();
    monitor.answer(&words)?;
    Ok(())
}

/// Learns an automaton from the model in about `effort` queries. Where that differs from the
/// specification, the model probably does too: each such word is a violation, or else a
/// counterexample for the learner. Weiss, Goldberg and Yahav (§7.9.1) read such words off by eye.
pub(super) fn test_difference(monitor: &mut Monitor<'_>, effort: usize) -> Result<(), ModelError> {
    let deadline = monitor.deadline.clone();
    let outline = &monitor.specification.outline;
    let short = monitor.findings().filter(|finding| finding.word.len() <= LONGEST_KNOWN);
    let known = shortest(short.map(|finding| finding.word.clone()), KNOWN_VIOLATIONS);
    let mut learner = Ttt::new(outline.symbols());
    let mut oracle = Difference { outline, known };

    // The learner asks through the monitor, which records each mistake that it comes across.
    let outcome = Learning::new()
        .deadline(deadline.clone())
        .observe(|round| {
            let has_effort_left = round.queries < effort as u64;
            if has_effort_left { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
        .run(&mut learner, &mut oracle, monitor);
    match outcome.stop {
        Stop::Failed(cause) => Err(ModelError::Failed(cause)),
        Stop::Budget => Err(ModelError::Budget),
        _ => deadline.check(),
    }
}

/// The oracle that tries the words on which a hypothesis differs from the specification.
struct Difference<'a> {
    outline: &'a Moore,
    /// Violations that are known already. As counterexamples, they make the learner add the states
    /// in which the model goes wrong.
    known: Vec<Word>,
}

impl Oracle<Moore> for Difference<'_> {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore,
        teacher: &mut Teacher<'_, Class>,
    ) -> Result<Vec<Counterexample<Class>>, ModelError> {
        // A product that is too large to build ends this search, and leaves the others.
        let Ok(differ) = hypothesis.product(self.outline, |ours, theirs| ours != theirs) else {
            return Ok(Vec::new());
        };
        let suspects = State::all(differ.states())
            .zip(differ.access_sequences())
            .filter_map(|(state, word)| word.filter(|_| differ.output(state)));
        let words: Words = shortest(suspects, SUSPECTS).iter().chain(&self.known).collect();
        let outputs = teacher.answer(&words)?;
        let wrong =
            words.iter().zip(outputs).filter(|&(word, class)| hypothesis.run(word) != class);
        Ok(wrong.map(|(word, output)| Counterexample { word: word.to_vec(), output }).collect())
    }
}

/// The first `count` of `words`, by length and then in the alphabet's order.
fn shortest(words: impl Iterator<Item = Word>, count: usize) -> Vec<Word> {
    let mut words = Vec::from_iter(words);
    words.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    words.truncate(count);
    words
}
