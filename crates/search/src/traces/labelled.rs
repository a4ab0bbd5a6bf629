//! The DFA, Moore or Mealy machine of labelled traces.
//!
//! Machines are compared by description length, so every trace teaches and none is spent on
//! validation. Epochs learn from more and more of the traces, and judge on all.

use std::collections::BTreeMap;
use std::rc::Rc;

use autex_automata::formats::Traces;
use autex_automata::{
    Class, Machine, Mealy, ModelError, Moore, NamedMealy, NamedMoore, Output, Words,
};
use autex_learners::Stop;
use autex_words::Sample;

use super::described::{Described, Table};
use super::part::{Part, are_few, labelled};
use super::{FromTraces, Learning, proposers};
use crate::error::ExtractError;
use crate::exceptions::Exception;
use crate::extraction::Extraction;
use crate::job::Job;
use crate::kind::{
    EpochPlan, MachineKind, Measurement, Proposer, Request, Search, StopRule, Study,
};
use crate::names::Kind;

/// What a symbol of the training set takes, with the tree or the tables of local search about it.
const BYTES_PER_SYMBOL: usize = 64;

#[derive(Clone)]
pub(super) struct Labelled {
    kind: Kind,
    /// The name of each class.
    names: Vec<String>,
    /// The class of each of the file's labels. A DFA has two, however its verdicts are spelled.
    classes: Vec<Class>,
    part: Rc<Part>,
    held_out: Rc<Part>,
    /// The machine of one state.
    constant: Described,
    /// The machine with the shortest description so far, within the limit on states.
    pub(super) best: Described,
    /// Whether each label is to be followed, whatever that costs.
    pub(super) is_exhaustive: bool,
    /// Whether the limit on states has cut a proposer short.
    pub(super) is_held_back: bool,
    /// The size of the first epoch's training set.
    first_size: usize,
    max_exceptions: usize,
}

impl Labelled {
    pub(super) fn is_mealy(&self) -> bool {
        self.kind == Kind::Mealy
    }

    /// `table` on the first so many `traces`.
    pub(super) fn describe(&self, table: &Table, traces: usize) -> Described {
        Described::new(table, self.part.iter().take(traces), self.names.len())
    }

    /// Whether `machine` is to be preferred to `other`, on the same traces.
    pub(super) fn prefers(&self, machine: &Described, other: &Described) -> bool {
        let key = |one: &Described| (if self.is_exhaustive { one.errors } else { 0 }, one.bits);
        key(machine) < key(other)
    }

    /// Whether the best machine gives every label, and is so much shorter than they are that no
    /// chance could have made it.
    pub(super) fn is_settled(&self, job: &Job<'_>) -> bool {
        let share = job.options.config.traces.settled_share;
        self.best.errors == 0 && self.best.bits <= share * self.constant.bits
    }

    /// Whether the best machine gives every label, in so few bits that few can be wrong.
    pub(super) fn is_explained(&self, job: &Job<'_>) -> bool {
        let share = job.options.config.traces.noiseless_share;
        self.best.errors == 0 && self.best.bits <= share * self.constant.bits
    }

    /// Whether the best machine has errors, and yet explains much of the labels.
    pub(super) fn is_explained_but_for_errors(&self, job: &Job<'_>) -> bool {
        let share = job.options.config.traces.noisy_share;
        self.best.errors > 0 && self.best.bits <= share * self.constant.bits
    }

    /// Whether the training set of this epoch is as large as it gets.
    pub(super) fn has_all(search: &Search<Self>, job: &Job<'_>) -> bool {
        search.plan().training >= search.kind.largest_size(job)
    }

    fn largest_size(&self, job: &Job<'_>) -> usize {
        self.part.words.symbols().len().min(job.options.memory / BYTES_PER_SYMBOL).max(1)
    }

    /// Judges `table` on all traces, and offers it.
    pub(super) fn offer(search: &mut Search<Self>, table: &Table, job: &mut Job<'_>) {
        if *table == search.kind.best.table {
            return;
        }
        let machine = search.kind.describe(table, usize::MAX);
        search.offer(&machine);
        let kind = &search.kind;
        if table.states() <= search.front().max_states() && kind.prefers(&machine, &kind.best) {
            search.record(None, &machine, &mut job.observer);
            search.kind.best = machine;
        }
    }

    fn output(&self, class: Class) -> Output {
        match self.kind {
            Kind::Dfa => Output::Verdict(class == 1),
            _ => Output::Class(self.names[class as usize].clone()),
        }
    }
}

impl FromTraces for Labelled {
    /// The kind, whose best machine is the result.
    type Kept = Self;

    fn from_traces(
        mut part: Part,
        earlier: Option<&Self>,
        &Learning { traces, kind, options, .. }: &Learning<'_>,
        job: &Job<'_>,
    ) -> Result<Self, ExtractError> {
        let (names, classes): (Vec<String>, Vec<Class>) = match traces.verdicts() {
            Some(verdicts) if kind == Kind::Dfa => {
                (vec!["0".into(), "1".into()], verdicts.into_iter().map(Class::from).collect())
            }
            _ => (traces.classes().to_vec(), (0..traces.classes().len() as Class).collect()),
        };
        part.relabel(|label| classes[label as usize]);

        let mut counts = vec![0_usize; names.len()];
        part.iter().flat_map(|(_, labels)| labels).for_each(|&label| counts[label as usize] += 1);
        let usual = (0..names.len()).max_by_key(|&class| counts[class]).unwrap_or(0) as Class;
        let constant = match kind {
            Kind::Mealy => Table::Mealy(Mealy::constant(job.alphabet.len(), usual)),
            _ => Table::Moore(Moore::constant(job.alphabet.len(), usual)),
        };
        let constant = Described::new(&constant, part.iter(), names.len());

        let config = &options.config.traces;
        let mut kind = Self {
            kind,
            names,
            classes,
            part: Rc::new(part),
            held_out: Rc::default(),
            best: constant.clone(),
            constant,
            is_exhaustive: options.is_exhaustive() || are_few(traces, options),
            is_held_back: false,
            first_size: config.first_size,
            max_exceptions: config.max_exceptions,
        };
        if let Some(earlier) = earlier {
            kind.first_size = 2 * earlier.first_size;
            let machine = kind.describe(&earlier.best.table, usize::MAX);
            if kind.prefers(&machine, &kind.best) {
                kind.best = machine;
            }
        }
        Ok(kind)
    }

    fn keep(search: &Search<Self>) -> Self {
        let best = search.result().clone();
        Self { best, first_size: search.plan().training, ..search.kind.clone() }
    }

    fn open(&mut self, held_out: &Part) {
        let mut held_out = held_out.clone();
        held_out.relabel(|label| self.classes[label as usize]);
        self.held_out = Rc::new(held_out);
    }

    fn is_final(kept: &Self) -> bool {
        Described::new(&kept.best.table, kept.held_out.iter(), kept.names.len()).errors == 0
    }

    /// A Mealy machine's exception is a trace up to its first wrong output.
    fn finish(kept: &Self, traces: &Traces, learned: &mut Extraction) {
        let machine = &kept.best;
        let mut found = BTreeMap::new();
        let mut disagreements = 0;
        let mut is_seen = vec![false; machine.table.states() * traces.alphabet().len()];
        let mut classes = Vec::new();
        for (word, labels) in labelled(traces) {
            classes.clear();
            classes.extend(labels.iter().map(|&label| kept.classes[label as usize]));
            let mut first = None;
            machine.table.check(
                (word, &classes),
                |state, symbol| {
                    is_seen[state.index() * traces.alphabet().len() + symbol.index()] = true
                },
                |length, label, ours| first = first.or(Some((length, label, ours))),
            );
            if let Some((length, label, ours)) = first {
                disagreements += 1;
                found.insert((length, &word[..length], label), ours);
                if found.len() > kept.max_exceptions {
                    found.pop_last();
                }
            }
        }
        let exception = |((_, word, label), ours): ((_, &[_], _), _)| {
            Exception::new(word.to_vec(), kept.output(label), kept.output(ours))
        };
        learned.exceptions = found.into_iter().map(exception).collect();
        if let Some(counts) = &mut learned.traces {
            counts.disagreements = Some(disagreements);
        }

        let unseen = is_seen.iter().filter(|&&is_seen| !is_seen).count();
        if unseen > 0 {
            learned.notes.push(format!(
                "No trace takes {unseen} of its {} transitions. They do what their symbols most \
                 often do, which is a guess.",
                is_seen.len()
            ));
        }
        if machine.table.states() == 1 && disagreements > 0 && !kept.is_held_back {
            let note = "No automaton was found that explains the labels. More traces may show one, \
                        and short ones above all. A `tolerance` of 0 gives one that follows them anyway.";
            learned.notes.push(note.into());
        }
    }
}

impl MachineKind for Labelled {
    type Machine = Described;
    type Label = Option<Class>;

    fn size(&self, machine: &Described) -> usize {
        machine.table.states()
    }

    fn publish(&self, machine: &Described) -> Result<Machine, ExtractError> {
        let names = self.names.clone();
        Ok(match &machine.table {
            Table::Moore(dfa) if self.kind == Kind::Dfa => {
                Machine::Dfa(dfa.map(|class| class == 1))
            }
            Table::Moore(moore) => Machine::Moore(NamedMoore::new(moore.clone(), names)?),
            Table::Mealy(mealy) => Machine::Mealy(NamedMealy::new(mealy.clone(), names)?),
        })
    }

    fn constant(&mut self, _: &Sample) -> Described {
        self.constant.clone()
    }

    fn score(&self, machine: &Described, _: &Sample) -> f64 {
        machine.accuracy()
    }

    fn draw(
        &mut self,
        request: &Request<'_, Described>,
        sample: &mut Sample,
        _: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        self.part.fill(sample, sample.size() + request.size);
        Ok(())
    }

    fn label(&mut self, _: &Words, sample: &mut Sample, _: &mut Job<'_>) -> Result<(), ModelError> {
        self.held_out.fill(sample, usize::MAX);
        Ok(())
    }

    fn describe_test(&self, _: &Job<'_>) -> Option<String> {
        None
    }

    fn proposers(&self, job: &Job<'_>) -> Vec<Box<dyn Proposer<Self>>> {
        proposers::all(self, job)
    }

    fn plan(search: &mut Search<Self>, job: &Job<'_>) -> Option<EpochPlan> {
        let growth = job.options.config.traces.growth;
        let mut training = search.kind.first_size.max(growth * search.plan().training);
        // An epoch on nearly all traces would cost as much as one on all.
        if 2 * training > search.kind.largest_size(job) {
            training = search.kind.largest_size(job);
        }
        for machine in [search.kind.constant.clone(), search.kind.best.clone()] {
            search.offer(&machine);
        }
        Some(EpochPlan { training, max_length: 1, ..EpochPlan::default() })
    }

    /// Errors that further epochs do not explain are noise, if the rest is explained.
    fn stop_rule(search: &Search<Self>, job: &Job<'_>) -> StopRule {
        let kind = &search.kind;
        let patience = if kind.is_settled(job) || Self::has_all(search, job) {
            Some(0)
        } else {
            let is_noisy = kind.best.table.states() > 1 && !kind.is_exhaustive;
            is_noisy.then_some(job.options.config.traces.patience)
        };
        // The front's best may be a machine that has learned errors by heart.
        StopRule { patience, min_gain: 1.0, ..StopRule::default() }
    }

    fn conclude(search: &mut Search<Self>, job: &mut Job<'_>, stop: Stop) -> Option<Stop> {
        let best = &search.kind.best;
        let least = best.accuracy() - job.options.tolerance.unwrap_or(0.0) / 100.0;
        let smaller = search.front().undominated().into_iter().find(|small| small.score >= least);
        let result =
            smaller.filter(|_| least < best.accuracy()).map_or(best, |small| &small.machine);
        let is_held_back = search.kind.is_held_back
            && result.errors > 0
            && result.table.states() == search.front().max_states();
        search.settle(result.clone());
        search.kind.is_held_back = is_held_back;
        Some(match stop {
            Stop::Stable | Stop::MaxStates if is_held_back => Stop::MaxStates,
            Stop::MaxStates => Stop::Stable,
            other => other,
        })
    }

    fn measure(&self, machine: &Described, sample: &Sample) -> Measurement {
        match &machine.table {
            Table::Moore(moore) => Measurement::of_classes(moore, sample),
            Table::Mealy(mealy) => Measurement::of_classes(mealy, sample),
        }
    }

    fn study(_: &mut Search<Self>, _: &Described, _: &Sample, _: &mut Job<'_>) -> Study {
        Study::default()
    }
}
