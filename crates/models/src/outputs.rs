//! What a model's outputs are: probabilities or logits, and the same each time.

use autex_automata::Alphabet;
use autex_neural::RawModel;

use crate::check::{TOLERANCE, distance};
use crate::{OpenError, probes};

/// Whether rows of `width` outputs are probabilities: all from 0 to 1, and several adding up to 1.
///
/// This is the rule wherever a model's last layer cannot be seen. A single probability accepts
/// above 0.5, and any other single output above 0.
pub fn are_probabilities(outputs: &[f32], width: usize) -> bool {
    let adds_up = |row: &[f32]| width == 1 || (row.iter().sum::<f32>() - 1.0).abs() < 0.01;
    outputs.iter().all(|output| (0.0..=1.0).contains(output))
        && outputs.chunks(width.max(1)).all(adds_up)
}

/// Whether `outputs` may be those of a network that was fitted to 0 and 1 without a sigmoid. Such
/// a network overshoots a little, but not by the whole distance between its targets.
pub(crate) fn may_lie_from_zero_to_one(outputs: &[f32]) -> bool {
    outputs.iter().all(|&output| -1.0 < output && output < 2.0)
}

/// The outputs for a few short words. Fails if asking again gives others.
pub(crate) fn sample(model: &mut dyn RawModel, alphabet: &Alphabet) -> Result<Vec<f32>, OpenError> {
    let words = probes::short(alphabet.len(), model.longest_word());
    let first = model.run(&words)?;
    let second = model.run(&words)?;
    let pairs = first.chunks(model.width()).zip(second.chunks(model.width()));
    for (word, (first, second)) in words.iter().zip(pairs) {
        if distance(first, second) > TOLERANCE {
            let answers = [first.to_vec(), second.to_vec()];
            return Err(OpenError::TwoAnswers { word: alphabet.format(word), answers });
        }
    }
    Ok(first)
}
