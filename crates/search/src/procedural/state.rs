//! What a search for a grammar knows before it learns: accepted words, and the bracket pairs.

use autex_automata::spa::{Signature, Spa};
use autex_automata::{ModelError, Symbol, Words};
use autex_words::{Agreement, Sample, Sampler, Survey, near_misses, shortest_words};

use super::{brackets, detect};
use crate::error::ExtractError;
use crate::job::Job;
use crate::names::Kind;
use crate::plan::Request;

/// An alphabet of up to this size has all its words of two symbols tried.
const MOST_PAIRED: usize = 400;
/// The share of the remaining time for sampling a language model's own words.
const SEEDING_SHARE: f64 = 0.05;
/// The share of the remaining time for gathering accepted words.
const SURVEY_SHARE: f64 = 0.2;
/// The share of the remaining time for detecting the bracket pairs.
const DETECTION_SHARE: f64 = 0.3;

/// The kind of systems of procedural automata, over fixed pairs of brackets.
pub struct Procedural {
    pub(super) signature: Signature,
    /// Short words with the model's answers, bred so that many are accepted however rare those are.
    pub(super) survey: Survey,
    pub(super) sampler: Sampler,
    /// The limit that a phase ran into, if one did.
    pub(super) cut_short_by: Option<ModelError>,
}

/// What the search for brackets ends with.
pub(crate) enum Detection {
    Found(Box<Procedural>),
    /// There are none, or the search for them was cut short by this error.
    NoBrackets(Option<ModelError>),
}

impl Procedural {
    /// Gathers accepted words, and detects the pairs unless the options name them.
    pub(crate) fn detect(job: &mut Job<'_>) -> Result<Detection, ExtractError> {
        let options = job.options;
        let classes = job.model.classes();
        if classes > 2 {
            return Err(ExtractError::TooManyClasses { classes, kind: Kind::Spa });
        }
        job.model.ask(|_| Ok(()))?;
        let named = options.brackets.as_ref().map(|text| brackets::parse(text, &job.alphabet));
        let mut pairs = named.transpose().map_err(ExtractError::Brackets)?.unwrap_or_default();

        // Each phase keeps what it has found, so the next goes on from there if it runs out of time.
        let mut sampler = Sampler::new(job.model.symbols(), options.seed);
        let seeds = seeds(&mut sampler, job);
        let mut survey =
            Survey::new(job.model.symbols(), 0, survey_length(&seeds, job), sampler.seed());
        let mut cut = job.within(SURVEY_SHARE, |job| explore(&mut survey, &seeds, job)).err();
        let is_failure =
            |error: &ModelError| !error.is_limit() && *error != ModelError::Interrupted;
        if options.brackets.is_none() && !cut.as_ref().is_some_and(is_failure) {
            let config = &options.config.procedural.brackets;
            let find = |job: &mut Job<'_>| {
                job.model.ask(|teacher| {
                    detect::find_pairs(survey.sample(), config, sampler.seed(), &mut pairs, teacher)
                })
            };
            cut = job.within(DETECTION_SHARE, find).err().or(cut);
        }
        if pairs.is_empty() {
            return Ok(Detection::NoBrackets(cut));
        }

        let signature = Signature::bracketed(job.model.symbols(), &pairs);
        let signature = signature.map_err(|fault| ExtractError::Brackets(fault.to_string()))?;
        let procedures = signature.procedures().len();
        if let Some(max_states) = options.max_states.filter(|&most| most < procedures) {
            return Err(ExtractError::TooFewStates { max_states, procedures });
        }
        if let Some(failure) = cut.take_if(|error| is_failure(error)) {
            return Err(failure.into());
        }
        Ok(Detection::Found(Box::new(Self { signature, survey, sampler, cut_short_by: cut })))
    }

    /// Gives `work` a `share` of the time that is left. Running out of that ends only the phase.
    pub(super) fn phase(
        &mut self,
        share: f64,
        job: &mut Job<'_>,
        work: impl FnOnce(&mut Self, &mut Job<'_>) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        match job.within(share, |job| work(self, job)) {
            Err(error) if error.is_limit() => self.cut_short_by = Some(error),
            other => other?,
        }
        Ok(())
    }

    /// Adds ordinary words of a language with brackets: `typical` ones, random well-matched ones, near
    /// misses of those that the model accepts, and some of any symbols.
    pub(super) fn draw_around(
        &mut self,
        typical: &Words,
        request: &Request<'_, Spa>,
        sample: &mut Sample,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let max_length = request.max_length;
        let any = Spa::well_matched(self.signature.clone());
        let fits = |word: &&[Symbol]| word.len() <= max_length && any.accepts(word);
        let typical: Words = typical.iter().filter(fits).collect();
        let typical = self.sampler.shuffled(&typical);
        let mut typical = typical.iter();
        // Of 4½ parts, typical words get 1, random well-matched ones 1, near misses 2, and words of any
        // symbols ½. They come in growing passes, as a slow model may get through only the first.
        let part = request.count() * 2 / 9;
        job.model.ask(|teacher| {
            for twentieths in [1, 3, 8, 8] {
                let count = (part * twentieths).div_ceil(20);
                sample.ask_new(typical.by_ref().take(count), teacher)?;
                sample.ask_new(
                    any.random_words(count, max_length, self.sampler.seed())?.iter(),
                    teacher,
                )?;
                let originals =
                    self.sampler.choose(&sample.of_class(1).filter(fits).collect(), count);
                let misses =
                    near_misses(&self.signature, &originals, 2 * count, self.sampler.seed());
                sample.ask_new(misses.iter().filter(|word| word.len() <= max_length), teacher)?;
                sample.ask_new(self.sampler.random(count / 2, 1..=max_length).iter(), teacher)?;
            }
            Ok(())
        })
    }

    /// Accepted words for a learner to start from: the `most` shortest well-matched ones, and one with
    /// each symbol.
    pub(super) fn examples(&self, most: usize) -> Vec<&[Symbol]> {
        let any = Spa::well_matched(self.signature.clone());
        let mut examples: Vec<_> =
            self.survey.examples().filter(|word| any.accepts(word)).collect();
        examples.sort_by_key(|word| word.len());
        examples.truncate(most);
        examples.extend(self.survey.exemplars());
        examples
    }

    /// The fidelity on `sample` that no system can exceed, as none accepts a word that is not well
    /// matched.
    pub(super) fn ceiling(&self, sample: &Sample) -> f64 {
        let any = Spa::well_matched(self.signature.clone());
        let mut agreement = Agreement::default();
        for (word, class) in sample.classified() {
            agreement.add(class, 1, class == 0 || any.accepts(word));
        }
        agreement.balanced()
    }
}

/// The hints, the user's words, and a language model's own.
fn seeds(sampler: &mut Sampler, job: &mut Job<'_>) -> Words {
    const BATCHES: usize = 10;
    let config = &job.options.config.procedural;
    let given = job.given;
    let mut seeds: Words =
        given.hints.iter().chain(given.training.iter().take(config.max_given_words)).collect();
    job.within(SEEDING_SHARE, |job| {
        for _ in 0..BATCHES {
            // A model that cannot be sampled fails again on the first query, and that is reported.
            let count = config.model_samples.div_ceil(BATCHES);
            let samples = job.model.samples(count, job.options.max_length, sampler.seed());
            seeds.extend(samples.unwrap_or_default().iter());
        }
    });
    seeds
}

/// The longest word to breed. It leaves each hint, and the shortest seed, room for a further pair.
fn survey_length(seeds: &Words, job: &Job<'_>) -> usize {
    let shortest = seeds.iter().map(<[_]>::len).filter(|&length| length > 0).min();
    let needed =
        job.given.hints.iter().map(<[_]>::len).chain(shortest).max().map_or(0, |length| length + 2);
    needed.max(job.options.config.procedural.survey_length).min(job.model.length_limit())
}

fn explore(survey: &mut Survey, seeds: &Words, job: &mut Job<'_>) -> Result<(), ModelError> {
    let symbols = job.model.symbols();
    let passes = &job.options.config.procedural.survey_passes;
    job.model.ask(|teacher| {
        survey.ask(seeds, teacher)?;
        for (number, &count) in passes.iter().enumerate() {
            if number + 1 == passes.len() && symbols <= MOST_PAIRED {
                survey.ask(&shortest_words(symbols, usize::MAX, 2), teacher)?;
            }
            survey.explore(count, teacher)?;
        }
        Ok(())
    })
}
