//! Where a run reads and writes.

use std::path::{Path, PathBuf};

use crate::networks::Network;
use crate::tables::Profile;

/// Where a run reads and writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Folders {
    /// The kept networks, tables and systems.
    pub fixtures: PathBuf,
    /// The results, in its folders `jobs` and `tables`.
    pub store: PathBuf,
    /// The results of the published run.
    pub published: PathBuf,
    /// Trained networks, and other files that can be made again.
    pub networks: PathBuf,
}

impl Folders {
    /// The usual folders of the repository at `root`. Only the paper profile's results are kept
    /// outside `target`.
    pub fn within(root: &Path, profile: Profile) -> Self {
        let scratch = root.join("target/experiments");
        let published = root.join("results");
        let store = match profile {
            Profile::Paper => published.clone(),
            _ => scratch.join(profile.to_string()),
        };
        Self {
            fixtures: root.join("fixtures"),
            store,
            published,
            networks: scratch.join("networks"),
        }
    }

    pub(super) fn network(&self, network: &Network) -> PathBuf {
        let kept = self.fixtures.join("networks");
        let folder = if network.is_kept() { &kept } else { &self.networks };
        folder.join(format!("{}.safetensors", network.name()))
    }
}
