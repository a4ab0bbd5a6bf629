//! Angluin's L*, as Weiss, Goldberg and Yahav use it (§2.7).

mod rivest_schapire;

use autex_automata::{BlackBox, Label, Mealy, ModelError, Moore, State, Symbol, Word, Words};
use rustc_hash::FxHashMap;

pub use self::rivest_schapire::RivestSchapire;
use crate::{Counterexample, FiniteMachine, Learner, MooreLearner};

/// The most cells asked for in one batch, so that a large table needs no large buffer.
const CELLS_PER_BATCH: usize = 1 << 16;

/// Angluin's learner. It fills an observation table until it is closed and consistent, and adds
/// every prefix of a counterexample to it. Each hypothesis is minimal and fits the whole table.
/// [`mealy`](Self::mealy) makes it learn a Mealy machine, as Niese (2003) does.
///
/// ```
/// use autex_learners::{Dfa, LStar, Learning, MooreLearner};
///
/// let target = Dfa::random(20, 2, 0)?;
/// let outcome = Learning::new().run(&mut LStar::new(2), &mut target.clone(), &mut target.clone());
/// assert_eq!(outcome.hypothesis.difference(&target)?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct LStar<O, M = Moore<O>> {
    symbols: usize,
    /// S and S·Σ. The first row is the empty word's.
    rows: Vec<Row<O>>,
    /// Which rows are in S, in the order in which they joined.
    short_rows: Vec<usize>,
    /// E. The first suffixes show a state's own outputs: the empty word, or each symbol.
    suffixes: Vec<Word>,
    /// A trie of the rows' contents, so that rows are compared by one number.
    contents: FxHashMap<(usize, O), usize>,
    hypothesis: M,
}

#[derive(Clone, Debug, Default)]
struct Row<O> {
    prefix: Word,
    cells: Vec<O>,
    /// Equal for two rows exactly when their cells are.
    content: usize,
    is_short: bool,
    /// For a short row, the row of each one-symbol extension.
    successors: Vec<usize>,
}

impl<O: Label> LStar<O, Mealy<O>> {
    /// A learner of a Mealy machine over `symbols`. A word's answer must be its last symbol's output.
    pub fn mealy(symbols: usize) -> Self {
        let suffixes = Symbol::all(symbols).map(|symbol| vec![symbol]).collect();
        Self::with(Mealy::constant(symbols, O::default()), suffixes)
    }
}

impl<O: Label, M: FiniteMachine<O>> LStar<O, M> {
    fn with(hypothesis: M, suffixes: Vec<Word>) -> Self {
        Self {
            symbols: hypothesis.symbols(),
            rows: vec![Row::default()],
            short_rows: Vec::new(),
            suffixes,
            contents: FxHashMap::default(),
            hypothesis,
        }
    }

    /// Makes the table closed and consistent, and reads the hypothesis off it.
    fn complete(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<(), ModelError> {
        loop {
            self.fill(model)?;
            let mut representatives = FxHashMap::default();
            for &row in &self.short_rows {
                representatives.entry(self.rows[row].content).or_insert(row);
            }
            let short_before = self.short_rows.len();
            for row in 0..self.rows.len() {
                if *representatives.entry(self.rows[row].content).or_insert(row) == row {
                    self.make_short(row);
                }
            }
            if self.short_rows.len() > short_before {
                continue;
            }
            let representative = |row: usize| representatives[&self.rows[row].content];
            let mut short_rows = self.short_rows.iter();
            match short_rows.find_map(|&row| self.inconsistency(row, representative(row))) {
                Some(suffix) => self.suffixes.push(suffix),
                None => {
                    self.hypothesis = M::from_rows(&Moore::explore(
                        self.symbols,
                        0,
                        |&row, symbol| representative(self.rows[row].successors[symbol.index()]),
                        |&row| &self.rows[row].cells[..],
                    ));
                    return Ok(());
                }
            }
        }
    }

    /// A suffix that tells two equal short rows apart, if their successors differ.
    fn inconsistency(&self, left: usize, right: usize) -> Option<Word> {
        let successors = |row: usize| self.rows[row].successors.iter().map(|&r| &self.rows[r]);
        let mut pairs = Symbol::all(self.symbols).zip(successors(left).zip(successors(right)));
        let (symbol, (left, right)) = pairs.find(|(_, (a, b))| a.content != b.content)?;
        let column = left.cells.iter().zip(&right.cells).position(|(a, b)| a != b)?;
        let suffix = [&[symbol], &self.suffixes[column][..]].concat();
        // If it was tried, the model has given two answers for one word.
        (!self.suffixes.contains(&suffix)).then_some(suffix)
    }

    /// Puts a row in S, and gives it the successors that it lacks.
    fn make_short(&mut self, row: usize) {
        if !std::mem::replace(&mut self.rows[row].is_short, true) {
            self.short_rows.push(row);
        }
        for symbol in Symbol::all(self.symbols).skip(self.rows[row].successors.len()) {
            let successor = self.rows.len();
            let prefix = &self.rows[row].prefix;
            self.rows.push(Row { prefix: [prefix, &[symbol][..]].concat(), ..Row::default() });
            self.rows[row].successors.push(successor);
        }
    }

    /// Asks for every empty cell.
    fn fill(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<(), ModelError> {
        let mut words = Words::new();
        let mut askers = Vec::new();
        for at in 0..self.rows.len() {
            let row = &self.rows[at];
            for suffix in &self.suffixes[row.cells.len()..] {
                words.push_joined(&[&row.prefix, suffix]);
                askers.push(at);
            }
            let is_last = at + 1 == self.rows.len();
            if words.len() >= CELLS_PER_BATCH || (is_last && !words.is_empty()) {
                let outputs = model.answer(&words)?;
                ModelError::check_answers(outputs.len(), words.len())?;
                for (asker, output) in askers.drain(..).zip(outputs) {
                    let row = &mut self.rows[asker];
                    let unused = self.contents.len() + 1;
                    row.content = *self.contents.entry((row.content, output)).or_insert(unused);
                    row.cells.push(output);
                }
                words.clear();
            }
        }
        Ok(())
    }
}

impl<O: Label, M: FiniteMachine<O>> Learner for LStar<O, M> {
    type Output = O;
    type Hypothesis = M;

    fn start(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<(), ModelError> {
        if !self.short_rows.is_empty() {
            return Ok(());
        }
        self.make_short(0);
        self.complete(model)
    }

    fn refine(
        &mut self,
        model: &mut dyn BlackBox<Output = O>,
        Counterexample { word, output }: &Counterexample<O>,
    ) -> Result<bool, ModelError> {
        ModelError::check_symbols(word, self.symbols)?;
        self.start(model)?;
        if self.hypothesis.output_after(State::START, word).is_none_or(|ours| ours == *output) {
            return Ok(false);
        }
        let states_before = self.hypothesis.size();
        word.iter().fold(0, |row, symbol| {
            let next = self.rows[row].successors[symbol.index()];
            self.make_short(next);
            next
        });
        self.complete(model)?;
        Ok(self.hypothesis.size() > states_before)
    }

    fn hypothesis(&self) -> &M {
        &self.hypothesis
    }
}

impl<O: Label> MooreLearner<O> for LStar<O> {
    fn new(symbols: usize) -> Self {
        Self::with(Moore::constant(symbols, O::default()), vec![Word::new()])
    }

    fn add_symbol(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<Symbol, ModelError> {
        let symbol = self.hypothesis.add_symbol();
        self.symbols += 1;
        if !self.short_rows.is_empty() {
            self.short_rows.clone().into_iter().for_each(|row| self.make_short(row));
            self.complete(model)?;
        }
        Ok(symbol)
    }
}
