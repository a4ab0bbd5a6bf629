//! `time-weights NETWORK WFA < WORDS` prints the seconds that each takes for the words, on one
//! thread. `peers/weighted.py` runs it.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use autex::model::{Model, ModelOptions};
use autex::{Automaton, Machine};
use autex_automata::{Words, formats};

const REPEATS: usize = 11;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, network, automaton] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: time-weights NETWORK WFA < WORDS".into());
    };
    let automaton = Automaton::load(automaton)?;
    let Machine::Wfa(wfa) = automaton.machine() else { return Err("that is no WFA".into()) };
    let words = formats::read_words(&formats::read_text(std::io::stdin())?, automaton.alphabet())?;
    let singles = Vec::from_iter(words.iter().map(|word| Words::from_iter([word])));

    let mut options = ModelOptions::default();
    // Without memory for a cache, each repeat runs the network anew.
    (options.threads, options.memory) = (Some(1), Some(0));
    let mut model = Model::open(network, &options)?;
    model.outputs(&words)?;

    let network_singly =
        median(|| singles.iter().try_for_each(|word| model.outputs(word).map(drop)));
    let network_batched = median(|| model.outputs(&words));
    let wfa_singly = median(|| words.iter().map(|word| wfa.weight(black_box(word))).sum::<f64>());
    let wfa_batched = median(|| wfa.weights(black_box(&words)));
    println!(
        r#"{{"autex's kernels, a word at a time": {network_singly},
            "autex's kernels, in one batch": {network_batched},
            "WFA, a word at a time": {wfa_singly},
            "WFA, in one batch": {wfa_batched}}}"#
    );
    Ok(())
}

fn median<T>(mut work: impl FnMut() -> T) -> f64 {
    let mut seconds = [0.0; REPEATS].map(|_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    });
    *seconds.select_nth_unstable_by(REPEATS / 2, f64::total_cmp).1
}
