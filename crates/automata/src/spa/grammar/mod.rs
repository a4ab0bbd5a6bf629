//! A system as a grammar, in the EBNF of the XML specification.

mod expression;
mod notation;
mod regex;

use std::collections::{BTreeMap, BTreeSet};

use self::expression::Expression;
use self::notation::Notation;
use super::paths::{Costs, Paths};
use super::{Procedure, Spa};
use crate::{Alphabet, Dfa, State, Symbol};

/// A state keeps a rule of its own if writing it out in the others would make them this much
/// longer. Without a bound, a DFA's expression can be exponentially long.
const MOST_GROWTH: usize = 24;

/// A procedure of more states is past reading, and keeps a rule for each.
const MOST_SUBSTITUTED: usize = 256;

/// A nonterminal: what may follow in a procedure from one state on.
type Rule = (Procedure, State);

impl Spa {
    /// The system's language as a grammar, a rule a line, in the EBNF of the XML specification
    /// (§6 there). The first rule, `S`, is the whole word. Equal procedures share their rules, and
    /// those that no accepted word calls are left out.
    pub fn grammar(&self, alphabet: &Alphabet) -> String {
        let usable = self.usable_symbols();
        let start = (Procedure::START, State::START);
        let mut rules = BTreeMap::new();
        let (mut order, mut seen, mut done) = (vec![start], BTreeSet::from([start]), 0);
        while let Some(&rule) = order.get(done) {
            if !rules.contains_key(&rule) {
                rules.extend(self.rules(rule.0, &usable, MOST_GROWTH));
            }
            rules[&rule].visit_rules(&mut |used| order.extend(seen.insert(used).then_some(used)));
            done += 1;
        }
        let notation = Notation::new(&self.signature, alphabet, &order);
        notation.whole_word()
            + &order.iter().map(|r| notation.line(*r, &rules[r])).collect::<String>()
    }

    /// A cost of 1 for each internal symbol, and for each call that can return.
    fn usable_symbols(&self) -> Vec<Option<usize>> {
        let mut usable = vec![None; self.signature.symbols()];
        self.signature.internals().for_each(|symbol| usable[symbol.index()] = Some(1));
        let mut waiting: Vec<Procedure> = self.signature.procedures().collect();
        loop {
            let before = waiting.len();
            waiting.retain(|&procedure| {
                let returns = Paths::cheapest_word(self.procedure(procedure), &usable).is_some();
                if let Some((call, _)) = self.signature.brackets(procedure) {
                    usable[call.index()] = returns.then_some(1);
                }
                !returns
            });
            if waiting.len() == before {
                return usable;
            }
        }
    }

    /// The rules of one procedure: an equation for each state, less those that can be substituted.
    fn rules(
        &self,
        procedure: Procedure,
        usable: &Costs,
        most_growth: usize,
    ) -> Vec<(Rule, Expression)> {
        let mut equations = self.equations(self.procedure(procedure), usable);
        while equations.len() <= MOST_SUBSTITUTED
            && let Some(state) = cheapest_to_substitute(&equations, most_growth)
        {
            let solved = equations.remove(&state).unwrap_or_default();
            for (&owner, equation) in &mut equations {
                equation.substitute(owner, state, &solved);
            }
        }
        let rule = |(state, equation): (State, Equation)| {
            ((procedure, state), equation.into_expression(procedure))
        };
        equations.into_iter().map(rule).collect()
    }

    fn equations(&self, dfa: &Dfa, usable: &Costs) -> BTreeMap<State, Equation> {
        let (before, after) = (Paths::from_start(dfa, usable), Paths::to_acceptance(dfa, usable));
        let is_live = |state| before.cost(state).and(after.cost(state)).is_some();
        let calls: Vec<_> = (self.signature.procedures())
            .filter_map(|callee| self.call(callee))
            .filter(|(call, _)| usable[call.index()].is_some())
            .collect();
        let equation = |state| {
            let live_target = |symbol| Some(dfa.next(state, symbol)).filter(|&to| is_live(to));
            let mut internals: BTreeMap<State, Vec<Symbol>> = BTreeMap::new();
            for (target, symbol) in
                self.signature.internals().filter_map(|s| Some((live_target(s)?, s)))
            {
                internals.entry(target).or_default().push(symbol);
            }
            let internals = internals.into_iter().map(|(to, all)| (to, Expression::Symbols(all)));
            let calls =
                calls.iter().filter_map(|(call, text)| Some((live_target(*call)?, text.clone())));
            let mut equation = Equation::default();
            internals.chain(calls).for_each(|(target, way)| equation.add(state, Some(target), way));
            if dfa.output(state) {
                equation.add(state, None, Expression::EMPTY);
            }
            (state, equation)
        };
        let states = State::all(dfa.states());
        states.filter(|&state| state == State::START || is_live(state)).map(equation).collect()
    }

    /// The call symbol of `callee`, and what it stands for in the word.
    fn call(&self, callee: Procedure) -> Option<(Symbol, Expression)> {
        let (call, closer) = self.signature.brackets(callee)?;
        let is_alike = |&other: &Procedure| self.procedure(other) == self.procedure(callee);
        let body = Expression::Rule((self.signature.procedures().find(is_alike)?, State::START));
        let [opening, closing] = [call, closer].map(|symbol| Expression::Symbols(vec![symbol]));
        Some((call, opening.then(body).then(closing)))
    }
}

/// A state's language: its loop any number of times, and then one of its exits.
#[derive(Default)]
struct Equation {
    repeated: Option<Expression>,
    /// The ways to each other state, and to the procedure's end (`None`).
    exits: BTreeMap<Option<State>, Expression>,
}

impl Equation {
    fn add(&mut self, owner: State, target: Option<State>, way: Expression) {
        let joined =
            |known: Option<Expression>| known.into_iter().fold(way, |new, old| old.or(new));
        if target == Some(owner) {
            self.repeated = Some(joined(self.repeated.take()));
        } else {
            let ways = joined(self.exits.remove(&target));
            self.exits.insert(target, ways);
        }
    }

    /// Replaces the exit to `state` with the exits of that state's equation.
    fn substitute(&mut self, owner: State, state: State, solved: &Self) {
        let Some(way_in) = self.exits.remove(&Some(state)) else { return };
        let way_in = way_in.then(solved.loops());
        for (&target, way_out) in &solved.exits {
            self.add(owner, target, way_in.clone().then(way_out.clone()));
        }
    }

    fn loops(&self) -> Expression {
        self.repeated.clone().map_or(Expression::EMPTY, Expression::repeated)
    }

    fn into_expression(self, procedure: Procedure) -> Expression {
        let loops = self.loops();
        let exit = |(target, way): (Option<State>, Expression)| {
            way.then(target.map_or(Expression::EMPTY, |state| Expression::Rule((procedure, state))))
        };
        let exits = self.exits.into_iter().map(exit).reduce(Expression::or);
        exits.map_or(Expression::Symbols(Vec::new()), |exits| loops.then(exits))
    }
}

/// The state whose substitution repeats least text, if that is little enough.
fn cheapest_to_substitute(
    equations: &BTreeMap<State, Equation>,
    most_growth: usize,
) -> Option<State> {
    let mut ways_in: BTreeMap<State, (usize, usize)> = BTreeMap::new();
    for (target, way) in equations.values().flat_map(|equation| &equation.exits) {
        if let Some(target) = target {
            let (count, size) = ways_in.entry(*target).or_default();
            (*count, *size) = (*count + 1, *size + way.size());
        }
    }
    ways_in.remove(&State::START);
    let growth = |(state, (ins, size_in)): (State, (usize, usize))| {
        let Equation { repeated, exits } = &equations[&state];
        let size_out: usize = exits.values().map(Expression::size).sum();
        let size_loop = repeated.as_ref().map_or(0, Expression::size);
        let outs = exits.len();
        (size_in * (outs - 1) + size_out * (ins - 1) + size_loop * (ins * outs - 1), state)
    };
    let (growth, state) = ways_in.into_iter().map(growth).min()?;
    (growth <= most_growth).then_some(state)
}
