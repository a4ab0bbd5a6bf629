//! States that the kernels really reach, each with its word. They shape the regions, and every one
//! is tried as a counterexample.

use autex_automata::{BlackBox, Class, ModelError, State, Symbol, WhiteBox, Word};
use autex_models::Model;

use crate::bounds::LARGEST;
use crate::{Claim, confirm};

/// Confirming is slow, so after this many wrong words only ever fewer are put to the test.
const ALWAYS_CONFIRMED: u64 = 8;

/// What ends a search early.
pub(super) enum Halt {
    Refuted(Word, Class),
    Model(ModelError),
}

impl From<ModelError> for Halt {
    fn from(error: ModelError) -> Self {
        Self::Model(error)
    }
}

/// A word: that of sample `parent`, and then `length` symbols of `piece`, repeated as needed.
#[derive(Clone)]
pub(super) struct Origin {
    pub(super) parent: usize,
    pub(super) piece: Word,
    pub(super) length: usize,
}

/// Runs of the network and the claim, side by side.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) hidden: Vec<f32>,
    pub(super) states: Vec<State>,
}

/// Sample 0 is the start.
pub(super) struct Samples<'a> {
    model: &'a mut Model,
    pub(super) claim: &'a Claim,
    pub(super) size: usize,
    all: Batch,
    origins: Vec<Origin>,
    refutes: bool,
    wrong_words: u64,
    /// The shortest word that went wrong, but too narrowly to be confirmed.
    pub(super) doubtful: Option<(Word, Class)>,
    /// The first word that took a number of the state beyond all bounds.
    pub(super) overflow: Option<Word>,
}

impl<'a> Samples<'a> {
    pub(super) fn new(
        model: &'a mut Model,
        claim: &'a Claim,
        refutes: bool,
    ) -> Result<Self, ModelError> {
        let hidden = model.classifier()?.white_box().ok_or(ModelError::BlackBox)?.start().to_vec();
        let (size, all) = (hidden.len(), Batch { hidden, states: vec![State::START] });
        let origins = vec![Origin { parent: 0, piece: Word::new(), length: 0 }];
        let (wrong_words, doubtful, overflow) = (0, None, None);
        Ok(Self { model, claim, size, all, origins, refutes, wrong_words, doubtful, overflow })
    }

    /// The bounds hold for the kernels too, so one wrong class or overflow there rules out a proof.
    pub(super) fn allow_a_proof(&self) -> bool {
        self.doubtful.is_none() && self.overflow.is_none()
    }

    pub(super) fn len(&self) -> usize {
        self.origins.len()
    }

    pub(super) fn hidden(&self, sample: usize) -> &[f32] {
        &self.all.hidden[sample * self.size..][..self.size]
    }

    pub(super) fn state(&self, sample: usize) -> State {
        self.all.states[sample]
    }

    pub(super) fn add(&mut self, state: State, hidden: &[f32], origin: Origin) -> usize {
        self.all.hidden.extend_from_slice(hidden);
        self.all.states.push(state);
        self.origins.push(origin);
        self.len() - 1
    }

    pub(super) fn batch(&self, samples: impl IntoIterator<Item = usize>) -> Batch {
        let mut batch = Batch::default();
        for sample in samples {
            batch.hidden.extend_from_slice(self.hidden(sample));
            batch.states.push(self.state(sample));
        }
        batch
    }

    /// Steps each run by its symbol, and returns whether all classes were right. `origin` gives the
    /// word of a run after the step.
    pub(super) fn step(
        &mut self,
        batch: &mut Batch,
        symbols: &[Symbol],
        origin: impl Fn(usize) -> Origin,
    ) -> Result<bool, Halt> {
        let classes = {
            let mut network = self.model.classifier()?;
            network.step(&mut batch.hidden, symbols)?;
            network.outputs(&batch.hidden)?
        };
        let (machine, mut all_right) = (self.claim.machine(), true);
        for (run, (state, class)) in batch.states.iter_mut().zip(classes).enumerate() {
            *state = machine.next(*state, symbols[run]);
            if machine.output(*state).is_some_and(|claimed| claimed != class) {
                all_right = false;
                self.try_to_refute(class, || origin(run))?;
            }
        }
        if self.refutes && self.overflow.is_none() && !is_bounded(&batch.hidden) {
            let mut runs = batch.hidden.chunks(self.size).zip(&batch.states);
            let run = runs.position(|(it, &state)| self.claim.matters(state) && !is_bounded(it));
            self.overflow = run.map(|run| self.word(&origin(run)));
        }
        Ok(all_right)
    }

    fn try_to_refute(&mut self, class: Class, origin: impl Fn() -> Origin) -> Result<(), Halt> {
        self.wrong_words += 1;
        let count = self.wrong_words;
        let is_due = count.trailing_zeros() + ALWAYS_CONFIRMED.ilog2() > count.ilog2();
        if self.refutes && is_due {
            let word = self.word(&origin());
            if confirm::steady(self.model, &[(&word, class)])? == [true] {
                return Err(Halt::Refuted(word, class));
            }
            if self.doubtful.as_ref().is_none_or(|(known, _)| word.len() < known.len()) {
                self.doubtful = Some((word, class));
            }
        }
        Ok(())
    }

    fn word(&self, last: &Origin) -> Word {
        let parent = |it: &&Origin| (it.parent > 0).then(|| &self.origins[it.parent]);
        let origins = Vec::from_iter(std::iter::successors(Some(last), parent));
        origins
            .iter()
            .rev()
            .flat_map(|it| it.piece.iter().cycle().take(it.length))
            .copied()
            .collect()
    }
}

/// Whether a region could hold these numbers.
pub(super) fn is_bounded(hidden: &[f32]) -> bool {
    hidden.iter().fold(true, |all, value| all & (value.abs() < LARGEST as f32))
}
