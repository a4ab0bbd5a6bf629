//! Finding where a network breaks its specification: search, confirm, shrink, group.

mod difference;
mod edits;
mod kinds;
mod near;
mod pattern;
mod report;
mod scope;
mod search;
mod shrink;
mod target;
mod trial;

use std::time::{Duration, Instant};

use autex_automata::{
    Alphabet, Automaton, BlackBox, Class, Deadline, ModelError, Output, Word, Words,
};
use autex_learners::Stop;
use autex_models::{Expectation, Model};
use autex_search::ExtractOptions;
pub use edits::Edit;
use kinds::Sorter;
use near::NearSearch;
pub use report::{Audit, Nearest, Neighbour, Pattern, Verdict, Violation, ViolationKind};
pub use scope::Mistake;
use search::Search;
pub(crate) use target::Target;
use trial::{Finding, Trial};

/// The share of the time that the search may take; the rest is kept for shrinking.
const SEARCH_SHARE: f64 = 0.8;

/// How long confirming may take after an interrupt, or after the time limit.
const GRACE: Duration = Duration::from_millis(200);

/// Findings are confirmed this many at a time, so that the time limit loses few.
const CONFIRMED_AT_ONCE: usize = 8;

/// The most edits of a word, and the longest word to edit.
const MOST_EDITS: usize = 100;
const LONGEST_EDITED: usize = 4096;

/// How to audit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditOptions {
    /// Words like the user's own. They are checked, and so are their mutations.
    pub words: Words,
    /// The one mistake that counts; by default both do.
    pub only: Option<Mistake>,
    /// A DFA of the words that count; by default all do.
    pub within: Option<Automaton>,
    /// If there are any, the audit looks only for the violation nearest to each of these words.
    pub near: Words,
    /// How far from those it looks; 5 edits by default.
    pub max_edits: usize,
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
        let (words, only, within, near, seed, deadline) = Default::default();
        Self {
            words,
            only,
            within,
            near,
            max_edits: 5,
            max_length: 1000,
            rounds: 16,
            seed,
            deadline,
        }
    }
}

impl AuditOptions {
    fn check(&self, model: &Model) -> Result<(), AuditError> {
        let ranges = [
            ("max_length", self.max_length, ExtractOptions::LONGEST_WORDS),
            ("max_edits", self.max_edits, MOST_EDITS),
        ];
        if let Some(&(option, value, most)) = ranges.iter().find(|it| !(1..=it.2).contains(&it.1)) {
            return Err(AuditError::OutOfRange { option, value, most });
        }
        if self.rounds == 0 {
            return Err(AuditError::NoRounds);
        }
        let longest = self.max_length.min(model.length_limit()).min(LONGEST_EDITED);
        if let Some(at) = self.near.iter().position(|word| word.len() > longest) {
            return Err(AuditError::WordTooLong {
                number: at + 1,
                length: self.near[at].len(),
                longest,
            });
        }
        Ok(())
    }
}

/// Why an audit has no verdict.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum AuditError {
    /// A number among the options is too small or too large.
    #[error("`{option}` is {value}; give 1 to {most}")]
    OutOfRange { option: &'static str, value: usize, most: usize },
    /// No round was allowed.
    #[error("`rounds` is 0; give at least 1")]
    NoRounds,
    /// One of the words to edit is too long.
    #[error(
        "word {number} of those to edit has {length} symbols, but the limit is {longest}; leave it out"
    )]
    WordTooLong { number: usize, length: usize, longest: usize },
    /// No words were given to edit.
    #[error("there are no words to edit")]
    NothingToEdit,
    /// Every word to edit already has the verdict that this mistake would give it.
    #[error("the network already {}", match .0 {
        Mistake::FalseReject => "rejects every word to edit; look for a false-accept instead",
        _ => "accepts every word to edit; look for a false-reject instead",
    })]
    NothingToFlip(Mistake),
    /// The specification does not fit the model's symbols or classes.
    #[error("{0}")]
    Mismatch(String),
    /// The time ran out before the first round had ended. This is what was done until then.
    #[error("no verdict: the time ran out in the first round, after {} words; raise `time`", .0.words)]
    NoVerdict(Box<Audit>),
    /// The model gives no classes, or a word is not over its alphabet.
    #[error(transparent)]
    Model(#[from] ModelError),
}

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
        only: options.only,
        is_within: options.within.is_some(),
        doubtful: found.doubtful.map(|it| violation(it, &target)),
        empty_word: found.empty_word,
        stop: searched.map_or_else(Stop::from, |()| Stop::Converged),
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

fn violation(Finding { word, network, spec }: Finding, target: &Target) -> Violation {
    let (network, spec) = (target.output(network), target.output(spec));
    Violation { word, network, spec, leaves_at: None, prefixes: Vec::new() }
}

/// `findings` are not empty, and make the same mistake if the model is an acceptor.
fn kind(description: String, findings: Vec<Finding>, target: &Target) -> ViolationKind {
    let error = match target.output(findings[0].network) {
        Output::Verdict(true) => "false accept",
        Output::Verdict(false) => "false reject",
        _ => "wrong class",
    };
    let violations = findings.into_iter().map(|it| violation(it, target)).collect();
    ViolationKind { error, description, violations, pattern: None }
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

pub(crate) fn assumed(model: &Model) -> Vec<(String, String)> {
    let description = model.description();
    let open = description.assumed.iter().filter(|_| description.checked_words.is_none());
    open.map(|it| (it.name.clone(), it.value.clone())).collect()
}

/// A specification as evidence on how to read a network, for
/// [`ModelOptions::expectations`](autex_models::ModelOptions::expectations). It is asked for once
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
    kinds: Vec<ViolationKind>,
    near: Vec<Nearest>,
    empty_word: Option<Violation>,
    confirmed: Vec<Finding>,
    /// The shortest finding that was not confirmed, as long as none is.
    doubtful: Option<Finding>,
    /// Whether a whole round was searched, and every finding since was put to the test.
    has_looked: bool,
}

impl Found {
    fn everywhere(
        &mut self,
        trial: &mut Trial<'_>,
        options: &AuditOptions,
        alphabet: &Alphabet,
    ) -> Result<(), ModelError> {
        let (target, sorter) = (trial.target, Sorter::new(&trial.target.outline));
        self.empty_word = empty_word(trial.model, target)?;
        let searched = self.search(trial, &sorter, options);
        let mut finished = match &searched {
            Err(ModelError::Failed(_)) => searched.clone(),
            _ => shrink::shrink_all(&mut self.confirmed, trial),
        };
        for (cause, findings) in sorter.group(std::mem::take(&mut self.confirmed)) {
            let shortest = findings[0].clone();
            let mut kind = kind(sorter.describe(cause, alphabet), findings, target);
            finished = finished.and_then(|()| {
                for violation in &mut kind.violations {
                    trial.trace(violation)?;
                }
                kind.pattern = pattern::generalise(&shortest, trial, alphabet, options.seed)?;
                Ok(())
            });
            self.kinds.push(kind);
        }
        searched.and(finished)
    }

    fn near(
        &mut self,
        trial: &mut Trial<'_>,
        options: &AuditOptions,
        is_specified: bool,
    ) -> Result<(), ModelError> {
        let (target, mut search) = (trial.target, NearSearch::new(options, is_specified));
        let searched = search.run(trial);
        self.has_looked = search.has_looked;
        let mut findings = Vec::new();
        for near::Attempt { original, class, best, lower_bound } in search.attempts {
            let neighbour = best.map(|(finding, edits)| {
                let (word, is_fewest) = (finding.word.clone(), edits.len() <= lower_bound);
                findings.push(finding);
                Neighbour { word, edits, is_fewest }
            });
            self.near.push(Nearest { original, network: target.output(class), neighbour });
        }
        let side = |it: &Finding| target.output(it.network) == Output::Verdict(false);
        findings.sort_by(|a, b| {
            (side(a), a.word.len(), &a.word).cmp(&(side(b), b.word.len(), &b.word))
        });
        findings.dedup();
        for group in findings.chunk_by(|a, b| side(a) == side(b)) {
            self.kinds.push(kind("words a few edits from yours".into(), group.to_vec(), target));
        }
        searched
    }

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
