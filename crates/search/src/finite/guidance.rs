//! Keeps the ordinary words in step with what was learned, where random ones would miss a class.

use autex_automata::{Class, ModelError, Moore, Word, Words};
use autex_words::{Counting, Sample, Sampler, shortest_words};

use super::source::{MOST_WHOLE_WORDS, Origin};
use super::state::Finite;
use super::{nests, rare};
use crate::config::ClimbConfig;
use crate::job::Job;
use crate::kind::Search;
use crate::names::Heuristic;

/// So many errors of a hypothesis go back to the exact learner at once.
const MOST_ERRORS: usize = 8;

/// Finds examples of a second class, if nearly all random words have one.
pub(super) fn seek_second_class(
    search: &mut Search<Finite>,
    job: &mut Job<'_>,
) -> Result<(), ModelError> {
    let found = match search.kind.source.origin {
        Origin::Random => examples_from_nothing(search, job)?,
        Origin::Guided => examples_beside_hints(search.kind.source.seed(), job)?,
        Origin::Own | Origin::All => return Ok(()),
    };
    if found.is_empty() {
        return Ok(());
    }
    log::info!("random words have one class, and {} examples of others were found", found.len());
    search.kind.source.examples.extend(found.iter());
    search.kind.source.origin = Origin::Guided;
    revalidate(search, job)
}

/// The class that nearly all of `random` has, and whether some word has another.
fn usual_class(random: &Sample, config: &ClimbConfig) -> Option<(Class, bool)> {
    let counts = random.class_counts();
    let all = counts.iter().sum::<u64>();
    let usual = counts.iter().position(|&count| count as f64 >= config.usual_share * all as f64)?;
    Some((usual as Class, counts[usual] < all))
}

fn examples_from_nothing(
    search: &mut Search<Finite>,
    job: &mut Job<'_>,
) -> Result<Words, ModelError> {
    let config = &job.options.config.finite;
    let usual_class = |search: &Search<Finite>| usual_class(&search.validation, &config.climb);
    // Under a small budget, random words of one class are not worth half of it.
    let enough =
        job.model.queries_left().map_or(usize::MAX, |left| left / 8).min(config.clean_words / 2);
    validate_while(search, enough, job, |search| usual_class(search).is_some())?;
    let Some((usual, has_seen_another)) = usual_class(search) else { return Ok(Words::new()) };
    rare::examples(usual, has_seen_another, search.kind.source.seed(), job)
}

/// A hint shows one family of rare words, and edits of it seldom reach another. A costly model is
/// spared the search, as that is what its hints are given for.
fn examples_beside_hints(seed: u64, job: &mut Job<'_>) -> Result<Words, ModelError> {
    if job.model.is_costly() || job.model.is_language_model() {
        return Ok(Words::new());
    }
    let config = &job.options.config.finite;
    let mut sampler = Sampler::new(job.model.symbols(), seed);
    let words = sampler.random(config.clean_words / 2, 1..=job.options.max_length);
    let mut random = Sample::default();
    job.model.ask(|teacher| random.ask(&words, Counting::Whole(1), teacher))?;
    let Some((usual, has_seen_another)) = usual_class(&random, &config.climb) else {
        return Ok(Words::new());
    };
    let hints = job.given.hints.clone();
    let is_hinted = job.model.answer(&hints)?.into_iter().any(|class| class != usual);
    rare::examples(usual, has_seen_another || is_hinted, sampler.seed(), job)
}

/// A sequential test: doubles the validation set while a claim `holds` on it, until it is worth
/// `enough` independent words. A wrong claim is so refuted at about twice the least cost.
fn validate_while(
    search: &mut Search<Finite>,
    enough: usize,
    job: &mut Job<'_>,
    holds: impl Fn(&Search<Finite>) -> bool,
) -> Result<(), ModelError> {
    let mut size = search.plan.validation;
    let mut before = None;
    // A set that no longer grows has all the words that there are.
    while let words = worth(&search.validation, job)
        && words < enough
        && before.replace(words) != Some(words)
        && holds(search)
    {
        search.validate_more(size, job)?;
        size =
            if job.model.answers_prefixes() { 2 * size } else { (2 * size).min(MOST_WHOLE_WORDS) };
    }
    Ok(())
}

/// About how many independent words `sample` is worth.
fn worth(sample: &Sample, job: &Job<'_>) -> usize {
    match job.model.answers_prefixes() {
        true => sample.size() / job.options.config.finite.prefixes_per_word,
        false => sample.count(),
    }
}

/// Whether a hypothesis that is right on a few hundred words ends the search. Variations on the
/// user's words are too much alike for that, and the other modes are asked to look further.
pub(super) fn may_end_early(search: &Search<Finite>, job: &Job<'_>) -> bool {
    let options = job.options;
    search.kind.source.origin != Origin::Own
        && !options.is_exhaustive()
        && options.oracles.is_empty()
}

/// Puts a hypothesis that has passed its oracles to a sequential test on ordinary words. A larger
/// one has more places to be wrong in, and needs more.
fn confirm(search: &mut Search<Finite>, last: &Moore, job: &mut Job<'_>) -> Result<(), ModelError> {
    if !may_end_early(search, job) {
        return Ok(());
    }
    let enough = job.options.config.finite.clean_words.max(2 * last.states() * last.symbols());
    validate_while(search, enough, job, |search| search.validation.errors(last, 1).is_empty())
}

/// The errors of a hypothesis that is about to end the search early, among all the shortest words. Over
/// many symbols, a few hundred random words lack most factors of even four.
fn errors_on_short_words(
    search: &Search<Finite>,
    last: &Moore,
    job: &mut Job<'_>,
) -> Result<Vec<(Word, Class)>, ModelError> {
    let config = &job.options.config.finite;
    let is_early = may_end_early(search, job) && search.plan.training < config.min_words;
    if !is_early || job.model.is_costly() {
        return Ok(Vec::new());
    }
    let length = config.checked_length.min(job.options.max_length);
    let words = shortest_words(last.symbols(), config.max_checked, length);
    let found = job.model.ask(|teacher| teacher.disagreements(last, &words))?;
    Ok(found.into_iter().take(MOST_ERRORS).map(|error| (error.word, error.output)).collect())
}

/// Brings the ordinary words up to date with the exact learner's `last` hypothesis, and notes whether
/// they showed anything new.
pub(super) fn follow(
    search: &mut Search<Finite>,
    last: &Moore,
    has_converged: bool,
    job: &mut Job<'_>,
) -> Result<(), ModelError> {
    let options = job.options;
    let config = &options.config.finite;
    let mut is_complete = true;

    // A few random words may lack a class by chance.
    if has_converged && search.kind.source.origin == Origin::Random {
        confirm(search, last, job)?;
    }
    let random =
        std::cmp::max_by_key(&search.validation, &*search.training, |sample| sample.count());
    if worth(random, job) >= config.clean_words {
        search.kind.source.notice_rare_classes(last, random, config.rare_share);
    }

    // Guided words walk through a machine, so a better machine calls for new validation words.
    if search.kind.source.origin == Origin::Guided {
        let tolerance = if options.is_exhaustive() { 0.0 } else { config.guide_tolerance };
        let guide = match has_converged || search.kind.source.guide.is_none() {
            true => last.clone(),
            false => search.front.smallest_within(tolerance).machine.clone(),
        };
        search.kind.source.guide = Some(guide);
        revalidate(search, job)?;
        challenge_choice(search, job)?;
    }

    // A hypothesis that passes its oracles must pass the validation words too.
    if has_converged {
        confirm(search, last, job)?;
        let is_drawn = matches!(search.kind.source.origin, Origin::Random | Origin::Guided);
        if is_drawn && options.config.uses(Heuristic::StateCover) {
            search.amend(|kind, validation| kind.source.cover(last, validation, job))?;
        }
        let mut errors = search.validation.errors(last, MOST_ERRORS);
        if errors.is_empty() {
            errors = errors_on_short_words(search, last, job)?;
        }
        for (word, class) in &errors {
            search.kind.counterexamples.push_word(word, *class);
        }
        search.kind.learning.is_clean = errors.is_empty() && may_end_early(search, job);
        is_complete = errors.is_empty() || is_good_enough(search, job);
    }
    search.offer(last);
    search.kind.learning.is_complete = !require_nests(search, job)? && is_complete;
    Ok(())
}

/// Whether the choice is within the tolerance of a perfect score, and that is all that is wanted.
pub(super) fn is_good_enough(search: &Search<Finite>, job: &Job<'_>) -> bool {
    !job.options.is_exhaustive() && search.front.is_beyond_improvement()
}

/// Validates each choice on its own words, until one stands.
pub(super) fn challenge_choice(
    search: &mut Search<Finite>,
    job: &mut Job<'_>,
) -> Result<(), ModelError> {
    let config = &job.options.config;
    let is_wanted = search.front.tolerance() > 0.0 && config.uses(Heuristic::Challenge);
    if search.kind.source.origin != Origin::Guided || !is_wanted {
        return Ok(());
    }
    let mut tried = search.kind.source.guide.clone();
    for _ in 0..config.finite.max_challenges {
        let choice = search.front.choice().machine.clone();
        if tried.as_ref() == Some(&choice) {
            break;
        }
        search.amend(|kind, validation| kind.source.challenge(&choice, validation, job))?;
        tried = Some(choice);
    }
    Ok(())
}

fn revalidate(search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<(), ModelError> {
    search.validate(search.plan.validation, search.plan.max_length, job)
}

/// Requires a family of nests that the choice lacks, and returns whether there was one. The most
/// faithful machine gets them from the pumping oracle instead.
fn require_nests(search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<bool, ModelError> {
    let kind = &search.kind;
    let choice = &search.front.choice().machine;
    let is_wanted = job.options.uses(Heuristic::Nests) && search.front.tolerance() > 0.0;
    let is_possible =
        !kind.is_moore && matches!(kind.source.origin, Origin::Random | Origin::Guided);
    // One family is learned before the next is sought, and a few of the deepest are enough.
    let has_room = kind.nests.count() < 4 * job.options.config.finite.max_nest_depth;
    if !is_wanted || !is_possible || !has_room || !kind.nests.errors(choice, 1).is_empty() {
        return Ok(false);
    }
    let found = nests::missed_nests(choice, job.options, &mut job.model)?;
    if found.words().is_empty() {
        return Ok(false);
    }
    log::info!("the model has nests that the choice lacks, to depth {}", found.count() / 3);
    search.amend(|kind, _| {
        // Random words would show nothing of the deeper states.
        kind.source.origin = Origin::Guided;
        kind.source.examples.extend(found.of_class(1));
        kind.counterexamples.extend(found.traces());
        kind.nests.extend(found.traces());
    });
    Ok(true)
}
