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
use super::meter::Prices;
use super::{Budget, Context, Figures};
use crate::languages::Language;
use crate::networks::Recurrent;

/// §7.6: 10 s are enough for 1,000 test words of 50 symbols, and for 5,000 states one by one.
const PRICES: Prices = Prices { word: 0.0, symbol: 2e-4, step: 2e-3 };

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    /// The paper's: L* and the abstraction, with the heuristics of §7.3.
    Abstraction,
    /// The same with the symbols tried from the last to the first.
    ReversedAbstraction,
    /// The same with random words of up to 100 symbols (§6.3), where §7.3 has 10.
    LongAbstraction,
    /// The same with a first split of depth 1, and no further words (§7.8).
    BareAbstraction,
    /// L* and random words of growing length (§7.7).
    RandomSampling,
    /// L*, and 1,000 random words of up to this length before a hypothesis is accepted (§7.7).
    RandomTests { longest: usize },
    /// L* and a language model's own words (§8.1.3).
    OwnSamples { longest: usize },
    /// The same with words of 50 to 100 symbols alone. The paper's counterexample has 57.
    LongOwnSamples,
    /// Two intervals in each dimension (§7.5).
    Quantisation,
    /// The best of seven numbers of clusters, from 1 to this one (§7.6).
    KMeans { clusters: usize },
    /// What `autex extract` does.
    Default,
}

/// The figures at each of the growing budgets `stages`. Only the abstraction takes more than one.
pub(crate) fn run(
    network: &Recurrent,
    method: Method,
    stages: &[Budget],
    context: &Context<'_>,
) -> Result<Vec<Figures>> {
    let subject = Subject::new(network, stages[0], context)?;
    Ok(vec![match method {
        Method::Abstraction | Method::ReversedAbstraction | Method::LongAbstraction => {
            return learning::with_abstraction(&subject, method, stages);
        }
        Method::BareAbstraction => learning::with_bare_abstraction(&subject),
        Method::RandomSampling => learning::with_random_words(&subject),
        Method::RandomTests { longest } => learning::with_random_tests(&subject, longest),
        Method::OwnSamples { longest } => learning::with_own_samples(&subject, 0..=longest),
        Method::LongOwnSamples => learning::with_own_samples(&subject, 50..=100),
        Method::Quantisation => baselines::quantisation(&subject),
        Method::KMeans { clusters } => baselines::k_means(&subject, clusters),
        Method::Default => learning::by_default(&subject),
    }?])
}

impl Method {
    pub(super) fn is_variation(self) -> bool {
        matches!(
            self,
            Self::ReversedAbstraction
                | Self::LongAbstraction
                | Self::RandomTests { .. }
                | Self::LongOwnSamples
        )
    }

    /// Whether its work is counted. k-means has no limit, and the default plans by the clock.
    pub(crate) fn is_metered(self) -> bool {
        !matches!(self, Self::KMeans { .. } | Self::Default)
    }

    pub(super) fn cost(self, network: &Recurrent, budget: Budget) -> f64 {
        let converges = match &network.language {
            Language::Tomita(_) | Language::RandomDfa { symbols: ..10, .. } => true,
            Language::Stored(file) => file.starts_with("random"),
            _ => false,
        };
        let passing = network.relative_size() * budget.share();
        match self {
            Self::Quantisation | Self::KMeans { .. } => 5.0 * passing,
            _ if converges && self != Self::RandomSampling => passing,
            _ => budget.cost(),
        }
    }
}

impl Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Abstraction => out.write_str("abstraction"),
            Self::ReversedAbstraction => out.write_str("reversed-abstraction"),
            Self::LongAbstraction => out.write_str("long-abstraction"),
            Self::RandomTests { longest } => write!(out, "random-tests{longest}"),
            Self::BareAbstraction => out.write_str("bare-abstraction"),
            Self::RandomSampling => out.write_str("random-sampling"),
            Self::OwnSamples { longest } => write!(out, "own-samples{longest}"),
            Self::LongOwnSamples => out.write_str("long-own-samples"),
            Self::Quantisation => out.write_str("quantisation"),
            Self::KMeans { clusters } => write!(out, "k-means{clusters}"),
            Self::Default => out.write_str("default"),
        }
    }
}
