//! Call, internal and return symbols (Definition 1).

use std::ops::Range;

use super::SpaError;
use crate::Symbol;

/// A procedure of a system. The start procedure is first, and the others follow in the order of
/// their call symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Procedure(u32);

impl Procedure {
    /// The procedure in which every word starts, c₀.
    pub const START: Self = Self(0);

    /// The procedure's position, for indexing tables.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a symbol does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It stays in the procedure.
    Internal,
    /// It enters this procedure.
    Call(Procedure),
    /// It leaves the innermost procedure, which must be one that it closes.
    Return,
}

/// The role of each symbol of an alphabet, and with that the procedures of a system.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    roles: Vec<Role>,
    brackets: Vec<Option<(Symbol, Symbol)>>,
}

impl Signature {
    /// The most call symbols that a system may have.
    pub const MAX_CALLS: usize = 1024;

    /// The paper's alphabet: every word starts with the first of `calls`, and `ret` closes all.
    pub fn instrumented(symbols: usize, calls: &[Symbol], ret: Symbol) -> Result<Self, SpaError> {
        let mut pairs = calls.iter().map(|&call| (call, ret));
        let start = pairs.next().ok_or_else(|| SpaError("a system needs a call symbol".into()))?;
        Self::new(symbols, Some(start), pairs.collect())
    }

    /// A procedure for each pair of an opener and a closer, and a main procedure that wraps the
    /// word. Pairs may share a closer.
    pub fn bracketed(symbols: usize, pairs: &[(Symbol, Symbol)]) -> Result<Self, SpaError> {
        Self::new(symbols, None, pairs.to_vec())
    }

    pub(super) fn flat(symbols: usize) -> Self {
        Self { roles: vec![Role::Internal; symbols], brackets: vec![None] }
    }

    pub(super) fn new(
        symbols: usize,
        start: Option<(Symbol, Symbol)>,
        mut others: Vec<(Symbol, Symbol)>,
    ) -> Result<Self, SpaError> {
        if others.len() + usize::from(start.is_some()) > Self::MAX_CALLS {
            let most = Self::MAX_CALLS;
            return Err(SpaError(format!("a system may have at most {most} call symbols")));
        }
        others.sort_unstable();
        let brackets: Vec<_> = [start].into_iter().chain(others.into_iter().map(Some)).collect();
        let mut roles = vec![Role::Internal; symbols];
        for (procedure, pair) in (0..).map(Procedure).zip(&brackets) {
            let Some((call, closer)) = *pair else { continue };
            for (symbol, role) in [(call, Role::Call(procedure)), (closer, Role::Return)] {
                let fault = match (roles.get(symbol.index()), role) {
                    (Some(Role::Internal), _) | (Some(Role::Return), Role::Return) => {
                        roles[symbol.index()] = role;
                        continue;
                    }
                    (Some(Role::Call(_)), Role::Call(_)) => "a symbol opens two pairs",
                    (Some(_), _) => "a symbol both opens and closes",
                    (None, _) => "a symbol is outside the alphabet",
                };
                return Err(SpaError(format!("{fault}; each pair needs an opener of its own")));
            }
        }
        Ok(Self { roles, brackets })
    }

    /// The size of the alphabet.
    pub fn symbols(&self) -> usize {
        self.roles.len()
    }

    /// What `symbol` does.
    #[inline]
    pub fn role(&self, symbol: Symbol) -> Role {
        self.roles[symbol.index()]
    }

    /// The internal symbols, in order.
    pub fn internals(&self) -> impl Iterator<Item = Symbol> {
        Symbol::all(self.symbols()).filter(|&symbol| self.role(symbol) == Role::Internal)
    }

    /// The procedures, in order.
    pub fn procedures(&self) -> impl ExactSizeIterator<Item = Procedure> + Clone + use<> {
        (0..self.brackets.len() as u32).map(Procedure)
    }

    /// The symbols that call and close `procedure`. A main procedure has none.
    #[inline]
    pub fn brackets(&self, procedure: Procedure) -> Option<(Symbol, Symbol)> {
        self.brackets[procedure.index()]
    }

    /// The procedure that `symbol` calls, if it calls one.
    #[inline]
    pub fn callee(&self, symbol: Symbol) -> Option<Procedure> {
        match self.role(symbol) {
            Role::Call(callee) => Some(callee),
            Role::Internal | Role::Return => None,
        }
    }

    /// Each call symbol with its closer.
    pub fn pairs(&self) -> impl Iterator<Item = (Symbol, Symbol)> + Clone {
        self.brackets.iter().flatten().copied()
    }

    /// The most calls that are open at once in `word`, which need not be well matched.
    pub fn depth(&self, word: &[Symbol]) -> usize {
        let step = |open: &mut usize, &symbol| {
            match self.role(symbol) {
                Role::Internal => {}
                Role::Call(_) => *open += 1,
                Role::Return => *open = open.saturating_sub(1),
            }
            Some(*open)
        };
        word.iter().scan(0, step).max().unwrap_or(0)
    }

    #[inline]
    pub(super) fn is_closed_by(&self, procedure: Procedure, symbol: Symbol) -> bool {
        self.brackets(procedure).is_some_and(|(_, closer)| closer == symbol)
    }

    /// The part of `word` inside the start procedure's own symbols, if it has them at its ends.
    pub(super) fn start_body(&self, word: &[Symbol]) -> Option<Range<usize>> {
        match (self.brackets(Procedure::START), word) {
            (None, _) => Some(0..word.len()),
            (Some(pair), &[first, .., last]) if pair == (first, last) => Some(1..word.len() - 1),
            _ => None,
        }
    }
}
