//! Tests of the public interface.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod inference;
mod train;
#[cfg(feature = "train")]
mod train_rows;
