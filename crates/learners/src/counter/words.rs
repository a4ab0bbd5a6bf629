//! Words that put a counter automaton to the test.

use autex_automata::counter::{CounterAutomaton, Unfolding};
use autex_automata::{Class, State, Symbol, TableError, Word, Words};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::pump::random_factor;

/// How many configurations are in view, for each symbol of the longest word.
const CONFIGURATIONS_PER_SYMBOL: usize = 300;
/// How often a walk is tried, to get at least half as long as it should be.
const ATTEMPTS: usize = 6;

/// Draws words through the configurations of an automaton: its own words of each class, their near
/// misses, and words that take each of its transitions.
///
/// ```
/// use autex_automata::counter::CounterAutomaton;
/// use autex_learners::counter::TestWords;
///
/// let automaton = CounterAutomaton::random(3, 2, 1, 7)?;
/// let words = TestWords::new(&automaton, 40, 0)?.draw(100);
/// assert!(words.len() == 100 && words.iter().all(|word| word.len() <= 40));
/// # Ok::<(), autex_automata::TableError>(())
/// ```
pub struct TestWords {
    /// Over one symbol of each group.
    unfolding: Unfolding,
    /// Symbols that do the same, so that many letters do not drown out two brackets.
    groups: Vec<Vec<Symbol>>,
    /// For each class that occurs, the distance to it from each configuration.
    distances: Vec<Vec<Option<usize>>>,
    accesses: Vec<Option<Word>>,
    /// The configurations of each state and signs, nearest first.
    cells: Vec<Vec<State>>,
    /// The configurations with the same counts.
    levels: FxHashMap<[i64; 3], Vec<State>>,
    max_length: usize,
    rng: Pcg64Mcg,
}

impl TestWords {
    /// Prepares to draw words of at most `max_length` symbols.
    ///
    /// # Errors
    /// As [`CounterAutomaton::grouped`].
    pub fn new(
        automaton: &CounterAutomaton,
        max_length: usize,
        seed: u64,
    ) -> Result<Self, TableError> {
        let (reduced, groups) = automaton.grouped()?;
        let most = CONFIGURATIONS_PER_SYMBOL * max_length.min(200) + automaton.states();
        let unfolding = reduced.unfold(2 * max_length as u64 + 4, most);
        let (machine, sinks) = (&unfolding.machine, reduced.sinks());
        let mut classes: Vec<Class> =
            State::all(machine.states()).filter_map(|state| machine.output(state)).collect();
        classes.sort_unstable();
        classes.dedup();
        let to_class = |&class| machine.distances_to(|state| machine.output(state) == Some(class));
        let (mut cells, mut numbers) = (Vec::<Vec<State>>::new(), FxHashMap::default());
        let mut levels: FxHashMap<_, Vec<State>> = FxHashMap::default();
        let accesses = machine.access_sequences();
        for (state, at) in State::all(machine.states()).zip(&unfolding.configurations) {
            let Some(at) = at.filter(|at| !sinks[at.state.index()]) else { continue };
            levels.entry(at.counts).or_default().push(state);
            if accesses[state.index()].as_ref().is_some_and(|word| word.len() < max_length) {
                let number = *numbers.entry((at.state, at.signs())).or_insert(cells.len());
                cells.resize(cells.len().max(number + 1), Vec::new());
                cells[number].push(state);
            }
        }
        let (distances, rng) =
            (classes.iter().map(to_class).collect(), Pcg64Mcg::seed_from_u64(seed));
        Ok(Self { unfolding, groups, distances, accesses, cells, levels, max_length, rng })
    }

    /// So many words, a third of each kind.
    pub fn draw(&mut self, count: usize) -> Words {
        let word = |number: usize| {
            let mut word = if number % 3 == 2 { self.probe() } else { self.own_word() };
            if number % 3 == 1 {
                near_miss(&mut word, self.groups.len(), &mut self.rng);
            }
            word.truncate(self.max_length);
            let member = |group: &Symbol| self.groups[group.index()].choose(&mut self.rng).copied();
            word.iter().filter_map(member).collect::<Word>()
        };
        (0..count).map(word).collect()
    }

    fn own_word(&mut self) -> Word {
        let class = self.rng.random_range(0..self.distances.len());
        let length = self.rng.random_range(1..=self.max_length.max(1));
        // In a thin language such as aⁿbⁿ, a walk that turns early must also end early.
        let mut longest = Word::new();
        for _ in 0..ATTEMPTS {
            let mut word = Word::new();
            self.walk(&mut word, State::START, class, length);
            longest = std::cmp::max_by_key(longest, word, Word::len);
            if 2 * longest.len() >= length {
                break;
            }
        }
        longest
    }

    /// A word to some state and signs, a symbol or two, and a way from there to some class.
    fn probe(&mut self) -> Word {
        let Some(cell) = self.cells.choose(&mut self.rng) else { return self.own_word() };
        let from = cell[(self.rng.random::<f64>().powi(4) * cell.len() as f64) as usize];
        let mut word = self.accesses[from.index()].clone().unwrap_or_default();
        for _ in 0..self.rng.random_range(1..=2) {
            word.extend(random_symbol(self.groups.len(), &mut self.rng));
        }
        let mut at = self.unfolding.machine.walk(State::START, &word);
        let class = self.rng.random_range(0..self.distances.len());
        // If the automaton wrongly gives up here, what suits the counts in another state shows it.
        if self.distances[class][at.index()].is_none() || self.rng.random_ratio(1, 4) {
            let level = self.unfolding.configurations[at.index()]
                .and_then(|it| self.levels.get(&it.counts));
            at = level.and_then(|states| states.choose(&mut self.rng)).copied().unwrap_or(at);
        }
        let length = self.distances[class][at.index()].unwrap_or(0) + self.rng.random_range(0..=5);
        self.walk(&mut word, at, class, length);
        word
    }

    /// Extends `word` by at most `length` symbols that lead from `at` to `class`, or by random ones
    /// if none do. Each walk prefers some symbols, so that counts run high.
    fn walk(&mut self, word: &mut Word, mut at: State, class: usize, length: usize) {
        let (machine, distances) = (&self.unfolding.machine, &self.distances[class]);
        let is_lost = distances[at.index()].is_none();
        let length = length.max(distances[at.index()].unwrap_or(0));
        let liking = |_| self.rng.random::<f64>().powi(2) + 0.02;
        let likings: Vec<f64> = (0..self.groups.len()).map(liking).collect();
        for left in (0..length).rev() {
            let is_open = |symbol: &Symbol| {
                is_lost || distances[machine.next(at, *symbol).index()].is_some_and(|it| it <= left)
            };
            let open: Word = Symbol::all(self.groups.len()).filter(is_open).collect();
            let Ok(&symbol) = open.choose_weighted(&mut self.rng, |it| likings[it.index()]) else {
                break;
            };
            word.push(symbol);
            at = machine.next(at, symbol);
        }
    }
}

pub(super) fn random_symbol(symbols: usize, rng: &mut impl Rng) -> Option<Symbol> {
    (symbols > 0).then(|| Symbol::new(rng.random_range(0..symbols)))
}

/// Edits `word` once or twice. Moves and swaps keep its counts, and so test the control.
pub(super) fn near_miss(word: &mut Word, symbols: usize, rng: &mut impl Rng) {
    for _ in 0..1 + usize::from(rng.random_ratio(1, 3)) {
        let Some(symbol) = random_symbol(symbols, rng) else { return };
        let [at, other] = [(); 2].map(|()| rng.random_range(0..word.len().max(1)));
        match rng.random_range(0..7) {
            _ if word.is_empty() => word.push(symbol),
            0 => word[at] = symbol,
            1 => word.insert(rng.random_range(0..=word.len()), symbol),
            2 => drop(word.remove(at)),
            3 => word.swap(at, other),
            4 => word[at.min(other)..=at.max(other)].rotate_left(1),
            5 => {
                let factor = random_factor(word.len(), rng);
                word.splice(factor.start..factor.start, word[factor].to_vec());
            }
            _ => drop(word.drain(at..word.len().min(at + 2))),
        }
    }
}
