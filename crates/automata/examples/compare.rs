//! Builds two DFAs, finds a word that tells them apart, and saves one and reads it back.

use autex_automata::{Alphabet, Automaton, Dfa};

/// The binary numbers that `divisor` divides. A state is the remainder so far.
fn multiples_of(divisor: u32) -> Dfa {
    Dfa::explore(2, 0, |rest, bit| (2 * rest + bit.0) % divisor, |&rest| rest == 0)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bits: Alphabet = "01".parse()?;
    let sixes = multiples_of(6).minimise();
    if let Some(word) = sixes.difference(&multiples_of(3))? {
        println!("{} is a multiple of 3, but not of 6", bits.format(&word));
    }

    let path = std::env::temp_dir().join("sixes.json");
    sixes.save(&bits, &path)?;
    println!("{} has {} states", path.display(), Automaton::load(&path)?.states());
    Ok(())
}
