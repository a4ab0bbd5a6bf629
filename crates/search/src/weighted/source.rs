//! Where the words for learning, choosing and reporting come from.

use autex_automata::{ModelError, Word, Words};
use autex_learners::weighted::{Target, Trace};
use autex_words::Sampler;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::unusual::Unusual;
use crate::access::ModelAccess;
use crate::given::GivenWords;
use crate::{ExtractOptions, Heuristic};
use autex_words::lengths::{scales, shares};

/// The share of a regressor's sample, in symbols, that long words have.
const LONG_ONE_IN: usize = 10;
/// A long word is followed while its output stays within this many spans of the ordinary ones.
const WILDEST: f32 = 2.0;
/// No ordinary word for learning is longer.
const LONGEST: usize = 1000;

pub(super) struct TraceSource {
    pub(super) target: Target,
    /// The length of the words that show whether an automaton diverges.
    pub(super) long_length: usize,
    max_length: usize,
    hints: Words,
    own: Words,
    /// The user's words that neither the search nor the report has seen.
    held_out: Vec<Word>,
    unusual: Option<Unusual>,
    sampler: Sampler,
    rng: Pcg64Mcg,
}

impl TraceSource {
    pub(super) fn new(
        options: &ExtractOptions,
        model: &mut ModelAccess<'_>,
    ) -> Result<Self, ModelError> {
        let mut rng = Pcg64Mcg::seed_from_u64(options.seed);
        let GivenWords { hints, own, held_out } = GivenWords::split(options, &mut rng);
        // A black box may be slow, and pays for each prefix of a long word anew.
        let (count, stretch) = if model.has_states() { (512, 10) } else { (64, 3) };
        let (max_length, limit) = (options.max_length, model.length_limit());
        let unusual = match (model.target(), own.len()) {
            (Target::Number, 0)
                if model.symbols() > 0 && options.config.uses(Heuristic::Breeding) =>
            {
                Unusual::discover(&hints, count, max_length.min(LONGEST), rng.random(), model)?
            }
            _ => None,
        };
        Ok(Self {
            target: model.target(),
            long_length: (stretch * max_length).min(LONGEST.min(limit)).max(max_length),
            max_length,
            hints,
            own,
            held_out: held_out.iter().map(|word| word.to_vec()).collect(),
            unusual,
            sampler: Sampler::new(model.symbols(), rng.random()),
            rng,
        })
    }

    /// Whether most random words get one and the same output.
    pub(super) fn has_usual_output(&self) -> bool {
        self.unusual.is_some()
    }

    pub(super) fn seed(&mut self) -> u64 {
        self.rng.random()
    }

    /// Words with about `size` prefixes in all, in random order.
    pub(super) fn traces(
        &mut self,
        size: usize,
        model: &mut ModelAccess<'_>,
    ) -> Result<Vec<Trace>, ModelError> {
        let length = self.max_length.min(LONGEST);
        let special = self.special(size / 2, model)?;
        let mut traces = model.traces(&special)?;
        let left = size.saturating_sub(traces.iter().map(Trace::size).sum()).max(size / 4);
        if self.target == Target::Distribution {
            let samples = self.samples(left, model)?;
            traces.append(&mut model.traces(&samples)?);
        } else {
            // These words were chosen for their own outputs, not for those of their prefixes.
            traces.iter_mut().for_each(|trace| trace.last_weight = trace.size() as f32 / 2.0);
            let scales = scales(length);
            for &length in &scales {
                let count = left.div_ceil(length * scales.len());
                traces.append(&mut model.traces(&self.sampler.random(count, length..=length))?);
            }

            let outputs = || traces.iter().flat_map(|trace| trace.outputs.iter().copied());
            let (low, high) =
                (outputs().fold(f32::MAX, f32::min), outputs().fold(f32::MIN, f32::max));
            let tame = low - WILDEST * (high - low)..=high + WILDEST * (high - low);
            let long = self.long_words(size / LONG_ONE_IN / self.long_length);
            for mut trace in model.traces(&long)? {
                trace.keep_while(|output| tame.contains(&output));
                traces.push(trace);
            }
        }
        traces.shuffle(&mut self.rng);
        Ok(traces)
    }

    /// Up to `count` words that the search never sees.
    pub(super) fn for_report(
        &mut self,
        count: usize,
        model: &mut ModelAccess<'_>,
    ) -> Result<Words, ModelError> {
        if !self.own.is_empty() {
            return Ok(self.held_out.drain(..count.min(self.held_out.len())).collect());
        }
        if self.target == Target::Distribution {
            return model.samples(count, self.long_length, self.seed());
        }
        let mut words = match &mut self.unusual {
            Some(unusual) => unusual.breed(count / 2, model)?,
            None => Words::new(),
        };
        for (count, length) in shares(count - words.len(), self.max_length) {
            words.extend(self.sampler.random(count, 1..=length).iter());
        }
        Ok(words)
    }

    pub(super) fn long_words(&mut self, count: usize) -> Words {
        self.sampler.random(count, self.long_length..=self.long_length)
    }

    /// What the words for the report are, after their number.
    pub(super) fn description(&self) -> String {
        let length = self.max_length;
        match (self.target, &self.unusual) {
            _ if !self.own.is_empty() => GivenWords::DESCRIPTION.into(),
            (Target::Distribution, _) => "fresh samples of the model".into(),
            (Target::Number, None) => format!("fresh random words of length 1 to {length}"),
            (Target::Number, Some(_)) => format!(
                "fresh words of length up to {length}: half random, half bred for unusual outputs"
            ),
        }
    }

    /// Words of about `size` symbols like the user's own, with unusual outputs, or near the hints.
    fn special(&mut self, size: usize, model: &mut ModelAccess<'_>) -> Result<Words, ModelError> {
        let count =
            |like: &Words| size * like.len() / (like.symbols().len() + like.len()).max(1) + 1;
        let mut words = self.sampler.splices(&self.own, count(&self.own));
        words.extend(self.sampler.choose(&self.own, count(&self.own) / 2).iter());
        words.extend(self.sampler.splices(&self.hints, count(&self.hints) / 16 + 1).iter());
        if let Some(unusual) = &mut self.unusual {
            let count = 3 * size / (2 * self.max_length.min(LONGEST) + 2);
            words.extend(unusual.breed(count, model)?.iter());
        }
        Ok(words.iter().filter(|word| word.len() <= model.length_limit()).collect())
    }

    /// A language model's own words, with about `size` prefixes in all.
    fn samples(&mut self, size: usize, model: &mut ModelAccess<'_>) -> Result<Words, ModelError> {
        let (mut words, longest) = (Words::new(), self.long_length.min(LONGEST));
        while let Some(left @ 1..) = size.checked_sub(words.len() + words.symbols().len()) {
            let count = match words.len() {
                0 => left / longest,
                drawn => left * drawn / (size - left),
            };
            let drawn = model.samples(count + 1, longest, self.seed())?;
            words.extend(drawn.iter());
        }
        Ok(words)
    }
}
