//! The words on which kinds are compared, and each kind's fidelity on them.

use autex_automata::{BlackBox, Class, Machine, ModelError, Words};
use autex_learners::counter::TestWords;
use autex_learners::sample::Agreement;
use autex_words::Sampler;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use crate::ExtractError;
use crate::job::Job;

/// Kinds are compared on so many words from each, of up to this many times the usual length.
const WORDS_EACH: usize = 600;
const STRETCH: usize = 2;

pub(super) fn deep_length(job: &Job<'_>) -> usize {
    /// Beyond this, longer words only take longer.
    const LONGEST: usize = 400;
    (STRETCH * job.options.max_length).min(LONGEST).min(job.model.length_limit())
}

pub(super) fn deep_fidelities(
    job: &mut Job<'_>,
    machines: &[&Machine],
    rng: &mut Pcg64Mcg,
) -> Result<Vec<f64>, ExtractError> {
    fidelities(job, machines, deep_length(job), rng)
}

/// The balanced fidelity of each of `machines`, on words from all of them. Each one's words show
/// where the others go wrong.
pub(super) fn fidelities(
    job: &mut Job<'_>,
    machines: &[&Machine],
    length: usize,
    rng: &mut Pcg64Mcg,
) -> Result<Vec<f64>, ExtractError> {
    let mut words = Words::new();
    for machine in machines {
        words.extend(own_words(machine, WORDS_EACH, length, rng)?.iter());
    }
    let classes = job.model.ask(|teacher| teacher.answer(&words))?;
    let fidelity = |machine: &&Machine| {
        let mut agreement = Agreement::default();
        for (word, &class) in words.iter().zip(&classes) {
            let agrees = match machine {
                Machine::Spa(system) => Class::from(system.accepts(word)) == class,
                other => matches!(other, Machine::Counter(counter) if counter.run(word) == class),
            };
            agreement.add(class, 1, agrees);
        }
        agreement.balanced()
    };
    Ok(machines.iter().map(fidelity).collect())
}

/// Words of a grammar or a counter automaton, and their near misses.
pub(super) fn own_words(
    machine: &Machine,
    count: usize,
    length: usize,
    rng: &mut Pcg64Mcg,
) -> Result<Words, ExtractError> {
    Ok(match machine {
        Machine::Counter(counter) => TestWords::new(counter, length, rng.random())?.draw(count),
        Machine::Spa(system) => {
            let words = system.random_words(count / 2, length, rng.random());
            let mut words = words.map_err(ModelError::from)?;
            let misses = Sampler::new(system.signature().symbols(), rng.random())
                .mutations(&words, count / 2);
            words.extend(misses.iter());
            words.iter().filter(|word| word.len() <= length).collect()
        }
        _ => Words::new(),
    })
}
