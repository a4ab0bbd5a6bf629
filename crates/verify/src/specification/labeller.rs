//! A specification as a source of labels.

use autex_automata::{Automaton, Class, Moore, Symbol, WordModel};

use super::{Mismatch, Specification};

/// Gives words the classes that a specification wants of a model, as the model numbers them.
pub struct Labeller(Specification);

impl Labeller {
    /// # Errors
    /// If `specification` does not fit `model`, as for an [audit](crate::audit()).
    pub fn new(specification: &Automaton, model: &dyn WordModel) -> Result<Self, Mismatch> {
        Specification::new(specification, model.alphabet(), model.classes()).map(Self)
    }

    /// A finite machine to draw words from. It follows a stack or counters only to some depth.
    pub fn outline(&self) -> &Moore {
        &self.0.outline
    }

    /// The class of each prefix of `word`, from the empty one on if that has a class.
    pub fn classes(&self, word: &[Symbol]) -> Vec<Class> {
        let empty = self.0.judges_empty_word.then(|| self.0.class(&[]));
        empty.into_iter().chain(self.0.prefix_classes(word)).collect()
    }
}
