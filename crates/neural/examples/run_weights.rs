//! Runs a batch of words through a network whose weights are in memory.

use autex_neural::automata::{Alphabet, Words};
use autex_neural::weights::{Cell, Layer, Linear, Matrix, Weights};
use autex_neural::{Network, NetworkOptions, RawModel};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // One unit that counts the open brackets.
    let input = Linear { weight: Matrix::new(1, 2, vec![1.0, -1.0])?, bias: None };
    let recurrent = Linear { weight: Matrix::new(1, 1, vec![1.0])?, bias: None };
    let weights = Weights::new(vec![Layer::new(Cell::Relu, input, recurrent)], vec![]);
    let mut network = Network::new(&weights, &NetworkOptions::default())?;

    let brackets: Alphabet = "()".parse()?;
    let texts = ["(()", "(())", "((("];
    let words: Words = texts.iter().map(|text| brackets.parse(text)).collect::<Result<_, _>>()?;
    for (text, depth) in texts.iter().zip(network.run(&words)?) {
        println!("{text} leaves {depth} open");
    }
    Ok(())
}
