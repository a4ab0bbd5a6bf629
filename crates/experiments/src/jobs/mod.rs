//! The units of work: each trains one network, or runs one method on one network.

mod budget;
mod clock;
mod context;
pub(crate) mod dfa;
mod meter;
mod peer;
pub(crate) mod rules;
pub(crate) mod spa;
pub(crate) mod wfa;

use std::time::Duration;

use anyhow::{Result, bail};
use autex::model::{Model, Task};
use autex::{ExtractOptions, Extraction, Kind};
use autex_automata::Words;
use autex_learners::Stop;
use serde::Serialize;

pub(crate) use self::budget::Budget;
pub use self::budget::Limit;
pub(crate) use self::context::Context;
use crate::networks::{Controller, Network, Perceptron, Recurrent};

/// The memory for a network's answers, which the authors' programs keep too.
const CACHE_BYTES: usize = 1 << 28;

/// What a job has measured, by name.
pub(crate) type Figures = serde_json::Map<String, serde_json::Value>;

/// [`Figures`] from the syntax of a JSON object.
macro_rules! figures {
    ($object:tt) => {
        match serde_json::json!($object) {
            serde_json::Value::Object(figures) => figures,
            _ => unreachable!("figures are written as an object"),
        }
    };
}
pub(crate) use figures;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Job {
    Train {
        network: Network,
    },
    Dfa {
        network: Recurrent,
        method: dfa::Method,
        budget: Budget,
        /// The growing budgets at which one run is measured, this one among them.
        #[serde(skip)]
        stages: Vec<Budget>,
    },
    Wfa {
        network: Recurrent,
        method: wfa::Method,
        budget: Budget,
    },
    Spa {
        learner: spa::Learner,
        seed: u64,
    },
    Classes {
        network: Perceptron,
        method: rules::Method,
    },
    Lights {
        network: Controller,
        method: rules::Method,
    },
}

impl Job {
    /// The name under which its result is stored, made of all its settings.
    pub(crate) fn key(&self) -> String {
        let name = self.network().map(|network| network.name()).unwrap_or_default();
        match self {
            Self::Train { .. } => format!("train_{name}"),
            Self::Dfa { method, budget, .. } => format!("dfa_{name}_{method}_{budget}"),
            Self::Wfa { method, budget, .. } => format!("wfa_{name}_{}_{budget}", method.name()),
            Self::Spa { learner, seed } => format!("spa_palindromes_{}_{seed}", learner.name()),
            Self::Classes { method, .. } | Self::Lights { method, .. } => {
                format!("rules_{name}_{method}")
            }
        }
    }

    pub(crate) fn network(&self) -> Option<Network> {
        match self {
            Self::Train { network } => Some(network.clone()),
            Self::Dfa { network, .. } | Self::Wfa { network, .. } => {
                Some(Network::Recurrent(network.clone()))
            }
            Self::Classes { network, .. } => Some(Network::Perceptron(network.clone())),
            Self::Lights { network, .. } => Some(Network::Controller(*network)),
            Self::Spa { .. } => None,
        }
    }

    /// The job that trains this one's network.
    pub(crate) fn need(&self) -> Option<Self> {
        let is_needed =
            |network: &Network| !network.is_kept() && !matches!(self, Self::Train { .. });
        self.network().filter(is_needed).map(|network| Self::Train { network })
    }

    /// The jobs that one run does, this one among them.
    pub(crate) fn stages(&self) -> Vec<Self> {
        let Self::Dfa { network, method, stages, .. } = self else { return vec![self.clone()] };
        let stage = |&budget| Self::Dfa {
            network: network.clone(),
            method: *method,
            budget,
            stages: stages.clone(),
        };
        stages.iter().map(stage).collect()
    }

    /// Whether it only tries what a paper leaves open, so that a trial counts without it.
    pub(crate) fn is_variation(&self) -> bool {
        matches!(self, Self::Dfa { method, .. } if method.is_variation())
            || matches!(self, Self::Wfa { method: wfa::Method::BesidePytorch, .. })
    }

    pub(crate) fn needs_libtorch(&self) -> bool {
        self.network()
            .is_some_and(|network| !network.is_kept() && !matches!(network, Network::Recurrent(_)))
    }

    /// A rough guess at its seconds of one core, without those of its [`need`](Self::need).
    pub(crate) fn cost(&self) -> f64 {
        match self {
            Self::Train { network } => network.training_cost(),
            Self::Dfa { network, method, budget, .. } => method.cost(network, *budget),
            Self::Wfa { budget, .. } => budget.time().min(budget.work() / 3000.0),
            Self::Spa { .. } | Self::Classes { .. } | Self::Lights { .. } => 0.2,
        }
    }
}

/// What the default search gives, as a DFA where the papers have one, and the processor seconds that
/// it took. It plans its work by the wall clock, so that is where its limit lies, and no cap
/// shortens it.
fn by_default(model: &mut Model, hints: Words, budget: Budget) -> Result<(Extraction, f64)> {
    let mut options = ExtractOptions::default();
    (options.time, options.hints) = (Duration::from_secs_f64(budget.seconds), hints);
    options.kind =
        matches!(model.task(), Task::Acceptor | Task::LanguageModel).then_some(Kind::Dfa);
    let (extraction, seconds) = clock::timed(|| autex::extract(model, &options));
    Ok((extraction?, seconds))
}

/// Why an extraction ended. Only its budget interrupts one, and a model's failure is the job's.
fn stop_name(stop: &Stop) -> Result<&'static str> {
    match stop {
        Stop::Failed(failure) => bail!("the extraction failed: {failure}"),
        Stop::Interrupted => Ok(Stop::TimeLimit.name()),
        _ => Ok(stop.name()),
    }
}
