//! The course of an audit, and what it has found so far.

use std::time::Duration;

use autex_automata::{Alphabet, BlackBox, Deadline, ModelError, Output};

use super::kinds::Sorter;
use super::near::{self, NearSearch};
use super::report::{Nearest, Neighbour, Violation, ViolationKind};
use super::search::AuditSearch;
use super::trial::{Finding, Trial};
use super::{AuditOptions, Target, empty_word, pattern, shrink, violation};

/// The share of the time that the search may take; the rest is kept for shrinking.
const SEARCH_SHARE: f64 = 0.8;

/// How long confirming may take after an interrupt, or after the time limit.
const GRACE: Duration = Duration::from_millis(200);

/// Findings are confirmed this many at a time, so that the time limit loses few.
const CONFIRMED_AT_ONCE: usize = 8;

#[derive(Default)]
pub(super) struct Found {
    pub(super) kinds: Vec<ViolationKind>,
    pub(super) near: Vec<Nearest>,
    pub(super) empty_word: Option<Violation>,
    confirmed: Vec<Finding>,
    /// The shortest finding that was not confirmed, as long as none is.
    pub(super) doubtful: Option<Finding>,
    /// Whether a whole round was searched, and every finding since was put to the test.
    pub(super) has_looked: bool,
}

impl Found {
    pub(super) fn everywhere(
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

    pub(super) fn near(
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
        let mut search = AuditSearch::new(trial.model, options);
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
