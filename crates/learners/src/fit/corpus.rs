//! A sample laid out for fitting, and a machine's run through it.

use autex_automata::{Class, Moore, State, Symbol};
use autex_words::Sample;

/// The weight of an ordinary word where all classes are as common.
const UNIT: f64 = 64.0;
/// The weight of all prefixes that are no ordinary words, as a share of that of the words.
const PREFIXES: f64 = 0.5;

/// A symbol of a word, and the cost of a wrong class after it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) symbol: Symbol,
    pub(super) class: Class,
    pub(super) weight: u16,
    pub(super) is_first: bool,
}

impl Place {
    #[inline]
    pub(super) fn loss(self, machine: &Moore, state: State) -> i64 {
        i64::from(self.weight) * i64::from(machine.output(state) != self.class)
    }
}

/// How much the words of a sample count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weighting {
    /// The empty word's class.
    pub empty_class: Class,
    /// The share of the score that the empty word is worth.
    pub empty_share: f64,
    /// The share of accuracy in the score. The rest is balanced accuracy.
    pub accuracy_share: f64,
}

/// Words end to end. The weights are whole numbers, so that sums do not depend on their order.
pub struct Corpus {
    pub(super) places: Vec<Place>,
    pub(super) classes: usize,
    /// The class and the weight of the empty word.
    empty_word: (Class, i64),
}

/// A machine's run through a corpus.
pub(super) struct Trace {
    /// The state after each place.
    pub(super) states: Vec<State>,
    /// The transition taken at each place: its source times the alphabet's size, plus its symbol.
    pub(super) transitions: Vec<u32>,
    pub(super) loss: i64,
}

impl Corpus {
    /// Prefixes that are no ordinary words still show structure, so they have a part of the weight.
    pub fn new(sample: &Sample, weighting: Weighting) -> Self {
        // For each class, how many ordinary words and how many mere prefixes have it.
        let empty = weighting.empty_class;
        let mut counts: Vec<[f64; 2]> = vec![[0.0; 2]; empty as usize + 1];
        for (&label, &count) in
            sample.traces().flat_map(|trace| trace.labels.iter().zip(trace.counts))
        {
            let Some(class) = label else { continue };
            counts.resize(counts.len().max(class as usize + 1), [0.0; 2]);
            counts[class as usize][usize::from(count == 0)] += 1.0;
        }
        let share = counts.iter().map(|[ordinary, _]| ordinary).sum::<f64>() / counts.len() as f64;
        let weigh = |&[ordinary, other]: &[f64; 2]| {
            let weight =
                UNIT * (share / ordinary.max(1.0)).min(32.0).powf(1.0 - weighting.accuracy_share);
            [weight, (PREFIXES * UNIT * share / other.max(1.0)).min(weight)]
                .map(|weight| weight.ceil() as u16)
        };
        let weights: Vec<[u16; 2]> = counts.iter().map(weigh).collect();
        let mut places = Vec::with_capacity(sample.size());
        for trace in sample.traces() {
            let prefixes = trace.labels.iter().zip(trace.counts).skip(1);
            for (at, (&symbol, (label, &count))) in trace.word.iter().zip(prefixes).enumerate() {
                let weight =
                    label.map_or(0, |class| weights[class as usize][usize::from(count == 0)]);
                places.push(Place { symbol, class: label.unwrap_or(0), weight, is_first: at == 0 });
            }
        }
        let total: f64 = places.iter().map(|place| f64::from(place.weight)).sum();
        Self {
            places,
            classes: counts.len(),
            empty_word: (empty, (total * weighting.empty_share) as i64),
        }
    }

    /// Gives each state of `machine` the class with the most weight among its visitors.
    pub fn vote(&self, machine: &mut Moore) {
        self.run(machine);
    }

    /// Lets the states [vote](Self::vote), and returns the run.
    pub(super) fn run(&self, machine: &mut Moore) -> Trace {
        let mut votes = vec![0; machine.states() * self.classes];
        votes[self.empty_word.0 as usize] = self.empty_word.1;
        let size = self.places.len();
        let mut states = Vec::with_capacity(size);
        let mut transitions = Vec::with_capacity(size);
        let mut state = State::START;
        for place in &self.places {
            state = if place.is_first { State::START } else { state };
            transitions.push(state.0 * machine.symbols() as u32 + place.symbol.0);
            state = machine.next(state, place.symbol);
            states.push(state);
            votes[state.index() * self.classes + place.class as usize] += i64::from(place.weight);
        }
        let mut loss = 0;
        for (state, votes) in State::all(machine.states()).zip(votes.chunks_exact(self.classes)) {
            let tally = |class: &Class| (votes[*class as usize], *class == machine.output(state));
            let winner = (0..self.classes as Class).max_by_key(tally).unwrap_or(0);
            if votes[winner as usize] > 0 {
                machine.set_output(state, winner);
            }
            loss += votes.iter().sum::<i64>() - votes[winner as usize];
        }
        Trace { states, transitions, loss }
    }
}
