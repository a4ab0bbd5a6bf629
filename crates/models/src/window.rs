//! Lets a search overstep the length limit of a model, such as a transformer's positions.
//!
//! A learner joins prefixes to suffixes, and cannot promise a length. While it works, the model reads
//! the end of a word that is too long. No such word is measured or reported.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use autex_automata::{Deadline, ModelError, Words};
use autex_neural::RawModel;

/// The switch of a model's window.
#[derive(Clone, Default)]
pub(crate) struct Sliding(Arc<AtomicBool>);

impl Sliding {
    pub(crate) fn set(&self, slides: bool) {
        self.0.store(slides, Ordering::Relaxed);
    }

    /// `inner`, behind a window if it has a limit.
    pub(crate) fn around(&self, inner: Box<dyn RawModel + Send>) -> Box<dyn RawModel + Send> {
        match inner.longest_word() {
            Some(length) => Box::new(Window { inner, length, sliding: self.clone() }),
            None => inner,
        }
    }
}

struct Window {
    inner: Box<dyn RawModel + Send>,
    length: usize,
    sliding: Sliding,
}

impl RawModel for Window {
    fn symbols(&self) -> usize {
        self.inner.symbols()
    }

    fn width(&self) -> usize {
        self.inner.width()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        if !self.sliding.0.load(Ordering::Relaxed) {
            return self.inner.run(words);
        }
        let ends = words.iter().map(|word| &word[word.len().saturating_sub(self.length)..]);
        self.inner.run(&ends.collect())
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.inner.set_deadline(deadline);
    }

    fn steps(&self) -> u64 {
        self.inner.steps()
    }

    fn longest_word(&self) -> Option<usize> {
        Some(self.length)
    }
}
