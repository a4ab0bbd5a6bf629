//! Keeps the ordinary words in step with what was learned, where random ones would miss a class.

use autex_automata::{Class, ModelError, Moore};
use autex_learners::Oracle;
use autex_oracles::Novelty;

use super::source::Origin;
use super::state::Finite;
use super::{nests, rare};
use crate::job::Job;
use crate::kind::Search;
use crate::names::Heuristic;

/// Finds examples of a second class, if nearly all of the first random words have one.
pub(super) fn seek_second_class(
    search: &mut Search<Finite>,
    job: &mut Job<'_>,
) -> Result<(), ModelError> {
    let config = &job.options.config.finite.climb;
    let counts = search.validation.class_counts();
    let most = config.usual_share * counts.iter().sum::<u64>() as f64;
    let usual = counts.iter().position(|&count| count as f64 >= most);
    let (Origin::Random, Some(usual)) = (search.kind.source.origin, usual) else { return Ok(()) };

    let mut found = rare::short_words(usual as Class, job)?;
    log::info!("random words have one class, and {} short words another", found.len());
    let seed = search.kind.source.seed();
    found.extend(
        job.within(config.time_share, |job| rare::climb(usual as Class, seed, job))?.iter(),
    );
    log::info!("after a climb of the model's score, {} words are examples", found.len());
    if found.is_empty() {
        return Ok(());
    }
    search.kind.source.examples = found;
    search.kind.source.origin = Origin::Guided;
    revalidate(search, job)
}

/// Brings the ordinary words up to date with the exact learner's `last` hypothesis, and returns
/// whether they showed nothing new.
pub(super) fn follow(
    search: &mut Search<Finite>,
    last: &Moore,
    has_converged: bool,
    job: &mut Job<'_>,
) -> Result<bool, ModelError> {
    let options = job.options;
    let config = &options.config.finite;
    search.kind.source.notice_rare_classes(last, &search.training, config.rare_share);
    let mut is_complete = true;

    // Guided words walk through a machine, so a better machine calls for new validation words.
    if search.kind.source.origin == Origin::Guided {
        let tolerance = if options.is_exhaustive() { 0.0 } else { config.guide_tolerance };
        let guide = match has_converged || search.kind.source.guide.is_none() {
            true => last.clone(),
            false => search.front.smallest_within(tolerance).machine.clone(),
        };
        is_complete = !find_novel_examples(search, &guide, job)?;
        search.kind.source.guide = Some(guide);
        revalidate(search, job)?;
        challenge_choice(search, job)?;
    }

    // A hypothesis that passes its oracles must pass the validation words too.
    if has_converged {
        if search.kind.source.origin != Origin::Own && options.config.uses(Heuristic::StateCover) {
            search.amend(|kind, validation| kind.source.cover(last, validation, job))?;
        }
        let errors = search.validation.errors(last, 8);
        for (word, class) in &errors {
            search.kind.counterexamples.push_word(word, *class);
        }
        is_complete &= errors.is_empty() || is_good_enough(search, job);
    }
    search.offer(last);
    Ok(!require_nests(search, job)? && is_complete)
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
    let is_possible = !kind.is_moore && kind.source.origin != Origin::Own;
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

/// Adds the words of a rarer class that `guide` misses to the examples, and returns whether there
/// were any. They are sought through unusual hidden states.
fn find_novel_examples(
    search: &mut Search<Finite>,
    guide: &Moore,
    job: &mut Job<'_>,
) -> Result<bool, ModelError> {
    if !job.model.has_states() || !job.options.uses(Heuristic::Novelty) {
        return Ok(false);
    }
    // The search from one state takes about 64 steps for each symbol.
    let states = 8 + search.plan.training / (64 * guide.symbols().max(1));
    let mut found =
        job.model.ask(|teacher| Novelty::new(states).counterexamples(guide, teacher))?;

    let counts = search.training.class_counts();
    let count = |class: Class| counts.get(class as usize).copied().unwrap_or(0);
    found.retain(|example| count(example.output) < count(guide.run(&example.word)));
    found.retain(|example| example.word.len() <= job.options.max_length);
    let examples = &mut search.kind.source.examples;
    found.truncate(16 + examples.len() / 2);
    examples.extend(found.iter().map(|example| &example.word));
    Ok(!found.is_empty())
}
