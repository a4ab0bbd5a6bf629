//! Equivalence queries as the paper poses them, where ours would do more.

use autex_automata::{BlackBox, Class, ModelError, Moore, Words};
use autex_learners::{Counterexample, Oracle, Teacher};

use crate::jobs::clock;
use crate::jobs::meter::Meter;

type Found = Result<Vec<Counterexample<Class>>, ModelError>;

/// Gives the learner one counterexample for each query, and adds up what the searches cost.
pub(super) struct OneAtATime<'a> {
    pub(super) oracle: &'a mut dyn Oracle<Moore>,
    pub(super) meter: &'a Meter,
    pub(super) seconds: &'a mut f64,
    pub(super) work: &'a mut f64,
}

impl Oracle<Moore> for OneAtATime<'_> {
    fn counterexamples(&mut self, hypothesis: &Moore, teacher: &mut Teacher<'_, Class>) -> Found {
        let before = self.meter.spent();
        let (found, seconds) = clock::timed(|| self.oracle.counterexamples(hypothesis, teacher));
        *self.seconds += seconds;
        *self.work += self.meter.spent() - before;
        Ok(found?.into_iter().take(1).collect())
    }
}

/// Tests whole words, and not their prefixes, until one is a counterexample or the time is spent.
/// The function gives the words of a query's first, second and later batches.
pub(super) struct Endless<F>(pub(super) F);

impl<F: FnMut(usize) -> Result<Words, ModelError>> Oracle<Moore> for Endless<F> {
    fn counterexamples(&mut self, hypothesis: &Moore, teacher: &mut Teacher<'_, Class>) -> Found {
        for batch in 1.. {
            let words = self.0(batch)?;
            let mut answered = words.iter().zip(teacher.answer(&words)?);
            if let Some((word, output)) = answered.find(|&(w, class)| hypothesis.run(w) != class) {
                return Ok(vec![Counterexample { word: word.to_vec(), output }]);
            }
        }
        Ok(Vec::new())
    }
}
