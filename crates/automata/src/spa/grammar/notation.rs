//! Rules as text.

use rustc_hash::FxHashMap;

use super::{Expression, Rule};
use crate::spa::{Procedure, Signature};
use crate::{Alphabet, State, Symbol};

/// How tightly a piece of text holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Choice,
    Sequence,
    Repetition,
    Atom,
}

pub(super) struct Notation<'a> {
    signature: &'a Signature,
    alphabet: &'a Alphabet,
    names: FxHashMap<Rule, String>,
    width: usize,
}

impl<'a> Notation<'a> {
    /// Names `rules`, in which a procedure's start comes before its other states. A procedure is
    /// named after its call if that is a capitalised word, and else numbered.
    pub(super) fn new(signature: &'a Signature, alphabet: &'a Alphabet, rules: &[Rule]) -> Self {
        let mut names: FxHashMap<Rule, String> = FxHashMap::default();
        let mut numbered = 0;
        let mut inner_rules = vec![0; signature.procedures().len()];
        for &(procedure, state) in rules {
            let call = signature.brackets(procedure).map(|(call, _)| alphabet.name(call));
            let name = match (names.get(&(procedure, State::START)), call) {
                (Some(owner), _) => {
                    inner_rules[procedure.index()] += 1;
                    format!("{owner}_{}", inner_rules[procedure.index()])
                }
                (None, None) => "S".to_owned(),
                (None, Some(call)) if call != "S" && is_capitalised_word(call) => call.to_owned(),
                (None, Some(_)) => {
                    numbered += 1;
                    format!("P{numbered}")
                }
            };
            names.insert((procedure, state), name);
        }
        let width = names.values().map(String::len).max().unwrap_or(1);
        Self { signature, alphabet, names, width }
    }

    /// The rule that calls the start procedure, unless that is the whole word.
    pub(super) fn whole_word(&self) -> String {
        self.signature.brackets(Procedure::START).map_or_else(String::new, |(call, closer)| {
            let [call, closer] = [call, closer].map(|symbol| self.symbols(&[symbol]).0);
            let body = &self.names[&(Procedure::START, State::START)];
            format!("{:1$} ::= {call} {body} {closer}\n", "S", self.width)
        })
    }

    pub(super) fn line(&self, rule: Rule, expression: &Expression) -> String {
        let text = self.within(expression, Binding::Choice);
        format!("{:1$} ::= {text}\n", self.names[&rule], self.width)
    }

    /// The text of `expression`, in parentheses unless it binds as tightly as `least`.
    fn within(&self, expression: &Expression, least: Binding) -> String {
        let joined = |parts: &[Expression], separator, binding| {
            let parts: Vec<String> = parts.iter().map(|part| self.within(part, binding)).collect();
            (parts.join(separator), binding)
        };
        let postfix = |inner, mark| (self.within(inner, Binding::Atom) + mark, Binding::Repetition);
        let (text, binding) = match expression {
            Expression::Symbols(symbols) => self.symbols(symbols),
            Expression::Rule(rule) => (self.names[rule].clone(), Binding::Atom),
            Expression::Sequence(parts) if parts.is_empty() => ("\"\"".to_owned(), Binding::Atom),
            Expression::Sequence(parts) => joined(parts, " ", Binding::Sequence),
            Expression::Choice(parts) => joined(parts, " | ", Binding::Choice),
            Expression::Optional(inner) => postfix(inner, "?"),
            Expression::Star(inner) => postfix(inner, "*"),
            Expression::Plus(inner) => postfix(inner, "+"),
        };
        if binding < least { format!("( {text} )") } else { text }
    }

    /// A choice of symbols, with its letters and digits as a class such as `[a-z]`.
    fn symbols(&self, symbols: &[Symbol]) -> (String, Binding) {
        let mut names: Vec<&str> = symbols.iter().map(|&s| self.alphabet.name(s)).collect();
        names.sort_unstable();
        let as_letter = |name: &str| name.parse::<char>().ok().filter(|c| c.is_alphanumeric());
        let letters: Vec<char> = names.iter().filter_map(|name| as_letter(name)).collect();
        let mut choices = Vec::new();
        if letters.len() > 1 || names.is_empty() {
            choices.push((class(&letters), Binding::Atom));
            names.retain(|name| as_letter(name).is_none());
        }
        choices.extend(names.into_iter().map(terminal));
        if choices.len() == 1 {
            return choices.remove(0);
        }
        let choices: Vec<String> = choices.into_iter().map(|(text, _)| text).collect();
        (choices.join(" | "), Binding::Choice)
    }
}

fn is_capitalised_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphabetic())
}

fn class(sorted: &[char]) -> String {
    let range = |run: &[char]| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        few => few.iter().collect(),
    };
    let runs = sorted.chunk_by(|&a, &b| u32::from(a) + 1 == u32::from(b));
    format!("[{}]", runs.map(range).collect::<String>())
}

/// The notation has no escapes, so what cannot stand between quotes is written as its code.
fn terminal(name: &str) -> (String, Binding) {
    let quote = if name.contains('"') { '\'' } else { '"' };
    let is_plain = |c: &char| *c != quote && !c.is_control();
    let piece = |run: &[char]| match run {
        [special] if !is_plain(special) => format!("#x{:X}", u32::from(*special)),
        plain => format!("{quote}{}{quote}", String::from_iter(plain)),
    };
    let characters: Vec<char> = name.chars().collect();
    let pieces: Vec<_> =
        characters.chunk_by(|a, b| is_plain(a) && is_plain(b)).map(piece).collect();
    (pieces.join(" "), if pieces.len() == 1 { Binding::Atom } else { Binding::Sequence })
}
