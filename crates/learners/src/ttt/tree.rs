//! The final part of the discrimination tree.

use autex_automata::{Label, Word};

use super::Transition;
use super::block::Block;

/// A node's position in the tree.
pub(super) type NodeId = usize;

pub(super) const ROOT: NodeId = 0;

/// A tree that sorts words by their outputs after suffixes. Its leaves are blocks.
#[derive(Clone, Debug)]
pub(super) struct Tree<O> {
    nodes: Vec<Node<O>>,
}

#[derive(Clone, Debug)]
pub(super) struct Node<O> {
    parent: NodeId,
    /// The output that leads here from the parent.
    output: O,
    depth: usize,
    /// The suffix of an inner node.
    pub(super) discriminator: Word,
    children: Vec<(O, NodeId)>,
    /// The states of a leaf.
    pub(super) block: Option<Block<O>>,
    /// The transitions that were sifted to a leaf. Some may have joined the spanning tree since.
    pub(super) incoming: Vec<Transition>,
}

impl<O: Label> Node<O> {
    fn new(parent: NodeId, output: O, depth: usize, block: Option<Block<O>>) -> Self {
        let (discriminator, children, incoming) = Default::default();
        Self { parent, output, depth, discriminator, children, block, incoming }
    }

    pub(super) fn child(&self, output: O) -> Option<NodeId> {
        self.children.iter().find(|(o, _)| *o == output).map(|&(_, child)| child)
    }
}

impl<O: Label> Tree<O> {
    /// The tree whose root asks for a word's own output.
    pub(super) fn new() -> Self {
        Self { nodes: vec![Node::new(ROOT, O::default(), 0, None)] }
    }

    pub(super) fn add_leaf(&mut self, parent: NodeId, output: O, block: Block<O>) -> NodeId {
        let leaf = self.nodes.len();
        self.nodes.push(Node::new(parent, output, self[parent].depth + 1, Some(block)));
        self[parent].children.push((output, leaf));
        leaf
    }

    pub(super) fn common_ancestor(&self, mut left: NodeId, mut right: NodeId) -> NodeId {
        while left != right {
            if self[left].depth > self[right].depth {
                left = self[left].parent;
            } else {
                right = self[right].parent;
            }
        }
        left
    }

    /// The output that leads from `ancestor` towards `node`.
    pub(super) fn output_at(&self, ancestor: NodeId, mut node: NodeId) -> O {
        while self[node].parent != ancestor {
            node = self[node].parent;
        }
        self[node].output
    }
}

impl<O> std::ops::Index<NodeId> for Tree<O> {
    type Output = Node<O>;

    fn index(&self, node: NodeId) -> &Node<O> {
        &self.nodes[node]
    }
}

impl<O> std::ops::IndexMut<NodeId> for Tree<O> {
    fn index_mut(&mut self, node: NodeId) -> &mut Node<O> {
        &mut self.nodes[node]
    }
}
