//! Steps many words side by side, one position at a time, and keeps none of their states.

use std::ops::Range;

use autex_automata::{ModelError, Symbol, Words};

use crate::Stepper;

/// How many words to step together: enough for every thread, in a few megabytes of states.
pub(crate) fn words_per_sweep(stepper: &dyn Stepper) -> usize {
    ((1 << 20) / stepper.start().len().max(1)).clamp(256, 4096)
}

/// Steps each of `states` through its word. The words come longest first, so the states that read a
/// position are always the first.
pub(crate) fn sweep(
    stepper: &mut dyn Stepper,
    states: &mut [f32],
    words: &[&[Symbol]],
) -> Result<(), ModelError> {
    let size = stepper.start().len();
    let mut symbols = Vec::with_capacity(words.len());
    for position in 0..words.first().map_or(0, |word| word.len()) {
        symbols.clear();
        symbols.extend(words.iter().map_while(|word| word.get(position)));
        stepper.step(&mut states[..symbols.len() * size], &symbols)?;
    }
    Ok(())
}

/// A word that is being read.
struct Reader {
    /// Where its unread symbols lie among those of all words.
    rest: Range<usize>,
    /// Which of the present states it is in.
    state: usize,
}

/// The `width` outputs of each non-empty prefix of each word. A prefix that words share is computed
/// once, which among many short words over few symbols saves most steps.
pub fn step_prefixes(
    stepper: &mut dyn Stepper,
    words: &Words,
    width: usize,
) -> Result<Vec<f32>, ModelError> {
    let size = stepper.start().len();
    let mut outputs = vec![0.0; words.symbols().len() * width];
    let mut parents = Vec::new();
    let mut symbols = Vec::new();
    let mut gathered = Vec::new();
    for spans in by_beginning(words).chunks(words_per_sweep(stepper)) {
        let unread = spans.iter().filter(|span| !span.is_empty());
        let mut readers =
            Vec::from_iter(unread.map(|span| Reader { rest: span.clone(), state: 0 }));
        let mut states = stepper.start().to_vec();
        while !readers.is_empty() {
            // Neighbours that read one symbol from one state go on together.
            parents.clear();
            symbols.clear();
            for reader in &mut readers {
                let symbol = words.symbols()[reader.rest.start];
                if (parents.last(), symbols.last()) != (Some(&reader.state), Some(&symbol)) {
                    parents.push(reader.state);
                    symbols.push(symbol);
                }
                reader.state = parents.len() - 1;
            }
            if !parents.iter().copied().eq(0..parents.len()) {
                gathered.clear();
                for &parent in &parents {
                    gathered.extend_from_slice(&states[parent * size..][..size]);
                }
                std::mem::swap(&mut states, &mut gathered);
            }
            states.truncate(parents.len() * size);

            stepper.step(&mut states, &symbols)?;
            let rows = stepper.outputs(&states)?;
            readers.retain_mut(|reader| {
                let row = &rows[reader.state * width..][..width];
                outputs[reader.rest.start * width..][..width].copy_from_slice(row);
                reader.rest.start += 1;
                !reader.rest.is_empty()
            });
        }
    }
    Ok(outputs)
}

/// Where each of `words` lies among their symbols, in an order that brings like beginnings together.
fn by_beginning(words: &Words) -> Vec<Range<usize>> {
    // A word's first symbols make one number, which sorts far faster than the words do.
    let highest = words.symbols().iter().map(|symbol| symbol.0).max().unwrap_or(0);
    let bits = highest.max(1).ilog2() + 1;
    let places = (u64::BITS / bits) as usize;
    let mut end = 0;
    let keyed = |word: &[Symbol]| {
        end += word.len();
        let digit = |place: usize| word.get(place).map_or(0, |symbol| u64::from(symbol.0));
        ((0..places).fold(0, |key: u64, place| key << bits | digit(place)), end - word.len()..end)
    };
    let mut spans = Vec::from_iter(words.iter().map(keyed));
    spans.sort_by_key(|&(key, _)| key);
    spans.into_iter().map(|(_, span)| span).collect()
}
