//! A white box and a hypothesis, explored side by side.

use std::ops::Range;

use autex_automata::{BlackBox, Label, ModelError, Moore, State, Symbol, WhiteBox, Word};
use autex_learners::{Counterexample, Teacher};
pub(crate) use autex_words::squared_distance;

/// A tree of words, with the model's and the hypothesis's state after each. A visit is a node's
/// number, and visit 0 is the empty word's.
pub(crate) struct Visits<'h, O> {
    hypothesis: &'h Moore<O>,
    size: usize,
    vectors: Vec<f32>,
    states: Vec<State>,
    arrivals: Vec<Option<(usize, Symbol)>>,
}

pub(crate) fn white_box<'t, O>(
    teacher: &'t mut Teacher<'_, O>,
) -> Result<&'t mut dyn WhiteBox<Output = O>, ModelError> {
    teacher.deadline().check()?;
    teacher.white_box().ok_or(ModelError::BlackBox)
}

impl<'h, O: Label> Visits<'h, O> {
    pub(crate) fn new(hypothesis: &'h Moore<O>, model: &dyn WhiteBox<Output = O>) -> Self {
        let vectors = model.start().to_vec();
        let states = vec![State::START];
        let arrivals = vec![None];
        Self { hypothesis, size: vectors.len(), vectors, states, arrivals }
    }

    pub(crate) fn len(&self) -> usize {
        self.states.len()
    }

    #[cfg(feature = "abstraction")]
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.vectors[..])
    }

    pub(crate) fn vector(&self, visit: usize) -> &[f32] {
        &self.vectors[visit * self.size..][..self.size]
    }

    #[cfg(feature = "abstraction")]
    pub(crate) fn state(&self, visit: usize) -> State {
        self.states[visit]
    }

    pub(crate) fn word(&self, visit: usize) -> Word {
        let path = std::iter::successors(self.arrivals[visit], |&(from, _)| self.arrivals[from]);
        let mut word: Word = path.map(|(_, symbol)| symbol).collect();
        word.reverse();
        word
    }

    /// Takes each of `steps` in one batch, and gives the new visits.
    pub(crate) fn step(
        &mut self,
        steps: impl IntoIterator<Item = (usize, Symbol)>,
        model: &mut dyn WhiteBox<Output = O>,
    ) -> Result<Range<usize>, ModelError> {
        let first = self.len();
        let mut symbols = Vec::new();
        for (from, symbol) in steps {
            self.vectors.extend_from_within(from * self.size..(from + 1) * self.size);
            self.states.push(self.hypothesis.next(self.states[from], symbol));
            self.arrivals.push(Some((from, symbol)));
            symbols.push(symbol);
        }
        model.step(&mut self.vectors[first * self.size..], &symbols)?;
        Ok(first..self.len())
    }

    /// Visits all successors of `parents`, parent by parent.
    pub(crate) fn expand(
        &mut self,
        parents: &[usize],
        model: &mut dyn WhiteBox<Output = O>,
    ) -> Result<Range<usize>, ModelError> {
        let symbols = Symbol::all(self.hypothesis.symbols());
        self.step(parents.iter().flat_map(|&from| symbols.clone().map(move |s| (from, s))), model)
    }

    /// Those of `visits` at which the model and the hypothesis give different outputs.
    pub(crate) fn disagreements(
        &self,
        visits: Range<usize>,
        model: &mut dyn WhiteBox<Output = O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        let outputs =
            model.outputs(&self.vectors[visits.start * self.size..visits.end * self.size])?;
        let is_wrong =
            |&(at, output): &(usize, O)| self.hypothesis.output(self.states[at]) != output;
        let wrong = visits.zip(outputs).filter(is_wrong);
        Ok(wrong.map(|(visit, output)| Counterexample { word: self.word(visit), output }).collect())
    }
}
