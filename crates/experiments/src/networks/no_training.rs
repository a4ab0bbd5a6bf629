//! What stands in for `training.rs` in a build without libtorch.

use std::path::Path;

use anyhow::{Result, bail};
use autex_automata::{Dfa, Words};

use super::Network;
use crate::jobs::Figures;

const WAY_OUT: &str = "this network must be trained, and this build has no libtorch; run \
                       `just reproduce paper`, which builds with the feature `train`";

pub(crate) fn train(_: &Network, _: &Path) -> Result<(Vec<u8>, Figures)> {
    bail!(WAY_OUT)
}

pub(super) fn representative_words(_: &Dfa, _: usize, _: u64) -> Result<Words> {
    bail!(WAY_OUT)
}
