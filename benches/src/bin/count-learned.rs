//! Learns random counter automata as black boxes, and prints how many come out equal.
//!
//! The arguments are how many to try, and the first seed.

use std::time::Duration;

use autex::search::{Closure, ExtractOptions, Kind, extract};
use autex_automata::counter::{Comparison, CounterAutomaton};
use autex_automata::{Alphabet, Machine};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).map(|argument| argument.parse::<u64>());
    let count = arguments.next().transpose()?.unwrap_or(90);
    let first_seed = arguments.next().transpose()?.unwrap_or(2000);
    let mut sizes = Vec::new();
    for states in 1..=5 {
        for symbols in 2..=4 {
            sizes.extend([(states, symbols, 1), (states, symbols, 2)]);
        }
    }

    let mut options = ExtractOptions::default();
    options.kind = Some(Kind::Counter);
    options.time = Duration::from_secs(3600);
    let mut learned = 0;
    for (&(states, symbols, counters), seed) in
        sizes.iter().cycle().skip(10).zip(first_seed..first_seed + count)
    {
        let target = CounterAutomaton::random(states, symbols, counters, seed)?;
        let mut model =
            Closure::acceptor(Alphabet::numbered(symbols)?, |word| target.run(word) == 1);
        let extraction = extract(&mut model, &options)?;
        let is_equal = match extraction.automaton.machine() {
            Machine::Counter(found) => !matches!(found.compare(&target)?, Comparison::Different(_)),
            _ => false,
        };
        learned += u64::from(is_equal);
        if !is_equal {
            println!(
                "seed {seed}: {states} states, {symbols} symbols, {counters} counters, fidelity {}",
                extraction.fidelity
            );
        }
    }
    println!("{learned} of {count} were learned");
    Ok(())
}
