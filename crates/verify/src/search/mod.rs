//! The search for a certificate. Nothing here is trusted: what it finds goes to the checker.
//!
//! Two kinds of regions and a search for counterexamples take turns, with ever more work.

mod cell;
mod growth;
mod history;
mod lengths;
mod partition;
mod pumping;
mod samples;
mod unroll;

use autex_automata::{BlackBox, Class, Deadline, ModelError, State, Symbol, Word};
use autex_models::Model;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::bounds::{Interval, NetworkBounds, Runtimes};
use crate::check::check_regions;
use crate::digest::Digest;
use crate::{Certificate, Claim, Region, Unsupported, VerifyError};
pub(crate) use growth::grown;
use history::{Design, Histories, Progress};
use partition::{CELLS_AT_ONCE, Partition};
use pumping::Pumps;
use samples::{Halt, Samples};
use unroll::Unroller;

/// The share of the time for the search. The rest is for the checker, or for a partial result.
const SEARCH_SHARE: f64 = 0.88;

/// The steps of bounds in the first turn.
const FIRST_TURN: u64 = 256;

/// The partition takes so many steps for one of the boxes by history.
const STEPS_PER_HISTORY_STEP: u64 = 6;

/// So many symbols are pumped for each step of the partition, at about a tenth of its cost.
const PUMPED_PER_STEP: u64 = 24;

/// The words that are enumerated before the search, and the most after it.
const ENUMERATED: [usize; 2] = [1 << 12, 1 << 24];

/// How to search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClaimConfig {
    /// Whether a word that goes wrong ends the search; true by default. Without it the outcome is
    /// never [`ClaimOutcome::Refuted`], and only the bounds stand in the way of a false proof.
    pub refutes: bool,
    /// The most steps of bounds; 20 million by default.
    pub steps: u64,
    /// The seed of all random choices.
    pub seed: u64,
    /// When to stop, if the search has not ended by itself.
    pub deadline: Deadline,
}

impl Default for ClaimConfig {
    fn default() -> Self {
        Self { refutes: true, steps: 20_000_000, seed: 0, deadline: Deadline::default() }
    }
}

/// How a search ended.
#[derive(Clone, Debug, PartialEq)]
pub enum ClaimOutcome {
    /// The checker has accepted this.
    Proved(Certificate),
    /// The network gives this word this class, and not by an accident of rounding.
    Refuted(Word, Class),
    /// Neither.
    Undecided(Partial),
}

/// What is known without a verdict.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Partial {
    /// Every word up to this length is right on this machine's kernels.
    pub enumerated: usize,
    /// Every word up to this length is right by the bounds, and so under any rounding.
    pub bounded: usize,
    /// Where the bounds failed most often.
    pub obstacle: Option<Obstacle>,
    /// A word with its wrong class, which rounding may have decided. It rules out a proof.
    pub doubtful: Option<(Word, Class)>,
    /// A word that takes a number of the state past [`LARGEST`](crate::bounds::LARGEST), where
    /// 32-bit numbers are about to overflow. It rules out a proof.
    pub overflow: Option<Word>,
    /// What ended the search, unless that was its limit of work or memory.
    pub stop: Option<ModelError>,
}

/// A transition of the claim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// A shortest word to its state.
    pub after: Word,
    /// Its symbol.
    pub symbol: Symbol,
}

/// Proves or refutes that `model` meets `claim` on all non-empty words, on these `runtimes`.
///
/// # Errors
///
/// If proofs do not cover the model, or the claim does not fit it. The deadline is no error.
pub fn prove(
    model: &mut Model,
    claim: &Claim,
    runtimes: Runtimes,
    config: &ClaimConfig,
) -> Result<ClaimOutcome, VerifyError> {
    let bounds = NetworkBounds::of(model, runtimes)?;
    if !claim.fits(model) {
        return Err(VerifyError::Mismatch);
    }
    let start = bounds.start().ok_or_else(|| Unsupported::Operation("start state".into()))?;
    let start = Vec::from_iter(start.hull());
    model.classifier()?.set_deadline(&config.deadline);
    let threads = threads(model)?;
    let mut unroller = Unroller::new(&bounds, claim, config.deadline.share(SEARCH_SHARE));
    let mut partition = Partition::new(&unroller, &start);
    let mut samples = Samples::new(model, claim, config.refutes)?;
    let mut partial = Partial::default();

    let mut found = threads.install(|| {
        search(&mut unroller, &mut partition, &mut samples, &start, config, &mut partial)
    });
    if let Ok(None) | Err(Halt::Model(ModelError::TimeLimit)) = found {
        unroller.deadline = config.deadline.share(0.3);
        partial.bounded = lengths::bound(&mut unroller, &start);
        let steps = ENUMERATED[1].min(config.steps.saturating_mul(16) as usize);
        let deadline = config.deadline.share(0.8);
        let enumerated =
            lengths::enumerate(&mut samples, steps, &deadline, &mut partial.enumerated);
        if let Err(refuted @ Halt::Refuted(..)) = enumerated {
            found = Err(refuted);
        }
    }
    (partial.doubtful, partial.overflow) = (samples.doubtful, samples.overflow);
    partial.obstacle = obstacle(claim, &partition.failed_at);
    partial.stop = match found {
        Ok(Some(regions)) => {
            let certificate = Certificate::new(Digest::of_network(model)?, claim.clone(), regions);
            match threads
                .install(|| check_regions(&bounds, claim, &certificate.regions, &config.deadline))
            {
                Ok(()) => return Ok(ClaimOutcome::Proved(certificate)),
                Err(VerifyError::Model(stop)) => Some(stop),
                Err(fault) => return Err(fault),
            }
        }
        Ok(None) => None,
        Err(Halt::Refuted(word, class)) => return Ok(ClaimOutcome::Refuted(word, class)),
        Err(Halt::Model(stop @ (ModelError::TimeLimit | ModelError::Interrupted))) => Some(stop),
        Err(Halt::Model(fault)) => return Err(fault.into()),
    };
    Ok(ClaimOutcome::Undecided(partial))
}

fn search(
    unroller: &mut Unroller<'_>,
    partition: &mut Partition,
    samples: &mut Samples<'_>,
    start: &[Interval],
    config: &ClaimConfig,
    partial: &mut Partial,
) -> Result<Option<Vec<Region>>, Halt> {
    lengths::enumerate(samples, ENUMERATED[0], &unroller.deadline, &mut partial.enumerated)?;
    let designs = Design::ladder(unroller.claim.machine().symbols());
    let mut attempts = designs.into_iter().map(|design| Histories::new(design, start)).peekable();
    let mut pumps = Pumps::new(config.seed, samples);
    let mut own_unroller = unroller.clone();
    let mut spent = 0;
    while spent < config.steps {
        let turn = (spent / 4).max(FIRST_TURN);
        spent += turn;
        let has_hope = samples.allow_a_proof();
        // The boxes by history need no samples, so they are grown while the samples are.
        let by_history = || {
            let until = own_unroller.steps + turn / STEPS_PER_HISTORY_STEP;
            while has_hope && let Some(attempt) = attempts.peek_mut() {
                match attempt.run(&mut own_unroller, until)? {
                    Progress::Closed(regions) => return Ok(Some(regions)),
                    Progress::Paused => break,
                    Progress::Failed => drop(attempts.next()),
                }
            }
            Ok::<_, Halt>(None)
        };
        let sampling = || {
            if config.refutes {
                pumps.run(samples, partition, turn * PUMPED_PER_STEP, &unroller.deadline)?;
            }
            partition.step_samples(unroller, samples)
        };
        let (sampled, closed) = rayon::join(sampling, by_history);
        if let Some(regions) = closed? {
            return Ok(Some(regions));
        }
        sampled?;
        if has_hope
            && let Some(regions) = partition.run(unroller, samples, unroller.steps + turn)?
        {
            return Ok(Some(regions));
        }
        if partition.is_full() {
            break;
        }
    }
    Ok(None)
}

/// The threads on which regions are sought and checked.
pub(crate) fn threads(model: &Model) -> Result<ThreadPool, ModelError> {
    /// That of a main thread, since the checker follows a tree by recursion.
    const STACK_BYTES: usize = 8 << 20;
    let pool = ThreadPoolBuilder::new().num_threads(model.threads().min(CELLS_AT_ONCE));
    let pool = pool.stack_size(STACK_BYTES).build();
    pool.map_err(|cause| ModelError::Failed(format!("no thread could be started: {cause}")))
}

fn obstacle(claim: &Claim, failed_at: &[u64]) -> Option<Obstacle> {
    let machine = claim.machine();
    let (at, _) = failed_at.iter().enumerate().filter(|it| *it.1 > 0).max_by_key(|it| it.1)?;
    let (state, symbol) = (State::new(at / machine.symbols()), Symbol::new(at % machine.symbols()));
    Some(Obstacle { after: machine.access_sequences().swap_remove(state.index())?, symbol })
}
