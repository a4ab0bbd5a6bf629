//! The hidden states that a network passes through on a sample.

use std::cmp::Reverse;

use autex_automata::{BlackBox, Class, Deadline, ModelError, Symbol};
use autex_words::{Sample, Trace};
use half::bf16;

use super::projection::{DIRECTIONS, Network, StateProjection};
use crate::Teacher;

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
        let fits = |trace: &Trace<'_>| {
            room.checked_sub(trace.word.len()).map(|left| room = left).is_some()
        };
        let mut words: Vec<Trace<'_>> = sample.traces().take_while(fits).collect();
        let mut trajectories = Self { words: Vec::with_capacity(words.len()) };
        let deadline = teacher.deadline().clone();
        let network = teacher.white_box().ok_or(ModelError::BlackBox)?;
        let projection = StateProjection::new(sample, network, &deadline)?;
        for batch in words.chunks_mut(WORDS_PER_BATCH) {
            // Words then end from the back, and those that go on stay together.
            batch.sort_by_key(|trace| Reverse(trace.word.len()));
            trajectories.follow(batch, &projection, network, &deadline)?;
        }
        Ok(trajectories)
    }

    fn follow(
        &mut self,
        batch: &[Trace<'_>],
        projection: &StateProjection,
        network: &mut Network<'_>,
        deadline: &Deadline,
    ) -> Result<(), ModelError> {
        let first = self.words.len();
        self.words.extend(batch.iter().map(|trace| Vec::with_capacity(trace.word.len())));
        let size = network.start().len();
        let mut states = network.start().repeat(batch.len());
        for at in 0..batch[0].word.len() {
            deadline.check()?;
            let symbols: Vec<Symbol> =
                batch.iter().map_while(|trace| trace.word.get(at).copied()).collect();
            states.truncate(symbols.len() * size);
            network.step(&mut states, &symbols)?;
            let views = projection.view(&states, size);
            let steps = symbols.into_iter().zip(views.as_slice().chunks(DIRECTIONS).map(point));
            self.words[first..].iter_mut().zip(steps).for_each(|(word, step)| word.push(step));
        }
        self.words[first..]
            .iter_mut()
            .zip(batch)
            .for_each(|(word, trace)| look_ahead(word, trace.labels));
        Ok(())
    }
}

fn point(view: &[f32]) -> Point {
    let mut point = [bf16::ZERO; WIDTH];
    point.iter_mut().zip(view).for_each(|(number, &value)| *number = bf16::from_f32(value));
    point
}

fn look_ahead(word: &mut [(Symbol, Point)], labels: &[Option<Class>]) {
    let mut outlook = [0.0; OUTLOOKS];
    let mut share = 1.0;
    for ((_, point), label) in word.iter_mut().rev().zip(labels.iter().rev()) {
        outlook = outlook.map(|part| part * (1.0 - share));
        outlook[label.unwrap_or(0) as usize % OUTLOOKS] += share * OUTLOOK_SCALE;
        point[DIRECTIONS..].copy_from_slice(&outlook.map(bf16::from_f32));
        share = HORIZON.recip();
    }
}
