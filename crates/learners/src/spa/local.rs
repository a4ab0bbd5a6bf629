//! One procedure of a model, as its DFA learner sees it (§4.2).

use autex_automata::spa::{Procedure, Sequences, Signature};
use autex_automata::{BlackBox, ModelError, Symbol, Word, Words};

/// Answers a procedure's words by expanding them to words of the system (Corollary 1).
pub(super) struct LocalModel<'a> {
    pub(super) model: &'a mut dyn BlackBox<Output = bool>,
    pub(super) procedure: Procedure,
    pub(super) signature: &'a Signature,
    pub(super) sequences: &'a Sequences,
    /// For each of the learner's symbols, the system's.
    pub(super) active: &'a [Symbol],
    /// Gathers the accepted words that run a procedure in fewer symbols than its sequences do.
    pub(super) shortcuts: &'a mut Words,
}

impl LocalModel<'_> {
    fn is_shortcut(&self, local: &[Symbol], length: usize) -> bool {
        let callees = local.iter().filter_map(|s| self.signature.callee(self.active[s.index()]));
        callees.chain([self.procedure]).any(|procedure| {
            let (access, rest) = self.sequences.context(procedure).unwrap_or_default();
            let run = self.sequences.terminating(procedure).unwrap_or_default();
            length < access.len() + run.len() + rest.len()
        })
    }
}

impl BlackBox for LocalModel<'_> {
    type Output = bool;

    fn answer(&mut self, words: &Words) -> Result<Vec<bool>, ModelError> {
        let mut queries = Words::new();
        let mut local = Word::new();
        let mut query = Word::new();
        for word in words.iter() {
            local.clear();
            query.clear();
            local.extend(word.iter().map(|symbol| self.active[symbol.index()]));
            self.sequences.embed(self.procedure, &local, &mut query);
            queries.push(&query);
        }
        let answers = self.model.answer(&queries)?;
        for ((word, query), &accepted) in words.iter().zip(queries.iter()).zip(&answers) {
            if accepted && self.is_shortcut(word, query.len()) {
                self.shortcuts.push(query);
            }
        }
        Ok(answers)
    }
}
