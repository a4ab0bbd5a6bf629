//! Hopcroft's minimisation.

use std::ops::Range;

use super::{Label, Moore, State};

impl<O: Label> Moore<O> {
    /// The smallest equivalent machine, in time O(kn log n) for n states and k symbols. Its states
    /// are numbered breadth first, so equivalent machines minimise to equal values.
    ///
    /// ```
    /// use autex_automata::Dfa;
    ///
    /// let even = Dfa::explore(1, 0, |count, _| (count + 1) % 6, |count| count % 2 == 0);
    /// assert_eq!(even.minimise().states(), 2);
    /// ```
    #[must_use]
    pub fn minimise(&self) -> Self {
        let mut incoming = vec![Vec::new(); self.states()];
        for (at, target) in self.transitions.iter().enumerate() {
            incoming[target.index()].push((at % self.symbols, State::new(at / self.symbols)));
        }
        let mut partition = Partition::by_output(&self.outputs);
        let mut sources = vec![Vec::new(); self.symbols];
        // A split appends its smaller half, so walking the blocks in order is Hopcroft's work list.
        let mut splitter = 0;
        while let Some(block) = partition.blocks.get(splitter) {
            for member in &partition.members[block.clone()] {
                for &(symbol, source) in &incoming[member.index()] {
                    sources[symbol].push(source);
                }
            }
            for sources in &mut sources {
                partition.split(sources.drain(..));
            }
            splitter += 1;
        }
        let representative = |state| partition.representative(state);
        Self::explore(
            self.symbols,
            representative(State::START),
            |&state, symbol| representative(self.next(state, symbol)),
            |&state| self.output(state),
        )
    }
}

/// Blocks of states, each a range of `members`.
struct Partition {
    members: Vec<State>,
    blocks: Vec<Range<usize>>,
    position: Vec<usize>,
    block_of: Vec<usize>,
    /// For each block, how many of its first members the split in progress has marked.
    marked: Vec<usize>,
}

impl Partition {
    fn by_output<O: Label>(outputs: &[O]) -> Self {
        let mut members: Vec<State> = State::all(outputs.len()).collect();
        members.sort_by_key(|state| outputs[state.index()]);
        let (mut position, mut block_of) = (vec![0; members.len()], vec![0; members.len()]);
        let (mut blocks, mut start) = (Vec::new(), 0);
        for block in members.chunk_by(|p, q| outputs[p.index()] == outputs[q.index()]) {
            for (at, state) in (start..).zip(block) {
                (position[state.index()], block_of[state.index()]) = (at, blocks.len());
            }
            blocks.push(start..start + block.len());
            start += block.len();
        }
        Self { marked: vec![0; members.len()], members, blocks, position, block_of }
    }

    fn representative(&self, state: State) -> State {
        self.members[self.blocks[self.block_of[state.index()]].start]
    }

    /// Splits each block into its members that are among the distinct `states`, and the rest.
    fn split(&mut self, states: impl Iterator<Item = State>) {
        let mut touched = Vec::new();
        for state in states {
            let block = self.block_of[state.index()];
            if self.marked[block] == 0 {
                touched.push(block);
            }
            let front = self.blocks[block].start + self.marked[block];
            let displaced = self.members[front];
            self.members.swap(front, self.position[state.index()]);
            self.position.swap(state.index(), displaced.index());
            self.marked[block] += 1;
        }
        for block in touched {
            let Range { start, end } = self.blocks[block];
            let middle = start + std::mem::take(&mut self.marked[block]);
            let mut halves = [start..middle, middle..end];
            halves.sort_by_key(ExactSizeIterator::len);
            let [smaller, larger] = halves;
            if !smaller.is_empty() {
                for state in &self.members[smaller.clone()] {
                    self.block_of[state.index()] = self.blocks.len();
                }
                self.blocks[block] = larger;
                self.blocks.push(smaller);
            }
        }
    }
}
