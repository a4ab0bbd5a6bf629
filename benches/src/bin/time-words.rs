//! Times a model on whole words for `peers/graphs.py`, which takes turns between it and ONNX Runtime.
//!
//! It answers each line `THREADS CALLS` of standard input with the seconds of so many runs of the
//! words, with no cache.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use autex::model::{Model, ModelOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [network, words] = &paths[..] else { return Err("usage: time-words NETWORK WORDS".into()) };
    let on_threads = |threads| {
        let mut options = ModelOptions::default();
        (options.threads, options.memory) = (Some(threads), Some(0));
        Model::open(network, &options)
    };
    let mut models = [on_threads(1)?, on_threads(2)?];
    let words = autex::files::read_words(words, models[0].alphabet())?;

    for request in std::io::stdin().lines() {
        let request = request?;
        let numbers: Vec<usize> = request.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let [threads @ (1 | 2), calls] = numbers[..] else {
            return Err(format!("unknown request {request:?}").into());
        };
        let start = Instant::now();
        for _ in 0..calls {
            models[threads - 1].outputs(&words)?;
        }
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
