//! Words that cover a system's transitions and calling contexts.

use autex_automata::spa::{Procedure, Role, Sequences, Spa, SpaError};
use autex_automata::{Dfa, State, Symbol, Word, Words};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

pub(super) struct Cover<'a> {
    system: &'a Spa,
    sequences: Sequences,
    /// For each procedure, its routes, if an accepted word calls it.
    routes: Vec<Option<Routes>>,
    /// Guesses at the body of a procedure that has not been discovered, shortest first.
    guesses: &'a Words,
}

/// For each state of a procedure, a shortest word to it, and one from it to acceptance (or none).
struct Routes {
    access: Vec<Word>,
    completion: Vec<Word>,
}

impl<'a> Cover<'a> {
    pub(super) fn new(system: &'a Spa, guesses: &'a Words) -> Result<Self, SpaError> {
        let sequences = system.sequences()?;
        let routes = |p| sequences.witness(p).map(|_| Routes::new(system.procedure(p)));
        let routes = system.signature().procedures().map(routes).collect();
        Ok(Self { system, sequences, routes, guesses })
    }

    /// Each transition, followed by the completion of each state, by a suffix that tells the
    /// transition's target from that state, and by a whole run through it, as after a separator.
    pub(super) fn transitions(&self, budget: usize, rng: &mut impl Rng, tests: &mut Words) {
        let symbols = self.local_symbols();
        for (procedure, dfa, routes) in self.running() {
            let sizes = [dfa.states(), symbols.len(), dfa.states()];
            for [source, symbol, other] in choices(sizes, self.share(budget / 3), rng) {
                let target = dfa.next(State::new(source), symbols[symbol]);
                let separating = dfa.separating_suffix(target, State::new(other));
                let run = [&routes.access[other][..], &routes.completion[other]].concat();
                for suffix in [&routes.completion[other], &separating.unwrap_or_default(), &run] {
                    let local = [&routes.access[source], &[symbols[symbol]][..], suffix].concat();
                    let mut word = Word::new();
                    self.sequences.embed(procedure, &local, &mut word);
                    tests.push(&word);
                }
            }
        }
    }

    /// A few random symbols between the way to one state and the completion of another, which
    /// reach the states that the hypothesis lacks.
    pub(super) fn detours(&self, budget: usize, rng: &mut impl Rng, tests: &mut Words) {
        let symbols = self.local_symbols();
        for (procedure, dfa, routes) in self.running() {
            for _ in 0..self.share(budget) {
                let [source, other] = [(); 2].map(|()| rng.random_range(0..dfa.states()));
                let mut local = routes.access[source].clone();
                local.extend((0..rng.random_range(2..=5)).filter_map(|_| symbols.choose(rng)));
                local.extend(&routes.completion[other]);
                let mut word = Word::new();
                self.sequences.embed(procedure, &local, &mut word);
                tests.push(&word);
            }
        }
    }

    /// Each procedure's bodies in a call from each state of each procedure. A procedure may work
    /// in one context only, which a test of each procedure by itself would miss.
    pub(super) fn calling_contexts(&self, budget: usize, rng: &mut impl Rng, tests: &mut Words) {
        let signature = self.system.signature();
        let budget = self.share(budget).div_ceil(signature.procedures().len());
        for callee in signature.procedures() {
            let Some((call, closer)) = signature.brackets(callee) else { continue };
            let known = self.bodies(callee);
            let bodies = known.as_ref().unwrap_or(self.guesses);
            for (caller, dfa, routes) in self.running() {
                let (access, rest) = self.sequences.context(caller).unwrap_or_default();
                // After a call that the hypothesis forbids, the caller could be in any state.
                let resumptions = if known.is_some() { 1 } else { dfa.states() };
                let tried = bodies.len().min(budget.div_ceil(dfa.states() * resumptions).max(16));
                for [site, body, other] in choices([dfa.states(), tried, resumptions], budget, rng)
                {
                    let after =
                        known.as_ref().map_or(other, |_| dfa.next(State::new(site), call).index());
                    let mut word = access.to_vec();
                    self.sequences.expand(&routes.access[site], &mut word);
                    word.extend([&[call], &bodies[body], &[closer]].concat());
                    self.sequences.expand(&routes.completion[after], &mut word);
                    tests.push_joined(&[&word, rest]);
                }
            }
        }
    }

    /// The shortest run of each procedure, ended by the closer of each other one.
    pub(super) fn mismatches(&self, budget: usize, rng: &mut impl Rng, tests: &mut Words) {
        let signature = self.system.signature();
        let closers: Word = signature.pairs().map(|(_, closer)| closer).collect();
        for (procedure, ..) in
            self.running().filter(|(procedure, ..)| signature.brackets(*procedure).is_some())
        {
            let Some((access, [_, rest @ ..])) = self.sequences.context(procedure) else {
                continue;
            };
            let run = self.sequences.terminating(procedure).unwrap_or_default();
            for &closer in closers.sample(rng, self.share(budget)) {
                tests.push_joined(&[access, run, &[closer], rest]);
            }
        }
    }

    /// Bodies that end in each state of a discovered procedure, and that pass through each.
    fn bodies(&self, procedure: Procedure) -> Option<Words> {
        let Routes { access, completion } = self.routes[procedure.index()].as_ref()?;
        let mut bodies = Words::new();
        for (access, completion) in access.iter().zip(completion) {
            let mut body = Word::new();
            for part in [access, completion] {
                self.sequences.expand(part, &mut body);
                bodies.push(&body);
            }
        }
        Some(bodies)
    }

    fn local_symbols(&self) -> Word {
        let signature = self.system.signature();
        Symbol::all(signature.symbols()).filter(|&s| signature.role(s) != Role::Return).collect()
    }

    fn running(&self) -> impl Iterator<Item = (Procedure, &Dfa, &Routes)> {
        let procedures = self.system.signature().procedures().zip(&self.routes);
        procedures.filter_map(|(p, routes)| Some((p, self.system.procedure(p), routes.as_ref()?)))
    }

    /// One running procedure's part of `budget`.
    fn share(&self, budget: usize) -> usize {
        budget.div_ceil(self.running().count().max(1))
    }
}

impl Routes {
    fn new(dfa: &Dfa) -> Self {
        let distances = dfa.distances_to(|state| dfa.output(state));
        let nearer = |state: State| {
            let wanted = distances[state.index()]?.checked_sub(1)?;
            let mut edges = Symbol::all(dfa.symbols()).zip(dfa.successors(state).iter().copied());
            edges.find(|(_, target)| distances[target.index()] == Some(wanted))
        };
        let completion = |state| {
            std::iter::successors(nearer(state), |step| nearer(step.1)).map(|step| step.0).collect()
        };
        Self {
            access: dfa.access_sequences().into_iter().map(Option::unwrap_or_default).collect(),
            completion: State::all(dfa.states()).map(completion).collect(),
        }
    }
}

/// Every triple of numbers below `sizes`, or `budget` random ones if there are more.
fn choices(sizes: [usize; 3], budget: usize, rng: &mut impl Rng) -> Vec<[usize; 3]> {
    let [a, b, c] = sizes;
    match a.saturating_mul(b).saturating_mul(c) {
        all if all <= budget => (0..all).map(|n| [n / (b * c), n / c % b, n % c]).collect(),
        _ => (0..budget).map(|_| sizes.map(|size| rng.random_range(0..size))).collect(),
    }
}
