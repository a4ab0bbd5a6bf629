//! Sorting violations into a few kinds.

use autex_automata::{Alphabet, Class, Moore, Repetition, State, Word, abbreviate};

use super::trial::Finding;

/// A word this much longer than the shortest of its state fails because of its length.
const LONG: usize = 20;

/// How many states get a kind of their own, among false accepts and among false rejects.
const STATES_NAMED: usize = 3;

/// What a violating word has that the network seems to get wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// From this state it enters a sink of the specification, and the network does not follow.
    Settled(State),
    /// It ends in this state of the specification.
    EndsIn(State),
    Repetition,
    Length,
    /// One of the first two, in a state that got no kind of its own.
    Other,
}

impl Cause {
    fn names_a_state(self) -> bool {
        matches!(self, Self::Settled(_) | Self::EndsIn(_))
    }
}

pub(super) struct Sorter<'a> {
    outline: &'a Moore,
    access: Vec<Word>,
}

impl<'a> Sorter<'a> {
    pub(super) fn new(outline: &'a Moore) -> Self {
        let access = outline.access_sequences().into_iter().map(Option::unwrap_or_default);
        Self { outline, access: access.collect() }
    }

    /// The findings with the same verdicts and cause together; short words and their kinds first.
    pub(super) fn group(&self, mut findings: Vec<Finding>) -> Vec<(Cause, Vec<Finding>)> {
        findings.sort_by(|a, b| (a.word.len(), &a.word).cmp(&(b.word.len(), &b.word)));
        findings.dedup();
        // Among many classes, a kind for each pair of them would be no summary.
        let is_binary = findings.iter().all(|finding| finding.network.max(finding.spec) < 2);
        let mut groups: Vec<(Option<Class>, Cause, Vec<Finding>)> = Vec::new();
        for finding in findings {
            let (verdict, mut cause) =
                (is_binary.then_some(finding.network), self.cause(&finding.word));
            let alike = || groups.iter().filter(|group| group.0 == verdict).map(|group| group.1);
            let is_full = alike().filter(|cause| cause.names_a_state()).count() == STATES_NAMED;
            if cause.names_a_state() && is_full && !alike().any(|known| known == cause) {
                cause = Cause::Other;
            }
            match groups.iter_mut().find(|group| (group.0, group.1) == (verdict, cause)) {
                Some((_, _, group)) => group.push(finding),
                None => groups.push((verdict, cause, vec![finding])),
            }
        }
        groups.into_iter().map(|(_, cause, findings)| (cause, findings)).collect()
    }

    fn cause(&self, word: &Word) -> Cause {
        let end = self.outline.walk(State::START, word);
        if Repetition::longest(word).is_some_and(|found| 3 * found.span() >= word.len()) {
            return Cause::Repetition;
        }
        if word.len() > self.access[end.index()].len() + LONG {
            return Cause::Length;
        }
        let step = |state, &symbol| match self.outline.next(state, symbol) {
            next if self.outline.is_sink(next) => Err(state),
            next => Ok(next),
        };
        word.iter().try_fold(State::START, step).map_or_else(Cause::Settled, Cause::EndsIn)
    }

    /// The words of a kind, as a noun phrase.
    pub(super) fn describe(&self, cause: Cause, alphabet: &Alphabet) -> String {
        let like = |state: State| abbreviate(alphabet, &self.access[state.index()]);
        match cause {
            Cause::Settled(State::START) => {
                "words that the specification decides in its start state".into()
            }
            Cause::Settled(state) => {
                format!(
                    "words that the specification decides right after a prefix like {}",
                    like(state)
                )
            }
            Cause::EndsIn(state) => {
                format!("words that the specification treats like {}", like(state))
            }
            Cause::Repetition => "words that repeat a short piece many times".into(),
            Cause::Length => "long words".into(),
            Cause::Other => "other words".into(),
        }
    }
}
