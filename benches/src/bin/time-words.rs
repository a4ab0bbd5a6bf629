//! Times a model on whole words for the scripts in `peers`, which take turns between it and others.
//!
//! It answers each line `THREADS CALLS` of standard input with the seconds of so many runs of the
//! words. It has no cache, or `MEMORY` bytes, and fails if that has saved it a step.

use std::error::Error;
use std::time::Instant;

use autex::model::{Model, ModelOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [network, words, memory @ ..] = &arguments[..] else {
        return Err("usage: time-words NETWORK WORDS [MEMORY]".into());
    };
    let memory = memory.first().map_or(Ok(0), |bytes| bytes.parse())?;
    let on_threads = |threads| {
        let mut options = ModelOptions::default();
        options.threads = Some(threads);
        options.memory = Some(memory);
        options.outputs_only = true;
        options.assumes_usual = true;
        Model::open(network, &options)
    };
    let mut models = [on_threads(1)?, on_threads(2)?];
    let words = autex::files::read_words(words.as_ref(), models[0].alphabet())?;

    for request in std::io::stdin().lines() {
        let request = request?;
        let numbers: Vec<usize> = request.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let [threads @ (1 | 2), calls] = numbers[..] else {
            return Err(format!("unknown request {request:?}").into());
        };
        let model = &mut models[threads - 1];
        let steps = model.steps();
        let start = Instant::now();
        for _ in 0..calls {
            model.outputs(&words)?;
        }
        println!("{}", start.elapsed().as_secs_f64());
        if memory > 0 && model.steps() - steps < (calls * words.symbols().len()) as u64 {
            return Err("some prefixes were shared".into());
        }
    }
    Ok(())
}
