//! The control, which is a finite machine once the counters are fixed, and the sample as it reads it.

use autex_automata::counter::{MAX_COUNTERS, Signs};

use super::increments::Counter;
use super::tree::PrefixTree;
use crate::fit::{Corpus, Place, Table};

/// A Moore machine that also reads the signs of the counters. Its contexts are the patterns that
/// have one sign for each counter. A letter is a symbol with the pattern before it:
/// `symbol × contexts + pattern`.
pub(super) type Control = Table;

impl Control {
    /// The first state that is never left and has one class.
    pub(super) fn sink(&self) -> Option<u16> {
        (0..self.states() as u16).find(|&state| {
            let outputs = &self.outputs[usize::from(state) * self.contexts..][..self.contexts];
            self.successors(state).iter().all(|&to| to == state)
                && outputs.iter().all(|&class| class == outputs[0])
        })
    }

    /// The control that takes one `counter` to be 0, and so reads one counter fewer.
    pub(super) fn without(&self, counter: usize) -> Self {
        // Signs are digits in base 3, and the digit 0 stands for zero, so every third block is kept.
        let stride = Signs::count(counter);
        Self {
            contexts: self.contexts / 3,
            letters: self.letters / 3,
            targets: self.targets.chunks(stride).step_by(3).flatten().copied().collect(),
            outputs: self.outputs.chunks(stride).step_by(3).flatten().copied().collect(),
        }
    }
}

/// A sample as the control reads it, with the signs of some counters at each prefix.
pub(super) struct SignedTree {
    pub(super) corpus: Corpus,
    sign_patterns: usize,
    letters: usize,
    weight: u64,
}

impl SignedTree {
    pub(super) fn new(tree: &PrefixTree, counters: &[Counter]) -> Self {
        let mut counts = vec![[0; MAX_COUNTERS]; tree.nodes.len()];
        for (at, counter) in counters.iter().enumerate() {
            counts.iter_mut().zip(counter.counts(tree)).for_each(|(all, count)| all[at] = count);
        }
        let signs: Vec<usize> = counts.iter().map(|counts| Signs::new(counts).index()).collect();
        let sign_patterns = Signs::count(counters.len());
        let places = tree.nodes.iter().zip(&signs).map(|(node, &own)| Place {
            parent: node.parent,
            letter: (node.symbol.index() * sign_patterns + signs[node.parent as usize]) as u32,
            class: node.class,
            weight: node.weight,
            context: own as u8,
        });
        Self {
            corpus: Corpus::from_places(places.collect()),
            sign_patterns,
            letters: tree.symbols * sign_patterns,
            weight: tree.weight(),
        }
    }

    pub(super) fn weight(&self) -> u64 {
        self.weight
    }

    pub(super) fn one_state(&self) -> Control {
        let &Self { sign_patterns, letters, .. } = self;
        Control {
            contexts: sign_patterns,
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
            Vec::from_iter((0..letters).map(|letter| (1 + letter / sign_patterns) as u16));
        targets = targets.repeat(symbols + 1);
        targets.extend(vec![symbols as u16 + 1; letters]);
        Control {
            contexts: sign_patterns,
            letters,
            targets,
            outputs: vec![0; (symbols + 2) * sign_patterns],
        }
    }

    /// For each node, the signs before and after its last symbol, and the state of `control`.
    pub(super) fn contexts(&self, control: &Control) -> impl Iterator<Item = usize> {
        let context = |(state, place): (u16, &Place)| {
            let output_index = usize::from(state) * self.sign_patterns + usize::from(place.context);
            output_index * self.letters + place.letter as usize
        };
        let states = self.corpus.judged(control.clone()).states;
        states.into_iter().zip(&self.corpus.places).map(context)
    }

    /// For each output, the weight of each class among the nodes that end there.
    pub(super) fn votes(&self, control: &Control) -> Vec<Vec<u64>> {
        let (_, votes) = self.corpus.votes(control);
        votes.chunks(self.corpus.classes).map(<[u64]>::to_vec).collect()
    }

    /// For each letter, the signs that most often follow it.
    pub(super) fn commonest_signs_after(&self) -> Vec<usize> {
        let mut counts = vec![0_u32; self.letters * self.sign_patterns];
        for place in &self.corpus.places[1..] {
            counts[place.letter as usize * self.sign_patterns + usize::from(place.context)] += 1;
        }
        let commonest = |counts: &[u32]| {
            (0..self.sign_patterns).max_by_key(|&pattern| counts[pattern]).unwrap_or(0)
        };
        counts.chunks(self.sign_patterns).map(commonest).collect()
    }
}
