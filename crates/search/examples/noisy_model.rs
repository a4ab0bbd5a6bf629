//! Finds the small DFA that a model follows in spite of a slip, and saves it.

use autex_search::{Closure, ExtractOptions, extract};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // An even number of `a`, but for one long word.
    let mut model = Closure::acceptor("ab".parse()?, |word| {
        let count = word.iter().filter(|symbol| symbol.0 == 0).count();
        count % 2 == 0 || (count, word.len()) == (17, 17)
    });
    let extraction = extract(&mut model, &ExtractOptions::default())?;
    println!(
        "{} states, with a fidelity of {}",
        extraction.automaton.states(),
        extraction.fidelity
    );

    let path = std::env::temp_dir().join("even.dot");
    extraction.automaton.save(&path)?;
    println!("saved as {}", path.display());
    Ok(())
}
