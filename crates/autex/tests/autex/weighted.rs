//! Weighted automata from regressors and language models.

use std::time::Duration;

use autex::model::{Model, ModelOptions, Task};
use autex::{ExtractOptions, Extraction, Kind, Machine, OracleKind, extract};
use autex_automata::nalgebra::{DMatrix, DVector};
use autex_automata::{Alphabet, BlackBox, Symbol, Wfa, Words};
use autex_words::Sampler;

use crate::command::{Folder, network};

/// No run here is to end by the clock.
fn options() -> ExtractOptions {
    let mut options = ExtractOptions::default();
    (options.kind, options.time) = (Some(Kind::Wfa), Duration::from_secs(3600));
    options
}

fn open(name: &str) -> Model {
    Model::open(network(name), &ModelOptions::default()).expect("a fixture")
}

fn function(
    symbols: usize,
    task: Task,
    outputs: impl FnMut(&[Symbol]) -> Vec<f32> + Send + 'static,
) -> Model {
    let mut options = ModelOptions::default();
    options.alphabet = Alphabet::new((0..symbols).map(|symbol| symbol.to_string())).ok();
    options.task = Some(task);
    Model::from_fn(outputs, &options).expect("a model")
}

fn wfa_of(extraction: &Extraction) -> &Wfa {
    match extraction.automaton.machine() {
        Machine::Wfa(wfa) => wfa,
        other => panic!("{other:?} is no WFA"),
    }
}

fn errors(model: &mut Model, wfa: &Wfa, words: &Words) -> Vec<f64> {
    let outputs = model.regressor().and_then(|mut it| it.answer(words)).expect("outputs");
    outputs.iter().zip(wfa.weights(words)).map(|(output, weight)| weight - output).collect()
}

fn mean_square(errors: &[f64]) -> f64 {
    errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64
}

#[test]
fn a_network_trained_on_a_wfa_gives_a_small_one_that_holds_on_long_words() {
    let mut model = open("wfa-10x10-lstm");
    let extraction = extract(&mut model, &options()).unwrap();
    let (wfa, mut sampler) = (wfa_of(&extraction), Sampler::new(10, 99));
    assert!(wfa.states() <= 20);

    let words = sampler.random(10_000, 1..=20);
    let outputs = errors(&mut model, &Wfa::constant(10, 0.0), &words);
    let constant = Wfa::constant(10, -outputs.iter().sum::<f64>() / outputs.len() as f64);
    let misses = errors(&mut model, wfa, &words);
    let r_squared =
        1.0 - mean_square(&misses) / mean_square(&errors(&mut model, &constant, &words));
    assert!(misses.iter().filter(|miss| miss.abs() >= 0.05).count() <= 10);
    assert!(r_squared >= 0.98);
    assert!((extraction.to_json()["r_squared"].as_f64().unwrap() - r_squared).abs() < 0.002);

    let long = sampler.random(200, 200..=200);
    assert!(
        mean_square(&errors(&mut model, wfa, &long))
            < mean_square(&errors(&mut model, &constant, &long))
    );
}

#[test]
fn a_wfa_comes_back_at_its_rank_at_any_scale_and_again_with_its_seed() {
    let target = Wfa::random(5, 3, 7).unwrap();
    let mut options = options();
    options.tolerance = Some(0.0);
    for scale in [1e-6, 1e6] {
        let weigher = target.clone();
        let mut model =
            function(3, Task::Regressor, move |word| vec![(scale * weigher.weight(word)) as f32]);
        let extraction = extract(&mut model, &options).unwrap();
        assert_eq!(extraction.automaton.states(), target.minimise().states());
        let misses =
            errors(&mut model, wfa_of(&extraction), &Sampler::new(3, 99).random(500, 0..=40));
        assert!(mean_square(&misses).sqrt() < 1e-4 * scale);
        assert_eq!(extract(&mut model, &options).unwrap().automaton, extraction.automaton);
    }
}

#[test]
fn rare_words_are_bred_until_nesting_is_learned() {
    // 1 − 2^(−depth) if symbols 0 and 1 are balanced as parentheses, and else 0.
    let mut model = function(8, Task::Regressor, |word| {
        let (mut depth, mut deepest) = (0, 0);
        for symbol in word {
            depth += [1, -1].get(symbol.index()).unwrap_or(&0);
            deepest = deepest.max(depth);
            if depth < 0 {
                break;
            }
        }
        vec![if depth == 0 { 1.0 - 0.5_f32.powi(deepest) } else { 0.0 }]
    });
    let mut options = options();
    options.max_states = Some(16);
    let extraction = extract(&mut model, &options).unwrap();
    for (word, weight) in
        [("051", 0.5), ("0307101", 0.0), ("00211", 0.75), ("000411101", 0.875), ("10", 0.0)]
    {
        let word = Vec::from_iter(word.bytes().map(|digit| Symbol((digit - b'0').into())));
        assert!((wfa_of(&extraction).weight(&word) - weight).abs() < 0.1, "{word:?}");
    }
}

#[test]
fn a_hidden_markov_model_comes_back_in_log_space() {
    let steps =
        [[0.6, 0.1, 0.05, 0.1], [0.1, 0.15, 0.1, 0.6]].map(|it| DMatrix::from_row_slice(2, 2, &it));
    let ends = DVector::from(vec![0.05, 0.15]);
    let target = Wfa::new(DVector::from(vec![1.0, 0.0]), steps.to_vec(), ends).unwrap();
    let hidden = target.clone();
    let mut model = function(2, Task::LanguageModel, move |word| {
        let belief = hidden.configuration(word);
        let next = [0, 1].map(|symbol| hidden.next(&belief, Symbol(symbol)).sum());
        [next[0], next[1], belief.dot(hidden.final_weights())].map(|it| it.ln() as f32).to_vec()
    });
    let mut options = options();
    options.max_states = Some(2);
    let extraction = extract(&mut model, &options).unwrap();
    assert!(extraction.fidelity > 0.95);
    // The longest of these words have probabilities that no `f64` holds.
    for word in Sampler::new(2, 99).random(20, 1..=3000).iter() {
        let miss = wfa_of(&extraction).log_weight(word) - target.log_weight(word);
        assert!(miss.abs() < 0.01 * (word.len() + 1) as f64);
    }
}

#[test]
fn a_constant_needs_one_state() {
    let extraction =
        extract(&mut function(2, Task::Regressor, |_| vec![0.25]), &options()).unwrap();
    assert_eq!(wfa_of(&extraction), &Wfa::constant(2, 0.25));
    assert!(extraction.notes[0].contains("`hints`"));
}

#[test]
fn an_interrupt_leaves_the_best_so_far_with_figures() {
    let (options, mut asked) = (options(), 0);
    let (deadline, target) = (options.deadline.clone(), Wfa::random(3, 2, 1).unwrap());
    let mut model = function(2, Task::Regressor, move |word| {
        asked += 1;
        if asked == 20_000 {
            deadline.interrupt();
        }
        vec![target.weight(word) as f32]
    });
    let extraction = extract(&mut model, &options).unwrap();
    assert_eq!(extraction.stop.name(), "interrupted");
    assert!(extraction.fidelity > 0.99);
}

#[test]
fn the_regression_oracle_needs_hidden_states() {
    let mut options = options();
    options.oracles = vec![OracleKind::Regression];
    let error = extract(&mut function(2, Task::Regressor, |_| vec![0.0]), &options).unwrap_err();
    assert!(error.to_string().contains("black box"));
}

#[test]
fn the_published_methods_beat_the_constant() {
    for oracle in ["regression", "breadth-first"] {
        let path = network("wfa-10x10-lstm");
        let args =
            ["extract", &path, "--oracle", oracle, "--max-states", "10", "--time", "600", "--json"];
        let summary = Folder::new().autex(&args).json(0);
        let figure = |key: &str| summary[key].as_f64().unwrap();
        assert_eq!(summary["kind"], "wfa");
        assert!(figure("states") <= 10.0);
        assert!(figure("mean_squared_error") < figure("constant_mean_squared_error"));
        assert!(figure("fidelity") > figure("constant_within_margin"));
    }
}

#[test]
fn regression_keeps_up_with_breadth_first_search() {
    let path = network("wfa-10x10-lstm");
    let [regression, breadth_first] = ["regression", "breadth-first"].map(|oracle| {
        let args =
            ["extract", &path, "--oracle", oracle, "--max-states", "10", "--time", "600", "--json"];
        Folder::new().autex(&args).json(0)["fidelity"].as_f64().unwrap()
    });
    assert!(regression > breadth_first - 0.03, "{regression} against {breadth_first}");
}

#[test]
fn an_acceptor_of_two_outputs_has_no_wfa() {
    let error =
        extract(&mut function(2, Task::Classifier, |_| vec![0.0; 2]), &options()).unwrap_err();
    assert!(error.to_string().contains("one number for each word"));
}
