//! Where the words for learning, choosing and measuring come from.

use autex_automata::{ModelError, Words};
use autex_learners::weighted::Target;
use autex_words::{Sample, Sampler, Trace};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::outputs::{Tracing, add_traces, add_values, target};
use super::unusual::Unusual;
use crate::access::ModelAccess;
use crate::config::WeightedConfig;
use crate::error::ExtractError;
use crate::job::Job;
use crate::names::Heuristic;
use crate::plan::{Purpose, Request};

pub(crate) struct TraceSource {
    pub(super) target: Target,
    pub(crate) symbols: usize,
    pub(crate) config: WeightedConfig,
    /// The length of the words that show whether an automaton diverges.
    pub(super) long_length: usize,
    unusual: Option<Unusual>,
    sampler: Sampler,
}

impl TraceSource {
    pub(crate) fn new(job: &mut Job<'_>) -> Result<Self, ExtractError> {
        job.model.regressor(0)?;
        let options = job.options;
        let config = &options.config.weighted;
        let symbols = job.model.symbols();
        let mut sampler = Sampler::new(symbols, options.seed);
        let target = target(&job.model);
        if target == Target::Distribution {
            let words = job.model.samples(16, options.max_length, sampler.seed())?;
            let chances = job.model.predictor(words.len())?.next_probabilities(&words)?;
            if chances.chunks(symbols + 1).all(|row| row[symbols] == 0.0) {
                return Err(ExtractError::NoEnd);
            }
        }

        let may_breed = target == Target::Number && job.given.training.is_empty() && symbols > 0;
        let unusual = if may_breed && options.config.uses(Heuristic::Breeding) {
            Unusual::discover(sampler.seed(), job)?
        } else {
            None
        };
        // A black box pays for each prefix of a long word anew.
        let stretch = if job.model.has_states() { 10 } else { 3 };
        let long_length =
            (stretch * options.max_length).min(config.max_length).min(job.model.length_limit());
        let long_length = long_length.max(options.max_length);
        Ok(Self { target, symbols, config: config.clone(), long_length, unusual, sampler })
    }

    /// Whether most random words get one and the same output.
    pub(super) fn has_usual_output(&self) -> bool {
        self.unusual.is_some()
    }

    pub(super) fn seed(&mut self) -> u64 {
        self.sampler.seed()
    }

    /// The traces of `sample`, in a random order.
    pub(super) fn shuffled<'s>(&mut self, sample: &'s Sample<f32>) -> Vec<Trace<'s, f32>> {
        let mut traces = Vec::from_iter(sample.traces());
        traces.shuffle(&mut Pcg64Mcg::seed_from_u64(self.seed()));
        traces
    }

    pub(super) fn long_words(&mut self, symbols: usize) -> Words {
        self.sampler.random(symbols / self.long_length, self.long_length..=self.long_length)
    }

    /// What the test words are, after their number.
    pub(crate) fn description(&self, job: &Job<'_>) -> Option<String> {
        let length = job.options.max_length;
        job.given.training.is_empty().then(|| match (self.target, &self.unusual) {
            (Target::Distribution, _) => "fresh samples of the model".into(),
            (Target::Number, None) => format!("fresh random words of length 1 to {length}"),
            (Target::Number, Some(_)) => format!(
                "fresh words of length up to {length}: half random, half bred for unusual outputs"
            ),
        })
    }

    pub(crate) fn draw<M>(
        &mut self,
        request: &Request<'_, M>,
        sample: &mut Sample<f32>,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        if request.purpose == Purpose::Test {
            return self.draw_test(request, sample, &mut job.model);
        }
        let earlier_words = sample.words().len();
        let earlier_size = sample.size();
        let is_regressor = self.target == Target::Number;

        // Up to three quarters are words that were chosen for their outputs, and the rest are plain.
        let chosen = self.chosen_words(request, job)?;
        let model = &mut job.model;
        add_traces(
            &chosen,
            &Tracing { favours_whole: is_regressor, ..Tracing::default() },
            sample,
            model,
        )?;
        let left = request.size.saturating_sub(sample.size() - earlier_size).max(request.size / 4);
        let length = request.max_length;
        let plain = if is_regressor {
            self.sampler.random(left.div_ceil(length), length..=length)
        } else {
            self.model_samples(left, model)?
        };
        add_traces(&plain, &Tracing::default(), sample, model)?;
        if !is_regressor {
            return Ok(());
        }

        // A network may itself diverge on long words, and no automaton should follow it there.
        let outputs = sample.traces().skip(earlier_words).flat_map(|trace| trace.labels).copied();
        let low = outputs.clone().fold(f32::MAX, f32::min);
        let high = outputs.fold(f32::MIN, f32::max);
        let room = self.config.max_spans as f32 * (high - low);
        let range = (low - room).max(f32::MIN)..=(high + room).min(f32::MAX);
        let long = self.long_words((request.size as f64 * self.config.long_share) as usize);
        add_traces(&long, &Tracing { range, favours_whole: false }, sample, model)
    }

    fn draw_test<M>(
        &mut self,
        request: &Request<'_, M>,
        sample: &mut Sample<f32>,
        model: &mut ModelAccess<'_>,
    ) -> Result<(), ModelError> {
        let mut drawn = 0;
        let mut size = 0;
        while drawn < request.count() && size < request.size {
            // The test doubles, so a slow model leaves some words. Sampling and breeding ask the model
            // too, and what they draw depends on this count, so it cannot follow the clock.
            let count = sample.words().len().clamp(32, 2048).min(request.count() - drawn);
            let mut words = match &mut self.unusual {
                Some(unusual) => unusual.breed(count / 2, model)?,
                None => model.samples(count, self.long_length, self.sampler.seed())?,
            };
            words.extend(
                self.sampler
                    .random(count.saturating_sub(words.len()), 1..=request.max_length)
                    .iter(),
            );
            add_values(&words, sample, model)?;
            drawn += count;
            size += words.symbols().len();
        }
        Ok(())
    }

    /// Words like the user's own, near the hints, or with unusual outputs.
    fn chosen_words<M>(
        &mut self,
        request: &Request<'_, M>,
        job: &mut Job<'_>,
    ) -> Result<Words, ModelError> {
        let given = job.given;
        let validates = request.purpose == Purpose::Validation && !given.validation.is_empty();
        let own = if validates { &given.validation } else { &given.training };
        // How many words like these have half of the symbols.
        let count = |like: &Words| {
            request.size / 2 * like.len() / (like.symbols().len() + like.len()).max(1) + 1
        };
        let mut words = self.sampler.splices(own, count(own));
        words.extend(self.sampler.choose(own, count(own) / 2).iter());
        words.extend(self.sampler.splices(&given.hints, count(&given.hints) / 16 + 1).iter());
        if let Some(unusual) = &mut self.unusual {
            words.extend(unusual.breed(3 * request.count() / 8, &mut job.model)?.iter());
        }
        Ok(words)
    }

    /// The length at which a language model's own words are cut off.
    pub(crate) fn longest_sample(&self) -> usize {
        self.long_length.min(self.config.max_length)
    }

    /// A language model's own words, with about `size` prefixes in all.
    fn model_samples(
        &mut self,
        size: usize,
        model: &mut ModelAccess<'_>,
    ) -> Result<Words, ModelError> {
        let longest = self.longest_sample();
        let mut words = Words::new();
        while let Some(left @ 1..) = size.checked_sub(words.len() + words.symbols().len()) {
            // The words so far tell how many more it takes.
            let count = match words.len() {
                0 => left / longest,
                drawn => left * drawn / (size - left),
            };
            words.extend(model.samples(count + 1, longest, self.seed())?.iter());
        }
        Ok(words)
    }
}
