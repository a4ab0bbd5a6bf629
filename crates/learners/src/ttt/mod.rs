//! Isberner, Howar and Steffen's TTT, with its queries in batches.

mod block;
mod sift;
mod tree;

use autex_automata::{BlackBox, Label, Mealy, ModelError, Moore, State, Symbol, Word, Words};
use rustc_hash::FxHashMap;

use self::block::Block;
use self::tree::{NodeId, ROOT, Tree};
use crate::breakpoint::breakpoint;
use crate::{Counterexample, FiniteMachine, Learner, MooreLearner};

type Transition = (State, Symbol);
type Model<'a, O> = &'a mut dyn BlackBox<Output = O>;

/// The TTT learner, which asks few and short queries however long the counterexamples are.
///
/// States are the words of a spanning tree, told apart by the suffixes of a discrimination tree. A
/// counterexample splits one state by a temporary suffix, which is then replaced by a final one:
/// a symbol followed by another final suffix. See the [crate's example](crate).
/// [`mealy`](Self::mealy) makes it learn a Mealy machine.
#[derive(Clone, Debug)]
pub struct Ttt<O, M = Moore<O>> {
    hypothesis: M,
    states: Vec<Access>,
    tree: Tree<O>,
    /// Transitions that have yet to be sifted down from a node.
    open: Vec<(Transition, NodeId)>,
    /// The transitions of a Mealy machine whose outputs are yet to be asked for.
    unasked: Vec<Transition>,
    /// The leaves that hold several states.
    blocks: Vec<NodeId>,
    /// The outputs that led a transition down its block, since the blocks last changed.
    descents: FxHashMap<Transition, Vec<O>>,
}

/// A state's place in the spanning tree and in the discrimination tree.
#[derive(Clone, Debug)]
struct Access {
    sequence: Word,
    /// The last transition of the sequence.
    entry: Option<Transition>,
    leaf: NodeId,
}

/// What tells the states of a block apart: a symbol, and then the discriminator of a node. In a Mealy
/// machine, the symbol's own output may be enough.
type Splitter = (Symbol, Option<NodeId>);

impl<O: Label> Ttt<O, Mealy<O>> {
    /// A learner of a Mealy machine over `symbols`. A word's answer must be its last symbol's output.
    ///
    /// ```
    /// use autex_learners::{Learning, Mealy, Ttt};
    ///
    /// let target = Mealy::random(50, 4, 3, 0)?;
    /// let outcome = Learning::new().run(&mut Ttt::mealy(4), &mut target.clone(), &mut target.clone());
    /// assert_eq!(outcome.hypothesis.minimise(), target);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn mealy(symbols: usize) -> Self {
        Self::with(Mealy::constant(symbols, O::default()))
    }
}

impl<O: Label, M: FiniteMachine<O>> Ttt<O, M> {
    /// Whether outputs are on transitions. The empty suffix then tells nothing.
    const IS_MEALY: bool = M::OWN_LENGTH > 0;

    fn with(hypothesis: M) -> Self {
        Self {
            hypothesis,
            states: Vec::new(),
            tree: Tree::new(),
            open: Vec::new(),
            unasked: Vec::new(),
            blocks: Vec::new(),
            descents: FxHashMap::default(),
        }
    }

    /// Finds where the hypothesis goes astray on `suffix` from `start`, for which the model gives
    /// `output`, and splits a state there. Says whether the hypothesis was wrong, and has grown.
    fn split(
        &mut self,
        model: Model<'_, O>,
        start: State,
        suffix: &[Symbol],
        output: O,
    ) -> Result<bool, ModelError> {
        let states_before = self.states.len();
        let end = suffix.len().saturating_sub(M::OWN_LENGTH);
        let mut path = vec![start];
        for (at, &symbol) in suffix[..end].iter().enumerate() {
            path.push(self.resolve(model, (path[at], symbol))?);
        }
        let mut predicted =
            self.hypothesis.output_after(path[end], &suffix[end..]).unwrap_or(output);
        if self.states.len() > states_before || predicted == output || end == 0 {
            return Ok(self.states.len() > states_before);
        }
        let at = breakpoint(end, |at| {
            let sequence = &self.states[path[at].index()].sequence;
            let answer = model.answer_one(&[sequence, &suffix[at..]].concat())?;
            predicted = if answer == output { predicted } else { answer };
            Ok(answer == output)
        })?;
        let transition = (path[at], suffix[at]);
        let old = path[at + 1];
        let discriminator = &suffix[at + 1..];
        if self.is_spanning(transition) || discriminator.is_empty() {
            // The model has given two answers for one word, and there is nothing to learn.
            return Ok(false);
        }
        let leaf = self.states[old.index()].leaf;
        let new = self.add_state(transition, leaf);
        let descent = self.descents.remove(&transition).unwrap_or_default();
        if let Some(block) = &mut self.tree[leaf].block {
            if matches!(block, Block::State(_)) {
                self.blocks.push(leaf);
            }
            *block.descend(&descent) = Block::Split {
                discriminator: discriminator.into(),
                children: vec![(predicted, Block::State(old)), (output, Block::State(new))],
            };
        }
        self.sift(model).map(|()| true)
    }

    /// Finalises every temporary discriminator. Where none can be, the states of a block behave
    /// alike in the hypothesis and not in the model, which is a counterexample of its own.
    fn stabilise(&mut self, model: Model<'_, O>) -> Result<(), ModelError> {
        while let Some(&newest) = self.blocks.last() {
            let splitters =
                self.blocks.iter().filter_map(|&leaf| Some((leaf, self.splitter(leaf)?)));
            let shortest = splitters.min_by_key(|&(_, (_, node))| self.discriminator(node).len());
            if let Some((leaf, splitter)) = shortest {
                self.finalise(leaf, splitter);
                self.sift(model)?;
            } else if !self.split_within(model, newest)? {
                break;
            }
        }
        Ok(())
    }

    fn split_within(&mut self, model: Model<'_, O>, leaf: NodeId) -> Result<bool, ModelError> {
        let Some(Block::Split { discriminator, children }) = &self.tree[leaf].block else {
            return Ok(false);
        };
        let discriminator = discriminator.clone();
        let claims: Vec<(O, State)> =
            children.iter().map(|(o, child)| (*o, child.first())).collect();
        for (output, state) in claims {
            if self.split(model, state, &discriminator, output)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The symbol that takes a block's states to different leaves, with the node that separates
    /// those; of several, the one with the shortest discriminator.
    fn splitter(&self, leaf: NodeId) -> Option<Splitter> {
        let states = self.tree[leaf].block.as_ref()?.states();
        let separator = |symbol| {
            let output = |&state: &State| self.hypothesis.output_after(state, &[symbol]);
            if Self::IS_MEALY && states.iter().any(|state| output(state) != output(&states[0])) {
                return Some((symbol, None));
            }
            let leaves = states.iter().map(|&state| self.target_leaf((state, symbol)));
            let node = leaves.reduce(|left, right| self.tree.common_ancestor(left, right))?;
            self.tree[node].block.is_none().then_some((symbol, Some(node)))
        };
        let separators = Symbol::all(self.hypothesis.symbols()).filter_map(separator);
        separators.min_by_key(|&(_, node)| self.discriminator(node).len())
    }

    fn discriminator(&self, node: Option<NodeId>) -> &[Symbol] {
        node.map_or(&[], |node| &self.tree[node].discriminator)
    }

    /// Splits a block by `symbol` and the discriminator of `separator`. The states' outputs for
    /// that are known from their successors, so only the incoming transitions need queries.
    fn finalise(&mut self, leaf: NodeId, (symbol, separator): Splitter) {
        let Some(block) = self.tree[leaf].block.take() else { return };
        let output_of = |state| match separator {
            Some(node) => self.tree.output_at(node, self.target_leaf((state, symbol))),
            None => self.hypothesis.output_after(state, &[symbol]).unwrap_or_default(),
        };
        let outputs: FxHashMap<State, O> =
            block.states().into_iter().map(|state| (state, output_of(state))).collect();
        let mut distinct: Vec<O> = outputs.values().copied().collect();
        distinct.sort_unstable();
        distinct.dedup();

        self.tree[leaf].discriminator = [&[symbol], self.discriminator(separator)].concat();
        self.blocks.retain(|&other| other != leaf);
        self.descents.clear();
        for output in distinct {
            let Some(part) = block.only(&|state| outputs[&state] == output) else { continue };
            let states = part.states();
            let child = self.tree.add_leaf(leaf, output, part);
            states.iter().for_each(|state| self.states[state.index()].leaf = child);
            self.blocks.extend((states.len() > 1).then_some(child));
        }
        for transition in std::mem::take(&mut self.tree[leaf].incoming) {
            if !self.is_spanning(transition) {
                self.open.push((transition, leaf));
            }
        }
    }

    /// Makes `entry` part of the spanning tree, and its target a new state in `leaf`.
    fn add_state(&mut self, entry: Transition, leaf: NodeId) -> State {
        let (source, symbol) = entry;
        // The root's discriminator is empty, unless outputs are on transitions and asked for later.
        let state = self.hypothesis.add_state(self.tree.output_at(ROOT, leaf));
        // Until its transitions are sifted, it goes on as the old target does. A run that is cut
        // short there then loses nothing.
        let old = self.hypothesis.next(source, symbol);
        for next in Symbol::all(self.hypothesis.symbols()) {
            self.hypothesis.set_transition(state, next, self.hypothesis.next(old, next));
        }
        self.hypothesis.set_transition(source, symbol, state);
        let sequence = [&self.states[source.index()].sequence, &[symbol][..]].concat();
        self.states.push(Access { sequence, entry: Some(entry), leaf });
        self.open_transitions(state);
        state
    }

    fn open_transitions(&mut self, state: State) {
        let symbols = Symbol::all(self.hypothesis.symbols());
        self.open.extend(symbols.clone().map(|symbol| ((state, symbol), ROOT)));
        if Self::IS_MEALY {
            self.unasked.extend(symbols.map(|symbol| (state, symbol)));
        }
    }

    fn target(&self, (source, symbol): Transition) -> &Access {
        &self.states[self.hypothesis.next(source, symbol).index()]
    }

    fn target_leaf(&self, transition: Transition) -> NodeId {
        self.target(transition).leaf
    }

    fn is_spanning(&self, transition: Transition) -> bool {
        self.target(transition).entry == Some(transition)
    }

    fn push_query(&self, words: &mut Words, (source, symbol): Transition, suffix: &[Symbol]) {
        words.push_joined(&[&self.states[source.index()].sequence, &[symbol], suffix]);
    }
}

impl<O: Label, M: FiniteMachine<O>> Learner for Ttt<O, M> {
    type Output = O;
    type Hypothesis = M;

    fn start(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<(), ModelError> {
        if self.states.is_empty() {
            let block = Block::State(State::START);
            let leaf = if Self::IS_MEALY {
                self.tree[ROOT].block = Some(block);
                ROOT
            } else {
                let output = model.answer_one(&[])?;
                self.hypothesis.set_own_output(State::START, 0, output);
                self.tree.add_leaf(ROOT, output, block)
            };
            self.states.push(Access { sequence: Word::new(), entry: None, leaf });
            self.open_transitions(State::START);
        }
        self.sift(model)
    }

    fn refine(
        &mut self,
        model: &mut dyn BlackBox<Output = O>,
        Counterexample { word, output }: &Counterexample<O>,
    ) -> Result<bool, ModelError> {
        ModelError::check_symbols(word, self.hypothesis.symbols())?;
        self.start(model)?;
        let states_before = self.states.len();
        while self.hypothesis.output_after(State::START, word) != Some(*output)
            && self.split(model, State::START, word, *output)?
        {
            self.stabilise(model)?;
        }
        Ok(self.states.len() > states_before)
    }

    fn hypothesis(&self) -> &M {
        &self.hypothesis
    }
}

impl<O: Label> MooreLearner<O> for Ttt<O> {
    fn new(symbols: usize) -> Self {
        Self::with(Moore::constant(symbols, O::default()))
    }

    fn add_symbol(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<Symbol, ModelError> {
        let symbol = self.hypothesis.add_symbol();
        let states = State::all(self.states.len());
        self.open.extend(states.map(|state| ((state, symbol), ROOT)));
        self.sift(model).map(|()| symbol)
    }
}
