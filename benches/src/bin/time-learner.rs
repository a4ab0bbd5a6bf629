//! Times TTT on a random DFA with shortest counterexamples, for `peers/extraction.py`.
//!
//! `time-learner STATES SYMBOLS FILE` writes the DFA to `FILE`, and prints a line of figures: the
//! seconds in all, those outside the oracle, the queries, and their symbols.

use std::error::Error;
use std::time::{Duration, Instant};

use autex_automata::{Alphabet, Dfa, ModelError};
use autex_learners::{Counterexample, Learning, MooreLearner, Oracle, Teacher, Ttt};

struct TimedOracle {
    target: Dfa,
    spent: Duration,
}

impl Oracle<Dfa> for TimedOracle {
    fn counterexamples(
        &mut self,
        hypothesis: &Dfa,
        teacher: &mut Teacher<'_, bool>,
    ) -> Result<Vec<Counterexample<bool>>, ModelError> {
        let start = Instant::now();
        let found = self.target.counterexamples(hypothesis, teacher);
        self.spent += start.elapsed();
        found
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, states, symbols, path] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: time-learner STATES SYMBOLS FILE".into());
    };
    let mut model = Dfa::random(states.parse()?, symbols.parse()?, 0)?;
    std::fs::write(path, model.to_dot(&Alphabet::numbered(model.symbols())?))?;

    let mut oracle = TimedOracle { target: model.clone(), spent: Duration::ZERO };
    let start = Instant::now();
    let outcome = Learning::new().run(&mut Ttt::new(model.symbols()), &mut oracle, &mut model);
    let whole = start.elapsed();
    if outcome.hypothesis.difference(&model)?.is_some() {
        return Err("the DFA was not learned".into());
    }
    let (whole, own) = (whole.as_secs_f64(), (whole - oracle.spent).as_secs_f64());
    println!("{whole} {own} {} {}", outcome.queries, outcome.symbols);
    Ok(())
}
