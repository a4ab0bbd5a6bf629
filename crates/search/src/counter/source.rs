//! The words that a counter automaton is learned from. They are made over groups of like symbols, so
//! that many letters do not drown out two brackets, and then spelled for the model.

use autex_automata::counter::CounterAutomaton;
use autex_automata::{BlackBox, Class, ModelError, Symbol, Words};
use autex_words::{
    BreederConfig, CounterWalks, Counting, Sample, Sampler, Survey, SymbolClasses, shortest_words,
};

use crate::config::CounterConfig;
use crate::job::Job;

/// So many random words tell a model's usual class.
const RANDOM_WORDS: usize = 200;
/// The share of the queries left that a survey may take, if they are limited.
const SURVEY_SHARE: f64 = 0.4;
/// A stage's training words begin with about so many of the shortest.
const SHORTEST_WORDS: usize = 400;

pub(super) struct WordSource {
    classes: SymbolClasses,
    hints: Words,
    /// Whether this stage gets only the shortest hints.
    has_few_hints: bool,
    /// This stage's examples of the rarer classes, once they are gathered.
    survey: Option<Survey>,
    sampler: Sampler,
}

impl WordSource {
    /// Starts from the given words, a language model's own, and further `hints`.
    pub(super) fn new(
        hints: &Words,
        max_length: usize,
        job: &mut Job<'_>,
    ) -> Result<Self, ModelError> {
        let config = &job.options.config.counter;
        let symbols = job.model.symbols();
        let mut sampler = Sampler::new(symbols, job.options.seed);
        let _allowance = job.model.meter().allow_share(SURVEY_SHARE);
        let affordable =
            job.model.queries_left().map_or(usize::MAX, |left| left / max_length.max(1));
        let count = config.seeds.min(affordable);
        let mut seeds = job.model.samples(count, max_length, sampler.seed())?;
        seeds.extend(job.given.hints.iter().chain(job.given.training.iter().take(config.seeds)));
        seeds.extend(hints.iter());

        let mut classes = SymbolClasses::singletons(symbols);
        if symbols > config.max_ungrouped {
            let grouped = job.model.ask(|teacher| {
                let survey = survey(symbols, &seeds, max_length, config, sampler.seed(), teacher)?;
                let classes = SymbolClasses::find(
                    symbols,
                    survey.sample(),
                    config.max_groups,
                    config.group_tolerance,
                    teacher,
                )?;
                Ok((classes, survey.examples().collect()))
            });
            within_budget(grouped.map(|found| (classes, seeds) = found))?;
        }
        let mut hints = Vec::from_iter(seeds.iter().map(|word| classes.generalise(word)));
        hints.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        hints.dedup();
        let sampler = Sampler::new(classes.members().len(), sampler.seed());
        Ok(Self {
            classes,
            hints: hints.into_iter().collect(),
            has_few_hints: false,
            survey: None,
            sampler,
        })
    }

    pub(super) fn groups(&self) -> usize {
        self.classes.members().len()
    }

    pub(super) fn seed(&mut self) -> u64 {
        self.sampler.seed()
    }

    /// Begins a stage, whose examples are gathered when its first words are drawn.
    pub(super) fn begin(&mut self, has_few_hints: bool) {
        self.has_few_hints = has_few_hints;
        self.survey = None;
    }

    /// The words of `sample` from the `first` on, over the groups.
    pub(super) fn generalised(&self, sample: &Sample, first: usize) -> Sample {
        let mut grouped = Sample::default();
        for trace in sample.traces().skip(first) {
            let word = self.classes.generalise(trace.word);
            grouped.push(&word, trace.labels.iter().copied(), |length| trace.counts[length]);
        }
        grouped
    }

    /// An `automaton` over the groups, as one over the model's symbols.
    pub(super) fn spelled(
        &self,
        automaton: &CounterAutomaton,
        symbols: usize,
    ) -> Result<CounterAutomaton, ModelError> {
        let groups = self.classes.generalise(&Vec::from_iter(Symbol::all(symbols)));
        let meanings = Vec::from_iter(groups.into_iter().map(Some));
        automaton.relabelled(&meanings, 0).map_err(|error| ModelError::Failed(error.to_string()))
    }

    /// About `count` words, most of which test the `hypothesis` if there is one. The first words of a
    /// stage also have the shortest of all.
    pub(super) fn training_words(
        &mut self,
        hypothesis: Option<&CounterAutomaton>,
        is_first: bool,
        count: usize,
        max_length: usize,
        job: &mut Job<'_>,
    ) -> Result<Words, ModelError> {
        let mut words = Words::new();
        let mut unguided = count;
        if let Some(hypothesis) = hypothesis {
            unguided = count.min(job.options.config.counter.words_per_epoch / 4);
            words = walks(hypothesis, count - unguided, max_length, self.seed())?;
        } else if is_first {
            words = shortest_words(self.groups(), SHORTEST_WORDS, max_length);
        }
        words.extend(self.unguided(unguided, max_length, job)?.iter());
        Ok(self.classes.spell(&words))
    }

    /// `count` words through the `hypothesis`, if there is one.
    pub(super) fn validation_words(
        &mut self,
        hypothesis: Option<&CounterAutomaton>,
        count: usize,
        max_length: usize,
        job: &mut Job<'_>,
    ) -> Result<Words, ModelError> {
        let words = match hypothesis {
            Some(hypothesis) => walks(hypothesis, count, max_length, self.seed())?,
            None => self.unguided(count, max_length, job)?,
        };
        Ok(self.classes.spell(&words))
    }

    /// Words that owe nothing to a hypothesis. A third are examples, a third their near misses, a sixth
    /// their offspring, and the rest random.
    fn unguided(
        &mut self,
        count: usize,
        max_length: usize,
        job: &mut Job<'_>,
    ) -> Result<Words, ModelError> {
        let survey = match &mut self.survey {
            Some(survey) => survey,
            none => {
                let config = &job.options.config.counter;
                let hints = match self.has_few_hints {
                    true => self
                        .hints
                        .iter()
                        .filter(|hint| hint.len() <= max_length)
                        .take(config.short_hints)
                        .collect(),
                    false => self.hints.clone(),
                };
                let groups = self.classes.members().len();
                let seed = self.sampler.seed();
                let _allowance = job.model.meter().allow_share(SURVEY_SHARE);
                none.insert(job.model.ask(|teacher| {
                    survey(
                        groups,
                        &hints,
                        max_length,
                        config,
                        seed,
                        &mut self.classes.view(teacher),
                    )
                })?)
            }
        };
        let mut words = survey.breeder().parents(count / 3);
        for example in survey.breeder().parents(count / 3).iter() {
            let mut word = example.to_vec();
            self.sampler.near_miss(&mut word);
            words.push(&word);
        }
        words.extend(survey.breeder().offspring(count / 6).iter());
        words.extend(self.sampler.random(count - words.len(), 1..=max_length).iter());
        let readable = words.iter().filter(|word| word.len() <= job.model.length_limit());
        Ok(self.sampler.shuffled(&readable.collect()))
    }
}

/// `count` words through `automaton`: its own, their near misses, and tests of its transitions.
pub(crate) fn walks(
    automaton: &CounterAutomaton,
    count: usize,
    max_length: usize,
    seed: u64,
) -> Result<Words, ModelError> {
    let walks = CounterWalks::new(automaton, max_length, seed);
    Ok(walks.map_err(|error| ModelError::Failed(error.to_string()))?.draw(count))
}

/// Gathers words outside the class that most random words have.
fn survey(
    symbols: usize,
    hints: &Words,
    max_length: usize,
    config: &CounterConfig,
    seed: u64,
    model: &mut dyn BlackBox<Output = Class>,
) -> Result<Survey, ModelError> {
    let mut sampler = Sampler::new(symbols, seed);
    let random = sampler.random(RANDOM_WORDS, 1..=max_length);
    let mut first = Sample::default();
    within_budget(first.ask(&random, Counting::Whole(1), model))?;
    let mut classes = Vec::from_iter(first.classified().map(|(_, class)| class));
    classes.sort_unstable();
    let usual = classes.chunk_by(Class::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0]);

    // Examples only grow. Edits and infixes would seek out the network's slips, and the counters
    // would then be bent to explain those.
    let mut breeding = BreederConfig::default();
    breeding.max_length = max_length;
    breeding.edited = 0;
    breeding.pumped = 2;
    let mut survey = Survey::breeding(symbols, usual, breeding, sampler.seed());
    let short = |count| shortest_words(symbols, count, max_length);
    for words in [hints, &random, &short(config.short_words)] {
        within_budget(survey.ask(words, model))?;
    }
    if survey.examples().count() < 2 {
        within_budget(survey.ask(&short(16 * config.short_words), model))?;
    }
    within_budget(survey.breed(2 * config.short_words, model))?;
    Ok(survey)
}

/// A survey that runs out of its queries still has the words so far.
fn within_budget(result: Result<(), ModelError>) -> Result<(), ModelError> {
    if result == Err(ModelError::Budget) { Ok(()) } else { result }
}
