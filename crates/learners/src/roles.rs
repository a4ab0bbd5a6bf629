//! The three parts that plug into the learning loop.

use autex_automata::{BlackBox, Class, Label, Mealy, ModelError, Moore, Symbol};
use autex_words::Sample;

use crate::teacher::{Counterexample, Teacher};

/// An automaton that a learner proposes.
pub trait Hypothesis: Clone {
    /// What it, and the model that it imitates, gives for a word.
    type Output: Clone;

    /// Its number of states.
    fn size(&self) -> usize;
}

impl<O: Label> Hypothesis for Moore<O> {
    type Output = O;

    fn size(&self) -> usize {
        self.states()
    }
}

/// Its output for a word is that of the last symbol.
impl<O: Label> Hypothesis for Mealy<O> {
    type Output = O;

    fn size(&self) -> usize {
        self.states()
    }
}

/// Asks a model about words, and proposes an automaton.
///
/// An error from the model ends a learner's work: its hypothesis is then still a well-formed
/// automaton, but refining it further need not lead anywhere.
pub trait Learner {
    /// What the model gives for a word.
    type Output: Clone;
    /// The kind of automaton that is learned.
    type Hypothesis: Hypothesis<Output = Self::Output>;

    /// Builds the first hypothesis. Once that is done, a further call does nothing.
    fn start(&mut self, model: &mut dyn BlackBox<Output = Self::Output>) -> Result<(), ModelError>;

    /// Mends the hypothesis on one word, and says whether that made progress. A word that the
    /// hypothesis already gets right makes none.
    fn refine(
        &mut self,
        model: &mut dyn BlackBox<Output = Self::Output>,
        counterexample: &Counterexample<Self::Output>,
    ) -> Result<bool, ModelError>;

    /// The present hypothesis.
    fn hypothesis(&self) -> &Self::Hypothesis;
}

/// A learner of DFAs and Moore machines, whose alphabet can grow while it learns.
pub trait MooreLearner<O: Label>: Learner<Output = O, Hypothesis = Moore<O>> {
    /// A learner over an alphabet of `symbols`, which has asked nothing yet.
    fn new(symbols: usize) -> Self
    where
        Self: Sized;

    /// Extends the alphabet by one symbol, and the hypothesis with it.
    fn add_symbol(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<Symbol, ModelError>;
}

/// Looks for words on which a hypothesis and the model differ.
pub trait Oracle<H: Hypothesis> {
    /// Counterexamples, the most useful first. None means that this search found nothing, which
    /// proves equivalence only if the oracle is exact.
    fn counterexamples(
        &mut self,
        hypothesis: &H,
        teacher: &mut Teacher<'_, H::Output>,
    ) -> Result<Vec<Counterexample<H::Output>>, ModelError>;
}

impl<H: Hypothesis, T: Oracle<H> + ?Sized> Oracle<H> for &mut T {
    fn counterexamples(
        &mut self,
        hypothesis: &H,
        teacher: &mut Teacher<'_, H::Output>,
    ) -> Result<Vec<Counterexample<H::Output>>, ModelError> {
        (**self).counterexamples(hypothesis, teacher)
    }
}

/// A known machine is an exact oracle for itself, and gives a shortest counterexample.
impl<O: Label> Oracle<Moore<O>> for Moore<O> {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore<O>,
        _: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        let word = self.difference(hypothesis).map_err(|e| ModelError::Failed(e.to_string()))?;
        Ok(word.map(|word| Counterexample { output: self.run(&word), word }).into_iter().collect())
    }
}

/// So is a known Mealy machine.
impl<O: Label> Oracle<Mealy<O>> for Mealy<O> {
    fn counterexamples(
        &mut self,
        hypothesis: &Mealy<O>,
        _: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        let word = self.difference(hypothesis).map_err(|e| ModelError::Failed(e.to_string()))?;
        let example = |word: Vec<_>| Some(Counterexample { output: self.run(&word)?, word });
        Ok(word.and_then(example).into_iter().collect())
    }
}

/// A sample is an oracle that asks nothing. Its shortest errors come first.
impl Oracle<Moore> for &Sample {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore,
        _: &mut Teacher<'_, Class>,
    ) -> Result<Vec<Counterexample<Class>>, ModelError> {
        let errors = self.errors(hypothesis, 16 + hypothesis.states());
        Ok(errors.into_iter().map(|(word, output)| Counterexample { word, output }).collect())
    }
}
