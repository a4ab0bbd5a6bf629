//! Tests of the public interface.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod alphabet;
mod counter;
mod dot;
mod formats;
mod grammar;
mod mealy;
mod model;
mod moore;
mod pdfa;
mod scorecard;
mod sequences;
mod spa;
mod spa_formats;
#[cfg(feature = "traces")]
mod traces;
mod wfa;

use std::fmt::{Debug, Display};

use autex_automata::{Symbol, Word};
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(cases) }
}

/// Shortest first.
fn all_words(symbols: usize, max_length: usize) -> Vec<Word> {
    let mut words = vec![Word::new()];
    let mut done = 0;
    while words[done].len() < max_length {
        let word = words[done].clone();
        words.extend(Symbol::all(symbols).map(|symbol| [&word[..], &[symbol]].concat()));
        done += 1;
    }
    words
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, impl Display>, cause: &str) {
    let message = result.map_err(|error| error.to_string()).expect_err(cause);
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}
