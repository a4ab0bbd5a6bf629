//! Finding the targets of transitions in the discrimination tree.

use autex_automata::{Label, ModelError, State, Words};

use super::block::Block;
use super::tree::{NodeId, ROOT};
use super::{Model, Transition, Ttt};
use crate::FiniteMachine;

impl<O: Label, M: FiniteMachine<O>> Ttt<O, M> {
    /// Takes all open transitions down to their leaves, one level of the tree for each batch.
    /// A transition that finds no child for its output has found a new state.
    pub(super) fn sift(&mut self, model: Model<'_, O>) -> Result<(), ModelError> {
        // A Mealy machine's tree begins as one leaf.
        if self.tree[ROOT].block.is_some() {
            for (transition, _) in std::mem::take(&mut self.open) {
                self.descend(transition, ROOT);
            }
        }
        let mut words = Words::new();
        while !self.open.is_empty() {
            words.clear();
            for &(transition, node) in &self.open {
                self.push_query(&mut words, transition, &self.tree[node].discriminator);
            }
            let outputs = model.answer(&words)?;
            ModelError::check_answers(outputs.len(), words.len())?;
            for ((transition, node), output) in
                std::mem::take(&mut self.open).into_iter().zip(outputs)
            {
                let Some(child) = self.tree[node].child(output) else {
                    let block = Block::State(State::new(self.states.len()));
                    let leaf = self.tree.add_leaf(node, output, block);
                    self.add_state(transition, leaf);
                    continue;
                };
                self.descend(transition, child);
            }
        }
        self.ask_outputs(model)
    }

    /// Takes `transition` to `node`. It stays open unless that is a leaf.
    fn descend(&mut self, transition: Transition, node: NodeId) {
        if let Some(block) = &self.tree[node].block {
            self.hypothesis.set_transition(transition.0, transition.1, block.first());
            self.tree[node].incoming.push(transition);
        } else {
            self.open.push((transition, node));
        }
    }

    /// Asks for the outputs of new transitions. They are prefixes of the words that were just sifted,
    /// so a model that remembers its steps knows them.
    fn ask_outputs(&mut self, model: Model<'_, O>) -> Result<(), ModelError> {
        if self.unasked.is_empty() {
            return Ok(());
        }
        let mut words = Words::new();
        self.unasked.iter().for_each(|&transition| self.push_query(&mut words, transition, &[]));
        let outputs = model.answer(&words)?;
        ModelError::check_answers(outputs.len(), words.len())?;
        for ((state, symbol), output) in self.unasked.drain(..).zip(outputs) {
            self.hypothesis.set_own_output(state, symbol.index(), output);
        }
        Ok(())
    }

    /// The state that a transition leads to. Temporary discriminators are long and soon gone, so a
    /// transition passes them only here, when a counterexample runs through it.
    pub(super) fn resolve(
        &mut self,
        model: Model<'_, O>,
        transition @ (source, symbol): Transition,
    ) -> Result<State, ModelError> {
        let leaf = self.target_leaf(transition);
        if self.is_spanning(transition) || matches!(self.tree[leaf].block, Some(Block::State(_))) {
            return Ok(self.hypothesis.next(source, symbol));
        }
        let descent = self.descents.entry(transition).or_default();
        let mut block = self.tree[leaf].block.as_mut().map(|block| block.descend(descent));
        while let Some(Block::Split { discriminator, children }) = block {
            let sequence = &self.states[source.index()].sequence;
            let output = model.answer_one(&[sequence, &[symbol][..], discriminator].concat())?;
            let Some(at) = children.iter().position(|(known, _)| *known == output) else {
                children.push((output, Block::State(State::new(self.states.len()))));
                let new = self.add_state(transition, leaf);
                return self.sift(model).map(|()| new);
            };
            descent.push(output);
            block = Some(&mut children[at].1);
        }
        if let Some(Block::State(target)) = block {
            self.hypothesis.set_transition(source, symbol, *target);
        }
        Ok(self.hypothesis.next(source, symbol))
    }
}
