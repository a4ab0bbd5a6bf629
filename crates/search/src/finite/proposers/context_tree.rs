//! Machines that know which symbols a language model allows after the last few.

use autex_automata::{Class, Moore, Symbol, Word};
use autex_learners::Stop;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use crate::driver::Proposer;
use crate::finite::own::{Outlook, continuations};
use crate::finite::search::FiniteSearch;

const LONGEST_CONTEXT: usize = 3;
/// A context that was met less often stands back for a shorter one.
const LEAST_VISITS: u32 = 10;
/// The share of a context's visits on which a symbol must have been allowed. A word is accepted only
/// if all its symbols are, so less than a half can be best.
const SHARES: [f64; 4] = [0.05, 0.15, 0.3, 0.5];
/// The model is asked once for so many symbols of the training set, and no more often than this in all.
const ASKED_ONE_IN: usize = 4;
const MOST_VISITS: u32 = 1 << 17;
const MOST_SYMBOLS: usize = 256;

#[derive(Default)]
pub(super) struct ContextTree {
    /// For each context, its visits, and on how many each symbol and the end were allowed.
    counts: FxHashMap<Word, (u32, Vec<u32>)>,
    /// How many of a word's first symbols the model does not judge.
    unjudged: usize,
}

impl Proposer<FiniteSearch<'_, '_>> for ContextTree {
    fn name(&self) -> &'static str {
        "the context tree"
    }

    fn propose(&mut self, search: &mut FiniteSearch<'_, '_>) -> Result<Option<Stop>, Stop> {
        let FiniteSearch { job, source, front, size, .. } = search;
        let symbols = job.alphabet.len();
        if !job.model.is_language_model() || symbols > MOST_SYMBOLS {
            return Ok(None);
        }
        let rng = &mut Pcg64Mcg::seed_from_u64(source.seed());
        let (accepted, visits) =
            (Vec::from_iter(source.own_words(1)), self.counts.get(&[][..]).map_or(0, |it| it.0));
        let asked = if visits < MOST_VISITS { *size / ASKED_ONE_IN } else { 0 };
        continuations(&accepted, asked, rng, &mut job.model, |outlook| self.count(&outlook))?;
        for length in (1..=LONGEST_CONTEXT).filter(|_| !self.counts.is_empty()) {
            for share in SHARES {
                job.deadline.check()?;
                front.offer_minimal(&self.machine(symbols, length, share));
            }
        }
        Ok(None)
    }
}

impl ContextTree {
    fn count(&mut self, &Outlook { word, allowed }: &Outlook<'_>) {
        if allowed.is_empty() {
            self.unjudged = self.unjudged.max(word.len() + 1);
            return;
        }
        for start in word.len().saturating_sub(LONGEST_CONTEXT)..=word.len() {
            let (visits, counts) = self.counts.entry(word[start..].to_vec()).or_default();
            *visits += 1;
            counts.resize(allowed.len(), 0);
            counts.iter_mut().zip(allowed).for_each(|(count, &is)| *count += u32::from(is));
        }
    }

    /// A state is the number of symbols yet to go unjudged and a context, or none after a rejection.
    fn machine(&self, symbols: usize, length: usize, share: f64) -> Moore {
        let allows = |(left, context): &(usize, Word), next: usize| {
            let known = self.counts.get(context).filter(|_| *left == 0);
            known
                .is_none_or(|(visits, counts)| f64::from(counts[next]) > share * f64::from(*visits))
        };
        let next = |state: &Option<(usize, Word)>, symbol: Symbol| {
            let (left, context) = state.as_ref().filter(|it| allows(it, symbol.index()))?;
            let word = [&context[..], &[symbol]].concat();
            let endings =
                (word.len().saturating_sub(length)..word.len()).map(|start| &word[start..]);
            let is_known = |ending: &&[Symbol]| {
                self.counts.get(*ending).is_some_and(|it| it.0 >= LEAST_VISITS)
            };
            let context = endings.filter(|_| *left <= length).find(is_known).unwrap_or_default();
            Some((left.saturating_sub(1), context.to_vec()))
        };
        let output =
            |state: &Option<_>| Class::from(state.as_ref().is_some_and(|it| allows(it, symbols)));
        Moore::explore(symbols, Some((self.unjudged, Word::new())), next, output)
    }
}

#[cfg(test)]
mod tests {
    use autex_words::Sampler;

    use super::*;

    /// After the first two symbols, none may equal the one two places before it.
    fn allowed_after(word: &[Symbol]) -> Vec<bool> {
        let banned = word.len().checked_sub(2).map(|at| word[at].index());
        banned.map_or(Vec::new(), |banned| (0..4).map(|next| next != banned).collect())
    }

    #[test]
    fn a_rule_on_the_last_two_symbols_is_read_off() {
        let (mut tree, mut sampler) = (ContextTree::default(), Sampler::new(3, 0));
        for word in sampler.random(1000, 0..=6).iter() {
            tree.count(&Outlook { word, allowed: &allowed_after(word) });
        }
        let machine = tree.machine(3, 2, 0.5);
        for word in sampler.random(1000, 0..=8).iter() {
            assert_eq!(
                machine.run(word) == 1,
                word.windows(3).all(|it| it[0] != it[2]),
                "{word:?}"
            );
        }
    }
}
