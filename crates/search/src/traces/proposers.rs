//! The sources of machines for labelled traces: state merging, and local search.

use autex_automata::{ModelError, Moore, State};
use autex_learners::Stop;
use autex_learners::fit::{Corpus, LocalSearch, Weighting};
use autex_learners::merging::{Labels, StateMerging};
use autex_words::Sample;

use super::described::{Described, Table, most_states};
use super::labelled::Labelled;
use crate::job::Job;
use crate::kind::{Proposer, Search, Status};
use crate::names::Heuristic;

/// The proposers, in the order of their turns.
pub(super) fn all(kind: &Labelled, job: &Job<'_>) -> Vec<Box<dyn Proposer<Labelled>>> {
    let mut all: Vec<Box<dyn Proposer<Labelled>>> = vec![Box::new(Merging)];
    // A label at every step leaves local search nothing to add.
    if !kind.is_mealy() && job.options.uses(Heuristic::LocalSearch) {
        all.push(Box::new(Fitting));
    }
    all
}

/// Whether the best machine is better than one of `bits` was.
fn status(search: &Search<Labelled>, bits: f64) -> Status {
    if search.kind.best.bits < bits { Status::Gaining } else { Status::Offered }
}

/// Evidence-driven state merging: first with every label trusted, and then with more and more doubt.
struct Merging;

impl Proposer<Labelled> for Merging {
    fn name(&self) -> &'static str {
        "state merging"
    }

    fn propose(
        &mut self,
        search: &mut Search<Labelled>,
        job: &mut Job<'_>,
    ) -> Result<Status, Stop> {
        let config = &job.options.config.traces;
        let bits_before = search.kind.best.bits;
        let training = search.training();
        let counts = training.class_counts();
        let symbols = job.alphabet.len();
        let doubts = if search.kind.is_exhaustive { &[][..] } else { &config.noise_levels };
        let mut runs = vec![(0.0, config.window)];
        runs.extend(Labelled::has_all(search, job).then_some((0.0, config.wide_window)));
        runs.extend(doubts.iter().map(|&noise| (noise, config.window)));
        // Trusting many wrong labels builds thousands of states, and takes far longer than all else.
        // So that comes last here, and only if the further traces have shown something new.
        let seems_noisy = !doubts.is_empty()
            && training.size() > config.max_fitted_symbols
            && search.kind.is_explained_but_for_errors(job);
        if seems_noisy {
            runs.rotate_right(doubts.len());
        }
        for (noise, window) in runs {
            let is_noise = seems_noisy && search.kind.best.bits >= bits_before;
            // A few states can hold one wrong label, in a machine that still seems settled.
            let is_needless = match noise > 0.0 {
                true => search.kind.is_explained(job) && !search.kind.best.has_lone_label,
                false => search.kind.is_settled(job) || is_noise,
            };
            if is_needless {
                continue;
            }
            // A larger machine would lose, even if it had no error.
            let kind = &search.kind;
            let useful = match kind.is_exhaustive && Labelled::has_all(search, job) {
                true => usize::MAX,
                false => most_states(kind.describe(&kind.best.table, training.words().len()).bits),
            };
            let limit = search.front().max_states();
            let merging = StateMerging {
                window,
                max_states: useful.min(limit),
                deadline: job.model.deadline().clone(),
            };
            let mut tree = match kind.is_mealy() {
                true => Labels::tree_of_steps(symbols, training.traces()),
                false => Labels::tree_of_words(symbols, training.traces()),
            };
            let ended = merging.run(&mut tree, &mut Labels::new(&counts, noise));
            let table = match kind.is_mealy() {
                true => Table::Mealy(tree.to_mealy()),
                false => Table::Moore(tree.to_moore()),
            };
            Labelled::offer(search, &table, job);
            search.kind.is_held_back |= !ended? && limit <= useful;
        }
        Ok(status(search, bits_before))
    }
}

/// Grows and shrinks the best machine. It needs no two words to end alike, as state merging does.
struct Fitting;

impl Proposer<Labelled> for Fitting {
    fn name(&self) -> &'static str {
        "local search"
    }

    fn propose(
        &mut self,
        search: &mut Search<Labelled>,
        job: &mut Job<'_>,
    ) -> Result<Status, Stop> {
        let config = &job.options.config.traces;
        let bits_before = search.kind.best.bits;
        let training = search.training();
        let shrinks = job.options.tolerance.is_some_and(|points| points > 0.0);
        let is_needless = search.kind.is_settled(job) && !shrinks;
        // State merging on more traces is cheaper, and may leave nothing to do.
        let waits = search.idle_epochs == 0
            && !search.kind.is_settled(job)
            && !Labelled::has_all(search, job)
            && config.growth * training.size() <= config.max_fitted_symbols;
        if is_needless || waits || training.size() > config.max_fitted_symbols {
            return Ok(Status::Offered);
        }
        let corpus = Corpus::new(&training, weighting(&training));
        let traces = training.words().len();
        let mut best = search.kind.describe(&search.kind.best.table, traces);
        let climbed = climb(&mut best, &corpus, traces, search, job);
        Labelled::offer(search, &best.table, job);
        climbed?;

        if let (true, Some(mut fit)) = (shrinks, fit_of(&best, &corpus, 0, job)) {
            while fit.states() > 1 {
                fit.shrink_to(smaller(fit.states()))?;
                Labelled::offer(search, &Table::Moore(fit.machine()), job);
            }
        }
        Ok(status(search, bits_before))
    }
}

/// Replaces `best` by machines that describe the first so many `traces` more briefly. Each cycle grows
/// a machine and shrinks it again. After one that has gained nothing, the next goes on with the grown
/// machine, in which the structure may take many rebuilds to appear.
fn climb(
    best: &mut Described,
    corpus: &Corpus,
    traces: usize,
    search: &Search<Labelled>,
    job: &Job<'_>,
) -> Result<(), ModelError> {
    let config = &job.options.config.traces;
    let kind = &search.kind;
    let Some(mut fit) = fit_of(best, corpus, search.epoch(), job) else { return Ok(()) };
    let mut idle_cycles = 0;
    // A machine without errors is only tidied.
    while idle_cycles < if best.errors == 0 { 1 } else { config.idle_cycles } {
        let mut has_gained = false;
        let mut consider = |machine: &Moore, best: &mut Described| {
            let machine = kind.describe(&Table::Moore(machine.clone()), traces);
            let is_better = machine.table.states() <= search.front().max_states()
                && kind.prefers(&machine, best);
            let bits = machine.bits;
            if is_better {
                has_gained |= bits < best.bits - 1.0;
                *best = machine;
            }
            bits
        };
        let least = if best.errors == 0 { 1 } else { config.min_fitted_states };
        let states =
            best.table.states().max(least).min(most_states(best.bits)).min(affordable(job));
        let rebuilds = if best.errors == 0 { 1 } else { (config.rebuilt_states / states).max(2) };
        for _ in 0..rebuilds {
            fit.rebuild(states, |machine| {
                consider(machine, best);
            })?;
        }
        let grown = fit.machine();
        // Merging states shortens the description, until it takes one that the labels need.
        let mut least = f64::INFINITY;
        while fit.states() > 1 {
            fit.shrink_to(smaller(fit.states()))?;
            let bits = consider(&fit.machine(), best);
            least = least.min(bits);
            if bits > least && fit.states() <= best.table.states().min(search.front().max_states())
            {
                break;
            }
        }
        // Long words forget where they began, so no small step leads to the right start.
        if let Table::Moore(machine) = best.table.clone()
            && best.errors > 0
            && machine.states() <= config.max_starts
        {
            for start in State::all(machine.states()).skip(1) {
                consider(&machine.starting_at(start), best);
            }
        }
        idle_cycles = if has_gained { 0 } else { idle_cycles + 1 };
        match &best.table {
            Table::Moore(machine) if has_gained => fit.restart(machine),
            _ => fit.restart(&grown),
        }
    }
    Ok(())
}

/// The size after one step of shrinking.
fn smaller(states: usize) -> usize {
    states - states.div_ceil(16)
}

fn affordable(job: &Job<'_>) -> usize {
    LocalSearch::most_states(job.alphabet.len(), job.options.memory / 4) * 2 / 3
}

/// A search that begins at `start`, unless that is too large.
fn fit_of<'c>(
    start: &Described,
    corpus: &'c Corpus,
    turn: usize,
    job: &Job<'_>,
) -> Option<LocalSearch<'c>> {
    let Table::Moore(machine) = &start.table else { return None };
    let seed = job.options.seed.wrapping_add(turn as u64);
    let deadline = job.model.deadline().clone();
    (machine.states() <= affordable(job)).then(|| LocalSearch::new(machine, corpus, seed, deadline))
}

/// Each word counts the same, and so does each copy of the empty one.
fn weighting(training: &Sample) -> Weighting {
    let empty = training.classified().filter(|(word, _)| word.is_empty());
    let mut classes = Vec::from_iter(empty.map(|(_, class)| class));
    classes.sort_unstable();
    let usual = classes.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).unwrap_or_default();
    Weighting {
        empty_class: usual.first().copied().unwrap_or(0),
        empty_share: usual.len() as f64 / training.words().len() as f64,
        accuracy_share: 1.0,
    }
}
