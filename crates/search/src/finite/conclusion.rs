//! Measures the result on fresh words, and finds its exceptions.

use autex_automata::{Class, ModelError, Moore, Output, State, Word};
use autex_learners::sample::{Sample, Step};
use autex_learners::{Counterexample, Stop};
use rustc_hash::FxHashSet;

use super::exceptions::{self, Exceptions};
use super::proposers::pumped_length;
use super::search::{FiniteSearch, as_machine};
use super::source::Purpose;
use super::validation::twin_of_start;
use crate::findings::{Findings, Lengths, Measurement};
use crate::{Exception, ExtractError, Kind, Sketch};

/// The most symbols in the test set, and in the search for exceptions.
const LARGEST_TEST: usize = 1 << 18;
/// A person can take in about this many states. A result of twice as many gets a sketch.
const READABLE: usize = 24;

pub(super) fn conclude(
    mut search: FiniteSearch<'_, '_>,
    machine: &Moore,
    mut stop: Stop,
) -> Result<Findings, ExtractError> {
    let (mut fresh, mut exceptions) = (Sample::default(), known_exceptions(&search, machine));
    if !matches!(stop, Stop::Failed(_))
        && let Err(error) = test(&mut search, machine, &mut fresh, &mut exceptions)
        && matches!(stop, Stop::Converged | Stop::Stable)
    {
        stop = error.into();
    }
    let FiniteSearch { job, kind, source, front, .. } = search;
    let (sample, words) = match fresh.size() {
        0 => (&front.metric().ordinary, Measurement::STALE.into()),
        _ => (&fresh, source.description(&job.model)),
    };
    let output = |class: Class| match kind {
        Kind::Moore => Output::Class(class.to_string()),
        _ => Output::Verdict(class == 1),
    };
    let exceptions = Vec::from_iter(exceptions.into_words().map(|(word, class)| Exception {
        network: output(class),
        automaton: output(machine.run(&word)),
        word,
    }));
    let mut measurement = measure(sample, machine, words);
    if machine.states() == 1 && exceptions.is_empty() && measurement.fidelity == 1.0 {
        measurement = measurement.of_one_class();
    }

    let small = &front.best_within(READABLE).machine;
    let sketch = match machine.states() > 2 * READABLE && small.states() > 1 {
        true => Some(Sketch {
            automaton: job.automaton(as_machine(small, kind))?,
            fidelity: sample.agreement(small).accuracy(),
        }),
        false => None,
    };
    Ok(Findings {
        automaton: job.automaton(as_machine(machine, kind))?,
        stop,
        notes: notes(machine, &measurement),
        measurement,
        facts: Vec::new(),
        exceptions,
        curve: front.points(),
        sketch,
    })
}

fn known_exceptions(search: &FiniteSearch<'_, '_>, machine: &Moore) -> Exceptions {
    let (mut exceptions, validation) = (Exceptions::default(), search.front.metric());
    let (output, _) = validation.weighting.empty_word;
    exceptions
        .extend((machine.run(&[]) != output).then_some(Counterexample { word: vec![], output }));
    for known in [&validation.ordinary, &search.counterexamples] {
        exceptions.extend(known.errors(machine, exceptions::MOST));
    }
    exceptions
}

/// Fills `fresh` and `exceptions`, which keep what they have got if this is cut short.
fn test(
    search: &mut FiniteSearch<'_, '_>,
    machine: &Moore,
    fresh: &mut Sample,
    exceptions: &mut Exceptions,
) -> Result<(), ModelError> {
    let FiniteSearch { job, source, size, .. } = search;
    let size = (*size).min(4096.max(*size / 4)).min(LARGEST_TEST);
    let (deadline, model) = (job.closing_deadline(), &mut job.model);
    let drawn = model.until(deadline.share(0.6), |model| {
        source.draw(fresh, size, Purpose::Test, model)?;
        source.challenge(fresh, machine, model)
    });
    exceptions.extend(fresh.errors(machine, exceptions::MOST));
    model.set_deadline(deadline);
    let (scale, seed) = ([pumped_length(job.options, model), 3 * size], source.seed());
    model.ask(|teacher| exceptions.search(machine, scale, seed, teacher)).and(drawn)
}

fn measure(sample: &Sample, machine: &Moore, source: String) -> Measurement {
    let mut lengths = Lengths::default();
    sample.judge(machine, |length, _, _, agrees| lengths.add(length, agrees));
    let spelled = |steps: &[Step]| Word::from_iter(steps.iter().map(|step| step.symbol));
    let distinct = FxHashSet::from_iter(sample.words().map(spelled)).len();
    Measurement::of_classes(&sample.agreement(machine), distinct, lengths, source)
}

fn notes(machine: &Moore, measurement: &Measurement) -> Vec<String> {
    let differs = |twin| machine.output(twin) != machine.output(State::START);
    let notes = [
        (
            measurement.has_one_class,
            "Every word tried got the same answer. If other words are rare, give one with `hints`.",
        ),
        (
            twin_of_start(machine).is_some_and(differs),
            "The start state is there for the empty word alone, on which many networks were never \
             trained.",
        ),
    ];
    notes.into_iter().filter(|&(applies, _)| applies).map(|(_, note)| note.into()).collect()
}
