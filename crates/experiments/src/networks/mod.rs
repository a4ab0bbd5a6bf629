//! The networks of the experiments: which there are, and how each is trained.

mod controller;
mod perceptron;
mod recurrent;
mod training;

use serde::Serialize;

pub(crate) use self::controller::Controller;
pub(crate) use self::perceptron::{DataFile, Perceptron};
pub(crate) use self::recurrent::{Cell, Recipe, Recurrent, Set};
pub(crate) use self::training::train;

/// Any network. One that is kept lies in `fixtures/networks`; the others are trained when needed.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Network {
    Recurrent(Recurrent),
    Perceptron(Perceptron),
    Controller(Controller),
}

impl Network {
    /// The stem of its file, made of all its settings.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Recurrent(network) => network.name(),
            Self::Perceptron(network) => network.name(),
            Self::Controller(network) => network.name(),
        }
    }

    pub(crate) fn is_kept(&self) -> bool {
        match self {
            Self::Recurrent(network) => network.recipe().is_none(),
            Self::Perceptron(Perceptron { is_kept, .. })
            | Self::Controller(Controller { is_kept, .. }) => *is_kept,
        }
    }

    /// A rough guess at the seconds of one core that training takes.
    pub(crate) fn training_cost(&self) -> f64 {
        match self {
            Self::Recurrent(network) => network.training_cost(),
            Self::Perceptron(_) => 2.0,
            Self::Controller(network) => network.training_cost(),
        }
    }
}
