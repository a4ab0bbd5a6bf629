//! The experiments, through their public interface and their command.

// Lets Clippy see that the helpers, too, are tests and may unwrap.
#![cfg(test)]

mod languages;
mod runs;
mod smart_home;

use std::path::{Path, PathBuf};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures")
}
