//! Ordinary words: those on which fidelity is measured.

use autex_automata::{Class, ModelError, Moore, State, Symbol, Word, Words};
use autex_learners::sample::{Counting, Sample};
use autex_words::Sampler;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::own::{OwnWords, beyond};
use crate::ExtractOptions;
use crate::access::ModelAccess;
use crate::given::GivenWords;
use autex_words::lengths::{scales, shares};

/// Of so many words or more, one in so many serves only to validate. Variations on the others would
/// flatter a machine that has learned those by heart. Fewer words cannot be spared.
const LEAST_TO_SPLIT: usize = 1000;
const VALIDATING_ONE_IN: usize = 5;
/// A class is rare with less than this part of an equal share of random words.
const RARE: f64 = 0.1;

/// What a sample is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Training,
    Validation,
    Test,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Random,
    /// Random words alone would miss a class, the hints or a language model's own words.
    Guided,
    Own,
}

pub(super) struct WordSource {
    pub(super) origin: Origin,
    /// The hints, the user's words but those held out, and words of a rare class that were found.
    pub(super) examples: Words,
    /// The machine through which guided words walk.
    pub(super) guide: Option<Moore>,
    own: OwnWords,
    validating: Option<OwnWords>,
    held_out: Words,
    max_length: usize,
    sampler: Sampler,
    rng: Pcg64Mcg,
}

impl WordSource {
    pub(super) fn new(options: &ExtractOptions, model: &ModelAccess<'_>) -> Self {
        let mut rng = Pcg64Mcg::seed_from_u64(options.seed);
        let symbols = model.symbols();
        let GivenWords { hints: mut examples, own, held_out } =
            GivenWords::split(options, &mut rng);
        let origin = match own.len() {
            1.. => Origin::Own,
            0 if examples.is_empty() && !model.is_language_model() => Origin::Random,
            0 => Origin::Guided,
        };
        let spared = if own.len() < LEAST_TO_SPLIT { 0 } else { own.len() / VALIDATING_ONE_IN };
        let validating =
            (spared > 0).then(|| OwnWords::new(own.iter().take(spared).collect(), symbols));
        let own: Words = own.iter().skip(spared).collect();
        examples.extend(own.iter());
        Self {
            origin,
            examples,
            guide: None,
            own: OwnWords::new(own, symbols),
            validating,
            held_out,
            max_length: options.max_length,
            sampler: Sampler::new(symbols, rng.random()),
            rng,
        }
    }

    /// How many symbols it takes to give one of the user's words. Other words count as one symbol,
    /// since their prefixes are much like themselves.
    pub(super) fn symbols_per_word(&self) -> usize {
        self.own.mean_length().max(1)
    }

    /// The user's words of `class` that are for training, once a training set was drawn.
    pub(super) fn own_words(&self, class: Class) -> impl Iterator<Item = &[Symbol]> {
        self.own.of_class(class)
    }

    pub(super) fn seed(&mut self) -> u64 {
        self.rng.random()
    }

    /// Turns to guided words if `machine` has a class that `random` words seldom have.
    pub(super) fn notice_rare_classes(&mut self, machine: &Moore, random: &Sample) {
        let counts = random.class_counts();
        let least = RARE * counts.iter().sum::<u64>() as f64 / counts.len().max(2) as f64;
        let is_rare = |class: Class| counts.get(class as usize).is_none_or(|&n| (n as f64) < least);
        let is_one_class = counts.iter().filter(|&&count| count > 0).count() < 2;
        let mut classes = State::all(machine.states()).map(|state| machine.output(state));
        if self.origin == Origin::Random && (is_one_class || classes.any(is_rare)) {
            self.origin = Origin::Guided;
        }
    }

    /// Adds words of about `size` symbols in all to `sample`.
    pub(super) fn draw(
        &mut self,
        sample: &mut Sample,
        size: usize,
        purpose: Purpose,
        model: &mut ModelAccess<'_>,
    ) -> Result<(), ModelError> {
        let is_free = model.is_language_model();
        let whole = if is_free { Counting::WholeWithPrefixes } else { Counting::Whole(1) };
        let scales = scales(self.max_length);
        let part = if purpose == Purpose::Test { size } else { size.div_ceil(scales.len()) };
        let mut words = Words::new();
        if self.origin == Origin::Own {
            words = self.like_own(size, purpose, model)?;
        } else {
            for length in scales {
                let drawn = match self.origin {
                    Origin::Random => self.sampler.random(part.div_ceil(length), length..=length),
                    _ => self.guided(part, length, model)?,
                };
                words.extend(drawn.iter());
            }
        }
        let counting = if self.origin == Origin::Random { Counting::EveryPrefix } else { whole };
        let limit = model.length_limit();
        let words = words.iter().filter(|word| word.len() <= limit).collect();
        model.ask(|teacher| sample.add(&words, counting, teacher))
    }

    /// Adds short words that pass through each state of `machine`, which random words may seldom do.
    /// They count as a fifth of the sample.
    pub(super) fn cover(
        &mut self,
        sample: &mut Sample,
        machine: &Moore,
        model: &mut ModelAccess<'_>,
    ) -> Result<(), ModelError> {
        const COUNT: u8 = 8;
        let count = sample.count() / 4 / usize::from(COUNT);
        let tests = self.sampler.w_method(machine, count, 1);
        let short: Words = tests.iter().filter(|word| word.len() <= self.max_length / 2).collect();
        model.ask(|teacher| sample.add(&short, Counting::Whole(COUNT), teacher))
    }

    /// Adds walks through `machine` to guided words, as a fifth of the sample. A machine that was
    /// fitted to such words may accept nonsense that none of them shows.
    pub(super) fn challenge(
        &mut self,
        sample: &mut Sample,
        machine: &Moore,
        model: &mut ModelAccess<'_>,
    ) -> Result<(), ModelError> {
        if self.origin != Origin::Guided {
            return Ok(());
        }
        let mut walks = Words::new();
        for (count, length) in shares(sample.count() / 4, self.max_length) {
            walks.extend(self.sampler.walks(machine, count, 1..=length).iter());
        }
        let walks = walks.iter().filter(|word| word.len() <= self.max_length).collect();
        model.ask(|teacher| sample.add(&walks, Counting::Whole(1), teacher))
    }

    /// What the words for the report are, after their number.
    pub(super) fn description(&self, model: &ModelAccess<'_>) -> String {
        let length = self.max_length;
        match self.origin {
            Origin::Random => {
                format!("fresh random words of length up to {length}, with their prefixes")
            }
            Origin::Guided => {
                let samples = if model.is_language_model() { "the model's samples, " } else { "" };
                format!(
                    "fresh words of length up to about {length}: {samples}random ones, walks through \
                     an automaton, and near misses"
                )
            }
            Origin::Own if self.own.is_one_sided() => {
                "words: given ones, held out from the search, and edits of those".into()
            }
            Origin::Own => GivenWords::DESCRIPTION.into(),
        }
    }

    fn guided(
        &mut self,
        size: usize,
        length: usize,
        model: &mut ModelAccess<'_>,
    ) -> Result<Words, ModelError> {
        let (count, lengths) = (2 * size.div_ceil(length + 1), 1..=length);
        let mut typical = model.samples(count / 4, length, self.rng.random())?;
        if let Some(guide) = &self.guide {
            typical.extend(self.sampler.walks(guide, count / 3, lengths.clone()).iter());
        }
        let mut originals = typical.clone();
        originals.extend(self.sampler.splices(&self.examples, 1 + count / 8).iter());
        let longest = originals.iter().map(<[_]>::len).max().unwrap_or(0).max(length);
        let near_misses = self.sampler.mutations(&originals, count / 2);

        let mut words: Vec<Word> = originals.iter().map(<[_]>::to_vec).collect();
        words.extend(near_misses.iter().filter(|word| word.len() <= longest).map(<[_]>::to_vec));
        let random = self.sampler.random(count.saturating_sub(words.len()).max(count / 8), lengths);
        words.extend(random.iter().map(<[_]>::to_vec));
        words.shuffle(&mut self.rng);
        Ok(words.iter().collect())
    }

    fn like_own(
        &mut self,
        size: usize,
        purpose: Purpose,
        model: &mut ModelAccess<'_>,
    ) -> Result<Words, ModelError> {
        if purpose == Purpose::Test {
            let mut words = self.held_out.clone();
            if self.own.is_one_sided() {
                words.extend(beyond(&self.held_out, self.held_out.len(), &mut self.sampler).iter());
            }
            return Ok(words);
        }
        let count = size.div_ceil(self.symbols_per_word());
        let validating = self.validating.as_mut().filter(|_| purpose == Purpose::Validation);
        validating.unwrap_or(&mut self.own).draw(
            count,
            purpose,
            (&mut self.sampler, &mut self.rng),
            model,
        )
    }
}
