//! The hidden states that a network passes through on a sample.

use std::cmp::Reverse;

use autex_automata::{BlackBox, Class, ModelError, Symbol};
use autex_learners::Teacher;
use half::bf16;

use crate::extract::finite::sample::{Sample, Step};

/// Wider states are folded to this width, by sums that keep distances about as they are.
pub(super) const WIDTH: usize = 64;
const WORDS_PER_BATCH: usize = 256;

pub(super) type Point = [bf16; WIDTH];

/// Words, with the state after each of their symbols.
pub(in crate::extract::finite) struct Trail {
    pub(super) words: Vec<Vec<(Symbol, Point)>>,
}

impl Trail {
    /// Follows as many words of `sample` as fit in `bytes`.
    pub(in crate::extract::finite) fn record(
        sample: &Sample,
        bytes: usize,
        teacher: &mut Teacher<'_, Class>,
    ) -> Result<Self, ModelError> {
        let mut room = bytes / size_of::<(Symbol, Point)>();
        let fits = |word: &&[Step]| room.checked_sub(word.len()).map(|left| room = left).is_some();
        let mut words: Vec<&[Step]> = sample.words().take_while(fits).collect();
        let mut trail = Self { words: Vec::with_capacity(words.len()) };
        for batch in words.chunks_mut(WORDS_PER_BATCH) {
            // Words then end from the back, and those that go on stay together.
            batch.sort_by_key(|word| Reverse(word.len()));
            trail.follow(batch, teacher)?;
        }
        Ok(trail)
    }

    fn follow(
        &mut self,
        batch: &[&[Step]],
        teacher: &mut Teacher<'_, Class>,
    ) -> Result<(), ModelError> {
        let (first, deadline) = (self.words.len(), teacher.deadline().clone());
        self.words.extend(batch.iter().map(|word| Vec::with_capacity(word.len())));
        let model = teacher.white_box().ok_or(ModelError::BlackBox)?;
        let (size, mut states) = (model.start().len(), model.start().repeat(batch.len()));
        for at in 0..batch[0].len() {
            deadline.check()?;
            let symbols: Vec<Symbol> =
                batch.iter().map_while(|word| Some(word.get(at)?.symbol)).collect();
            states.truncate(symbols.len() * size);
            model.step(&mut states, &symbols)?;
            let steps = symbols.into_iter().zip(states.chunks(size.max(1)).map(fold));
            self.words[first..].iter_mut().zip(steps).for_each(|(word, step)| word.push(step));
        }
        Ok(())
    }
}

fn fold(state: &[f32]) -> Point {
    let mut sums = [0.0; WIDTH];
    for part in state.chunks(WIDTH) {
        sums.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
    }
    sums.map(bf16::from_f32)
}
