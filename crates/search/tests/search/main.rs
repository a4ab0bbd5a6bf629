//! The search, as a crate outside the workspace meets it.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod counters;
mod extending;
mod readable;
