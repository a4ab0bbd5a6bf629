//! Tests of models, however they are opened.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod language;
mod random;
