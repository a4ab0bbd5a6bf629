//! The grammar under a network's noise.
//!
//! An exact learner gives a state to each of the network's slips. Merging states takes those out
//! again, and redirecting edges lets the majority overrule a slip that was asked about.

use autex_automata::spa::{Procedure, Role, Spa};
use autex_automata::{Class, Deadline, Dfa, ModelError, State, Symbol};
use autex_learners::Teacher;
use autex_words::{Sample, Sampler};

use super::evidence::is_borne_out;
use crate::config::ProceduralConfig;

/// Of one kind of change, this many of the best are put to the model before the next kind is tried.
const MOST_CONSIDERED: usize = 4;

type Changes<'a> = Box<dyn Iterator<Item = (Procedure, Dfa)> + 'a>;

/// Changes `system` one step at a time: to fewer states while its fidelity on `sample` stays at
/// `least` or above, and to a higher fidelity at the same size. The model has the last word on
/// each step, so a rare construct that it really has is kept.
pub(super) fn simplify(
    system: &mut Spa,
    sample: &Sample,
    least: f64,
    config: &ProceduralConfig,
    sampler: &mut Sampler,
    teacher: &mut Teacher<'_, Class>,
) -> Result<(), ModelError> {
    let kinds: [fn(&Spa) -> Changes<'_>; 3] = [borrowings, merges, redirections];
    let mut trials = 0..config.max_trials;
    'step: loop {
        let now = sample.agreement(system).balanced();
        for kind in kinds {
            let mut gains = Vec::new();
            for ((procedure, dfa), _) in kind(system).zip(&mut trials) {
                teacher.deadline().check()?;
                let mut changed = system.clone();
                changed.set_procedure(procedure, dfa)?;
                let fidelity = sample.agreement(&changed).balanced();
                let is_smaller = changed.states() < system.states() && fidelity >= least.min(now);
                if is_smaller || (changed.states() == system.states() && fidelity > now) {
                    gains.push((fidelity, changed));
                    gains.sort_by(|a, b| b.0.total_cmp(&a.0));
                    gains.dedup();
                    gains.truncate(MOST_CONSIDERED);
                }
            }
            for (fidelity, changed) in gains {
                if fidelity > now
                    || !is_borne_out(system, &changed, config.min_support, sampler, teacher)?
                {
                    *system = changed;
                    continue 'step;
                }
            }
        }
        return Ok(());
    }
}

/// Merges the states that cost least fidelity, until `system` has at most `most`.
pub(super) fn shrink(
    system: &mut Spa,
    sample: &Sample,
    most: usize,
    max_trials: usize,
    deadline: &Deadline,
) -> Result<(), ModelError> {
    while system.states() > most {
        let mut best: Option<(f64, Spa)> = None;
        for (procedure, dfa) in merges(system).take(max_trials) {
            deadline.check()?;
            let mut merged = system.clone();
            merged.set_procedure(procedure, dfa)?;
            let fidelity = sample.agreement(&merged).balanced();
            if best.as_ref().is_none_or(|best| fidelity > best.0) {
                best = Some((fidelity, merged));
            }
        }
        let Some((_, merged)) = best else { break };
        *system = merged;
    }
    Ok(())
}

/// Each procedure with each of its states replaced by another.
fn merges(system: &Spa) -> Changes<'_> {
    Box::new(state_pairs(system).map(|(procedure, dfa, dropped, kept)| {
        let merged = |state| if state == dropped { kept } else { state };
        let next = |&state: &State, symbol| merged(dfa.next(state, symbol));
        (procedure, Dfa::explore(dfa.symbols(), merged(State::START), next, |&s| dfa.output(s)))
    }))
}

/// Each procedure with the DFA of another, since brackets often hold the same things.
fn borrowings(system: &Spa) -> Changes<'_> {
    let procedures = system.signature().procedures();
    let pairs = procedures.clone().flat_map(move |p| procedures.clone().map(move |q| (p, q)));
    let unlike = pairs.filter(|&(p, q)| system.procedure(p) != system.procedure(q));
    Box::new(unlike.map(|(borrower, lender)| (borrower, system.procedure(lender).clone())))
}

/// Each procedure with one edge led to another state.
fn redirections(system: &Spa) -> Changes<'_> {
    let signature = system.signature();
    let edges = system.signature().procedures().flat_map(move |procedure| {
        let dfa = system.procedure(procedure);
        let symbols = Symbol::all(dfa.symbols()).filter(|&s| signature.role(s) != Role::Return);
        symbols
            .flat_map(move |symbol| State::all(dfa.states()).map(move |s| (procedure, s, symbol)))
    });
    Box::new(edges.flat_map(|(procedure, source, symbol)| {
        let dfa = system.procedure(procedure);
        let targets = State::all(dfa.states()).filter(move |&to| to != dfa.next(source, symbol));
        targets.map(move |target| {
            let mut redirected = dfa.clone();
            redirected.set_transition(source, symbol, target);
            (procedure, redirected)
        })
    }))
}

fn state_pairs(system: &Spa) -> impl Iterator<Item = (Procedure, &Dfa, State, State)> {
    system.signature().procedures().flat_map(|procedure| {
        let dfa = system.procedure(procedure);
        let states = State::all(dfa.states());
        let pairs = states.clone().flat_map(move |p| states.clone().map(move |q| (p, q)));
        pairs.filter(|(p, q)| p != q).map(move |(p, q)| (procedure, dfa, p, q))
    })
}
