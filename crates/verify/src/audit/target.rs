//! A specification in the terms of the model that it judges.

use autex_automata::counter::{CounterAutomaton, Signs};
use autex_automata::spa::Spa;
use autex_automata::{Alphabet, Automaton, Class, Dfa, Machine, Moore, Output, State, Symbol};
use rustc_hash::FxHashMap;

use super::AuditError;
use super::scope::{Mistake, Scope};

const OUTLINE_DEPTH: usize = 48;
const OUTLINE_STATES: usize = 500;

pub(crate) struct Target {
    /// The minimal machine of the specification, over the model's symbols and classes. For a
    /// system of procedures or counters it is right only to some depth, and just guides the search.
    pub(super) outline: Moore,
    pub(super) system: Option<Spa>,
    pub(super) counter: Option<CounterAutomaton>,
    /// What each of the model's classes is called in a report.
    outputs: Vec<Output>,
    /// For each symbol, the first that the specification cannot tell from it.
    plainest: Vec<Symbol>,
    only: Option<Mistake>,
    within: Option<Dfa>,
    /// Where to look, if not everywhere.
    pub(super) scope: Option<Scope>,
}

impl Target {
    pub(crate) fn new(
        specification: &Automaton,
        alphabet: &Alphabet,
        classes: usize,
    ) -> Result<Self, AuditError> {
        let own = specification.alphabet();
        if let Some(symbol) = own.names().iter().find(|name| alphabet.symbol(name).is_none()) {
            return Err(mismatch(format!(
                "the specification reads {symbol:?}, but the network's alphabet is {alphabet}; \
                 name its symbols with `alphabet`"
            )));
        }
        let mut outputs = vec![Output::Verdict(false), Output::Verdict(true)];
        let mut counter = None;
        let (outline, system) = match (specification.machine(), specification.finite_over(alphabet))
        {
            (Machine::Moore(_), Some(moore)) => {
                let names = moore.classes();
                let numbers = class_numbers(names, classes)?;
                outputs = (0..classes).map(|class| Output::Class(class.to_string())).collect();
                for (name, &number) in names.iter().zip(&numbers) {
                    outputs[number as usize] = Output::Class(name.clone());
                }
                (moore.machine().map(|class| numbers[class as usize]), None)
            }
            (_, Some(dfa)) => (dfa.machine().clone(), None),
            (Machine::Spa(_), _) => {
                let system = specification.spa_over(alphabet).map_err(mismatch)?;
                let unfolded = system.unfold(OUTLINE_DEPTH, OUTLINE_STATES).map_err(mismatch)?;
                (unfolded.map(Class::from), Some(system))
            }
            (Machine::Counter(_), _) => {
                let counter =
                    counter.insert(specification.counter_over(alphabet).map_err(mismatch)?);
                if counter.is_classifier() {
                    check_classes(counter, classes)?;
                    outputs = (0..classes).map(|class| Output::Class(class.to_string())).collect();
                }
                let unfolded = counter.unfold(OUTLINE_DEPTH as u64, OUTLINE_STATES).machine;
                (unfolded.map(Option::unwrap_or_default), None)
            }
            _ => return Err(mismatch("a specification gives verdicts or classes, not weights")),
        };
        if outputs.len() != classes {
            return Err(mismatch(format!(
                "the network has {classes} classes, but the specification only accepts or \
                 rejects; give a Moore machine, or the accepting class"
            )));
        }
        Ok(Self { system, counter, ..Self::of(outline.minimise(), outputs) })
    }

    /// A stand-in where there is no specification. It names classes, and its own mean nothing.
    pub(super) fn unspecified(symbols: usize, classes: usize) -> Self {
        let outputs = match classes {
            2 => vec![Output::Verdict(false), Output::Verdict(true)],
            _ => Vec::new(),
        };
        Self::of(Moore::constant(symbols, 0), outputs)
    }

    fn of(outline: Moore, outputs: Vec<Output>) -> Self {
        let (system, counter, only, within, scope) = Default::default();
        Self {
            plainest: plainest(&outline),
            outline,
            system,
            counter,
            outputs,
            only,
            within,
            scope,
        }
    }

    /// Counts `only` one mistake, and only words `within` a DFA.
    pub(crate) fn limited(
        mut self,
        only: Option<Mistake>,
        within: Option<&Automaton>,
        alphabet: &Alphabet,
    ) -> Result<Self, AuditError> {
        if only.is_some() && !matches!(self.outputs.first(), Some(Output::Verdict(_))) {
            return Err(mismatch(
                "only an acceptor has false accepts and false rejects; give the accepting class, \
                 and a DFA or a regular expression",
            ));
        }
        if let Some(within) = within {
            let is_dfa = matches!(within.machine(), Machine::Dfa(_));
            let dfa = within.finite_over(alphabet).filter(|_| is_dfa);
            let dfa = dfa.ok_or_else(|| mismatch("the words that count must be those of a DFA"))?;
            let dfa = dfa.machine().map(|class| class == 1);
            if Scope::new(&dfa).is_empty() {
                return Err(mismatch(format!(
                    "no word over the network's alphabet, which is {alphabet}, lies within the \
                     pattern, but for the empty one"
                )));
            }
            let both = self.outline.product(&dfa, |class, is_within| (class, is_within));
            self.plainest = plainest(&both.map_err(mismatch)?);
            self.within = Some(dfa);
        }
        self.only = only;
        self.scope = match (&self.system, &self.counter, only) {
            (None, None, Some(_)) => {
                Some(Scope::new(&self.required()?.map(|class| class.is_some())))
            }
            _ => self.within.as_ref().map(Scope::new),
        };
        Ok(self)
    }

    /// The outline's class for each word that counts.
    pub(crate) fn required(&self) -> Result<Moore<Option<Class>>, AuditError> {
        let everything = Dfa::constant(self.outline.symbols(), true);
        let required = |class, is_within| (is_within && self.matters(class)).then_some(class);
        self.outline
            .product(self.within.as_ref().unwrap_or(&everything), required)
            .map_err(mismatch)
    }

    /// Whether a mistake counts on a word that should have class `spec`.
    pub(super) fn matters(&self, spec: Class) -> bool {
        self.only.is_none_or(|only| only.right_class() == spec)
    }

    pub(super) fn is_within(&self, word: &[Symbol]) -> bool {
        self.within.as_ref().is_none_or(|within| within.accepts(word))
    }

    pub(super) fn counts(&self, word: &[Symbol], spec: Class) -> bool {
        self.matters(spec) && self.is_within(word)
    }

    pub(super) fn class(&self, word: &[Symbol]) -> Class {
        match (&self.system, &self.counter) {
            (Some(system), _) => Class::from(system.accepts(word)),
            (_, Some(counter)) => counter.run(word),
            _ => self.outline.run(word),
        }
    }

    /// The class of each non-empty prefix of `word`, where that prefix counts.
    pub(super) fn required_of_prefixes(&self, word: &[Symbol]) -> Vec<Option<Class>> {
        let mut state = State::START;
        let required = |(class, &symbol)| {
            let is_within = self.within.as_ref().is_none_or(|within| {
                state = within.next(state, symbol);
                within.output(state)
            });
            (is_within && self.matters(class)).then_some(class)
        };
        self.prefix_classes(word).into_iter().zip(word).map(required).collect()
    }

    /// The class of each non-empty prefix of `word`.
    pub(super) fn prefix_classes(&self, word: &[Symbol]) -> Vec<Class> {
        let step = |state: &mut State, &symbol| {
            *state = self.outline.next(*state, symbol);
            Some(self.outline.output(*state))
        };
        match (&self.system, &self.counter) {
            (Some(system), _) => system.accepts_prefixes(word).map(Class::from).collect(),
            (_, Some(counter)) => counter.trace(word).map(|at| counter.class(&at)).collect(),
            _ => word.iter().scan(State::START, step).collect(),
        }
    }

    pub(super) fn output(&self, class: Class) -> Output {
        let unnamed = || Output::Class(class.to_string());
        self.outputs.get(class as usize).cloned().unwrap_or_else(unnamed)
    }

    pub(super) fn plainest(&self, symbol: Symbol) -> Symbol {
        self.plainest[symbol.index()]
    }
}

/// The model's class for each of `names`: its own number if all are numbers of classes, else its
/// rank if there are as many names as classes.
fn class_numbers(names: &[String], classes: usize) -> Result<Vec<Class>, AuditError> {
    if names.iter().any(String::is_empty) {
        return Err(mismatch("the Moore machine lacks an edge or an output; complete it"));
    }
    let number = |name: &String| name.parse().ok().filter(|&n: &Class| (n as usize) < classes);
    let by_rank = || (names.len() == classes).then(|| (0..classes as Class).collect());
    names.iter().map(number).collect::<Option<_>>().or_else(by_rank).ok_or_else(|| {
        mismatch(format!(
            "the network has {classes} classes, but the Moore machine's outputs are {}; number \
             them as the network does, from 0",
            names.join(", ")
        ))
    })
}

fn check_classes(counter: &CounterAutomaton, classes: usize) -> Result<(), AuditError> {
    let is_known = |state| {
        Signs::all(counter.counters()).all(|it| (counter.output(state, it) as usize) < classes)
    };
    if State::all(counter.states()).all(is_known) {
        return Ok(());
    }
    Err(mismatch(format!(
        "the counter automaton lacks one of the network's symbols, or has a class beyond its {classes}; \
         complete it, and number the classes as the network does, from 0"
    )))
}

fn mismatch(cause: impl ToString) -> AuditError {
    AuditError::Mismatch(cause.to_string())
}

fn plainest<O: autex_automata::Label>(machine: &Moore<O>) -> Vec<Symbol> {
    let mut first = FxHashMap::default();
    let column = |symbol| -> Vec<State> {
        State::all(machine.states()).map(|state| machine.next(state, symbol)).collect()
    };
    Symbol::all(machine.symbols()).map(|a| *first.entry(column(a)).or_insert(a)).collect()
}
