//! Delta debugging: making a word short and plain while it still fails.

use autex_automata::{Symbol, Word, Words};

/// Candidates asked about at once. The first that still fails is taken, and the rest are wasted.
const BATCH: usize = 16;
/// Cuts up to this size are tried at every size, since a repeated piece may have any of them.
const SMALL_CUT: usize = 6;
/// A long word gets small cuts at this many places at each end, and at as many between.
const PLACES: usize = 10;
/// A word of up to this length is also tried without any two symbols, such as a pair of brackets.
const LONGEST_PAIRED: usize = 48;

/// Shrinks words by delta debugging (Zeller and Hildebrandt): it cuts out halves, then ever smaller
/// stretches, and then pairs of symbols. It never offers the empty word.
///
/// ```
/// use autex_words::{Shrinker, Symbol, Words};
///
/// let first_long = |words: &Words| Ok::<_, ()>(words.iter().position(|word| word.len() >= 3));
/// let mut word = vec![Symbol(7); 1000];
/// Shrinker::new(100_000).plainest(&|_| Symbol(0)).shrink(&mut word, first_long).unwrap();
/// assert_eq!(word, [Symbol(0); 3]);
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Shrinker<'a> {
    max_symbols: usize,
    plainest: Option<&'a dyn Fn(Symbol) -> Symbol>,
}

/// A way to make candidates of a word.
#[derive(Clone, Copy)]
enum Step {
    /// Without a stretch of this size.
    Cut(usize),
    /// Without two symbols that stand apart.
    Pairs,
    /// With plainer symbols.
    Plain,
}

impl<'a> Shrinker<'a> {
    /// A shrinker that gives a word up once its candidates have had `max_symbols` symbols in all.
    pub fn new(max_symbols: usize) -> Self {
        Self { max_symbols, plainest: None }
    }

    /// Also tries each symbol replaced by its `plainest`, which must be its own plainest.
    pub fn plainest(self, plainest: &'a dyn Fn(Symbol) -> Symbol) -> Self {
        Self { plainest: Some(plainest), ..self }
    }

    /// Shrinks `word` in place. `first_failing` gives the position of the first of some candidates
    /// that still fails, if one does. Returns how many symbols the candidates had.
    ///
    /// # Errors
    /// The first of `first_failing`. `word` is then the smallest so far.
    pub fn shrink<E>(
        &self,
        word: &mut Word,
        mut first_failing: impl FnMut(&Words) -> Result<Option<usize>, E>,
    ) -> Result<usize, E> {
        let mut spent = 0;
        loop {
            let before = word.clone();
            let cuts = cut_sizes(word.len()).map(Step::Cut);
            for step in cuts.chain([Step::Plain, Step::Pairs]) {
                while let Some(smaller) = self.take(step, word, &mut spent, &mut first_failing)? {
                    *word = smaller;
                    // Pairs are many, so any new word first gets the cheaper cuts again.
                    if matches!(step, Step::Pairs) {
                        break;
                    }
                }
            }
            if *word == before {
                return Ok(spent);
            }
        }
    }

    /// The first candidate of `step` that still fails.
    fn take<E>(
        &self,
        step: Step,
        word: &[Symbol],
        spent: &mut usize,
        first_failing: &mut impl FnMut(&Words) -> Result<Option<usize>, E>,
    ) -> Result<Option<Word>, E> {
        let mut candidates: Box<dyn Iterator<Item = Word>> = match (step, self.plainest) {
            (Step::Cut(size), _) => Box::new(cuts(word, size)),
            (Step::Pairs, _) if word.len() <= LONGEST_PAIRED => Box::new(without_pairs(word)),
            (Step::Plain, Some(plainest)) => Box::new(plainer(word, plainest)),
            (Step::Pairs | Step::Plain, _) => return Ok(None),
        };
        let mut last = Word::new();
        while *spent < self.max_symbols {
            let mut batch = Words::new();
            while batch.len() < BATCH
                && *spent < self.max_symbols
                && let Some(candidate) = candidates.next()
            {
                // Cuts within a run of one symbol all give the same word.
                if candidate != last {
                    *spent += candidate.len();
                    batch.push(&candidate);
                    last = candidate;
                }
            }
            if batch.is_empty() {
                break;
            }
            if let Some(failing) = first_failing(&batch)?.and_then(|at| batch.iter().nth(at)) {
                return Ok(Some(failing.to_vec()));
            }
        }
        Ok(None)
    }
}

/// Half of `length`, half of that and so on, and then every small size.
fn cut_sizes(length: usize) -> impl Iterator<Item = usize> {
    let halves = std::iter::successors(Some(length / 2), |size| Some(size / 2));
    halves.take_while(|&size| size > SMALL_CUT).chain((1..=SMALL_CUT).rev())
}

/// `word` without `size` symbols in a row.
fn cuts(word: &[Symbol], size: usize) -> impl Iterator<Item = Word> {
    let last = word.len().saturating_sub(size);
    let margin = if size > SMALL_CUT { 1 } else { PLACES };
    let stride = if size > SMALL_CUT { size / 2 } else { (last / PLACES).max(1) };
    let is_tried = move |&at: &usize| at < margin || last - at < margin || at % stride == 0;
    let places = (0..=last).filter(move |_| last > 0).filter(is_tried);
    places.map(move |at| [&word[..at], &word[at + size..]].concat())
}

/// `word` without the first symbols of two of its runs.
fn without_pairs(word: &[Symbol]) -> impl Iterator<Item = Word> {
    let starts_run = |&at: &usize| at == 0 || word[at - 1] != word[at];
    let seconds = (2..word.len()).filter(starts_run);
    seconds.flat_map(move |second| {
        let firsts = (0..second - 1).filter(starts_run);
        firsts.map(move |first| {
            [&word[..first], &word[first + 1..second], &word[second + 1..]].concat()
        })
    })
}

/// `word` with all its symbols made plain, and then with all occurrences of each one.
fn plainer(word: &[Symbol], plainest: &dyn Fn(Symbol) -> Symbol) -> impl Iterator<Item = Word> {
    let mut fancy: Word =
        word.iter().copied().filter(|&symbol| plainest(symbol) != symbol).collect();
    fancy.sort_unstable();
    fancy.dedup();
    let all = (fancy.len() > 1).then(|| word.iter().map(|&symbol| plainest(symbol)).collect());
    let with_plain = move |chosen: Symbol| {
        word.iter()
            .map(|&symbol| if symbol == chosen { plainest(symbol) } else { symbol })
            .collect()
    };
    all.into_iter().chain(fancy.into_iter().map(with_plain))
}
