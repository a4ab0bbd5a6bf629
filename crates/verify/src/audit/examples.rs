//! Many violations with their right labels, for training.

use std::collections::BTreeMap;

use autex_automata::{Alphabet, Class, ModelError, Output, Word};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use super::kinds::{Group, Grouping};
use super::monitor::Monitor;
use super::violation::Finding;
use crate::specification::Specification;

/// Findings are confirmed this many at a time, so that the time limit loses few.
const CONFIRMED_AT_ONCE: usize = 64;

/// A confirmed violation, with what the network should give for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Example {
    /// The word.
    pub word: Word,
    /// Its right class, as the model numbers its classes. Class 1 accepts.
    pub class: Class,
    /// What the specification calls that class.
    pub label: Output,
}

impl Example {
    pub(super) fn of(finding: Finding, specification: &Specification) -> Self {
        let label = specification.output(finding.expected);
        Self { word: finding.word, class: finding.expected, label }
    }

    /// The word, a tab, the label and a line break, unless the word or the label has one of those.
    pub(super) fn line(&self, alphabet: &Alphabet) -> Option<String> {
        let fields = [alphabet.format(&self.word), self.label.to_string()];
        let are_plain = fields.iter().all(|field| !field.contains(['\t', '\n', '\r']));
        are_plain.then(|| fields.join("\t") + "\n")
    }
}

/// Adds to `chosen`, which are confirmed, such `findings` as can be, until there are `count`.
/// Each kind of violation, right class and power of two of the length has its turn.
pub(super) fn choose(
    monitor: &mut Monitor<'_>,
    grouping: &Grouping<'_>,
    findings: Vec<Finding>,
    count: usize,
    seed: u64,
    chosen: &mut Vec<Finding>,
) -> Result<(), ModelError> {
    let mut cells = BTreeMap::<_, Vec<Finding>>::new();
    let known = FxHashSet::from_iter(chosen.iter().cloned());
    for (kind, Group { findings, .. }) in grouping.group(findings).into_iter().enumerate() {
        for finding in findings.into_iter().filter(|finding| !known.contains(finding)) {
            let band = finding.word.len().next_power_of_two();
            cells.entry((band, kind, finding.expected)).or_default().push(finding);
        }
    }
    // Findings that are neighbours in the alphabet's order are near copies.
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut turns = Vec::new();
    for mut cell in cells.into_values() {
        cell.shuffle(&mut random);
        turns.extend(cell.into_iter().enumerate());
    }
    turns.sort_by_key(|(turn, _)| *turn);

    let mut candidates = turns.into_iter().map(|(_, finding)| finding);
    loop {
        let missing = count.saturating_sub(chosen.len());
        let batch = Vec::from_iter(candidates.by_ref().take(missing.min(CONFIRMED_AT_ONCE)));
        if batch.is_empty() {
            return Ok(());
        }
        monitor.deadline.check()?;
        let are_confirmed = monitor.confirm(&batch)?;
        let confirmed = batch.into_iter().zip(are_confirmed).filter(|(_, holds)| *holds);
        chosen.extend(confirmed.map(|(finding, _)| finding));
    }
}
