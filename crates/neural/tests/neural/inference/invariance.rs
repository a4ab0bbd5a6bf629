//! A word's outputs do not depend on how they were computed; the cost does.

use std::time::Duration;

use autex_automata::{Deadline, ModelError, Symbol, Words};
use autex_neural::weights::{Cell, Weights};
use autex_neural::{Kernel, Network, RawModel};

use super::{Random, network};

fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

fn one_by_one<'w>(network: &mut Network, words: impl Iterator<Item = &'w [Symbol]>) -> Vec<u32> {
    words.flat_map(|word| bits(&network.run(&Words::from_iter([word])).unwrap())).collect()
}

fn gru() -> Weights {
    Weights::new(vec![Random::new(0).layer(Cell::Gru, 3, 20)], vec![])
}

#[test]
fn batches_caches_steps_and_prefixes_give_the_same_bits() {
    for (seed, kernel) in (0..120).zip(Kernel::available().into_iter().cycle()) {
        let mut random = Random::new(seed);
        let weights = random.weights();
        let words = random.words(&weights, 43, 10);
        let with_cache = |bytes| network(&weights, |o| (o.kernel, o.cache_bytes) = (kernel, bytes));
        let mut plain = with_cache(0);
        let alone = one_by_one(&mut plain, words.iter());

        for mut network in [0, 3000, 40_000, 1 << 20].map(with_cache) {
            assert_eq!(bits(&network.run(&words).unwrap()), alone, "seed {seed}");
            assert_eq!(one_by_one(&mut network, words.iter()), alone, "seed {seed}");
            assert_eq!(bits(&network.run(&words).unwrap()), alone, "seed {seed}");
        }

        let prefixes = words.iter().flat_map(|word| (1..=word.len()).map(|end| &word[..end]));
        let expected = one_by_one(&mut plain, prefixes);
        assert_eq!(bits(&plain.run_prefixes(&words).unwrap()), expected, "seed {seed}");

        assert_eq!(plain.stepper().is_some(), weights.backward.is_empty());
        if let Some(stepper) = plain.stepper() {
            let mut states = Vec::new();
            for word in words.iter() {
                let mut state = stepper.start().to_vec();
                word.iter().for_each(|&symbol| stepper.step(&mut state, &[symbol]).unwrap());
                states.extend(state);
            }
            assert_eq!(bits(&stepper.outputs(&states).unwrap()), alone, "seed {seed}");
        }
    }
}

#[test]
fn threads_give_the_same_bits() {
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let weights = random.weights();
        let words = random.words(&weights, 5000, 12);
        let [one, three] = [1, 3].map(|threads| {
            bits(&network(&weights, |options| options.threads = threads).run(&words).unwrap())
        });
        assert!(one == three, "seed {seed}");
    }
}

#[test]
fn a_shared_prefix_is_computed_once() {
    let mut network = network(&gru(), |_| {});
    let words: Words =
        Symbol::all(3).map(|last| [&[Symbol(0); 100][..], &[last]].concat()).collect();
    network.run(&words).unwrap();
    assert_eq!(network.steps(), 103);
    network.run(&words).unwrap();
    assert_eq!(network.steps(), 103);
    network.run_prefixes(&words).unwrap();
    assert_eq!(network.steps(), 103 + 103);
}

#[test]
fn a_full_cache_takes_up_the_prefixes_now_in_use() {
    let mut network = network(&gru(), |options| options.cache_bytes = 50_000);
    network.run(&Random::new(1).words(&gru(), 100, 200)).unwrap();
    let word = Words::from_iter([[Symbol(1); 50]]);
    let mut cost = || {
        let before = network.steps();
        network.run(&word).unwrap();
        network.steps() - before
    };
    assert!(cost() > 0);
    cost();
    assert_eq!(cost(), 0);
}

#[test]
fn a_passed_deadline_stops_a_long_word_and_spoils_nothing() {
    let word = Words::from_iter([vec![Symbol(2); 1500]]);
    let expected = network(&gru(), |_| {}).run(&word);
    let mut network = network(&gru(), |_| {});
    network.set_deadline(&Deadline::after(Duration::ZERO));
    assert_eq!(network.run(&word), Err(ModelError::TimeLimit));
    network.set_deadline(&Deadline::default());
    assert_eq!(network.run(&word), expected);
}

#[test]
fn foreign_symbols_and_broken_states_are_errors() {
    let mut network = network(&gru(), |_| {});
    let foreign = Words::from_iter([[Symbol(3)]]);
    assert!(network.run(&foreign).is_err() && network.run_prefixes(&foreign).is_err());
    assert_eq!(network.run(&Words::new()), Ok(vec![]));
    let stepper = network.stepper().unwrap();
    assert!(stepper.step(&mut [0.0; 20], &[Symbol(3)]).is_err());
    assert!(stepper.step(&mut [0.0; 20], &[Symbol(0); 2]).is_err());
    assert!(stepper.outputs(&[0.0; 21]).is_err());
}
