//! L* with Rivest and Schapire's analysis of counterexamples.

use autex_automata::{BlackBox, Label, ModelError, Moore, Symbol};
use rustc_hash::FxHashMap;

use super::LStar;
use crate::breakpoint::breakpoint;
use crate::{Counterexample, Learner, MooreLearner};

/// [`LStar`], but a counterexample adds one suffix to the table in place of all its prefixes. The
/// short rows then stay distinct, so there is one for each state.
#[derive(Clone, Debug)]
pub struct RivestSchapire<O>(LStar<O>);

impl<O: Label> RivestSchapire<O> {
    /// The short row of the state after each prefix of `word`.
    fn path(&self, word: &[Symbol]) -> Vec<usize> {
        let LStar { rows, short_rows, .. } = &self.0;
        let short = FxHashMap::from_iter(short_rows.iter().map(|&row| (rows[row].content, row)));
        let step = |row: &mut usize, symbol: &Symbol| {
            *row = *short.get(&rows[rows[*row].successors[symbol.index()]].content)?;
            Some(*row)
        };
        [0].into_iter().chain(word.iter().scan(0, step)).collect()
    }
}

impl<O: Label> Learner for RivestSchapire<O> {
    type Output = O;
    type Hypothesis = Moore<O>;

    fn start(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<(), ModelError> {
        self.0.start(model)
    }

    fn refine(
        &mut self,
        model: &mut dyn BlackBox<Output = O>,
        Counterexample { word, output }: &Counterexample<O>,
    ) -> Result<bool, ModelError> {
        ModelError::check_symbols(word, self.0.symbols)?;
        self.start(model)?;
        let states_before = self.hypothesis().states();
        while !word.is_empty() && self.hypothesis().run(word) != *output {
            let path = self.path(word);
            let last = breakpoint(path.len() - 1, |at| {
                let access = &self.0.rows[path[at]].prefix;
                Ok(model.answer_one(&[access, &word[at..]].concat())? == *output)
            })?;
            let suffix = word[last + 1..].to_vec();
            // If it was tried, the model has given two answers for one word.
            if self.0.suffixes.contains(&suffix) {
                break;
            }
            self.0.suffixes.push(suffix);
            self.0.complete(model)?;
        }
        Ok(self.hypothesis().states() > states_before)
    }

    fn hypothesis(&self) -> &Moore<O> {
        self.0.hypothesis()
    }
}

impl<O: Label> MooreLearner<O> for RivestSchapire<O> {
    fn new(symbols: usize) -> Self {
        Self(LStar::new(symbols))
    }

    fn add_symbol(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<Symbol, ModelError> {
        self.0.add_symbol(model)
    }
}
