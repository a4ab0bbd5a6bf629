//! The one loop of every search, and its rule for stopping.

use std::ops::ControlFlow;
use std::rc::Rc;

use autex_automata::ModelError;
use autex_learners::Stop;
use autex_words::Sample;

use crate::job::Job;
use crate::kind::{MachineKind, Proposer, Search, Status};
use crate::plan::{Purpose, StopRule};

/// A search that has ended.
pub(crate) struct Finished<K: MachineKind> {
    pub(crate) search: Search<K>,
    pub(crate) stop: Stop,
}

/// Sees the search after each epoch, and can end it.
pub(crate) type Supervisor<'s, K> =
    &'s mut dyn FnMut(&Search<K>, &mut Job<'_>) -> ControlFlow<Stop>;

/// Searches for a machine of `kind`.
pub(crate) fn drive<K: MachineKind>(kind: K, job: &mut Job<'_>) -> Finished<K> {
    drive_under(kind, job, &mut |_, _| ControlFlow::Continue(()))
}

/// As [`drive`], under a `supervisor`.
pub(crate) fn drive_under<K: MachineKind>(
    kind: K,
    job: &mut Job<'_>,
    supervisor: Supervisor<'_, K>,
) -> Finished<K> {
    let mut proposers = kind.proposers(job);
    let own_proposers = proposers.len();
    let added = job.added_proposers.extract_if(.., |added| added.is::<Box<dyn Proposer<K>>>());
    proposers.extend(added.filter_map(|added| added.downcast().ok()).map(|boxed| *boxed));

    let mut search = Search::new(kind, job);
    loop {
        // A stage gives its reason as an error only so that it can use `?`. Both mean the same here.
        let (Ok(mut stop) | Err(mut stop)) =
            run_stage(&mut search, &mut proposers, job, supervisor);
        let has_ended_by_itself = matches!(stop, Stop::Converged | Stop::Stable | Stop::Stalled);
        if has_ended_by_itself && search.front.is_held_back() {
            stop = Stop::MaxStates;
        }
        if let Some(stop) = K::conclude(&mut search, job, stop) {
            log::info!("the search ends: {}", stop.name());
            // `auto` may search for this kind again.
            for added in proposers.drain(own_proposers..) {
                job.added_proposers.push(Box::new(added));
            }
            return Finished { search, stop };
        }
        search.epoch = 0;
        search.idle_epochs = 0;
    }
}

/// Runs epochs until the stop rule holds, or with an error until something else ends them.
fn run_stage<K: MachineKind>(
    search: &mut Search<K>,
    proposers: &mut [Box<dyn Proposer<K>>],
    job: &mut Job<'_>,
    supervisor: Supervisor<'_, K>,
) -> Result<Stop, Stop> {
    // The rule of the last epoch. Before the first, the default one stops nothing.
    let mut rule = StopRule::default();
    loop {
        // Fresh validation words may show that the last epoch's choice leaves nothing to gain.
        search.plan = K::plan(search, job).ok_or(Stop::Budget)?;
        draw_validation(search, job)?;
        if rule.trusts_perfect_score(search.validation.count())
            && search.front.is_beyond_improvement()
        {
            return Ok(Stop::Stable);
        }

        let best_before = search.front.best().machine.clone();
        let mut is_last = match draw_training(search, job) {
            Err(ModelError::Budget) => true,
            drawn => drawn.map(|()| false)?,
        };
        let mut is_gaining = false;
        let mut exhausted = None;
        for proposer in proposers.iter_mut() {
            match proposer.propose(search, job) {
                Ok(Status::Offered) => {}
                Ok(Status::Gaining) => is_gaining = true,
                Ok(Status::Exhausted(why)) => exhausted = exhausted.or(Some(why)),
                // The later proposers may need no query.
                Err(Stop::Budget) => is_last = true,
                Err(stop) => return Err(stop),
            }
            let best = search.front.best();
            log::info!(
                "epoch {}, after {}: the best scores {:.3}% with {} states",
                search.epoch + 1,
                proposer.name(),
                100.0 * best.score,
                best.states
            );
        }
        K::review(search, job)?;
        if let ControlFlow::Break(stop) = supervisor(search, job) {
            return Ok(stop);
        }

        rule = K::stop_rule(search, job);
        // The validation words may have changed meanwhile, and that is no gain.
        let score_before = search.score(&best_before);
        let min_gain = rule.min_gain.max(rule.min_relative_gain * (1.0 - score_before));
        let has_risen = search.front.best().score - score_before > min_gain;
        is_gaining |= has_risen && !search.front.is_beyond_improvement();
        search.idle_epochs = if is_gaining { 0 } else { search.idle_epochs + 1 };
        if rule.ends_search(search.idle_epochs, exhausted.is_some()) {
            return Ok(exhausted.unwrap_or(Stop::Stable));
        }
        if is_last {
            return Err(Stop::Budget);
        }
        search.epoch += 1;
    }
}

fn draw_validation<K: MachineKind>(
    search: &mut Search<K>,
    job: &mut Job<'_>,
) -> Result<(), ModelError> {
    /// A black box is first asked about so many symbols, so that it leaves a measured result even if
    /// it is slow or soon fails.
    const FEW: usize = 32;
    let plan = search.plan;
    if plan.validation == 0 {
        return Ok(());
    }
    if search.validation.words().is_empty() && !job.model.has_states() {
        search.validate(FEW, plan.max_length, job)?;
        if plan.validation <= FEW {
            return K::prepare(search, job);
        }
    }
    search.validate(plan.validation, plan.max_length, job)?;
    K::prepare(search, job)
}

fn draw_training<K: MachineKind>(
    search: &mut Search<K>,
    job: &mut Job<'_>,
) -> Result<(), ModelError> {
    let plan = search.plan;
    if plan.training == 0 {
        return Ok(());
    }
    let mut training = Rc::unwrap_or_clone(std::mem::take(&mut search.training));
    if training.size() >= plan.training {
        training = Sample::default();
    }
    let missing = plan.training - training.size();
    let _allowance = job.model.meter().allow_share(job.options.config.driver.training_share);
    let drawn = search.draw(Purpose::Training, missing, plan.max_length, &mut training, job);
    if drawn.is_err() {
        search.plan.training = training.size();
    }
    search.training = Rc::new(training);
    drawn
}

/// One epoch of `size` symbols, in which `proposer` alone has a turn.
#[cfg(test)]
pub(crate) fn one_turn<K: MachineKind>(
    kind: K,
    proposer: &mut dyn Proposer<K>,
    size: usize,
    job: &mut Job<'_>,
) -> Search<K> {
    let mut search = Search::new(kind, job);
    search.plan = K::plan(&mut search, job).expect("there is a first epoch");
    search.plan.training = size;
    search.plan.validation = size / 2;
    draw_validation(&mut search, job).expect("the model answers");
    draw_training(&mut search, job).expect("the model answers");
    proposer.propose(&mut search, job).expect("there is time");
    search
}
