//! Language models, with their states in view and without.

use autex_automata::{BlackBox, Class, ModelError, Symbol, Words};
use autex_models::{LanguageModel, Model, ModelOptions, RawModel, Scores};
use autex_neural::Network;
use autex_neural::weights::{Cell, Vocabulary, Weights};

use crate::random::{network, random_weights, random_words};

/// A network with its states out of view.
struct Closed(Network);

impl RawModel for Closed {
    fn symbols(&self) -> usize {
        self.0.symbols()
    }

    fn width(&self) -> usize {
        self.0.width()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.0.run(words)
    }

    fn steps(&self) -> u64 {
        self.0.steps()
    }
}

/// Its outputs are padding, the end, and three symbols.
fn language_weights() -> Weights {
    random_weights(Cell::Lstm, 3, 9, 5)
}

fn language(model: &mut dyn RawModel) -> LanguageModel<'_> {
    let outputs = Vocabulary::new(5, Some(0), Some(1));
    LanguageModel::new(model, &outputs, Scores::Logits).unwrap()
}

/// The probability of each symbol of `word` in its place, and of the end.
fn chances(word: &[Symbol]) -> Vec<f64> {
    let chance = |at: usize| {
        let logits = network(&language_weights()).run(&Words::from_iter([&word[..at]])).unwrap();
        let logits: Vec<f64> = logits.into_iter().map(f64::from).collect();
        let next = word.get(at).map_or(1, |symbol| symbol.index() + 2);
        logits[next].exp() / logits.iter().map(|logit| logit.exp()).sum::<f64>()
    };
    (0..=word.len()).map(chance).collect()
}

#[test]
fn a_language_model_weighs_and_accepts_by_its_symbols_chances() {
    let weights = language_weights();
    let words = random_words(3, 200, 6);
    let chances: Vec<_> = words.iter().map(chances).collect();
    let mut model = network(&weights);

    let found = language(&mut model).probability().answer(&words).unwrap();
    let logs = language(&mut model).log_probabilities(&words).unwrap();
    for ((found, log), chances) in found.iter().zip(logs).zip(&chances) {
        assert!((found / chances.iter().product::<f64>() - 1.0).abs() < 1e-5);
        assert_eq!(log.exp(), *found);
    }

    let mut least: Vec<f64> =
        chances.iter().map(|c| c.iter().copied().fold(1.0, f64::min)).collect();
    let expected = least.clone();
    least.sort_by(f64::total_cmp);
    let threshold = least[100] * 0.9999;
    let expected: Vec<_> = expected.iter().map(|&least| Class::from(least >= threshold)).collect();
    assert!(expected.contains(&0) && expected.contains(&1));
    assert_eq!(language(&mut model).acceptor(threshold).answer(&words), Ok(expected));
}

#[test]
fn a_language_model_answers_alike_with_its_states_in_view_or_not() {
    let weights = language_weights();
    let words = random_words(3, 100, 8);
    let prefixes: Words = words.iter().flat_map(|w| (1..=w.len()).map(|end| &w[..end])).collect();
    let (mut open, mut closed) = (network(&weights), Closed(network(&weights)));
    let answers = |model: &mut dyn RawModel| {
        let logs = language(model).log_probability().answer_prefixes(&words).unwrap();
        assert_eq!(language(model).log_probability().answer(&prefixes).unwrap(), logs);
        let classes = language(model).acceptor(0.13).answer_prefixes(&words).unwrap();
        assert_eq!(language(model).acceptor(0.13).answer(&prefixes).unwrap(), classes);
        (logs, classes, language(model).sample(50, 10, 7).unwrap())
    };
    assert_eq!(answers(&mut open), answers(&mut closed));
}

#[test]
fn rejected_words_share_one_state_and_cost_no_steps() {
    let mut model = network(&language_weights());
    let mut acceptor = language(&mut model).acceptor(0.99);
    let white = acceptor.white_box().unwrap();
    let mut states = white.start().repeat(2);
    for _ in 0..3 {
        white.step(&mut states, &[Symbol(0), Symbol(1)]).unwrap();
    }
    assert_eq!(states, [&[0.0; 18][..], &[1.0]].concat().repeat(2));
    assert_eq!(white.outputs(&states), Ok(vec![0, 0]));
    assert_eq!(acceptor.steps(), 0);
}

#[test]
fn samples_are_as_frequent_as_they_are_likely() {
    let mut model = network(&language_weights());
    let samples = language(&mut model).sample(20_000, 12, 0).unwrap();
    assert_eq!(samples.iter().map(<[_]>::len).max(), Some(12));
    for word in [&[][..], &[Symbol(0)], &[Symbol(2)], &[Symbol(1), Symbol(0)]] {
        // Padding is never drawn, so each step is scaled to what is left.
        let prefixes = (0..=word.len()).map(|end| &word[..end]).collect();
        let left = language(&mut model).next_probabilities(&prefixes).unwrap();
        let scale: f64 = left.chunks(4).map(|row| row.iter().sum::<f64>()).product();
        let expected = 20_000.0 * chances(word).iter().product::<f64>() / scale;
        let found = samples.iter().filter(|&sample| sample == word).count() as f64;
        assert!((found - expected).abs() < 4.0 * expected.sqrt(), "{found} for {expected}");
    }
}

#[test]
fn a_language_model_needs_an_output_for_each_symbol_and_the_end() {
    let mut options = ModelOptions::default();
    options.alphabet = Some("a".parse().unwrap());
    let rows = [[0.25, 0.75], [0.5, 0.5]];
    let mut model = Model::from_fn(move |word| rows[word.len().min(1)].to_vec(), &options).unwrap();
    for outputs in [Vocabulary::new(2, None, None), Vocabulary::new(3, None, Some(2))] {
        assert!(LanguageModel::new(model.raw(), &outputs, Scores::Logits).is_err());
    }
    let outputs = Vocabulary::new(2, None, Some(1));
    let language = LanguageModel::new(model.raw(), &outputs, Scores::Probabilities).unwrap();
    let found = language.probability().answer(&Words::from_iter([&[][..], &[Symbol(0)]])).unwrap();
    assert!((found[0] - 0.75).abs() < 1e-9 && (found[1] - 0.125).abs() < 1e-9);
}
