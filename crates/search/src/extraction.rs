//! What an extraction gives.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use autex_automata::{Alphabet, Automaton, Symbol, Word, Words};
use autex_learners::Stop;
use autex_words::{SymbolClasses, wilson_interval};
use serde_json::{Map, Value, json};

use crate::details::{Details, Fact};
use crate::exceptions::Exception;
use crate::front::SizePoint;
use crate::journal::Round;
use crate::measurement::{LengthPoint, Measurement};
use crate::traces::TraceCounts;

/// An automaton, and how far it can be trusted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extraction {
    /// The result.
    pub automaton: Automaton,
    /// Why the search ended. Convergence means that it found nothing, and proves nothing.
    pub stop: Stop,
    /// The share of fresh words on which the automaton agrees with the model.
    pub fidelity: f64,
    /// The same share for the best automaton that gives every word one output.
    pub constant_fidelity: f64,
    /// Its 95% interval, after Wilson.
    pub fidelity_interval: Option<[f64; 2]>,
    /// The mean of that share over the model's classes, if it has any.
    pub balanced_fidelity: Option<f64>,
    /// Whether every word that was tried got one class, so that the fidelity says nothing.
    pub has_one_class: bool,
    /// The length up to which the automaton was compared with the model on every word, and agrees.
    pub exact_up_to: Option<usize>,
    /// How many independent words those were. A repeat or a mere prefix of one does not count.
    pub measured_words: u64,
    /// Which words those were.
    pub measured_on: String,
    pub(crate) details: Option<Arc<dyn Details>>,
    /// The alphabet of the details, if the search ran over classes of symbols.
    pub(crate) searched_alphabet: Option<Alphabet>,
    /// The user's training words, which say what members of a class of symbols are common.
    pub(crate) given_words: Option<Arc<Words>>,
    /// The kinds that were compared, if more than one was.
    pub kinds_tried: Option<KindsTried>,
    /// The traces that it was learned from, if it had no model.
    pub traces: Option<TraceCounts>,
    /// The threshold that was chosen for a language model that had none.
    pub chosen_threshold: Option<f64>,
    /// Short words, confirmed on the model, on which the automaton differs from it.
    pub exceptions: Vec<Exception>,
    /// The best fidelity found at each size, on the words that chose the result.
    pub curve: Vec<SizePoint>,
    /// The best small automaton, if the result is too large to read.
    pub sketch: Option<Sketch>,
    /// The fidelity on fresh words of each length.
    pub by_length: Vec<LengthPoint>,
    /// The learner's hypotheses. Past the first thousand, only some are listed.
    pub rounds: Vec<Round>,
    /// What the user should know, and could do about it.
    pub notes: Vec<String>,
    /// How many words the model was asked about.
    pub membership_queries: u64,
    /// How many symbols the model read.
    pub network_steps: u64,
    /// How long the extraction took.
    pub elapsed: Duration,
}

/// An automaton that a person can take in, beside a result that is too large for that.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sketch {
    /// The automaton.
    pub automaton: Automaton,
    /// Its fidelity, on the words that measured the result.
    pub fidelity: f64,
}

/// How the kinds fared that were tried for [`Kind::Auto`](crate::Kind::Auto).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KindsTried {
    /// Each kind's [name](Automaton::kind), with its fidelity on the same words. On deeper words,
    /// that is the balanced one.
    pub fidelities: Vec<(&'static str, f64)>,
    /// The longest of those words if they are deeper ones, or `None` if they are like the user's.
    pub max_length: Option<usize>,
}

impl Extraction {
    /// The findings of the result's kind, if they are of the type `D`.
    ///
    /// ```
    /// use autex_search::weighted::WeightedDetails;
    /// use autex_search::{Closure, ExtractOptions, extract};
    ///
    /// let mut model = Closure::regressor("ab".parse()?, |word| 0.5_f64.powi(word.len() as i32));
    /// let extraction = extract(&mut model, &ExtractOptions::default())?;
    /// assert!(extraction.details::<WeightedDetails>().is_some_and(|found| found.r_squared > 0.99));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn details<D: Details>(&self) -> Option<&D> {
        (self.details.as_deref()? as &dyn Any).downcast_ref()
    }

    /// The alphabet of the words in its [details](Self::details). After a search over classes of
    /// symbols it has one member of each, and else it is the automaton's.
    pub fn details_alphabet(&self) -> &Alphabet {
        self.searched_alphabet.as_ref().unwrap_or(self.automaton.alphabet())
    }

    /// The symbols that `automaton`, which is the result or its sketch, treats alike. Each class begins
    /// with the commonest in the user's words.
    pub fn symbol_classes(&self, automaton: &Automaton) -> Vec<Vec<Symbol>> {
        let mut classes = automaton.symbol_classes();
        if let Some(words) = &self.given_words {
            SymbolClasses::sort(&mut classes, words);
        }
        classes
    }

    /// Takes its figures from the `measurement` of a machine with classes, on so many `words`.
    pub(crate) fn set_figures(
        &mut self,
        measurement: &Measurement,
        words: usize,
        description: &str,
    ) {
        self.fidelity = measurement.fidelity();
        self.constant_fidelity = measurement.constant().unwrap_or(0.0);
        self.fidelity_interval = Some(wilson_interval(self.fidelity, words));
        self.balanced_fidelity = measurement.balanced();
        self.has_one_class = false;
        self.measured_words = words as u64;
        self.measured_on = format!("{words} {description}");
        self.by_length = measurement.by_length();
    }

    /// The figures and findings beyond the fidelity, for people to read.
    pub fn facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        if let Some([low, high]) = self.fidelity_interval {
            let text = format!("{:.1}% to {:.1}%, at 95% confidence", 100.0 * low, 100.0 * high);
            facts.push(Fact::new("fidelity interval", text));
        }
        if let Some(length) = self.exact_up_to {
            facts.push(Fact::new("exact", format!("on every word of up to {length} symbols")));
        }
        if let Some(share) = self.balanced_fidelity {
            let text = format!("{:.2}%, with each class counted equally", 100.0 * share);
            facts.push(Fact::new("balanced fidelity", text));
        }
        if let Some(details) = &self.details {
            facts.extend(details.facts(self.details_alphabet()));
        }
        if let Some(KindsTried { fidelities, max_length }) = &self.kinds_tried {
            let share = |(kind, share): &(&str, f64)| {
                format!("{kind} {:.1}%", (1000.0 * share).floor() / 10.0)
            };
            let shares = Vec::from_iter(fidelities.iter().map(share)).join(", ");
            let text = match max_length {
                Some(length) => format!("{shares}, on deeper words of up to {length} symbols"),
                None => format!("{shares}, on words like the given ones"),
            };
            facts.push(Fact::new("kinds tried", text));
        }
        if let Some(threshold) = self.chosen_threshold {
            let text = format!("{threshold}, as none was given, from the model's probabilities");
            facts.push(Fact::new("threshold", text));
        }
        facts
    }

    /// The same figures and findings, as they stand in the [JSON](Self::to_json).
    pub fn figures(&self) -> Map<String, Value> {
        let mut entries: Vec<(&str, Value)> = Vec::new();
        if self.automaton.unit() == "term" {
            entries.push(("terms", self.automaton.states().into()));
        }
        entries.push(("constant_fidelity", self.constant_fidelity.into()));
        entries.extend(self.fidelity_interval.map(|ends| ("fidelity_interval", json!(ends))));
        entries.extend(self.exact_up_to.map(|length| ("exact_up_to", json!(length))));
        entries.extend(self.balanced_fidelity.map(|share| ("balanced_fidelity", json!(share))));
        if let Some(details) = &self.details {
            entries.extend(details.to_json(self.details_alphabet()));
        }
        if let Some(tried) = &self.kinds_tried {
            entries.push(("kinds_tried", tried.fidelities.iter().copied().collect()));
        }
        if let Some(TraceCounts { traces, disagreements, is_refitted }) = self.traces {
            entries.push(("traces", traces.into()));
            entries.extend(disagreements.map(|count| ("disagreements", count.into())));
            entries.push(("refitted", is_refitted.into()));
        }
        entries.extend(self.chosen_threshold.map(|threshold| ("threshold", json!(threshold))));
        object(entries)
    }

    /// The object that the command prints as JSON.
    pub fn to_json(&self) -> Value {
        let text = |word: &Word| self.automaton.alphabet().format(word);
        let exception = |exception: &Exception| {
            let Exception { word, network, automaton } = exception;
            json!({ "word": text(word), "network": network, "automaton": automaton })
        };
        let size =
            |point: &SizePoint| json!({ "states": point.states, "fidelity": point.fidelity });
        let length = |point: &LengthPoint| {
            let LengthPoint { length, words, fidelity } = point;
            json!({ "length": length, "words": words, "fidelity": fidelity })
        };
        let round = |round: &Round| {
            let word = text(round.counterexample.as_ref()?);
            let seconds = round.elapsed.as_secs_f64();
            Some(
                json!({ "word": word, "states": round.states, "seconds": seconds, "queries": round.queries }),
            )
        };
        let names = |class: &Vec<Symbol>| -> Value {
            class.iter().map(|&symbol| self.automaton.alphabet().name(symbol)).collect()
        };
        let mut all = object([
            ("kind", self.automaton.kind().into()),
            ("states", self.automaton.states().into()),
            ("stop", self.stop.name().into()),
            ("fidelity", (!self.has_one_class).then_some(self.fidelity).into()),
            ("measured_on", self.measured_on.as_str().into()),
            ("membership_queries", self.membership_queries.into()),
            ("network_steps", self.network_steps.into()),
            ("seconds", self.elapsed.as_secs_f64().into()),
        ]);
        all.extend(self.figures());
        all.extend(object([
            ("notes", self.notes.as_slice().into()),
            ("symbol_classes", self.symbol_classes(&self.automaton).iter().map(names).collect()),
            ("exceptions", self.exceptions.iter().map(exception).collect()),
            ("curve", self.curve.iter().map(size).collect()),
            ("fidelity_by_length", self.by_length.iter().map(length).collect()),
            ("counterexamples", self.rounds.iter().filter_map(round).collect()),
        ]));
        all.into()
    }
}

fn object<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Map<String, Value> {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
