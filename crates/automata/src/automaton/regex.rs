//! The DFA of a regular expression.

use std::cell::RefCell;
use std::error::Error;
use std::path::Path;

use regex_automata::hybrid::{LazyStateID, dfa};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};

use super::{Automaton, AutomatonError, Machine};
use crate::formats::files::{FileError, read_text};
use crate::{Alphabet, Dfa, Symbol};

const MAX_BYTES: usize = 32 << 20;
const MAX_STEPS: usize = 1 << 21;

impl Automaton {
    /// Reads a file as [`load`](Self::load) does, or one that ends in `.regex` and holds a
    /// [regular expression](Self::from_regex) over `alphabet`.
    pub fn load_over(path: impl AsRef<Path>, alphabet: &Alphabet) -> Result<Self, FileError> {
        let path = path.as_ref();
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("regex")) {
            return Self::load(path);
        }
        Self::from_regex(read_text(path)?.trim_matches('\n'), alphabet)
            .map_err(|error| FileError::new(path, error))
    }

    /// The minimal DFA of the words over `alphabet` that `pattern` matches from end to end.
    ///
    /// The pattern has the syntax of the `regex` crate, and sees a word as [`Alphabet::format`]
    /// writes it. Where that is with spaces, it may leave out the space after a symbol that it
    /// spells out, unless that symbol begins another, and it may end with a space.
    ///
    /// ```
    /// use autex_automata::{Automaton, Output};
    ///
    /// let alphabet = "open,close".parse()?;
    /// let door = Automaton::from_regex("(open close)*", &alphabet)?;
    /// assert_eq!(door.run(&alphabet.parse("open close open close")?)?, Output::Verdict(true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_regex(pattern: &str, alphabet: &Alphabet) -> Result<Self, AutomatonError> {
        let fault = |error: &dyn Error| {
            let cause = std::iter::successors(Some(error), |&error| error.source()).take(3).last();
            AutomatonError(format!("the regular expression: {}", cause.unwrap_or(error)))
        };
        let config = dfa::Config::new()
            .match_kind(MatchKind::All)
            .cache_capacity(MAX_BYTES)
            .minimum_cache_clear_count(Some(0));
        let bytes = dfa::Builder::new()
            .configure(config)
            .thompson(thompson::Config::new().nfa_size_limit(Some(MAX_BYTES / 4)))
            .build(pattern)
            .map_err(|error| fault(&error))?;
        let mut cache = bytes.create_cache();
        let anchored = start::Config::new().anchored(Anchored::Yes);
        let start = bytes.start_state(&mut cache, &anchored).map_err(|error| fault(&error))?;

        let reader = RefCell::new(Reader { bytes, cache, steps: 0, overflowed: false });
        let gaps = gaps(alphabet);
        let next = |(states, gap): &(Vec<LazyStateID>, Gap), symbol: Symbol| {
            let states = reader.borrow_mut().symbol(states, *gap, &alphabet.spelling(symbol));
            (states, gaps[symbol.index()])
        };
        let accepts = |(states, gap): &(Vec<_>, _)| reader.borrow_mut().ends(states, *gap);
        let dfa = Dfa::explore(alphabet.len(), (vec![start], Gap::Nothing), next, accepts);
        if reader.borrow().overflowed {
            let cause = "the regular expression needs too large an automaton; simplify it";
            return Err(AutomatonError(cause.into()));
        }
        Self::new(alphabet.clone(), Machine::Dfa(dfa.minimise()))
    }
}

/// What stands between a symbol and the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gap {
    Nothing,
    Space,
    SpaceOrNothing,
}

fn gaps(alphabet: &Alphabet) -> Vec<Gap> {
    if !alphabet.is_spaced() {
        return vec![Gap::Nothing; alphabet.len()];
    }
    let names = Vec::from_iter(Symbol::all(alphabet.len()).map(|symbol| alphabet.spelling(symbol)));
    let mut gaps = vec![Gap::SpaceOrNothing; names.len()];
    let mut sorted: Vec<usize> = (0..names.len()).collect();
    sorted.sort_by_key(|&symbol| &names[symbol]);
    for pair in sorted.windows(2).filter(|pair| names[pair[1]].starts_with(&*names[pair[0]])) {
        gaps[pair[0]] = Gap::Space;
    }
    gaps
}

/// Steps sets of states of the pattern's automaton over bytes.
struct Reader {
    bytes: dfa::DFA,
    cache: dfa::Cache,
    steps: usize,
    overflowed: bool,
}

impl Reader {
    fn symbol(&mut self, states: &[LazyStateID], gap: Gap, name: &str) -> Vec<LazyStateID> {
        let mut before = Vec::new();
        for &state in states {
            if gap != Gap::Nothing {
                before.extend(self.text(state, " "));
            }
            // Inside a wildcard such as `\w+`, two symbols would run together into one.
            if gap == Gap::Nothing || (gap == Gap::SpaceOrNothing && !self.takes_any(state)) {
                before.push(state);
            }
        }
        let mut after: Vec<_> = before.into_iter().filter_map(|at| self.text(at, name)).collect();
        after.sort_unstable();
        after.dedup();
        after
    }

    fn takes_any(&mut self, state: LazyStateID) -> bool {
        ["qxqx", "QXQX", "9797"].iter().any(|probe| self.text(state, probe).is_some())
    }

    /// The state after `text`, unless no match can follow.
    fn text(&mut self, state: LazyStateID, text: &str) -> Option<LazyStateID> {
        self.steps += 1;
        self.overflowed |= self.steps > MAX_STEPS;
        text.bytes().try_fold(state, |state, byte| {
            let next = self.bytes.next_state(&mut self.cache, state, byte);
            self.overflowed |= next.is_err();
            next.ok().filter(|next| !next.is_dead() && !self.overflowed)
        })
    }

    /// Whether the word may end here. In `(open close )*`, its last symbol has a space too.
    fn ends(&mut self, states: &[LazyStateID], gap: Gap) -> bool {
        states.iter().any(|&state| {
            let spaced = if gap == Gap::Nothing { None } else { self.text(state, " ") };
            self.matches(state) || spaced.is_some_and(|at| !self.takes_any(at) && self.matches(at))
        })
    }

    fn matches(&mut self, state: LazyStateID) -> bool {
        let end = self.bytes.next_eoi_state(&mut self.cache, state);
        self.overflowed |= end.is_err();
        end.is_ok_and(|end| end.is_match())
    }
}
