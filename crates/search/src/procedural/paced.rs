//! A model whose time is shared out among the phases of an extraction.

use std::time::{Duration, Instant};

use autex_automata::{BlackBox, Class, Deadline, ModelError, Words};
use autex_learners::Stop;

/// How long a batch may take, and so by how much a phase can overrun.
const BATCH_TIME: Duration = Duration::from_millis(40);
const FIRST_BATCH: usize = 256;
const LARGEST_BATCH: usize = 1 << 20;

/// An acceptor that ends a phase between two batches. The model itself knows only the final
/// deadline, since a child process that is cut off within a batch cannot be asked again.
pub(super) struct Paced<'m> {
    model: &'m mut dyn BlackBox<Output = Class>,
    /// The longest word that the model can read.
    pub(super) longest: usize,
    end: Deadline,
    phase_end: Deadline,
    /// How many symbols are sent at once. No answer depends on it.
    batch: usize,
    /// What cut a phase short, if anything did.
    cut: Option<Stop>,
}

impl<'m> Paced<'m> {
    pub(super) fn new(
        model: &'m mut dyn BlackBox<Output = Class>,
        longest: usize,
        end: &Deadline,
    ) -> Self {
        model.set_deadline(end);
        let (end, phase_end) = (end.clone(), end.clone());
        Self { model, longest, end, phase_end, batch: FIRST_BATCH, cut: None }
    }

    /// Gives `work` a `share` of the time that is left. It keeps its results outside itself, so
    /// that the next phase can go on from them however it ends.
    pub(super) fn phase<E: Into<Stop>>(
        &mut self,
        share: f64,
        work: impl FnOnce(&mut Self) -> Result<(), E>,
    ) {
        if matches!(self.cut, Some(Stop::Failed(_))) {
            return;
        }
        self.phase_end = self.end.share(share);
        let begun = self.phase_end.check().map_err(Stop::from);
        if let Err(stop) = begun.and_then(|()| work(self).map_err(E::into))
            && self.cut != Some(Stop::Interrupted)
        {
            self.cut = Some(stop);
        }
    }

    /// Goes on from earlier phases, which were `cut` short or not.
    pub(super) fn after(self, cut: Option<Stop>) -> Self {
        Self { cut, ..self }
    }

    /// When the present phase ends.
    pub(super) fn deadline(&self) -> Deadline {
        self.phase_end.clone()
    }

    pub(super) fn cut(&self) -> Option<Stop> {
        self.cut.clone()
    }
}

impl BlackBox for Paced<'_> {
    type Output = bool;

    fn answer(&mut self, words: &Words) -> Result<Vec<bool>, ModelError> {
        let (mut answers, mut batch) = (Vec::with_capacity(words.len()), Words::new());
        self.phase_end.check()?;
        for word in words.iter() {
            batch.push(word);
            let is_full = batch.len() + batch.symbols().len() >= self.batch;
            if !is_full && answers.len() + batch.len() < words.len() {
                continue;
            }
            self.phase_end.check()?;
            let began = Instant::now();
            let classes = self.model.answer(&batch)?;
            ModelError::check_answers(classes.len(), batch.len())?;
            answers.extend(classes.into_iter().map(|class| class == 1));
            batch.clear();
            if began.elapsed() > 2 * BATCH_TIME {
                self.batch = (self.batch / 2).max(FIRST_BATCH);
            } else if is_full && began.elapsed() < BATCH_TIME / 2 {
                self.batch = (self.batch * 2).min(LARGEST_BATCH);
            }
        }
        Ok(answers)
    }
}
