//! Learning from traces: the one search, with no model to ask.

mod described;
mod labelled;
mod part;
mod proposers;

use std::time::Instant;

use autex_automata::formats::{Labelling, Labels, Traces};
use autex_automata::{Alphabet, Automaton, Task, WordModel};
use autex_learners::Stop;

use self::labelled::Labelled;
use self::part::Part;
use crate::driver::{Finished, drive};
use crate::error::ExtractError;
use crate::extraction::Extraction;
use crate::job::Job;
use crate::journal::{Observer, Progress};
use crate::kind::{GivenWords, MachineKind, Search};
use crate::measure::measure;
use crate::names::Kind;
use crate::options::ExtractOptions;
use crate::probabilistic::Frequencies;

/// The kinds that traces can give.
pub const KINDS: &[Kind] = &[Kind::Dfa, Kind::Moore, Kind::Mealy, Kind::Pdfa];

/// The labels that a file must have for `kind`, if it needs any.
pub fn labelling(kind: Kind) -> Option<Labelling> {
    match kind {
        Kind::Dfa | Kind::Moore => Some(Labelling::Words),
        Kind::Mealy => Some(Labelling::Steps),
        _ => None,
    }
}

/// The share of the time for the search that is measured. The rest is for the one on all traces.
const MEASURED_SHARE: f64 = 0.6;

/// What a result has to do with the traces that it was learned from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceCounts {
    /// How many traces were given.
    pub traces: usize,
    /// On how many of them the result contradicts a label, if they have labels.
    pub disagreements: Option<usize>,
    /// Whether the held-out traces changed the result. The figures are then those of the automaton
    /// that was learned without them.
    pub is_refitted: bool,
}

/// The automaton that explains `traces`. Verdicts give a DFA, other labels a Moore machine, an output
/// for each symbol a Mealy machine, and words alone a probabilistic automaton.
///
/// Of the options, `kind`, `max_states`, `tolerance`, `seed`, `time`, `deadline`, `memory` and
/// `config` count. Labels may be wrong, or contradict each other: the result is the automaton that
/// describes them most briefly, its [exceptions](Extraction::exceptions) included. With a `tolerance`
/// of 0, it follows as many as it can instead.
///
/// The figures come from one in five of the distinct traces, which are held out with their copies.
/// After that, those teach too.
///
/// ```
/// use autex_search::automata::formats::{TraceOptions, Traces};
/// use autex_search::{ExtractOptions, learn};
///
/// let text = String::from_iter((0..200).map(|n| format!("{n:b}\t{}\n", n % 3 == 0)));
/// let traces = Traces::parse(&text, &TraceOptions::default())?;
/// let learned = learn(&traces, &ExtractOptions::default())?;
/// assert_eq!((learned.automaton.states(), learned.fidelity), (3, 1.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the traces or the options do not suit the kind. A time limit or an interrupt is no error.
pub fn learn(traces: &Traces, options: &ExtractOptions) -> Result<Extraction, ExtractError> {
    learn_with_progress(traces, options, |_| {})
}

/// As [`learn`], and calls `observer` often on the way.
///
/// # Errors
/// As for [`learn`].
pub fn learn_with_progress(
    traces: &Traces,
    options: &ExtractOptions,
    mut observer: impl FnMut(Progress),
) -> Result<Extraction, ExtractError> {
    let began = Instant::now();
    let kind = kind_for(traces, options.kind)?;
    options.check(kind)?;
    let deadline = options.deadline.within(options.time);
    let options = ExtractOptions { deadline, ..options.clone() };
    let learning = Learning { traces, kind, options: &options, observer: &mut observer };
    let mut learned = match kind {
        Kind::Pdfa => learning.run::<Frequencies>()?,
        _ => learning.run::<Labelled>()?,
    };
    learned.notes.splice(..0, traces.notes().iter().cloned());
    learned.elapsed = began.elapsed();
    Ok(learned)
}

/// A kind that needs no model.
trait FromTraces: MachineKind {
    /// What it keeps of a search that has ended.
    type Kept;

    /// The kind that learns from `part`. It may begin where an `earlier` search on most of that ended.
    fn from_traces(
        part: Part,
        earlier: Option<&Self::Kept>,
        learning: &Learning<'_>,
        job: &Job<'_>,
    ) -> Result<Self, ExtractError>;

    fn keep(search: &Search<Self>) -> Self::Kept;

    /// Takes the labels of the `held_out` traces, once the search has ended.
    fn open(&mut self, _held_out: &Part) {}

    /// Whether the held-out traces have nothing to teach.
    fn is_final(_kept: &Self::Kept) -> bool {
        false
    }

    /// Adds to `learned` what all `traces` say of it.
    fn finish(_kept: &Self::Kept, _traces: &Traces, _learned: &mut Extraction) {}
}

impl FromTraces for Frequencies {
    type Kept = ();

    fn from_traces(
        part: Part,
        _: Option<&()>,
        _: &Learning<'_>,
        job: &Job<'_>,
    ) -> Result<Self, ExtractError> {
        Self::new(part.words, job)
    }

    fn keep(_: &Search<Self>) {}
}

struct Learning<'l> {
    traces: &'l Traces,
    kind: Kind,
    options: &'l ExtractOptions,
    observer: &'l mut dyn FnMut(Progress),
}

impl Learning<'_> {
    fn run<K: FromTraces>(mut self) -> Result<Extraction, ExtractError> {
        let (training, held_out) = Part::split(self.traces, self.options);
        let is_split = !held_out.words.is_empty();
        let test = if is_split { held_out } else { training.clone() };

        let share = if is_split { MEASURED_SHARE } else { 1.0 };
        let (mut kept, mut learned) =
            self.search::<K, _>(training, None, share, |mut finished, job| {
                finished.search.kind.open(&test);
                Ok((K::keep(&finished.search), measure(finished, &test.words, job)?))
            })?;
        learned.measured_on = match is_split {
            true => format!("{} held-out traces", learned.measured_words),
            false => format!("the {} traces that it was learned from", learned.measured_words),
        };
        if !is_split {
            learned.fidelity_interval = None;
            let note =
                "The traces are too few to hold any out, so nothing is known of other words.";
            learned.notes.push(note.into());
        }

        let mut counts = TraceCounts { traces: self.traces.words().len(), ..Default::default() };
        if is_split && !K::is_final(&kept) && !self.options.deadline.is_interrupted() {
            let all = Part::all(self.traces, self.options.seed);
            let again = self.search::<K, _>(all, Some(&kept), 1.0, |finished, _| Ok(finished))?;
            // A search that was cut short may have found less than the first.
            if !matches!(again.stop, Stop::TimeLimit | Stop::Interrupted) {
                let machine = again.search.kind.publish(again.search.result())?;
                let automaton = Automaton::new(self.traces.alphabet().clone(), machine)?;
                counts.is_refitted = automaton != learned.automaton;
                learned.automaton = automaton;
                kept = K::keep(&again.search);
            }
            learned.stop = again.stop;
        }
        learned.traces = Some(counts);
        K::finish(&kept, self.traces, &mut learned);
        Ok(learned)
    }

    /// Searches on `part` for a `share` of the time that is left, and passes that search to `then`.
    fn search<K: FromTraces, T>(
        &mut self,
        part: Part,
        earlier: Option<&K::Kept>,
        share: f64,
        then: impl FnOnce(Finished<K>, &mut Job<'_>) -> Result<T, ExtractError>,
    ) -> Result<T, ExtractError> {
        let mut nobody = NoModel(self.traces.alphabet().clone());
        let given = GivenWords::default();
        let silent = Observer::new(Box::new(|_| {}));
        let mut job = Job::new(&mut nobody, self.options, &given, silent);
        let kind = K::from_traces(part, earlier, self, &job)?;
        job.observer = Observer::new(Box::new(&mut *self.observer));
        let finished = job.within(share, |job| drive(kind, job));
        then(finished, &mut job)
    }
}

/// The kind that was `asked` for, if it suits `traces`, or else the one that their labels call for.
fn kind_for(traces: &Traces, asked: Option<Kind>) -> Result<Kind, ExtractError> {
    /// With more classes than this, each must have a few words.
    const FEW_CLASSES: usize = 10;
    let refuse = |cause: &str| Err(ExtractError::Traces(cause.into()));
    let usual = match traces.labels() {
        Labels::None => Kind::Pdfa,
        Labels::Words(_) if traces.verdicts().is_some() => Kind::Dfa,
        Labels::Words(_) => Kind::Moore,
        Labels::Steps(_) => Kind::Mealy,
    };
    let kind = asked.filter(|&kind| kind != Kind::Auto).unwrap_or(usual);
    let classes = traces.classes().len();
    let is_told = asked.is_none_or(|kind| kind == Kind::Auto);
    let fits_dfa = kind == Kind::Dfa
        || (is_told && strays(traces).nth(1).is_none() && traces.words().len() > FEW_CLASSES);
    // One stray label, such as a total, must not turn verdicts into classes.
    if let Some((line, label)) = strays(traces).next().filter(|_| fits_dfa) {
        return refuse(&format!(
            "line {line}: the label {label:?} is neither 1 nor 0; mend it, or give `kind=\"moore\"`"
        ));
    }
    match (kind, usual) {
        _ if !KINDS.contains(&kind) => {
            refuse("traces give a `kind` of dfa, moore, mealy or pdfa; the others need a model")
        }
        _ if traces.words().symbols().is_empty() => refuse("no trace has a symbol"),
        (Kind::Pdfa, _) | (Kind::Mealy, Kind::Mealy) => Ok(kind),
        (Kind::Mealy, _) => refuse("a Mealy machine needs an output for each symbol of a trace"),
        (_, Kind::Pdfa | Kind::Mealy) => {
            refuse("a DFA or a Moore machine needs one label for each word")
        }
        (Kind::Dfa, Kind::Moore) => refuse("the labels are -1 and 0 both; give `kind=\"moore\"`"),
        _ if classes < 2 => refuse(
            "every word has the same label; add others, or learn from the words alone with \
             `kind=\"pdfa\"`",
        ),
        _ if classes > FEW_CLASSES.max(traces.words().len() / 2) => refuse(
            "nearly every word has a label of its own; a label must follow its word, and the \
             outputs of a Mealy machine need spaces between them",
        ),
        _ => Ok(kind),
    }
}

/// The line and the label of each word whose label is no verdict.
fn strays(traces: &Traces) -> impl Iterator<Item = (usize, &String)> {
    let is_stray =
        Vec::from_iter(traces.classes().iter().map(|name| Traces::verdict(name).is_none()));
    let labels = match traces.labels() {
        Labels::Words(labels) => &labels[..],
        _ => &[],
    };
    let strays =
        traces.lines().iter().zip(labels).filter(move |(_, label)| is_stray[**label as usize]);
    strays.map(|(&line, &label)| (line, &traces.classes()[label as usize]))
}

/// Stands where a search has its model, and answers nothing.
struct NoModel(Alphabet);

impl WordModel for NoModel {
    fn alphabet(&self) -> &Alphabet {
        &self.0
    }

    fn task(&self) -> Task {
        Task::Classifier
    }

    fn steps(&self) -> u64 {
        0
    }
}
