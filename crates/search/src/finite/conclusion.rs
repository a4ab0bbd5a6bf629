//! Where another machine is a better result than the smallest one within the tolerance.

use autex_automata::Moore;
use autex_learners::Stop;
use rustc_hash::FxHashSet;

use super::source::Origin;
use super::state::Finite;
use crate::job::Job;
use crate::kind::{MachineKind, Search};

/// The result of a search that ended with `stop`, if it is not the front's choice.
pub(super) fn better_result(search: &Search<Finite>, stop: &Stop, job: &Job<'_>) -> Option<Moore> {
    let options = job.options;
    let config = &options.config.finite;
    let has_ended_by_itself = matches!(stop, Stop::Converged | Stop::Stable | Stop::Stalled);
    let has_few_words = search.validation.count() < config.clean_words;
    if *stop == Stop::Budget || (has_few_words && !has_ended_by_itself) {
        return Some(best_guess(search, job).clone());
    }
    if options.tolerance.is_some() || options.max_states.is_some() {
        return None;
    }
    let exact = search.kind.learning.confirmed().filter(|exact| {
        let states = search.kind.size(exact);
        let saved = states.saturating_sub(search.front.choice().states);
        (saved as f64) < config.min_saving * states as f64
    });
    let result = exact.unwrap_or(&search.front.choice().machine);
    without_glitch(result, search, job).or(exact).cloned()
}

/// The best machine of a search that was cut short, whose few words cannot show that a smaller one is
/// as good. The exact learner's last one has met the most counterexamples, so another must beat it
/// by more than chance.
fn best_guess<'s>(search: &'s Search<Finite>, job: &Job<'_>) -> &'s Moore {
    let front = &search.front;
    if front.is_beyond_improvement()
        && search.validation.count() >= job.options.config.finite.clean_words
    {
        return &front.choice().machine;
    }
    let is_as_good = |last: &&Moore| {
        let score = search.score(last);
        search.kind.size(last) <= front.max_states()
            && score + front.noise_below_best(score) >= front.best().score
    };
    search.kind.learning.last.as_ref().filter(is_as_good).unwrap_or(&front.best().machine)
}

/// A far smaller machine than `result` that is wrong on only a few more words.
///
/// A class may have so few words that walks meet each many times. One slip of the model there costs
/// more than the tolerance, and would get a chain of states that only counts up to it. Such words
/// are shorter to list as exceptions.
fn without_glitch<'s>(
    result: &Moore,
    search: &'s Search<Finite>,
    job: &Job<'_>,
) -> Option<&'s Moore> {
    let config = &job.options.config.finite;
    if search.kind.source.origin != Origin::Guided {
        return None;
    }
    // A machine that misses a nest has lost more than this.
    let least = search.score(result) - config.missed_nest_cost;
    let smaller = search.front.undominated().into_iter().filter(|other| other.score > least);
    let mut smaller =
        smaller.map(|other| &other.machine).filter(|other| 2 * other.states() <= result.states());
    smaller.find(|other| {
        let is_lost =
            |&(word, class): &(&[_], _)| other.run(word) != class && result.run(word) == class;
        let lost = FxHashSet::from_iter(search.validation.classified().filter(is_lost));
        lost.len() * config.states_per_exception <= result.states() - other.states()
    })
}
