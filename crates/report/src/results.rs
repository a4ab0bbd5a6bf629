//! What the page says of an automaton, an extraction, an audit and a proof.

use autex_automata::{Alphabet, Automaton, Class, Machine, Moore, State, Symbol, Word, abbreviate};
use autex_search::{Exception, Extraction};
use autex_verify::{Audit, Mistake, Nearest, Proof, Violation, ViolationKind, WrongMove};
use autex_words::Sampler;
use serde_json::{Value, json};

use crate::wording::{answer, caveat, reason};

pub(crate) fn automaton(automaton: &Automaton) -> Value {
    json!({ "kind": "automaton", "facts": automaton.describe() })
}

pub(crate) fn extraction(extraction: &Extraction) -> Value {
    let alphabet = extraction.automaton.alphabet();
    let exception = |it: &Exception| json!({ "word": word(alphabet, &it.word), "network": it.network, "ours": it.automaton });
    json!({
        "kind": "extraction",
        "answer": answer(extraction),
        "caveat": caveat(extraction),
        "figures": extraction.figures(),
        "stop": extraction.stop.name(),
        "reason": reason(extraction),
        "fidelity": (!extraction.has_one_class).then_some(extraction.fidelity),
        "measuredOn": extraction.measured_on,
        "queries": extraction.membership_queries,
        "steps": extraction.network_steps,
        "seconds": extraction.elapsed.as_secs_f64(),
        "facts": list(&extraction.facts(), |fact| json!([fact.label, fact.text])),
        "notes": extraction.notes,
        "exceptions": list(&extraction.exceptions, exception),
        "bySize": list(&extraction.curve, |it| json!([it.states, it.fidelity])),
        "byLength": list(&extraction.by_length, |it| json!([it.length, it.fidelity, it.words])),
        "growth": list(&extraction.rounds, |it| json!([it.elapsed.as_secs_f64(), it.states])),
    })
}

pub(crate) fn audit(audit: &Audit) -> Value {
    let violation = |it: &Violation| violation(&audit.alphabet, it);
    let group = |kind: &ViolationKind| {
        let findings = list(&kind.violations, violation);
        let pattern = kind.pattern.as_ref().map(|it| json!([it.regex, it.failed, it.sampled]));
        json!({
            "error": kind.error.name(),
            "description": kind.cause.describe(&audit.alphabet),
            "findings": findings,
            "pattern": pattern,
        })
    };
    let wrong_move = |wrong: &WrongMove| {
        json!({
            "prefix": word(&audit.alphabet, &wrong.prefix),
            "state": wrong.state,
            "symbol": wrong.name,
            "probability": wrong.probability,
            "error": wrong.error(),
        })
    };
    json!({
        "kind": "audit",
        "verdict": audit.verdict.name(),
        "stop": audit.stop.name(),
        "groups": list(&audit.kinds, group),
        "only": audit.provisos.only.map(Mistake::name),
        "within": audit.provisos.within,
        "scope": audit.provisos.scope.as_ref().and_then(scope),
        "provisos": audit.provisos.sentences(),
        "moves": list(&audit.moves, wrong_move),
        "errorByLength": audit.error_by_length,
        "errorOnWords": audit.error_on_words,
        "exactError": audit.exact_error,
        "near": list(&audit.near, |it| nearest(audit, it)),
        "nearCounts": audit.near_counts.map(|counts| counts.to_string()),
        "doubtful": audit.doubtful.as_ref().map(violation),
        "emptyWord": audit.empty_word.as_ref().map(violation),
        "words": audit.words,
        "longestWord": audit.longest_word,
        "steps": audit.network_steps,
        "seconds": audit.elapsed.as_secs_f64(),
    })
}

/// An audit whose specification is a network.
pub(crate) fn comparison(found: &Audit) -> Value {
    let mut result = audit(found);
    result["kind"] = "comparison".into();
    result["texts"] = list(found.violations(), |one| found.alphabet.format(&one.word).into());
    result
}

/// An audit without a specification.
pub(crate) fn edits(found: &Audit) -> Value {
    let mut result = audit(found);
    result["kind"] = "edits".into();
    result
}

pub(crate) fn proof(proof: &Proof) -> Value {
    let violation = |it: &Violation| violation(&proof.alphabet, it);
    let obstacle = proof.obstacle.as_ref().map(|it| {
        json!([abbreviate(&proof.alphabet, &it.after), abbreviate(&proof.alphabet, &[it.symbol])])
    });
    json!({
        "kind": "proof",
        "verdict": proof.verdict.name(),
        "statement": proof.statement(),
        "regions": proof.certificate.as_ref().map(|it| it.regions.len()),
        "violation": proof.violation.as_ref().map(violation),
        "doubtful": proof.doubtful.as_ref().map(violation),
        "emptyWord": proof.empty_word.as_ref().map(violation),
        "verifiedLength": proof.verified_length,
        "boundedLength": proof.bounded_length,
        "obstacle": obstacle,
        "overflow": proof.overflow.as_ref().map(|it| abbreviate(&proof.alphabet, it)),
        "isExtracted": proof.is_extracted,
        "only": proof.provisos.only.map(Mistake::name),
        "within": proof.provisos.within,
        "scope": proof.provisos.scope.as_ref().and_then(scope),
        "notCovered": proof.provisos.not_covered(),
        "opening": covered_word(proof).map(|covered| word(&proof.alphabet, &covered)),
        "provisos": proof.provisos.sentences(),
        "stop": proof.stop.name(),
        "seconds": proof.elapsed.as_secs_f64(),
    })
}

/// The table of the words that count, for the page to mark the others, unless it is very large.
fn scope(words: &Automaton) -> Option<Value> {
    const MOST_TRANSITIONS: usize = 100_000;
    let Machine::Dfa(dfa) = words.machine() else { return None };
    let states = State::all(dfa.states());
    let row = |state| list(dfa.successors(state), |target| target.0.into());
    (dfa.states() * dfa.symbols() <= MOST_TRANSITIONS).then(|| {
        json!({
            "symbols": words.alphabet().names(),
            "next": list(states.clone(), row),
            "counts": list(states, |state| dfa.output(state).into()),
        })
    })
}

/// A short word that a proof speaks of, and an accepted one if it speaks of any.
fn covered_word(proof: &Proof) -> Option<Word> {
    const WALKS: usize = 16;
    let Proof { alphabet, specification, provisos, .. } = proof;
    let machine = specification.finite_over(alphabet)?;
    let within = provisos.scope.as_ref().and_then(|scope| scope.finite_over(alphabet));
    let everything = Moore::constant(alphabet.len(), 1);
    let within = within.as_ref().map_or(&everything, |within| within.machine());
    let ruled_out = provisos.only.map(|only| Class::from(only == Mistake::FalseAccept));
    let covered = |class, is_within| (is_within == 1 && Some(class) != ruled_out).then_some(class);
    let claim = machine.machine().product(within, covered).ok()?;
    let words = Sampler::new(alphabet.len(), 0).walks(&claim, WALKS, 6..=8);
    let words = words.iter().filter(|word| !word.is_empty() && claim.run(word).is_some());
    words.max_by_key(|word| claim.run(word)).map(<[_]>::to_vec)
}

fn violation(alphabet: &Alphabet, it: &Violation) -> Value {
    let word = word(alphabet, &it.word);
    json!({
        "word": word,
        "network": it.network,
        "ours": it.spec,
        "leavesAt": it.leaves_at,
        "prefixes": (!it.prefixes.is_empty()).then_some(&it.prefixes),
    })
}

fn nearest(audit: &Audit, nearest: &Nearest) -> Value {
    let (alphabet, neighbour) = (&audit.alphabet, nearest.neighbour.as_ref());
    json!({
        "original": abbreviate(alphabet, &nearest.original),
        "network": nearest.network,
        "edited": neighbour.map(|it| abbreviate(alphabet, &it.word)),
        "editedText": neighbour.map(|it| alphabet.format(&it.word)),
        "edits": neighbour.map(|it| list(&it.edits, |edit| edit.describe(alphabet).into())),
    })
}

/// A word by the names of its symbols, as a specification may number them in its own way.
pub(crate) fn word(alphabet: &Alphabet, word: &[Symbol]) -> Value {
    let symbols = list(word, |&symbol| alphabet.name(symbol).into());
    json!({ "symbols": symbols, "short": abbreviate(alphabet, word) })
}

fn list<T>(items: impl IntoIterator<Item = T>, value: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(value).collect()
}
