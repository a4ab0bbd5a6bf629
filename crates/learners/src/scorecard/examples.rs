//! The words that a scorecard is fitted to.

use autex_automata::nalgebra::{DMatrix, DVector};
use autex_automata::scorecard::Term;
use autex_automata::{Symbol, SymbolSet, Words};

/// Words, each with a model's logit for each class.
#[derive(Clone, Debug)]
pub struct Examples {
    classes: usize,
    words: Words,
    logits: Vec<f32>,
    /// How often each symbol stands in the words.
    counts: Vec<u32>,
}

impl Examples {
    /// No words yet, over so many `symbols` and `classes`.
    pub fn new(symbols: usize, classes: usize) -> Self {
        let classes = classes.max(2);
        Self { classes, words: Words::new(), logits: Vec::new(), counts: vec![0; symbols] }
    }

    /// Adds `word` with a logit for each class. A model that gives verdicts alone has 1 for its class
    /// and 0 for the others. A word is left out if it is not over the alphabet, or lacks a logit.
    pub fn push(&mut self, word: &[Symbol], logits: &[f32]) {
        let is_known = |symbol: &Symbol| symbol.index() < self.counts.len();
        if logits.len() == self.classes && word.iter().all(is_known) {
            word.iter().for_each(|symbol| self.counts[symbol.index()] += 1);
            self.words.push(word);
            // A probability of 0 has an infinite logit.
            self.logits.extend(logits.iter().map(|logit| logit.clamp(-1e6, 1e6)));
        }
    }

    /// The words.
    pub fn words(&self) -> &Words {
        &self.words
    }

    pub(super) fn symbols(&self) -> usize {
        self.counts.len()
    }

    /// A row of probabilities for each word, where the median word wins by `median_margin`. Of two
    /// classes, it has only the second.
    pub(super) fn targets(&self, median_margin: f32) -> DMatrix<f64> {
        let margin = |logits: &[f32]| {
            let mut sorted = logits.to_vec();
            sorted.sort_by(|a, b| b.total_cmp(a));
            sorted[0] - sorted[1]
        };
        let mut margins = Vec::from_iter(self.logits.chunks(self.classes).map(margin));
        margins.sort_by(f32::total_cmp);
        let median = margins.get(margins.len() / 2).copied().filter(|&median| median > 0.0);
        // Verdicts alone are certain. Doubt that is the same for every word would bend the boundary.
        const CERTAIN: f32 = 30.0;
        let are_verdicts = margins.first() == margins.last();
        let wanted = if are_verdicts { CERTAIN } else { median_margin };
        let scale = f64::from(wanted / median.unwrap_or(1.0));

        let first = usize::from(self.classes == 2);
        let logits = DMatrix::from_fn(self.words.len(), self.classes - first, |word, column| {
            let row = &self.logits[word * self.classes..];
            scale * f64::from(row[first + column] - row[0])
        });
        probabilities(logits)
    }

    /// How many times each word earns the points of `term`.
    pub(super) fn times(&self, term: &Term) -> DVector<f64> {
        let times = self.words.iter().map(|word| term.times(word) as f64);
        DVector::from_iterator(self.words.len(), times)
    }

    /// Lengths that part the words into about equal shares.
    pub(super) fn typical_lengths(&self) -> impl Iterator<Item = u32> {
        const SHARES: usize = 16;
        let mut lengths = Vec::from_iter(self.words.iter().map(|word| word.len() as u32));
        lengths.sort_unstable();
        let step = lengths.len().div_ceil(SHARES).max(1);
        let mut typical =
            Vec::from_iter(lengths.into_iter().step_by(step).map(|length| length + 1));
        typical.dedup();
        typical.into_iter()
    }

    pub(super) fn commonest_first(&self, set: &SymbolSet) -> SymbolSet {
        let mut members = set.members().to_vec();
        members.sort_by_key(|symbol| (std::cmp::Reverse(self.counts[symbol.index()]), *symbol));
        SymbolSet::new(self.symbols(), members)
    }
}

/// The softmax of each row of `logits`, or the sigmoid of a single column.
pub(super) fn probabilities(mut logits: DMatrix<f64>) -> DMatrix<f64> {
    if logits.ncols() == 1 {
        return logits.map(|logit| 1.0 / (1.0 + (-logit).exp()));
    }
    for mut row in logits.row_iter_mut() {
        let highest = row.max();
        row.apply(|logit| *logit = (*logit - highest).exp());
        let sum = row.sum();
        row /= sum;
    }
    logits
}
