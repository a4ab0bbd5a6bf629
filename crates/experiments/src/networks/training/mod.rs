//! Training by each paper's recipe.

#[cfg(feature = "train")]
mod rows;
mod words;

use std::path::Path;

use anyhow::Result;
use autex_neural::train::Outcome;

use super::Network;
use crate::jobs::{Figures, figures};

/// The network's safetensors file, and how training went.
pub(crate) fn train(network: &Network, fixtures: &Path) -> Result<(Vec<u8>, Figures)> {
    match network {
        Network::Recurrent(network) => words::recurrent(network, fixtures),
        #[cfg(feature = "train")]
        Network::Perceptron(network) => rows::perceptron(network, fixtures),
        #[cfg(feature = "train")]
        Network::Controller(network) => rows::controller(network),
        #[cfg(not(feature = "train"))]
        Network::Perceptron(_) | Network::Controller(_) => anyhow::bail!(
            "this network must be trained with libtorch; run `just reproduce paper`, which builds with the feature `train`"
        ),
    }
}

fn summary(outcome: &Outcome) -> Figures {
    figures!({
        "epochs": outcome.epochs,
        "steps": outcome.steps,
        "stop": outcome.stop.name(),
        "training_accuracy": outcome.training.accuracy,
        "validation_accuracy": outcome.validation.accuracy,
        "validation_loss": outcome.validation.loss,
    })
}
