//! Sorts findings into a few kinds, by their mistake and its likely cause.

use autex_automata::{Repetition, State, Word};

use super::config::AuditConfig;
use super::report::{Cause, Fault, ViolationKind};
use super::violation::Finding;
use crate::specification::{Memory, Specification};

/// Findings that are alike, shortest first. There is at least one.
pub(super) struct Group {
    pub(super) fault: Fault,
    pub(super) cause: Cause,
    pub(super) findings: Vec<Finding>,
}

impl Group {
    /// The group as a report has it, with no pattern yet.
    pub(super) fn named(self, specification: &Specification) -> ViolationKind {
        let violations = self.findings.into_iter().map(|finding| finding.named(specification));
        ViolationKind {
            error: self.fault,
            cause: self.cause,
            violations: violations.collect(),
            pattern: None,
        }
    }
}

/// Assigns each finding a likely cause, from the shape of its word and its run through the outline.
pub(super) struct Grouping<'a> {
    specification: &'a Specification,
    config: &'a AuditConfig,
    /// A shortest word to each state of the outline.
    accesses: Vec<Word>,
}

impl<'a> Grouping<'a> {
    pub(super) fn new(specification: &'a Specification, config: &'a AuditConfig) -> Self {
        let accesses = specification.outline.access_sequences();
        let accesses = accesses.into_iter().map(Option::unwrap_or_default).collect();
        Self { specification, config, accesses }
    }

    /// The findings by fault and cause. Groups with shorter words come first.
    pub(super) fn group(&self, findings: Vec<Finding>) -> Vec<Group> {
        self.group_by(findings, |word| self.cause(word))
    }

    /// The same, where `cause_of` gives the cause for a word.
    pub(super) fn group_by(
        &self,
        mut findings: Vec<Finding>,
        cause_of: impl Fn(&Word) -> Cause,
    ) -> Vec<Group> {
        findings.sort_by(|a, b| a.shortlex().cmp(&b.shortlex()));
        findings.dedup();
        let mut groups: Vec<Group> = Vec::new();
        for finding in findings {
            let fault = Fault::of(&self.specification.output(finding.network));
            let mut cause = cause_of(&finding.word);
            // Only the first few states get a group of their own.
            let named =
                groups.iter().filter(|group| group.fault == fault && group.cause.names_a_state());
            let is_new = named.clone().all(|group| group.cause != cause);
            if cause.names_a_state() && is_new && named.count() >= self.config.named_states {
                cause = Cause::Other;
            }
            match groups.iter_mut().find(|group| group.fault == fault && group.cause == cause) {
                Some(group) => group.findings.push(finding),
                None => groups.push(Group { fault, cause, findings: vec![finding] }),
            }
        }
        groups
    }

    /// A few findings of each group. The groups take turns, and each gives its shortest first.
    pub(super) fn representatives(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        /// The most findings that one group gives.
        const TURNS: usize = 8;
        findings.sort_by(|a, b| a.shortlex().cmp(&b.shortlex()));
        findings.truncate(self.config.max_findings);
        let groups = self.group(findings);
        let mut chosen = Vec::new();
        for turn in 0..TURNS {
            for Group { findings, .. } in &groups {
                // Adjacent findings are near copies, so in a large group the choices are spread
                // evenly over the shorter half.
                let spread = turn * findings.len() / (2 * TURNS);
                let at = turn.max(spread);
                chosen.extend(findings.get(at).cloned());
            }
        }
        chosen.truncate(self.config.max_violations.max(1));
        chosen
    }

    /// The first cause that fits `word`: a repetition, its length, the state from which it enters a
    /// sink, or else the state in which it ends.
    fn cause(&self, word: &Word) -> Cause {
        let outline = &self.specification.outline;
        let access = |state: State| self.accesses[state.index()].clone();

        // A repetition is to blame if it makes up a third of the word.
        if Repetition::longest(word).is_some_and(|repetition| 3 * repetition.span() >= word.len()) {
            return Cause::Repetition;
        }
        // The states of a network's outline are only a guess, and so explain nothing.
        if matches!(self.specification.memory, Memory::Network) {
            return if word.len() > self.config.long_word { Cause::Length } else { Cause::Short };
        }
        let end = outline.walk(State::START, word);
        if word.len() > self.accesses[end.index()].len().saturating_add(self.config.long_word) {
            return Cause::Length;
        }
        let mut state = State::START;
        for &symbol in word {
            let next = outline.next(state, symbol);
            if outline.is_sink(next) {
                return Cause::DecidedAfter(access(state));
            }
            state = next;
        }
        Cause::EndsLike(access(end))
    }
}
