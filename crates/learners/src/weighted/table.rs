//! A Hankel table, whose rows lie along the words of a sample.
//!
//! The row after a prefix is that of the prefix and one more symbol, so the table shows transitions
//! without a block for each symbol.

use autex_automata::Symbol;
use autex_automata::nalgebra::DMatrix;

/// A prefix of a word of the sample.
pub struct Row<'t> {
    /// The prefix.
    pub prefix: &'t [Symbol],
    /// The model's outputs for it.
    pub outputs: &'t [f32],
    /// The symbol that leads to the next row, if that continues the same word.
    pub next: Option<Symbol>,
}

/// Prefixes, and what follows each.
pub struct Table<'t> {
    /// The first row is the empty word's.
    pub rows: Vec<Row<'t>>,
    /// A column for each row: what follows its prefix, with the empty suffix first.
    pub features: DMatrix<f64>,
}

impl Table<'_> {
    /// For each of `symbols`, the rows from which it leads to the next.
    pub(super) fn departures(&self, symbols: usize) -> Vec<Vec<usize>> {
        let mut departures = vec![Vec::new(); symbols];
        for (at, row) in self.rows.iter().enumerate() {
            if let Some(symbol) = row.next {
                departures[symbol.index()].push(at);
            }
        }
        departures
    }
}
