//! Several oracles as one.

use autex_automata::ModelError;
use autex_learners::{Counterexample, Hypothesis, Oracle, Teacher};

/// Several oracles as one, which finds nothing only when each of them has found nothing.
///
/// ```
/// use autex_automata::Dfa;
/// use autex_oracles::{Combined, Testing};
///
/// let oracle: Combined<Dfa> =
///     Combined::in_turns().with(Testing::w_method(2, 0)).with(Testing::pumping(2, 100, 0));
/// ```
#[must_use]
pub struct Combined<'a, H: Hypothesis> {
    oracles: Vec<Box<dyn Oracle<H> + 'a>>,
    takes_turns: bool,
    first: usize,
}

impl<'a, H: Hypothesis> Combined<'a, H> {
    /// Each search begins with the first oracle, so later ones see only what has passed it.
    pub fn in_order() -> Self {
        Self { oracles: Vec::new(), takes_turns: false, first: 0 }
    }

    /// Each search begins after the oracle that last found something, so none can starve another.
    pub fn in_turns() -> Self {
        Self { takes_turns: true, ..Self::in_order() }
    }

    /// Adds `oracle` as the last.
    pub fn with(mut self, oracle: impl Oracle<H> + 'a) -> Self {
        self.oracles.push(Box::new(oracle));
        self
    }
}

impl<H: Hypothesis> Oracle<H> for Combined<'_, H> {
    fn counterexamples(
        &mut self,
        hypothesis: &H,
        teacher: &mut Teacher<'_, H::Output>,
    ) -> Result<Vec<Counterexample<H::Output>>, ModelError> {
        let count = self.oracles.len();
        for at in (self.first..self.first + count).map(|turn| turn % count) {
            let found = self.oracles[at].counterexamples(hypothesis, teacher)?;
            if !found.is_empty() {
                self.first = if self.takes_turns { at + 1 } else { 0 };
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }
}
