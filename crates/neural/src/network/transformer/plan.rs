//! Which positions of some words must be computed, and which are known from earlier words.

use autex_automata::Symbol;
use rustc_hash::FxHashMap;

/// The parent of a word's first position.
const ROOT: u32 = u32::MAX;

/// The prefixes that have been read, each with the number of its row of keys and values.
#[derive(Default)]
pub(super) struct Trie {
    rows: Vec<Row>,
    /// The edges that are not the first of their rows. Most prefixes go on in one way only, and
    /// planning would otherwise spend its time hashing.
    further_edges: FxHashMap<(u32, Symbol), u32>,
}

#[derive(Clone, Copy, Default)]
struct Row {
    first_edge: Option<(Symbol, u32)>,
    /// Whether the position has gone through the whole of the last block.
    is_finished: bool,
}

impl Trie {
    pub(super) fn clear(&mut self) {
        self.rows.clear();
        self.further_edges.clear();
    }

    pub(super) fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The row of `input` after `parent`. If there is none yet, it is the next to be added.
    fn child(&mut self, parent: u32, input: Symbol) -> u32 {
        let fresh = self.rows.len() as u32;
        let first = self
            .rows
            .get_mut(parent as usize)
            .map(|row| *row.first_edge.get_or_insert((input, fresh)));
        match first {
            Some((symbol, child)) if symbol == input => child,
            _ => *self.further_edges.entry((parent, input)).or_insert(fresh),
        }
    }
}

/// A position that a [`Plan`] computes or attends to.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) row: u32,
    /// The plan's node for the position before, which always comes earlier.
    parent: u32,
    /// The row under which the trie knows this prefix. Another plan may compute that one.
    name: u32,
}

/// A position to compute.
#[derive(PartialEq)]
pub(super) struct Token {
    pub(super) input: Symbol,
    pub(super) position: usize,
    node: u32,
    /// How many positions after it are in its view.
    ahead: u32,
}

/// The work of one thread at one time. It reads the rows below `known`, and fills one row for each
/// token from `first_row` on, so that plans with the same `known` can run side by side.
pub(super) struct Plan {
    known: u32,
    pub(super) first_row: usize,
    pub(super) tokens: Vec<Token>,
    /// The positions that the head reads for the first time. Some may be known already.
    pub(super) reads: Vec<Token>,
    nodes: Vec<Node>,
    /// The last word, with the node of each position.
    path: Vec<(Symbol, u32)>,
}

impl Plan {
    pub(super) fn new(known: usize, trie: &Trie) -> Self {
        Self {
            known: known as u32,
            first_row: trie.rows(),
            tokens: Vec::new(),
            reads: Vec::new(),
            nodes: Vec::new(),
            path: Vec::new(),
        }
    }

    /// Adds a word. Causal words share their prefixes best if they come in sorted order.
    pub(super) fn add(&mut self, word: &[Symbol], trie: &mut Trie, is_causal: bool) {
        let pairs = self.path.iter().zip(word);
        let shared =
            pairs.take_while(|((earlier, _), input)| is_causal && earlier == *input).count();
        self.path.truncate(shared);
        for (position, &input) in word.iter().enumerate().skip(shared) {
            let parent = self.path.last().map_or(ROOT, |&(_, node)| node);
            let fresh = trie.rows() as u32;
            let mut name = fresh;
            if is_causal {
                let parent_name = self.nodes.get(parent as usize).map_or(ROOT, |node| node.name);
                name = trie.child(parent_name, input);
            }
            let node = self.nodes.len() as u32;
            let is_known = name < self.known;
            self.nodes.push(Node { row: if is_known { name } else { fresh }, parent, name });
            self.path.push((input, node));
            if !is_known {
                self.tokens.push(Token {
                    input,
                    position,
                    node,
                    ahead: ahead(word.len(), position, is_causal),
                });
                trie.rows.push(Row::default());
            }
        }
    }

    /// Has the head read `position` of the last word, and gives its row.
    pub(super) fn read(&mut self, position: usize, trie: &mut Trie, is_causal: bool) -> usize {
        let (input, node) = self.path[position];
        let token =
            Token { input, position, node, ahead: ahead(self.path.len(), position, is_causal) };
        let row = self.row(&token);
        if !std::mem::replace(&mut trie.rows[row].is_finished, true) {
            self.reads.push(token);
        }
        row
    }

    pub(super) fn row(&self, token: &Token) -> usize {
        self.nodes[token.node as usize].row as usize
    }

    /// Appends to `seen` each row that any of `tokens` attends to, with a bit for each token that
    /// does. Earlier positions come first.
    pub(super) fn attended(
        &self,
        tokens: &[Token],
        marks: &mut Vec<u32>,
        seen: &mut Vec<(u32, u32)>,
    ) {
        marks.resize(marks.len().max(self.nodes.len()), 0);
        let mut highest = 0;
        for (lane, token) in tokens.iter().enumerate() {
            let last = (token.node + token.ahead) as usize;
            marks[last] |= 1 << lane;
            highest = highest.max(last);
        }
        // Whoever sees a position sees the one before it. Taking each mark leaves all at zero.
        let start = seen.len();
        let mut lowest = tokens.iter().map(|token| token.node as usize).min().unwrap_or(0);
        let mut index = highest + 1;
        while index > lowest {
            index -= 1;
            let lanes = std::mem::take(&mut marks[index]);
            let Node { row, parent, .. } = self.nodes[index];
            if lanes == 0 {
                continue;
            }
            seen.push((row, lanes));
            if parent != ROOT {
                marks[parent as usize] |= lanes;
                lowest = lowest.min(parent as usize);
            }
        }
        seen[start..].reverse();
    }
}

/// How many later positions are in view of `position`, in a word of this `length`.
fn ahead(length: usize, position: usize, is_causal: bool) -> u32 {
    if is_causal { 0 } else { (length - 1 - position) as u32 }
}
