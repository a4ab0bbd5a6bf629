//! Finding where a network breaks its specification: search, confirm, shrink, group.

mod confirm;
mod difference;
mod kinds;
mod report;
mod search;
mod shrink;
mod target;
mod trial;

use std::time::{Duration, Instant};

use autex_automata::{Alphabet, BlackBox, Deadline, ModelError, Words};
use autex_learners::Stop;

use crate::model::{Expectation, Model};
use crate::{Automaton, ExtractOptions, Output};
use kinds::Sorter;
pub use report::{Audit, Verdict, Violation, ViolationKind};
use search::Search;
use target::Target;
use trial::{Finding, Trial};

/// The share of the time that the search may take; the rest is kept for shrinking.
const SEARCH_SHARE: f64 = 0.8;

/// How long confirming may take after an interrupt, or after the time limit.
const GRACE: Duration = Duration::from_millis(200);

/// Findings are confirmed this many at a time, so that the time limit loses few.
const CONFIRMED_AT_ONCE: usize = 8;

/// How to audit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditOptions {
    /// Words like the user's own. They are checked, and so are their mutations.
    pub words: Words,
    /// The longest word that counts; 1,000 by default.
    pub max_length: usize,
    /// How many rounds of fresh words are tried, unless one finds a violation; 16 by default.
    pub rounds: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// When to stop, if the search has not ended by itself.
    pub deadline: Deadline,
}

impl Default for AuditOptions {
    fn default() -> Self {
        let (words, deadline) = Default::default();
        Self { words, max_length: 1000, rounds: 16, seed: 0, deadline }
    }
}

impl AuditOptions {
    fn check(&self) -> Result<(), AuditError> {
        let (length, most) = (self.max_length, ExtractOptions::LONGEST_WORDS);
        if !(1..=most).contains(&length) {
            return Err(AuditError::Options(format!("--max-length is {length}; give 1 to {most}")));
        }
        if self.rounds == 0 {
            return Err(AuditError::Options("--rounds is 0; give at least 1".into()));
        }
        Ok(())
    }
}

/// Why an audit has no verdict.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AuditError {
    /// An option is out of its range.
    #[error("{0}")]
    Options(String),
    /// The specification does not fit the model's symbols or classes.
    #[error("{0}")]
    Mismatch(String),
    /// The time ran out before the first round had ended. This is what was done until then.
    #[error("no verdict: the time ran out in the first round, after {} words; raise --time", .0.words)]
    NoVerdict(Box<Audit>),
    /// The model gives no classes, or a word is not over its alphabet.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// Looks for words on which `model` differs from `specification`: a DFA, a Moore machine or an SPA.
/// A language model without a threshold [is given one](Model::choose_threshold).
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
    options.check()?;
    let max_length = options.max_length.min(model.length_limit());
    let audit = model.while_searching(|model| run(model, specification, options, max_length))?;
    match (audit.verdict, &audit.stop) {
        (Verdict::Undecided, Stop::TimeLimit) => Err(AuditError::NoVerdict(audit.into())),
        _ => Ok(audit),
    }
}

fn run(
    model: &mut Model,
    specification: &Automaton,
    options: &AuditOptions,
    max_length: usize,
) -> Result<Audit, AuditError> {
    let (began, steps_before) = (Instant::now(), model.steps());
    let alphabet = model.alphabet().clone();
    model.choose_threshold()?;
    model.classifier()?;
    ModelError::check_symbols(options.words.symbols(), alphabet.len())?;
    let target = Target::new(specification, &alphabet, model.classes())?;
    let sorter = Sorter::new(&target.outline);
    let mut trial = Trial::new(model, &target, max_length);
    trial.set_deadline(&options.deadline);

    let (mut empty_word, mut found) = (None, Found::default());
    let searched = trial.answer_one(&[]).and_then(|network| {
        let spec = target.class(&[]);
        empty_word = (network != spec).then(|| Finding { word: Vec::new(), network, spec });
        found.search(&mut trial, &sorter, options)
    });
    let shrunk = match &searched {
        Err(ModelError::Failed(_)) => Ok(()),
        _ => shrink::shrink_all(&mut found.confirmed, &mut trial),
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
        verdict: match found.confirmed[..] {
            [_, ..] => Verdict::Violated,
            [] if found.has_looked => Verdict::NoneFound,
            [] => Verdict::Undecided,
        },
        kinds: sorter.group(found.confirmed).into_iter().map(kind).collect(),
        doubtful: found.doubtful.map(violation),
        empty_word: empty_word.map(violation),
        stop: searched.and(shrunk).map_or_else(Stop::from, |()| Stop::Converged),
        words: trial.words(),
        longest_word: trial.longest_word().min(model.length_limit()),
        threshold: model.threshold(),
        assumed: assumed(model),
        is_numbered: model.description().is_numbered,
        network_steps: model.steps() - steps_before,
        elapsed: began.elapsed(),
        alphabet,
    })
}

fn assumed(model: &Model) -> Vec<(String, String)> {
    let description = model.description();
    let open = description.assumed.iter().filter(|_| description.checked_words.is_none());
    open.map(|it| (it.name.clone(), it.value.clone())).collect()
}

/// A specification as evidence on how to read a network, for
/// [`ModelOptions::expectations`](crate::model::ModelOptions::expectations). It is asked for once
/// the network's alphabet is known.
pub fn expectation(
    specification: impl Fn(&Alphabet) -> Option<Automaton> + Send + Sync + 'static,
) -> Expectation {
    Expectation::specification(move |alphabet, classes, words| {
        let target = Target::new(&specification(alphabet)?, alphabet, classes).ok()?;
        Some(words.iter().map(|word| target.class(word)).collect())
    })
}

#[derive(Default)]
struct Found {
    confirmed: Vec<Finding>,
    /// The shortest finding that was not confirmed, as long as none is.
    doubtful: Option<Finding>,
    /// Whether a whole round was searched, and every finding since was put to the test.
    has_looked: bool,
}

impl Found {
    /// Searches round by round until some findings are confirmed.
    fn search(
        &mut self,
        trial: &mut Trial<'_>,
        sorter: &Sorter<'_>,
        options: &AuditOptions,
    ) -> Result<(), ModelError> {
        let deadline = options.deadline.share(SEARCH_SHARE);
        let mut search = Search::new(trial.model, options);
        for round in 0..options.rounds {
            trial.set_deadline(&deadline);
            let searched = match round {
                0 => search.first_round(trial, &deadline),
                _ => search.round(trial),
            };
            let groups = sorter.group(trial.take_findings());
            let findings = shrink::representatives(groups.iter().map(|(_, group)| &group[..]));
            if let Err(ModelError::Failed(_)) = searched {
                // The model cannot be asked again, so its first answers stand.
                self.confirmed = findings;
                return searched;
            }
            let is_late = options.deadline.check().is_err();
            trial.set_deadline(&if is_late {
                Deadline::after(GRACE)
            } else {
                options.deadline.clone()
            });
            let confirmed = self.confirm(findings, trial);
            trial.set_deadline(&options.deadline);
            self.has_looked = (self.has_looked || searched.is_ok()) && confirmed.is_ok();
            searched.and(confirmed)?;
            if !self.confirmed.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn confirm(&mut self, findings: Vec<Finding>, trial: &mut Trial<'_>) -> Result<(), ModelError> {
        let result = findings.chunks(CONFIRMED_AT_ONCE).try_for_each(|batch| {
            let verdicts = batch.iter().zip(trial.confirm(batch)?);
            self.confirmed.extend(verdicts.filter(|&(_, stands)| stands).map(|(it, _)| it.clone()));
            Ok(())
        });
        let shortest =
            self.doubtful.take().into_iter().chain(findings).min_by_key(|it| it.word.len());
        self.doubtful = shortest.filter(|_| self.confirmed.is_empty());
        result
    }
}
