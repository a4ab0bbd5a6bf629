//! Tests of the learners and of the loop that drives them.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod balle_mohri;
mod finite;
mod learning;
mod mealy;
mod probabilistic;
mod query_counts;
mod spa;
mod wrappers;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::with_cases(cases) }
}
