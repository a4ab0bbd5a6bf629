//! Words that show an automaton's behaviour (Weiss, Goldberg and Yahav, §7.2).

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use autex_automata::{Label, Moore, State, Symbol, Word, Words};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Examples, TrainError, require_within};

const MAX_STATES: usize = 5000;
const MAX_SYMBOLS_IN_ALL: usize = 1 << 28;

/// `count` random walks on `machine`, whose lengths are uniform in `lengths`.
///
/// Uniform words soon fall into a sink and show nothing more. These favour the transitions that
/// leave the most states reachable; each word has its own chance, from one in its length to a
/// half, of taking another transition instead. The machine may have up to 5,000 states.
pub fn representative_words<O: Label>(
    machine: &Moore<O>,
    count: usize,
    lengths: RangeInclusive<usize>,
    seed: u64,
) -> Result<Words, TrainError> {
    let longest = *lengths.end();
    require_within("the number of states to learn", machine.states(), 1..=MAX_STATES)?;
    require_within("the size of the alphabet", machine.symbols(), 1..=usize::MAX)?;
    require_within("the greatest length", longest, *lengths.start()..=Examples::MAX_LENGTH)?;
    require_within("the number of words", count, 0..=MAX_SYMBOLS_IN_ALL / (longest + 16))?;

    let states = || State::all(machine.states());
    let reach: Vec<usize> = states().map(|state| count_reachable(machine, state)).collect();
    let exits: Vec<Exits> = states().map(|at| Exits::new(machine.successors(at), &reach)).collect();
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let walk = |_| {
        let length = random.random_range(lengths.clone());
        let stray = 0.5 * (2.0 / length.max(2) as f64).powf(random.random());
        let mut state = State::START;
        let step = |_| {
            let symbol = exits[state.index()].draw(stray, &mut random);
            state = machine.next(state, symbol);
            symbol
        };
        (0..length).map(step).collect::<Word>()
    };
    Ok((0..count).map(walk).collect())
}

/// The symbols of a state's transitions.
struct Exits {
    favoured: Vec<Symbol>,
    /// By target, so that one `@` that leads on is as likely as all the symbols of the sink.
    others: Vec<Vec<Symbol>>,
}

impl Exits {
    fn new(successors: &[State], reach: &[usize]) -> Self {
        let most = successors.iter().map(|target| reach[target.index()]).max();
        let (mut favoured, mut others) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (symbol, target) in Symbol::all(successors.len()).zip(successors) {
            if Some(reach[target.index()]) == most {
                favoured.push(symbol);
            } else {
                others.entry(target.index()).or_default().push(symbol);
            }
        }
        Self { favoured, others: others.into_values().collect() }
    }

    fn draw(&self, stray: f64, random: &mut Pcg64Mcg) -> Symbol {
        let symbols = if !self.others.is_empty() && random.random_bool(stray) {
            &self.others[random.random_range(0..self.others.len())]
        } else {
            &self.favoured
        };
        symbols[random.random_range(0..symbols.len())]
    }
}

fn count_reachable<O: Label>(machine: &Moore<O>, from: State) -> usize {
    let (mut seen, mut open, mut count) = (vec![false; machine.states()], vec![from], 0);
    seen[from.index()] = true;
    while let Some(state) = open.pop() {
        count += 1;
        let is_new = |target: &&State| !std::mem::replace(&mut seen[target.index()], true);
        open.extend(machine.successors(state).iter().filter(is_new));
    }
    count
}
