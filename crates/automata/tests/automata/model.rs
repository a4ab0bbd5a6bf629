//! What every model gets by default, and deadlines.

use std::time::Duration;

use autex_automata::{BlackBox, Deadline, ModelError, Symbol, Words};

use crate::assert_refused;

const HOUR: Duration = Duration::from_secs(3600);

/// Answers with each word's length, and notes the symbols in each batch.
struct Lengths(Vec<usize>);

impl BlackBox for Lengths {
    type Output = usize;

    fn answer(&mut self, words: &Words) -> Result<Vec<usize>, ModelError> {
        self.0.push(words.symbols().len());
        Ok(words.iter().map(<[_]>::len).collect())
    }
}

#[test]
fn the_prefixes_of_a_long_word_are_asked_in_bounded_batches() {
    let mut model = Lengths(Vec::new());
    let answers = model.answer_prefixes(&Words::from_iter([[Symbol(0); 2000]])).unwrap();
    assert!(answers.into_iter().eq(1..=2000));
    // 1,448 is the first length whose prefixes have 2²⁰ symbols.
    assert_eq!(model.0, [1448 * 1449 / 2, 2000 * 2001 / 2 - 1448 * 1449 / 2]);
    assert!(model.white_box().is_none());
}

#[test]
fn each_word_must_get_one_answer() {
    assert_eq!(ModelError::check_answers(2, 2), Ok(()));
    assert_refused(ModelError::check_answers(1, 2), "gave 1 answers to 2 words");
}

#[test]
fn a_deadline_only_comes_nearer() {
    let minutes = |deadline: Deadline| deadline.remaining().map(|left| left.as_secs().div_ceil(60));
    assert_eq!(minutes(Deadline::default().share(0.5)), None);
    assert_eq!(minutes(Deadline::after(HOUR).within(2 * HOUR)), Some(60));
    assert_eq!(minutes(Deadline::after(2 * HOUR).within(HOUR)), Some(60));
    assert_eq!(minutes(Deadline::after(HOUR).share(0.25)), Some(15));
    assert_eq!(Deadline::after(Duration::ZERO).check(), Err(ModelError::TimeLimit));
}

#[test]
fn an_interrupt_reaches_every_deadline_of_a_family() {
    let whole = Deadline::after(HOUR);
    assert_eq!(whole.check(), Ok(()));
    whole.share(0.5).interrupt();
    assert_eq!(whole.check(), Err(ModelError::Interrupted));
}
