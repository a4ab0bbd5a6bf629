//! Words outside a model's usual class, from its verdicts alone.

use std::collections::{BTreeMap, BTreeSet};

use autex_automata::{BlackBox, Class, ModelError, Symbol, Words};

use crate::{Breeder, BreederConfig, Sample, Sampler, shortest_words};

/// Verdicts do not rank words, so a cell keeps many.
const WORDS_PER_CELL: usize = 16;
const GENERATIONS: usize = 4;

/// Asks a model about short words and random ones, and breeds those that are examples: words that
/// lack its usual class. Each word is asked about once.
///
/// ```
/// use autex_words::{Survey, Symbol};
///
/// // aⁿbⁿcⁿ, which random words of ten symbols never hit.
/// let mut model = |word: &[Symbol]| {
///     let blocks = (0..3).flat_map(|symbol| vec![Symbol(symbol); word.len() / 3]);
///     u32::from(blocks.eq(word.iter().copied()))
/// };
/// let mut survey = Survey::new(3, 0, 20, 0);
/// survey.explore(1000, &mut model)?;
/// assert!(survey.examples().any(|word| word.len() > 10));
/// # Ok::<(), autex_words::automata::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Survey {
    symbols: usize,
    usual: Class,
    max_length: usize,
    sample: Sample,
    breeder: Breeder,
    sampler: Sampler,
}

impl Survey {
    /// A survey over an alphabet of `symbols`, which makes words of up to `max_length`.
    pub fn new(symbols: usize, usual: Class, max_length: usize, seed: u64) -> Self {
        Self::breeding(symbols, usual, BreederConfig { max_length, ..Default::default() }, seed)
    }

    /// As [`new`](Self::new), with the longest word and the sorts of offspring from `config`.
    pub fn breeding(symbols: usize, usual: Class, mut config: BreederConfig, seed: u64) -> Self {
        config.words_per_cell = config.words_per_cell.max(WORDS_PER_CELL);
        let max_length = config.max_length;
        let mut sampler = Sampler::new(symbols, seed);
        let breeder = Breeder::new(symbols, config, sampler.seed());
        Self { symbols, usual, max_length, sample: Sample::default(), breeder, sampler }
    }

    /// Every word that was asked about.
    pub fn sample(&self) -> &Sample {
        &self.sample
    }

    /// The words that lack the usual class.
    pub fn examples(&self) -> impl Iterator<Item = &[Symbol]> + Clone {
        let unusual = self.sample.classified().filter(|&(_, class)| class != self.usual);
        unusual.map(|(word, _)| word)
    }

    /// For each symbol that an example holds, a shortest such example.
    pub fn exemplars(&self) -> BTreeSet<&[Symbol]> {
        let mut shortest = BTreeMap::new();
        for word in self.examples() {
            for symbol in word {
                let known = shortest.entry(symbol).or_insert(word);
                if word.len() < known.len() {
                    *known = word;
                }
            }
        }
        shortest.into_values().collect()
    }

    /// The breeder of the examples. It favours short ones, and keeps no more of a length just
    /// because they are many: a network's long mistakes may far outnumber the words of its language.
    pub fn breeder(&mut self) -> &mut Breeder {
        &mut self.breeder
    }

    /// Asks about those of `words` that are new.
    ///
    /// # Errors
    /// The model's. The words that it answered before that are kept.
    pub fn ask(
        &mut self,
        words: &Words,
        model: &mut dyn BlackBox<Output = Class>,
    ) -> Result<(), ModelError> {
        let known = self.sample.words().len();
        let result = self.sample.ask_new(words.iter(), model);
        for trace in self.sample.traces().skip(known) {
            let Some(class) = trace.class().filter(|&class| class != self.usual) else { continue };
            // A word has a cell for each symbol in it, so a rare symbol gets as many offspring as
            // a common one.
            let held = BTreeSet::from_iter(trace.word.iter().map(|symbol| i64::from(symbol.0)));
            for symbol in held.iter().copied().chain(held.is_empty().then_some(0)) {
                self.breeder.admit_with(trace.word, 0.0, (i64::from(class) << 32) + symbol);
            }
        }
        result
    }

    /// Tries about `count` of the shortest words, some random ones, short words inside the
    /// examples, and a few generations of offspring: about four times `count` in all.
    ///
    /// # Errors
    /// As [`ask`](Self::ask).
    pub fn explore(
        &mut self,
        count: usize,
        model: &mut dyn BlackBox<Output = Class>,
    ) -> Result<(), ModelError> {
        self.ask(&shortest_words(self.symbols, count, self.max_length), model)?;
        let random = self.sampler.random(count / 4, 1..=self.max_length);
        self.ask(&random, model)?;
        self.ask(&self.with_infixes(2 * count), model)?;
        self.breed(2 * count, model)
    }

    /// Tries about `count` offspring of the examples, in a few generations.
    ///
    /// # Errors
    /// As [`ask`](Self::ask).
    pub fn breed(
        &mut self,
        count: usize,
        model: &mut dyn BlackBox<Output = Class>,
    ) -> Result<(), ModelError> {
        for _ in 0..GENERATIONS {
            let offspring = self.breeder.offspring(count / GENERATIONS);
            self.ask(&offspring, model)?;
        }
        Ok(())
    }

    /// About `count` words: each exemplar with each of the shortest words in each of its gaps.
    /// Chance alone would not get from `{}` to `{k:v}`.
    fn with_infixes(&self, count: usize) -> Words {
        let hosts = self.exemplars();
        let gaps = hosts.iter().flat_map(|word| (0..=word.len()).map(|at| word.split_at(at)));
        let per_gap = count / gaps.clone().count().max(1);
        let infixes = shortest_words(self.symbols, per_gap, self.max_length);
        let mut words = Words::new();
        for (before, after) in gaps {
            let room = self.max_length.saturating_sub(before.len() + after.len());
            for infix in infixes.iter().take(per_gap).filter(|infix| infix.len() <= room) {
                words.push_joined(&[before, infix, after]);
            }
        }
        words
    }
}
