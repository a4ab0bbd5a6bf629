//! Search through an extracted automaton: where it differs from the specification, the network
//! probably does too. Weiss, Goldberg and Yahav (§7.9.1) read such words off by eye.

use std::ops::ControlFlow;

use autex_automata::{BlackBox, Class, Deadline, ModelError, Moore, State, Word, Words};
use autex_learners::{Counterexample, Learning, MooreLearner, Oracle, Stop, Teacher, Ttt};

use super::trial::Trial;

/// The shortest known violations, around which the automaton grows its faulty states.
const KNOWN_VIOLATIONS: usize = 16;

/// A longer one takes the learner too many states to follow.
const LONGEST_KNOWN: usize = 30;

/// Words of the difference that are tried for each hypothesis.
const SUSPECTS: usize = 64;

/// Extracts an automaton from the model on trial in about `queries`, with the specification as the
/// oracle. Each word on which the two differ is either a violation or a counterexample.
pub(super) fn search(
    trial: &mut Trial<'_>,
    queries: u64,
    deadline: &Deadline,
) -> Result<(), ModelError> {
    let specification = &trial.target.outline;
    let known = shortest(
        trial.findings().map(|found| found.word.clone()).filter(|word| word.len() <= LONGEST_KNOWN),
        KNOWN_VIOLATIONS,
    );
    let outcome = Learning::new()
        .deadline(deadline.clone())
        .observe(|round| match round.queries < queries {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        })
        .run(&mut Ttt::new(specification.symbols()), &mut Suspects { specification, known }, trial);
    match outcome.stop {
        Stop::Failed(cause) => Err(ModelError::Failed(cause)),
        _ => deadline.check(),
    }
}

struct Suspects<'a> {
    specification: &'a Moore,
    known: Vec<Word>,
}

impl Oracle<Moore> for Suspects<'_> {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore,
        teacher: &mut Teacher<'_, Class>,
    ) -> Result<Vec<Counterexample<Class>>, ModelError> {
        let differ = hypothesis.product(self.specification, |ours, theirs| ours != theirs);
        let differ = differ.map_err(|error| ModelError::Failed(error.to_string()))?;
        let suspects = State::all(differ.states())
            .zip(differ.access_sequences())
            .filter_map(|(state, word)| word.filter(|_| differ.output(state)));
        let words: Words = shortest(suspects, SUSPECTS).iter().chain(&self.known).collect();
        let outputs = teacher.answer(&words)?;
        let wrong = words.iter().zip(outputs).filter(|&(word, is)| hypothesis.run(word) != is);
        Ok(wrong.map(|(word, output)| Counterexample { word: word.to_vec(), output }).collect())
    }
}

fn shortest(words: impl Iterator<Item = Word>, count: usize) -> Vec<Word> {
    let mut words: Vec<Word> = words.collect();
    words.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    words.truncate(count);
    words
}
