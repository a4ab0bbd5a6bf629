//! Breeds a word that random testing would not find, and shrinks it to what matters.

use autex_words::automata::Alphabet;
use autex_words::{Breeder, BreederConfig, Sampler, Shrinker, Symbol, Words};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let digits: Alphabet = "0123456789".parse()?;
    let code = digits.parse("31415926")?;
    let right_digits = |word: &[Symbol]| word.iter().zip(&code).filter(|(a, b)| a == b).count();

    let mut breeder = Breeder::new(digits.len(), BreederConfig::default(), 0);
    let mut words = Sampler::new(digits.len(), 0).random(500, 1..=20);
    for _ in 0..40 {
        for word in words.iter() {
            breeder.admit(word, right_digits(word) as f32);
        }
        words = breeder.offspring(500);
    }
    let opens = |word: &[Symbol]| word.starts_with(&code);
    let found = breeder.elites().map(|(word, _)| word.to_vec()).filter(|word| opens(word));
    let mut word = found.max_by_key(Vec::len).ok_or("no word opens the lock")?;
    println!("bred {}", digits.format(&word));

    let first_that_opens = |words: &Words| Ok::<_, String>(words.iter().position(opens));
    Shrinker::new(10_000).shrink(&mut word, first_that_opens)?;
    println!("shrunk to {}", digits.format(&word));
    Ok(())
}
