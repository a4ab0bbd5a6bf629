//! Short words on which the result differs from the model.

use std::collections::BTreeMap;

use autex_automata::{Class, ModelError, Moore, Word, Words};
use autex_learners::{Counterexample, Oracle, Teacher};
use autex_oracles::Testing;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// How many exceptions are listed.
pub(super) const MOST: usize = 20;
/// How many shorter words are tried for each exception in one round.
const CUTS_PER_ROUND: usize = 4;

/// The shortest words on which a machine is known to differ from the model, with the model's class.
#[derive(Default)]
pub(super) struct Exceptions(BTreeMap<(usize, Word), Class>);

impl Exceptions {
    pub(super) fn extend(&mut self, found: impl IntoIterator<Item = Counterexample<Class>>) {
        self.0.extend(found.into_iter().map(|it| ((it.word.len(), it.word), it.output)));
        while self.0.len() > MOST {
            self.0.pop_last();
        }
    }

    pub(super) fn into_words(self) -> impl Iterator<Item = (Word, Class)> {
        self.0.into_iter().map(|((_, word), class)| (word, class))
    }

    /// Looks among pumped words of `length`, and shortens what it has. Each takes about `effort`
    /// symbols.
    pub(super) fn search(
        &mut self,
        machine: &Moore,
        [length, effort]: [usize; 2],
        seed: u64,
        teacher: &mut Teacher<'_, Class>,
    ) -> Result<(), ModelError> {
        if self.0.len() < MOST {
            let mut pumping =
                Testing::pumping(machine.symbols(), length, seed).words(effort / length);
            self.extend(pumping.counterexamples(machine, teacher)?);
        }
        let (mut rng, limit) =
            (Pcg64Mcg::seed_from_u64(seed), teacher.symbols() + effort as u64 / 4);
        for _ in 0..32 {
            if teacher.symbols() < limit {
                self.shorten(machine, &mut rng, teacher)?;
            }
        }
        Ok(())
    }

    /// Cuts a stretch out of each word, where it is still an exception after that.
    fn shorten(
        &mut self,
        machine: &Moore,
        rng: &mut Pcg64Mcg,
        teacher: &mut Teacher<'_, Class>,
    ) -> Result<(), ModelError> {
        let long: Vec<_> = self.0.keys().filter(|(length, _)| *length > 1).cloned().collect();
        for key @ (length, word) in &long {
            let mut cuts = Words::new();
            for _ in 0..CUTS_PER_ROUND {
                // Stretches of every order of size are as likely.
                let size = (*length as f64).powf(rng.random()) as usize;
                let start = rng.random_range(0..=length - size);
                cuts.push_joined(&[&word[..start], &word[start + size..]]);
            }
            if let Some(shorter) = teacher.disagreements(machine, &cuts)?.into_iter().next() {
                self.0.remove(key);
                self.extend([shorter]);
            }
        }
        Ok(())
    }
}
