//! A closure with an alphabet and a task.

use autex_automata::{
    Alphabet, BlackBox, Class, Deadline, Meter, ModelError, Symbol, Task, View, WordFunction,
    WordModel, Words,
};

type Function<'f> = Box<dyn FnMut(&[Symbol]) -> f64 + 'f>;

/// A function of words as a [`WordModel`].
pub struct Closure<'f> {
    alphabet: Alphabet,
    task: Task,
    classes: usize,
    function: WordFunction<Function<'f>>,
    meter: Meter,
}

impl<'f> Closure<'f> {
    /// The model of the words that `accepts` does.
    pub fn acceptor(alphabet: Alphabet, mut accepts: impl FnMut(&[Symbol]) -> bool + 'f) -> Self {
        let task = Task::Acceptor;
        Self { task, ..Self::regressor(alphabet, move |word| f64::from(accepts(word))) }
    }

    /// The model that puts each word in one of so many `classes`.
    pub fn classifier(
        alphabet: Alphabet,
        classes: usize,
        mut class: impl FnMut(&[Symbol]) -> Class + 'f,
    ) -> Self {
        let task = Task::Classifier;
        Self { task, classes, ..Self::regressor(alphabet, move |word| f64::from(class(word))) }
    }

    /// The model that gives a number for each word.
    pub fn regressor(alphabet: Alphabet, value: impl FnMut(&[Symbol]) -> f64 + 'f) -> Self {
        let function = WordFunction::<Function<'f>>::new(Box::new(value));
        Self { alphabet, task: Task::Regressor, classes: 2, function, meter: Meter::default() }
    }
}

impl WordModel for Closure<'_> {
    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    fn task(&self) -> Task {
        self.task
    }

    fn steps(&self) -> u64 {
        self.function.steps()
    }

    fn classes(&self) -> usize {
        self.classes
    }

    fn meter(&self) -> Option<Meter> {
        Some(self.meter.clone())
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.function.set_deadline(deadline);
    }

    fn classifier(&mut self) -> Result<View<'_, Class>, ModelError> {
        if self.task == Task::Regressor {
            return Err(ModelError::WrongTask("a regressor gives no classes".into()));
        }
        Ok(Box::new(Reading { closure: self, read: |value| value as Class }))
    }

    fn regressor(&mut self) -> Result<View<'_, f64>, ModelError> {
        Ok(Box::new(Reading { closure: self, read: |value| value }))
    }
}

struct Reading<'c, 'f, O> {
    closure: &'c mut Closure<'f>,
    read: fn(f64) -> O,
}

impl<O> BlackBox for Reading<'_, '_, O> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        self.closure.meter.charge(words.len())?;
        Ok(self.closure.function.answer(words)?.into_iter().map(self.read).collect())
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.closure.set_deadline(deadline);
    }
}
