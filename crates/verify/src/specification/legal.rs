//! The moves that a specification allows after each prefix of a word.
//!
//! A symbol is legal if some accepted word goes on with it, and the end is legal if the prefix is
//! accepted.

use autex_automata::counter::CounterAutomaton;
use autex_automata::spa::Spa;
use autex_automata::{Alphabet, Automaton, Machine, Moore, State, Symbol};

use super::{Memory, Specification};

/// A state of the specification: its number, and that of its procedure or of its counters' signs.
pub(crate) type Place = (u32, u32);

/// Where a prefix leads, and which moves are legal there.
pub(crate) struct Position {
    pub(crate) place: Place,
    /// For each symbol and then the end, whether it is legal, if that is known.
    pub(crate) is_legal: Vec<Option<bool>>,
}

pub(crate) enum LegalMoves<'a> {
    /// With the distance from each state to an accepting one.
    Finite(&'a Moore, Vec<Option<usize>>),
    Stack(&'a Spa),
    /// With the states in which the verdict is settled.
    Counters(&'a CounterAutomaton, Vec<bool>),
}

impl<'a> LegalMoves<'a> {
    /// A network has no states to tell moves apart by.
    pub(crate) fn of(specification: &'a Specification) -> Option<Self> {
        let outline = &specification.outline;
        Some(match &specification.memory {
            Memory::Finite => {
                Self::Finite(outline, outline.distances_to(|state| outline.output(state) == 1))
            }
            Memory::Stack(system) => Self::Stack(system),
            Memory::Counters(counter) => Self::Counters(counter, counter.sinks()),
            Memory::Network => return None,
        })
    }

    /// A position for each prefix of `word`, from the empty one on, for as long as it is known to
    /// begin an accepted word.
    pub(crate) fn along(&self, word: &[Symbol]) -> Vec<Position> {
        match self {
            Self::Finite(machine, distances) => {
                let is_live = |state: &State| distances[state.index()].is_some();
                let mut symbols = word.iter();
                let next = |&state: &State| Some(machine.next(state, *symbols.next()?));
                let position = |state: State| {
                    let symbols = machine.successors(state).iter().map(is_live);
                    let is_legal = symbols.chain([machine.output(state) == 1]).map(Some).collect();
                    Position { place: (state.0, 0), is_legal }
                };
                let states = std::iter::successors(Some(State::START), next);
                states.take_while(is_live).map(position).collect()
            }
            Self::Stack(system) => {
                let moves = system.moves_along(word).unwrap_or_default().into_iter();
                let position = |((procedure, state), is_legal): ((usize, State), Vec<bool>)| {
                    let is_legal = is_legal.into_iter().map(Some).collect();
                    Position { place: (state.0, procedure as u32), is_legal }
                };
                moves.map(position).collect()
            }
            Self::Counters(counter, sinks) => counter_positions(counter, sinks, word),
        }
    }

    /// What to call `place`, to which `prefix` leads. A finite specification's states keep their
    /// numbers in the `given` automaton.
    pub(crate) fn name(
        &self,
        (state, part): Place,
        prefix: &[Symbol],
        given: &Automaton,
        alphabet: &Alphabet,
    ) -> String {
        match self {
            Self::Finite(..) => {
                let names = prefix.iter().map(|&symbol| alphabet.name(symbol));
                let own = given.alphabet().word(names).unwrap_or_default();
                let state = match given.machine() {
                    Machine::Dfa(dfa) => dfa.walk(State::START, &own).0,
                    Machine::Moore(moore) => moore.machine().walk(State::START, &own).0,
                    Machine::Pdfa(pdfa) => pdfa.transitions().walk(State::START, &own).0,
                    _ => state,
                };
                format!("s{state}")
            }
            Self::Stack(system) => {
                let signature = system.signature();
                let procedure = signature.procedures().nth(part as usize);
                match procedure.and_then(|procedure| signature.brackets(procedure)) {
                    Some((call, _)) => format!("s{state} of {}", alphabet.name(call)),
                    None => format!("s{state}"),
                }
            }
            Self::Counters(counter, _) => {
                let signs = counter.trace(prefix).last().unwrap_or(counter.start()).signs();
                let relation = |at| ["<", "=", ">"][(signs.of(at) + 1) as usize];
                let tests =
                    (0..counter.counters()).map(|at| format!(", c{} {} 0", at + 1, relation(at)));
                format!("s{state}{}", String::from_iter(tests))
            }
        }
    }
}

/// Whether counters can still reach an accepting state cannot be decided in general. So a symbol
/// is known to be illegal if it leads into a rejecting sink, and to be legal if `word` goes on with
/// it to be accepted.
fn counter_positions(counter: &CounterAutomaton, sinks: &[bool], word: &[Symbol]) -> Vec<Position> {
    let mut run = vec![counter.start()];
    run.extend(counter.trace(word));
    let accepted = run.iter().rposition(|at| counter.class(at) == 1);
    run.truncate(accepted.map_or(0, |length| length + 1));
    let position = |length: usize| {
        let at = &run[length];
        let is_legal = |symbol| {
            let next = counter.next(at, symbol);
            let is_taken = length + 1 < run.len() && word[length] == symbol;
            match counter.class(&next) == 1 || is_taken {
                true => Some(true),
                false => sinks[next.state.index()].then_some(false),
            }
        };
        let symbols = Symbol::all(counter.symbols()).map(is_legal);
        let is_legal = symbols.chain([Some(counter.class(at) == 1)]).collect();
        Position { place: (at.state.0, at.signs().index() as u32), is_legal }
    };
    (0..run.len()).map(position).collect()
}
