//! Times a network for `peers/recurrent.py`, which takes turns between it and the peers.
//!
//! It answers each line of standard input with a number. `LENGTH BATCH THREADS CALLS` asks for the
//! seconds of so many calls that step a batch through words of that length, and `output` for the
//! network's output on its alphabet in order.

use std::error::Error;
use std::time::Instant;

use autex_automata::{Symbol, Word, Words};
use autex_benches::random_words;
use autex_checkpoints::{Checkpoint, Conventions, Reading};
use autex_neural::{Kernel, Network, NetworkOptions, RawModel};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let path = std::env::args_os().nth(1).ok_or("usage: time-kernels NETWORK")?;
    let Reading::Recurrent { weights, .. } =
        Checkpoint::open(path)?.network(&mut Conventions::default())?
    else {
        return Err("the network is a black box".into());
    };
    let on_threads = |threads| -> Outcome<Network> {
        let mut options = NetworkOptions::default();
        (options.threads, options.kernel) = (threads, Kernel::from_env()?);
        Ok(Network::new(&weights, &options)?)
    };
    let mut networks = [on_threads(1)?, on_threads(2)?];

    for request in std::io::stdin().lines() {
        let request = request?;
        if request == "output" {
            let word: Word = Symbol::all(weights.inputs()).collect();
            println!("{}", networks[0].run(&Words::from_iter([word]))?[0]);
            continue;
        }
        let numbers: Vec<usize> = request.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let [length, batch, threads @ (1 | 2), calls] = numbers[..] else {
            return Err(format!("unknown request {request:?}").into());
        };
        println!("{}", time(&mut networks[threads - 1], length, batch, calls)?);
    }
    Ok(())
}

fn time(network: &mut Network, length: usize, batch: usize, calls: usize) -> Outcome<f64> {
    let positions = random_words(network.symbols(), length, batch, 0);
    let stepper = network.stepper().ok_or("the network is bidirectional")?;
    let mut states = stepper.start().repeat(batch);
    let start = Instant::now();
    for _ in 0..calls {
        for symbols in positions.iter() {
            stepper.step(&mut states, symbols)?;
        }
    }
    Ok(start.elapsed().as_secs_f64())
}
