//! Batches that a model answers in a moment, however slow it is.

use std::time::{Duration, Instant};

use autex_automata::{Deadline, ModelError, Symbol, Words};

/// How long a batch may take, and so how much work a deadline can lose.
const BATCH_TIME: Duration = Duration::from_millis(40);
const SMALLEST_BATCH: usize = 16;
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
        Self::starting_at(SMALLEST_BATCH)
    }
}

impl Pace {
    /// The pace whose first batch has about `size` words and symbols.
    pub fn starting_at(size: usize) -> Self {
        Self { size: size.clamp(SMALLEST_BATCH, LARGEST_BATCH) }
    }

    /// Gives `words` to `ask` in order, batch by batch. A batch that is refused for the budget is
    /// tried in halves, so that as many words are answered as fit.
    ///
    /// # Errors
    /// The first of `ask`, or of `deadline` between two batches.
    pub fn in_batches<W: AsRef<[Symbol]>>(
        &mut self,
        words: impl IntoIterator<Item = W>,
        deadline: &Deadline,
        mut ask: impl FnMut(&Words) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        let start = Instant::now();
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
            ask_what_fits(&batch, &mut ask)?;

            // Batches may take longer as the list goes on. A model whose every call is slow, as
            // over a network, would otherwise get one word at a time.
            let room = deadline.remaining().map_or(Duration::MAX, |left| left / 8);
            let time = (start.elapsed() / 2).min(room).max(BATCH_TIME);
            let speed_up = time.div_duration_f64(began.elapsed()).min(8.0);
            let fitting = (size(&batch) as f64 * speed_up) as usize;
            *self =
                Self::starting_at(if speed_up < 0.5 { fitting } else { fitting.max(self.size) });
        }
        Ok(())
    }
}

fn ask_what_fits(
    batch: &Words,
    ask: &mut impl FnMut(&Words) -> Result<(), ModelError>,
) -> Result<(), ModelError> {
    match ask(batch) {
        Err(ModelError::Budget) if batch.len() > 1 => {
            ask_what_fits(&batch.iter().take(batch.len() / 2).collect(), ask)?;
            ask_what_fits(&batch.iter().skip(batch.len() / 2).collect(), ask)
        }
        result => result,
    }
}
