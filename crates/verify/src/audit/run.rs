//! The steps of an audit in order, from its options to its report.

use std::time::{Duration, Instant};

use autex_automata::{Automaton, BlackBox, ModelError, WordModel};
use autex_learners::Stop;

use super::error::AuditError;
use super::kinds::Grouping;
use super::monitor::Monitor;
use super::near::NearSearch;
use super::options::AuditOptions;
use super::pattern::generalise;
use super::report::{Audit, Cause, Verdict};
use super::rounds::{Rounds, is_failure};
use super::shrinking::shrink_all;
use crate::provisos::Provisos;
use crate::specification::Specification;

/// Audits `model` against `automaton` or, without one, against its own verdicts on the words to edit.
pub(super) fn run(
    model: &mut dyn WordModel,
    automaton: Option<&Automaton>,
    options: &AuditOptions,
) -> Result<Audit, AuditError> {
    let began = Instant::now();
    let steps_before = model.steps();
    options.check(model)?;
    model.choose_threshold()?;
    // A model that gives no classes is refused here, before any work.
    model.classifier()?;

    let alphabet = model.alphabet();
    let specification = match automaton {
        Some(automaton) => Specification::new(automaton, alphabet, model.classes())?,
        None => Specification::absent(alphabet.len(), model.classes()),
    };
    let specification = specification.limited(options.only, options.within.as_ref(), alphabet)?;
    let mut audit = undecided(model, options);
    let mut monitor =
        Monitor::new(model, &specification, options.max_length, options.config.max_findings);
    monitor.set_deadline(&options.deadline);
    if options.near.is_empty() {
        search_everywhere(&mut monitor, options, &mut audit);
    } else {
        search_near(&mut monitor, options, automaton.is_some(), &mut audit)?;
    }

    if !audit.kinds.is_empty() {
        audit.verdict = Verdict::Violated;
    }
    audit.words = monitor.tally.words;
    audit.longest_word = monitor.tally.longest_word;
    audit.network_steps = model.steps().saturating_sub(steps_before);
    audit.elapsed = began.elapsed();
    if audit.verdict == Verdict::Undecided && audit.stop == Stop::TimeLimit {
        return Err(AuditError::NoVerdict(audit.into()));
    }
    Ok(audit)
}

/// The result before any search.
fn undecided(model: &dyn WordModel, options: &AuditOptions) -> Audit {
    let mut provisos = Provisos::new(model, options.only, options.within.as_ref());
    provisos.gaps.push("words that were not tried".into());
    Audit {
        verdict: Verdict::Undecided,
        alphabet: model.alphabet().clone(),
        kinds: Vec::new(),
        near: Vec::new(),
        near_counts: None,
        provisos,
        doubtful: None,
        empty_word: None,
        threshold: model.reading().threshold,
        stop: Stop::Converged,
        words: 0,
        longest_word: 0,
        network_steps: 0,
        elapsed: Duration::ZERO,
    }
}

/// Searches in rounds, then shrinks, groups and explains what was confirmed. Once one of these steps
/// is cut short, the model is asked no more, and the violations are reported as they are.
fn search_everywhere(monitor: &mut Monitor<'_>, options: &AuditOptions, audit: &mut Audit) {
    let specification = monitor.specification;
    let config = &options.config;
    let grouping = Grouping::new(specification, config);

    let mut rounds = Rounds::new(monitor, options);
    let searched = monitor.empty_word().and_then(|empty_word| {
        audit.empty_word = empty_word;
        rounds.run(monitor, &grouping)
    });
    if rounds.has_complete_round {
        audit.verdict = Verdict::NoneFound;
    }
    audit.doubtful = rounds.doubtful.map(|finding| finding.named(specification));

    // The search had only a share of the time, so some is left for shrinking even if it ran out.
    let mut confirmed = rounds.confirmed;
    let mut explained = match &searched {
        Err(error) if is_failure(error) => searched.clone(),
        _ => shrink_all(monitor, &mut confirmed, config.shrinking_effort),
    };
    for group in grouping.group(confirmed) {
        let shortest = group.findings[0].clone();
        let mut kind = group.named(specification);
        explained = explained.and_then(|()| {
            kind.violations.iter_mut().try_for_each(|violation| monitor.trace(violation))?;
            kind.pattern = generalise(monitor, &shortest, &config.patterns, options.seed)?;
            Ok(())
        });
        audit.kinds.push(kind);
    }
    audit.stop = stop_after(searched.and(explained));
}

/// Searches around each of the user's words. What it finds is not shrunk, so that it stays near.
fn search_near(
    monitor: &mut Monitor<'_>,
    options: &AuditOptions,
    is_specified: bool,
    audit: &mut Audit,
) -> Result<(), AuditError> {
    let specification = monitor.specification;
    let mut search = NearSearch::new(options, is_specified);
    let searched = search.run(monitor);

    let counts = search.counts();
    if let Some(only) = options.only
        && search.nothing_to_flip == options.near.len()
    {
        return Err(AuditError::NothingToFlip(only));
    }
    if counts.skipped == options.near.len() && searched.is_ok() {
        return Err(AuditError::NothingNear(options.max_edits));
    }
    if counts.tried > 0 && counts.unreached == 0 {
        audit.verdict = Verdict::NoneFound;
    }
    let grouping = Grouping::new(specification, &options.config);
    let groups = grouping.group_by(search.findings(), |_| Cause::Edits);
    audit.kinds = groups.into_iter().map(|group| group.named(specification)).collect();
    audit.near = search.into_nearest(specification);
    audit.near_counts = Some(counts);
    audit.stop = stop_after(searched);
    Ok(())
}

fn stop_after(result: Result<(), ModelError>) -> Stop {
    result.map_or_else(Stop::from, |()| Stop::Converged)
}
