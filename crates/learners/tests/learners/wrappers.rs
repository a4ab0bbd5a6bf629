//! The cache and the teacher, which stand between a learner and its model.

use std::time::Duration;

use autex_learners::automata::{WhiteBox, Words};
use autex_learners::{BlackBox, Cache, Deadline, ModelError, Symbol, Teacher};

/// Answers with each word's length, has a state to show, and keeps the deadline that it is given.
#[derive(Default)]
struct Lengths(Deadline);

impl BlackBox for Lengths {
    type Output = usize;

    fn answer(&mut self, words: &Words) -> Result<Vec<usize>, ModelError> {
        Ok(words.iter().map(<[_]>::len).collect())
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.0 = deadline.clone();
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = usize>> {
        Some(self)
    }
}

impl WhiteBox for Lengths {
    fn start(&self) -> &[f32] {
        &[0.0]
    }

    fn step(&mut self, states: &mut [f32], _: &[Symbol]) -> Result<(), ModelError> {
        states.iter_mut().for_each(|length| *length += 1.0);
        Ok(())
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<usize>, ModelError> {
        Ok(states.iter().map(|&length| length as usize).collect())
    }
}

fn words() -> Words {
    Words::from_iter([&[Symbol(0)][..], &[], &[Symbol(0)], &[Symbol(1); 3]])
}

#[test]
fn a_cache_asks_once_and_a_full_one_still_answers() {
    for (bytes, queries, symbols) in [(1 << 20, 3, 4), (0, 6, 8)] {
        let mut model = Lengths::default();
        let mut cache = Cache::new(&mut model).memory(bytes);
        for _ in 0..2 {
            assert_eq!(cache.answer(&words()).unwrap(), [1, 0, 1, 3]);
        }
        assert_eq!((cache.queries(), cache.symbols()), (queries, symbols));
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_cache_counts_64_bytes_for_a_word_and_4_for_a_symbol() {
    let words = Words::from_iter(Symbol::all(100).map(|symbol| [symbol; 9]));
    let mut model = Lengths::default();
    let mut cache = Cache::new(&mut model).memory(6000);
    for _ in 0..2 {
        cache.answer(&words).unwrap();
    }
    assert_eq!(cache.queries(), 100 + 40);
}

#[test]
fn a_teacher_counts_words_and_prefixes() {
    let mut model = Lengths::default();
    let mut cache = Cache::new(&mut model);
    let mut teacher = Teacher::new(&mut cache, Deadline::default());
    teacher.answer(&words()).unwrap();
    assert_eq!((teacher.queries(), teacher.symbols()), (4, 5));
    assert_eq!(teacher.answer_prefixes(&words()).unwrap(), [1, 1, 1, 2, 3]);
    assert_eq!((teacher.queries(), teacher.symbols()), (9, 10));
}

#[test]
fn states_and_deadlines_pass_through_both() {
    let mut model = Lengths::default();
    let mut cache = Cache::new(&mut model);
    let mut teacher = Teacher::new(&mut cache, Deadline::default());
    assert_eq!(teacher.white_box().unwrap().start(), [0.0]);
    teacher.set_deadline(&Deadline::after(Duration::ZERO));
    assert_eq!(teacher.deadline().check(), Err(ModelError::TimeLimit));
    assert_eq!(teacher.answer(&words()), Err(ModelError::TimeLimit));
    assert_eq!(model.0.check(), Err(ModelError::TimeLimit));
}
