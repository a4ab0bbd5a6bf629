//! Learns a Mealy machine again as a black box, for `peers/mealy.py`.
//!
//! `time-mealy FILE ttt|lstar TESTS SEED` prints the seconds of the fastest of some runs, how often the
//! system was run, the symbols that it read, and 1 if the result is exact. `TESTS` are those of the
//! random W-method for each state. With 0, the oracle knows the machine, and asks nothing.

use std::error::Error;
use std::time::Instant;

use autex_automata::{Automaton, Class, Machine, Mealy, Symbol};
use autex_learners::{
    BlackBox, LStar, Learner, Learning, ModelError, Oracle, Transducer, Ttt, Words,
};
use autex_oracles::MealyTesting;

const RUNS: usize = 5;

/// Gives the outputs themselves in place of their numbers, so that the target can be the oracle.
struct Unnumbered<F>(Transducer<F, Class>);

impl<F: FnMut(&[Symbol]) -> Vec<Class>> Unnumbered<F> {
    fn outputs(&self, numbers: Vec<Class>) -> Vec<Class> {
        numbers.into_iter().map(|number| self.0.outputs()[number as usize]).collect()
    }
}

impl<F: FnMut(&[Symbol]) -> Vec<Class>> BlackBox for Unnumbered<F> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.0.answer(words).map(|numbers| self.outputs(numbers))
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.0.answer_prefixes(words).map(|numbers| self.outputs(numbers))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, name, tests, seed] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: time-mealy FILE ttt|lstar TESTS SEED".into());
    };
    let automaton = Automaton::load(path)?;
    let Machine::Mealy(named) = automaton.machine() else { return Err("no Mealy machine".into()) };
    let target = named.machine();
    let symbols = target.symbols();

    let mut seconds = f64::INFINITY;
    let mut figures = String::new();
    for _ in 0..RUNS {
        let mut learner: Box<dyn Learner<Output = Class, Hypothesis = Mealy>> = match &name[..] {
            "lstar" => Box::new(LStar::mealy(symbols)),
            _ => Box::new(Ttt::mealy(symbols)),
        };
        let mut oracle: Box<dyn Oracle<Mealy>> = match tests.parse()? {
            0 => Box::new(target.clone()),
            tests => Box::new(MealyTesting::new(symbols, seed.parse()?).words_per_state(tests)),
        };
        let mut system =
            Unnumbered(Transducer::new(|word: &[Symbol]| target.outputs(word).collect()));
        let start = Instant::now();
        let learned =
            Learning::new().run(learner.as_mut(), oracle.as_mut(), &mut system).hypothesis;
        seconds = seconds.min(start.elapsed().as_secs_f64());
        let is_exact = u8::from(learned.difference(target)?.is_none());
        figures = format!("{} {} {is_exact}", system.0.queries(), system.0.symbols());
    }
    println!("{seconds} {figures}");
    Ok(())
}
