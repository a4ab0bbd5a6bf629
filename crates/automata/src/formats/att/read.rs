//! From AT&T's text to a DFA, a Mealy machine or a probabilistic automaton.

use std::cell::Cell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{SymbolTable, name, rows};
use crate::formats::{FormatError, check_transitions};
use crate::{Alphabet, Dfa, Machine, Mealy, Moore, Pdfa, State, Symbol};

/// The most arcs that are followed to make an acceptor deterministic.
const MOST_STEPS: usize = 1 << 24;

struct Arc {
    line: usize,
    from: usize,
    to: usize,
    /// `None` reads nothing.
    input: Option<Symbol>,
    output: String,
    weight: f64,
}

/// A file's states are numbered from 0 in the order of their first mention.
struct Fst {
    symbols: usize,
    arcs: Vec<Arc>,
    /// Each state's weight for the end, which is infinite unless it is final.
    finals: Vec<f64>,
}

/// Whether `text` has the shape of this format.
pub(crate) fn is_att(text: &str) -> bool {
    let is_entry = |(_, fields): (usize, Vec<&str>)| {
        let states = if fields.len() > 2 { 2 } else { 1 };
        fields.len() < 6 && fields.iter().take(states).all(|state| state.parse::<u64>().is_ok())
    };
    rows(text).all(is_entry) && rows(text).any(|(_, fields)| fields.len() > 2)
}

/// Reads `text`, whose labels are in `table` if there is one.
pub(crate) fn read(
    text: &str,
    table: Option<&SymbolTable>,
) -> Result<(Alphabet, Machine), FormatError> {
    let rows = Vec::from_iter(rows(text));
    if rows.is_empty() {
        return Err(FormatError::new("the file has no arc and no final state"));
    }
    let arcs = || rows.iter().filter(|(_, fields)| fields.len() > 2);
    let label_columns = label_columns(&Vec::from_iter(arcs().map(|(_, fields)| &fields[2..])))?;
    let labels = arcs().flat_map(|(line, fields)| {
        fields[2..2 + label_columns].iter().map(move |&label| (*line, label))
    });
    let meanings = meanings(&Vec::from_iter(labels), table)?;

    let mut seen = FxHashSet::default();
    let mut inputs = Vec::from_iter(arcs().map(|(_, fields)| &meanings[fields[2]]));
    inputs.retain(|(_, name)| !name.is_empty() && seen.insert(name));
    inputs.sort_by_key(|(rank, _)| rank);
    let alphabet = Alphabet::new(inputs.iter().map(|(_, name)| name)).map_err(FormatError::new)?;

    let mut fst = Fst { symbols: alphabet.len(), arcs: Vec::new(), finals: Vec::new() };
    let mut states = FxHashMap::default();
    for &(line, ref fields) in &rows {
        let mut state = |field: &str| {
            let fault = |_| FormatError::at(line, format!("{field:?} is no number of a state"));
            let next = states.len();
            field.parse::<u64>().map(|number| *states.entry(number).or_insert(next)).map_err(fault)
        };
        let from = state(fields[0])?;
        if let [_, to, input, rest @ ..] = &fields[..] {
            let (output, rest) =
                if label_columns == 2 { (&rest[0], &rest[1..]) } else { (input, rest) };
            fst.arcs.push(Arc {
                line,
                from,
                to: state(to)?,
                input: alphabet.symbol(&meanings[input].1),
                output: meanings[output].1.clone(),
                weight: weight(rest, line)?,
            });
        }
        fst.finals.resize(states.len(), f64::INFINITY);
        if fields.len() <= 2 {
            fst.finals[from] = weight(&fields[1..], line)?;
        }
    }
    fst.finals.resize(states.len().max(1), f64::INFINITY);
    check_transitions(fst.finals.len(), fst.symbols)?;

    let copies = |arc: &Arc| arc.input.map_or("", |symbol| alphabet.name(symbol)) == arc.output;
    let mut weights = fst.arcs.iter().map(|arc| &arc.weight).chain(&fst.finals);
    let machine = match (fst.arcs.iter().all(copies), weights.any(|weight| weight.is_normal())) {
        (true, false) => Machine::Dfa(fst.acceptor()?),
        (true, true) => Machine::Pdfa(fst.probabilistic()?),
        (false, false) => Machine::Mealy(fst.transducer()?.named()),
        (false, true) => {
            let fault = "this is a weighted transducer; drop its weights, or its outputs";
            return Err(FormatError::new(fault));
        }
    };
    Ok((alphabet, machine))
}

/// Whether each arc has one label, or an input and an output. `arcs` are without their states.
fn label_columns(arcs: &[&[&str]]) -> Result<usize, FormatError> {
    let seconds = || arcs.iter().filter_map(|fields| fields.get(1));
    if arcs.is_empty() || arcs.iter().any(|fields| fields.len() == 1) {
        return Ok(1);
    }
    let is_pair = |fields: &&[&str]| fields.len() > 2 || fields[1].parse::<f64>().is_err();
    if arcs.iter().any(is_pair) || arcs.iter().all(|fields| fields[0] == fields[1]) {
        return Ok(2);
    }
    if seconds().all(|field| field.parse::<u64>().is_ok()) {
        return Err(FormatError::new(
            "the fourth column may be an output or a weight; put the weight 0 after an output, or \
             write a weight as 1.0",
        ));
    }
    Ok(1)
}

/// For each of `labels`, its place in the alphabet's order and the name that it stands for.
fn meanings<'t>(
    labels: &[(usize, &'t str)],
    table: Option<&SymbolTable>,
) -> Result<FxHashMap<&'t str, (u64, String)>, FormatError> {
    let are_numbers = labels.iter().all(|(_, label)| label.parse::<u64>().is_ok());
    let Some(SymbolTable { numbers, .. }) = table else {
        if let Some((line, _)) = labels.iter().find(|(_, label)| are_numbers && *label == "0") {
            return Err(FormatError::at(
                *line,
                "the label 0 may be a symbol, or stand for none; put the table of symbols beside \
                 this file, with the extension .syms",
            ));
        }
        return Ok(labels.iter().map(|&(_, label)| (label, (0, name(label)))).collect());
    };
    // `fstprint` writes numbers unless it is given the table.
    let is_numbered = are_numbers && labels.iter().any(|(_, label)| !numbers.contains_key(*label));
    let names: FxHashMap<u64, &str> = numbers.iter().map(|(name, &n)| (n, name.as_str())).collect();
    let meaning = |&(line, label): &(usize, &'t str)| {
        let entry = match is_numbered {
            true => label.parse().ok().and_then(|number| Some((number, *names.get(&number)?))),
            false => numbers.get(label).map(|&number| (number, label)),
        };
        let (number, text) = entry.ok_or_else(|| {
            FormatError::at(
                line,
                format!("the .syms file beside this one lacks the label {label:?}"),
            )
        })?;
        Ok((label, (number, if number == 0 { String::new() } else { name(text) })))
    };
    labels.iter().map(meaning).collect()
}

/// The weight in the last `fields` of a line. Without any, it is 0.
fn weight(fields: &[&str], line: usize) -> Result<f64, FormatError> {
    match fields {
        [] => Some(0.0),
        [field] => field.parse().ok().filter(|&weight: &f64| weight > f64::NEG_INFINITY),
        _ => None,
    }
    .ok_or_else(|| {
        FormatError::at(line, format!("expected a weight, and found {:?}", fields.join(" ")))
    })
}

impl Fst {
    /// By the subset construction, since OpenFst's acceptors need not be deterministic.
    fn acceptor(&self) -> Result<Dfa, FormatError> {
        let mut targets = FxHashMap::<_, Vec<usize>>::default();
        for arc in self.arcs.iter().filter(|arc| arc.weight.is_finite()) {
            targets.entry((arc.from, arc.input)).or_default().push(arc.to);
        }
        // A deterministic acceptor takes two steps for each transition, however large it is.
        let most_steps = MOST_STEPS + 4 * (self.finals.len() + 1) * self.symbols;
        let steps = Cell::new(0);
        let after = |state: usize, input| {
            let found = targets.get(&(state, input)).map_or(&[][..], Vec::as_slice);
            steps.set(steps.get() + 1 + found.len());
            if steps.get() > most_steps { &[] } else { found }
        };
        let closure = |mut open: Vec<usize>| {
            let mut reached = BTreeSet::new();
            while let Some(state) = open.pop() {
                if reached.insert(state) {
                    open.extend(after(state, None));
                }
            }
            Vec::from_iter(reached)
        };
        let next = |states: &Vec<usize>, symbol| {
            closure(states.iter().flat_map(|&state| after(state, Some(symbol))).copied().collect())
        };
        let accepts = |states: &Vec<usize>| states.iter().any(|&s| self.finals[s].is_finite());
        let dfa = Dfa::explore(self.symbols, closure(vec![0]), next, accepts);
        if steps.get() > most_steps {
            return Err(FormatError::new("this is too large to determinise; use fstdeterminize"));
        }
        Ok(dfa)
    }

    /// The one arc of each state and symbol, if it has one.
    fn table(&self) -> Result<Vec<Option<&Arc>>, FormatError> {
        let mut table = vec![None; self.finals.len() * self.symbols];
        for arc in &self.arcs {
            let cell = arc.input.map(|symbol| &mut table[arc.from * self.symbols + symbol.index()]);
            if cell.is_none_or(|cell| cell.replace(arc).is_some()) {
                let fault = "with weights or outputs, each arc of a state must read another symbol; \
                             use fstrmepsilon and fstdeterminize";
                return Err(FormatError::at(arc.line, fault));
            }
        }
        Ok(table)
    }

    fn probabilistic(&self) -> Result<Pdfa, FormatError> {
        let table = self.table()?;
        let targets = table.iter().map(|arc| arc.map_or(State::START, |arc| State::new(arc.to)));
        let mut probabilities = Vec::new();
        for (state, end) in self.finals.iter().enumerate() {
            let row = &table[state * self.symbols..][..self.symbols];
            let weights = row.iter().map(|arc| arc.map_or(f64::INFINITY, |arc| arc.weight));
            probabilities.extend(weights.chain([*end]).map(|weight| (-weight).exp()));
        }
        Moore::from_table(self.symbols, targets.collect(), vec![(); self.finals.len()])
            .and_then(|transitions| Pdfa::new(transitions, probabilities))
            .map_err(|error| {
                FormatError::new(format!(
                    "weights in AT&T's text format are read as the negative logarithms of a \
                     probabilistic automaton, but {error}; give any other as a WFA in JSON"
                ))
            })
    }

    /// A missing arc gives the empty output, as does all that follows.
    fn transducer(&self) -> Result<Mealy<&str>, FormatError> {
        if self.finals.iter().any(|weight| weight.is_infinite()) {
            let fault = "a transducer is read as a Mealy machine, so each state must be final";
            return Err(FormatError::new(fault));
        }
        let table = self.table()?;
        let step = |state: &Option<usize>, symbol: Symbol| {
            let arc = state.and_then(|state| table[state * self.symbols + symbol.index()]);
            let arc = arc.filter(|arc| arc.weight.is_finite());
            arc.map_or((None, ""), |arc| (Some(arc.to), arc.output.as_str()))
        };
        Ok(Mealy::explore(self.symbols, Some(0), step))
    }
}
