//! Asks what a model has learned, and where it breaks the specification that it was meant to follow.

use autex::model::{Model, ModelOptions};
use autex::{AuditOptions, Automaton, ExtractOptions, audit, extract};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut options = ModelOptions::default();
    options.alphabet = Some("01".parse()?);
    // It should accept the words that have a 1, but it forgets all except the last three symbols.
    // `Model::open` would read a checkpoint in its place.
    let mut model = Model::from_fn(
        |word| vec![if word.iter().rev().take(3).any(|bit| bit.0 == 1) { 4.0 } else { -4.0 }],
        &options,
    )?;

    let learned = extract(&mut model, &ExtractOptions::default())?.automaton;
    let path = std::env::temp_dir().join("learned.svg");
    learned.save(&path)?;
    println!("{} states, drawn in {}", learned.states(), path.display());

    let specification = Automaton::from_regex(".*1.*", model.alphabet())?;
    let found = audit(&mut model, &specification, &AuditOptions::default())?;
    if let Some(violation) = found.violations().next() {
        println!("it is wrong on {:?}", violation.word);
    }
    Ok(())
}
