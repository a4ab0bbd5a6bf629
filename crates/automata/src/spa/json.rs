//! Systems in JSON: for each procedure, each state's edges by the names of their symbols.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Procedure, Role, Signature, Spa};
use crate::formats::json::Format;
use crate::formats::{FormatError, check_transitions};
use crate::{Alphabet, Dfa, State, Symbol};

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    pub(super) alphabet: Vec<String>,
    /// The start procedure is first.
    pub(super) procedures: Vec<StoredProcedure>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredProcedure {
    pub(super) call: Option<String>,
    #[serde(rename = "return")]
    pub(super) closer: Option<String>,
    pub(super) accepting: Vec<u32>,
    /// The start state is first.
    pub(super) transitions: Vec<BTreeMap<String, u32>>,
}

impl Spa {
    /// The format of a system in JSON.
    pub const JSON: Format = Format { name: "autex-spa", version: 1 };

    /// The system in JSON.
    pub fn to_json(&self, alphabet: &Alphabet) -> Result<String, FormatError> {
        let procedures = self.signature.procedures().map(|p| self.store(p, alphabet)).collect();
        Self::JSON.write(&Stored { alphabet: alphabet.names().to_vec(), procedures })
    }

    /// Reads what [`to_json`](Self::to_json) writes. A missing edge rejects.
    pub fn from_json(text: &str) -> Result<(Alphabet, Self), FormatError> {
        Self::JSON.read::<Stored>(text)?.build()
    }

    /// A procedure without its rejecting sink, unless that is its start state.
    fn store(&self, procedure: Procedure, alphabet: &Alphabet) -> StoredProcedure {
        let dfa = self.procedure(procedure);
        let name = |symbol| alphabet.name(symbol).to_owned();
        let is_live = |state| dfa.output(state) || !dfa.is_sink(state);
        let states: Vec<State> =
            State::all(dfa.states()).filter(|&s| s == State::START || is_live(s)).collect();
        let number = |state| states.partition_point(|&other| other < state) as u32;
        let edges = |&state: &State| {
            Symbol::all(dfa.symbols())
                .zip(dfa.successors(state))
                .filter(|&(symbol, &to)| is_live(to) && self.signature.role(symbol) != Role::Return)
                .map(|(symbol, &to)| (name(symbol), number(to)))
                .collect()
        };
        let (call, closer) = self.signature.brackets(procedure).unzip();
        StoredProcedure {
            call: call.map(name),
            closer: closer.map(name),
            accepting: states.iter().filter(|&&s| dfa.output(s)).map(|&s| number(s)).collect(),
            transitions: states.iter().map(edges).collect(),
        }
    }
}

impl Stored {
    pub(super) fn build(self) -> Result<(Alphabet, Spa), FormatError> {
        let alphabet = Alphabet::new(self.alphabet).map_err(FormatError::new)?;
        let states: usize = self.procedures.iter().map(|p| p.transitions.len() + 1).sum();
        check_transitions(states, alphabet.len())?;
        let in_procedure = |at: usize| move |e| FormatError::new(format!("procedure {at}: {e}"));
        let pairs = (self.procedures.iter().enumerate())
            .map(|(at, procedure)| procedure.pair(at == 0, &alphabet).map_err(in_procedure(at)))
            .collect::<Result<Vec<_>, _>>()?;
        let (&start, others) =
            pairs.split_first().ok_or_else(|| FormatError::new("the system has no procedure"))?;
        let others = others.iter().flatten().copied().collect();
        let signature = Signature::new(alphabet.len(), start, others).map_err(FormatError::new)?;

        let mut system = Spa::empty(signature);
        for (at, (stored, pair)) in self.procedures.iter().zip(pairs).enumerate() {
            let dfa = stored.dfa(&alphabet, &system.signature).map_err(in_procedure(at))?;
            let called = pair.and_then(|(call, _)| system.signature.callee(call));
            system
                .set_procedure(called.unwrap_or(Procedure::START), dfa)
                .map_err(FormatError::new)?;
        }
        Ok((alphabet, system))
    }
}

impl StoredProcedure {
    fn pair(
        &self,
        is_start: bool,
        alphabet: &Alphabet,
    ) -> Result<Option<(Symbol, Symbol)>, String> {
        match (&self.call, &self.closer) {
            (Some(call), Some(closer)) => {
                Ok(Some((look_up(call, alphabet)?, look_up(closer, alphabet)?)))
            }
            (None, None) if is_start => Ok(None),
            _ => Err("give it a call and a return symbol; only the first may have neither".into()),
        }
    }

    fn dfa(&self, alphabet: &Alphabet, signature: &Signature) -> Result<Dfa, String> {
        let (states, symbols) = (self.transitions.len(), alphabet.len());
        let state = |&number: &u32| {
            let known = ((number as usize) < states).then_some(State(number));
            known.ok_or_else(|| format!("state {number} has no entry in \"transitions\""))
        };
        let mut outputs = vec![false; states + 1];
        for number in &self.accepting {
            outputs[state(number)?.index()] = true;
        }
        let mut table = vec![State::new(states); (states + 1) * symbols];
        for (source, edges) in self.transitions.iter().enumerate() {
            for (name, target) in edges {
                let symbol = look_up(name, alphabet)?;
                if signature.role(symbol) == Role::Return {
                    return Err(format!(
                        "an edge reads the return symbol {name:?}; make its state accepting instead"
                    ));
                }
                table[source * symbols + symbol.index()] = state(target)?;
            }
        }
        Dfa::from_table(symbols, table, outputs).map_err(|error| error.to_string())
    }
}

fn look_up(name: &str, alphabet: &Alphabet) -> Result<Symbol, String> {
    alphabet.symbol(name).ok_or_else(|| format!("{name:?} is not in the alphabet, {alphabet}"))
}
