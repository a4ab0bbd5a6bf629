//! Whether a verdict would also stand in another runtime's arithmetic.

use autex_automata::{Class, ModelError, Symbol, WhiteBox, WordModel};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// The relative error put into each step: about thirty times that of rounding.
const NOISE: f32 = 4e-6;

/// How often a word is run with noise.
const REPLICAS: usize = 3;

/// For each word, whether it keeps its class when every step is a little off. A drifting network
/// can amplify rounding until it decides the verdict.
pub(crate) fn steady(
    model: &mut dyn WordModel,
    words: &[(&[Symbol], Class)],
) -> Result<Vec<bool>, ModelError> {
    let mut steady = model.are_clear(&words.iter().map(|(word, _)| word).collect())?;
    ModelError::check_answers(steady.len(), words.len())?;
    if let Some(network) = model.classifier()?.white_box().filter(|network| !network.is_opaque()) {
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
