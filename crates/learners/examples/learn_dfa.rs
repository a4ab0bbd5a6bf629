//! Learns the DFA of a function, and saves it.

use autex_learners::{Alphabet, Exhaustive, Learning, MooreLearner, Symbol, Ttt};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bits: Alphabet = "01".parse()?;
    let mut model = |word: &[Symbol]| !bits.format(word).contains("000");

    let mut learner = Ttt::new(bits.len());
    let outcome = Learning::new().run(&mut learner, &mut Exhaustive::up_to(10), &mut model);
    println!("{} states after {} queries", outcome.hypothesis.states(), outcome.queries);

    let path = std::env::temp_dir().join("no-three-zeros.dot");
    outcome.hypothesis.save(&bits, &path)?;
    println!("saved as {}", path.display());
    Ok(())
}
