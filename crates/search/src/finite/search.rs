//! The training and validation sets of a search for a DFA or a Moore machine, which double in size
//! from epoch to epoch.

use autex_automata::{BlackBox, Machine, ModelError, Moore, NamedMoore};
use autex_learners::Stop;
use autex_learners::fit::Weighting;
use autex_learners::sample::Sample;

use super::source::{Origin, Purpose, WordSource};
use super::validation::ValidationSet;
use crate::driver::{Evidence, Search, StopRule};
use crate::front::{ParetoFront, Tolerance};
use crate::job::Job;
use crate::{Heuristic, Kind};

/// The symbols in a black box's first samples, which are small since it may be slow.
const FIRST_SIZE: usize = 1 << 8;
/// No search converges on fewer ordinary words.
const LEAST_WORDS: usize = 1 << 12;
/// No search is called stable on fewer.
const MANY_WORDS: usize = 1 << 18;
/// The most symbols in a validation set, which tells fidelities apart to a tenth of a point.
const LARGEST_VALIDATION: usize = 1 << 19;
/// What a symbol of the training set takes, with the fitter's tables about it.
const BYTES_PER_SYMBOL: usize = 96;
/// With fewer symbols of training to a transition, a fit learns the sample's accidents. Those within
/// a long word tell less than the ends of short ones.
const SYMBOLS_PER_TRANSITION: usize = 100;
/// With so many times that, a larger sample adds nothing.
const AMPLE: usize = 32;
/// The least gain in fidelity that is worth a further epoch, and how many may gain less.
const LEAST_GAIN: f64 = 0.0003;
const PATIENCE: usize = 3;
/// The most faithful machine is the one with the fewest errors on words like the user's. The rest,
/// which is balanced accuracy, keeps a rare class from being given up.
const ACCURACY_SHARE_OF_OWN_WORDS: f64 = 0.9;

pub(super) struct FiniteSearch<'s, 'j> {
    pub(super) job: &'s mut Job<'j>,
    pub(super) kind: Kind,
    pub(super) source: WordSource,
    pub(super) front: ParetoFront<ValidationSet>,
    pub(super) training: Sample,
    /// The symbols that this epoch's training set is to have.
    pub(super) size: usize,
    /// Every counterexample that the exact learner has used, or is yet to.
    pub(super) counterexamples: Sample,
    pub(super) standing: Standing,
}

/// What a proposer tells those after it, in this epoch.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    pub(super) learner_states: usize,
    /// The learner's oracles found nothing.
    pub(super) has_converged: bool,
    /// New ordinary words showed nothing that the search had missed.
    pub(super) is_complete: bool,
    /// Clustering is as good as any machine, and can still grow.
    pub(super) clusters_lead: bool,
}

impl Standing {
    pub(super) fn is_exact(self) -> bool {
        self.has_converged && self.is_complete
    }
}

pub(super) fn as_machine(machine: &Moore, kind: Kind) -> Machine {
    match kind {
        Kind::Moore => Machine::Moore(NamedMoore::numbered(machine.clone())),
        _ => Machine::Dfa(machine.map(|class| class == 1)),
    }
}

impl<'s, 'j> FiniteSearch<'s, 'j> {
    pub(super) fn new(job: &'s mut Job<'j>, kind: Kind) -> Result<Self, ModelError> {
        let (options, source) = (job.options, WordSource::new(job.options, &job.model));
        // One answer makes a result, so it is waited for even if the time is up.
        let closing = job.closing_deadline();
        let empty =
            job.model.until(closing, |model| model.ask(|teacher| teacher.answer_one(&[])))?;

        let (is_own, tolerance) = (source.origin == Origin::Own, options.tolerated_share());
        let is_given = options.words.iter().chain(options.hints.iter()).any(<[_]>::is_empty);
        let worth = match !is_own || is_given || options.is_exhaustive() {
            true => 1.0 / (options.max_length.min(20) + 1) as f64,
            false => 0.0,
        };
        let accuracy_share =
            if is_own && tolerance == 0.0 { ACCURACY_SHARE_OF_OWN_WORDS } else { 0.0 };
        let validation = ValidationSet {
            required: Sample::default(),
            ordinary: Sample::default(),
            counterexamples: options.is_exhaustive().then(Sample::default),
            weighting: Weighting { empty_word: (empty, worth), accuracy_share },
        };
        let constant = Moore::constant(job.alphabet.len(), empty);
        Ok(Self {
            front: ParetoFront::new(
                validation,
                constant,
                Tolerance::absolute(tolerance),
                options.max_states,
            ),
            size: if job.model.has_states() { LEAST_WORDS } else { FIRST_SIZE },
            training: Sample::default(),
            counterexamples: Sample::default(),
            standing: Standing::default(),
            job,
            kind,
            source,
        })
    }

    /// Draws the first validation set.
    pub(super) fn begin(&mut self) -> Result<(), Stop> {
        if self.size == FIRST_SIZE {
            // A few words come first, so that a model that soon fails still leaves a measured result.
            let (source, model) = (&mut self.source, &mut self.job.model);
            let few = FIRST_SIZE / 8;
            self.front
                .amend(|set| source.draw(&mut set.ordinary, few, Purpose::Validation, model))?;
        }
        self.draw_validation()?;
        if self.job.options.oracles.is_empty() && self.job.uses(Heuristic::RareClass) {
            self.seek_second_class()?;
        }
        Ok(())
    }

    pub(super) fn stop_rule(&self) -> StopRule {
        let options = self.job.options;
        StopRule {
            patience: (options.oracles.is_empty() && !options.is_exhaustive()).then_some(PATIENCE),
            least_gain: LEAST_GAIN.max(self.front.tolerance() / 4.0),
            least_relative_gain: 0.0,
            words_for_perfection: (!options.is_exhaustive()).then_some(LEAST_WORDS / 2),
        }
    }

    pub(super) fn is_beyond_improvement(&self) -> bool {
        !self.job.options.is_exhaustive() && self.front.is_beyond_improvement()
    }

    /// The most states that the training set has evidence for.
    pub(super) fn supported_states(&self) -> usize {
        let evidence = self.size / self.source.symbols_per_word().isqrt();
        evidence / (SYMBOLS_PER_TRANSITION * self.job.alphabet.len().max(1))
    }

    pub(super) fn draw_validation(&mut self) -> Result<(), ModelError> {
        let largest = LARGEST_VALIDATION * self.source.symbols_per_word().min(4);
        let size = self.size.min(LEAST_WORDS.max(self.size / 2)).min(largest);
        let mut fresh = Sample::default();
        self.source.draw(&mut fresh, size, Purpose::Validation, &mut self.job.model)?;
        self.front
            .revalidate(self.front.metric().with_ordinary(fresh), &self.job.closing_deadline())?;
        self.challenge_choice()
    }

    /// The size that leaves nothing to learn for a machine of the most states allowed, if that fits
    /// in memory.
    fn largest_size(&self) -> usize {
        let per_state = AMPLE * SYMBOLS_PER_TRANSITION * self.job.alphabet.len();
        let size = self.front.max_states().saturating_mul(per_state).max(MANY_WORDS);
        let size = size.saturating_mul(self.source.symbols_per_word().isqrt());
        size.min(self.job.options.memory / BYTES_PER_SYMBOL)
    }
}

impl Search for FiniteSearch<'_, '_> {
    type Metric = ValidationSet;

    fn front(&self) -> &ParetoFront<ValidationSet> {
        &self.front
    }

    fn draw_training(&mut self) -> Result<(), Stop> {
        if self.training.size() >= self.size {
            self.training = Sample::default();
        }
        let missing = self.size - self.training.size();
        Ok(self.source.draw(&mut self.training, missing, Purpose::Training, &mut self.job.model)?)
    }

    fn review(&mut self) -> Result<(), Stop> {
        Ok(self.challenge_choice()?)
    }

    fn evidence(&self) -> Evidence {
        let has =
            |words| self.size >= self.largest_size().min(words * self.source.symbols_per_word());
        Evidence {
            confirms: self.standing.is_complete && has(LEAST_WORDS),
            exhausts: has(MANY_WORDS),
        }
    }

    fn enlarge(&mut self) -> Result<(), Stop> {
        self.size = (2 * self.size).min(self.largest_size()).max(self.size);
        Ok(self.draw_validation()?)
    }
}
