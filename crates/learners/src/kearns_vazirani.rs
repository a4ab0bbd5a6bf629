//! Kearns and Vazirani's learner.

use autex_automata::{BlackBox, Label, ModelError, Moore, State, Symbol, Word, Words};

use crate::breakpoint::breakpoint;
use crate::{Counterexample, Learner, MooreLearner};

const ROOT: usize = 0;

/// Learns with a discrimination tree, whose leaves are the states. A prefix of a counterexample
/// becomes the new state's access sequence, so long counterexamples make long queries;
/// [`Ttt`](crate::Ttt) avoids that.
#[derive(Clone, Debug)]
pub struct KearnsVazirani<O> {
    nodes: Vec<Node<O>>,
    /// Each state's access sequence and leaf.
    states: Vec<(Word, usize)>,
    /// The transitions whose targets are unknown, each with the node that it was sifted to.
    open: Vec<(State, Symbol, usize)>,
    hypothesis: Moore<O>,
}

#[derive(Clone, Debug)]
struct Node<O> {
    /// The node above, and the output that leads here from it.
    parent: Option<(usize, O)>,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Leaf(State),
    Inner { suffix: Word, children: Vec<usize> },
}

/// A suffix after which a word and a state differ.
struct Difference<O> {
    suffix: Word,
    of_word: O,
    of_state: O,
}

impl<O: Label> KearnsVazirani<O> {
    /// The suffixes on the way from the root to `node`, each with the output that was taken.
    fn tests(&self, node: usize) -> Vec<(&Word, O)> {
        let up = std::iter::successors(self.nodes[node].parent, |&(at, _)| self.nodes[at].parent);
        let mut tests = Vec::from_iter(up.filter_map(|(at, output)| match &self.nodes[at].kind {
            Kind::Inner { suffix, .. } => Some((suffix, output)),
            Kind::Leaf(_) => None,
        }));
        tests.reverse();
        tests
    }

    fn add_leaf(&mut self, parent: usize, output: O, state: State) -> usize {
        let leaf = self.nodes.len();
        self.nodes.push(Node { parent: Some((parent, output)), kind: Kind::Leaf(state) });
        if let Kind::Inner { children, .. } = &mut self.nodes[parent].kind {
            children.push(leaf);
        }
        leaf
    }

    fn add_state(&mut self, access: Word, parent: usize, output: O) -> usize {
        let state = State::new(self.states.len());
        let leaf = self.add_leaf(parent, output, state);
        self.states.push((access, leaf));
        let own = self.tests(leaf)[0].1;
        match state {
            State::START => self.hypothesis.set_output(state, own),
            _ => drop(self.hypothesis.add_state(own)),
        }
        self.open
            .extend(Symbol::all(self.hypothesis.symbols()).map(|symbol| (state, symbol, ROOT)));
        leaf
    }

    /// Sifts the open transitions to their leaves, with a batch of queries for each level.
    fn close(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<(), ModelError> {
        while !self.open.is_empty() {
            let mut words = Words::new();
            let mut asking = Vec::new();
            for (state, symbol, node) in std::mem::take(&mut self.open) {
                match &self.nodes[node].kind {
                    Kind::Leaf(target) => self.hypothesis.set_transition(state, symbol, *target),
                    Kind::Inner { suffix, children: _ } => {
                        words.push_joined(&[&self.states[state.index()].0, &[symbol], suffix]);
                        asking.push((state, symbol, node));
                    }
                }
            }
            let outputs = if words.is_empty() { Vec::new() } else { model.answer(&words)? };
            ModelError::check_answers(outputs.len(), words.len())?;
            for ((state, symbol, node), output) in asking.into_iter().zip(outputs) {
                let child = self.child(node, output).unwrap_or_else(|| {
                    let access = [&self.states[state.index()].0, &[symbol][..]].concat();
                    self.add_state(access, node, output)
                });
                self.open.push((state, symbol, child));
            }
        }
        Ok(())
    }

    fn child(&self, node: usize, output: O) -> Option<usize> {
        let Kind::Inner { children, .. } = &self.nodes[node].kind else { return None };
        children.iter().copied().find(|&child| self.nodes[child].parent == Some((node, output)))
    }

    /// The first test of the tree at which `word` parts from the state that it leads to.
    fn difference(
        &self,
        model: &mut dyn BlackBox<Output = O>,
        word: &[Symbol],
    ) -> Result<Option<Difference<O>>, ModelError> {
        let (_, leaf) = self.states[self.hypothesis.walk(State::START, word).index()];
        for (suffix, of_state) in self.tests(leaf) {
            let of_word = model.answer_one(&[word, suffix].concat())?;
            if of_word != of_state {
                return Ok(Some(Difference { suffix: suffix.clone(), of_word, of_state }));
            }
        }
        Ok(None)
    }

    /// Makes `access` a state of its own, apart from the one that it has led to so far.
    fn split(
        &mut self,
        access: &[Symbol],
        Difference { suffix, of_word, of_state }: Difference<O>,
    ) {
        let old = self.hypothesis.walk(State::START, access);
        let node = self.states[old.index()].1;
        self.nodes[node].kind = Kind::Inner { suffix, children: Vec::new() };
        self.states[old.index()].1 = self.add_leaf(node, of_state, old);
        for state in State::all(self.states.len()) {
            let symbols = Symbol::all(self.hypothesis.symbols());
            let incoming = symbols.filter(|&symbol| self.hypothesis.next(state, symbol) == old);
            self.open.extend(incoming.map(|symbol| (state, symbol, node)));
        }
        self.add_state(access.to_vec(), node, of_word);
    }
}

impl<O: Label> Learner for KearnsVazirani<O> {
    type Output = O;
    type Hypothesis = Moore<O>;

    fn start(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<(), ModelError> {
        if self.states.is_empty() {
            self.add_state(Word::new(), ROOT, model.answer_one(&[])?);
        }
        self.close(model)
    }

    fn refine(
        &mut self,
        model: &mut dyn BlackBox<Output = O>,
        Counterexample { word, output }: &Counterexample<O>,
    ) -> Result<bool, ModelError> {
        ModelError::check_symbols(word, self.hypothesis.symbols())?;
        self.start(model)?;
        let states_before = self.states.len();
        while !word.is_empty() && self.hypothesis.run(word) != *output {
            let of_state = self.hypothesis.run(word);
            let mut after = Difference { suffix: Word::new(), of_word: *output, of_state };
            // The search ends just before the last prefix at which it has found a difference.
            let last = breakpoint(word.len(), |length| {
                let found = self.difference(model, &word[..length])?;
                Ok(found.map(|found| after = found).is_none())
            })?;
            // If it is a state already, the model has given two answers for one word.
            if self.states.iter().any(|(access, _)| *access == word[..last]) {
                break;
            }
            after.suffix.insert(0, word[last]);
            self.split(&word[..last], after);
            self.close(model)?;
        }
        Ok(self.states.len() > states_before)
    }

    fn hypothesis(&self) -> &Moore<O> {
        &self.hypothesis
    }
}

impl<O: Label> MooreLearner<O> for KearnsVazirani<O> {
    fn new(symbols: usize) -> Self {
        let root = Kind::Inner { suffix: Word::new(), children: Vec::new() };
        Self {
            nodes: vec![Node { parent: None, kind: root }],
            states: Vec::new(),
            open: Vec::new(),
            hypothesis: Moore::constant(symbols, O::default()),
        }
    }

    fn add_symbol(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<Symbol, ModelError> {
        let symbol = self.hypothesis.add_symbol();
        self.open.extend(State::all(self.states.len()).map(|state| (state, symbol, ROOT)));
        self.close(model).map(|()| symbol)
    }
}
