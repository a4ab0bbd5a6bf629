//! A model under a deadline, with its queries counted.

use autex_automata::{BlackBox, Deadline, Label, ModelError, Moore, WhiteBox, Word, Words};

/// A word on which a hypothesis is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample<O> {
    /// The word.
    pub word: Word,
    /// What the model gives for it.
    pub output: O,
}

/// The model as learners and oracles meet it: it counts their queries, checks that each gets one
/// answer, and refuses them once the deadline has passed.
///
/// ```
/// use autex_learners::{BlackBox, Deadline, Symbol, Teacher};
///
/// let mut model = |word: &[Symbol]| word.is_empty();
/// let mut teacher = Teacher::new(&mut model, Deadline::default());
/// teacher.answer_one(&[Symbol(0), Symbol(1)])?;
/// assert_eq!((teacher.queries(), teacher.symbols()), (1, 2));
/// # Ok::<(), autex_learners::ModelError>(())
/// ```
pub struct Teacher<'m, O> {
    model: &'m mut dyn BlackBox<Output = O>,
    deadline: Deadline,
    queries: u64,
    symbols: u64,
}

impl<'m, O> Teacher<'m, O> {
    /// Puts `model` under `deadline`.
    pub fn new(model: &'m mut dyn BlackBox<Output = O>, deadline: Deadline) -> Self {
        model.set_deadline(&deadline);
        Self { model, deadline, queries: 0, symbols: 0 }
    }

    /// The deadline, for work that runs long between queries.
    pub fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    /// How many words were asked about, repeats included.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// The total length of the words that were sent.
    pub fn symbols(&self) -> u64 {
        self.symbols
    }

    fn count(
        &mut self,
        words: &Words,
        asked: usize,
        answers: Vec<O>,
    ) -> Result<Vec<O>, ModelError> {
        self.queries += asked as u64;
        self.symbols += words.symbols().len() as u64;
        ModelError::check_answers(answers.len(), asked).map(|()| answers)
    }
}

impl<O: Label> Teacher<'_, O> {
    /// Those of `words` on which `hypothesis` is wrong, shortest first.
    pub fn disagreements(
        &mut self,
        hypothesis: &Moore<O>,
        words: &Words,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        ModelError::check_symbols(words.symbols(), hypothesis.symbols())?;
        let answered = words.iter().zip(self.answer(words)?);
        let wrong = answered.filter(|(word, output)| hypothesis.run(word) != *output);
        let mut found: Vec<_> =
            wrong.map(|(word, output)| Counterexample { word: word.to_vec(), output }).collect();
        found.sort_by_key(|counterexample| counterexample.word.len());
        Ok(found)
    }
}

impl<O> BlackBox for Teacher<'_, O> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        self.deadline.check()?;
        let answers = self.model.answer(words)?;
        self.count(words, words.len(), answers)
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        self.deadline.check()?;
        let answers = self.model.answer_prefixes(words)?;
        self.count(words, words.symbols().len(), answers)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
        self.model.set_deadline(deadline);
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = O>> {
        self.model.white_box()
    }
}
