//! The report on a grammar.

use autex_automata::spa::Procedure;
use autex_automata::{Alphabet, Automaton, Machine, Output, Word, abbreviate};
use autex_learners::Stop;
use serde_json::{Value, json};

use super::Pair;
use super::limits::Limits;
use super::verdicts::Verdicts;
use crate::findings::Findings;
use crate::{Exception, ExtractError, Fact, SizePoint};

/// Under this balanced fidelity, a grammar is a rough sketch of its model.
const ROUGH: f64 = 0.9;

pub(super) struct Study {
    pub(super) limits: Limits,
    /// The words on which fidelity is measured.
    pub(super) sample: Verdicts,
    /// What those words are.
    pub(super) words: String,
    pub(super) curve: Vec<SizePoint>,
    pub(super) stop: Stop,
}

impl Study {
    pub(super) fn into_findings(
        self,
        alphabet: &Alphabet,
        were_detected: bool,
    ) -> Result<Findings, ExtractError> {
        let Self { limits, sample, words, curve, stop } = self;
        let system = &limits.system;
        let (pairs, grammar) =
            (Vec::from_iter(system.signature().pairs()), system.grammar(alphabet));
        let mut facts = vec![
            brackets(&pairs, alphabet, were_detected),
            Fact::new("grammar", grammar.as_str(), grammar.as_str()),
        ];
        facts.extend(depths(&limits, alphabet));

        let exception = |word: &Word| Exception {
            word: word.clone(),
            network: Output::Verdict(!system.accepts(word)),
            automaton: Output::Verdict(system.accepts(word)),
        };
        let mut exceptions = Vec::from_iter(limits.departures.iter().map(exception));
        exceptions.sort_by_key(|exception| exception.word.len());
        Ok(Findings {
            automaton: Automaton::new(alphabet.clone(), Machine::Spa(system.clone()))?,
            stop,
            measurement: sample.measure(system, words),
            facts,
            exceptions,
            curve,
            sketch: None,
            notes: Vec::from_iter(caution(&sample, &limits).map(String::from)),
        })
    }
}

pub(super) fn brackets(pairs: &[Pair], alphabet: &Alphabet, were_detected: bool) -> Fact {
    let names = |&(opener, closer): &Pair| json!([alphabet.name(opener), alphabet.name(closer)]);
    let written: Vec<_> =
        pairs.iter().map(|&pair| alphabet.format(&<[_; 2]>::from(pair))).collect();
    let text = match pairs {
        [] => "none were found".into(),
        _ => {
            format!("{} ({})", written.join("  "), if were_detected { "detected" } else { "given" })
        }
    };
    Fact::new("brackets", pairs.iter().map(names).collect::<Value>(), text)
}

/// How deep the grammar holds on plain nests, and the shallowest word on which it does not.
fn depths(limits: &Limits, alphabet: &Alphabet) -> [Fact; 4] {
    let (depth, complete) = (limits.plain_depth, limits.complete_depth);
    let tried = match complete < depth {
        true => format!("a sample of plain nests (all were tried to depth {complete})"),
        false => "every plain nest".into(),
    };
    let further = limits.failing_nest.as_ref().map_or("no deeper one was tried".into(), |word| {
        let verdict = if limits.system.accepts(word) { "rejects" } else { "accepts" };
        format!("one deeper, the network {verdict} {}", abbreviate(alphabet, word))
    });
    let holds = Fact::new("holds_to_depth", depth, format!("{depth} on {tried}; {further}"));
    let complete = Fact::new("every_nest_tried_to_depth", complete, "");
    let failing = limits.failing_nest.as_ref().map(|word| alphabet.format(word));
    let (value, text) = match limits.shallowest() {
        None => (Value::Null, "none was found".into()),
        Some((depth, word)) => {
            let network = !limits.system.accepts(word);
            let verdict = if network { "accepts" } else { "rejects" };
            let text =
                format!("at depth {depth}, the network {verdict} {}", abbreviate(alphabet, word));
            (json!({ "word": alphabet.format(word), "depth": depth, "network": network }), text)
        }
    };
    [
        holds,
        complete,
        Fact::new("failing_nest", failing, ""),
        Fact::new("shallowest_departure", value, text),
    ]
}

fn caution(sample: &Verdicts, limits: &Limits) -> Option<&'static str> {
    if limits.system.sequences().is_ok_and(|known| known.witness(Procedure::START).is_none()) {
        Some("The grammar has no word. Check the pairs, and give an accepted word with `hints`.")
    } else if sample.ceiling(limits.system.signature()) < ROUGH {
        Some(
            "The model accepts many words in which these brackets do not match, and no grammar over \
             them can. Try other `brackets`, or `kind=\"dfa\"`.",
        )
    } else {
        (sample.fidelity(&limits.system) < ROUGH)
            .then_some("The model follows this grammar only roughly. Try `kind=\"dfa\"` too.")
    }
}
