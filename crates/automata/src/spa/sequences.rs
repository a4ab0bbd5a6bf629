//! Access, terminating and return sequences (Definition 10), and the expansion γ.

use super::paths::Paths;
use super::{Invocation, Procedure, Role, Signature, Spa, SpaError};
use crate::{State, Symbol, Word};

/// For each procedure that is known to run, how to reach it, run it and end the word after it.
/// They turn a word of one procedure into a word of the system (Corollary 1).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequences {
    signature: Signature,
    terminating: Vec<Option<Word>>,
    /// The access and return sequences.
    contexts: Vec<Option<(Word, Word)>>,
}

impl Sequences {
    /// The longest sequence or witness that is derived from a system. A few procedures suffice for
    /// a shortest word that fills any memory.
    pub const MAX_LENGTH: usize = 1 << 22;

    /// No procedure's sequences yet.
    pub fn new(signature: Signature) -> Self {
        let count = signature.procedures().len();
        let mut contexts = vec![None; count];
        let (call, closer) = signature.brackets(Procedure::START).unzip();
        contexts[Procedure::START.index()] = Some((Word::from_iter(call), Word::from_iter(closer)));
        Self { signature, terminating: vec![None; count], contexts }
    }

    /// A body with which `procedure` returns, ts.
    pub fn terminating(&self, procedure: Procedure) -> Option<&[Symbol]> {
        self.terminating[procedure.index()].as_deref()
    }

    /// What stands before and after a body of `procedure` in an accepted word: as and rs.
    pub fn context(&self, procedure: Procedure) -> Option<(&[Symbol], &[Symbol])> {
        self.contexts[procedure.index()].as_ref().map(|(access, rest)| (&access[..], &rest[..]))
    }

    /// The accepted word as · ts · rs, if `procedure` is known to run.
    pub fn witness(&self, procedure: Procedure) -> Option<Word> {
        let (access, rest) = self.context(procedure)?;
        Some([access, self.terminating(procedure)?, rest].concat())
    }

    /// Appends γ(`local`) to `word` (Definition 11): each call is followed by its terminating
    /// sequence, or nothing if none is known, and by its closer.
    pub fn expand(&self, local: &[Symbol], word: &mut Word) {
        for &symbol in local {
            word.push(symbol);
            if let Role::Call(callee) = self.signature.role(symbol) {
                word.extend_from_slice(self.terminating(callee).unwrap_or_default());
                word.extend(self.signature.brackets(callee).map(|(_, closer)| closer));
            }
        }
    }

    /// Appends as · γ(`local`) · rs to `word`, which the system accepts if `procedure` accepts
    /// `local`.
    pub fn embed(&self, procedure: Procedure, local: &[Symbol], word: &mut Word) {
        let (access, rest) = self.context(procedure).unwrap_or_default();
        word.extend_from_slice(access);
        self.expand(local, word);
        word.extend_from_slice(rest);
    }

    /// Takes from the `invocations` of an accepted word each sequence that is new or shorter.
    pub fn shorten(&mut self, invocations: &[Invocation]) {
        // Callees return first, so they have their runs before a caller needs them.
        for Invocation { procedure, projection, .. } in invocations {
            self.offer_run(*procedure, projection);
        }
        for Invocation { procedure: caller, projection, .. } in invocations.iter().rev() {
            let whole = self.length(projection);
            for (at, &symbol) in projection.iter().enumerate() {
                if let Role::Call(callee) = self.signature.role(symbol)
                    && self.is_better_context(*caller, callee, whole - self.length(&[symbol]))
                {
                    self.set_context(*caller, &projection[..at], callee, &projection[at + 1..]);
                }
            }
        }
    }

    fn offer_run(&mut self, procedure: Procedure, local: &[Symbol]) -> bool {
        let is_better =
            self.terminating(procedure).is_none_or(|run| self.length(local) < run.len());
        if is_better {
            let mut run = Word::new();
            self.expand(local, &mut run);
            self.terminating[procedure.index()] = Some(run);
        }
        is_better
    }

    /// Whether a call from `caller`, among other symbols of length `siblings`, is shorter than the
    /// context that `callee` has.
    fn is_better_context(&self, caller: Procedure, callee: Procedure, siblings: usize) -> bool {
        self.context_length(caller).is_some_and(|outer| {
            self.context_length(callee).is_none_or(|known| outer + siblings + 2 < known)
        })
    }

    fn set_context(
        &mut self,
        caller: Procedure,
        before: &[Symbol],
        callee: Procedure,
        after: &[Symbol],
    ) {
        let (outer_access, outer_rest) = self.context(caller).unwrap_or_default();
        let (call, closer) = self.signature.brackets(callee).unzip();
        let (mut access, mut rest) = (outer_access.to_vec(), Word::from_iter(closer));
        self.expand(before, &mut access);
        access.extend(call);
        self.expand(after, &mut rest);
        rest.extend_from_slice(outer_rest);
        self.contexts[callee.index()] = Some((access, rest));
    }

    pub(super) fn context_length(&self, procedure: Procedure) -> Option<usize> {
        self.context(procedure).map(|(access, rest)| access.len() + rest.len())
    }

    /// The length of γ(`local`).
    fn length(&self, local: &[Symbol]) -> usize {
        local.iter().filter_map(|&symbol| self.cost(symbol)).sum()
    }

    fn cost(&self, symbol: Symbol) -> Option<usize> {
        match self.signature.role(symbol) {
            Role::Internal => Some(1),
            Role::Call(callee) => self.terminating(callee).map(|run| run.len() + 2),
            Role::Return => None,
        }
    }

    pub(super) fn costs(&self) -> Vec<Option<usize>> {
        Symbol::all(self.signature.symbols()).map(|symbol| self.cost(symbol)).collect()
    }

    pub(super) fn check_length(length: usize) -> Result<(), SpaError> {
        if length <= Self::MAX_LENGTH {
            return Ok(());
        }
        let most = Self::MAX_LENGTH;
        Err(SpaError(format!("this needs a word of more than {most} symbols, which is the limit")))
    }
}

impl Spa {
    /// The shortest sequences of each procedure. One that no accepted word calls has no
    /// [`witness`](Sequences::witness).
    pub fn sequences(&self) -> Result<Sequences, SpaError> {
        let mut sequences = Sequences::new(self.signature.clone());
        self.find_runs(&mut sequences)?;
        self.find_contexts(&mut sequences)?;
        Ok(sequences)
    }

    /// Shortens the terminating sequences until none can be.
    fn find_runs(&self, sequences: &mut Sequences) -> Result<(), SpaError> {
        loop {
            let (mut shortened, mut longest) = (false, 0);
            for procedure in self.signature.procedures() {
                let cheapest = Paths::cheapest_word(self.procedure(procedure), &sequences.costs());
                let Some((length, local)) = cheapest else { continue };
                longest = longest.max(length);
                shortened |=
                    length <= Sequences::MAX_LENGTH && sequences.offer_run(procedure, &local);
            }
            if !shortened {
                return Sequences::check_length(longest);
            }
        }
    }

    /// Visits the procedures in order of their contexts' lengths, as Dijkstra's algorithm does.
    fn find_contexts(&self, sequences: &mut Sequences) -> Result<(), SpaError> {
        let costs = sequences.costs();
        let mut waiting: Vec<Procedure> = self.signature.procedures().collect();
        while let Some((outer, caller)) =
            waiting.iter().filter_map(|&p| Some((sequences.context_length(p)?, p))).min()
        {
            Sequences::check_length(outer)?;
            waiting.retain(|&procedure| procedure != caller);
            let dfa = self.procedure(caller);
            let (before, after) =
                (Paths::from_start(dfa, &costs), Paths::to_acceptance(dfa, &costs));
            for &callee in &waiting {
                let Some((call, _)) = self.signature.brackets(callee) else { continue };
                let site = |state| {
                    let rest = after.cost(dfa.next(state, call))?;
                    Some((before.cost(state)?.saturating_add(rest), state))
                };
                if let Some((siblings, state)) = State::all(dfa.states()).filter_map(site).min()
                    && costs[call.index()].is_some()
                    && sequences.is_better_context(caller, callee, siblings)
                {
                    Sequences::check_length(siblings)?;
                    let rest = after.word_from(dfa.next(state, call));
                    sequences.set_context(caller, &before.word_to(state), callee, &rest);
                }
            }
        }
        Ok(())
    }
}
