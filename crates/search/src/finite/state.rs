//! What a search for a DFA or a Moore machine keeps between its epochs.

use autex_automata::{BlackBox, Moore, State, Words};
use autex_learners::fit::Weighting;
use autex_words::Sample;

use super::source::{Origin, WordSource};
use crate::error::ExtractError;
use crate::job::Job;
use crate::names::{Kind, OracleKind};
use crate::options::ExtractOptions;

/// The kind of DFAs, Moore and Mealy machines. Its machines are [`Moore`] machines: a DFA accepts with
/// class 1, and a Mealy machine's class for a word is its last output.
pub struct Finite {
    pub(super) is_moore: bool,
    pub(super) is_mealy: bool,
    pub(super) symbols: usize,
    pub(super) source: WordSource,
    pub(super) weighting: Weighting,
    /// Nests that the model clearly has, however rare they are among ordinary words.
    pub(super) nests: Sample,
    pub(super) missed_nest_cost: f64,
    /// Every counterexample that the exact learner has used, or is yet to.
    pub(super) counterexamples: Sample,
    /// Those that count in the score, where the most faithful machine is wanted.
    pub(super) scored_counterexamples: Option<Sample>,
    pub(super) learning: ExactProgress,
    /// Whether a machine of clustered hidden states is as good as any in this epoch, and can still
    /// grow.
    pub(super) clusters_lead: bool,
    /// The choice after the last epoch, and whether it was that of the epoch before.
    pub(super) last_choice: Option<Moore>,
    pub(super) stands_still: bool,
}

/// How far exact learning has got in this epoch.
#[derive(Clone, Default)]
pub(super) struct ExactProgress {
    /// The last hypothesis, minimised.
    pub(super) last: Option<Moore>,
    pub(super) states: usize,
    /// The oracles found nothing.
    pub(super) has_converged: bool,
    /// New ordinary words showed nothing that the search had missed.
    pub(super) is_complete: bool,
    /// The hypothesis was right on enough ordinary words in a row.
    pub(super) is_clean: bool,
}

impl ExactProgress {
    pub(super) fn is_exact(&self) -> bool {
        self.has_converged && self.is_complete
    }

    /// The hypothesis, if no test has found any fault with it.
    pub(super) fn confirmed(&self) -> Option<&Moore> {
        self.last.as_ref().filter(|_| self.is_exact() && self.is_clean)
    }
}

impl Finite {
    pub(crate) fn new(kind: Kind, job: &mut Job<'_>) -> Result<Self, ExtractError> {
        check(kind, job)?;
        // One answer makes a result, so it is waited for even if the time is up.
        let usual = job.model.set_end(job.closing_deadline());
        let empty_class = job.model.ask(|teacher| teacher.answer_one(&[]));
        job.model.set_end(usual);

        let options = job.options;
        let config = &options.config.finite;
        let source = WordSource::new(job);
        let is_own = source.origin == Origin::Own;
        // The empty word is worth as much as any other length, unless the user's words lack it.
        let is_mealy = kind == Kind::Mealy;
        let counts_empty =
            !is_mealy && (!is_own || job.given.has_empty_word || options.is_exhaustive());
        let lengths = options.max_length.min(ExtractOptions::default().max_length) + 1;
        let wants_accuracy = is_own && options.tolerated_share() == 0.0;
        let weighting = Weighting {
            empty_class: empty_class?,
            empty_share: if counts_empty { 1.0 / lengths as f64 } else { 0.0 },
            accuracy_share: if wants_accuracy { config.accuracy_share } else { 0.0 },
        };
        Ok(Self {
            is_moore: kind != Kind::Dfa,
            is_mealy,
            symbols: job.model.symbols(),
            source,
            weighting,
            nests: Sample::default(),
            missed_nest_cost: config.missed_nest_cost,
            counterexamples: Sample::default(),
            scored_counterexamples: options.is_exhaustive().then(Sample::default),
            learning: ExactProgress::default(),
            clusters_lead: false,
            last_choice: None,
            stands_still: false,
        })
    }

    /// The counterexamples that the exact learner was given.
    pub(crate) fn counterexamples(&self) -> &Sample {
        &self.counterexamples
    }

    /// The hints, and the words of a rare class that were found.
    pub(crate) fn examples(&self) -> &Words {
        &self.source.examples
    }
}

/// Fails unless the model suits the kind and the oracles.
fn check(kind: Kind, job: &mut Job<'_>) -> Result<(), ExtractError> {
    let model = &mut job.model;
    model.ask(|_| Ok(()))?;
    if kind == Kind::Dfa && model.classes() > 2 {
        return Err(ExtractError::TooManyClasses { classes: model.classes(), kind });
    }
    job.options.oracles.iter().try_for_each(|&oracle| match oracle {
        OracleKind::Abstraction | OracleKind::Novelty if !model.has_states() => {
            Err(ExtractError::NeedsStates(oracle))
        }
        OracleKind::Sampling if !model.is_language_model() => {
            Err(ExtractError::NeedsLanguageModel(oracle))
        }
        _ => Ok(()),
    })
}

pub(super) fn pumped_length(job: &Job<'_>) -> usize {
    let usual = job.options.config.finite.pumped_length;
    usual.max(2 * job.options.max_length).min(job.model.length_limit())
}

/// The state of a minimal machine that differs from the start on the empty word alone, if nothing
/// leads back to the start.
pub(super) fn twin_of_start(machine: &Moore) -> Option<State> {
    let mut states = State::all(machine.states());
    if states.clone().any(|state| machine.successors(state).contains(&State::START)) {
        return None;
    }
    let successors = machine.successors(State::START);
    states.rfind(|&state| state != State::START && machine.successors(state) == successors)
}
