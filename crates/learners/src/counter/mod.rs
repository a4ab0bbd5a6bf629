//! Learns a counter automaton from labelled words.
//!
//! Once it is fixed what each counter counts, its signs along a word are known, and the control is
//! a finite machine over symbols and signs. So counters are ranked by how well their signs predict
//! the classes, and a local search fits a control to the best. Both tolerate noise.
//!
//! ```
//! use autex_automata::{Alphabet, Deadline, Symbol};
//! use autex_learners::counter::{CounterLearner, CounterLearnerConfig, Scope};
//! use autex_words::{Counting, Sample, Sampler};
//!
//! let count = |word: &[Symbol], symbol| word.iter().filter(|&&other| other == Symbol(symbol)).count();
//! let mut model = |word: &[Symbol]| u32::from(count(word, 0) > 2 * count(word, 1));
//! let mut sample = Sample::default();
//! sample.ask(&Sampler::new(2, 0).random(500, 1..=20), Counting::WholeWithPrefixes(1), &mut model)?;
//!
//! let mut learner = CounterLearner::new(2, 0, CounterLearnerConfig::default(), 0);
//! learner.read(&sample, 500)?;
//! learner.improve(Scope::Counters, &Deadline::default())?;
//! let text = learner.hypothesis().map(|found| found.text(&"ab".parse::<Alphabet>().unwrap()));
//! assert_eq!(text.as_deref(), Some("c1 = #a − 2·#b; accepts when c1 > 0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod candidate;
mod config;
mod control;
mod fit;
mod increments;
mod moves;
mod ranking;
mod selection;
mod tree;

use autex_automata::counter::CounterAutomaton;
use autex_automata::{Class, Deadline, ModelError};
use autex_words::Sample;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use self::candidate::Candidate;
pub use self::config::CounterLearnerConfig;
use self::selection::{Halt, Selection};
use self::tree::PrefixTree;

/// The most symbols, and the most states of a control. Its tables are packed.
const MOST_SYMBOLS: usize = 64;
const MOST_STATES: usize = 32;

/// How much of a hypothesis may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Only the control.
    Control,
    /// The counters too, unless a better control alone does well.
    Counters,
}

/// A learner of counter automata over at most 64 symbols. It asks nothing, and whoever gives it
/// words decides when to stop. See the [module's example](self).
pub struct CounterLearner {
    config: CounterLearnerConfig,
    /// A small sample with every counterexample so far, on which controls are searched.
    small_sample: PrefixTree,
    /// All the words, which were not chosen for their errors. Candidates are weighed on these.
    full_sample: PrefixTree,
    best: Option<(Candidate, CounterAutomaton)>,
    work_left: u64,
    rng: Pcg64Mcg,
}

impl CounterLearner {
    /// A learner over an alphabet of `symbols`, for a model that gives the empty word `empty_class`.
    pub fn new(
        symbols: usize,
        empty_class: Class,
        config: CounterLearnerConfig,
        seed: u64,
    ) -> Self {
        let tree = PrefixTree::new(symbols, empty_class, config.short_length);
        Self {
            small_sample: tree.clone(),
            full_sample: tree,
            best: None,
            work_left: config.max_work.max(1),
            rng: Pcg64Mcg::seed_from_u64(seed),
            config,
        }
    }

    /// The best automaton so far. It has no counter if none helps.
    pub fn hypothesis(&self) -> Option<&CounterAutomaton> {
        self.best.as_ref().map(|(_, automaton)| automaton)
    }

    /// Whether the hypothesis had no error on the words that it was chosen on.
    pub fn is_exact(&self) -> bool {
        self.best.as_ref().is_some_and(|(best, _)| best.errors == 0.0)
    }

    /// Whether the hypothesis is so plain and so faithful that other counters are not worth a search.
    pub fn is_convincing(&self) -> bool {
        self.best.as_ref().is_some_and(|(best, _)| best.is_convincing())
    }

    /// Whether some of [`max_work`](CounterLearnerConfig::max_work) is left. Without any, only the
    /// control can still be improved.
    pub fn has_work_left(&self) -> bool {
        self.work_left > 0
    }

    /// Drops the words that it has read.
    pub fn forget_words(&mut self) {
        self.small_sample.clear();
        self.full_sample.clear();
    }

    /// Drops the hypothesis, so that the next search starts afresh.
    pub fn forget_hypothesis(&mut self) {
        self.best = None;
    }

    /// Reads new words, whose prefixes are labelled too. The first `small_words` of them join the
    /// small sample on which controls are searched, and so do the shortest errors of the hypothesis.
    /// Returns whether it erred, and if so whether on a short word.
    ///
    /// # Errors
    /// If a prefix has no label, a word is not over the alphabet, or that has more than 64 symbols.
    pub fn read(&mut self, sample: &Sample, small_words: usize) -> Result<Errors, ModelError> {
        let symbols = self.small_sample.symbols;
        if symbols > MOST_SYMBOLS {
            return Err(ModelError::BadInput(format!(
                "counters are learned over at most {MOST_SYMBOLS} symbols, and not {symbols}; group them first"
            )));
        }
        ModelError::check_symbols(sample.words().symbols(), symbols)?;
        if sample.traces().any(|trace| trace.labels.iter().skip(1).any(Option::is_none)) {
            return Err(ModelError::BadInput(
                "counters are learned from the class of every prefix; ask with Counting::WholeWithPrefixes"
                    .into(),
            ));
        }
        let mut errors = Vec::new();
        for (number, trace) in sample.traces().enumerate() {
            self.full_sample.add(trace.word, trace.labels);
            if number < small_words {
                self.small_sample.add(trace.word, trace.labels);
            }
            let Some(hypothesis) = self.hypothesis() else { continue };
            let mut first_error = None;
            trace.judge(hypothesis, |length, _, agrees| {
                first_error = first_error.or((!agrees).then_some(length));
            });
            errors.extend(first_error.map(|length| (&trace.word[..length], trace.labels)));
        }

        errors.sort_by_key(|&(word, _)| (word.len(), word));
        errors.dedup_by_key(|&mut (word, _)| word);
        for (word, labels) in errors.iter().take(self.config.max_counterexamples) {
            self.small_sample.add(word, labels);
        }
        Ok(match errors.first() {
            None => Errors::None,
            Some((word, _)) if word.len() <= self.config.short_length => Errors::OnShortWords,
            Some(_) => Errors::OnLongWords,
        })
    }

    /// Chooses the best automaton for the words so far, and says whether it is clearly better than
    /// the last hypothesis. A search that runs out of work counts as one that found a better one,
    /// since it may have been about to.
    ///
    /// # Errors
    /// If the `deadline` passes. The hypothesis is then the best so far.
    pub fn improve(&mut self, scope: Scope, deadline: &Deadline) -> Result<bool, ModelError> {
        let config = &self.config;
        let may_search = scope == Scope::Counters && self.work_left > 0;
        let max_states = config.max_states.clamp(1, MOST_STATES);
        let mut selection = Selection::new(
            &self.small_sample,
            &self.full_sample,
            max_states,
            config,
            deadline,
            &mut self.work_left,
            &mut self.rng,
        );
        let earlier = self.best.as_ref().map(|(candidate, _)| candidate);
        let cost_before = earlier.map_or(f64::INFINITY, |earlier| selection.inherit(earlier));
        let is_clear_gain = |best: &Candidate| best.cost < cost_before - config.clear_gain;

        let mut result = earlier.map_or(Ok(()), |earlier| selection.refit(earlier));
        // While a close control still gains, its counters are likely right.
        let is_close = |best: &Candidate| best.errors > 0.0 && best.errors < config.close;
        let is_settled = selection
            .best()
            .is_some_and(|best| best.is_convincing() || (is_close(best) && is_clear_gain(best)));
        if result.is_ok() && may_search && !is_settled {
            result = selection.search();
        }

        let best = selection.best().cloned();
        let has_gained = best.as_ref().is_some_and(is_clear_gain);
        if let Some(best) = best {
            let automaton =
                best.automaton().map_err(|error| ModelError::BadInput(error.to_string()))?;
            self.best = Some((best, automaton));
        }
        match result {
            Ok(()) => Ok(has_gained),
            Err(Halt::OutOfWork) => Ok(true),
            Err(Halt::Deadline(error)) => Err(error),
        }
    }
}

/// Where a hypothesis erred on some new words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errors {
    /// Nowhere.
    None,
    /// Only on words that are longer than [`short_length`](CounterLearnerConfig::short_length).
    OnLongWords,
    /// On a shorter one.
    OnShortWords,
}
