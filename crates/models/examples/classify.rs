//! Opens a network that needs no flags, and classifies words: `classify NET.safetensors WORD…`.
//! Without arguments, a function stands in for the network.

use autex_models::automata::{BlackBox, Symbol};
use autex_models::{Model, ModelOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut options = ModelOptions::default();
    let (mut model, texts) = match arguments.split_first() {
        Some((path, texts)) => (Model::open(path, &options)?, texts.to_vec()),
        None => {
            options.alphabet = Some("01".parse()?);
            let logit =
                |word: &[Symbol]| vec![if word.ends_with(&[Symbol(1)]) { 4.0 } else { -4.0 }];
            (Model::from_fn(logit, &options)?, vec!["0010".into(), "0011".into()])
        }
    };

    println!("{}", model.description());
    for text in texts {
        let word = model.alphabet().parse(&text)?;
        println!("{text} has class {}", model.classifier()?.answer_one(&word)?);
    }
    Ok(())
}
