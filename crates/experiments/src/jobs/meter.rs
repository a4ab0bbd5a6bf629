//! Work, as the seconds that it would have taken a paper's authors.

use std::cell::Cell;

use autex_automata::{BlackBox, Deadline, ModelError, Symbol, WhiteBox, Words};

/// In seconds. `docs/experiments.md` derives each from the paper.
#[derive(Clone, Copy)]
pub(super) struct Prices {
    /// A word that was not asked before, and each symbol in it.
    pub(super) word: f64,
    pub(super) symbol: f64,
    /// One step from one state.
    pub(super) step: f64,
}

pub(super) struct Meter {
    prices: Prices,
    spent: Cell<f64>,
    most: Cell<f64>,
}

impl Meter {
    pub(super) fn new(prices: Prices) -> Self {
        Self { prices, spent: Cell::new(0.0), most: Cell::new(0.0) }
    }

    /// Sets the limit on all work, that so far included.
    pub(super) fn allow(&self, seconds: f64) {
        self.most.set(seconds);
    }

    pub(super) fn spent(&self) -> f64 {
        self.spent.get()
    }

    /// Refuses what would pass the limit, and counts none of that: a later stage may ask it again.
    pub(super) fn spend(&self, seconds: f64) -> Result<(), ModelError> {
        if self.spent() + seconds > self.most.get() {
            return Err(ModelError::TimeLimit);
        }
        self.spent.set(self.spent() + seconds);
        Ok(())
    }

    pub(super) fn spend_steps(&self, steps: usize) -> Result<(), ModelError> {
        self.spend(self.prices.step * steps as f64)
    }

    fn spend_words(&self, words: &Words) -> Result<(), ModelError> {
        let Prices { word, symbol, .. } = self.prices;
        self.spend(word * words.len() as f64 + symbol * words.symbols().len() as f64)
    }
}

/// A network whose every use is paid for.
pub(super) struct Metered<'a, O> {
    pub(super) network: &'a mut dyn WhiteBox<Output = O>,
    pub(super) meter: &'a Meter,
}

impl<O> BlackBox for Metered<'_, O> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        self.meter.spend_words(words)?;
        self.network.answer(words)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.network.set_deadline(deadline);
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = O>> {
        Some(self)
    }
}

impl<O> WhiteBox for Metered<'_, O> {
    fn start(&self) -> &[f32] {
        self.network.start()
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        self.meter.spend_steps(symbols.len())?;
        self.network.step(states, symbols)
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<O>, ModelError> {
        self.network.outputs(states)
    }
}
