//! A system as an automaton of infinitely many states.

use super::paths::Paths;
use super::{Procedure, Spa, SpaError, Stack};
use crate::{Dfa, State, Symbol};

type Moves = ((usize, State), Vec<bool>);

impl Spa {
    /// The DFA of the accepted words that nest no deeper than some depth within the start
    /// procedure: the greatest, up to `max_depth`, that takes no more than `max_states` states, or
    /// else 0.
    pub fn unfold(&self, max_depth: usize, max_states: usize) -> Result<Dfa, SpaError> {
        let runner = Runner::new(self)?;
        let mut unfolded = runner.unfold(0, usize::MAX);
        for depth in 1..=max_depth {
            let deeper = runner.unfold(depth, max_states);
            if deeper.states() > max_states {
                break;
            }
            unfolded = deeper;
        }
        Ok(unfolded)
    }

    /// For each prefix of `word` that begins an accepted word, from the empty one on: the position
    /// of its innermost open procedure with that one's state, and whether an accepted word goes on
    /// with each symbol and then with the end. Outside the start procedure, the state is its first.
    pub fn moves_along(&self, word: &[Symbol]) -> Result<Vec<Moves>, SpaError> {
        let runner = Runner::new(self)?;
        let mut symbols = word.iter();
        let next = |run: &Run| Some(runner.next(run, *symbols.next()?));
        let runs = std::iter::successors(Some(runner.start()), next);
        let moves = |run: Run| {
            let symbols = Symbol::all(self.signature.symbols());
            let goes_on = symbols.map(|symbol| runner.next(&run, symbol) != Run::Hopeless);
            let innermost =
                if let Run::Inside(stack) = &run { stack.last().copied() } else { None };
            let (procedure, state) = innermost.unwrap_or((Procedure::START, State::START));
            ((procedure.index(), state), goes_on.chain([runner.accepts(&run)]).collect())
        };
        Ok(runs.take_while(|run| *run != Run::Hopeless).map(moves).collect())
    }
}

/// Where a system is after some prefix.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Run {
    BeforeStart,
    Inside(Stack),
    Accepted,
    Hopeless,
}

/// Steps a system, and gives up each run that cannot be completed.
pub(crate) struct Runner<'a> {
    system: &'a Spa,
    completions: Vec<Paths>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(system: &'a Spa) -> Result<Self, SpaError> {
        Ok(Self { system, completions: system.completions(&system.sequences()?.costs()) })
    }

    pub(crate) fn start(&self) -> Run {
        match self.system.signature.brackets(Procedure::START) {
            Some(_) => Run::BeforeStart,
            None => self.inside(vec![(Procedure::START, State::START)]),
        }
    }

    pub(crate) fn next(&self, run: &Run, symbol: Symbol) -> Run {
        let (call, closer) = self.system.signature.brackets(Procedure::START).unzip();
        match run {
            Run::BeforeStart if call == Some(symbol) => {
                self.inside(vec![(Procedure::START, State::START)])
            }
            Run::Inside(stack) if closer == Some(symbol) && self.system.may_end(stack) => {
                Run::Accepted
            }
            Run::Inside(stack) => {
                let mut stack = stack.clone();
                if self.system.step(&mut stack, symbol) {
                    self.inside(stack)
                } else {
                    Run::Hopeless
                }
            }
            _ => Run::Hopeless,
        }
    }

    pub(crate) fn accepts(&self, run: &Run) -> bool {
        let is_wrapped = self.system.signature.brackets(Procedure::START).is_none();
        match run {
            Run::Inside(stack) => is_wrapped && self.system.may_end(stack),
            other => *other == Run::Accepted,
        }
    }

    /// The DFA of the runs to `depth`. It is cut short once it has more than `max_states` states.
    fn unfold(&self, depth: usize, max_states: usize) -> Dfa {
        let symbols = self.system.signature.symbols();
        let mut steps_left = max_states.saturating_add(1).saturating_mul(symbols);
        let next = |run: &Run, symbol| {
            steps_left = steps_left.saturating_sub(1);
            match self.next(run, symbol) {
                Run::Inside(stack) if stack.len() > depth + 1 || steps_left == 0 => Run::Hopeless,
                next => next,
            }
        };
        Dfa::explore(symbols, self.start(), next, |run| self.accepts(run))
    }

    fn inside(&self, stack: Stack) -> Run {
        let can_end = |&(procedure, state): &(Procedure, State)| {
            self.completions[procedure.index()].cost(state).is_some()
        };
        if stack.iter().all(can_end) { Run::Inside(stack) } else { Run::Hopeless }
    }
}
