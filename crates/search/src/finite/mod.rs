//! DFAs and Moore machines: the smallest that is about as faithful as any, and its exceptions.

mod conclusion;
mod exceptions;
mod guidance;
mod interlude;
mod nests;
mod own;
mod proposers;
mod published;
mod rare;
mod search;
mod source;
mod validation;

use autex_learners::Stop;

pub(crate) use self::interlude::Interlude;
use self::search::FiniteSearch;
use crate::driver::drive;
use crate::findings::Findings;
use crate::job::Job;
use crate::{ExtractError, Kind, OracleKind};

pub(crate) fn extract(job: &mut Job<'_>, kind: Kind) -> Result<Findings, ExtractError> {
    extract_with(job, kind, None)
}

pub(crate) fn extract_with(
    job: &mut Job<'_>,
    kind: Kind,
    interlude: Option<&mut dyn Interlude>,
) -> Result<Findings, ExtractError> {
    check(job, kind)?;
    let options = job.options;
    let mut search = FiniteSearch::new(job, kind)?;
    let (machine, stop) = match search.begin() {
        Err(stop) => (search.front.choice().machine.clone(), stop),
        Ok(()) if published::is_named_by(options) => published::run(&mut search),
        Ok(()) => {
            let (mut plan, rule) = (proposers::plan(&search), search.stop_rule());
            if let Some(interlude) = interlude {
                plan.push(Box::new(interlude));
            }
            let stop = match drive(&mut search, &mut plan, rule) {
                Stop::Converged | Stop::Stable | Stop::Stalled if search.front.is_held_back() => {
                    Stop::MaxStates
                }
                stop => stop,
            };
            (search.front.choice().machine.clone(), stop)
        }
    };
    conclusion::conclude(search, &machine, stop)
}

fn check(job: &mut Job<'_>, kind: Kind) -> Result<(), ExtractError> {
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
