//! The hidden states that a network passes through on a sample.

use std::cmp::Reverse;

use autex_automata::{BlackBox, Class, Deadline, ModelError, Symbol};
use half::bf16;

use super::projection::{DIRECTIONS, Network, StateProjection};
use crate::Teacher;
use crate::sample::{Sample, Step};

/// A point is a hidden state, and then its outlook: how much of the rest of its word has each class.
/// The mean of many outlooks tells apart states that the projection does not.
pub(super) const WIDTH: usize = DIRECTIONS + OUTLOOKS;
/// Further classes share these numbers.
const OUTLOOKS: usize = 4;
/// The mean number of symbols that an outlook looks ahead.
const HORIZON: f32 = 10.0;
/// The size of an outlook, beside hidden states with a variance of 1.
const OUTLOOK_SCALE: f32 = 1.3;
const WORDS_PER_BATCH: usize = 256;

pub(super) type Point = [bf16; WIDTH];

/// Words, with the state after each of their symbols.
pub struct Trajectories {
    pub(super) words: Vec<Vec<(Symbol, Point)>>,
}

impl Trajectories {
    /// Follows as many words of `sample` as fit in `bytes`.
    pub fn record(
        sample: &Sample,
        bytes: usize,
        teacher: &mut Teacher<'_, Class>,
    ) -> Result<Self, ModelError> {
        let mut room = bytes / size_of::<(Symbol, Point)>();
        let fits = |word: &&[Step]| room.checked_sub(word.len()).map(|left| room = left).is_some();
        let mut words: Vec<&[Step]> = sample.words().take_while(fits).collect();
        let mut trajectories = Self { words: Vec::with_capacity(words.len()) };
        let deadline = teacher.deadline().clone();
        let network = teacher.white_box().ok_or(ModelError::BlackBox)?;
        let projection = StateProjection::new(sample, network, &deadline)?;
        for batch in words.chunks_mut(WORDS_PER_BATCH) {
            // Words then end from the back, and those that go on stay together.
            batch.sort_by_key(|word| Reverse(word.len()));
            trajectories.follow(batch, &projection, network, &deadline)?;
        }
        Ok(trajectories)
    }

    fn follow(
        &mut self,
        batch: &[&[Step]],
        projection: &StateProjection,
        network: &mut Network<'_>,
        deadline: &Deadline,
    ) -> Result<(), ModelError> {
        let first = self.words.len();
        self.words.extend(batch.iter().map(|word| Vec::with_capacity(word.len())));
        let (size, mut states) = (network.start().len(), network.start().repeat(batch.len()));
        for at in 0..batch[0].len() {
            deadline.check()?;
            let symbols: Vec<Symbol> =
                batch.iter().map_while(|word| Some(word.get(at)?.symbol)).collect();
            states.truncate(symbols.len() * size);
            network.step(&mut states, &symbols)?;
            let views = projection.view(&states, size);
            let steps = symbols.into_iter().zip(views.as_slice().chunks(DIRECTIONS).map(point));
            self.words[first..].iter_mut().zip(steps).for_each(|(word, step)| word.push(step));
        }
        self.words[first..].iter_mut().zip(batch).for_each(|(word, steps)| look_ahead(word, steps));
        Ok(())
    }
}

fn point(view: &[f32]) -> Point {
    let mut point = [bf16::ZERO; WIDTH];
    point.iter_mut().zip(view).for_each(|(number, &value)| *number = bf16::from_f32(value));
    point
}

fn look_ahead(word: &mut [(Symbol, Point)], steps: &[Step]) {
    let (mut outlook, mut share) = ([0.0; OUTLOOKS], 1.0);
    for ((_, point), step) in word.iter_mut().zip(steps).rev() {
        outlook = outlook.map(|part| part * (1.0 - share));
        outlook[step.class.unwrap_or(0) as usize % OUTLOOKS] += share * OUTLOOK_SCALE;
        point[DIRECTIONS..].copy_from_slice(&outlook.map(bf16::from_f32));
        share = HORIZON.recip();
    }
}
