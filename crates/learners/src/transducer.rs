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
    /// The tree of all runs: the first step stands for the start.
    steps: Vec<Step>,
    queries: u64,
    symbols: u64,
}

/// A step of some runs. Its links are positions among the steps, where 0 is none.
#[derive(Clone, Copy, Default)]
struct Step {
    symbol: Symbol,
    output: Class,
    /// The first step that follows it.
    next: u32,
    /// Another step that follows the same one.
    sibling: u32,
}

impl<T: Clone + Eq + Hash, F: FnMut(&[Symbol]) -> Vec<T>> Transducer<F, T> {
    /// The system that `run` runs.
    pub fn new(run: F) -> Self {
        Self {
            run,
            outputs: Vec::new(),
            numbers: FxHashMap::default(),
            steps: vec![Step::default()],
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

    /// The step for `symbol` after the step `at`, if it was taken.
    #[inline]
    fn after(&self, at: usize, symbol: Symbol) -> Option<usize> {
        let mut next = self.steps[at].next as usize;
        while next != 0 && self.steps[next].symbol != symbol {
            next = self.steps[next].sibling as usize;
        }
        (next != 0).then_some(next)
    }

    /// The last step of each of `words`. Of the new ones the longest go first, and may answer others.
    fn last_steps(&mut self, words: &Words) -> Result<Vec<usize>, ModelError> {
        let mut order = Vec::from_iter(0..words.len());
        order.sort_by_key(|&number| Reverse(words[number].len()));
        let mut last_steps = vec![0; words.len()];
        for number in order {
            let word = &words[number];
            last_steps[number] = match word.iter().try_fold(0, |at, &symbol| self.after(at, symbol))
            {
                Some(known) => known,
                None => self.record(word)?,
            };
        }
        Ok(last_steps)
    }

    /// Runs the system on `word`, and returns its last step.
    fn record(&mut self, word: &[Symbol]) -> Result<usize, ModelError> {
        let outputs = (self.run)(word);
        self.queries += 1;
        self.symbols += word.len() as u64;
        if outputs.len() != word.len() {
            let cause =
                format!("the system gave {} outputs for {} symbols", outputs.len(), word.len());
            return Err(ModelError::BadOutput(cause));
        }
        let mut at = 0;
        for (position, (&symbol, output)) in (1..).zip(word.iter().zip(outputs)) {
            at = match self.after(at, symbol) {
                Some(known) if self.outputs[self.steps[known].output as usize] == output => known,
                Some(_) => {
                    return Err(ModelError::BadOutput(format!(
                        "the system is not deterministic: its output for symbol {position} of a \
                         word differs from that of an earlier run on the same symbols"
                    )));
                }
                None => self.add_step(at, symbol, output),
            };
        }
        Ok(at)
    }

    fn add_step(&mut self, before: usize, symbol: Symbol, output: T) -> usize {
        let output = *self.numbers.entry(output).or_insert_with_key(|output| {
            self.outputs.push(output.clone());
            self.outputs.len() as Class - 1
        });
        let new = self.steps.len();
        let sibling = std::mem::replace(&mut self.steps[before].next, new as u32);
        self.steps.push(Step { symbol, output, next: 0, sibling });
        new
    }
}

impl<T: Clone + Eq + Hash, F: FnMut(&[Symbol]) -> Vec<T>> BlackBox for Transducer<F, T> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        Ok(self.last_steps(words)?.into_iter().map(|last| self.steps[last].output).collect())
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.last_steps(words)?;
        let step = |at: &mut usize, &symbol| {
            *at = self.after(*at, symbol)?;
            Some(self.steps[*at].output)
        };
        Ok(words.iter().flat_map(|word| word.iter().scan(0, step)).collect())
    }
}
