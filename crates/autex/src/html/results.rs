//! What the page says of an automaton, an extraction and an audit.

use autex_automata::{Alphabet, Symbol};
use serde_json::{Value, json};

use crate::reason::reason;
use crate::{Audit, Automaton, Exception, Extraction, Violation, ViolationKind, abbreviate};

pub(super) fn automaton(automaton: &Automaton) -> Value {
    json!({ "kind": "automaton", "facts": automaton.describe() })
}

pub(super) fn extraction(extraction: &Extraction) -> Value {
    let alphabet = extraction.automaton.alphabet();
    let exception = |it: &Exception| json!({ "word": word(alphabet, &it.word), "network": it.network, "ours": it.automaton });
    let facts = extraction.facts.iter().filter(|fact| !fact.text.is_empty());
    json!({
        "kind": "extraction",
        "stop": extraction.stop.name(),
        "reason": reason(&extraction.stop),
        "fidelity": (!extraction.has_one_class).then_some(extraction.fidelity),
        "measuredOn": extraction.measured_on,
        "queries": extraction.membership_queries,
        "steps": extraction.network_steps,
        "seconds": extraction.elapsed.as_secs_f64(),
        "facts": list(facts, |fact| json!([fact.label(), fact.text])),
        "notes": extraction.notes,
        "exceptions": list(&extraction.exceptions, exception),
        "bySize": list(&extraction.curve, |it| json!([it.states, it.fidelity])),
        "byLength": list(&extraction.by_length, |it| json!([it.length, it.fidelity, it.words])),
        "growth": list(&extraction.rounds, |it| json!([it.elapsed.as_secs_f64(), it.states])),
    })
}

pub(super) fn audit(audit: &Audit) -> Value {
    let violation = |it: &Violation| json!({ "word": word(&audit.alphabet, &it.word), "network": it.network, "ours": it.spec });
    let group = |kind: &ViolationKind| {
        let findings = list(&kind.violations, violation);
        json!({ "error": kind.error, "description": kind.description, "findings": findings })
    };
    json!({
        "kind": "audit",
        "verdict": audit.verdict.name(),
        "stop": audit.stop.name(),
        "groups": list(&audit.kinds, group),
        "doubtful": audit.doubtful.as_ref().map(violation),
        "emptyWord": audit.empty_word.as_ref().map(violation),
        "words": audit.words,
        "longestWord": audit.longest_word,
        "steps": audit.network_steps,
        "seconds": audit.elapsed.as_secs_f64(),
    })
}

/// A word by the names of its symbols, as a specification may number them in its own way.
pub(super) fn word(alphabet: &Alphabet, word: &[Symbol]) -> Value {
    let symbols = list(word, |&symbol| alphabet.name(symbol).into());
    json!({ "symbols": symbols, "short": abbreviate(alphabet, word) })
}

fn list<T>(items: impl IntoIterator<Item = T>, value: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(value).collect()
}
