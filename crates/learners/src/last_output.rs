//! A learner of Mealy machines, for the oracles of Moore machines.

use autex_automata::{BlackBox, Label, Mealy, ModelError, Moore};

use crate::{Counterexample, Learner};

/// Shows the hypotheses of a learner of Mealy machines as [Moore machines](Mealy::to_moore), so that
/// every oracle for those can test them.
///
/// ```
/// use autex_learners::{LastOutput, Learning, Mealy, Ttt};
///
/// let mut model = Mealy::random(10, 3, 4, 0)?;
/// let mut learner = LastOutput::new(Ttt::mealy(3));
/// Learning::new().run(&mut learner, &mut model.to_moore(0), &mut model);
/// assert_eq!(learner.mealy().minimise(), model);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct LastOutput<L, O> {
    learner: L,
    /// What the model gives for the empty word, once it was asked.
    first: Option<O>,
    hypothesis: Moore<O>,
}

impl<O: Label, L: Learner<Output = O, Hypothesis = Mealy<O>>> LastOutput<L, O> {
    /// Wraps `learner`.
    pub fn new(learner: L) -> Self {
        Self { hypothesis: learner.hypothesis().to_moore(O::default()), learner, first: None }
    }

    /// The learner's own hypothesis.
    pub fn mealy(&self) -> &Mealy<O> {
        self.learner.hypothesis()
    }
}

impl<O: Label, L: Learner<Output = O, Hypothesis = Mealy<O>>> Learner for LastOutput<L, O> {
    type Output = O;
    type Hypothesis = Moore<O>;

    fn start(&mut self, model: &mut dyn BlackBox<Output = O>) -> Result<(), ModelError> {
        if self.first.is_none() {
            self.learner.start(model)?;
            let first = *self.first.insert(model.answer_one(&[])?);
            self.hypothesis = self.mealy().to_moore(first);
        }
        Ok(())
    }

    fn refine(
        &mut self,
        model: &mut dyn BlackBox<Output = O>,
        counterexample: &Counterexample<O>,
    ) -> Result<bool, ModelError> {
        self.start(model)?;
        let has_grown = self.learner.refine(model, counterexample)?;
        if has_grown {
            self.hypothesis = self.mealy().to_moore(self.first.unwrap_or_default());
        }
        Ok(has_grown)
    }

    fn hypothesis(&self) -> &Moore<O> {
        &self.hypothesis
    }
}
