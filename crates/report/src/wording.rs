//! What the page and a summary in a terminal both say of an extraction.

use autex_automata::{Automaton, Machine};
use autex_search::config::DriverConfig;
use autex_search::counter::CounterDetails;
use autex_search::probabilistic::TraceLosses;
use autex_search::traces::TraceCounts;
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
    if let Some(text) = extraction.traces.and_then(|counts| of_labels(extraction, counts, &share)) {
        return text;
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
    let is_led_by_loss =
        extraction.details::<WeightedDetails>().is_some_and(|found| found.losses.is_some());
    if extraction.has_one_class || is_led_by_loss {
        return lead + &agreement;
    }
    format!("{lead}{agreement}\nA constant scores {}.", percent(extraction.constant_fidelity))
}

/// What has to be said before the result, if no machine with classes is both small and faithful.
pub fn caveat(extraction: &Extraction) -> Option<String> {
    let config = DriverConfig::default();
    let automaton = &extraction.automaton;
    extraction.balanced_fidelity.filter(|_| extraction.traces.is_none())?;
    let has_terms = automaton.unit() == "term";
    let readable = if has_terms { config.readable_terms } else { config.readable_states };
    let is_large = automaton.states() > readable;
    let small = extraction.sketch.as_ref().filter(|_| is_large).map(|sketch| sketch.fidelity);
    if extraction.fidelity <= extraction.constant_fidelity && extraction.fidelity < 1.0 {
        return Some(
            "Nothing that was found is more faithful to this network than a constant.".into(),
        );
    }
    let best = small.unwrap_or(extraction.fidelity);
    (best < config.rough_fidelity).then(|| {
        format!(
            "Nothing small that was found is faithful to this network: at best {}.",
            percent(best)
        )
    })
}

/// What is to be said of a result whose traces had labels, where `share` is that of the held-out ones.
fn of_labels(extraction: &Extraction, counts: TraceCounts, share: &str) -> Option<String> {
    let TraceCounts { traces, disagreements, is_refitted, .. } = counts;
    let share = match extraction.automaton.machine() {
        Machine::Mealy(_) => share.replacen(" of ", " of the outputs in ", 1),
        _ => share.replacen(" of ", " of the labels of ", 1),
    };
    let held_out = match is_refitted {
        true => format!("The search got {share}, before it learned from those too."),
        false => format!("It gives {share}."),
    };
    let all = match disagreements? {
        0 => format!("It agrees with all {traces} traces."),
        count => format!("It disagrees with {count} of all {traces} traces."),
    };
    Some(format!("{held_out} {all}\nA constant scores {}.", percent(extraction.constant_fidelity)))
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

/// Why the search for `extraction` ended, as a clause.
pub fn reason(extraction: &Extraction) -> &'static str {
    match extraction.stop {
        Stop::Stable if extraction.traces.is_some() => "no shorter description was found",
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
