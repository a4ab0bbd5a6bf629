//! A white box for tests, and a search with one proposer.

use autex_automata::{
    Alphabet, BlackBox, Class, ModelError, Moore, State, Symbol, Task, View, WhiteBox, WordModel,
    Words,
};

use crate::driver::one_turn;
use crate::finite::state::Finite;
use crate::job::Job;
use crate::journal::Observer;
use crate::kind::{GivenWords, Proposer};
use crate::{ExtractOptions, Kind};

/// The choice after a proposer alone has had its turn, in an epoch of `size` symbols.
pub(super) fn alone<P: Proposer<Finite>>(
    make: impl FnOnce(&Job<'_>) -> P,
    model: &mut dyn WordModel,
    options: &ExtractOptions,
    size: usize,
) -> Moore {
    let given = GivenWords::default();
    let mut job = Job::new(model, options, &given, Observer::new(Box::new(|_| {})));
    let kind = Finite::new(Kind::Dfa, &mut job).expect("the model answers");
    one_turn(kind, &mut make(&job), size, &mut job).result().clone()
}

/// A machine whose hidden state is its own, one-hot.
#[derive(Clone)]
pub(crate) struct OneHot {
    pub(super) machine: Moore,
    alphabet: Alphabet,
    start: Vec<f32>,
}

impl OneHot {
    pub(crate) fn new(machine: Moore) -> Self {
        let alphabet = Alphabet::numbered(machine.symbols()).expect("it has few symbols");
        let start = (0..machine.states()).map(|unit| f32::from(unit == 0)).collect();
        Self { machine, alphabet, start }
    }
}

fn lit(state: &[f32]) -> State {
    State::new(state.iter().position(|&unit| unit == 1.0).unwrap_or(0))
}

impl BlackBox for OneHot {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        Ok(words.iter().map(|word| self.machine.run(word)).collect())
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = Class>> {
        Some(self)
    }
}

impl WhiteBox for OneHot {
    fn start(&self) -> &[f32] {
        &self.start
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        for (state, &symbol) in states.chunks_mut(self.start.len()).zip(symbols) {
            let next = self.machine.next(lit(state), symbol);
            state.fill(0.0);
            state[next.index()] = 1.0;
        }
        Ok(())
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<Class>, ModelError> {
        Ok(states.chunks(self.start.len()).map(|state| self.machine.output(lit(state))).collect())
    }
}

impl WordModel for OneHot {
    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    fn task(&self) -> Task {
        Task::Acceptor
    }

    fn steps(&self) -> u64 {
        0
    }

    fn has_states(&self) -> bool {
        true
    }

    fn classifier(&mut self) -> Result<View<'_, Class>, ModelError> {
        Ok(Box::new(self.clone()))
    }
}
