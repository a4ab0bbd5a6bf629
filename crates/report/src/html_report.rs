//! The page of a result, and what goes into it.

use std::borrow::Cow;
use std::path::Path;

use autex_automata::formats::files::{FileError, write_atomically};
use autex_automata::{Alphabet, Automaton, Deadline, Symbol, Word};
use autex_models::Model;
use autex_pbre::{Column, Report};
use autex_search::{Extraction, Round};
use autex_verify::{Audit, Proof};
use serde::Serialize;
use serde_json::{Value, json};

use crate::view::View;
use crate::wording::short_regex;
use crate::{hidden_states, page, results, rules};

/// A page on which to explore a result: one file, which asks nothing of the network.
///
/// ```
/// use autex_models::{Model, ModelOptions};
/// use autex_report::HtmlReport;
/// use autex_search::{ExtractOptions, extract};
///
/// let path = "../../fixtures/networks/tomita4-gru.safetensors";
/// let mut model = Model::open(path, &ModelOptions::default())?;
/// let extraction = extract(&mut model, &ExtractOptions::default())?;
/// let report = HtmlReport::of_extraction(&extraction).named("Tomita 4").with_model(&mut model);
/// assert!(report.into_html().starts_with("<!doctype html>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct HtmlReport<'a> {
    name: String,
    specification: Option<String>,
    /// What is particular to the kind of result, which its key `kind` names.
    result: Value,
    automaton: Option<&'a Automaton>,
    rounds: &'a [Round],
    /// The exceptions or violations, over the model's alphabet.
    findings: Vec<&'a Word>,
    model: Option<&'a mut Model>,
    deadline: Deadline,
}

/// What the page's scripts read.
#[derive(Serialize)]
struct Data<'a> {
    name: &'a str,
    specification: Option<String>,
    regex: Option<String>,
    version: &'static str,
    result: &'a Value,
    alphabet: Option<&'a [String]>,
    /// How each symbol is written in a word.
    spellings: Option<Vec<Cow<'a, str>>>,
    automaton: Option<View<'a>>,
    hypotheses: Vec<View<'a>>,
    model: Option<Value>,
    hidden: Option<Value>,
}

impl<'a> HtmlReport<'a> {
    /// A report of an automaton alone.
    pub fn of_automaton(automaton: &'a Automaton) -> Self {
        Self::new(results::automaton(automaton), Some(automaton))
    }

    /// A report of an automaton, with its hypotheses, fidelity and exceptions.
    pub fn of_extraction(extraction: &'a Extraction) -> Self {
        Self {
            rounds: &extraction.rounds,
            findings: extraction.exceptions.iter().map(|exception| &exception.word).collect(),
            ..Self::new(results::extraction(extraction), Some(&extraction.automaton))
        }
    }

    /// A report of violations, each with its path through the `specification` that was audited.
    pub fn of_audit(audit: &'a Audit, specification: &'a Automaton) -> Self {
        Self {
            findings: audit.violations().map(|violation| &violation.word).collect(),
            ..Self::new(results::audit(audit), Some(specification))
        }
    }

    /// A report of the words on which [`audit_against`](autex_verify::audit_against) found two
    /// networks to differ.
    pub fn of_comparison(audit: &Audit) -> Self {
        Self::new(results::comparison(audit), None)
    }

    /// A report of the edits that [`audit_near`](autex_verify::audit_near) found.
    pub fn of_edits(audit: &Audit) -> Self {
        Self::new(results::edits(audit), None)
    }

    /// A report of a proof, or of the word that refutes it.
    pub fn of_proof(proof: &'a Proof) -> Self {
        Self {
            findings: proof.violation.iter().map(|violation| &violation.word).collect(),
            ..Self::new(results::proof(proof), Some(&proof.specification))
        }
    }

    /// A report of rules. A condition whose feature is among `columns` is drawn over that column's
    /// histogram.
    pub fn of_rules(report: &Report, columns: &[Column]) -> Self {
        Self::new(rules::report(report, columns), None)
    }

    fn new(result: Value, automaton: Option<&'a Automaton>) -> Self {
        let (name, specification, findings, deadline) = Default::default();
        Self {
            name,
            specification,
            result,
            automaton,
            rounds: &[],
            findings,
            model: None,
            deadline,
        }
    }

    /// Says what the report is about, such as the network's file.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Puts each note through `reword`, such as to name options as a command does.
    pub fn with_notes_reworded(mut self, reword: impl Fn(&str) -> String) -> Self {
        let notes = self.result.get_mut("notes").and_then(Value::as_array_mut);
        for note in notes.into_iter().flatten() {
            *note = reword(note.as_str().unwrap_or_default()).into();
        }
        self
    }

    /// Names the specification of an audit or a proof, as by its pattern or its file.
    pub fn against(self, specification: Option<String>) -> Self {
        Self { specification, ..self }
    }

    /// Adds the layers of the model that the result came from and, if it is a white box, its
    /// hidden states in two dimensions.
    pub fn with_model(self, model: &'a mut Model) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Leaves out the hypotheses and hidden states that are not ready at `deadline`.
    pub fn within(self, deadline: Deadline) -> Self {
        Self { deadline, ..self }
    }

    /// The text of the file.
    pub fn into_html(self) -> String {
        let Self { name, specification, result, automaton, rounds, findings, model, deadline } =
            self;
        let layers = |model: &Model| {
            let found = model.description();
            json!({
                "task": found.task,
                "layers": found.layers,
                "parameters": found.parameters,
                "basis": found.basis.to_string(),
                "decision": found.decision,
            })
        };
        page::assemble(&Data {
            name: &name,
            specification,
            regex: automaton.and_then(short_regex),
            version: env!("CARGO_PKG_VERSION"),
            result: &result,
            alphabet: automaton.map(|automaton| automaton.alphabet().names()),
            spellings: automaton.map(Automaton::alphabet).and_then(odd_spellings),
            automaton: automaton.map(View::of),
            model: model.as_deref().map(layers),
            hidden: model.zip(automaton).and_then(|(model, automaton)| {
                hidden_states::gather(model, automaton, &findings, &deadline.share(0.5))
            }),
            hypotheses: View::of_hypotheses(rounds, &deadline),
        })
    }

    /// Writes the file atomically.
    pub fn save(self, path: impl AsRef<Path>) -> Result<(), FileError> {
        write_atomically(path.as_ref(), self.into_html())
    }
}

/// The spelling of each symbol, unless all are spelled as they are named.
fn odd_spellings(alphabet: &Alphabet) -> Option<Vec<Cow<'_, str>>> {
    let spellings =
        Vec::from_iter(Symbol::all(alphabet.len()).map(|symbol| alphabet.spelling(symbol)));
    (spellings != alphabet.names()).then_some(spellings)
}
