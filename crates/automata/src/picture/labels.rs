//! The text in a picture: sets of symbols, weights, and the room that they take.

use crate::symbol_set::{follows, stem_and_number};
use crate::{Alphabet, Symbol};

/// The height of a line of text.
pub(super) const LINE_HEIGHT: f64 = 15.0;
/// The advance of a monospace font at the size in `picture.css`.
const CHARACTER_WIDTH: f64 = 7.3;
const LONGEST_LINE: usize = 18;
const MOST_LINES: usize = 3;
const SHORTEST_RANGE: usize = 3;

/// Writes sets of symbols, with runs as ranges: `a-z`, `i1-i9`.
pub(super) struct Labeller<'a> {
    alphabet: &'a Alphabet,
    sorted: Vec<Symbol>,
}

impl<'a> Labeller<'a> {
    pub(super) fn new(alphabet: &'a Alphabet) -> Self {
        let mut sorted: Vec<Symbol> = Symbol::all(alphabet.len()).collect();
        sorted.sort_by_cached_key(|&symbol| stem_and_number(alphabet.name(symbol)));
        Self { alphabet, sorted }
    }

    /// All symbols, in the order in which [`items`](Self::items) needs them.
    pub(super) fn sorted(&self) -> &[Symbol] {
        &self.sorted
    }

    pub(super) fn name(&self, symbol: Symbol) -> String {
        visible(&self.alphabet.name(symbol).replace(' ', "␣"))
    }

    /// The names and ranges of `symbols`, or of the others if a long list gets shorter by that.
    pub(super) fn items(&self, symbols: &[Symbol]) -> Vec<String> {
        let length = |items: &[String]| items.iter().map(|it| it.chars().count() + 1).sum();
        let listed = self.ranges(symbols);
        if length(&listed) <= LONGEST_LINE || 2 * symbols.len() <= self.sorted.len() {
            return listed;
        }
        let mut inside = symbols.iter().peekable();
        let others = self.sorted.iter().filter(|symbol| inside.next_if_eq(symbol).is_none());
        let mut negated = self.ranges(&others.copied().collect::<Vec<_>>());
        negated.insert(0, if negated.is_empty() { "any" } else { "any but" }.into());
        std::cmp::min_by_key(listed, negated, |items| -> usize { length(items) })
    }

    fn ranges(&self, symbols: &[Symbol]) -> Vec<String> {
        let runs = symbols.chunk_by(|&a, &b| follows(self.alphabet.name(a), self.alphabet.name(b)));
        let items = runs.flat_map(|run| match *run {
            [first, .., last] if run.len() >= SHORTEST_RANGE => {
                vec![format!("{}-{}", self.name(first), self.name(last))]
            }
            _ => run.iter().map(|&symbol| self.name(symbol)).collect(),
        });
        items.collect()
    }
}

/// `text` with escapes for the characters that cannot be seen, or that XML forbids.
pub(super) fn visible(text: &str) -> String {
    let shown = |c: char| {
        let is_unseen = c.is_control() || (c.is_whitespace() && c != ' ');
        let is_forbidden = matches!(c, '\u{fffe}' | '\u{ffff}');
        if is_unseen || is_forbidden { c.escape_default().to_string() } else { c.to_string() }
    };
    text.chars().map(shown).collect()
}

/// `items` on a few short lines. The last says how many did not fit.
pub(super) fn wrapped(items: &[String]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let is_full = lines.len() == MOST_LINES;
        match lines.last_mut() {
            Some(line) if line.chars().count() + item.chars().count() < LONGEST_LINE => {
                *line += &format!(" {item}");
            }
            _ if is_full => {
                lines.push(format!("and {} more", items.len() - index));
                break;
            }
            _ => lines.push(shortened(item, 2 * LONGEST_LINE)),
        }
    }
    lines
}

/// `text` in at most `longest` characters.
pub(super) fn shortened(text: &str, longest: usize) -> String {
    match text.chars().nth(longest) {
        Some(_) => text.chars().take(longest - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// A weight to three significant digits.
pub(super) fn weight(value: f64) -> String {
    shortest(format!("{value:.2e}"))
}

/// A weight to one significant digit, or to two if the first is a 1.
pub(super) fn rough_weight(value: f64) -> String {
    let fine = format!("{value:.1e}");
    shortest(if fine.trim_start_matches('-').starts_with('1') {
        fine
    } else {
        format!("{value:.0e}")
    })
}

fn shortest(scientific: String) -> String {
    match scientific.parse::<f64>() {
        Ok(0.0) => "0".into(),
        Ok(rounded) if (1e-3..1e5).contains(&rounded.abs()) => rounded.to_string(),
        _ => scientific,
    }
}

/// How wide `text` is. From the CJK blocks on, characters take two columns.
pub(super) fn width(text: &str) -> f64 {
    text.chars().map(|c| if c >= '\u{2e80}' { 2.0 } else { 1.0 }).sum::<f64>() * CHARACTER_WIDTH
}

/// The width and height of a block of `lines`.
pub(super) fn size(lines: &[String]) -> (f64, f64) {
    (lines.iter().map(|line| width(line)).fold(0.0, f64::max), lines.len() as f64 * LINE_HEIGHT)
}
