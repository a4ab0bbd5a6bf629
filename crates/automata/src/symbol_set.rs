//! Sets of symbols, and their names.

use crate::{Alphabet, Symbol};

/// The fewest symbols that are written as a range.
const SHORTEST_RANGE: usize = 4;

/// Some symbols of an alphabet. Their order is kept, so that a name can begin with the commonest.
///
/// ```
/// use autex_automata::{Alphabet, SymbolSet};
///
/// let letters: Alphabet = "abcdefghijklmnop".parse()?;
/// let set = SymbolSet::new(letters.len(), letters.parse("oabcd")?);
/// assert_eq!(set.name(&letters, 40), "[a-do]");
/// # Ok::<(), autex_automata::AlphabetError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolSet {
    members: Vec<Symbol>,
    is_member: Vec<bool>,
}

impl SymbolSet {
    /// Those of `members` that lie in an alphabet of `symbols`, each once.
    pub fn new(symbols: usize, members: impl IntoIterator<Item = Symbol>) -> Self {
        let mut is_member = vec![false; symbols];
        let is_new = |symbol: &Symbol| {
            is_member.get_mut(symbol.index()).is_some_and(|seen| !std::mem::replace(seen, true))
        };
        Self { members: members.into_iter().filter(is_new).collect(), is_member }
    }

    /// A whole alphabet of `symbols`.
    pub fn any(symbols: usize) -> Self {
        Self::new(symbols, Symbol::all(symbols))
    }

    /// The size of the alphabet.
    pub fn symbols(&self) -> usize {
        self.is_member.len()
    }

    /// Its symbols.
    pub fn members(&self) -> &[Symbol] {
        &self.members
    }

    /// Whether it has `symbol`.
    #[inline]
    pub fn contains(&self, symbol: Symbol) -> bool {
        self.is_member.get(symbol.index()) == Some(&true)
    }

    /// Whether it has every symbol.
    pub fn is_any(&self) -> bool {
        self.members.len() == self.symbols()
    }

    /// A short name that can stand as a symbol: `w0…w99`, `not/never`, or `the/a/…` with the first members.
    pub(crate) fn label(&self, alphabet: &Alphabet) -> String {
        const ROOM: usize = 20;
        let mut names = Vec::from_iter(self.members.iter().map(|&symbol| alphabet.name(symbol)));
        let mut label = names.first().copied().unwrap_or_default().to_owned();
        let mut count = 1;
        while names
            .get(count)
            .is_some_and(|name| label.chars().count() + name.chars().count() < ROOM)
        {
            label = format!("{label}/{}", names[count]);
            count += 1;
        }
        names.sort_by_cached_key(|name| stem_and_number(name));
        match names[..] {
            [first, _, .., last] if names.is_sorted_by(|a, b| follows(a, b)) => {
                format!("{first}…{last}")
            }
            _ if count < names.len() => label + "/…",
            _ => label,
        }
    }

    /// The set as a pattern writes it: `a`, `[aeiou]`, `[^0-9]`, `[good fine]`, or `?` for any symbol.
    /// If that takes more than about `room` characters, it has the first members and counts the rest.
    pub fn name(&self, alphabet: &Alphabet, room: usize) -> String {
        if self.is_any() {
            return "?".into();
        }
        if let [only] = self.members[..]
            && alphabet.name(only).chars().all(char::is_alphanumeric)
        {
            return alphabet.name(only).into();
        }
        let separator = if alphabet.is_spaced() { " " } else { "" };
        let others = Symbol::all(self.symbols()).filter(|&symbol| !self.contains(symbol));
        let listed = ranges(self.members.clone(), alphabet).join(separator);
        let negated = format!("^{}", ranges(others.collect(), alphabet).join(separator));
        let whole = std::cmp::min_by_key(listed, negated, |text| text.chars().count());
        if whole.chars().count() <= room {
            return format!("[{whole}]");
        }

        let mut first = Vec::new();
        let mut used = 0;
        for name in self.members.iter().map(|&symbol| escaped(alphabet, symbol)) {
            used += name.chars().count() + separator.len();
            if used > room && !first.is_empty() {
                break;
            }
            first.push(name);
        }
        match self.members.len() - first.len() {
            0 => format!("[{}]", first.join(separator)),
            more => format!("[{} … {more} more]", first.join(separator)),
        }
    }
}

/// The names of `symbols` in their natural order, with runs as ranges.
fn ranges(mut symbols: Vec<Symbol>, alphabet: &Alphabet) -> Vec<String> {
    symbols.sort_by_cached_key(|&symbol| stem_and_number(alphabet.name(symbol)));
    let name = |&symbol: &Symbol| escaped(alphabet, symbol);
    let runs = symbols.chunk_by(|&a, &b| follows(alphabet.name(a), alphabet.name(b)));
    let items = runs.flat_map(|run| match run {
        [first, .., last] if run.len() >= SHORTEST_RANGE => {
            vec![format!("{}-{}", name(first), name(last))]
        }
        _ => run.iter().map(name).collect(),
    });
    items.collect()
}

/// A name in which nothing can be taken for the notation of sets.
fn escaped(alphabet: &Alphabet, symbol: Symbol) -> String {
    let shown = |letter: char| match letter {
        ' ' => "␣".into(),
        '\\' | ']' | '^' | '-' | '…' => format!("\\{letter}"),
        _ if letter.is_control() || letter.is_whitespace() => letter.escape_default().to_string(),
        _ => letter.to_string(),
    };
    alphabet.name(symbol).chars().map(shown).collect()
}

/// `i12` as `i` and 12, so that it sorts after `i2`.
pub(crate) fn stem_and_number(name: &str) -> (&str, Option<u64>) {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    name[stem.len()..].parse().map_or((name, None), |number| (stem, Some(number)))
}

/// Whether `next` comes right after `name`, as `b` does after `a`, and `i10` after `i9`.
pub(crate) fn follows(name: &str, next: &str) -> bool {
    let letter = |name: &str| name.parse::<char>().ok().filter(|c| c.is_alphabetic());
    match (stem_and_number(name), stem_and_number(next)) {
        ((stem, Some(a)), (other, Some(b))) => stem == other && a.checked_add(1) == Some(b),
        _ => letter(name).zip(letter(next)).is_some_and(|(a, b)| u32::from(a) + 1 == u32::from(b)),
    }
}
