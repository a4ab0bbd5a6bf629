//! What a raw model's outputs mean: a class, or a number.

use autex_automata::{BlackBox, Class, Deadline, ModelError, Symbol, WhiteBox, Words};

use crate::RawModel;

type Reading<'m, O> = Box<dyn Fn(&[f32]) -> Result<O, ModelError> + 'm>;

/// A raw model as a [`BlackBox`], and as a [`WhiteBox`] if it can be stepped. See [`Classifier`]
/// and [`Regressor`].
pub struct View<'m, O> {
    model: Box<dyn RawModel + 'm>,
    start: Option<Vec<f32>>,
    read: Reading<'m, O>,
}

/// A model that puts words in classes. An acceptor's class 1 accepts.
pub type Classifier<'m> = View<'m, Class>;

/// A model that gives a number for each word.
pub type Regressor<'m> = View<'m, f64>;

impl<'m> Classifier<'m> {
    /// With one output, the class is 1 above zero and otherwise 0. With more, it is the position
    /// of the first largest.
    pub fn new(model: &'m mut dyn RawModel) -> Self {
        Self::above(model, 0.0)
    }

    /// As [`new`](Self::new), but a single output must be above `boundary`: 0.5 for a probability.
    pub fn above(model: &'m mut dyn RawModel, boundary: f32) -> Self {
        Self::reading(model, move |row| {
            let larger = |best: usize, at: usize| if row[at] > row[best] { at } else { best };
            Ok(match row {
                &[output] => Class::from(output > boundary),
                _ => (1..row.len()).fold(0, larger) as Class,
            })
        })
    }

    /// The acceptor of the words in `class`.
    #[must_use]
    pub fn accepting(self, class: Class) -> Self {
        let Self { model, start, read } = self;
        Self { model, start, read: Box::new(move |row| Ok(Class::from(read(row)? == class))) }
    }
}

impl<'m> Regressor<'m> {
    /// The number is the model's only output.
    pub fn new(model: &'m mut dyn RawModel) -> Self {
        Self::reading(model, |row| match row {
            &[output] => Ok(f64::from(output)),
            _ => Err(ModelError::WrongTask(format!(
                "a regressor has one output, but the model has {}; choose another task",
                row.len()
            ))),
        })
    }
}

impl<'m, O> View<'m, O> {
    /// The view that makes an output of each row by `read`.
    pub fn reading(
        mut model: impl RawModel + 'm,
        read: impl Fn(&[f32]) -> Result<O, ModelError> + 'm,
    ) -> Self {
        let start = model.stepper().map(|stepper| stepper.start().to_vec());
        Self { model: Box::new(model), start, read: Box::new(read) }
    }

    /// How many symbols the model has read so far: [`RawModel::steps`].
    pub fn steps(&self) -> u64 {
        self.model.steps()
    }

    fn read_all(&self, rows: &[f32]) -> Result<Vec<O>, ModelError> {
        let rows = rows.chunks_exact(self.model.width().max(1));
        let mut outputs = Vec::with_capacity(rows.len());
        for row in rows {
            outputs.push((self.read)(row)?);
        }
        Ok(outputs)
    }
}

impl<O> BlackBox for View<'_, O> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        let rows = self.model.run(words)?;
        self.read_all(&rows)
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        let rows = self.model.run_prefixes(words)?;
        self.read_all(&rows)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.model.set_deadline(deadline);
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = O>> {
        if self.start.is_some() { Some(self) } else { None }
    }
}

impl<O> WhiteBox for View<'_, O> {
    fn start(&self) -> &[f32] {
        self.start.as_deref().unwrap_or_default()
    }

    fn is_opaque(&self) -> bool {
        self.model.keeps_prefixes()
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        self.model.stepper().ok_or(ModelError::BlackBox)?.step(states, symbols)
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<O>, ModelError> {
        let rows = self.model.stepper().ok_or(ModelError::BlackBox)?.outputs(states)?;
        self.read_all(&rows)
    }
}
