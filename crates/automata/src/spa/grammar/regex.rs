//! A DFA as a regular expression: the grammar of a system without calls, if that has one rule.

use super::{Expression, MOST_GROWTH};
use crate::spa::{Procedure, Signature, Spa};
use crate::{Alphabet, Automaton, Machine, Symbol};

impl Automaton {
    /// A regular expression from which [`from_regex`](Self::from_regex) makes this DFA again. `None`
    /// for other kinds, for a DFA that accepts nothing, and where the expression would be long.
    ///
    /// ```
    /// let pairs = autex_automata::Automaton::from_regex("(10)*1|(10)*", &"01".parse()?)?;
    /// assert_eq!(pairs.to_regex().as_deref(), Some("(10)*1?"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_regex(&self) -> Option<String> {
        self.regex_within(MOST_GROWTH)
    }

    /// A line for a file, which may be too long for people to read.
    pub(crate) fn to_long_regex(&self) -> Option<String> {
        const MOST_GROWTH_IN_A_FILE: usize = 5000;
        let Machine::Dfa(dfa) = self.machine() else { return None };
        let accepts_nothing = dfa.distances_to(|state| dfa.output(state))[0].is_none();
        let regex = self.regex_within(MOST_GROWTH_IN_A_FILE);
        Some(if accepts_nothing { r"[^\s\S]".into() } else { regex? } + "\n")
    }

    fn regex_within(&self, most_growth: usize) -> Option<String> {
        let Machine::Dfa(dfa) = self.machine() else { return None };
        let system =
            Spa { signature: Signature::flat(dfa.symbols()), procedures: vec![dfa.minimise()] };
        match &system.rules(Procedure::START, &system.usable_symbols(), most_growth)[..] {
            [(_, Expression::Choice(choices))] => alternatives(choices, self.alphabet()),
            [(_, empty)] if *empty == Expression::EMPTY => Some("()".into()),
            [(_, whole)] => written(whole, self.alphabet()),
            _ => None,
        }
    }
}

/// The text of `expression`, which can stand beside another. `None` if it still names a rule.
fn written(expression: &Expression, alphabet: &Alphabet) -> Option<String> {
    let repeated = |inner: &Expression, mark: char| {
        let text = written(inner, alphabet)?;
        let is_atom = match inner {
            Expression::Symbols(_) => !alphabet.is_spaced(),
            other => matches!(other, Expression::Choice(_)),
        };
        Some(if is_atom { format!("{text}{mark}") } else { format!("({text}){mark}") })
    };
    match expression {
        Expression::Rule(_) => None,
        Expression::Symbols(symbols) if symbols.is_empty() => None,
        // A word may not end on the space before a wildcard, so names are always listed.
        Expression::Symbols(symbols) if alphabet.is_spaced() => Some(listed(alphabet, symbols)),
        Expression::Symbols(symbols) => Some(alphabet.regex_of(symbols)),
        Expression::Sequence(parts) => parts.iter().map(|part| written(part, alphabet)).collect(),
        Expression::Choice(choices) => Some(format!("({})", alternatives(choices, alphabet)?)),
        Expression::Optional(inner) => repeated(inner, '?'),
        Expression::Star(inner) => repeated(inner, '*'),
        Expression::Plus(inner) => repeated(inner, '+'),
    }
}

fn alternatives(choices: &[Expression], alphabet: &Alphabet) -> Option<String> {
    let texts: Option<Vec<_>> = choices.iter().map(|choice| written(choice, alphabet)).collect();
    Some(texts?.join("|"))
}

impl Alphabet {
    /// A regular expression for any one of `symbols`, such as `[a-z]`. Where words are written with
    /// spaces, it ends in one.
    pub fn regex_of(&self, symbols: &[Symbol]) -> String {
        let names = Vec::from_iter(symbols.iter().map(|&symbol| self.name(symbol)));
        let has_space = |&symbol: &Symbol| self.spelling(symbol).contains(char::is_whitespace);
        match (&names[..], self.is_spaced()) {
            ([name], false) => escaped(name),
            ([_, _, ..], true) if names.len() == self.len() && !symbols.iter().any(has_space) => {
                r"\S+ ".into()
            }
            (_, false) if names.len() == self.len() && !names.contains(&"\n") => ".".into(),
            (_, true) => listed(self, symbols),
            (_, false) => class(names.concat().chars().collect()),
        }
    }
}

/// Such as `(open|close) `.
fn listed(alphabet: &Alphabet, symbols: &[Symbol]) -> String {
    match &Vec::from_iter(symbols.iter().map(|&symbol| escaped(&alphabet.spelling(symbol))))[..] {
        [name] => format!("{name} "),
        names => format!("({}) ", names.join("|")),
    }
}

/// Such as `[0-9ab]`.
fn class(mut letters: Vec<char>) -> String {
    letters.sort_unstable();
    let run = |run: &[char]| match run {
        [first, _, .., last] => {
            format!("{}-{}", escaped(&first.to_string()), escaped(&last.to_string()))
        }
        _ => escaped(&String::from_iter(run)),
    };
    format!("[{}]", String::from_iter(letters.chunk_by(|&a, &b| a as u32 + 1 == b as u32).map(run)))
}

fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        _ if r"\.+*?()|[]{}^$#&-~".contains(letter) => format!(r"\{letter}"),
        _ if letter.is_control() => format!(r"\x{{{:x}}}", letter as u32),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}
