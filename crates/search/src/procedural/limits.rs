//! Where a network leaves its grammar.

use autex_automata::spa::{Role, Spa};
use autex_automata::{ModelError, Symbol, Word, Words};
use autex_words::near_misses;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::Acceptor;
use super::evidence::longest_witness;
use super::nests::Nests;
use super::verdicts::Verdicts;

/// The deepest nesting that is tried.
const MAX_DEPTH: usize = 256;
/// Varied nests are many and long, so past this depth only plain ones are tried.
const MAX_VARIED_DEPTH: usize = 32;
const VARIED_PER_DEPTH: usize = 48;
/// The symbols that the plain nests of one depth may take, with their brackets missing in turn.
const PLAIN_SYMBOLS: usize = 1 << 19;
/// Once they would take more, so many are drawn at each depth.
const PLAIN_PER_DEPTH: usize = 8;
/// The most symbols that pumping adds to a word.
const MOST_PUMPED: usize = 64;
/// How many of the shallowest departures are kept, and how many of the shortest.
const KEPT: usize = 4;
/// The longest stretch that shrinking cuts out at once, and the symbols that it may ask about.
const MOST_CUT: usize = 4;
const SHRINKING_BUDGET: usize = 100_000;

/// What the search has found so far. It is filled in place, so a deadline loses nothing.
pub(super) struct Limits {
    pub(super) system: Spa,
    /// The depth up to which the model agreed on plain nests, whole and with a bracket missing.
    pub(super) plain_depth: usize,
    /// The depth up to which all of those were tried, and not just a sample.
    pub(super) complete_depth: usize,
    /// One on which it differs, a level deeper.
    pub(super) failing_nest: Option<Word>,
    /// Words on which the two differ, shallowest first. Many networks never saw the empty word, so
    /// that one is last.
    pub(super) departures: Vec<Word>,
    /// The longest word that the model can read.
    longest: usize,
}

impl Limits {
    /// Starts from the errors of `system` on `known` words.
    pub(super) fn new(system: Spa, longest: usize, known: &[&Verdicts]) -> Self {
        let errors = known.iter().flat_map(|sample| sample.errors(&system));
        let errors: Vec<_> = errors.map(<[Symbol]>::to_vec).collect();
        let mut limits = Self {
            system,
            plain_depth: 0,
            complete_depth: 0,
            failing_nest: None,
            departures: Vec::new(),
            longest,
        };
        limits.add(errors);
        limits
    }

    /// Tries deeper and deeper words of the system, and shrinks the departures.
    pub(super) fn search(
        &mut self,
        model: Acceptor<'_>,
        rng: &mut impl Rng,
    ) -> Result<(), ModelError> {
        let sequences = self.system.sequences()?;
        let procedures = self.system.signature().procedures();
        let mut examples: Words = procedures.filter_map(|p| sequences.witness(p)).collect();
        let length = 12 + 2 * longest_witness(&self.system)?;
        examples.extend(self.system.random_words(500, length, rng.random())?.iter());
        let nests = Nests::new(&self.system, &examples, MAX_DEPTH)?;

        self.try_plain_nests(model, &nests, rng)?;
        for depth in 0..=MAX_VARIED_DEPTH {
            if self.shallowest().is_none_or(|(shallowest, _)| depth <= shallowest) {
                let words = self.varied_words(depth, &nests, &examples, rng);
                self.add(self.disagreements(model, &words)?);
            }
        }
        for word in self.departures.clone() {
            let shrunk = self.shrunk(model, word.clone())?;
            self.departures.retain(|other| *other != word);
            self.add([shrunk]);
        }
        self.departures = self.disagreements(model, &self.departures.iter().collect())?;
        Ok(())
    }

    /// The shallowest departure but the empty word, after its depth.
    pub(super) fn shallowest(&self) -> Option<(usize, &[Symbol])> {
        let word = self.departures.first().filter(|word| !word.is_empty())?;
        Some((self.rank(word).0, word))
    }

    fn try_plain_nests(
        &mut self,
        model: Acceptor<'_>,
        nests: &Nests,
        rng: &mut impl Rng,
    ) -> Result<(), ModelError> {
        for depth in 1..=MAX_DEPTH {
            let most = PLAIN_SYMBOLS / (2 * depth).pow(2);
            let all =
                (self.complete_depth + 1 == depth).then(|| nests.all_plain(depth, most)).flatten();
            let is_complete = all.is_some();
            let tries = if depth <= MAX_VARIED_DEPTH { PLAIN_PER_DEPTH } else { 1 };
            let drawn = || (0..tries).filter_map(|_| nests.word(depth, true, rng)).collect();
            let mut words = Words::new();
            for nest in all.unwrap_or_else(drawn) {
                words.push(&nest);
                let is_bracket =
                    |&at: &usize| self.system.signature().role(nest[at]) != Role::Internal;
                let is_tried = |&at: &usize| match depth <= MAX_VARIED_DEPTH || is_complete {
                    true => at == 0 || nest[at - 1] != nest[at],
                    false => at == 0 || at + 1 == nest.len(),
                };
                for at in (0..nest.len()).filter(is_bracket).filter(is_tried) {
                    words.push_joined(&[&nest[..at], &nest[at + 1..]]);
                }
            }
            if words.iter().any(|word| word.len() > self.longest) {
                break;
            }
            let wrong = self.disagreements(model, &words)?;
            if words.is_empty() || !wrong.is_empty() {
                self.failing_nest = wrong.first().cloned();
                self.add(wrong);
                break;
            }
            self.plain_depth = depth;
            self.complete_depth += usize::from(is_complete);
        }
        Ok(())
    }

    /// Words of about `depth`: nests and examples, the same twice in a row and with a stretch
    /// pumped, which both show a count that drifts, and near misses of them all.
    fn varied_words(
        &self,
        depth: usize,
        nests: &Nests,
        examples: &Words,
        rng: &mut impl Rng,
    ) -> Words {
        let signature = self.system.signature();
        let examples = examples.iter().filter(|word| signature.depth(word) == depth);
        let mut originals: Vec<Word> = examples.take(VARIED_PER_DEPTH).map(Vec::from).collect();
        originals.extend((0..VARIED_PER_DEPTH).filter_map(|_| nests.word(depth, false, rng)));
        let mut words = Words::new();
        for word in &originals {
            words.push(word);
            words.push_joined(&[word, originals.choose(rng).unwrap_or(word)]);
            let from = rng.random_range(0..=word.len());
            let stretch = &word[from..word.len().min(from + rng.random_range(1..=MOST_CUT))];
            let times = rng.random_range(1..=MOST_PUMPED) / stretch.len().max(1);
            words.push_joined(&[&word[..from], &stretch.repeat(times), &word[from..]]);
        }
        words.extend(near_misses(signature, &words, words.len(), rng.random()).iter());
        words
    }

    /// Keeps the shallowest and the shortest of the departures and `words`.
    fn add(&mut self, words: impl IntoIterator<Item = Word>) {
        let mut all = std::mem::take(&mut self.departures);
        all.extend(words.into_iter().filter(|word| word.len() <= self.longest));
        all.sort_by(|u, v| (u.len(), u).cmp(&(v.len(), v)));
        all.dedup();
        let mut others = all.split_off(all.len().min(KEPT));
        others.sort_by_cached_key(|word| self.rank(word));
        all.extend(others.into_iter().take(KEPT));
        all.sort_by_cached_key(|word| (word.is_empty(), self.rank(word)));
        self.departures = all;
    }

    fn rank(&self, word: &[Symbol]) -> (usize, usize) {
        (self.system.signature().depth(word), word.len())
    }

    fn disagreements(&self, model: Acceptor<'_>, words: &Words) -> Result<Vec<Word>, ModelError> {
        let answers = words.iter().zip(model.answer(words)?);
        let wrong = answers.filter(|(word, accepted)| self.system.accepts(word) != *accepted);
        Ok(wrong.map(|(word, _)| word.to_vec()).collect())
    }

    /// Cuts pieces out of `word` while it stays a departure, and gets no deeper.
    fn shrunk(&self, model: Acceptor<'_>, mut word: Word) -> Result<Word, ModelError> {
        let mut spent = 0;
        'cut: while word.len().pow(2) <= MOST_CUT * SHRINKING_BUDGET {
            let (cuts, now) = (self.cuts(&word), self.rank(&word));
            let ranked = cuts.iter().filter(|cut| !cut.is_empty()).map(|cut| (self.rank(cut), cut));
            let mut smaller: Vec<_> = ranked.filter(|(rank, _)| *rank < now).collect();
            smaller.sort_unstable();
            smaller.dedup();
            for batch in smaller.chunks(32) {
                let batch: Words = batch.iter().map(|&(_, cut)| cut).collect();
                spent += batch.symbols().len();
                if spent > SHRINKING_BUDGET {
                    break;
                }
                if let Some(better) = self.disagreements(model, &batch)?.into_iter().next() {
                    word = better;
                    continue 'cut;
                }
            }
            break;
        }
        Ok(word)
    }

    /// The word without a short stretch, without a pair of brackets, and without a whole call.
    fn cuts(&self, word: &[Symbol]) -> Words {
        let (mut cuts, mut open) = (Words::new(), Vec::new());
        for (at, &symbol) in word.iter().enumerate() {
            for end in at + 1..=word.len().min(at + MOST_CUT) {
                cuts.push_joined(&[&word[..at], &word[end..]]);
            }
            match self.system.signature().role(symbol) {
                Role::Call(_) => open.push(at),
                Role::Return => {
                    let Some(call) = open.pop() else { continue };
                    cuts.push_joined(&[&word[..call], &word[call + 1..at], &word[at + 1..]]);
                    cuts.push_joined(&[&word[..call], &word[at + 1..]]);
                }
                Role::Internal => {}
            }
        }
        cuts
    }
}
