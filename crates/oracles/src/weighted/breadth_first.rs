//! The baseline: all words in order of length.

use autex_automata::{BlackBox, ModelError, Symbol, Wfa, Word, Words};
use autex_learners::{Counterexample, Oracle, Teacher};

use super::{Margin, differ};

const WORDS_PER_BATCH: usize = 128;

/// Tries words breadth first until a number of them in a row agree (slides 38 and 39). Each search
/// goes on from where the last one ended.
///
/// ```
/// use autex_automata::Wfa;
/// use autex_learners::{BalleMohri, Learning};
/// use autex_oracles::weighted::BreadthFirst;
///
/// let mut model = Wfa::random(4, 2, 3)?;
/// let mut oracle = BreadthFirst::new().margin(0.01);
/// let learned = Learning::new().run(&mut BalleMohri::new(2), &mut oracle, &mut model).hypothesis;
/// assert!(learned.states() <= model.states());
/// # Ok::<(), autex_automata::TableError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct BreadthFirst {
    margin: Margin,
    in_a_row: usize,
    /// The head of the queue, from which the rest follows.
    next: Word,
}

impl Default for BreadthFirst {
    fn default() -> Self {
        Self { margin: Margin::default(), in_a_row: 1000, next: Word::new() }
    }
}

impl BreadthFirst {
    /// The oracle of the slides, but for its [`margin`](Self::margin).
    pub fn new() -> Self {
        Self::default()
    }

    /// The least difference that makes a counterexample (e). By default it is 5% of the largest
    /// output so far, and at most 0.05.
    pub fn margin(self, margin: f64) -> Self {
        Self { margin: Margin { given: Some(margin), ..self.margin }, ..self }
    }

    /// How many words in a row must agree (n); 1,000 by default.
    pub fn in_a_row(self, words: usize) -> Self {
        Self { in_a_row: words, ..self }
    }
}

impl Oracle<Wfa> for BreadthFirst {
    fn counterexamples(
        &mut self,
        hypothesis: &Wfa,
        teacher: &mut Teacher<'_, f64>,
    ) -> Result<Vec<Counterexample<f64>>, ModelError> {
        for agreed in (0..self.in_a_row).step_by(WORDS_PER_BATCH) {
            let mut words = Words::new();
            for _ in 0..WORDS_PER_BATCH.min(self.in_a_row - agreed) {
                words.push(&self.next);
                advance(&mut self.next, hypothesis.symbols());
            }
            let outputs = teacher.answer(&words)?;
            let weights = hypothesis.weights(&words);
            self.margin.observe(&outputs);
            if let Some(at) =
                (0..words.len()).find(|&i| differ(outputs[i], weights[i], self.margin.get()))
            {
                self.next = words[at].to_vec();
                advance(&mut self.next, hypothesis.symbols());
                return Ok(vec![Counterexample { word: words[at].to_vec(), output: outputs[at] }]);
            }
        }
        Ok(Vec::new())
    }
}

/// Makes `word` the next in order of length, then of symbols.
fn advance(word: &mut Word, symbols: usize) {
    for symbol in word.iter_mut().rev() {
        *symbol = Symbol::new((symbol.index() + 1) % symbols);
        if symbol.index() > 0 {
            return;
        }
    }
    word.extend(Symbol::all(symbols).next());
}
