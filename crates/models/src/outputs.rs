//! What a model's outputs are: probabilities or logits, and the same each time.

use autex_automata::{Alphabet, Words};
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

/// The outputs for a few short words. Fails if asking again gives others. Under a limit of
/// `max_queries`, the words take about a twelfth of those.
pub(crate) fn sample(
    model: &mut dyn RawModel,
    alphabet: &Alphabet,
    max_queries: Option<u64>,
) -> Result<Vec<f32>, OpenError> {
    let share = |divisor: u64| max_queries.map_or(usize::MAX, |most| (most / divisor) as usize);
    let words = probes::short(alphabet.len(), model.longest_word());
    let words: Words = words.iter().rev().take(share(20).max(3)).rev().collect();
    let width = model.width();

    // Each word is asked again. A model that answers prefixes is asked about half of it instead,
    // and must give what it gave there before.
    let along = model.answers_prefixes();
    let rows = if along { model.run_prefixes(&words)? } else { model.run(&words)? };
    let mut rest = rows.as_slice();
    let mut last_rows = Vec::new();
    let mut again = Words::new();
    let mut expected = Vec::new();
    for word in words.iter() {
        let count = if along { word.len() } else { 1 };
        let own = rest.split_off(..count * width).unwrap_or_default();
        last_rows.extend(own.rchunks(width).take(1).flatten());
        if again.len() < share(32).max(1) {
            again.push(&word[..word.len() - count / 2]);
            expected.extend(own.rchunks(width).nth(count / 2));
        }
    }
    let second = model.run(&again)?;
    for (word, (first, second)) in again.iter().zip(expected.into_iter().zip(second.chunks(width)))
    {
        if distance(first, second) > TOLERANCE {
            let answers = [first.to_vec(), second.to_vec()];
            return Err(OpenError::TwoAnswers { word: alphabet.format(word), answers });
        }
    }
    Ok(last_rows)
}
