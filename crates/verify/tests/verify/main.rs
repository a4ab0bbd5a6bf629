//! Tests of the bounds, the search and the checker.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod bounds;
mod certificates;
mod networks;
mod proofs;
mod runtimes;
mod third_party;
