//! What a counter counts.

use autex_automata::{Dfa, State, Symbol};

use super::tree::PrefixTree;

/// A counter that needs no control, so that its value is known before the control is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Counter {
    /// A small machine on whose state the increments depend, such as "a `b` has been read". Most
    /// counters need only one state.
    pub(super) phases: Dfa,
    /// By phase, then symbol.
    pub(super) increments: Vec<i8>,
    pub(super) initial: i8,
    /// Whether it goes down only while it is positive.
    pub(super) has_floor: bool,
}

impl Counter {
    /// What `symbol` adds in `phase`, if the counter has `sign`.
    #[inline]
    pub(super) fn increment(&self, phase: State, symbol: Symbol, sign: i64) -> i8 {
        let increment = self.increments[phase.index() * self.phases.symbols() + symbol.index()];
        if self.has_floor && sign <= 0 { increment.max(0) } else { increment }
    }

    /// Its value at each node.
    pub(super) fn counts(&self, tree: &PrefixTree) -> impl Iterator<Item = i64> {
        let step = |(phase, count): (State, i64), symbol| {
            (
                self.phases.next(phase, symbol),
                count + i64::from(self.increment(phase, symbol, count)),
            )
        };
        tree.scan((State::START, self.initial.into()), step).into_iter().map(|(_, count)| count)
    }

    /// How much there is to say about it. `#a − #b` has the least, 2.
    pub(super) fn size(&self) -> usize {
        let numbers = self.increments.iter().chain([&self.initial]);
        numbers.map(|number| usize::from(number.unsigned_abs())).sum::<usize>()
            + 2 * usize::from(self.has_floor)
            + 3 * (self.phases.states() - 1)
    }

    /// Whether it is the difference of two symbols' counts.
    pub(super) fn is_simplest(&self) -> bool {
        self.size() == 2
    }

    /// The counters over `phases` in order of [`size`](Self::size). All of size 2 are given, and each
    /// further size only if the total then stays within `most`.
    pub(super) fn simplest(phases: &Dfa, most: usize) -> Vec<Self> {
        const LARGEST: i8 = 6;
        let mut found = Vec::new();
        for size in 2..=LARGEST {
            if size > 2 && found.len() > most {
                break;
            }
            let mut vectors = Vec::new();
            spread(&mut vec![0; phases.states() * phases.symbols()], 0, size, &mut vectors);
            let counter = |increments| Self {
                phases: phases.clone(),
                increments,
                initial: 0,
                has_floor: false,
            };
            let counters: Vec<_> =
                vectors.into_iter().map(counter).filter(Self::is_canonical).collect();
            if size > 2 && found.len() + counters.len() > most {
                break;
            }
            found.extend(counters);
        }
        found
    }

    /// The counters that differ in one increment, in the initial value, or in having a floor.
    pub(super) fn neighbours(&self) -> Vec<Self> {
        const FARTHEST_START: i8 = 3;
        let starts = -FARTHEST_START..=FARTHEST_START;
        let mut found: Vec<Self> = starts.map(|initial| Self { initial, ..self.clone() }).collect();
        found.extend(
            [self.clone(), self.negated()].map(|same| Self { has_floor: !same.has_floor, ..same }),
        );
        for (at, step) in (0..self.increments.len()).flat_map(|at| [(at, -1), (at, 1)]) {
            let mut changed = self.clone();
            changed.increments[at] += step;
            found.push(changed);
        }
        found.into_iter().filter_map(Self::oriented).filter(|neighbour| neighbour != self).collect()
    }

    /// The smallest by [`size`](Self::size) of this counter and its sum with, or difference from, each of
    /// `others`. The result starts at 0.
    pub(super) fn reduced(&self, others: &[Self]) -> Self {
        let plain = Self { initial: 0, ..self.clone() };
        let is_alike =
            |other: &&Self| other.phases == self.phases && !other.has_floor && !self.has_floor;
        let terms =
            others.iter().filter(is_alike).flat_map(|other| [other.clone(), other.negated()]);
        let sum = |term: Self| {
            let increments = self.increments.iter().zip(term.increments).map(|(a, b)| a + b);
            Self { increments: increments.collect(), ..plain.clone() }
        };
        let all = [plain.clone()].into_iter().chain(terms.map(sum)).filter_map(Self::oriented);
        all.min_by_key(Self::size).unwrap_or_else(|| self.clone())
    }

    fn negated(&self) -> Self {
        let increments = self.increments.iter().map(|increment| -increment).collect();
        Self { increments, initial: -self.initial, ..self.clone() }
    }

    /// This counter or its negation, whichever is canonical.
    fn oriented(self) -> Option<Self> {
        Some(if self.is_canonical() { self } else { self.negated() }).filter(Self::is_canonical)
    }

    /// Whether this is the form that the search keeps. It must go both up and down, or a finite machine
    /// could track its sign. Unless it has a floor, its first non-zero increment must be positive.
    /// It must not be twice or three times another counter.
    fn is_canonical(&self) -> bool {
        let steps = || self.increments.iter().copied().filter(|&increment| increment != 0);
        let is_multiple = |factor| steps().chain([self.initial]).all(|step| step % factor == 0);
        steps().any(i8::is_negative)
            && steps().any(i8::is_positive)
            && (self.has_floor || steps().next().is_some_and(i8::is_positive))
            && ![2, 3].into_iter().any(is_multiple)
    }
}

/// Every way to fill `vector` from position `from` on with numbers whose magnitudes sum to `size`.
fn spread(vector: &mut Vec<i8>, from: usize, size: i8, found: &mut Vec<Vec<i8>>) {
    if size == 0 {
        return found.push(vector.clone());
    }
    for at in from..vector.len() {
        for number in (1..=size).flat_map(|magnitude| [magnitude, -magnitude]) {
            vector[at] = number;
            spread(vector, at + 1, size - number.abs(), found);
        }
        vector[at] = 0;
    }
}

/// Small machines that may tell when a symbol counts: whether a symbol or a pair has been read, and
/// which symbol came last.
pub(super) fn usual_phases(symbols: usize) -> Vec<Dfa> {
    const FEW_SYMBOLS: usize = 5;
    let all = || Symbol::all(symbols);
    let has_read = |factor: &[Symbol]| {
        let next = |&matched: &usize, symbol| match factor.get(matched) {
            None => matched,
            Some(&wanted) if wanted == symbol => matched + 1,
            Some(_) => usize::from(factor[0] == symbol),
        };
        Dfa::explore(symbols, 0, next, |_| false)
    };
    let mut phases: Vec<Dfa> = all().map(|symbol| has_read(&[symbol])).collect();
    if symbols <= FEW_SYMBOLS {
        phases.push(Dfa::explore(symbols, None, |_, symbol| Some(symbol), |_| false));
    }
    if symbols == 2 {
        phases.extend(all().flat_map(|a| all().map(move |b| [a, b])).map(|pair| has_read(&pair)));
    }
    phases
}
