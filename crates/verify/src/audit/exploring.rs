//! The searches that follow the model's own structure: its hidden states, and an automaton that is
//! learned from it.

use std::ops::ControlFlow;

use autex_automata::{BlackBox, Class, Deadline, ModelError, Moore, State, Word, Words};
use autex_learners::{Counterexample, Learning, MooreLearner, Oracle, Stop, Teacher, Ttt};
use autex_oracles::Novelty;

use super::monitor::Monitor;

/// How many words of the difference are tried for each hypothesis, and how many known violations.
const SUSPECTS: usize = 64;
const KNOWN_VIOLATIONS: usize = 16;

/// A longer violation would take the learner too many states to follow.
const LONGEST_KNOWN: usize = 30;

/// Steps a white box on from its most unusual hidden states, and records the mistakes there.
pub(super) fn visit_novel_states(
    monitor: &mut Monitor<'_>,
    effort: usize,
    deadline: &Deadline,
) -> Result<(), ModelError> {
    if !monitor.model.has_states() {
        return Ok(());
    }
    // The oracle takes about 100 steps for each state and symbol, so this costs 8 times the effort.
    let outline = &monitor.specification.outline;
    let states = effort.saturating_mul(8) / (100 * outline.symbols().max(1));
    let found = {
        let mut classifier = monitor.model.classifier()?;
        let mut teacher = Teacher::new(classifier.as_mut(), deadline.clone());
        Novelty::new(states.max(1)).counterexamples(outline, &mut teacher)?
    };
    monitor.answer(&found.iter().map(|counterexample| &counterexample.word).collect()).map(drop)
}

/// Learns an automaton from the model in about `effort` queries. Where that differs from the
/// specification, the model probably does too: each such word is a violation, or else a
/// counterexample for the learner. Weiss, Goldberg and Yahav (§7.9.1) read such words off by eye.
pub(super) fn test_difference(
    monitor: &mut Monitor<'_>,
    effort: usize,
    deadline: &Deadline,
) -> Result<(), ModelError> {
    let outline = &monitor.specification.outline;
    let short = monitor.findings().filter(|finding| finding.word.len() <= LONGEST_KNOWN);
    let known = shortest(short.map(|finding| finding.word.clone()), KNOWN_VIOLATIONS);
    let outcome = Learning::new()
        .deadline(deadline.clone())
        .observe(|round| match round.queries < effort as u64 {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        })
        .run(&mut Ttt::new(outline.symbols()), &mut Difference { outline, known }, monitor);
    match outcome.stop {
        Stop::Failed(cause) => Err(ModelError::Failed(cause)),
        _ => deadline.check(),
    }
}

/// The oracle that tries the words on which a hypothesis differs from the specification.
struct Difference<'a> {
    outline: &'a Moore,
    /// Violations that are known already. The hypothesis grows its faulty states around them.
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

fn shortest(words: impl Iterator<Item = Word>, count: usize) -> Vec<Word> {
    let mut words = Vec::from_iter(words);
    words.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    words.truncate(count);
    words
}
