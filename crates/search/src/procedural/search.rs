//! Learning on longer and longer tests, and the choice among the hypotheses.

use std::ops::ControlFlow;

use autex_automata::spa::{Signature, Spa};
use autex_automata::{Machine, ModelError, Words};
use autex_learners::spa::SpaLearner;
use autex_learners::{Answers, Cache, LStar, Learner, Learning, Stop, Ttt};
use autex_oracles::procedural::Coverage;
use rand::{Rng, RngExt};
use rand_pcg::Pcg64Mcg;

use super::evidence::is_borne_out;
use super::paced::Paced;
use super::simplify::simplify;
use super::verdicts::Verdicts;
use crate::driver::{Evidence, Proposer, Search};
use crate::front::ParetoFront;
use crate::journal::Journal;
use crate::{ExtractOptions, LearnerKind};

/// The longest test and the oracle's budget in each epoch. A network is right on short words if it
/// is right anywhere, so its grammar is learned before its slips.
const EPOCHS: [(usize, usize); 5] = [(4, 200), (6, 500), (9, 2000), (13, 2000), (usize::MAX, 2000)];
/// A fidelity this near the highest that any system could have leaves little but noise to learn.
const NEARLY_ALL: f64 = 0.03;

pub(super) struct GrammarSearch<'s, 'j, 'm> {
    pub(super) model: &'s mut Paced<'m>,
    pub(super) front: &'s mut ParetoFront<Verdicts>,
    pub(super) journal: &'s mut Journal<'j>,
    pub(super) epoch: usize,
}

impl Search for GrammarSearch<'_, '_, '_> {
    type Metric = Verdicts;

    fn front(&self) -> &ParetoFront<Verdicts> {
        self.front
    }

    /// The oracle draws its own tests.
    fn draw_training(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    fn evidence(&self) -> Evidence {
        Evidence::default()
    }

    fn enlarge(&mut self) -> Result<(), Stop> {
        self.epoch += 1;
        if self.epoch < EPOCHS.len() { Ok(()) } else { Err(Stop::Budget) }
    }
}

/// Frohme and Steffen's learner, until the oracle finds nothing that a system could mend, or the
/// hypotheses grow and get no better.
pub(super) struct ProcedureLearning {
    learner: Box<dyn Learner<Output = bool, Hypothesis = Spa>>,
    hints: Words,
    random_length: usize,
    answers: Answers<bool>,
    rng: Pcg64Mcg,
}

impl ProcedureLearning {
    pub(super) fn new(
        signature: Signature,
        hints: Words,
        options: &ExtractOptions,
        rng: Pcg64Mcg,
    ) -> Self {
        Self {
            learner: match options.learner {
                Some(LearnerKind::LStar) => Box::new(SpaLearner::<LStar<bool>>::new(signature)),
                _ => Box::new(SpaLearner::<Ttt<bool>>::new(signature)),
            },
            hints,
            random_length: options.max_length.min(64),
            answers: Answers::within(options.memory / 8),
            rng,
        }
    }
}

impl Proposer<GrammarSearch<'_, '_, '_>> for ProcedureLearning {
    fn name(&self) -> &'static str {
        "learning the procedures"
    }

    fn propose(&mut self, search: &mut GrammarSearch<'_, '_, '_>) -> Result<Option<Stop>, Stop> {
        let GrammarSearch { model, front, journal, epoch } = search;
        let (max_length, budget) = EPOCHS[*epoch];
        let oracle = Coverage::new(self.rng.random()).budget(budget).hints(self.hints.clone());
        let mut oracle =
            oracle.random_length(self.random_length).max_length(max_length.min(model.longest));
        let ceiling = front.metric().ceiling(self.learner.hypothesis().signature());
        let learning = Learning::<Spa>::new().deadline(model.deadline()).observe(|round| {
            front.offer(round.hypothesis.clone());
            let (word, states) = (round.counterexample, round.hypothesis.states());
            let machine = || Some(Machine::Spa(round.hypothesis.clone()));
            journal.record(word.map(|found| &found.word[..]), states, machine);
            journal.show(states, Some(front.best().score));
            patience(front, round.hypothesis, ceiling)
        });
        let mut cache =
            Cache::resume(*model, std::mem::replace(&mut self.answers, Answers::within(0)));
        let stop = learning.run(self.learner.as_mut(), &mut oracle, &mut cache).stop;
        self.answers = cache.into_answers();
        match stop {
            Stop::Converged => Ok((*epoch + 1 == EPOCHS.len()).then_some(stop)),
            // What is left are accepted words whose brackets do not match. No grammar has those, so
            // they are exceptions, and further rounds would change nothing.
            Stop::Stalled => Ok((*epoch + 1 == EPOCHS.len()).then_some(Stop::Stable)),
            Stop::Stable => Ok(Some(stop)),
            _ => Err(stop),
        }
    }
}

fn patience(front: &ParetoFront<Verdicts>, hypothesis: &Spa, ceiling: f64) -> ControlFlow<()> {
    let (needed, procedures) = (front.choice().states, hypothesis.signature().procedures());
    let is_near = front.tolerance() > 0.0 && front.best().score + NEARLY_ALL >= ceiling;
    let allowed = if is_near { 2 * needed + 12 * procedures.len() } else { 4 * needed + 200 };
    if hypothesis.states() > allowed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// Replaces `system` with the best candidate whose further states the model bears out, and takes the
/// noise out of that.
pub(super) fn settle(
    front: &ParetoFront<Verdicts>,
    model: &mut Paced<'_>,
    system: &mut Spa,
    rng: &mut impl Rng,
) -> Result<(), ModelError> {
    for richer in front.undominated().into_iter().rev().map(|candidate| &candidate.machine) {
        if richer == system || is_borne_out(model, richer, system, rng)? {
            system.clone_from(richer);
            break;
        }
    }
    simplify(model, system, front.metric(), front.best().score - front.tolerance(), rng)
}

#[cfg(test)]
mod tests {
    use autex_automata::{Alphabet, Deadline, Symbol};
    use rand::SeedableRng;

    use super::*;
    use crate::driver::{StopRule, drive};
    use crate::front::Tolerance;

    #[test]
    fn balanced_brackets_are_learned() -> Result<(), Box<dyn std::error::Error>> {
        let alphabet: Alphabet = "()".parse()?;
        let signature = Signature::bracketed(2, &[(Symbol(0), Symbol(1))])?;
        let (target, mut rng) = (Spa::well_matched(signature.clone()), Pcg64Mcg::seed_from_u64(0));
        let mut accepts = |word: &[Symbol]| u32::from(target.accepts(word));
        let mut model = Paced::new(&mut accepts, usize::MAX, &Deadline::default());
        let mut validation = Verdicts::default();
        validation.draw(&mut model, &signature, &Words::new(), 12, &mut rng)?;

        let mut front = ParetoFront::new(
            validation,
            Spa::empty(signature.clone()),
            Tolerance::absolute(0.0),
            None,
        );
        let journal = &mut Journal::new(alphabet, None);
        let learning =
            ProcedureLearning::new(signature, Words::new(), &ExtractOptions::default(), rng);
        let mut search = GrammarSearch { model: &mut model, front: &mut front, journal, epoch: 0 };
        assert_eq!(
            drive(&mut search, &mut vec![Box::new(learning)], StopRule::default()),
            Stop::Converged
        );
        assert_eq!(front.choice().machine.difference(&target)?, None);
        Ok(())
    }
}
