//! Finding where a network breaks its specification: search, confirm, shrink, group.

mod confirm;
mod difference;
mod kinds;
mod report;
mod search;
mod shrink;
mod target;
mod trial;

use std::time::Instant;

use autex_automata::{BlackBox, Deadline, ModelError, Words};
use autex_learners::Stop;

use crate::model::Model;
use crate::{Automaton, Output};
use kinds::Sorter;
pub use report::{Audit, Violation, ViolationKind};
use search::Search;
use target::Target;
use trial::{Finding, Trial};

/// The share of the time that the search may take; the rest is kept for shrinking.
const SEARCH_SHARE: f64 = 0.8;

/// A search that finds nothing ends after this many rounds.
const ROUNDS: usize = 16;

/// How to audit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditOptions {
    /// Words like the user's own. They are checked, and so are their mutations.
    pub words: Words,
    /// The longest word that counts; 1,000 by default.
    pub max_length: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// When to stop, if the search has not ended by itself.
    pub deadline: Deadline,
}

impl Default for AuditOptions {
    fn default() -> Self {
        Self { words: Words::new(), max_length: 1000, seed: 0, deadline: Deadline::default() }
    }
}

/// Why an audit could not begin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AuditError {
    /// The specification does not fit the model's symbols or classes.
    #[error("{0}")]
    Mismatch(String),
    /// The model gives no classes, or a word is not over its alphabet.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// Looks for words on which `model` differs from `specification`: a DFA, a Moore machine or an SPA.
///
/// ```
/// use autex::model::{Model, ModelOptions};
/// use autex::{AuditOptions, Automaton, audit};
///
/// let mut options = ModelOptions::default();
/// options.alphabet = Some("ab".parse()?);
/// // Meant to accept even lengths, but it cannot count past nine.
/// let even = |length: usize| if length.min(9) % 2 == 0 { 1.0 } else { -1.0 };
/// let mut model = Model::from_fn(move |word| vec![even(word.len())], &options)?;
///
/// let specification = Automaton::from_regex("(..)*", model.alphabet())?;
/// let found = audit(&mut model, &specification, &AuditOptions::default())?;
/// let shortest = found.violations().next().expect("a violation");
/// assert_eq!(model.alphabet().format(&shortest.word), "aaaaaaaaaa");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn audit(
    model: &mut Model,
    specification: &Automaton,
    options: &AuditOptions,
) -> Result<Audit, AuditError> {
    let (began, steps_before) = (Instant::now(), model.steps());
    let alphabet = model.alphabet().clone();
    model.classifier()?;
    ModelError::check_symbols(options.words.symbols(), alphabet.len())?;
    let target = Target::new(specification, &alphabet, model.classes())?;
    let sorter = Sorter::new(&target.outline);
    let mut trial = Trial::new(model, &target, options.max_length);
    trial.set_deadline(&options.deadline);

    let (mut empty_word, mut findings) = (None, Vec::new());
    let searched = trial.answer_one(&[]).and_then(|network| {
        let spec = target.class(&[]);
        empty_word = (network != spec).then(|| Finding { word: Vec::new(), network, spec });
        find(&mut findings, &mut trial, &sorter, options)
    });
    let shrunk = match &searched {
        Err(ModelError::Failed(_)) => Ok(()),
        _ => shrink::shrink_all(&mut findings, &mut trial),
    };

    let violation = |Finding { word, network, spec }| Violation {
        word,
        network: target.output(network),
        spec: target.output(spec),
    };
    let kind = |(cause, findings): (_, Vec<Finding>)| ViolationKind {
        error: match target.output(findings[0].network) {
            Output::Verdict(true) => "false accept",
            Output::Verdict(false) => "false reject",
            _ => "wrong class",
        },
        description: sorter.describe(cause, &alphabet),
        violations: findings.into_iter().map(violation).collect(),
    };
    Ok(Audit {
        kinds: sorter.group(findings).into_iter().map(kind).collect(),
        empty_word: empty_word.map(violation),
        stop: searched.and(shrunk).map_or_else(Stop::from, |()| Stop::Converged),
        words: trial.words(),
        longest_word: trial.longest_word(),
        network_steps: model.steps() - steps_before,
        elapsed: began.elapsed(),
        alphabet,
    })
}

/// Searches round by round until some `findings` are confirmed. If an interrupt or a failing model
/// prevents that, they are left as the model gave them.
fn find(
    findings: &mut Vec<Finding>,
    trial: &mut Trial<'_>,
    sorter: &Sorter<'_>,
    options: &AuditOptions,
) -> Result<(), ModelError> {
    let deadline = options.deadline.share(SEARCH_SHARE);
    let mut search = Search::new(trial.model, options);
    for round in 0..ROUNDS {
        trial.set_deadline(&deadline);
        let searched = match round {
            0 => search.first_round(trial, &deadline),
            _ => search.round(trial),
        };
        trial.set_deadline(&options.deadline);
        let groups = sorter.group(trial.take_findings());
        *findings = shrink::representatives(groups.iter().map(|(_, group)| &group[..]));
        if matches!(searched, Ok(()) | Err(ModelError::TimeLimit)) {
            let mut confirmed = trial.confirm(findings)?.into_iter();
            findings.retain(|_| confirmed.next() == Some(true));
        }
        if searched.is_err() || !findings.is_empty() {
            return searched;
        }
    }
    Ok(())
}
