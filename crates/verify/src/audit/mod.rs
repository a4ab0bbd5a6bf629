//! Finding where a network breaks its specification: search, confirm, shrink, group.

mod difference;
mod edits;
mod error;
mod found;
mod kinds;
mod near;
mod options;
mod pattern;
mod report;
mod scope;
mod search;
mod shrink;
mod target;
mod trial;

use std::time::Instant;

use autex_automata::{Automaton, BlackBox, Class, Deadline, ModelError, Word};
use autex_learners::Stop;
use autex_models::Model;
pub use edits::Edit;
pub use error::AuditError;
use found::Found;
pub use options::AuditOptions;
pub use report::{Audit, Nearest, Neighbour, Pattern, Verdict, Violation, ViolationKind};
pub use scope::Mistake;
pub(crate) use target::Target;
use trial::{Finding, Trial};

use crate::Provisos;

/// Looks for words on which `model` differs from `specification`, which is of any kind but a WFA.
/// A language model without a threshold [is given one](Model::choose_threshold).
///
/// ```
/// use autex_models::{Model, ModelOptions};
/// use autex_automata::Automaton;
/// use autex_verify::{AuditOptions, audit};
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
    audit_any(model, Some(specification), options)
}

/// Looks for the fewest edits that change the model's verdict on each word of
/// [`near`](AuditOptions::near). That verdict stands in for a specification.
///
/// ```
/// use autex_models::{Model, ModelOptions};
/// use autex_verify::{AuditOptions, audit_near};
///
/// let path = "../../fixtures/networks/tomita4-gru.safetensors";
/// let mut model = Model::open(path, &ModelOptions::default())?;
/// let mut options = AuditOptions::default();
/// options.near.push(&model.alphabet().parse("11011")?);
/// let found = audit_near(&mut model, &options)?;
/// // It takes two more 0s to make three in a row.
/// assert_eq!(found.near[0].neighbour.as_ref().map(|it| it.edits.len()), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn audit_near(model: &mut Model, options: &AuditOptions) -> Result<Audit, AuditError> {
    if options.near.is_empty() {
        return Err(AuditError::NothingToEdit);
    }
    audit_any(model, None, options)
}

fn audit_any(
    model: &mut Model,
    specification: Option<&Automaton>,
    options: &AuditOptions,
) -> Result<Audit, AuditError> {
    options.check(model)?;
    let max_length = options.max_length.min(model.length_limit());
    let audit = run(model, specification, options, max_length)?;
    match (audit.verdict, &audit.stop) {
        (Verdict::Undecided, Stop::TimeLimit) => Err(AuditError::NoVerdict(audit.into())),
        _ => Ok(audit),
    }
}

fn run(
    model: &mut Model,
    specification: Option<&Automaton>,
    options: &AuditOptions,
    max_length: usize,
) -> Result<Audit, AuditError> {
    let (began, steps_before) = (Instant::now(), model.steps());
    let alphabet = model.alphabet().clone();
    model.choose_threshold()?;
    model.classifier()?;
    ModelError::check_symbols(options.words.symbols(), alphabet.len())?;
    ModelError::check_symbols(options.near.symbols(), alphabet.len())?;
    let target = match specification {
        Some(specification) => Target::new(specification, &alphabet, model.classes())?,
        None => Target::unspecified(alphabet.len(), model.classes()),
    };
    let target = target.limited(options.only, options.within.as_ref(), &alphabet)?;
    let mut provisos = Provisos::new(model, options.only, options.within.as_ref());
    provisos.gaps.push("words that were not tried".into());
    let mut trial = Trial::new(model, &target, max_length);
    trial.set_deadline(&options.deadline);

    let mut found = Found::default();
    let searched = match options.near.is_empty() {
        true => found.everywhere(&mut trial, options, &alphabet),
        false => found.near(&mut trial, options, specification.is_some()),
    };
    if let (Ok(()), false, []) = (&searched, options.near.is_empty(), &found.near[..]) {
        return Err(AuditError::NothingToFlip(options.only.unwrap_or(Mistake::FalseAccept)));
    }
    Ok(Audit {
        verdict: match found.kinds[..] {
            [_, ..] => Verdict::Violated,
            [] if found.has_looked => Verdict::NoneFound,
            [] => Verdict::Undecided,
        },
        kinds: found.kinds,
        near: found.near,
        provisos,
        doubtful: found.doubtful.map(|it| violation(it, &target)),
        empty_word: found.empty_word,
        stop: searched.map_or_else(Stop::from, |()| Stop::Converged),
        words: trial.words(),
        longest_word: trial.longest_word().min(model.length_limit()),
        threshold: model.threshold(),
        network_steps: model.steps() - steps_before,
        elapsed: began.elapsed(),
        alphabet,
    })
}

fn violation(Finding { word, network, spec }: Finding, target: &Target) -> Violation {
    let (network, spec) = (target.output(network), target.output(spec));
    Violation { word, network, spec, leaves_at: None, prefixes: Vec::new() }
}

/// The empty word, if it counts and the network gets it wrong.
pub(crate) fn empty_word(
    model: &mut Model,
    target: &Target,
) -> Result<Option<Violation>, ModelError> {
    let (network, spec) = (model.classifier()?.answer_one(&[])?, target.class(&[]));
    let is_wrong = network != spec && target.counts(&[], spec);
    Ok(is_wrong.then(|| unconfirmed(Word::new(), network, target)))
}

/// A word to which the network gives the wrong class `network`, as it is.
pub(crate) fn unconfirmed(word: Word, network: Class, target: &Target) -> Violation {
    violation(Finding { spec: target.class(&word), word, network }, target)
}

/// A confirmed violation that was found in another way, shrunk as far as `deadline` allows.
pub(crate) fn shrunk(
    model: &mut Model,
    target: &Target,
    (word, network): (Word, Class),
    deadline: &Deadline,
) -> Violation {
    let mut trial = Trial::new(model, target, word.len());
    trial.set_deadline(deadline);
    let mut findings = vec![Finding { spec: target.class(&word), word, network }];
    // The word stands as it was if this is cut short.
    let _ = shrink::shrink_all(&mut findings, &mut trial);
    let mut violation = violation(findings.swap_remove(0), target);
    let _ = trial.trace(&mut violation);
    violation
}
