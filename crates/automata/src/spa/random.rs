//! Random systems, and random words of a system.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::paths::{Costs, Paths};
use super::{Procedure, Role, Signature, Spa, SpaError};
use crate::{Dfa, State, Symbol, Word, Words};

impl Spa {
    /// A system whose procedures are random minimal DFAs of exactly `states` states.
    pub fn random(signature: Signature, states: usize, seed: u64) -> Result<Self, SpaError> {
        let mut local = Symbol::all(signature.symbols());
        let column =
            |symbol| if signature.role(symbol) == Role::Return { None } else { local.next() };
        let columns: Vec<_> = Symbol::all(signature.symbols()).map(column).collect();
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut system = Self::empty(signature);
        for procedure in system.signature.procedures() {
            let dfa = Dfa::random(states, columns.iter().flatten().count(), rng.random())
                .map_err(|error| SpaError(error.to_string()))?;
            system.set_procedure_over(procedure, &dfa, &columns)?;
        }
        Ok(system)
    }

    /// `count` accepted words of up to `max_length` symbols, or none if there is no such word.
    ///
    /// Each is a walk with a random allowance of length. It is as likely to call, to return and
    /// to take an internal symbol, so words nest even where few symbols are calls.
    pub fn random_words(
        &self,
        count: usize,
        max_length: usize,
        seed: u64,
    ) -> Result<Words, SpaError> {
        let sequences = self.sequences()?;
        let shortest = sequences.witness(Procedure::START).map(|word| word.len());
        let Some(shortest) = shortest.filter(|&length| length <= max_length) else {
            return Ok(Words::new());
        };
        let costs = sequences.costs();
        let walker = Walker { system: self, completions: self.completions(&costs), costs: &costs };
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut word = || walker.walk(rng.random_range(0..=max_length - shortest), &mut rng);
        Ok((0..count).map(|_| word()).collect())
    }
}

struct Walker<'a> {
    system: &'a Spa,
    costs: &'a Costs,
    completions: Vec<Paths>,
}

impl Walker<'_> {
    /// An accepted word that is at most `spare` symbols longer than the shortest.
    fn walk(&self, mut spare: usize, rng: &mut impl Rng) -> Word {
        let signature = &self.system.signature;
        let (call, closer) = signature.brackets(Procedure::START).unzip();
        let mut word = Word::from_iter(call);
        let mut stack = vec![(Procedure::START, State::START)];
        let [mut internals, mut calls, mut returns] = [const { Vec::new() }; 3];
        while let Some(&(procedure, state)) = stack.last() {
            [&mut internals, &mut calls, &mut returns].into_iter().for_each(Vec::clear);
            for symbol in Symbol::all(signature.symbols()) {
                let kind = match signature.role(symbol) {
                    Role::Internal => &mut internals,
                    _ => &mut calls,
                };
                let detour = self.detour(procedure, state, symbol);
                kind.extend(detour.filter(|&detour| detour <= spare).map(|cost| (symbol, cost)));
            }
            if stack.len() > 1 && self.system.procedure(procedure).output(state) {
                returns.extend(signature.brackets(procedure).map(|(_, closer)| (closer, 0)));
            }
            let kinds: Vec<_> =
                [&internals, &calls, &returns].into_iter().filter(|k| !k.is_empty()).collect();
            let Some(&(symbol, detour)) = kinds.choose(rng).and_then(|k| k.choose(rng)) else {
                break;
            };
            spare -= detour;
            word.push(symbol);
            self.system.step(&mut stack, symbol);
        }
        word.extend(closer);
        word
    }

    /// By how much taking `symbol` lengthens the shortest completion, if it leaves one.
    fn detour(&self, procedure: Procedure, state: State, symbol: Symbol) -> Option<usize> {
        let completions = &self.completions[procedure.index()];
        let after = completions.cost(self.system.procedure(procedure).next(state, symbol))?;
        Some(self.costs[symbol.index()]?.saturating_add(after) - completions.cost(state)?)
    }
}
