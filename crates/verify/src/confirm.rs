//! Whether a verdict would also stand in another runtime's arithmetic.

use autex_automata::{BlackBox, Class, ModelError, Symbol, WhiteBox, Words};
use autex_models::{Model, Task};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Outputs this close to a tie could fall the other way.
const MARGIN: f32 = 1e-3;

/// The relative error put into each step: about thirty times that of rounding.
const NOISE: f32 = 4e-6;

/// How often a word is run with noise.
const REPLICAS: usize = 3;

/// For each word, whether one output wins by a margin.
pub(crate) fn clear(model: &mut Model, words: &Words) -> Result<Vec<bool>, ModelError> {
    if model.task() == Task::LanguageModel {
        let (top_k, threshold) = (model.top_k(), model.threshold().unwrap_or(0.0));
        let mut verdicts_at = |shift: f32| {
            let language = model.language_model()?;
            match top_k {
                Some(k) => language.top_k_acceptor(k, -shift).answer(words),
                None => language.acceptor(threshold * f64::from(1.0 + shift)).answer(words),
            }
        };
        let (lenient, strict) = (verdicts_at(-MARGIN)?, verdicts_at(MARGIN)?);
        return Ok(lenient.into_iter().zip(strict).map(|(a, b)| a == b).collect());
    }
    let threshold = model.threshold().unwrap_or(0.0) as f32;
    let is_clear = |outputs: &[f32]| {
        let mut rivals = outputs.to_vec();
        rivals.extend((outputs.len() == 1).then_some(threshold));
        rivals.sort_by(|a, b| b.total_cmp(a));
        matches!(rivals[..], [first, second, ..] if first - second > MARGIN * first.abs().max(1.0))
    };
    // A black box may give verdicts as 0 and 1, which no rounding moves.
    let is_exact = |outputs: &[f32]| outputs.iter().all(|output| output.fract() == 0.0);
    let rows = model.outputs(words)?;
    let rows = rows.chunks(model.width().max(1));
    Ok(rows.map(|row| is_clear(row) || (!model.has_states() && is_exact(row))).collect())
}

/// For each word, whether it keeps its class when every step is a little off. A drifting network
/// can amplify rounding until it decides the verdict.
pub(crate) fn steady(
    model: &mut Model,
    words: &[(&[Symbol], Class)],
) -> Result<Vec<bool>, ModelError> {
    let mut steady = clear(model, &words.iter().map(|(word, _)| word).collect())?;
    if let Some(network) = model.classifier()?.white_box() {
        let mut order: Vec<usize> = (0..words.len()).flat_map(|at| [at; REPLICAS]).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(words[at].0.len()));
        let replicas: Vec<&[Symbol]> = order.iter().map(|&at| words[at].0).collect();
        for (at, class) in order.into_iter().zip(noisy_classes(network, &replicas)?) {
            steady[at] &= class == words[at].1;
        }
    }
    Ok(steady)
}

/// `words` come longest first, so those that go on are always the first.
fn noisy_classes(
    network: &mut dyn WhiteBox<Output = Class>,
    words: &[&[Symbol]],
) -> Result<Vec<Class>, ModelError> {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let (size, mut states) = (network.start().len(), network.start().repeat(words.len()));
    for position in 0..words.first().map_or(0, |word| word.len()) {
        let symbols: Vec<Symbol> =
            words.iter().map_while(|word| word.get(position)).copied().collect();
        let states = &mut states[..symbols.len() * size];
        network.step(states, &symbols)?;
        for value in states {
            *value *= 1.0 + NOISE * (2.0 * random.random::<f32>() - 1.0);
        }
    }
    network.outputs(&states)
}
