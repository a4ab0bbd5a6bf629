//! A DFA from a network, by one of the methods of Weiss, Goldberg and Yahav or by autex's default.

mod baselines;
mod history;
mod learning;
mod oracles;
mod subject;

use std::fmt::{self, Display};

use anyhow::Result;
use serde::Serialize;

use self::subject::Subject;
use super::{Budget, Context, Figures};
use crate::languages::Language;
use crate::networks::Recurrent;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    /// The paper's: L* and the abstraction, with the heuristics of §7.3.
    Abstraction,
    /// The same with a first split of depth 1, and no further words (§7.8).
    BareAbstraction,
    /// L* and random words of growing length (§7.7).
    RandomSampling,
    /// L* and a language model's own words (§8.1.3).
    OwnSamples { longest: usize },
    /// Two intervals in each dimension (§7.5).
    Quantisation,
    /// The best of seven numbers of clusters, from 1 to this one (§7.6).
    KMeans { clusters: usize },
    /// What `autex extract` does.
    Default,
}

pub(crate) fn run(
    network: &Recurrent,
    method: Method,
    budget: Budget,
    context: &Context<'_>,
) -> Result<Figures> {
    let subject = Subject::new(network, budget, context)?;
    match method {
        Method::Abstraction => learning::with_abstraction(&subject),
        Method::BareAbstraction => learning::with_bare_abstraction(&subject),
        Method::RandomSampling => learning::with_random_words(&subject),
        Method::OwnSamples { longest } => learning::with_own_samples(&subject, longest),
        Method::Quantisation => baselines::quantisation(&subject),
        Method::KMeans { clusters } => baselines::k_means(&subject, clusters),
        Method::Default => learning::by_default(&subject),
    }
}

impl Method {
    pub(super) fn cost(self, network: &Recurrent, budget: Budget) -> f64 {
        let converges = match &network.language {
            Language::Tomita(_) | Language::RandomDfa { symbols: ..10, .. } => true,
            Language::Stored(file) => file.starts_with("random"),
            _ => false,
        };
        let passing = network.relative_size() * budget.share();
        match self {
            Self::Quantisation | Self::KMeans { .. } => 5.0 * passing,
            Self::RandomSampling => budget.seconds,
            _ if converges => 2.0 * passing,
            _ => budget.seconds,
        }
    }
}

impl Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Abstraction => out.write_str("abstraction"),
            Self::BareAbstraction => out.write_str("bare-abstraction"),
            Self::RandomSampling => out.write_str("random-sampling"),
            Self::OwnSamples { longest } => write!(out, "own-samples{longest}"),
            Self::Quantisation => out.write_str("quantisation"),
            Self::KMeans { clusters } => write!(out, "k-means{clusters}"),
            Self::Default => out.write_str("default"),
        }
    }
}
