//! The figures of a weighted automaton.

use autex_automata::Alphabet;
use serde_json::Value;

use crate::details::{Details, Fact};

/// The figures of a weighted automaton on the test words. They compare a regressor's outputs, or the
/// logarithms of a language model's probabilities.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WeightedDetails {
    /// A value that is closer than this to the model's agrees with it.
    pub margin: f64,
    /// The share of the words that agree.
    pub within_margin: Beside,
    /// The mean squared error.
    pub mean_squared_error: Beside,
    /// The share of the variance that the automaton explains.
    pub r_squared: f64,
    /// A regressor's error on long words.
    pub long_words: Option<LongWords>,
    /// A language model's losses.
    pub losses: Option<Losses>,
}

/// A figure, beside that of the best constant.
#[derive(Clone, Copy, Debug)]
pub struct Beside {
    /// The automaton's.
    pub automaton: f64,
    /// The constant's.
    pub constant: f64,
}

/// The error on random words that are far longer than the others.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LongWords {
    /// Their length.
    pub length: usize,
    /// The mean squared error.
    pub mean_squared_error: Beside,
}

/// Negative log-likelihoods for each symbol and end, in nats.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Losses {
    /// The automaton's.
    pub automaton: f64,
    /// The model's own.
    pub network: f64,
    /// That of a bigram model of the same words.
    pub bigram: f64,
}

impl std::fmt::Display for Losses {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { automaton, network, bigram } = self;
        write!(out, "{automaton:.4} nats (the network: {network:.4}; a bigram: {bigram:.4})")
    }
}

impl WeightedDetails {
    fn compared(&self) -> &'static str {
        if self.losses.is_some() { "log-probabilities" } else { "outputs" }
    }
}

impl Details for WeightedDetails {
    fn to_json(&self, _: &Alphabet) -> Vec<(&'static str, Value)> {
        let mut entries = Vec::new();
        if let Some(losses) = self.losses {
            entries.extend([
                ("loss_per_symbol", losses.automaton.into()),
                ("network_loss_per_symbol", losses.network.into()),
                ("bigram_loss_per_symbol", losses.bigram.into()),
            ]);
        }
        entries.extend([
            ("compared", self.compared().into()),
            ("margin", self.margin.into()),
            ("within_margin", self.within_margin.automaton.into()),
            ("constant_within_margin", self.within_margin.constant.into()),
            ("mean_squared_error", self.mean_squared_error.automaton.into()),
            ("constant_mean_squared_error", self.mean_squared_error.constant.into()),
            ("r_squared", self.r_squared.into()),
        ]);
        if let Some(LongWords { mean_squared_error, .. }) = self.long_words {
            entries.push(("long_word_error", mean_squared_error.automaton.into()));
            entries.push(("constant_long_word_error", mean_squared_error.constant.into()));
        }
        entries
    }

    fn facts(&self, _: &Alphabet) -> Vec<Fact> {
        let errors = |Beside { automaton, constant }| {
            format!("{automaton:.2e} (a constant: {constant:.2e})")
        };
        let fidelity = format!(
            "{:.2}% of {} within {} (a constant: {:.2}%)",
            100.0 * self.within_margin.automaton,
            self.compared(),
            self.margin,
            100.0 * self.within_margin.constant
        );
        let mut facts = Vec::from_iter(
            self.losses.map(|losses| Fact::new("loss per symbol", losses.to_string())),
        );
        facts.extend([
            Fact::new("fidelity", fidelity),
            Fact::new("mean squared error", errors(self.mean_squared_error)),
            Fact::new("R²", format!("{:.4} (a constant: 0)", self.r_squared)),
        ]);
        if let Some(LongWords { length, mean_squared_error }) = self.long_words {
            facts.push(Fact::new(
                "long word error",
                format!("{} at length {length}", errors(mean_squared_error)),
            ));
        }
        facts
    }
}
