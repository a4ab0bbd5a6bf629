//! Learning systems of procedural automata (Frohme and Steffen, §4–6), with one DFA learner for
//! each procedure.
//!
//! ```
//! use autex_learners::automata::spa::{Signature, Spa};
//! use autex_learners::spa::SpaLearner;
//! use autex_learners::{Cache, Learning, Symbol, Ttt};
//!
//! let signature = Signature::instrumented(5, &[Symbol(0), Symbol(1)], Symbol(4))?;
//! let mut target = Spa::random(signature.clone(), 6, 1)?;
//! let mut oracle = target.clone();
//!
//! let mut learner = SpaLearner::<Ttt<bool>>::new(signature);
//! let outcome = Learning::new().run(&mut learner, &mut oracle, &mut Cache::new(&mut target));
//! assert_eq!(outcome.hypothesis, target);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod local;

use autex_automata::spa::{Invocation, Procedure, Sequences, Signature, Spa};
use autex_automata::{BlackBox, ModelError, Symbol, Word, Words};

use self::analysis::first_rejected;
use self::local::LocalModel;
use crate::{Counterexample, Hypothesis, Learner, MooreLearner, Oracle, Teacher};

type Model<'a> = &'a mut dyn BlackBox<Output = bool>;

/// The learner of a system, which orchestrates a learner `L` for each procedure.
///
/// All local queries reach the model as words of the whole system, in the batches that `L` makes,
/// so one [`Cache`](crate::Cache) in front of the model serves every procedure.
///
/// The model need not be a system at all. A counterexample that is not well matched, or that the
/// model contradicts in the shortest context, makes no progress and does no harm.
#[derive(Clone, Debug)]
pub struct SpaLearner<L> {
    hypothesis: Spa,
    sequences: Sequences,
    /// For each procedure, its learner, once an accepted word has shown how to run it.
    learners: Vec<Option<L>>,
    /// The learners' alphabet: the internal symbols, and then the calls as they were discovered.
    active: Word,
    /// For each symbol of the system, its place in `active`.
    columns: Vec<Option<Symbol>>,
    /// The invocations within the sequences, all of which the hypothesis must accept.
    obligations: Vec<Invocation>,
    /// Accepted queries that hold shorter sequences.
    shortcuts: Words,
}

impl<L: MooreLearner<bool>> SpaLearner<L> {
    /// A learner whose hypothesis accepts nothing, so that its first counterexample is an accepted
    /// word (§6.1).
    pub fn new(signature: Signature) -> Self {
        let mut learner = Self {
            sequences: Sequences::new(signature.clone()),
            learners: signature.procedures().map(|_| None).collect(),
            active: Word::new(),
            columns: vec![None; signature.symbols()],
            obligations: Vec::new(),
            shortcuts: Words::new(),
            hypothesis: Spa::empty(signature.clone()),
        };
        signature.internals().for_each(|symbol| learner.add_symbol(symbol));
        learner
    }

    /// The access, terminating and return sequences that local queries are now built from.
    pub fn sequences(&self) -> &Sequences {
        &self.sequences
    }

    /// Algorithm 2, on a word that the hypothesis gets wrong.
    fn refine_system(
        &mut self,
        model: Model<'_>,
        Counterexample { word, output: accepted }: &Counterexample<bool>,
        invocations: &[Invocation],
    ) -> Result<bool, ModelError> {
        let mut progress = false;
        if *accepted {
            self.adopt_sequences(model, invocations)?;
            progress |= self.activate_procedures(model)?;
        }
        loop {
            self.take_shortcuts(model)?;
            progress |= self.enforce_ts_conformance(model)?;
            if self.hypothesis.accepts(word) == *accepted {
                return Ok(progress);
            }
            let rejecting: Model<'_> = if *accepted { &mut self.hypothesis } else { model };
            let culprit = first_rejected(rejecting, word, invocations, &self.sequences)?;
            if !self.refine_procedure(model, culprit, *accepted)? {
                return Ok(progress);
            }
            progress = true;
        }
    }

    /// Takes the new and shorter sequences of an accepted word, if the model confirms them.
    fn adopt_sequences(
        &mut self,
        model: Model<'_>,
        invocations: &[Invocation],
    ) -> Result<(), ModelError> {
        let mut offered = self.sequences.clone();
        offered.shorten(invocations);
        if offered == self.sequences {
            return Ok(());
        }
        let signature = self.hypothesis.signature();
        let changed = signature.procedures().filter_map(|procedure| {
            offered
                .witness(procedure)
                .filter(|new| self.sequences.witness(procedure).is_none_or(|old| old != *new))
        });
        if model.answer(&changed.collect())?.contains(&false) {
            return Ok(());
        }
        let witnesses = signature.procedures().filter_map(|procedure| offered.witness(procedure));
        self.obligations = witnesses.filter_map(|w| signature.invocations(&w)).flatten().collect();
        self.sequences = offered;
        Ok(())
    }

    fn take_shortcuts(&mut self, model: Model<'_>) -> Result<(), ModelError> {
        for word in std::mem::take(&mut self.shortcuts).iter() {
            let invocations = self.hypothesis.signature().invocations(word);
            self.adopt_sequences(model, &invocations.unwrap_or_default())?;
        }
        Ok(())
    }

    /// Starts a learner for each procedure that has sequences and none yet, and lets every learner
    /// call those procedures. Says whether there was one.
    fn activate_procedures(&mut self, model: Model<'_>) -> Result<bool, ModelError> {
        let signature = self.hypothesis.signature().clone();
        let (known, new): (Vec<_>, Vec<_>) = signature
            .procedures()
            .filter(|&procedure| self.sequences.terminating(procedure).is_some())
            .partition(|procedure| self.learners[procedure.index()].is_some());
        if new.is_empty() {
            return Ok(false);
        }
        let calls: Word = new.iter().filter_map(|&p| Some(signature.brackets(p)?.0)).collect();
        calls.iter().for_each(|&call| self.add_symbol(call));
        for procedure in known {
            self.with_learner(model, procedure, |learner, local| {
                calls.iter().try_for_each(|_| learner.add_symbol(local).map(drop)).map(|()| true)
            })?;
        }
        for procedure in new {
            self.learners[procedure.index()] = Some(L::new(self.active.len()));
            self.with_learner(model, procedure, |learner, local| {
                learner.start(local).map(|()| true)
            })?;
        }
        Ok(true)
    }

    /// Makes the hypothesis accept the runs that γ inserts (Definition 13), without which the
    /// search for a culprit would not be monotone. Says whether that refined it.
    fn enforce_ts_conformance(&mut self, model: Model<'_>) -> Result<bool, ModelError> {
        let mut progress = false;
        let mut at = 0;
        while let Some(run) = self.obligations.get(at) {
            at += 1;
            if !self.hypothesis.procedure(run.procedure).accepts(&run.projection)
                && self.refine_procedure(model, &run.clone(), true)?
            {
                (progress, at) = (true, 0);
            }
        }
        Ok(progress)
    }

    /// Hands a projection to its procedure's learner as a local counterexample.
    fn refine_procedure(
        &mut self,
        model: Model<'_>,
        Invocation { procedure, projection, .. }: &Invocation,
        output: bool,
    ) -> Result<bool, ModelError> {
        let word = projection.iter().map(|symbol| self.columns[symbol.index()]).collect();
        let Some(word) = word else { return Ok(false) };
        let counterexample = Counterexample { word, output };
        self.with_learner(model, *procedure, |learner, local| {
            // A network can fail deep in a word on what it gets right nearer the surface.
            Ok(local.answer_one(&counterexample.word)? == output
                && learner.refine(local, &counterexample)?)
        })
    }

    /// Lets `work` use a procedure's learner and local model. If it says that the learner's DFA
    /// has changed, that enters the hypothesis.
    fn with_learner(
        &mut self,
        model: Model<'_>,
        procedure: Procedure,
        work: impl FnOnce(&mut L, Model<'_>) -> Result<bool, ModelError>,
    ) -> Result<bool, ModelError> {
        let Some(learner) = &mut self.learners[procedure.index()] else { return Ok(false) };
        let mut local = LocalModel {
            model,
            procedure,
            signature: self.hypothesis.signature(),
            sequences: &self.sequences,
            active: &self.active,
            shortcuts: &mut self.shortcuts,
        };
        let changed = work(learner, &mut local)?;
        if changed {
            self.hypothesis.set_procedure_over(procedure, learner.hypothesis(), &self.columns)?;
        }
        Ok(changed)
    }

    fn add_symbol(&mut self, symbol: Symbol) {
        self.columns[symbol.index()] = Some(Symbol::new(self.active.len()));
        self.active.push(symbol);
    }
}

impl<L: MooreLearner<bool>> Learner for SpaLearner<L> {
    type Output = bool;
    type Hypothesis = Spa;

    fn start(&mut self, _: &mut dyn BlackBox<Output = bool>) -> Result<(), ModelError> {
        Ok(())
    }

    fn refine(
        &mut self,
        model: &mut dyn BlackBox<Output = bool>,
        counterexample: &Counterexample<bool>,
    ) -> Result<bool, ModelError> {
        let Counterexample { word, output } = counterexample;
        if self.hypothesis.answer_one(word)? == *output {
            return Ok(false);
        }
        let Some(invocations) = self.hypothesis.signature().invocations(word) else {
            return Ok(false);
        };
        self.refine_system(model, counterexample, &invocations)
    }

    fn hypothesis(&self) -> &Spa {
        &self.hypothesis
    }
}

impl Hypothesis for Spa {
    type Output = bool;

    fn size(&self) -> usize {
        self.states()
    }
}

/// A known system is an exact oracle for itself. It gives a shortest counterexample, and after it
/// one for each other procedure that is wrong.
impl Oracle<Spa> for Spa {
    fn counterexamples(
        &mut self,
        hypothesis: &Spa,
        _: &mut Teacher<'_, bool>,
    ) -> Result<Vec<Counterexample<bool>>, ModelError> {
        let labelled = |word: Word| Counterexample { output: self.accepts(&word), word };
        Ok(self.differences(hypothesis)?.into_iter().map(labelled).collect())
    }
}
