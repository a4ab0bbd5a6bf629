//! The settings of the default search. Each number is above 0, and a share is a fraction of 1.

mod additive;
mod counter;
mod driver;
mod finite;
mod probabilistic;
mod procedural;
mod settings;
mod traces;
mod weighted;

pub use self::additive::AdditiveConfig;
pub use self::counter::CounterConfig;
pub use self::driver::{AutoConfig, DriverConfig, GroupingConfig};
pub use self::finite::{ClimbConfig, FiniteConfig, OwnWordsConfig, ProposersConfig};
pub use self::probabilistic::ProbabilisticConfig;
pub use self::procedural::{BracketsConfig, CoverageEpoch, ProceduralConfig};
use self::settings::{Fault, Setting};
pub use self::traces::TracesConfig;
pub use self::weighted::{WeightedConfig, WeightedEpoch};
use crate::names::Heuristic;

/// The settings of the default search, and which of its heuristics it uses: by default, all.
///
/// ```
/// use autex_search::{Config, Heuristic};
///
/// let mut config = Config::default().without(Heuristic::Clustering);
/// config.finite.patience = 5;
/// assert!(config.uses(Heuristic::LocalSearch) && !config.uses(Heuristic::Clustering));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// What holds for every kind.
    pub driver: DriverConfig,
    /// The choice of a kind.
    pub auto: AutoConfig,
    /// The search for classes of symbols.
    pub grouping: GroupingConfig,
    /// The search for DFAs and Moore machines.
    pub finite: FiniteConfig,
    /// The search for weighted automata.
    pub weighted: WeightedConfig,
    /// The search for probabilistic automata.
    pub probabilistic: ProbabilisticConfig,
    /// The search for counter automata.
    pub counter: CounterConfig,
    /// The search for grammars.
    pub procedural: ProceduralConfig,
    /// The search for scorecards.
    pub additive: AdditiveConfig,
    /// Learning from labelled traces.
    pub traces: TracesConfig,
    unused: Vec<Heuristic>,
}

impl Config {
    /// The same, with `heuristic` switched off.
    #[must_use]
    pub fn without(mut self, heuristic: Heuristic) -> Self {
        self.unused.push(heuristic);
        self
    }

    /// Whether `heuristic` is on.
    pub fn uses(&self, heuristic: Heuristic) -> bool {
        !self.unused.contains(&heuristic)
    }

    /// The first setting that is out of range.
    pub(crate) fn fault(&self) -> Option<Fault> {
        let groups: [&dyn Setting; _] = [
            &self.driver,
            &self.auto,
            &self.grouping,
            &self.finite,
            &self.weighted,
            &self.probabilistic,
            &self.counter,
            &self.procedural,
            &self.additive,
            &self.traces,
        ];
        groups.into_iter().find_map(|group| group.fault("config"))
    }
}
