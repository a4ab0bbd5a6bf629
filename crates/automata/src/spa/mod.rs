//! Systems of procedural automata (Frohme and Steffen, §3): one DFA for each procedure, in which a
//! call symbol stands for a whole invocation.
//!
//! The paper's systems start with a call and share one return symbol. Here a procedure may also
//! have a closer of its own, and the start procedure may wrap the word without any symbol, so a
//! language of brackets is read as it is written.
//!
//! ```
//! use autex_automata::spa::{Signature, Spa};
//! use autex_automata::{Alphabet, Symbol};
//!
//! let alphabet: Alphabet = "()abc".parse()?;
//! let signature = Signature::bracketed(alphabet.len(), &[(Symbol(0), Symbol(1))])?;
//! let balanced = Spa::well_matched(signature);
//!
//! assert!(balanced.accepts(&alphabet.parse("a(b())")?));
//! assert!(!balanced.accepts(&alphabet.parse(")(")?));
//! assert_eq!(balanced.grammar(&alphabet), "S ::= ( [a-c] | \"(\" S \")\" )*\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dot;
mod equivalence;
mod grammar;
mod json;
mod parse;
mod paths;
mod random;
mod rename;
mod runner;
mod sequences;
mod signature;

pub use parse::Invocation;
pub(crate) use runner::{Run, Runner};
pub use sequences::Sequences;
pub use signature::{Procedure, Role, Signature};

use crate::{BlackBox, Dfa, ModelError, State, Symbol, Words};

/// Why a system could not be built or examined.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpaError(String);

impl From<SpaError> for ModelError {
    fn from(SpaError(message): SpaError) -> Self {
        Self::Failed(message)
    }
}

/// A system of procedural automata (Definition 7).
///
/// Each procedure's DFA reads the whole alphabet. It never meets a return symbol, so those are
/// kept as loops, which add no state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spa {
    signature: Signature,
    procedures: Vec<Dfa>,
}

/// The invocations that are open after some prefix: each one's procedure and state, innermost last.
type Stack = Vec<(Procedure, State)>;

impl Spa {
    /// The system that accepts nothing.
    pub fn empty(signature: Signature) -> Self {
        Self::constant(signature, false)
    }

    /// The system that accepts every well-matched, rooted word (Definition 2).
    pub fn well_matched(signature: Signature) -> Self {
        Self::constant(signature, true)
    }

    fn constant(signature: Signature, accepts: bool) -> Self {
        let dfa = Dfa::constant(signature.symbols(), accepts);
        Self { procedures: vec![dfa; signature.procedures().len()], signature }
    }

    /// Gives `procedure` the language of `dfa`, and keeps the minimal DFA for it.
    pub fn set_procedure(&mut self, procedure: Procedure, mut dfa: Dfa) -> Result<(), SpaError> {
        let (ours, theirs) = (self.signature.symbols(), dfa.symbols());
        if ours != theirs {
            return Err(SpaError(format!("the system reads {ours} symbols and the DFA {theirs}")));
        }
        for symbol in Symbol::all(ours).filter(|&s| self.signature.role(s) == Role::Return) {
            State::all(dfa.states()).for_each(|state| dfa.set_transition(state, symbol, state));
        }
        self.procedures[procedure.index()] = dfa.minimise();
        Ok(())
    }

    /// Which symbols call, return and are internal.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// The DFA of `procedure`.
    pub fn procedure(&self, procedure: Procedure) -> &Dfa {
        &self.procedures[procedure.index()]
    }

    /// The number of states in all procedures, rejecting sinks included.
    pub fn states(&self) -> usize {
        self.procedures.iter().map(Dfa::states).sum()
    }

    /// Whether `word` is in the language, in time linear in its length at any depth.
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        let Some(body) = self.signature.start_body(word) else { return false };
        let mut stack = vec![(Procedure::START, State::START)];
        word[body].iter().all(|&symbol| self.step(&mut stack, symbol)) && self.may_end(&stack)
    }

    /// Whether each non-empty prefix of `word` is in the language, in linear time for all.
    pub fn accepts_prefixes(&self, word: &[Symbol]) -> impl Iterator<Item = bool> {
        let (call, closer) = self.signature.brackets(Procedure::START).unzip();
        let (mut stack, mut goes_on) = (vec![(Procedure::START, State::START)], true);
        word.iter().enumerate().map(move |(position, &symbol)| {
            if position == 0 && call.is_some() {
                goes_on = call == Some(symbol);
                return false;
            }
            let closes = goes_on && closer == Some(symbol) && self.may_end(&stack);
            goes_on = goes_on && self.step(&mut stack, symbol);
            closes || (goes_on && closer.is_none() && self.may_end(&stack))
        })
    }

    /// Reads one symbol of the start procedure's body, and says whether the run goes on.
    #[inline]
    fn step(&self, stack: &mut Stack, symbol: Symbol) -> bool {
        let Some((procedure, state)) = stack.last_mut() else { return false };
        let dfa = self.procedure(*procedure);
        match self.signature.role(symbol) {
            Role::Internal => *state = dfa.next(*state, symbol),
            Role::Call(callee) => {
                *state = dfa.next(*state, symbol);
                stack.push((callee, State::START));
            }
            Role::Return => {
                let returns = dfa.output(*state) && self.signature.is_closed_by(*procedure, symbol);
                stack.pop();
                return returns && !stack.is_empty();
            }
        }
        true
    }

    /// Whether the start procedure's body may end here.
    fn may_end(&self, stack: &[(Procedure, State)]) -> bool {
        matches!(*stack, [(procedure, state)] if self.procedure(procedure).output(state))
    }
}

/// The system of one procedure, which calls nothing.
impl From<&Dfa> for Spa {
    fn from(dfa: &Dfa) -> Self {
        Self { signature: Signature::flat(dfa.symbols()), procedures: vec![dfa.minimise()] }
    }
}

impl BlackBox for Spa {
    type Output = bool;

    fn answer(&mut self, words: &Words) -> Result<Vec<bool>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.signature.symbols())?;
        Ok(words.iter().map(|word| self.accepts(word)).collect())
    }
}
