//! DFAs and Moore machines: the smallest that is about as faithful as any, and its exceptions.

mod cluster;
mod curve;
mod exact;
mod exceptions;
mod fit;
mod last_symbol;
mod own;
mod rare;
mod sample;
mod search;
mod source;
mod subject;

use autex_automata::{Moore, NamedMoore, State};
use autex_learners::{Counterexample, Stop};

use self::curve::twin_of_start;
use self::exceptions::Exceptions;
use self::sample::Sample;
use self::search::Search;
use self::source::Purpose;
use self::subject::Subject;
use super::job::Job;
use super::{Exception, ExtractError, Extraction, Fact, Kind, OracleKind};
use crate::model::{Model, Task};
use crate::{Automaton, Machine, Output};

/// The most symbols in the sample for the report, and in the search for exceptions.
const LARGEST_REPORT: usize = 1 << 18;

pub(super) fn extract(
    model: &mut Model,
    kind: Kind,
    job: &mut Job<'_>,
) -> Result<Extraction, ExtractError> {
    check(model, kind, job)?;
    let as_machine: fn(&Moore) -> Machine = match kind {
        Kind::Dfa => |machine| Machine::Dfa(machine.map(|class| class == 1)),
        _ => |machine| Machine::Moore(NamedMoore::numbered(machine.clone())),
    };
    let (deadline, cache_bytes) = (job.deadline.clone(), job.options.memory / 4);
    let subject = Subject { model, deadline, queries: 0, cache_bytes };
    let mut search = Search::new(job, subject, as_machine);
    let ending = search.run();
    let Some(choice) = search.curve.choice() else {
        return Err(ending
            .err()
            .map_or_else(|| ExtractError::Options("no result".into()), Into::into));
    };
    let machine = choice.machine.clone();
    let automaton = Automaton::new(search.job.alphabet.clone(), as_machine(&machine))?;
    Ok(conclude(search, &machine, automaton, ending.unwrap_or_else(Stop::from)))
}

fn check(model: &mut Model, kind: Kind, job: &Job<'_>) -> Result<(), ExtractError> {
    model.classifier()?;
    let refuse = |fault: String| Err(ExtractError::Options(fault));
    if kind == Kind::Dfa && model.classes() > 2 {
        let classes = model.classes();
        return refuse(format!(
            "the model has {classes} classes, and a DFA has two; give --as moore, or --accepting-class"
        ));
    }
    for oracle in &job.options.oracles {
        match oracle {
            OracleKind::Abstraction | OracleKind::Novelty if !model.has_states() => {
                return refuse(format!(
                    "--oracle {oracle} reads hidden states, and this model is a black box; leave it out"
                ));
            }
            OracleKind::Sampling if model.task() != Task::LanguageModel => {
                return refuse("--oracle sampling needs a language model; leave it out".into());
            }
            _ => {}
        }
    }
    Ok(())
}

/// Measures the result on fresh words, and finds its exceptions.
fn conclude(
    search: Search<'_, '_>,
    machine: &Moore,
    automaton: Automaton,
    mut stop: Stop,
) -> Extraction {
    let Search { job, mut subject, mut source, curve, exact, size, .. } = search;
    let size = size.min(4096.max(size / 4)).min(LARGEST_REPORT);
    let (mut fresh, mut exceptions) = (Sample::default(), Exceptions::default());
    let (empty, _) = curve.jury.empty_word;
    exceptions.extend(
        (machine.run(&[]) != empty).then_some(Counterexample { word: vec![], output: empty }),
    );
    for known in [&curve.jury.ordinary, &exact.counterexamples] {
        exceptions.extend(known.errors(machine, exceptions::MOST));
    }
    if !matches!(stop, Stop::Failed(_)) {
        let deadline = job.closing_deadline();
        subject.deadline = deadline.share(0.6);
        let drawn = source.draw(&mut fresh, size, Purpose::Reporting, &mut subject);
        let drawn = drawn.and_then(|()| source.challenge(&mut fresh, machine, &mut subject));
        exceptions.extend(fresh.errors(machine, exceptions::MOST));
        subject.deadline = deadline;
        let (scale, seed) =
            ([exact::pumped_length(job.options, &subject), 3 * size], source.seed());
        let searched = subject.ask(|teacher| exceptions.search(machine, scale, seed, teacher));
        if let (Err(error), Stop::Converged | Stop::Stable) = (searched.and(drawn), &stop) {
            stop = error.into();
        }
    }

    let (sample, words) = match fresh.size() {
        0 => (&curve.jury.ordinary, "words that also chose the result".into()),
        _ => (&fresh, source.description(&subject)),
    };
    let (agreement, found) = (sample.agreement(machine), Vec::from_iter(exceptions.into_words()));
    let measured_on = (agreement.words(), &words[..]);
    let mut extraction = Extraction::new(automaton, stop, agreement.plain(), measured_on);
    let (empty, classes) = (machine.run(&[]), sample.class_counts());
    extraction.has_one_class = machine.states() == 1
        && found.is_empty()
        && classes.iter().zip(0..).all(|(&count, class)| count == 0 || class == empty);
    if !extraction.has_one_class {
        extraction.add_interval(sample.words().count());
        let balanced = agreement.balanced();
        let text = format!("{:.2}%, with each class counted equally", 100.0 * balanced);
        extraction.facts.push(Fact::new("balanced_fidelity", balanced, text));
    }
    let output = |class: u32| match extraction.automaton.machine() {
        Machine::Dfa(_) => Output::Verdict(class == 1),
        _ => Output::Class(class.to_string()),
    };
    let exception = |(word, class): (Vec<_>, _)| Exception {
        network: output(class),
        automaton: output(machine.run(&word)),
        word,
    };
    extraction.exceptions = found.into_iter().map(exception).collect();
    extraction.by_length = sample.by_length(machine);
    extraction.curve = curve.points();
    extraction.notes = notes(machine, &extraction);
    extraction.membership_queries = subject.queries;
    extraction
}

fn notes(machine: &Moore, extraction: &Extraction) -> Vec<String> {
    /// A person can take in about this many states.
    const READABLE: usize = 30;
    let mut notes = Vec::new();
    if extraction.has_one_class {
        notes.push(
            "Every word tried got the same answer. If other words are rare, give one with --hint."
                .into(),
        );
    }
    if twin_of_start(machine)
        .is_some_and(|twin| machine.output(twin) != machine.output(State::START))
    {
        notes.push(
            "The start state is there for the empty word alone, on which many networks were never \
             trained."
                .into(),
        );
    }
    let small = extraction.curve.iter().rfind(|point| point.states <= READABLE);
    if let Some(point) = small.filter(|_| machine.states() > 2 * READABLE) {
        let (states, percent) = (point.states, 100.0 * point.fidelity);
        notes.push(format!(
            "With --max-states {states}, the balanced fidelity is about {percent:.1}%."
        ));
    }
    notes
}
