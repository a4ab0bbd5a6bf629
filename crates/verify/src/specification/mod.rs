//! A specification in the terms of the model that it judges: its symbols, and its classes.

mod census;
mod labeller;
mod legal;
mod mismatch;
mod scope;

use autex_automata::counter::{CounterAutomaton, Signs};
use autex_automata::spa::Spa;
use autex_automata::{
    Alphabet, Automaton, Class, Dfa, Label, Machine, Moore, Output, Pdfa, State, Symbol,
};
use rustc_hash::FxHashMap;

use crate::mistake::Mistake;
pub(crate) use census::Census;
pub use labeller::Labeller;
pub(crate) use legal::{LegalMoves, Place, Position};
pub use mismatch::Mismatch;
use scope::Scope;

/// An outline follows a stack or counters to this depth, or until it has this many states. Trained
/// networks seldom nest deeper, and longer words are drawn from the specification itself.
const OUTLINE_DEPTH: usize = 48;
const OUTLINE_STATES: usize = 500;

pub(crate) struct Specification {
    /// A minimal finite machine. With a stack or counters it is right only to some depth, and just
    /// guides the search.
    pub(crate) outline: Moore,
    pub(crate) memory: Memory,
    /// Where to look, if not everywhere.
    pub(crate) scope: Option<Scope>,
    /// Whether it has a class for the empty word, as a Mealy machine has not.
    pub(crate) judges_empty_word: bool,
    /// What each of the model's classes is called in a report.
    outputs: Vec<Output>,
    /// For each symbol, the first that the specification cannot tell from it.
    plainest: Vec<Symbol>,
    only: Option<Mistake>,
    within: Option<Scope>,
}

/// What a specification has beside its outline.
pub(crate) enum Memory {
    /// Nothing: the outline is exact.
    Finite,
    Stack(Spa),
    Counters(CounterAutomaton),
    /// A network, which an audit's monitor holds. The outline was learned from it.
    Network,
}

impl Specification {
    /// `automaton` for a model with this `alphabet` and so many `classes`.
    pub(crate) fn new(
        automaton: &Automaton,
        alphabet: &Alphabet,
        classes: usize,
    ) -> Result<Self, Mismatch> {
        let names = automaton.alphabet().names();
        if let Some(symbol) = names.iter().find(|name| alphabet.symbol(name).is_none()) {
            let alphabet = alphabet.to_string();
            return Err(Mismatch::UnknownSymbol { symbol: symbol.clone(), alphabet });
        }
        let unsuited = || Mismatch::Kind(automaton.noun());
        let finite = || automaton.finite_over(alphabet).ok_or_else(unsuited);
        let specification = match automaton.machine() {
            Machine::Dfa(_) => Self::of(finite()?.machine(), Memory::Finite, verdicts()),
            // A word's class is the output of its last symbol, so the empty word has none.
            Machine::Mealy(mealy) if names.len() == alphabet.len() => {
                let named = Self::of_classes(finite()?.machine(), mealy.classes(), classes)?;
                Self { judges_empty_word: false, ..named }
            }
            Machine::Mealy(_) => return Err(Mismatch::IncompleteMoore),
            Machine::Spa(_) => {
                let system = automaton.spa_over(alphabet)?;
                let outline = system.unfold(OUTLINE_DEPTH, OUTLINE_STATES)?.map(Class::from);
                Self::of(&outline, Memory::Stack(system), verdicts())
            }
            Machine::Counter(_) => Self::of_counters(automaton.counter_over(alphabet)?, classes)?,
            Machine::Pdfa(pdfa) => {
                let support = Machine::Dfa(pdfa.support(Pdfa::NEGLIGIBLE));
                Self::new(
                    &Automaton::new(automaton.alphabet().clone(), support)?,
                    alphabet,
                    classes,
                )?
            }
            _ => {
                let moore = finite()?;
                Self::of_classes(moore.machine(), moore.classes(), classes)?
            }
        };
        if specification.outputs.len() != classes {
            return Err(Mismatch::VerdictsForClasses(classes));
        }
        Ok(specification)
    }

    /// A stand-in where there is no specification. It names classes, and its own mean nothing.
    pub(crate) fn absent(symbols: usize, classes: usize) -> Self {
        Self::of(&Moore::constant(symbols, 0), Memory::Finite, unnamed(classes))
    }

    /// What can be known of a network with so many `classes` without asking it.
    pub(crate) fn of_network(outline: &Moore, classes: usize) -> Self {
        Self::of(outline, Memory::Network, unnamed(classes))
    }

    /// `machine`, whose outputs have these `names`, for a model with so many `classes`.
    fn of_classes(machine: &Moore, names: &[String], classes: usize) -> Result<Self, Mismatch> {
        let numbers = class_numbers(names, classes)?;
        let mut outputs = numbered(classes);
        for (name, &number) in names.iter().zip(&numbers) {
            outputs[number as usize] = Output::Class(name.clone());
        }
        let outline = machine.map(|class| numbers.get(class as usize).copied().unwrap_or(0));
        Ok(Self::of(&outline, Memory::Finite, outputs))
    }

    fn of_counters(counter: CounterAutomaton, classes: usize) -> Result<Self, Mismatch> {
        let has_known_classes = |state| {
            let mut signs = Signs::all(counter.counters());
            signs.all(|signs| (counter.output(state, signs) as usize) < classes)
        };
        if counter.is_classifier() && !State::all(counter.states()).all(has_known_classes) {
            return Err(Mismatch::CounterOutputs(classes));
        }
        let outputs = if counter.is_classifier() { numbered(classes) } else { verdicts() };
        let unfolded = counter.unfold(OUTLINE_DEPTH as u64, OUTLINE_STATES).machine;
        Ok(Self::of(&unfolded.map(Option::unwrap_or_default), Memory::Counters(counter), outputs))
    }

    fn of(outline: &Moore, memory: Memory, outputs: Vec<Output>) -> Self {
        let outline = outline.minimise();
        let plainest = plainest_symbols(&outline);
        Self {
            outline,
            memory,
            scope: None,
            judges_empty_word: true,
            outputs,
            plainest,
            only: None,
            within: None,
        }
    }

    /// Counts `only` one mistake, and only words `within` a DFA.
    pub(crate) fn limited(
        mut self,
        only: Option<Mistake>,
        within: Option<&Automaton>,
        alphabet: &Alphabet,
    ) -> Result<Self, Mismatch> {
        if only.is_some() && self.outputs != verdicts() {
            return Err(Mismatch::OnlyForClasses);
        }
        self.only = only;
        if let Some(within) = within {
            let (Machine::Dfa(_), Some(dfa)) = (within.machine(), within.finite_over(alphabet))
            else {
                return Err(Mismatch::WithinIsNoDfa);
            };
            let dfa = dfa.machine().map(|class| class == 1);
            let scope = Scope::new(&dfa);
            if scope.shortest().is_none() {
                return Err(Mismatch::NothingWithin { alphabet: alphabet.to_string() });
            }
            let both = self.outline.product(&dfa, |class, is_within| (class, is_within))?;
            self.plainest = plainest_symbols(&both);
            self.within = Some(scope.clone());
            self.scope = Some(scope);
        }
        // Only an exact outline can tell on which words the one mistake can happen.
        if only.is_some() && matches!(self.memory, Memory::Finite) {
            self.scope = Some(Scope::new(&self.required()?.map(|class| class.is_some())));
        }
        Ok(self)
    }

    /// The outline's class for each word that counts.
    pub(crate) fn required(&self) -> Result<Moore<Option<Class>>, Mismatch> {
        let everything = Dfa::constant(self.outline.symbols(), true);
        let required = |class, is_within| (is_within && self.matters(class)).then_some(class);
        Ok(self
            .outline
            .product(self.within.as_ref().map_or(&everything, |within| &within.words), required)?)
    }

    pub(crate) fn symbols(&self) -> usize {
        self.outline.symbols()
    }

    /// Whether a mistake counts on a word that should have class `expected`.
    pub(crate) fn matters(&self, expected: Class) -> bool {
        self.only.is_none_or(|only| only.right_class() == expected)
    }

    pub(crate) fn is_within(&self, word: &[Symbol]) -> bool {
        self.within.as_ref().is_none_or(|within| within.words.accepts(word))
    }

    /// Whether a mistake counts on `word`, which should have class `expected`.
    pub(crate) fn counts(&self, word: &[Symbol], expected: Class) -> bool {
        self.matters(expected) && self.is_within(word)
    }

    /// A word like `word` on which a mistake is likely to count, of at most `max_length` symbols.
    pub(crate) fn steer(&self, word: &[Symbol], max_length: usize) -> Vec<Symbol> {
        steer(self.scope.as_ref(), word, max_length)
    }

    /// The same, but by the pattern alone, whichever mistake counts.
    pub(crate) fn steer_within(&self, word: &[Symbol], max_length: usize) -> Vec<Symbol> {
        steer(self.within.as_ref(), word, max_length)
    }

    /// Whether some word within the pattern, of up to `max_length` symbols, begins with `prefix`.
    pub(crate) fn begins_within(&self, prefix: &[Symbol], max_length: usize) -> bool {
        let missing = self.within.as_ref().map_or(0, |within| within.distance_after(prefix));
        prefix.len().saturating_add(missing) <= max_length
    }

    /// Counts the words of up to `max_length` symbols that may count, up to `most_symbols` in all.
    pub(crate) fn census(&self, max_length: usize, most_symbols: u64) -> Census {
        let everything = Dfa::constant(self.symbols(), true);
        let words = self.scope.as_ref().map_or(&everything, |scope| &scope.words);
        Census::new(words, max_length, most_symbols)
    }

    /// The right class of `word`. For a network it is only the outline's guess.
    pub(crate) fn class(&self, word: &[Symbol]) -> Class {
        match &self.memory {
            Memory::Finite | Memory::Network => self.outline.run(word),
            Memory::Stack(system) => Class::from(system.accepts(word)),
            Memory::Counters(counter) => counter.run(word),
        }
    }

    /// The class of each non-empty prefix of `word`.
    pub(crate) fn prefix_classes(&self, word: &[Symbol]) -> Vec<Class> {
        match &self.memory {
            Memory::Finite | Memory::Network => prefix_outputs(&self.outline, word).collect(),
            Memory::Stack(system) => system.accepts_prefixes(word).map(Class::from).collect(),
            Memory::Counters(counter) => {
                counter.trace(word).map(|configuration| counter.class(&configuration)).collect()
            }
        }
    }

    /// Whether each non-empty prefix of `word` is within the pattern.
    pub(crate) fn prefixes_within(&self, word: &[Symbol]) -> Vec<bool> {
        match &self.within {
            Some(within) => prefix_outputs(&within.words, word).collect(),
            None => vec![true; word.len()],
        }
    }

    /// What `class` is called in a report.
    pub(crate) fn output(&self, class: Class) -> Output {
        let unnamed = || Output::Class(class.to_string());
        self.outputs.get(class as usize).cloned().unwrap_or_else(unnamed)
    }

    /// The first symbol that the specification cannot tell from `symbol`.
    pub(crate) fn plainest(&self, symbol: Symbol) -> Symbol {
        self.plainest[symbol.index()]
    }
}

fn steer(scope: Option<&Scope>, word: &[Symbol], max_length: usize) -> Vec<Symbol> {
    match scope {
        Some(scope) => scope.steer(word, max_length),
        None => word[..word.len().min(max_length)].to_vec(),
    }
}

/// The outputs of a model whose classes nothing names.
fn unnamed(classes: usize) -> Vec<Output> {
    if classes == 2 { verdicts() } else { numbered(classes) }
}

fn verdicts() -> Vec<Output> {
    vec![Output::Verdict(false), Output::Verdict(true)]
}

fn numbered(classes: usize) -> Vec<Output> {
    (0..classes).map(|class| Output::Class(class.to_string())).collect()
}

/// The model's class for each of `names`: its own number if all are numbers of classes, else its
/// rank if there are as many names as classes.
fn class_numbers(names: &[String], classes: usize) -> Result<Vec<Class>, Mismatch> {
    if names.iter().any(String::is_empty) {
        return Err(Mismatch::IncompleteMoore);
    }
    let number =
        |name: &String| name.parse().ok().filter(|&class: &Class| (class as usize) < classes);
    match names.iter().map(number).collect() {
        Some(numbers) => Ok(numbers),
        None if names.len() == classes => Ok((0..classes as Class).collect()),
        None => Err(Mismatch::MooreOutputs { classes, outputs: names.to_vec() }),
    }
}

fn prefix_outputs<O: Label>(machine: &Moore<O>, word: &[Symbol]) -> impl Iterator<Item = O> {
    word.iter().scan(State::START, |state, &symbol| {
        *state = machine.next(*state, symbol);
        Some(machine.output(*state))
    })
}

/// For each symbol, the first that leads to the same state from every state.
fn plainest_symbols<O: Label>(machine: &Moore<O>) -> Vec<Symbol> {
    let mut first_with_targets = FxHashMap::default();
    let plainest = |symbol| {
        let states = State::all(machine.states());
        let targets = Vec::from_iter(states.map(|state| machine.next(state, symbol)));
        *first_with_targets.entry(targets).or_insert(symbol)
    };
    Symbol::all(machine.symbols()).map(plainest).collect()
}
