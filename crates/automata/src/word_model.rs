//! A model as an extraction meets it: with its alphabet, its task, and a view for each question.

use crate::{Alphabet, BlackBox, Class, Deadline, Meter, ModelError, Task, Words};

/// A model that gives one output of type `O` for a word.
pub type View<'m, O> = Box<dyn BlackBox<Output = O> + 'm>;

/// A model over the words of an alphabet. It need only offer the views that its task has.
pub trait WordModel {
    /// The symbols of words.
    fn alphabet(&self) -> &Alphabet;

    /// What the outputs mean.
    fn task(&self) -> Task;

    /// How many symbols it has read so far.
    fn steps(&self) -> u64;

    /// How many classes the [`classifier`](Self::classifier) tells apart.
    fn classes(&self) -> usize {
        2
    }

    /// Whether its views are [white boxes](crate::WhiteBox).
    fn has_states(&self) -> bool {
        false
    }

    /// Whether it answers all prefixes of a word at the price of the word alone.
    fn answers_prefixes(&self) -> bool {
        self.has_states()
    }

    /// The count of the words that reach it, if it keeps one. Only then can they be limited.
    fn meter(&self) -> Option<Meter> {
        None
    }

    /// The length of the longest word that it can read.
    fn length_limit(&self) -> usize {
        usize::MAX
    }

    /// How many weights it has, if that is known. An audit asks less of a larger model.
    fn parameters(&self) -> Option<usize> {
        None
    }

    /// How it is read, for a result to say what it rests on.
    fn reading(&self) -> ModelReading {
        ModelReading::default()
    }

    /// For each word, whether its class wins by enough that another runtime's rounding would not
    /// turn it. A model that computes exactly need not say.
    fn are_clear(&mut self, words: &Words) -> Result<Vec<bool>, ModelError> {
        Ok(vec![true; words.len()])
    }

    /// Tells a model whose batches can be slow when to give one up.
    fn set_deadline(&mut self, _deadline: &Deadline) {}

    /// Gives a language model a threshold if it has none, and returns the new one.
    fn choose_threshold(&mut self) -> Result<Option<f64>, ModelError> {
        Ok(None)
    }

    /// The model as one that puts words in classes. An acceptor accepts with class 1.
    fn classifier(&mut self) -> Result<View<'_, Class>, ModelError> {
        Err(lacks(self.task(), "classes"))
    }

    /// For each word, by how much the score of the best other class beats that of `class`. `None`
    /// if the model has no scores for its classes.
    fn margins(&mut self, _words: &Words, _class: Class) -> Result<Option<Vec<f32>>, ModelError> {
        Ok(None)
    }

    /// The model as one that gives a number for each word.
    fn regressor(&mut self) -> Result<View<'_, f64>, ModelError> {
        Err(lacks(self.task(), "single number for a word"))
    }

    /// The model as one that predicts the next symbol.
    fn predictor(&mut self) -> Result<Box<dyn Predictor + '_>, ModelError> {
        Err(lacks(self.task(), "probabilities for the next symbol"))
    }

    /// The least probability that a language model accepts for the symbol at `position`, where its
    /// probabilities are `next`. It is 0 where symbols are not judged.
    fn least_probability(&self, _position: usize, _next: &[f64]) -> f64 {
        0.0
    }

    /// How many threads it may use. A search of it uses no more.
    fn threads(&self) -> usize {
        1
    }

    /// Copies that answer as it does, each on one thread: one for each thread that it may use, up
    /// to `most`. There are none if it cannot be copied, or would gain nothing by that.
    fn forks(&self, _most: usize) -> Vec<Box<dyn WordModel + Send>> {
        Vec::new()
    }

    /// The forward direction of a bidirectional network, as a white box. The backward direction
    /// stays at its mean over `words`.
    fn forward_half(&self, _words: &Words) -> Option<Box<dyn WordModel>> {
        None
    }
}

/// How a model is read. The default suits one that is its own code, and leaves nothing open.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelReading {
    /// On whose word it is run as it is. This completes "The reading rests on".
    pub basis: String,
    /// How its outputs become a verdict or a class, such as `accepts above 0`.
    pub decision: Option<String>,
    /// The threshold at which it is read, if it has one.
    pub threshold: Option<f64>,
    /// What was left open and not checked, each with the value that was taken.
    pub assumed: Vec<(String, String)>,
    /// Whether nothing named its symbols, so that they are the numbers of its inputs.
    pub is_numbered: bool,
    /// What a language model calls the end of a word, unless it predicts none.
    pub end: Option<String>,
}

impl Default for ModelReading {
    fn default() -> Self {
        Self {
            basis: "the model's own code".into(),
            decision: None,
            threshold: None,
            assumed: Vec::new(),
            is_numbered: false,
            end: Some("<end>".into()),
        }
    }
}

/// A language model.
pub trait Predictor {
    /// For each word, the probability that each symbol comes next, and then that the word ends.
    fn next_probabilities(&mut self, words: &Words) -> Result<Vec<f64>, ModelError>;

    /// As [`next_probabilities`](Self::next_probabilities), for each non-empty prefix of each word.
    fn prefix_probabilities(&mut self, words: &Words) -> Result<Vec<f64>, ModelError>;

    /// The natural logarithm of each word's probability, its end included.
    fn log_probabilities(&mut self, words: &Words) -> Result<Vec<f64>, ModelError>;

    /// Draws `count` words. One that has not ended by `max_length` is cut there.
    fn sample(&mut self, count: usize, max_length: usize, seed: u64) -> Result<Words, ModelError>;
}

fn lacks(task: Task, what: &str) -> ModelError {
    ModelError::WrongTask(format!("this {task} gives no {what}"))
}
