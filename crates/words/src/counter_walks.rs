//! Words that put a counter automaton to the test.

use autex_automata::counter::{CounterAutomaton, MAX_COUNTERS, Unfolding};
use autex_automata::{Class, State, Symbol, TableError, Word, Words};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use crate::Sampler;

/// How many configurations are in view for each symbol of the longest word, and in all.
const CONFIGURATIONS_PER_SYMBOL: usize = 300;
const MOST_CONFIGURATIONS: usize = 60_000;
/// How often a walk is tried, to get at least half as long as it should be.
const ATTEMPTS: usize = 6;

/// Draws words through the configurations of an automaton: its own words of each class, their near
/// misses, and words that take each of its transitions.
///
/// ```
/// use autex_words::CounterWalks;
/// use autex_words::automata::counter::CounterAutomaton;
///
/// let automaton = CounterAutomaton::random(3, 2, 1, 7)?;
/// let words = CounterWalks::new(&automaton, 40, 0)?.draw(100);
/// assert!(words.len() == 100 && words.iter().all(|word| word.len() <= 40));
/// # Ok::<(), autex_words::automata::TableError>(())
/// ```
pub struct CounterWalks {
    /// The configurations as a finite machine, over one symbol of each group.
    unfolding: Unfolding,
    /// Symbols that do the same, so that many letters do not drown out two brackets.
    groups: Vec<Vec<Symbol>>,
    /// For each class that occurs, the distance to it from each configuration.
    distances: Vec<Vec<Option<usize>>>,
    /// A shortest word to each configuration.
    accesses: Vec<Option<Word>>,
    /// The configurations of each state and combination of signs, nearest first.
    cells: Vec<Vec<State>>,
    /// The configurations with the same counts.
    levels: FxHashMap<[i64; MAX_COUNTERS], Vec<State>>,
    max_length: usize,
    sampler: Sampler,
    rng: Pcg64Mcg,
}

impl CounterWalks {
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
        let in_view = CONFIGURATIONS_PER_SYMBOL.saturating_mul(max_length).min(MOST_CONFIGURATIONS);
        let unfolding = reduced.unfold(2 * max_length as u64 + 4, in_view + automaton.states());
        let machine = &unfolding.machine;

        let states = State::all(machine.states());
        let mut classes: Vec<Class> =
            states.clone().filter_map(|state| machine.output(state)).collect();
        classes.sort_unstable();
        classes.dedup();
        let to_class = |&class| machine.distances_to(|state| machine.output(state) == Some(class));
        let distances = classes.iter().map(to_class).collect();

        let sinks = reduced.sinks();
        let accesses = machine.access_sequences();
        let mut cells: Vec<Vec<State>> = Vec::new();
        let mut cell_numbers = FxHashMap::default();
        let mut levels: FxHashMap<_, Vec<State>> = FxHashMap::default();
        for (state, configuration) in states.zip(&unfolding.configurations) {
            let Some(at) = configuration.filter(|at| !sinks[at.state.index()]) else { continue };
            levels.entry(at.counts).or_default().push(state);
            if accesses[state.index()].as_ref().is_some_and(|word| word.len() < max_length) {
                let number = *cell_numbers.entry((at.state, at.signs())).or_insert(cells.len());
                cells.resize(cells.len().max(number + 1), Vec::new());
                cells[number].push(state);
            }
        }
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let sampler = Sampler::new(groups.len(), rng.random());
        Ok(Self { unfolding, groups, distances, accesses, cells, levels, max_length, sampler, rng })
    }

    /// So many words, a third of each sort.
    pub fn draw(&mut self, count: usize) -> Words {
        let mut words = Words::new();
        for number in 0..count {
            let mut word = if number % 3 == 2 { self.probe() } else { self.own_word() };
            if number % 3 == 1 {
                self.sampler.near_miss(&mut word);
            }
            word.truncate(self.max_length);
            let member = |group: &Symbol| self.groups[group.index()].choose(&mut self.rng).copied();
            words.push(&word.iter().filter_map(member).collect::<Word>());
        }
        words
    }

    /// A word of a random class and length.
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
        // Near configurations are far likelier, so that most probes are short.
        let from = cell[(self.rng.random::<f64>().powi(4) * cell.len() as f64) as usize];
        let mut word = self.accesses[from.index()].clone().unwrap_or_default();
        word.extend(self.sampler.random_word(1..=2));
        let mut at = self.unfolding.machine.walk(State::START, &word);
        let class = self.rng.random_range(0..self.distances.len());
        // If the automaton wrongly gives up here, what suits the counts in another state shows it.
        if self.distances[class][at.index()].is_none() || self.rng.random_ratio(1, 4) {
            let configuration = self.unfolding.configurations[at.index()];
            let level = configuration.and_then(|reached| self.levels.get(&reached.counts));
            at = level.and_then(|states| states.choose(&mut self.rng)).copied().unwrap_or(at);
        }
        let length = self.distances[class][at.index()].unwrap_or(0) + self.rng.random_range(0..=5);
        self.walk(&mut word, at, class, length);
        word
    }

    /// Extends `word` by at most `length` symbols that lead from `at` to `class`, or by random ones
    /// if none do. Each walk prefers some symbols, so that counts run high.
    fn walk(&mut self, word: &mut Word, mut at: State, class: usize, length: usize) {
        let machine = &self.unfolding.machine;
        let distances = &self.distances[class];
        let is_lost = distances[at.index()].is_none();
        let length = length.max(distances[at.index()].unwrap_or(0));
        let liking = |_| self.rng.random::<f64>().powi(2) + 0.02;
        let likings: Vec<f64> = (0..self.groups.len()).map(liking).collect();
        let mut open = Word::new();
        for left in (0..length).rev() {
            let is_open = |symbol: &Symbol| {
                let distance = distances[machine.next(at, *symbol).index()];
                is_lost || distance.is_some_and(|distance| distance <= left)
            };
            open.clear();
            open.extend(Symbol::all(self.groups.len()).filter(is_open));
            let chosen = open.choose_weighted(&mut self.rng, |symbol| likings[symbol.index()]);
            let Ok(&symbol) = chosen else { break };
            word.push(symbol);
            at = machine.next(at, symbol);
        }
    }
}
