//! Batches that a model answers in a moment, however slow it is.

use std::time::{Duration, Instant};

use autex_automata::{Deadline, ModelError, Symbol, Words};

/// How long a batch may take, and so how much work a deadline can lose.
const BATCH_TIME: Duration = Duration::from_millis(40);
const LARGEST_BATCH: usize = 1 << 18;

/// Cuts a list of words into batches whose size follows the model's speed. No answer depends on its
/// batch, so no result depends on the clock.
///
/// ```
/// use autex_words::automata::Deadline;
/// use autex_words::{Pace, Symbol};
///
/// let (words, mut asked) = (vec![[Symbol(0)]; 100], 0);
/// Pace::default().in_batches(&words, &Deadline::default(), |batch| {
///     asked += batch.len();
///     Ok(())
/// })?;
/// assert_eq!(asked, 100);
/// # Ok::<(), autex_words::automata::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pace {
    /// The words and symbols in the next batch.
    size: usize,
}

impl Default for Pace {
    fn default() -> Self {
        Self { size: 16 }
    }
}

impl Pace {
    /// Gives `words` to `ask` in order, batch by batch.
    ///
    /// # Errors
    /// The first of `ask`, or of `deadline` between two batches.
    pub fn in_batches<W: AsRef<[Symbol]>>(
        &mut self,
        words: impl IntoIterator<Item = W>,
        deadline: &Deadline,
        mut ask: impl FnMut(&Words) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        let mut words = words.into_iter().peekable();
        let mut batch = Words::new();
        while words.peek().is_some() {
            deadline.check()?;
            batch.clear();
            let size = |batch: &Words| batch.len() + batch.symbols().len();
            while let Some(word) = words.next_if(|_| size(&batch) < self.size) {
                batch.push(word.as_ref());
            }
            let began = Instant::now();
            ask(&batch)?;
            let speed_up = BATCH_TIME.div_duration_f64(began.elapsed()).min(8.0);
            let fitting = (size(&batch) as f64 * speed_up) as usize;
            let next = if speed_up < 0.5 { fitting } else { fitting.max(self.size) };
            self.size = next.clamp(Self::default().size, LARGEST_BATCH);
        }
        Ok(())
    }
}
