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
    /// The tree of all runs. The steps that a run has added lie end to end, with [`END`] after them, so
    /// a step's successor is mostly the next. The first stands for the start.
    steps: Vec<Step>,
    /// Where a run has left the earlier ones: by the step before that and the symbol, its first own step.
    branches: FxHashMap<(u32, Symbol), u32>,
    queries: u64,
    symbols: u64,
}

/// A step of some runs.
#[derive(Clone, Copy)]
struct Step {
    symbol: Symbol,
    output: Class,
}

/// No alphabet has this symbol.
const END: Step = Step { symbol: Symbol(u32::MAX), output: 0 };

impl<T: Clone + Eq + Hash, F: FnMut(&[Symbol]) -> Vec<T>> Transducer<F, T> {
    /// The system that `run` runs.
    pub fn new(run: F) -> Self {
        Self {
            run,
            outputs: Vec::new(),
            numbers: FxHashMap::default(),
            steps: vec![END; 2],
            branches: FxHashMap::default(),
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
        if self.steps[at + 1].symbol == symbol {
            return Some(at + 1);
        }
        self.branches.get(&(at as u32, symbol)).map(|&step| step as usize)
    }

    /// Fills in the `outputs` along `word`, and runs the system if it has not seen all of that.
    fn follow(&mut self, word: &[Symbol], outputs: &mut [Class]) -> Result<(), ModelError> {
        let mut at = 0;
        for (known, &symbol) in word.iter().enumerate() {
            let Some(step) = self.after(at, symbol) else {
                return self.record(word, known, at, outputs);
            };
            outputs[known] = self.steps[step].output;
            at = step;
        }
        Ok(())
    }

    /// Runs the system on `word`, whose first `known` symbols lead to the step `at`, and fills in the
    /// `outputs` of the others.
    fn record(
        &mut self,
        word: &[Symbol],
        known: usize,
        at: usize,
        outputs: &mut [Class],
    ) -> Result<(), ModelError> {
        let given = (self.run)(word);
        self.queries += 1;
        self.symbols += word.len() as u64;
        if given.len() != word.len() {
            let cause =
                format!("the system gave {} outputs for {} symbols", given.len(), word.len());
            return Err(ModelError::BadOutput(cause));
        }
        let differs = |&place: &usize| self.outputs[outputs[place] as usize] != given[place];
        if let Some(place) = (0..known).find(differs) {
            return Err(ModelError::BadOutput(format!(
                "the system is not deterministic: its output for symbol {} of a word differs from \
                 that of an earlier run on the same symbols",
                place + 1
            )));
        }

        self.branches.insert((at as u32, word[known]), self.steps.len() as u32);
        for (place, output) in given.into_iter().enumerate().skip(known) {
            outputs[place] = *self.numbers.entry(output).or_insert_with_key(|output| {
                self.outputs.push(output.clone());
                self.outputs.len() as Class - 1
            });
            self.steps.push(Step { symbol: word[place], output: outputs[place] });
        }
        self.steps.push(END);
        Ok(())
    }
}

impl<T: Clone + Eq + Hash, F: FnMut(&[Symbol]) -> Vec<T>> BlackBox for Transducer<F, T> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        let outputs = self.answer_prefixes(words)?;
        let mut end = 0;
        let last = |word: &[Symbol]| {
            end += word.len();
            if word.is_empty() { 0 } else { outputs[end - 1] }
        };
        Ok(words.iter().map(last).collect())
    }

    /// The longest words go first, since they may answer others.
    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        ModelError::check_symbols(words.symbols(), END.symbol.index())?;
        let mut outputs = vec![0; words.symbols().len()];
        let mut rest = outputs.as_mut_slice();
        let with_outputs = |word| Some((word, rest.split_off_mut(..<[_]>::len(word))?));
        let mut order = Vec::from_iter(words.iter().filter_map(with_outputs));
        order.sort_by_key(|(word, _)| Reverse(word.len()));
        order.into_iter().try_for_each(|(word, own)| self.follow(word, own))?;
        Ok(outputs)
    }
}
