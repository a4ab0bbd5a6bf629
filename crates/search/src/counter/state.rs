//! What a search for a counter automaton keeps between its epochs.

use autex_automata::counter::CounterAutomaton;
use autex_automata::{BlackBox, Moore, Task, Words};
use autex_learners::counter::{CounterLearner, CounterLearnerConfig, Errors};

use super::source::WordSource;
use crate::error::ExtractError;
use crate::job::Job;
use crate::options::ExtractOptions;

/// The kind of counter automata.
pub struct Counter {
    pub(super) is_classifier: bool,
    pub(super) constant: CounterAutomaton,
    pub(super) source: WordSource,
    /// It learns over the source's groups of symbols.
    pub(super) learner: CounterLearner,
    pub(super) stage: Stage,
    /// How many of this stage's training words the learner has read.
    pub(super) words_read: usize,
    /// Where the hypothesis erred on the last of those.
    pub(super) errors: Errors,
    /// The hypothesis that is on the front, over the groups.
    pub(super) offered: Option<CounterAutomaton>,
    /// What was learned from short words, if it holds on long ones.
    pub(super) from_short_words: Option<ShortResult>,
}

pub(super) struct ShortResult {
    pub(super) automaton: CounterAutomaton,
    pub(super) is_convincing: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Learns from short words.
    Short,
    /// Goes on with words of the full length.
    Long,
    /// Starts again on those, without the hypothesis so far.
    Afresh,
}

impl Stage {
    pub(super) fn max_length(self, options: &ExtractOptions) -> usize {
        let config = &options.config.counter;
        let longest = options.max_length.min(config.max_length);
        if self == Self::Short { longest.min(config.first_stage_length) } else { longest }
    }
}

impl Counter {
    pub(crate) fn new(job: &mut Job<'_>) -> Result<Self, ExtractError> {
        Self::with(&Words::new(), job.options.config.counter.max_work, job)
    }

    /// With further `hints`, and another limit on the learner's work.
    pub(crate) fn with(
        hints: &Words,
        max_work: u64,
        job: &mut Job<'_>,
    ) -> Result<Self, ExtractError> {
        let options = job.options;
        let config = &options.config.counter;
        let empty_class = job.model.ask(|teacher| teacher.answer_one(&[]))?;
        let mut source = WordSource::new(hints, Stage::Long.max_length(options), job)?;
        let mut settings = CounterLearnerConfig::default();
        settings.max_states = options.max_states.unwrap_or(config.max_states);
        settings.max_work = max_work;
        let learner = CounterLearner::new(source.groups(), empty_class, settings, source.seed());
        let has_short_stage = Stage::Short.max_length(options) < Stage::Long.max_length(options);
        let mut kind = Self {
            is_classifier: job.model.task() == Task::Classifier,
            constant: CounterAutomaton::from_moore(&Moore::constant(
                job.model.symbols(),
                empty_class,
            ))?,
            source,
            learner,
            stage: Stage::Long,
            words_read: 0,
            errors: Errors::None,
            offered: None,
            from_short_words: None,
        };
        kind.begin(if has_short_stage { Stage::Short } else { Stage::Long });
        Ok(kind)
    }

    /// Each stage has its own words.
    pub(super) fn begin(&mut self, stage: Stage) {
        self.stage = stage;
        self.words_read = 0;
        self.errors = Errors::None;
        self.source.begin(stage == Stage::Short);
        self.learner.forget_words();
        if stage == Stage::Afresh {
            self.learner.forget_hypothesis();
        }
    }
}
