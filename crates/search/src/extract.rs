//! From a model to an automaton.

use std::any::Any;

use autex_automata::{Class, Task, WordModel, Words};

use crate::additive::Additive;
use crate::auto::Approximation;
use crate::counter::Counter;
use crate::driver::drive;
use crate::error::ExtractError;
use crate::extraction::Extraction;
use crate::finite::Finite;
use crate::job::Job;
use crate::journal::{Observer, Progress};
use crate::kind::{MachineKind, Proposer};
use crate::measure::measure;
use crate::names::Kind;
use crate::options::ExtractOptions;
use crate::probabilistic::Probabilistic;
use crate::split::Split;
use crate::weighted::{Published, Weighted};
use crate::{auto, grouping, procedural, readable};

/// The share of the time and the queries that may go into looking through very many given words.
const THINNING_SHARE: f64 = 0.1;

/// The automaton that `model` has learned. See the [crate's example](crate).
///
/// # Errors
///
/// If the options suit neither each other nor the model, or nothing could be measured. A time limit,
/// an interrupt or a model that fails midway is no error: the result is then the best so far, and
/// [`Extraction::stop`] says so.
pub fn extract(
    model: &mut dyn WordModel,
    options: &ExtractOptions,
) -> Result<Extraction, ExtractError> {
    Extractor::new(options).run(model)
}

/// As [`extract`], and calls `observer` often on the way.
///
/// # Errors
///
/// As for [`extract`].
pub fn extract_with_progress(
    model: &mut dyn WordModel,
    options: &ExtractOptions,
    observer: impl FnMut(Progress),
) -> Result<Extraction, ExtractError> {
    Extractor::new(options).observer(observer).run(model)
}

/// An extraction with parts of your own. See [`Proposer`] for an example.
#[must_use]
pub struct Extractor<'e> {
    options: &'e ExtractOptions,
    observer: Box<dyn FnMut(Progress) + 'e>,
    proposers: Vec<Box<dyn Any>>,
    kinds: Vec<Approximation<'e>>,
}

impl<'e> Extractor<'e> {
    /// The extraction that [`extract`] runs.
    pub fn new(options: &'e ExtractOptions) -> Self {
        Self { options, observer: Box::new(|_| {}), proposers: Vec::new(), kinds: Vec::new() }
    }

    /// Calls `observer` often on the way.
    pub fn observer(self, observer: impl FnMut(Progress) + 'e) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Gives `proposer` a turn in each epoch of the search for the kind `K`, after that kind's own.
    pub fn proposer<K: MachineKind>(mut self, proposer: impl Proposer<K> + 'static) -> Self {
        let proposer: Box<dyn Proposer<K>> = Box::new(proposer);
        self.proposers.push(Box::new(proposer));
        self
    }

    /// Enters the kind that `make` gives among those of [`Kind::Auto`]. Like scorecards, it is tried
    /// where a finite machine keeps erring, and wins if its description is the shortest. An error of
    /// `make` that is not the model's only leaves it out.
    pub fn kind<K: MachineKind<Label = Option<Class>>>(
        mut self,
        make: impl Fn(&mut Job<'_>) -> Result<K, ExtractError> + 'e,
    ) -> Self {
        self.kinds.push(auto::approximation(make));
        self
    }

    /// The automaton that `model` has learned, of the kind that the options name.
    ///
    /// # Errors
    ///
    /// As for [`extract`].
    pub fn run(self, model: &mut dyn WordModel) -> Result<Extraction, ExtractError> {
        let split = self.split();
        self.run_on(model, split)
    }

    /// As [`run`](Self::run), for a kind of your own, which `make` gives. The options' kind then only
    /// says which other options are allowed.
    ///
    /// # Errors
    ///
    /// Those of `make`, and as for [`extract`].
    pub fn run_as<K: MachineKind>(
        self,
        model: &mut dyn WordModel,
        make: impl FnOnce(&mut Job<'_>) -> Result<K, ExtractError>,
    ) -> Result<Extraction, ExtractError> {
        self.options.check(kind_for(model, self.options))?;
        let split = self.split();
        self.in_job(model, split, |job, test| search(make(job)?, test, job))
    }

    fn split(&self) -> Split {
        let ExtractOptions { words, hints, config, seed, .. } = self.options;
        Split::new(words, hints, &config.driver, *seed)
    }

    fn run_on(
        mut self,
        model: &mut dyn WordModel,
        split: Split,
    ) -> Result<Extraction, ExtractError> {
        let kind = kind_for(model, self.options);
        self.options.check(kind)?;
        let kinds = std::mem::take(&mut self.kinds);
        self.in_job(model, split, |job, test| {
            let has_classes = !matches!(kind, Kind::Wfa | Kind::Pdfa);
            let threshold = if has_classes { job.model.choose_threshold()? } else { None };
            let has_method = job.options.learner.is_some() || !job.options.oracles.is_empty();
            let of_kind = |test: &Words, job: &mut Job<'_>| match kind {
                Kind::Auto => auto::extract(&kinds, test, job),
                Kind::Dfa | Kind::Moore | Kind::Mealy => search(Finite::new(kind, job)?, test, job),
                Kind::Wfa if has_method => search(Published::new(job)?, test, job),
                Kind::Wfa => search(Weighted::new(job)?, test, job),
                Kind::Pdfa => search(Probabilistic::new(job)?, test, job),
                Kind::Counter => search(Counter::new(job)?, test, job),
                Kind::Scorecard => search(Additive::new(job)?, test, job),
                Kind::Spa => procedural::extract(test, job),
            };
            // A scorecard finds sets of symbols for itself, and weights differ for every symbol.
            let grouped = match kind {
                Kind::Scorecard | Kind::Wfa | Kind::Pdfa => None,
                _ => grouping::extract(test, job, |job| of_kind(&Words::new(), job))?,
            };
            let mut extraction = grouped.map_or_else(|| of_kind(test, job), Ok)?;
            readable::amend(&mut extraction, test, job);
            Ok(Extraction { chosen_threshold: threshold, ..extraction })
        })
    }

    /// Runs `work` on a job that knows nothing of the test words, and passes those beside it.
    fn in_job(
        self,
        model: &mut dyn WordModel,
        mut split: Split,
        work: impl FnOnce(&mut Job<'_>, &Words) -> Result<Extraction, ExtractError>,
    ) -> Result<Extraction, ExtractError> {
        let limit = model.length_limit();
        self.options.check_words(model.alphabet().len(), limit)?;
        let options = ExtractOptions {
            words: Words::new(),
            hints: Words::new(),
            max_length: self.options.max_length.min(limit).max(1),
            deadline: self.options.deadline.within(self.options.time),
            ..self.options.clone()
        };
        let _allowance = match (options.max_queries, model.meter()) {
            (Some(_), None) => return Err(ExtractError::NoMeter),
            (most, meter) => most.zip(meter).map(|(most, meter)| meter.allow(most)),
        };
        let observer = Observer::new(self.observer).counting(model.meter());
        model.set_deadline(&options.deadline);
        let thinning = model.meter().and_then(|meter| meter.allow_share(THINNING_SHARE));
        let thinned =
            split.thin(model, &options.config.driver, &options.deadline.share(THINNING_SHARE));
        drop(thinning);
        let result = thinned.map_err(ExtractError::from).and_then(|()| {
            let mut job = Job::new(model, &options, &split.given, observer);
            job.added_proposers = self.proposers;
            work(&mut job, &split.test)
        });
        model.set_deadline(&self.options.deadline);
        result
    }
}

fn search<K: MachineKind>(
    kind: K,
    test: &Words,
    job: &mut Job<'_>,
) -> Result<Extraction, ExtractError> {
    measure(drive(kind, job), test, job)
}

/// The kind that `options` name, or else the one that suits `model`.
fn kind_for(model: &mut dyn WordModel, options: &ExtractOptions) -> Kind {
    let usual = match model.task() {
        Task::Classifier => Kind::Moore,
        // With a threshold, a regressor accepts and rejects.
        Task::Regressor if model.classifier().is_err() => Kind::Wfa,
        _ => Kind::Dfa,
    };
    let is_free = options.learner.is_none() && options.oracles.is_empty() && usual != Kind::Wfa;
    match options.kind {
        Some(Kind::Auto) | None if is_free => Kind::Auto,
        Some(Kind::Auto) | None => usual,
        Some(kind) => kind,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use autex_automata::Symbol;
    use autex_words::Sampler;

    use super::*;
    use crate::Closure;

    /// Balanced brackets over `()x`, with a slip on each word of exactly 14 symbols.
    fn accepts(word: &[Symbol]) -> bool {
        let step =
            |depth: u32, symbol: &Symbol| depth.checked_add_signed([1, -1, 0][symbol.index()]);
        (word.iter().try_fold(0, step) == Some(0)) != (word.len() == 14)
    }

    #[test]
    fn other_test_words_change_no_result() -> Result<(), Box<dyn std::error::Error>> {
        for kind in [Kind::Auto, Kind::Dfa, Kind::Counter, Kind::Spa, Kind::Wfa, Kind::Scorecard] {
            let mut options = ExtractOptions { kind: Some(kind), ..ExtractOptions::default() };
            options.words = Sampler::new(3, 0).random(200, 1..=10);
            options.max_states = Some(6);
            options.time = Duration::from_secs(600);
            options.config.weighted.epochs.truncate(2);
            options.config.finite.stable_words = 1 << 12;
            let run = |length: usize| {
                let mut model = match kind {
                    Kind::Wfa => Closure::regressor("()x".parse()?, |word| accepts(word).into()),
                    _ => Closure::acceptor("()x".parse()?, accepts),
                };
                let extractor = Extractor::new(&options);
                let test = Sampler::new(3, 1).random(40, length..=length);
                let split = Split { test, ..extractor.split() };
                Ok::<_, Box<dyn std::error::Error>>(extractor.run_on(&mut model, split)?)
            };
            // Any small machine is right on the first words, and wrong on the second.
            let [plain, slipping] = [run(5)?, run(14)?];
            assert!(plain.fidelity > slipping.fidelity, "{kind}");
            assert_eq!(plain.automaton, slipping.automaton, "{kind}");
            assert_eq!(plain.curve, slipping.curve, "{kind}");
            assert_eq!(plain.rounds.len(), slipping.rounds.len(), "{kind}");
        }
        Ok(())
    }
}
