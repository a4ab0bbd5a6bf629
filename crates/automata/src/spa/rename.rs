//! The same system over other symbols.

use super::{Procedure, Role, Signature, Spa, SpaError};
use crate::{Alphabet, Dfa, State, Symbol};

impl Spa {
    /// This system, which reads `from`, as one that reads `to`. Symbols are matched by name, and a
    /// word with a symbol that only one of the two has is rejected.
    pub fn renamed(&self, from: &Alphabet, to: &Alphabet) -> Result<Self, SpaError> {
        self.mapped(to.len(), |symbol| to.symbol(from.name(symbol)))
    }

    /// The system that reads each symbol as this one reads its entry in `meanings`.
    pub(crate) fn relabelled(&self, meanings: &[Symbol]) -> Result<Self, SpaError> {
        let only = |old: Symbol| {
            let mut new = Symbol::all(meanings.len()).filter(|new| meanings[new.index()] == old);
            let first = new.next().filter(|_| new.next().is_none());
            first.ok_or_else(|| SpaError("a bracket must stay one symbol".into()))
        };
        let mut pairs = Vec::new();
        for procedure in self.signature.procedures() {
            let brackets = self.signature.brackets(procedure);
            pairs
                .push(brackets.map(|(call, closer)| Ok((only(call)?, only(closer)?))).transpose()?);
        }
        let others = pairs[1..].iter().flatten().copied().collect();
        let mut system = Self::empty(Signature::new(meanings.len(), pairs[0], others)?);
        let columns = Vec::from_iter(meanings.iter().copied().map(Some));
        for (old, pair) in self.signature.procedures().zip(pairs) {
            let new = pair.and_then(|(call, _)| system.signature.callee(call));
            system.set_procedure_over(new.unwrap_or(old), self.procedure(old), &columns)?;
        }
        Ok(system)
    }

    /// The same language, with no pair that accepted words do without.
    pub(super) fn without_idle_procedures(&self) -> Result<Self, SpaError> {
        let sequences = self.sequences()?;
        let is_idle = |symbol| {
            self.signature.callee(symbol).is_some_and(|callee| sequences.witness(callee).is_none())
        };
        self.mapped(self.signature.symbols(), |symbol| (!is_idle(symbol)).then_some(symbol))
    }

    fn mapped(
        &self,
        symbols: usize,
        new_symbol: impl Fn(Symbol) -> Option<Symbol>,
    ) -> Result<Self, SpaError> {
        let old = &self.signature;
        let new_pair = |procedure| {
            let (call, closer) = old.brackets(procedure)?;
            new_symbol(call).zip(new_symbol(closer))
        };
        let start = new_pair(Procedure::START);
        if start.is_some() != old.brackets(Procedure::START).is_some() {
            return Ok(Self::empty(Signature::flat(symbols)));
        }
        let others = old.procedures().skip(1).filter_map(new_pair).collect();
        let mut system = Self::empty(Signature::new(symbols, start, others)?);

        let mut columns = vec![None; symbols];
        for symbol in Symbol::all(old.symbols()) {
            let kept = match old.role(symbol) {
                Role::Internal => new_symbol(symbol),
                Role::Call(callee) => new_pair(callee).map(|(call, _)| call),
                Role::Return => None,
            };
            if let Some(new) = kept {
                columns[new.index()] = Some(symbol);
            }
        }
        for procedure in old.procedures() {
            let called = new_pair(procedure).and_then(|(call, _)| system.signature.callee(call));
            if let Some(new) = called.or((procedure == Procedure::START).then_some(procedure)) {
                system.set_procedure_over(new, self.procedure(procedure), &columns)?;
            }
        }
        Ok(system)
    }

    /// Gives `procedure` the language of a DFA over other symbols. `columns` has, for each symbol
    /// of the system, the DFA's symbol for it, or `None` to reject it.
    pub fn set_procedure_over(
        &mut self,
        procedure: Procedure,
        dfa: &Dfa,
        columns: &[Option<Symbol>],
    ) -> Result<(), SpaError> {
        let next = |state: &Option<State>, symbol: Symbol| {
            dfa.successors((*state)?).get(columns[symbol.index()]?.index()).copied()
        };
        let accepts = |state: &Option<State>| state.is_some_and(|state| dfa.output(state));
        self.set_procedure(
            procedure,
            Dfa::explore(columns.len(), Some(State::START), next, accepts),
        )
    }
}
