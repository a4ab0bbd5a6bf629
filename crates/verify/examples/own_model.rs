//! Audits a model that is plain Rust. Its scores lead the search to a word that chance would miss.

use autex_verify::automata::{
    Alphabet, Automaton, Class, ModelError, Symbol, Task, View, WordModel, Words,
};
use autex_verify::{AuditOptions, audit};

/// A lock that should open for no word, but has a back door.
struct Lock {
    alphabet: Alphabet,
    back_door: Vec<Symbol>,
}

impl Lock {
    /// Above 0 it opens. Each digit that is in its place adds a point.
    fn score(&self, word: &[Symbol]) -> f32 {
        let right = word.iter().zip(&self.back_door).filter(|(ours, theirs)| ours == theirs);
        right.count() as f32 + 0.5 - self.back_door.len() as f32
    }
}

impl WordModel for Lock {
    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    fn task(&self) -> Task {
        Task::Acceptor
    }

    fn steps(&self) -> u64 {
        0
    }

    fn classifier(&mut self) -> Result<View<'_, Class>, ModelError> {
        Ok(Box::new(|word: &[Symbol]| Class::from(self.score(word) > 0.0)))
    }

    fn margins(&mut self, words: &Words, class: Class) -> Result<Option<Vec<f32>>, ModelError> {
        let sign = if class == 1 { -1.0 } else { 1.0 };
        Ok(Some(words.iter().map(|word| sign * self.score(word)).collect()))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let alphabet: Alphabet = "0123456789".parse()?;
    let back_door = alphabet.parse("3141592653")?;
    let nothing = Automaton::from_regex("[^0-9]", &alphabet)?;
    let mut lock = Lock { alphabet, back_door };

    let found = audit(&mut lock, &nothing, &AuditOptions::default())?;
    let shortest = found.violations().next().ok_or("no violation was found")?;
    assert_eq!(shortest.word, lock.back_door);
    println!("{} opens it, of {} words tried", lock.alphabet.format(&shortest.word), found.words);
    Ok(())
}

#[test]
fn the_back_door_is_found() -> Result<(), Box<dyn std::error::Error>> {
    main()
}
