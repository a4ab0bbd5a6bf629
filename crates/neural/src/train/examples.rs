//! Words, and what a network should say of them.

use std::iter::once;

use autex_automata::{Alphabet, Class, Dfa, ModelError, Moore, State, Symbol, Words};

use super::objective::Objective;
use super::{TrainError, require, require_within};

/// Words with their targets. The constructor decides what kind of network they train.
#[derive(Clone, Debug, PartialEq)]
pub struct Examples {
    pub(super) symbols: usize,
    pub(super) words: Words,
    pub(super) objective: Objective,
    /// For each word, the targets of its longest prefixes, the word's own last.
    pub(super) targets: Vec<Vec<f32>>,
}

impl Examples {
    /// The most symbols in a word.
    pub const MAX_LENGTH: usize = 10_000;
    /// The most classes.
    pub const MAX_CLASSES: usize = 1 << 16;

    /// For an acceptor: whether each word is accepted.
    pub fn accepted(symbols: usize, words: Words, accepted: &[bool]) -> Result<Self, TrainError> {
        let targets = accepted.iter().map(|&accepted| vec![f32::from(accepted)]).collect();
        Self::new(symbols, words, Objective::Acceptance, targets)
    }

    /// For a classifier: which of `count` classes each word has.
    pub fn classes(
        symbols: usize,
        words: Words,
        classes: &[Class],
        count: usize,
    ) -> Result<Self, TrainError> {
        let targets = classes.iter().map(|&class| vec![class as f32]).collect();
        Self::new(symbols, words, classes_of(classes.iter().copied(), count)?, targets)
    }

    /// For a regressor: each word's number.
    pub fn values(symbols: usize, words: Words, values: &[f64]) -> Result<Self, TrainError> {
        if let Some(value) = values.iter().find(|&&value| !(value as f32).is_finite()) {
            return Err(TrainError::Input(format!("the value {value:e} is no finite f32")));
        }
        let targets = values.iter().map(|&value| vec![value as f32]).collect();
        Self::new(symbols, words, Objective::Value, targets)
    }

    /// For a language model: words of the language.
    pub fn language(symbols: usize, words: Words) -> Result<Self, TrainError> {
        let next = |word: &[Symbol]| {
            word.iter().map(|symbol| symbol.0 as f32).chain([symbols as f32]).collect()
        };
        let targets = words.iter().map(next).collect();
        Self::new(symbols, words, Objective::NextSymbol(symbols), targets)
    }

    /// For an acceptor: whether `dfa` accepts each prefix of each word (Weiss, Goldberg and Yahav,
    /// §7.2).
    pub fn prefixes(dfa: &Dfa, words: Words) -> Result<Self, TrainError> {
        Self::along(&dfa.map(Class::from), words, Objective::Acceptance)
    }

    /// For a classifier: which of `count` classes `machine` gives each prefix of each word.
    pub fn prefix_classes(machine: &Moore, words: Words, count: usize) -> Result<Self, TrainError> {
        let classes = State::all(machine.states()).map(|state| machine.output(state));
        Self::along(machine, words, classes_of(classes, count)?)
    }

    /// For a classifier of `count` classes or, without that, an acceptor: the classes of each word's
    /// longest prefixes, the word's own last. Class 1 accepts. A word without any is left out.
    pub fn of_prefixes(
        symbols: usize,
        words: &Words,
        classes: &[Vec<Class>],
        count: Option<usize>,
    ) -> Result<Self, TrainError> {
        let fits = |(word, classes): (&[Symbol], &Vec<Class>)| classes.len() <= word.len() + 1;
        require(words.len() == classes.len() && words.iter().zip(classes).all(fits), || {
            "there must be classes for each word, and no more than it has prefixes".into()
        })?;
        let objective = classes_of(classes.iter().flatten().copied(), count.unwrap_or(2))?;
        let labelled = words.iter().zip(classes).filter(|(_, classes)| !classes.is_empty());
        let targets = |(word, classes): (_, &Vec<Class>)| {
            (word, Vec::from_iter(classes.iter().map(|&class| class as f32)))
        };
        let (words, targets) = labelled.map(targets).unzip();
        Self::new(
            symbols,
            words,
            if count.is_some() { objective } else { Objective::Acceptance },
            targets,
        )
    }

    /// The words.
    pub fn words(&self) -> &Words {
        &self.words
    }

    fn along(machine: &Moore, words: Words, objective: Objective) -> Result<Self, TrainError> {
        check_symbols(&words, machine.symbols())?;
        let outputs = |word: &[Symbol]| {
            let later = word.iter().scan(State::START, |state, &symbol| {
                *state = machine.next(*state, symbol);
                Some(*state)
            });
            once(State::START).chain(later).map(|state| machine.output(state) as f32).collect()
        };
        let targets = words.iter().map(outputs).collect();
        Self::new(machine.symbols(), words, objective, targets)
    }

    pub(super) fn new(
        symbols: usize,
        words: Words,
        objective: Objective,
        targets: Vec<Vec<f32>>,
    ) -> Result<Self, TrainError> {
        require_within("the size of the alphabet", symbols, 1..=Alphabet::MAX_SYMBOLS)?;
        check_symbols(&words, symbols)?;
        require(words.len() == targets.len(), || {
            format!("there are {} words, but {} labels", words.len(), targets.len())
        })?;
        let longest = words.iter().map(<[Symbol]>::len).max().unwrap_or(0);
        require_within("the length of a word", longest, 0..=Self::MAX_LENGTH)?;
        Ok(Self { symbols, words, objective, targets })
    }
}

fn check_symbols(words: &Words, symbols: usize) -> Result<(), TrainError> {
    ModelError::check_symbols(words.symbols(), symbols)
        .map_err(|error| TrainError::Input(error.to_string()))
}

fn classes_of(classes: impl Iterator<Item = Class>, count: usize) -> Result<Objective, TrainError> {
    require_within("the number of classes", count, 2..=Examples::MAX_CLASSES)?;
    require_within("a class", classes.max().unwrap_or(0) as usize, 0..=count - 1)?;
    Ok(Objective::Classes(count))
}
