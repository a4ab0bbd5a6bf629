//! Ordinary words: those on which fidelity is measured.

use autex_automata::{Class, ModelError, Moore, State, Symbol, Words};
use autex_words::lengths::shares;
use autex_words::{Counting, Sample, Sampler, count_words, shortest_words};

use super::own::{OwnWords, beyond};
use crate::access::ModelAccess;
use crate::job::Job;
use crate::plan::{Purpose, Request};

/// A larger sample shares its prefixes, which makes it ten times as fast to score on.
pub(super) const MOST_WHOLE_WORDS: usize = 1 << 10;
/// A test of whole words gets one for so many symbols of its plan.
const SYMBOLS_PER_TEST_WORD: usize = 8;

/// Where ordinary words come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Random words, each with all its prefixes.
    Random,
    /// Walks through a machine, examples and their near misses too. Random words alone would miss a
    /// class, the hints or a language model's own words.
    Guided,
    /// The user's words, and variations on them.
    Own,
    /// All words, since they are few.
    All,
}

pub(super) struct WordSource {
    pub(super) origin: Origin,
    /// The hints, the user's training words, and words of a rare class that were found.
    pub(super) examples: Words,
    /// The machine through which guided words walk.
    pub(super) guide: Option<Moore>,
    training: OwnWords,
    validation: Option<OwnWords>,
    sampler: Sampler,
}

impl WordSource {
    pub(super) fn new(job: &Job<'_>) -> Self {
        let given = job.given;
        let most = job.options.config.finite.max_enumerated;
        let most = job.model.queries_left().map_or(most, |left| most.min(left / 2));
        let origin = if !given.training.is_empty() {
            Origin::Own
        } else if count_words(job.model.symbols(), job.options.max_length, most).is_some() {
            Origin::All
        } else if given.hints.is_empty() && !job.model.is_language_model() {
            Origin::Random
        } else {
            Origin::Guided
        };
        let symbols = job.model.symbols();
        let own = |words: &Words| {
            OwnWords::new(words.clone(), symbols, &job.options.config.finite.own_words)
        };
        Self {
            origin,
            examples: given.hints.iter().chain(given.training.iter()).collect(),
            guide: None,
            training: own(&given.training),
            validation: (!given.validation.is_empty()).then(|| own(&given.validation)),
            sampler: Sampler::new(symbols, job.options.seed),
        }
    }

    /// How many symbols it takes to give one of the user's words. Other words count as one symbol,
    /// since their prefixes are much like themselves.
    pub(super) fn symbols_per_word(&self) -> usize {
        self.training.mean_length().max(1)
    }

    /// The user's training words of `class`, once a training set was drawn.
    pub(super) fn own_words(&self, class: Class) -> impl Iterator<Item = &[Symbol]> {
        self.training.of_class(class)
    }

    pub(super) fn seed(&mut self) -> u64 {
        self.sampler.seed()
    }

    /// Turns to guided words if `machine` has a class that has less than `rare_share` of an equal
    /// share of the `random` words.
    pub(super) fn notice_rare_classes(
        &mut self,
        machine: &Moore,
        random: &Sample,
        rare_share: f64,
    ) {
        if self.origin != Origin::Random {
            return;
        }
        let counts = random.class_counts();
        let least = rare_share * counts.iter().sum::<u64>() as f64 / counts.len().max(2) as f64;
        let is_rare =
            |class: Class| counts.get(class as usize).is_none_or(|&count| (count as f64) < least);
        let is_one_class = counts.iter().filter(|&&count| count > 0).count() < 2;
        if is_one_class || State::all(machine.states()).any(|state| is_rare(machine.output(state)))
        {
            self.origin = Origin::Guided;
        }
    }

    pub(super) fn draw(
        &mut self,
        request: &Request<'_, Moore>,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let model = &mut job.model;
        let length = request.max_length;
        let words = match self.origin {
            Origin::All if !sample.words().is_empty() => return Ok(()),
            Origin::All => shortest_words(model.symbols(), usize::MAX, job.options.max_length),
            // Where each prefix costs a query, whole words measure better for the same price.
            Origin::Random if !model.answers_prefixes() && request.purpose == Purpose::Test => {
                self.sampler.random(request.size.div_ceil(SYMBOLS_PER_TEST_WORD), 1..=length)
            }
            Origin::Random if !model.answers_prefixes() && request.size <= MOST_WHOLE_WORDS => {
                self.sampler.random(request.size, 1..=length)
            }
            Origin::Random => {
                let words = self.sampler.random(request.size.div_ceil(length), length..=length);
                return model.ask(|teacher| sample.ask(&words, Counting::EveryPrefix, teacher));
            }
            Origin::Guided => self.guided(request, model)?,
            Origin::Own => {
                let count = request.size.div_ceil(self.symbols_per_word());
                let is_validation = request.purpose == Purpose::Validation;
                let own = self.validation.as_mut().filter(|_| is_validation);
                own.unwrap_or(&mut self.training).draw(
                    count,
                    request.purpose,
                    &mut self.sampler,
                    model,
                )?
            }
        };
        add_whole(&words, 1, sample, model)
    }

    /// Where nearly all the user's words have one class, as many edits of them show the other.
    pub(super) fn label_held_out(
        &mut self,
        held_out: &Words,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let mut words = held_out.clone();
        if self.training.is_one_sided() {
            words.extend(beyond(held_out, held_out.len(), &mut self.sampler).iter());
        }
        add_whole(&words, 1, sample, &mut job.model)
    }

    /// Adds short words that pass through each state of `machine`, which random words may seldom do.
    /// They count as a fifth of the sample.
    pub(super) fn cover(
        &mut self,
        machine: &Moore,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        /// Each counts as so many words, which saves queries.
        const COUNT: u8 = 8;
        let tests = self.sampler.w_method(machine, sample.count() / 4 / usize::from(COUNT), 1);
        let short = tests.iter().filter(|word| word.len() <= job.options.max_length / 2);
        add_whole(&short.collect(), COUNT, sample, &mut job.model)
    }

    /// Adds walks through `machine`, as a fifth of the sample. A machine that was fitted to guided
    /// words may accept nonsense that none of them shows.
    pub(super) fn challenge(
        &mut self,
        machine: &Moore,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let mut words = Words::new();
        for (count, length) in shares(sample.count() / 4, job.options.max_length) {
            words.extend(self.walks_within(machine, count, length).iter());
        }
        add_whole(&words, 1, sample, &mut job.model)
    }

    /// What the test words are, after their number.
    pub(super) fn description(&self, job: &Job<'_>) -> Option<String> {
        let length = job.options.max_length;
        match self.origin {
            Origin::All => Some(format!("words: all of length 1 to {length}")),
            Origin::Random if job.model.answers_prefixes() => {
                Some(format!("fresh random words of length up to {length}, with their prefixes"))
            }
            Origin::Random => Some(format!("fresh random words of length up to {length}")),
            Origin::Guided => {
                let samples =
                    if job.model.is_language_model() { "the model's samples, " } else { "" };
                Some(format!(
                    "fresh words of length up to about {length}: {samples}random ones, walks through \
                     an automaton, and near misses"
                ))
            }
            Origin::Own => {
                let both = "words: given ones, held out from the search, and edits of those";
                self.training.is_one_sided().then(|| both.into())
            }
        }
    }

    fn guided(
        &mut self,
        request: &Request<'_, Moore>,
        model: &mut ModelAccess<'_>,
    ) -> Result<Words, ModelError> {
        let count = request.count();
        let length = request.max_length;

        // About half are typical words: the model's own, the guide's, and splices of the examples.
        let mut words = model.samples(count / 4, length, self.sampler.seed())?;
        if let Some(guide) = &self.guide {
            words.extend(self.sampler.walks(guide, count / 3, 1..=length).iter());
        }
        words.extend(self.sampler.splices(&self.examples, 1 + count / 8).iter());

        // Their near misses and random words fill the rest.
        let longest = words.iter().map(<[_]>::len).fold(length, usize::max);
        let near_misses = self.sampler.mutations(&words, count / 2);
        words.extend(near_misses.iter().filter(|word| word.len() <= longest));
        let missing = count.saturating_sub(words.len()).max(count / 8);
        words.extend(self.sampler.random(missing, 1..=length).iter());

        // A result must also hold on its own words.
        if request.purpose == Purpose::Test {
            words.extend(self.walks_within(request.machine, words.len() / 4, length).iter());
        }
        Ok(self.sampler.shuffled(&words))
    }

    fn walks_within(&mut self, machine: &Moore, count: usize, length: usize) -> Words {
        let walks = self.sampler.walks(machine, count, 1..=length);
        walks.iter().filter(|word| word.len() <= length).collect()
    }
}

/// Adds the non-empty `words` that the model can read, each as `count` ordinary ones. Their prefixes
/// are labelled too where that costs nothing.
fn add_whole(
    words: &Words,
    count: u8,
    sample: &mut Sample,
    model: &mut ModelAccess<'_>,
) -> Result<(), ModelError> {
    let counting = if model.answers_prefixes() || model.is_language_model() {
        Counting::WholeWithPrefixes(count)
    } else {
        Counting::Whole(count)
    };
    let lengths = 1..=model.length_limit();
    let words = words.iter().filter(|word| lengths.contains(&word.len())).collect();
    model.ask(|teacher| sample.ask(&words, counting, teacher))
}
