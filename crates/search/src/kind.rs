//! The traits of a kind of automaton and of a proposer, and the state of a search that they see.

use std::convert::Infallible;
use std::rc::Rc;
use std::sync::Arc;

use autex_automata::{Machine, ModelError, Symbol, Words};
use autex_learners::Stop;
use autex_words::lengths::scales;
use autex_words::{Sample, Sampler};

pub use crate::access::ModelAccess;
pub use crate::answer::Answer;
use crate::details::Details;
use crate::error::ExtractError;
use crate::exceptions::Exception;
pub use crate::front::{Candidate, ChoiceRule, Front, Noise};
use crate::job::Job;
use crate::journal::{Journal, Observer};
pub use crate::measurement::Measurement;
use crate::options::ExtractOptions;
pub use crate::plan::{EpochPlan, Purpose, Request, StopRule};
pub use crate::split::GivenWords;

/// The fewest symbols that a kind is asked to draw at once.
const SMALLEST_PIECE: usize = 64;

/// A kind of automaton, as a parameter of the one search.
///
/// A kind says what its machines are, how its words are drawn, and who proposes machines. The driver
/// splits the user's words, keeps the time, applies the stop rule and measures the result. In each
/// epoch it calls [`plan`](Self::plan), draws the validation set, calls [`prepare`](Self::prepare),
/// draws the training set, gives each proposer a turn, and calls [`review`](Self::review) and
/// [`stop_rule`](Self::stop_rule). [`Extractor::run_as`](crate::Extractor::run_as) runs a kind of
/// your own, and [`Extractor::kind`](crate::Extractor::kind) enters it among those of `auto`.
pub trait MachineKind: Sized + 'static {
    /// Its machines, as proposers make them.
    type Machine: Clone;
    /// What a [`Sample`] holds of the model's answers: `Option<Class>` for classes, or `f32`.
    type Label: Answer;

    /// Whether a result that is too large to read gets a small machine beside it.
    const IS_SKETCHED: bool = false;

    /// The number of states of `machine`.
    fn size(&self, machine: &Self::Machine) -> usize;

    /// The size by which `machine` is weighed against those of other kinds: its states, and one for
    /// each further thing that a reader has to keep in mind.
    fn parts(&self, machine: &Self::Machine) -> usize {
        self.size(machine)
    }

    /// About `count` words that show where machines of other kinds differ from `machine`, such as
    /// walks through it and their near misses. By default they are random.
    ///
    /// # Errors
    /// If the machine is too large to walk through.
    fn own_words(
        &self,
        _machine: &Self::Machine,
        count: usize,
        max_length: usize,
        sampler: &mut Sampler,
    ) -> Result<Words, ModelError> {
        Ok(sampler.random(count, 1..=max_length))
    }

    /// `machine` as users get it.
    ///
    /// # Errors
    /// If it is no well-formed automaton.
    fn publish(&self, machine: &Self::Machine) -> Result<Machine, ExtractError>;

    /// The forms of an offered `machine` that go on the front, such as its minimal one. The first
    /// gives its score.
    fn forms(&self, machine: &Self::Machine) -> Vec<Self::Machine> {
        vec![machine.clone()]
    }

    /// A machine that reads nothing, which every other must beat. This is called for each new
    /// `validation` set before anything is scored on it, and at first for an empty one.
    fn constant(&mut self, validation: &Sample<Self::Label>) -> Self::Machine;

    /// The score of `machine`. It is at most 1, which is perfect.
    fn score(&self, machine: &Self::Machine, validation: &Sample<Self::Label>) -> f64;

    /// How far chance moves a score on `validation`.
    fn noise(&self, _validation: &Sample<Self::Label>) -> Noise {
        Noise::None
    }

    /// Which machine of the front is chosen.
    fn choice_rule(&self, options: &ExtractOptions) -> ChoiceRule {
        let tolerance = options.tolerated_share();
        ChoiceRule { tolerance, relative_tolerance: None, max_states: options.max_states }
    }

    /// Adds ordinary words to `sample`, with the model's answers.
    ///
    /// # Errors
    /// The model's. What was answered before that stays in `sample`.
    fn draw(
        &mut self,
        request: &Request<'_, Self::Machine>,
        sample: &mut Sample<Self::Label>,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError>;

    /// Adds the user's `held_out` words to the test `sample`, with the model's answers.
    ///
    /// # Errors
    /// As [`draw`](Self::draw).
    fn label(
        &mut self,
        held_out: &Words,
        sample: &mut Sample<Self::Label>,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        Self::Label::ask(held_out, sample, &mut job.model)
    }

    /// What the test words are, as it reads after their number. `None` says that they are the user's
    /// held-out words and nothing else.
    fn describe_test(&self, job: &Job<'_>) -> Option<String>;

    /// The proposers, in the order of their turns.
    fn proposers(&self, job: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>>;

    /// The samples of the next epoch, or `None` if the search has done all the work that it may.
    fn plan(search: &mut Search<Self>, job: &Job<'_>) -> Option<EpochPlan>;

    /// Looks at a fresh validation set, before the training set is drawn.
    ///
    /// # Errors
    /// The model's, which end the search.
    fn prepare(_search: &mut Search<Self>, _job: &mut Job<'_>) -> Result<(), ModelError> {
        Ok(())
    }

    /// Looks at what the proposers have offered in this epoch.
    ///
    /// # Errors
    /// The model's, which end the search.
    fn review(_search: &mut Search<Self>, _job: &mut Job<'_>) -> Result<(), ModelError> {
        Ok(())
    }

    /// The rule by which the driver may stop after this epoch.
    fn stop_rule(search: &Search<Self>, job: &Job<'_>) -> StopRule;

    /// Is called when the epochs end with `stop`. It returns the reason for which the search ends, or
    /// `None` for a further stage, whose epochs count from 0 again.
    fn conclude(_search: &mut Search<Self>, _job: &mut Job<'_>, stop: Stop) -> Option<Stop> {
        Some(stop)
    }

    /// Runs `machine` on each word of `sample`, and counts where it agrees with the model.
    fn measure(&self, machine: &Self::Machine, sample: &Sample<Self::Label>) -> Measurement;

    /// Finds the details and the exceptions of the result, which was measured on `test`. It may ask
    /// the model, and keeps what it has if that fails.
    fn study(
        search: &mut Search<Self>,
        result: &Self::Machine,
        test: &Sample<Self::Label>,
        job: &mut Job<'_>,
    ) -> Study;
}

/// What a kind has found out about a result.
#[derive(Debug, Default)]
pub struct Study {
    /// Its own findings.
    pub details: Option<Arc<dyn Details>>,
    /// Short words on which the result differs from the model.
    pub exceptions: Vec<Exception>,
    /// What the user should know, and could do about it.
    pub notes: Vec<String>,
    /// Whether an interval for the fidelity would mislead, as it is not the figure that counts.
    pub hides_interval: bool,
    /// What cut the study short, if anything did.
    pub error: Option<ModelError>,
}

/// A source of machines of the kind `K`. It reads the training words, may ask the model, and offers
/// machines. The driver keeps the held-out words and ends the search. A proposer may end its own turn
/// early, and tells the driver by its [`Status`].
///
/// ```
/// use autex_search::automata::Moore;
/// use autex_search::finite::Finite;
/// use autex_search::{Closure, ExtractOptions, Extractor, Job, Proposer, Search, Status, Stop};
///
/// /// Offers the machines that count a word's length modulo a small number.
/// struct Lengths;
///
/// impl Proposer<Finite> for Lengths {
///     fn name(&self) -> &'static str {
///         "lengths"
///     }
///
///     fn propose(&mut self, search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<Status, Stop> {
///         for period in 2..10 {
///             let next = |length: &u32, _| (length + 1) % period;
///             search.offer(&Moore::explore(job.model.symbols(), 0, next, |&length| (length == 0).into()));
///         }
///         Ok(Status::Offered)
///     }
/// }
///
/// let mut model = Closure::acceptor("ab".parse()?, |word| word.len() % 5 == 0);
/// let extraction = Extractor::new(&ExtractOptions::default()).proposer(Lengths).run(&mut model)?;
/// assert_eq!(extraction.automaton.states(), 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Proposer<K: MachineKind> {
    /// Its name in the log.
    fn name(&self) -> &'static str;

    /// Takes its turn in an epoch.
    ///
    /// # Errors
    /// A [`Stop`] ends the search at once, with the best machine so far. A [`ModelError`] converts
    /// into one, so `?` passes on a time limit, an interrupt or the model's failure.
    fn propose(&mut self, search: &mut Search<K>, job: &mut Job<'_>) -> Result<Status, Stop>;
}

/// What a proposer tells the stop rule after its turn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Nothing: the scores of its machines speak for it.
    Offered,
    /// It is making progress that the validation words may be too few to show.
    Gaining,
    /// It has nothing left to learn, and this is why: its oracles found nothing, or nothing of use.
    Exhausted(Stop),
}

/// The state of a search for one kind: its samples, and the front of the machines offered so far.
pub struct Search<K: MachineKind> {
    /// The kind, with whatever it keeps between epochs.
    pub kind: K,
    pub(crate) training: Rc<Sample<K::Label>>,
    pub(crate) validation: Sample<K::Label>,
    /// The queries that the validation set took.
    validation_cost: u64,
    pub(crate) front: Front<K::Machine>,
    /// A result that takes the place of the front's choice.
    settled: Option<K::Machine>,
    pub(crate) journal: Journal,
    pub(crate) plan: EpochPlan,
    /// The number of this epoch within its stage, from 0.
    pub(crate) epoch: usize,
    /// How many epochs in a row have gained nothing.
    pub(crate) idle_epochs: usize,
}

impl<K: MachineKind> Search<K> {
    pub(crate) fn new(mut kind: K, job: &Job<'_>) -> Self {
        let validation = Sample::default();
        let machine = kind.constant(&validation);
        let first = Candidate { states: kind.size(&machine), machine, score: 0.0 };
        Self {
            front: Front::new(first, kind.choice_rule(job.options)),
            kind,
            training: Rc::default(),
            validation,
            validation_cost: 0,
            settled: None,
            journal: Journal::new(job.alphabet.clone()),
            plan: EpochPlan::default(),
            epoch: 0,
            idle_epochs: 0,
        }
    }

    /// The training words, with the model's answers. They are shared, so that machines can be offered
    /// while they are read. Keeping them past a turn costs a copy.
    pub fn training(&self) -> Rc<Sample<K::Label>> {
        Rc::clone(&self.training)
    }

    /// The validation words, with the model's answers. Machines are scored on them, so a proposer
    /// that learns from them flatters its own.
    pub fn validation(&self) -> &Sample<K::Label> {
        &self.validation
    }

    /// The best machines so far.
    pub fn front(&self) -> &Front<K::Machine> {
        &self.front
    }

    /// The number of this epoch, from 0.
    pub fn epoch(&self) -> usize {
        self.epoch
    }

    /// The samples of this epoch.
    pub fn plan(&self) -> EpochPlan {
        self.plan
    }

    /// The result, if the search ended now.
    pub fn result(&self) -> &K::Machine {
        self.settled.as_ref().unwrap_or_else(|| &self.front.choice().machine)
    }

    /// Puts `machine` on the front if it is the best of its size, and returns its score.
    pub fn offer(&mut self, machine: &K::Machine) -> f64 {
        let mut first_score = None;
        for form in self.kind.forms(machine) {
            let candidate = self.candidate(form);
            first_score.get_or_insert(candidate.score);
            self.front.insert(candidate);
        }
        first_score.unwrap_or(f64::NEG_INFINITY)
    }

    /// Offers `machine`, and takes an `earlier` offer back. That suits a learner that weighs errors
    /// against size itself, on more words than the validation set has.
    pub fn offer_instead(&mut self, earlier: Option<&K::Machine>, machine: &K::Machine)
    where
        K::Machine: PartialEq,
    {
        let candidate = self.candidate(machine.clone());
        self.front.replace(|known| Some(known) == earlier, candidate);
    }

    /// Makes `machine` the result, whatever the front would choose.
    pub fn settle(&mut self, machine: K::Machine) {
        self.offer(&machine);
        self.settled = Some(machine);
    }

    /// Lists `hypothesis` among the rounds of the extraction, and shows progress.
    pub(crate) fn record(
        &mut self,
        counterexample: Option<&[Symbol]>,
        hypothesis: &K::Machine,
        observer: &mut Observer<'_>,
    ) {
        let states = self.kind.size(hypothesis);
        let published = || self.kind.publish(hypothesis).ok();
        self.journal.record(counterexample, states, observer, published);
        observer.show(states, self.front.best().score);
    }

    /// Has the kind add about `size` symbols to `sample`, with a part for each scale of lengths.
    pub(crate) fn draw(
        &mut self,
        purpose: Purpose,
        size: usize,
        max_length: usize,
        sample: &mut Sample<K::Label>,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let scales = scales(max_length);
        // Each part of a test is as large as a whole one, so that long words cost it no precision.
        let size = if purpose == Purpose::Test { size } else { size.div_ceil(scales.len()) };
        let machine = self.settled.as_ref().unwrap_or_else(|| &self.front.choice().machine);
        // Only the kind knows what its words cost. So under a limit on queries they come in pieces,
        // and little is lost with the one that does not fit.
        let piece = job.model.queries_left().map_or(size, |left| (left / 4).max(SMALLEST_PIECE));
        let mut missing = size;
        while missing > 0 {
            let size = missing.min(piece);
            missing -= size;
            for &max_length in &scales {
                self.kind.draw(&Request { purpose, size, max_length, machine }, sample, job)?;
            }
        }
        Ok(())
    }

    /// Scores the front on a fresh validation set. If that is cut short, the old set stays, unless
    /// there is none: a few words then still leave a measured result.
    pub(crate) fn validate(
        &mut self,
        size: usize,
        max_length: usize,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        // A fresh set is worth its queries only if it can be as large as the present one.
        let meter = job.model.meter().clone();
        let share = job.options.config.driver.validation_share;
        let is_first = self.validation.words().is_empty();
        let allowance = meter.allow_share(if is_first { 2.0 * share } else { share });
        if meter.left().is_some_and(|left| left < self.validation_cost) {
            return Ok(());
        }
        let used_before = meter.used();
        let mut fresh = Sample::default();
        let mut drawn = self.draw(Purpose::Validation, size, max_length, &mut fresh, job);
        drop(allowance);
        if drawn == Err(ModelError::Budget) {
            drawn = Ok(());
            if fresh.count() < self.validation.count() {
                self.validation_cost = u64::MAX;
                return drawn;
            }
        }
        if drawn.is_ok() || self.validation.words().is_empty() {
            self.validation_cost = meter.used() - used_before;
            let constant = self.kind.constant(&fresh);
            let deadline = job.closing_deadline();
            let score = |machine: &_| deadline.check().map(|()| self.kind.score(machine, &fresh));
            self.front.rescore(self.kind.noise(&fresh), score)?;
            self.validation = fresh;
            self.offer(&constant);
        }
        drawn
    }

    /// Adds about `size` symbols to the validation set. What was answered before an error stays.
    pub(crate) fn validate_more(
        &mut self,
        size: usize,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let used_before = job.model.meter().used();
        let mut more = Sample::default();
        let drawn = self.draw(Purpose::Validation, size, self.plan.max_length, &mut more, job);
        self.validation_cost =
            self.validation_cost.saturating_add(job.model.meter().used() - used_before);
        self.amend(|_, validation| validation.extend(more.traces()));
        drawn
    }

    /// The score of `machine` on the validation words.
    pub(crate) fn score(&self, machine: &K::Machine) -> f64 {
        self.kind.score(machine, &self.validation)
    }

    /// Whether a machine was put in the place of the front's choice.
    pub(crate) fn is_settled(&self) -> bool {
        self.settled.is_some()
    }

    /// Lets `change` amend the validation set or the kind's score, and scores the front again.
    pub(crate) fn amend<T>(
        &mut self,
        change: impl FnOnce(&mut K, &mut Sample<K::Label>) -> T,
    ) -> T {
        let result = change(&mut self.kind, &mut self.validation);
        let score = |machine: &_| Ok::<_, Infallible>(self.kind.score(machine, &self.validation));
        let Ok(()) = self.front.rescore(self.kind.noise(&self.validation), score);
        result
    }

    fn candidate(&self, machine: K::Machine) -> Candidate<K::Machine> {
        let score = self.score(&machine);
        Candidate { states: self.kind.size(&machine), score, machine }
    }
}
