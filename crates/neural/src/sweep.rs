//! Steps many words side by side, one position at a time, and keeps none of their states.

use std::cmp::Reverse;

use autex_automata::{ModelError, Symbol, Words};

use crate::Stepper;

/// How many words to step together: enough for every thread, in a few megabytes of states.
pub(crate) fn words_per_sweep(stepper: &dyn Stepper) -> usize {
    ((1 << 20) / stepper.start().len().max(1)).clamp(256, 4096)
}

/// Steps each of `states` through its word, and shows `visit` the states that read each position.
/// The words come longest first, so those states are always the first.
pub(crate) fn sweep(
    stepper: &mut dyn Stepper,
    states: &mut [f32],
    words: &[&[Symbol]],
    mut visit: impl FnMut(&mut dyn Stepper, usize, &[f32]) -> Result<(), ModelError>,
) -> Result<(), ModelError> {
    let size = stepper.start().len();
    let mut symbols = Vec::with_capacity(words.len());
    for position in 0..words.first().map_or(0, |word| word.len()) {
        symbols.clear();
        symbols.extend(words.iter().map_while(|word| word.get(position)));
        let states = &mut states[..symbols.len() * size];
        stepper.step(states, &symbols)?;
        visit(stepper, position, states)?;
    }
    Ok(())
}

/// The `width` outputs of each non-empty prefix of each word, at the price of the words alone.
pub fn step_prefixes(
    stepper: &mut dyn Stepper,
    words: &Words,
    width: usize,
) -> Result<Vec<f32>, ModelError> {
    let mut end = 0;
    let place = |word: &[Symbol]| {
        end += word.len();
        end - word.len()..end
    };
    let mut spans: Vec<_> = words.iter().map(place).collect();
    spans.sort_by_key(|span| Reverse(span.len()));

    let mut outputs = vec![0.0; words.symbols().len() * width];
    for spans in spans.chunks(words_per_sweep(stepper)) {
        let batch: Vec<_> = spans.iter().map(|span| &words.symbols()[span.clone()]).collect();
        let mut states = stepper.start().repeat(batch.len());
        sweep(stepper, &mut states, &batch, |stepper, position, states| {
            for (row, span) in stepper.outputs(states)?.chunks_exact(width).zip(spans) {
                outputs[(span.start + position) * width..][..width].copy_from_slice(row);
            }
            Ok(())
        })?;
    }
    Ok(outputs)
}
