//! Repeats short words for as long as the state keeps moving, to find slow drift.

use autex_automata::{Deadline, Symbol, Word};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::partition::Partition;
use super::samples::{Batch, Halt, Origin, Samples};

/// Run `k` is given up after 2^(6 + k) symbols, so that some are quick and some are patient.
const RUNS: usize = 16;

const LONGEST_CYCLE: usize = 12;

pub(super) struct Pumps {
    random: Pcg64Mcg,
    batch: Batch,
    origins: Vec<Origin>,
    /// Each run's state after the last power of two of cycles, for Brent's test of repetition.
    marks: Vec<f32>,
}

impl Pumps {
    pub(super) fn new(seed: u64, samples: &Samples<'_>) -> Self {
        let batch = samples.batch([0; RUNS]);
        let pump = |run| vec![Symbol::new(run % samples.claim.machine().symbols())];
        let origins =
            (0..RUNS).map(|run| Origin { parent: 0, piece: pump(run), length: 0 }).collect();
        Self { random: Pcg64Mcg::seed_from_u64(seed), marks: batch.hidden.clone(), batch, origins }
    }

    /// Reads about `steps` symbols. The states along the way are offered to `partition`, which
    /// tries what can follow them.
    pub(super) fn run(
        &mut self,
        samples: &mut Samples<'_>,
        partition: &mut Partition,
        steps: u64,
        deadline: &Deadline,
    ) -> Result<(), Halt> {
        let (size, mut symbols) = (samples.size, [Symbol(0); RUNS]);
        for _ in 0..steps / RUNS as u64 {
            deadline.check()?;
            for (symbol, origin) in symbols.iter_mut().zip(&mut self.origins) {
                *symbol = origin.piece[origin.length % origin.piece.len()];
                origin.length += 1;
            }
            samples.step(&mut self.batch, &symbols, |run| self.origins[run].clone())?;
            for run in 0..RUNS {
                let (origin, numbers) = (&self.origins[run], run * size..(run + 1) * size);
                if !origin.length.is_multiple_of(origin.piece.len()) {
                    continue;
                }
                let (hidden, mark) =
                    (&self.batch.hidden[numbers.clone()], &mut self.marks[numbers]);
                let is_over = hidden == mark || origin.length >> (6 + run) > 0;
                if is_over || (origin.length / origin.piece.len()).is_power_of_two() {
                    mark.copy_from_slice(hidden);
                    partition.offer(samples, (self.batch.states[run], hidden), || origin.clone());
                }
                if is_over {
                    self.restart(run, samples, &partition.suspects);
                }
            }
        }
        Ok(())
    }

    fn restart(&mut self, run: usize, samples: &Samples<'_>, suspects: &[Word]) {
        let (random, symbols) = (&mut self.random, samples.claim.machine().symbols());
        let longest = random.random_range(1..=LONGEST_CYCLE);
        let length = random.random_range(1..=longest);
        let piece = match suspects.choose(random).filter(|_| random.random()) {
            Some(word) => word[word.len().saturating_sub(length)..].to_vec(),
            None => (0..length).map(|_| Symbol::new(random.random_range(0..symbols))).collect(),
        };
        // Early samples have short words.
        let latest = random.random_range(0..samples.len());
        let parent = random.random_range(0..=latest);
        let numbers = run * samples.size..(run + 1) * samples.size;
        self.batch.hidden[numbers.clone()].copy_from_slice(samples.hidden(parent));
        self.marks[numbers].copy_from_slice(samples.hidden(parent));
        self.batch.states[run] = samples.state(parent);
        self.origins[run] = Origin { parent, piece, length: 0 };
    }
}
