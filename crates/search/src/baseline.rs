//! What a constant scores, which no result may fall below.

use autex_words::Sample;

use crate::job::Job;
use crate::kind::{MachineKind, Search};

/// So many of the user's words tell a machine from the constant.
const MOST_WORDS: usize = 4000;
/// The share of the remaining time and queries for asking about them.
const ASKING_SHARE: f64 = 0.2;

/// Replaces a result that is no more faithful than a constant by the most faithful machine of the
/// front. Machines are chosen with each class counted equally, which a rough one can do well at while
/// it is wrong on most words.
pub(crate) fn keep_above_constant<K: MachineKind>(search: &mut Search<K>, job: &mut Job<'_>) {
    let at_home = search.kind.measure(search.result(), &search.validation);
    let Some(balanced) = at_home.balanced() else { return };
    // A published method's result is its own.
    if balanced == 1.0 || !job.options.oracles.is_empty() {
        return;
    }

    // The validation words may have the classes in other shares than the user's words do.
    let given = job.given;
    let own = if given.validation.is_empty() { &given.training } else { &given.validation };
    let mut sample = Sample::default();
    if !own.is_empty() {
        let words = own.iter().take(MOST_WORDS).collect();
        let labelled = job.within(ASKING_SHARE, |job| search.kind.label(&words, &mut sample, job));
        if labelled.is_err() {
            sample = Sample::default();
        }
    }
    let sample = if sample.words().is_empty() { &search.validation } else { &sample };

    // A rough machine must win by a standard error, or it would often lose on the test words.
    let constant = search.kind.constant(sample);
    let fidelity = |machine: &K::Machine| search.kind.measure(machine, sample).fidelity();
    let baseline = fidelity(&constant);
    let config = &job.options.config.driver;
    let standard_error = (2.0 * (1.0 - baseline) / sample.count() as f64).sqrt();
    let noise =
        if balanced < config.rough_fidelity { standard_error.min(config.clear_lead) } else { 0.0 };
    if fidelity(search.result()) >= baseline + noise {
        return;
    }
    let mut best = (baseline, &constant);
    for candidate in search.front.undominated() {
        let share = fidelity(&candidate.machine);
        if share > best.0 + noise && candidate.states <= search.front.max_states() {
            best = (share, &candidate.machine);
        }
    }
    log::info!("the choice is no better than a constant, which scores {:.1}%", 100.0 * baseline);
    let machine = best.1.clone();
    search.settle(machine);
}
