//! The configurations that short words reach, as a finite machine.

use rustc_hash::FxHashSet;

use super::{Configuration, CounterAutomaton};
use crate::{Class, Moore, Symbol};

/// The part of an automaton's configurations that lies nearest to its start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unfolding {
    /// A state for each configuration, breadth first. Words that go beyond them end in a sink
    /// without a class.
    pub machine: Moore<Option<Class>>,
    /// The configuration of each state. A sink keeps the counts with which it was entered.
    pub configurations: Vec<Option<Configuration>>,
}

impl CounterAutomaton {
    /// The configurations in which no counter passes ±`height`, or the nearest `most` of them.
    pub fn unfold(&self, height: u64, most: usize) -> Unfolding {
        let sinks = self.sinks();
        let mut known = FxHashSet::from_iter([self.start()]);
        let next = |from: &Option<Configuration>, symbol: Symbol| {
            let from = (*from)?;
            let to = if sinks[from.state.index()] { from } else { self.next(&from, symbol) };
            if to.height() <= height && known.len() < most {
                known.insert(to);
            }
            known.contains(&to).then_some(to)
        };
        let mut configurations = Vec::new();
        let machine = Moore::explore(self.symbols, Some(self.start()), next, |at| {
            configurations.push(*at);
            at.map(|at| self.class(&at))
        });
        Unfolding { machine, configurations }
    }
}
