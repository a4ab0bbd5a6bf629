//! What a black box's outputs are: probabilities or logits, and the same each time.

use autex_automata::{Alphabet, Symbol, Words};
use autex_neural::RawModel;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::OpenError;
use crate::check::{TOLERANCE, agree};

const PROBES: usize = 24;
const LONGEST_PROBE: usize = 12;

/// Whether rows of `width` outputs are probabilities: all from 0 to 1, and several adding up to 1.
///
/// This is the rule wherever a model's last layer cannot be seen. A single probability accepts
/// above 0.5, and any other single output above 0.
pub fn are_probabilities(outputs: &[f32], width: usize) -> bool {
    let adds_up = |row: &[f32]| width == 1 || (row.iter().sum::<f32>() - 1.0).abs() < 0.01;
    outputs.iter().all(|output| (0.0..=1.0).contains(output))
        && outputs.chunks(width.max(1)).all(adds_up)
}

/// The outputs for a few words. Fails if asking again gives others.
pub(crate) fn sample(model: &mut dyn RawModel, alphabet: &Alphabet) -> Result<Vec<f32>, OpenError> {
    let longest = model.longest_word().unwrap_or(usize::MAX).clamp(1, LONGEST_PROBE);
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut symbol = || Symbol::new(random.random_range(0..alphabet.len()));
    let word = |number: usize| Vec::from_iter((0..=number % longest).map(|_| symbol()));
    let words: Words = (0..PROBES).map(word).collect();

    let (first, second, width) = (model.run(&words)?, model.run(&words)?, model.width());
    for (word, (first, second)) in words.iter().zip(first.chunks(width).zip(second.chunks(width))) {
        if !agree(first, second, TOLERANCE) {
            let (word, answers) = (alphabet.format(word), [first.to_vec(), second.to_vec()]);
            return Err(OpenError::TwoAnswers { word, answers });
        }
    }
    Ok(first)
}
