//! Learns a door lock as a Moore machine. Random words find most counterexamples, and the Wp-method
//! then shows that a lock that differs from the result would need over four states more.

use autex_oracles::learners::{Alphabet, Learning, MooreLearner, Symbol, Ttt};
use autex_oracles::{Combined, Testing, WpMethod};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let keys: Alphabet = "123".parse()?;
    // The lock is shut (0), open (1), or jammed for good (2).
    let mut lock = |word: &[Symbol]| -> u32 {
        let pressed = keys.format(word);
        if pressed.contains("333") { 2 } else { pressed.ends_with("1213").into() }
    };

    let random = Testing::random(keys.len(), 0..=20, 0);
    let mut oracle = Combined::in_turns().with(random).with(WpMethod::new(4));
    let outcome = Learning::new().run(&mut Ttt::new(keys.len()), &mut oracle, &mut lock);
    println!("{} states after {} queries", outcome.hypothesis.states(), outcome.queries);

    let path = std::env::temp_dir().join("lock.dot");
    outcome.hypothesis.save(&keys, &path)?;
    println!("saved as {}", path.display());
    Ok(())
}
