//! Tests of the public interface.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod conformance;
mod finite;
mod procedural;
mod weighted;
