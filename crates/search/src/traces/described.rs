//! A machine with its description length: the bits for it, and for the labels that it gets wrong.

use autex_automata::{Class, Mealy, Moore, State, Symbol};

/// What it costs to claim that any label is wrong. A few words are then taken at their word, although
/// it would be shorter to list them than to explain them.
const DOUBT_BITS: f64 = 32.0;

/// A machine of either kind that labels can give.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Table {
    Moore(Moore),
    Mealy(Mealy),
}

impl Table {
    pub(super) fn states(&self) -> usize {
        match self {
            Self::Moore(moore) => moore.states(),
            Self::Mealy(mealy) => mealy.states(),
        }
    }

    fn symbols(&self) -> usize {
        match self {
            Self::Moore(moore) => moore.symbols(),
            Self::Mealy(mealy) => mealy.symbols(),
        }
    }

    /// Runs `word`, shows each transition to `pass`, and calls `wrong` with the length of each prefix
    /// whose label among `labels` it does not give, with that label and with its own. It returns the
    /// state in which the word ends.
    #[inline]
    pub(super) fn check(
        &self,
        (word, labels): (&[Symbol], &[Class]),
        mut pass: impl FnMut(State, Symbol),
        mut wrong: impl FnMut(usize, Class, Class),
    ) -> State {
        let mut state = State::START;
        match self {
            Self::Moore(moore) => {
                for &symbol in word {
                    pass(state, symbol);
                    state = moore.next(state, symbol);
                }
                if labels != [moore.output(state)] {
                    wrong(word.len(), labels[0], moore.output(state));
                }
            }
            Self::Mealy(mealy) => {
                for (length, (&symbol, &label)) in (1..).zip(word.iter().zip(labels)) {
                    pass(state, symbol);
                    let (target, output) = mealy.step(state, symbol);
                    if output != label {
                        wrong(length, label, output);
                    }
                    state = target;
                }
            }
        }
        state
    }
}

/// A minimal machine, and how it fares on some traces.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Described {
    pub(super) table: Table,
    /// How many labels the traces have.
    pub(super) labels: usize,
    /// How many of those it does not give.
    pub(super) errors: usize,
    /// How many of its transitions no trace takes.
    pub(super) unseen: usize,
    /// Whether one of its outputs rests on a single label, as that for a wrong label would.
    pub(super) has_lone_label: bool,
    /// The bits that describe it.
    pub(super) machine_bits: f64,
    /// Those, and the bits that mend its errors.
    pub(super) bits: f64,
}

impl Described {
    /// `table` on `traces`, whose labels have so many `classes`.
    pub(super) fn new<'t>(
        table: &Table,
        traces: impl Iterator<Item = (&'t [Symbol], &'t [Class])>,
        classes: usize,
    ) -> Self {
        let table = match table {
            Table::Moore(moore) => Table::Moore(moore.minimise()),
            Table::Mealy(mealy) => Table::Mealy(mealy.minimise()),
        };
        let states = table.states();
        let symbols = table.symbols();
        let mut passes = vec![0_usize; states * symbols];
        let mut ends = vec![0_usize; states];
        let mut labels = 0;
        let mut errors = 0;
        for trace in traces {
            labels += trace.1.len();
            let pass = |state: State, symbol: Symbol| {
                passes[state.index() * symbols + symbol.index()] += 1;
            };
            let end = table.check(trace, pass, |_, _, _| errors += 1);
            // The label of the empty word can never be given again.
            ends[end.index()] += usize::from(!trace.0.is_empty());
        }
        let is_mealy = matches!(table, Table::Mealy(_));
        let has_lone_label = if is_mealy { &passes } else { &ends }.contains(&1);

        // A transition that no trace takes need not be told, and neither need the order of the states.
        let seen = passes.iter().filter(|&&count| count > 0).count();
        let orders: f64 = (1..states).map(log2).sum();
        let outputs = if is_mealy { seen } else { states };
        let machine_bits =
            (seen as f64 * log2(states) - orders).max(0.0) + outputs as f64 * log2(classes);
        let bits = machine_bits + error_bits(errors, labels, classes);
        Self {
            table,
            labels,
            errors,
            unseen: passes.len() - seen,
            has_lone_label,
            machine_bits,
            bits,
        }
    }

    /// The share of the labels that it gives.
    pub(super) fn accuracy(&self) -> f64 {
        1.0 - self.errors as f64 / self.labels.max(1) as f64
    }
}

/// The most states of a machine that takes at most `bits`, if two transitions of each are taken.
pub(super) fn most_states(bits: f64) -> usize {
    let mut sum = 0.0;
    let fits = |&states: &usize| {
        sum += log2(states) + 2.0;
        sum <= bits
    };
    (1..).take_while(fits).last().unwrap_or(1)
}

/// The bits that say which of so many `labels` are the `errors`, and what they are instead.
fn error_bits(errors: usize, labels: usize, classes: usize) -> f64 {
    if errors == 0 {
        return 0.0;
    }
    let part = |count: usize| count as f64 * (log2(labels) - log2(count));
    DOUBT_BITS + part(errors) + part(labels - errors) + errors as f64 * log2(classes - 1)
}

fn log2(count: usize) -> f64 {
    (count.max(1) as f64).log2()
}
