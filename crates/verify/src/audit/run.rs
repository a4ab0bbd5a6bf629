//! The steps of an audit in order, from its options to its report.

use std::time::{Duration, Instant};

use autex_automata::{Automaton, BlackBox, ModelError, WordModel};
use autex_learners::Stop;

use super::error::AuditError;
use super::examples::{Example, choose};
use super::kinds::Grouping;
use super::monitor::{Monitor, is_failure};
use super::near::NearSearch;
use super::options::AuditOptions;
use super::pattern::generalise;
use super::reference::Reference;
use super::report::{Audit, Cause, Verdict};
use super::rounds::{Rounds, census};
use super::shrinking::shrink_all;
use super::violation::Finding;
use crate::provisos::Provisos;
use crate::specification::{Census, Specification};

/// What says which answers are right.
pub(super) enum Standard<'a> {
    Automaton(&'a Automaton),
    Network(&'a mut dyn WordModel),
    /// The model's own verdicts on the words to edit.
    Originals,
}

pub(super) fn run(
    model: &mut dyn WordModel,
    standard: Standard<'_>,
    options: &AuditOptions,
) -> Result<Audit, AuditError> {
    let began = Instant::now();
    let steps_before = model.steps();
    let queries_before = model.meter().map_or(0, |meter| meter.used());
    let (automaton, mut reference) = match standard {
        Standard::Automaton(automaton) => (Some(automaton), None),
        Standard::Network(network) => (None, Some(Reference::new(network, model)?)),
        Standard::Originals => (None, None),
    };
    let limit = reference.as_ref().map_or(usize::MAX, |reference| reference.model.length_limit());
    let limit = limit.min(model.length_limit());
    options.check(model, limit)?;
    prepare(model)?;

    let alphabet = model.alphabet();
    let limited = |all: Specification| all.limited(options.only, options.within.as_ref(), alphabet);
    let absent = || Specification::absent(alphabet.len(), model.classes());
    let specification = match (automaton, &mut reference) {
        (Some(automaton), _) => limited(Specification::new(automaton, alphabet, model.classes())?)?,
        (None, Some(reference)) => {
            prepare(reference.model)?;
            let within = absent().limited(None, options.within.as_ref(), alphabet)?;
            let effort = options.config.effort_for(reference.model.parameters(), None);
            let outline =
                reference.outline(&within, options.max_length.min(limit), options, effort)?;
            limited(Specification::of_network(&outline, model.classes()))?
        }
        (None, None) => limited(absent())?,
    };
    let mut audit = undecided(model, options);
    if let Some(reference) = &reference {
        audit.provisos.add_reference(reference.model);
    }
    let is_specified = automaton.is_some() || reference.is_some();
    let reference = reference.as_mut().map(Reference::lent);
    let mut monitor =
        Monitor::new(model, &specification, options.max_length, options.config.max_findings)
            .against(reference);
    monitor.set_deadline(&options.deadline);
    if options.near.is_empty() {
        let census = census(&monitor, options);
        if census.total().is_some_and(|(words, _)| words == 0) && options.within.is_some() {
            return Err(AuditError::NothingCounts(monitor.max_length));
        }
        search_everywhere(&mut monitor, automaton, options, &census, &mut audit);
    } else {
        search_near(&mut monitor, options, is_specified, &mut audit)?;
    }

    if !audit.kinds.is_empty() || !audit.moves.is_empty() {
        audit.verdict = Verdict::Violated;
    }
    audit.words = monitor.tally.words;
    audit.longest_word = monitor.tally.longest_word;
    audit.queries = model.meter().map(|meter| meter.used() - queries_before);
    audit.network_steps += model.steps().saturating_sub(steps_before);
    audit.elapsed = began.elapsed();
    if audit.verdict == Verdict::Undecided && audit.stop == Stop::TimeLimit {
        return Err(AuditError::NoVerdict(audit.into()));
    }
    Ok(audit)
}

/// Gives a language model its threshold. A model that gives no classes is refused, before any work.
fn prepare(model: &mut dyn WordModel) -> Result<(), ModelError> {
    model.choose_threshold()?;
    model.classifier().map(drop)
}

/// The result before any search.
fn undecided(model: &dyn WordModel, options: &AuditOptions) -> Audit {
    let mut provisos = Provisos::new(model, options.only, options.within.as_ref());
    provisos.gaps.push("words that were not tried".into());
    Audit {
        verdict: Verdict::Undecided,
        alphabet: model.alphabet().clone(),
        kinds: Vec::new(),
        moves: Vec::new(),
        examples: Vec::new(),
        error_by_length: Vec::new(),
        error_on_words: None,
        exact_error: None,
        queries: None,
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

/// Searches in rounds, then shrinks, groups and explains what was confirmed. If the search runs out
/// of time, the later steps still run. If one of those is cut short, the rest are reported as they are.
fn search_everywhere(
    monitor: &mut Monitor<'_>,
    automaton: Option<&Automaton>,
    options: &AuditOptions,
    census: &Census,
    audit: &mut Audit,
) {
    let specification = monitor.specification;
    let config = &options.config;
    let grouping = Grouping::new(specification, config);

    let mut rounds = Rounds::new(monitor, specification, options, census);
    let searched = monitor.empty_word().and_then(|empty_word| {
        audit.empty_word = empty_word;
        rounds.run(monitor, &grouping)
    });
    if rounds.has_complete_round {
        audit.verdict = Verdict::NoneFound;
    }
    audit.doubtful = rounds.doubtful.take().map(|finding| finding.named(specification));
    audit.error_by_length = std::mem::take(&mut rounds.error_by_length);
    audit.error_on_words = rounds.error_on_words;
    audit.exact_error = rounds.exact_error();
    if audit.exact_error.is_some() {
        let longer = format!("words of more than {} symbols", monitor.max_length);
        audit.provisos.gaps = Vec::from_iter(census.goes_on.then_some(longer));
        audit.provisos.gaps.push("the empty word".into());
    }

    // The search had only a share of the time, so some is left for shrinking even if it ran out.
    let mut confirmed = rounds.confirmed.clone();
    let mut explained = match &searched {
        Err(error) if is_failure(error) => searched.clone(),
        _ => shrink_all(monitor, &mut confirmed, config.shrinking_effort),
    };
    for group in grouping.group(confirmed.clone()) {
        let shortest = group.findings[0].clone();
        let mut kind = group.named(specification);
        explained = explained.and_then(|()| {
            kind.violations.iter_mut().try_for_each(|violation| monitor.trace(violation))?;
            kind.pattern = generalise(monitor, &shortest, &config.patterns, options.seed)?;
            Ok(())
        });
        audit.kinds.push(kind);
    }
    if let Some((mut moves, automaton)) = rounds.moves.take().zip(automaton) {
        // Each violation has a wrong move in it, and often a short one.
        let words = confirmed.iter().map(|finding| &finding.word).collect();
        explained = explained.and_then(|()| moves.examine(monitor, &words));
        audit.moves = moves.into_moves(automaton, &audit.alphabet);
    }
    let mut ending = searched.and(explained);

    // The examples come last, so they do not change the violations. They do add to the counts, and may set `stop`.
    if options.examples > 0 && !confirmed.is_empty() {
        confirmed.sort_by(|a, b| a.shortlex().cmp(&b.shortlex()));
        confirmed.dedup();
        confirmed.truncate(options.examples);
        if !ending.as_ref().is_err_and(is_failure) {
            ending = ending.and(gather(monitor, &mut rounds, &grouping, options, &mut confirmed));
        }
        audit.examples = examples(confirmed, specification);
    }
    audit.network_steps = rounds.crew.steps();
    audit.stop = stop_after(ending);
}

/// Finds further violations, and adds them to the `confirmed` ones.
fn gather(
    monitor: &mut Monitor<'_>,
    rounds: &mut Rounds<'_>,
    grouping: &Grouping<'_>,
    options: &AuditOptions,
    confirmed: &mut Vec<Finding>,
) -> Result<(), ModelError> {
    /// Confirming takes about as long as finding.
    const SEARCH_SHARE: f64 = 0.5;
    rounds.findings.append(&mut monitor.take_findings());
    monitor.set_deadline(&options.deadline.share(SEARCH_SHARE));
    let gathered = rounds.gather(monitor);
    monitor.set_deadline(&options.deadline);
    if gathered.as_ref().is_err_and(is_failure) {
        return gathered;
    }
    let findings = std::mem::take(&mut rounds.findings);
    gathered.and(choose(monitor, grouping, findings, options.examples, options.seed, confirmed))
}

fn examples(mut findings: Vec<Finding>, specification: &Specification) -> Vec<Example> {
    findings.sort_by(|a, b| a.shortlex().cmp(&b.shortlex()));
    findings.dedup_by(|a, b| a.word == b.word);
    findings.into_iter().map(|finding| Example::of(finding, specification)).collect()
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
    audit.examples = examples(search.findings(), specification);
    audit.examples.truncate(options.examples);
    audit.near = search.into_nearest(specification);
    audit.near_counts = Some(counts);
    audit.stop = stop_after(searched);
    Ok(())
}

fn stop_after(result: Result<(), ModelError>) -> Stop {
    result.map_or_else(Stop::from, |()| Stop::Converged)
}
