//! An extraction's headline says no more than was seen, whatever its kind.

use std::time::Duration;

use autex::model::{Model, ModelOptions, Task};
use autex::{Automaton, ExtractError, ExtractOptions, Kind, Stop, extract};
use autex_automata::{ModelError, Symbol, Words};
use autex_neural::RawModel;
use autex_search::Closure;

use crate::command::{fixture, network};

/// No time limit ends these runs, so a slow machine changes no result.
fn options(kind: Kind) -> ExtractOptions {
    let mut options = ExtractOptions::default();
    options.kind = Some(kind);
    options.time = Duration::from_secs(600);
    options
}

#[test]
fn a_long_max_length_keeps_the_short_words() {
    let mut model = Model::open(network("tomita4-gru"), &ModelOptions::default()).unwrap();
    let mut options = options(Kind::Auto);
    options.max_length = 5000;
    let extraction = extract(&mut model, &options).unwrap();
    let target = Automaton::load(fixture("networks/tomita4-gru.target.dot")).unwrap();
    assert_eq!(extraction.automaton.difference(&target), Ok(None));
    assert!(extraction.measured_words >= 200, "{}", extraction.measured_on);
}

#[test]
fn every_kind_is_measured_on_short_words_and_long_ones() {
    let is_balanced = |word: &[Symbol]| {
        let step = |depth: u32, symbol: &Symbol| depth.checked_add_signed([1, -1][symbol.index()]);
        word.iter().try_fold(0, step) == Some(0)
    };
    let halves = |word: &[Symbol]| word.iter().fold(0.0, |sum, bit| (sum + f64::from(bit.0)) / 2.0);
    for kind in [Kind::Counter, Kind::Spa, Kind::Wfa] {
        let mut model = match kind {
            Kind::Wfa => Closure::regressor("01".parse().unwrap(), halves),
            _ => Closure::acceptor("()".parse().unwrap(), is_balanced),
        };
        let mut options = options(kind);
        options.max_length = 1200;
        let extraction = autex_search::extract(&mut model, &options).unwrap();
        let words_of = |lengths: std::ops::Range<usize>| -> usize {
            let points =
                extraction.by_length.iter().filter(|point| lengths.contains(&point.length));
            points.map(|point| point.words).sum()
        };
        assert!(words_of(1..21) >= 100 && words_of(301..1201) > 0, "{kind}");
        assert!(extraction.fidelity > 0.999, "{kind}");
    }
}

#[test]
fn repeats_and_prefixes_are_no_further_words() {
    let mut model = Closure::acceptor("ab".parse().unwrap(), |word| word.len() % 2 == 0);
    let mut options = options(Kind::Dfa);
    options.max_length = 3;
    // Hundreds of words are drawn, of the 14 that there are.
    options.config.finite.max_enumerated = 1;
    let extraction = autex_search::extract(&mut model, &options).unwrap();
    assert!((1..=14).contains(&extraction.measured_words), "{}", extraction.measured_on);
}

/// Reads at most 24 symbols, and fails on more. Its outputs depend on the last two.
struct Bounded {
    width: usize,
}

impl RawModel for Bounded {
    fn symbols(&self) -> usize {
        2
    }

    fn width(&self) -> usize {
        self.width
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        let mut outputs = Vec::new();
        for word in words.iter() {
            if word.len() > 24 {
                return Err(ModelError::Failed(format!("a word of {} symbols", word.len())));
            }
            let ones: u32 = word.iter().rev().take(2).map(|symbol| symbol.0).sum();
            outputs.extend(&[ones as f32 - 1.5, 0.0, -2.5][..self.width]);
        }
        Ok(outputs)
    }

    fn steps(&self) -> u64 {
        0
    }

    fn longest_word(&self) -> Option<usize> {
        Some(24)
    }
}

#[test]
fn no_search_sends_a_word_beyond_the_limit() {
    let classes = [Kind::Auto, Kind::Dfa, Kind::Counter, Kind::Spa];
    let runs = classes.map(|kind| (Task::Acceptor, 1, kind)).into_iter();
    let runs = runs.chain([(Task::Regressor, 1, Kind::Wfa), (Task::LanguageModel, 3, Kind::Wfa)]);
    for (task, width, kind) in runs {
        let mut settings = ModelOptions::default();
        settings.task = Some(task);
        let mut model = Model::from_raw(Bounded { width }, &settings).unwrap();
        let mut options = options(kind);
        options.max_length = 100;
        options.max_states = Some(6);
        let stop = extract(&mut model, &options).unwrap().stop;
        assert!(!matches!(stop, Stop::Failed(_)), "{task} as {kind}: {stop:?}");
    }
}

#[test]
fn a_window_leaves_a_language_models_probabilities_whole() {
    let windowed = |width: usize| {
        let mut settings = ModelOptions::default();
        settings.alphabet = "01".parse().ok();
        settings.task = Some(Task::LanguageModel);
        settings.window = Some(4);
        Model::from_raw(Bounded { width }, &settings).unwrap()
    };
    let mut options = options(Kind::Wfa);
    options.max_states = Some(6);
    let figures = extract(&mut windowed(3), &options).unwrap().to_json();
    let [ours, theirs] =
        ["loss_per_symbol", "network_loss_per_symbol"].map(|key| figures[key].as_f64().unwrap());
    assert!((ours - theirs).abs() < 0.01, "{ours} against {theirs}");
    assert_eq!(extract(&mut windowed(2), &options).unwrap_err(), ExtractError::NoEnd);
}
