//! The control, which is a finite machine once the counters are fixed, and its errors on a sample.

use std::cell::Cell;

use autex_automata::Class;
use autex_automata::counter::{MAX_COUNTERS, Signs};

use super::increments::Counter;
use super::tree::PrefixTree;

/// A Moore machine that also reads the signs of the counters. A sign pattern has one sign for each
/// counter, and a letter is a symbol with the pattern before it: `symbol × sign_patterns + pattern`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Control {
    /// How many sign patterns there are.
    pub(super) sign_patterns: usize,
    pub(super) letters: usize,
    /// By state, then letter.
    pub(super) targets: Vec<u8>,
    /// By state, then signs.
    pub(super) outputs: Vec<Class>,
}

impl Control {
    pub(super) fn states(&self) -> usize {
        self.outputs.len() / self.sign_patterns
    }

    /// The first state that is never left and has one class.
    pub(super) fn sink(&self) -> Option<u8> {
        (0..self.states() as u8).find(|&state| {
            let outputs =
                &self.outputs[usize::from(state) * self.sign_patterns..][..self.sign_patterns];
            let targets = &self.targets[usize::from(state) * self.letters..][..self.letters];
            targets.iter().all(|&to| to == state)
                && outputs.iter().all(|&class| class == outputs[0])
        })
    }

    /// The control that takes one `counter` to be 0, and so reads one counter fewer.
    pub(super) fn without(&self, counter: usize) -> Self {
        // Signs are digits in base 3, and the digit 0 stands for zero, so every third block is kept.
        let stride = Signs::count(counter);
        Self {
            sign_patterns: self.sign_patterns / 3,
            letters: self.letters / 3,
            targets: self.targets.chunks(stride).step_by(3).flatten().copied().collect(),
            outputs: self.outputs.chunks(stride).step_by(3).flatten().copied().collect(),
        }
    }
}

/// A node of a [`PrefixTree`], with the letter that leads to it and the signs after that.
#[derive(Clone, Copy)]
struct Step {
    parent: u32,
    weight: u32,
    class: Class,
    letter: u16,
    signs: u8,
}

/// A sample as the control reads it, with the signs of some counters at each prefix.
pub(super) struct SignedTree {
    steps: Vec<Step>,
    sign_patterns: usize,
    letters: usize,
    classes: usize,
    weight: u64,
    /// How many steps all passes over it have taken.
    work: Cell<u64>,
}

impl SignedTree {
    pub(super) fn new(tree: &PrefixTree, counters: &[Counter]) -> Self {
        let mut counts = vec![[0; MAX_COUNTERS]; tree.nodes.len()];
        for (at, counter) in counters.iter().enumerate() {
            counts.iter_mut().zip(counter.counts(tree)).for_each(|(all, count)| all[at] = count);
        }
        let signs: Vec<usize> = counts.iter().map(|counts| Signs::new(counts).index()).collect();
        let sign_patterns = Signs::count(counters.len());
        let steps = tree.nodes.iter().zip(&signs).map(|(node, &own)| Step {
            parent: node.parent,
            weight: node.weight,
            class: node.class,
            letter: (node.symbol.index() * sign_patterns + signs[node.parent as usize]) as u16,
            signs: own as u8,
        });
        Self {
            steps: steps.collect(),
            sign_patterns,
            letters: tree.symbols * sign_patterns,
            classes: tree.classes(),
            weight: tree.weight(),
            work: Cell::new(0),
        }
    }

    pub(super) fn weight(&self) -> u64 {
        self.weight
    }

    pub(super) fn work(&self) -> u64 {
        self.work.get()
    }

    pub(super) fn one_state(&self) -> Control {
        let &Self { sign_patterns, letters, .. } = self;
        Control {
            sign_patterns,
            letters,
            targets: vec![0; letters],
            outputs: vec![0; sign_patterns],
        }
    }

    /// A start, a state for each last symbol, and a sink that nothing leads to yet.
    pub(super) fn last_symbol(&self) -> Control {
        let &Self { sign_patterns, letters, .. } = self;
        let symbols = letters / sign_patterns;
        let mut targets =
            Vec::from_iter((0..letters).map(|letter| (1 + letter / sign_patterns) as u8));
        targets = targets.repeat(symbols + 1);
        targets.extend(vec![symbols as u8 + 1; letters]);
        Control { sign_patterns, letters, targets, outputs: vec![0; (symbols + 2) * sign_patterns] }
    }

    /// For each node, the signs before and after its last symbol, and the state of `control`.
    pub(super) fn contexts(&self, control: &Control) -> impl Iterator<Item = usize> {
        let context = |(state, step): (u8, &Step)| {
            let output_index = usize::from(state) * self.sign_patterns + usize::from(step.signs);
            output_index * self.letters + usize::from(step.letter)
        };
        self.states(control).into_iter().zip(&self.steps).map(context)
    }

    /// The weight of the nodes on which `control` is wrong.
    pub(super) fn errors(&self, control: &Control) -> u64 {
        let mut errors = 0;
        self.run(control, |output_index, step| {
            errors +=
                u64::from(step.weight * u32::from(control.outputs[output_index] != step.class));
        });
        errors
    }

    /// For each output, the weight of each class among the nodes that end there.
    pub(super) fn votes(&self, control: &Control) -> Vec<Vec<u64>> {
        self.flat_votes(control).chunks(self.classes).map(<[u64]>::to_vec).collect()
    }

    /// Gives each output the class of most of its nodes, and returns the errors that remain.
    pub(super) fn vote(&self, control: &mut Control) -> u64 {
        let votes = self.flat_votes(control);
        let mut errors = self.weight;
        for (output, votes) in control.outputs.iter_mut().zip(votes.chunks(self.classes)) {
            let winner = (0..self.classes).rev().max_by_key(|&class| votes[class]).unwrap_or(0);
            if votes[winner] > 0 {
                *output = winner as Class;
                errors -= votes[winner];
            }
        }
        errors
    }

    /// For each transition, how many nodes take it.
    pub(super) fn usage(&self, control: &Control) -> Vec<u64> {
        let states = self.states(control);
        let mut usage = vec![0; control.targets.len()];
        self.steps[1..].iter().for_each(|step| usage[self.transition_index(&states, step)] += 1);
        usage
    }

    /// For each transition, the weight of the errors that come within a few symbols of it.
    pub(super) fn errors_after(&self, control: &Control) -> Vec<u64> {
        const REACH: usize = 4;
        let states = self.states(control);
        let mut errors = vec![0; control.targets.len()];
        for (at, last) in self.steps.iter().enumerate() {
            let output_index =
                usize::from(states[at]) * self.sign_patterns + usize::from(last.signs);
            if control.outputs[output_index] != last.class {
                let path =
                    std::iter::successors(Some(at), |&at| Some(self.steps[at].parent as usize));
                for at in path.take(REACH).take_while(|&at| at > 0) {
                    errors[self.transition_index(&states, &self.steps[at])] +=
                        u64::from(last.weight);
                }
            }
        }
        errors
    }

    /// For each letter, the signs that most often follow it.
    pub(super) fn commonest_signs_after(&self) -> Vec<usize> {
        let mut counts = vec![0_u32; self.letters * self.sign_patterns];
        for step in &self.steps[1..] {
            counts[usize::from(step.letter) * self.sign_patterns + usize::from(step.signs)] += 1;
        }
        let commonest = |counts: &[u32]| {
            (0..self.sign_patterns).max_by_key(|&pattern| counts[pattern]).unwrap_or(0)
        };
        counts.chunks(self.sign_patterns).map(commonest).collect()
    }

    /// By transition and then state, the errors saved if it led there. It is an estimate, as a word
    /// that takes the transition twice is redirected once at a time.
    pub(super) fn gains(&self, control: &Control) -> Vec<i64> {
        let count = control.states();
        let states = self.states(control);
        self.work.update(|work| work + (self.steps.len() * count) as u64);
        // By node and then state, the errors below the node if it were in that state.
        let mut below = vec![0_i32; self.steps.len() * count];
        let mut gains = vec![0; control.targets.len() * count];
        for (at, step) in self.steps.iter().enumerate().skip(1).rev() {
            let (earlier, own) = below.split_at_mut(at * count);
            let own = &mut own[..count];
            let outputs =
                control.outputs[usize::from(step.signs)..].iter().step_by(self.sign_patterns);
            for (errors, &class) in own.iter_mut().zip(outputs) {
                *errors += if class == step.class { 0 } else { step.weight as i32 };
            }
            let targets = control.targets[usize::from(step.letter)..].iter().step_by(self.letters);
            let parent = &mut earlier[step.parent as usize * count..][..count];
            let gains = &mut gains[self.transition_index(&states, step) * count..][..count];
            let now = own[usize::from(states[at])];
            for (state, &target) in (0..count).zip(targets) {
                parent[state] += own[usize::from(target)];
                gains[state] += i64::from(now - own[state]);
            }
        }
        gains
    }

    fn flat_votes(&self, control: &Control) -> Vec<u64> {
        let mut votes = vec![0; control.outputs.len() * self.classes];
        self.run(control, |output_index, step| {
            votes[output_index * self.classes + step.class as usize] += u64::from(step.weight);
        });
        votes
    }

    fn states(&self, control: &Control) -> Vec<u8> {
        self.run(control, |_, _| {})
    }

    /// The state at each node. `visit` sees each with its position in [`Control::outputs`].
    #[inline]
    fn run(&self, control: &Control, mut visit: impl FnMut(usize, &Step)) -> Vec<u8> {
        self.work.update(|work| work + self.steps.len() as u64);
        let mut states = vec![0; self.steps.len()];
        for (at, step) in self.steps.iter().enumerate() {
            let state =
                if at == 0 { 0 } else { control.targets[self.transition_index(&states, step)] };
            states[at] = state;
            visit(usize::from(state) * self.sign_patterns + usize::from(step.signs), step);
        }
        states
    }

    /// The position in [`Control::targets`] of the transition that leads to `step`.
    #[inline]
    fn transition_index(&self, states: &[u8], step: &Step) -> usize {
        usize::from(states[step.parent as usize]) * self.letters + usize::from(step.letter)
    }
}
