//! A system that gives an output at each step, as a black box.

use std::cmp::Reverse;
use std::hash::Hash;

use autex_automata::{BlackBox, Class, Mealy, ModelError, NamedMealy, Symbol, TableError, Words};
use rustc_hash::FxHashMap;

/// A function that runs a system from its start, and gives an output of any type for each symbol.
///
/// Its outputs get numbers, in the order in which they first appear. A word's answer is the number of
/// its last output. The system is not run for a prefix of a word that it has seen.
///
/// ```
/// use autex_learners::{Learning, Mealy, Symbol, Transducer, Ttt};
///
/// let lamp = Mealy::explore(1, false, |&is_on, _| (!is_on, if is_on { "off" } else { "on" }));
/// let mut system = Transducer::new(|word: &[Symbol]| lamp.outputs(word).map(String::from).collect());
/// # let mut oracle = lamp.map(|output| u32::from(output == "off"));
/// let learned = Learning::new().run(&mut Ttt::mealy(1), &mut oracle, &mut system).hypothesis;
/// assert_eq!(system.outputs(), ["on", "off"]);
/// assert_eq!(system.named(learned)?.names(), lamp);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Transducer<F, T> {
    run: F,
    outputs: Vec<T>,
    numbers: FxHashMap<T, Class>,
    /// The tree of all runs: for a node and a symbol, the next node and the output. The root is 0.
    steps: FxHashMap<(u32, Symbol), (u32, Class)>,
    queries: u64,
    symbols: u64,
}

impl<T: Clone + Eq + Hash, F: FnMut(&[Symbol]) -> Vec<T>> Transducer<F, T> {
    /// The system that `run` runs.
    pub fn new(run: F) -> Self {
        Self {
            run,
            outputs: Vec::new(),
            numbers: FxHashMap::default(),
            steps: FxHashMap::default(),
            queries: 0,
            symbols: 0,
        }
    }

    /// The outputs so far, by their numbers.
    pub fn outputs(&self) -> &[T] {
        &self.outputs
    }

    /// A `machine` that was learned from it, with its outputs as text, as files have them.
    ///
    /// # Errors
    /// If two outputs have the same text, or `machine` has one that the system never gave.
    pub fn named(&self, machine: Mealy) -> Result<NamedMealy, TableError>
    where
        T: ToString,
    {
        NamedMealy::new(machine, self.outputs.iter().map(T::to_string).collect())
    }

    /// How often the system was run.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// How many symbols it has read.
    pub fn symbols(&self) -> u64 {
        self.symbols
    }

    /// The outputs along `word`, as far as they are known.
    fn known(&self, word: &[Symbol]) -> impl Iterator<Item = Class> {
        word.iter().scan(0, |node, &symbol| {
            let &(next, output) = self.steps.get(&(*node, symbol))?;
            *node = next;
            Some(output)
        })
    }

    /// Runs the system on the `words` that are new. The longest go first, and may answer the others.
    fn ask(&mut self, words: &Words) -> Result<(), ModelError> {
        let mut order = Vec::from_iter(words.iter());
        order.sort_by_key(|word| Reverse(word.len()));
        for word in order {
            if self.known(word).count() < word.len() {
                self.record(word)?;
            }
        }
        Ok(())
    }

    fn record(&mut self, word: &[Symbol]) -> Result<(), ModelError> {
        let outputs = (self.run)(word);
        self.queries += 1;
        self.symbols += word.len() as u64;
        if outputs.len() != word.len() {
            let cause =
                format!("the system gave {} outputs for {} symbols", outputs.len(), word.len());
            return Err(ModelError::BadOutput(cause));
        }
        let mut node = 0;
        for (position, (&symbol, output)) in (1..).zip(word.iter().zip(outputs)) {
            let number = *self.numbers.entry(output).or_insert_with_key(|output| {
                self.outputs.push(output.clone());
                self.outputs.len() as Class - 1
            });
            let unused = self.steps.len() as u32 + 1;
            let &mut (next, earlier) = self.steps.entry((node, symbol)).or_insert((unused, number));
            if earlier != number {
                return Err(ModelError::BadOutput(format!(
                    "the system is not deterministic: its output for symbol {position} of a word \
                     differs from that of an earlier run on the same symbols"
                )));
            }
            node = next;
        }
        Ok(())
    }
}

impl<T: Clone + Eq + Hash, F: FnMut(&[Symbol]) -> Vec<T>> BlackBox for Transducer<F, T> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.ask(words)?;
        Ok(words.iter().map(|word| self.known(word).last().unwrap_or(0)).collect())
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.ask(words)?;
        Ok(words.iter().flat_map(|word| self.known(word)).collect())
    }
}
