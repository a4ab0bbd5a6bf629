//! Blocks: the parts of the discrimination tree whose discriminators are still temporary.

use std::sync::Arc;

use autex_automata::{Label, State, Symbol};

/// States that the final discriminators do not tell apart, under the temporary ones that do.
#[derive(Clone, Debug)]
pub(super) enum Block<O> {
    State(State),
    Split { discriminator: Arc<[Symbol]>, children: Vec<(O, Block<O>)> },
}

impl<O: Label> Block<O> {
    /// One of the block's states, always the same.
    pub(super) fn first(&self) -> State {
        match self {
            Self::State(state) => *state,
            Self::Split { children, .. } => children[0].1.first(),
        }
    }

    pub(super) fn states(&self) -> Vec<State> {
        let mut states = Vec::new();
        let mut unseen = vec![self];
        while let Some(block) = unseen.pop() {
            match block {
                Self::State(state) => states.push(*state),
                Self::Split { children, .. } => unseen.extend(children.iter().map(|(_, c)| c)),
            }
        }
        states
    }

    /// The part that `outputs` lead to, as far as they lead.
    pub(super) fn descend(&mut self, outputs: &[O]) -> &mut Self {
        let mut block = self;
        for output in outputs {
            let position = match block {
                Self::Split { children, .. } => children.iter().position(|(o, _)| o == output),
                Self::State(_) => None,
            };
            match (position, block) {
                (Some(at), Self::Split { children, .. }) => block = &mut children[at].1,
                (_, end) => return end,
            }
        }
        block
    }

    /// The block of the states to `keep`, without the splits that then separate nothing.
    pub(super) fn only(&self, keep: &impl Fn(State) -> bool) -> Option<Self> {
        match self {
            Self::State(state) => keep(*state).then_some(Self::State(*state)),
            Self::Split { discriminator, children } => {
                let kept = |(output, child): &(O, Self)| Some((*output, child.only(keep)?));
                let mut children: Vec<_> = children.iter().filter_map(kept).collect();
                if children.len() > 1 {
                    return Some(Self::Split { discriminator: discriminator.clone(), children });
                }
                children.pop().map(|(_, child)| child)
            }
        }
    }
}
