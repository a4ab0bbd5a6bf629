//! A sample, laid out as the tree of its words' prefixes, so that a pass visits each prefix once.

use autex_automata::{Class, Symbol};
use rustc_hash::FxHashMap;

/// A word's weight, in units of one of its prefixes.
const WORD_WEIGHT: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) parent: u32,
    pub(super) symbol: Symbol,
    pub(super) class: Class,
    pub(super) weight: u32,
}

/// Node 0 is the empty word, and every node comes after its parent.
#[derive(Clone)]
pub(super) struct PrefixTree {
    pub(super) symbols: usize,
    pub(super) nodes: Vec<Node>,
    children: FxHashMap<(u32, Symbol), u32>,
    /// Words up to this length weigh double.
    short_length: usize,
}

impl PrefixTree {
    pub(super) fn new(symbols: usize, empty_word: Class, short_length: usize) -> Self {
        let root = Node { parent: 0, symbol: Symbol(0), class: empty_word, weight: WORD_WEIGHT };
        Self { symbols, nodes: vec![root], children: FxHashMap::default(), short_length }
    }

    /// Leaves only the empty word.
    pub(super) fn clear(&mut self) {
        self.nodes.truncate(1);
        self.children.clear();
    }

    /// Adds `word`, as far as its prefixes have `labels`. A word counts each time that it is added,
    /// and a mere prefix once.
    pub(super) fn add(&mut self, word: &[Symbol], labels: &[Option<Class>]) {
        let classes = labels.iter().skip(1).map_while(|&label| label);
        let scale = |length| if length <= self.short_length { 2 } else { 1 };
        let mut at = 0;
        for ((&symbol, class), length) in word.iter().zip(classes).zip(1..) {
            at = *self.children.entry((at, symbol)).or_insert_with(|| {
                self.nodes.push(Node { parent: at, symbol, class, weight: scale(length) });
                self.nodes.len() as u32 - 1
            });
        }
        if at > 0 {
            self.nodes[at as usize].weight += WORD_WEIGHT * scale(word.len());
        }
    }

    pub(super) fn classes(&self) -> usize {
        self.nodes.iter().map(|node| node.class as usize + 1).max().unwrap_or(1)
    }

    pub(super) fn weight(&self) -> u64 {
        self.nodes.iter().map(|node| u64::from(node.weight)).sum()
    }

    /// The value at each node, where the root has `start` and each symbol takes a `step`.
    pub(super) fn scan<T: Copy>(&self, start: T, step: impl Fn(T, Symbol) -> T) -> Vec<T> {
        let mut values = vec![start; self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate().skip(1) {
            values[at] = step(values[node.parent as usize], node.symbol);
        }
        values
    }
}
