//! What is said of a counter automaton.

use autex_automata::{Alphabet, Output, Word, abbreviate};
use serde_json::{Value, json};

use crate::details::{Details, Fact};

/// Under this R², a unit cannot be said to hold a counter.
const LEAST_R_SQUARED: f64 = 0.5;

/// A counter automaton, and where its model leaves it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CounterDetails {
    /// The automaton in words. If it has counters, the first line says what they count.
    pub text: String,
    /// The hidden units that best follow each counter, the best first. A black box has none.
    pub units: Option<Vec<CounterUnit>>,
    /// The count up to which the model agrees on the plainest words, if any was tried.
    pub holds_to_count: Option<u64>,
    /// Such a word beyond that count, on which it differs.
    pub failing_count: Option<Departure>,
    /// The shortest word found on which it differs.
    pub shortest_departure: Option<Departure>,
}

/// A regression of one hidden unit on one counter.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CounterUnit {
    /// The counter's number, from 1.
    pub counter: usize,
    /// The unit's position in the network's state.
    pub unit: usize,
    /// The share of the unit's variance that the counter explains.
    pub r_squared: f64,
    /// By how much the unit rises with each count.
    pub slope: f64,
}

/// A word on which a model differs from its counter automaton.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Departure {
    /// The word.
    pub word: Word,
    /// The largest magnitude that a counter has along it.
    pub count: u64,
    /// What the model gives.
    pub network: Output,
}

impl Departure {
    fn text(&self, alphabet: &Alphabet) -> String {
        let word = abbreviate(alphabet, &self.word);
        match &self.network {
            Output::Verdict(true) => format!("the network accepts {word}"),
            Output::Verdict(false) => format!("the network rejects {word}"),
            other => format!("the network gives {other} for {word}"),
        }
    }
}

impl Details for CounterDetails {
    fn to_json(&self, alphabet: &Alphabet) -> Vec<(&'static str, Value)> {
        let unit = |found: &CounterUnit| {
            json!({
                "counter": found.counter,
                "unit": found.unit,
                "r2": found.r_squared,
                "slope": found.slope,
            })
        };
        let departure = |found: &Departure| {
            json!({
                "word": alphabet.format(&found.word),
                "count": found.count,
                "network": found.network,
            })
        };
        let mut entries = vec![("counters", self.text.as_str().into())];
        entries.extend(
            self.units.as_ref().map(|units| ("counter_units", units.iter().map(unit).collect())),
        );
        if let Some(count) = self.holds_to_count {
            entries.extend([
                ("holds_to_count", count.into()),
                ("failing_count", self.failing_count.as_ref().map(departure).into()),
                ("shortest_departure", self.shortest_departure.as_ref().map(departure).into()),
            ]);
        }
        entries
    }

    fn facts(&self, alphabet: &Alphabet) -> Vec<Fact> {
        let mut facts = vec![Fact::new("counters", self.text.as_str())];
        if let Some(units @ [_, ..]) = self.units.as_deref() {
            let counters = units.chunk_by(|a, b| a.counter == b.counter).map(units_text);
            facts.push(Fact::new("counter units", Vec::from_iter(counters).join("; ")));
        }
        let Some(count) = self.holds_to_count else { return facts };
        let further = match &self.failing_count {
            Some(failing) => format!("beyond it, {}", failing.text(alphabet)),
            None => "no higher one was tried".into(),
        };
        let shortest = match &self.shortest_departure {
            Some(shortest) => format!("at count {}, {}", shortest.count, shortest.text(alphabet)),
            None => "none was found".into(),
        };
        facts
            .push(Fact::new("holds to count", format!("{count} on the plainest words; {further}")));
        facts.push(Fact::new("shortest departure", shortest));
        facts
    }
}

/// Where one counter is held, given its best `units`.
fn units_text(units: &[CounterUnit]) -> String {
    let CounterUnit { counter, r_squared, .. } = units[0];
    if r_squared < LEAST_R_SQUARED {
        return format!("c{counter} in no one unit (R² {r_squared:.2} at best)");
    }
    let named = units.iter().map(|found| format!("{} (R² {:.2})", found.unit, found.r_squared));
    format!("c{counter} in {}", Vec::from_iter(named).join(", "))
}
