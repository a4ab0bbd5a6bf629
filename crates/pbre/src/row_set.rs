//! Sets of rows, a bit each.

/// A set of row numbers. Sets that meet in an operation are over the same rows.
#[derive(Clone, Debug, PartialEq, Eq)]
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
        Self(values.chunks(64).map(word).collect())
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
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let mut rest = word;
            std::iter::from_fn(move || {
                let bit = (rest != 0).then_some(rest.trailing_zeros() as usize)?;
                rest &= rest - 1;
                Some(64 * index + bit)
            })
        })
    }

    fn combine(mut self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(a, &b)| *a = operation(*a, b));
        self
    }
}
