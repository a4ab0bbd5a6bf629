//! Sets of rows, a bit each.

/// A set of row numbers. Sets that meet in an operation are over the same rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RowSet(Vec<u64>);

impl RowSet {
    pub(crate) fn none(rows: usize) -> Self {
        Self(vec![0; rows.div_ceil(64)])
    }

    pub(crate) fn all(rows: usize) -> Self {
        let word = |start: usize| u64::MAX >> 64usize.saturating_sub(rows - start);
        Self((0..rows).step_by(64).map(word).collect())
    }

    /// The rows whose value passes `test`.
    pub(crate) fn passing<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> Self {
        let word = |chunk: &[T]| {
            chunk.iter().enumerate().fold(0, |word, (bit, &v)| word | u64::from(test(v)) << bit)
        };
        // With their length known, the whole chunks are tested without a loop.
        let (whole, rest) = values.as_chunks::<64>();
        let last = (!rest.is_empty()).then(|| word(rest));
        Self(whole.iter().map(|chunk| word(chunk)).chain(last).collect())
    }

    pub(crate) fn insert(&mut self, row: usize) {
        self.0[row / 64] |= 1 << (row % 64);
    }

    pub(crate) fn contains(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    #[must_use]
    pub(crate) fn and(self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    #[must_use]
    pub(crate) fn or(self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b)
    }

    #[must_use]
    pub(crate) fn without(self, other: &Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    /// Takes over from `source` whether each of the rows `within` is in the set.
    pub(crate) fn copy_within(&mut self, within: &Self, source: &Self) {
        let words = self.0.iter_mut().zip(&within.0).zip(&source.0);
        words.for_each(|((own, within), source)| *own = *own & !within | source & within);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        Members::of(self.0.iter().copied())
    }

    /// The rows that are in `other` too.
    pub(crate) fn shared_with(&self, other: &Self) -> impl Iterator<Item = usize> {
        Members::of(self.0.iter().zip(&other.0).map(|(own, other)| own & other))
    }

    fn combine(mut self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(a, &b)| *a = operation(*a, b));
        self
    }
}

/// The places of the set bits in a run of words. The search spends most of its time in loops over
/// this, which nested adapters would keep out of registers.
struct Members<W> {
    words: std::iter::Enumerate<W>,
    /// The bits of the current word that are still to come, and the row of its first bit.
    rest: u64,
    first_row: usize,
}

impl<W: Iterator<Item = u64>> Members<W> {
    fn of(words: W) -> Self {
        Self { words: words.enumerate(), rest: 0, first_row: 0 }
    }
}

impl<W: Iterator<Item = u64>> Iterator for Members<W> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.rest == 0 {
            let (index, word) = self.words.next()?;
            self.rest = word;
            self.first_row = 64 * index;
        }
        let bit = self.rest.trailing_zeros() as usize;
        self.rest &= self.rest - 1;
        Some(self.first_row + bit)
    }
}
