//! Tests of the learners and of the loop that drives them.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod balle_mohri;
mod finite;
mod learning;
mod query_counts;
mod spa;
