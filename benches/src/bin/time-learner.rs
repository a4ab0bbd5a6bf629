//! Times TTT on a random DFA with shortest counterexamples, for `peers/extraction.py`.
//!
//! `time-learner STATES SYMBOLS FILE` writes the DFA to `FILE`, and prints a line of figures: the
//! seconds in all, those of the learner alone, the queries, and their symbols.

use std::error::Error;
use std::ops::ControlFlow;
use std::time::Instant;

use autex_automata::{Alphabet, Dfa};
use autex_learners::{Learner, Learning, MooreLearner, Ttt};

const REPLAYS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, states, symbols, path] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: time-learner STATES SYMBOLS FILE".into());
    };
    let mut model = Dfa::random(states.parse()?, symbols.parse()?, 0)?;
    std::fs::write(path, model.to_dot(&Alphabet::numbered(model.symbols())?))?;

    let (mut oracle, mut counterexamples) = (model.clone(), Vec::new());
    let start = Instant::now();
    let outcome = Learning::<Dfa>::new()
        .observe(|round| {
            counterexamples.extend(round.counterexample.cloned());
            ControlFlow::Continue(())
        })
        .run(&mut Ttt::new(model.symbols()), &mut oracle, &mut model);
    let whole = start.elapsed().as_secs_f64();

    // The oracle searches both automata in each round. Replaying its answers leaves that out.
    let mut alone = f64::INFINITY;
    for _ in 0..REPLAYS {
        let (start, mut learner) = (Instant::now(), Ttt::new(model.symbols()));
        for counterexample in &counterexamples {
            learner.refine(&mut model, counterexample)?;
        }
        alone = alone.min(start.elapsed().as_secs_f64());
        if learner.hypothesis().difference(&model)?.is_some() {
            return Err("the DFA was not learned".into());
        }
    }
    println!("{whole} {alone} {} {}", outcome.queries, outcome.symbols);
    Ok(())
}
