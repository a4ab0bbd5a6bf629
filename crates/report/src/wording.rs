//! What the page and a summary in a terminal both say of an extraction.

use autex_automata::Automaton;
use autex_search::counter::CounterDetails;
use autex_search::probabilistic::TraceLosses;
use autex_search::weighted::WeightedDetails;
use autex_search::{Extraction, Stop};

/// How closely the automaton, "it", follows the network, as a sentence or two.
pub fn answer(extraction: &Extraction) -> String {
    let share = format!("{} of {}", percent(extraction.fidelity), extraction.measured_on);
    if let Some(losses) = extraction.details::<TraceLosses>() {
        return format!(
            "Its loss per symbol is {losses} on {}, of which {} have no negligible move.",
            extraction.measured_on,
            percent(extraction.fidelity)
        );
    }
    let first_line =
        extraction.details::<CounterDetails>().and_then(|found| found.text.lines().next());
    let counts = first_line.filter(|line| line.starts_with("c1"));
    let lead = counts.map(|line| format!("It counts {line}. ")).unwrap_or_default();
    let agreement = match extraction.details::<WeightedDetails>() {
        _ if extraction.has_one_class => {
            "Every word that was tried got the same class, so there is no fidelity to give.".into()
        }
        // Few of a language model's words come within a margin, however good its automaton is.
        Some(WeightedDetails { losses: Some(losses), .. }) => {
            format!("Its loss per symbol is {losses} on {}.", extraction.measured_on)
        }
        Some(WeightedDetails { margin, .. }) => {
            format!("Its output is within {margin} of the network's on {share}.")
        }
        _ if extraction.fidelity >= 1.0 && !extraction.exceptions.is_empty() => {
            format!("It agrees with the network on {share}. Other words are exceptions.")
        }
        _ => format!("It agrees with the network on {share}."),
    };
    lead + &agreement
}

/// The regular expression of a small DFA, if it fits a line or two.
pub fn short_regex(automaton: &Automaton) -> Option<String> {
    const MOST_STATES: usize = 40;
    const LONGEST: usize = 160;
    let regex = (automaton.states() <= MOST_STATES).then(|| automaton.to_regex())??;
    (regex.chars().count() <= LONGEST).then_some(regex)
}

/// `99.25%`. Only all is `100%`.
pub fn percent(share: f64) -> String {
    if share >= 1.0 { "100%".into() } else { format!("{:.2}%", (100.0 * share).min(99.99)) }
}

/// Why a search that ended with `stop` did, as a clause.
pub fn reason(stop: &Stop) -> &'static str {
    match stop {
        Stop::Converged => "the search found no further counterexample",
        Stop::Stable => "further counterexamples no longer changed the result",
        Stop::Stalled => "the learner could use none of the last counterexamples",
        Stop::MaxStates => "a higher limit on states may give a more faithful result",
        Stop::Memory => "more memory may give a more faithful result",
        Stop::Budget => "the search did all the work, or asked all the words, that it may",
        Stop::TimeLimit => "this is the best so far; more time may better it",
        _ => "this is the best so far",
    }
}
