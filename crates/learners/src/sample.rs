//! Words with the model's class for each prefix, and how well a machine agrees with them.

use std::ops::Range;

use autex_automata::{BlackBox, Class, ModelError, Moore, State, Symbol, Word, Words};

use crate::{Counterexample, Oracle, Teacher};

/// A class counts as if it had at least this many words, so that one odd word cannot decide.
const LEAST_PER_CLASS: u64 = 10;
/// The symbols in the first batch of a black box, which may be slow, and in any batch of a white
/// box. Batches double from the one to the other.
const SYMBOLS_PER_BATCH: [usize; 2] = [1 << 8, 1 << 16];

/// A symbol of a word, and what is known of the prefix that ends with it.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The last symbol of the prefix.
    pub symbol: Symbol,
    /// A black box is not asked about prefixes that do not count.
    pub class: Option<Class>,
    /// How many ordinary words the prefix counts as.
    pub count: u8,
}

/// Which prefixes of a word are ordinary words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counting {
    /// Each prefix, once.
    EveryPrefix,
    /// The whole word, so many times.
    Whole(u8),
    /// The whole word, once. Even a black box is asked about its prefixes, as they cost it nothing.
    WholeWithPrefixes,
}

/// Words with a model's class for their prefixes.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    steps: Vec<Step>,
    words: Vec<Range<usize>>,
}

/// For each class, how many words have it and on how many of them a machine agrees.
#[derive(Default)]
pub struct Agreement(Vec<[u64; 2]>);

impl Agreement {
    /// Counts `words` more of `class`.
    #[inline]
    pub fn add(&mut self, class: Class, words: u64, agrees: bool) {
        if self.0.len() <= class as usize {
            self.0.resize(class as usize + 1, [0; 2]);
        }
        let [all, agreed] = &mut self.0[class as usize];
        *all += words;
        *agreed += words * u64::from(agrees);
    }

    /// How many words were counted.
    pub fn words(&self) -> u64 {
        self.0.iter().map(|[words, _]| words).sum()
    }

    /// The share of all words on which the machine agrees.
    pub fn accuracy(&self) -> f64 {
        self.0.iter().map(|[_, agreed]| agreed).sum::<u64>() as f64 / self.words().max(1) as f64
    }

    /// The mean of the accuracy over the classes.
    pub fn balanced(&self) -> f64 {
        let share = |part: u64, words: u64| part as f64 / words.max(LEAST_PER_CLASS) as f64;
        let agreed: f64 = self.0.iter().map(|&[words, agreed]| share(agreed, words)).sum();
        let whole: f64 = self.0.iter().map(|&[words, _]| share(words, words)).sum();
        if whole > 0.0 { agreed / whole } else { 0.0 }
    }
}

impl Sample {
    /// Asks about the non-empty `words`. After an error, those that were answered are kept.
    pub fn add(
        &mut self,
        words: &Words,
        counting: Counting,
        teacher: &mut Teacher<'_, Class>,
    ) -> Result<(), ModelError> {
        let is_white = teacher.white_box().is_some();
        let mut untold = words.iter().filter(|word| !word.is_empty()).peekable();
        let mut most = SYMBOLS_PER_BATCH[usize::from(is_white)];
        while untold.peek().is_some() {
            let mut batch = Words::new();
            while let Some(word) = untold.next_if(|_| batch.symbols().len() < most) {
                batch.push(word);
            }
            most = (2 * most).min(SYMBOLS_PER_BATCH[1]);
            let has_prefixes = is_white || !matches!(counting, Counting::Whole(_));
            let classes =
                if has_prefixes { teacher.answer_prefixes(&batch) } else { teacher.answer(&batch) };
            let mut classes = classes?.into_iter();
            for word in batch.iter() {
                let start = self.steps.len();
                self.steps.extend(word.iter().enumerate().map(|(at, &symbol)| {
                    let is_last = at + 1 == word.len();
                    let count = match counting {
                        Counting::EveryPrefix => 1,
                        Counting::Whole(count) => count * u8::from(is_last),
                        Counting::WholeWithPrefixes => u8::from(is_last),
                    };
                    let class = if has_prefixes || is_last { classes.next() } else { None };
                    Step { symbol, class, count }
                }));
                self.words.push(start..self.steps.len());
            }
        }
        Ok(())
    }

    /// Adds a word whose class is known.
    pub fn push(&mut self, Counterexample { word, output }: &Counterexample<Class>) {
        let Some((&last, rest)) = word.split_last() else { return };
        let start = self.steps.len();
        self.steps.extend(rest.iter().map(|&symbol| Step { symbol, class: None, count: 0 }));
        self.steps.push(Step { symbol: last, class: Some(*output), count: 1 });
        self.words.push(start..self.steps.len());
    }

    /// The total length of the words.
    pub fn size(&self) -> usize {
        self.steps.len()
    }

    /// How many ordinary words it counts as.
    pub fn count(&self) -> usize {
        self.steps.iter().map(|step| usize::from(step.count)).sum()
    }

    /// The steps of each word.
    pub fn words(&self) -> impl Iterator<Item = &[Step]> {
        self.words.iter().map(|range| &self.steps[range.clone()])
    }

    /// How many ordinary words each class has.
    pub fn class_counts(&self) -> Vec<u64> {
        let symbols = self.steps.iter().map(|step| step.symbol.index() + 1).max().unwrap_or(0);
        self.agreement(&Moore::constant(symbols, 0)).0.iter().map(|&[words, _]| words).collect()
    }

    /// How well `machine` agrees on the ordinary words.
    pub fn agreement(&self, machine: &Moore) -> Agreement {
        let mut agreement = Agreement::default();
        self.judge(machine, |_, class, count, agrees| agreement.add(class, count, agrees));
        agreement
    }

    /// The `most` shortest of the words' first prefixes on which `machine` is wrong.
    pub fn errors(&self, machine: &Moore, most: usize) -> Vec<Counterexample<Class>> {
        let first_error = |word| {
            let mut state = State::START;
            let at = <[Step]>::iter(word).position(|step| {
                state = machine.next(state, step.symbol);
                step.class.is_some_and(|class| class != machine.output(state))
            })?;
            Some((&word[..=at], word[at].class?))
        };
        let mut errors: Vec<(&[Step], Class)> = self.words().filter_map(first_error).collect();
        errors.sort_by_key(|(prefix, _)| prefix.len());
        let mut seen = rustc_hash::FxHashSet::default();
        let spelled = errors.into_iter().map(|(prefix, output)| Counterexample {
            word: prefix.iter().map(|step| step.symbol).collect::<Word>(),
            output,
        });
        spelled.filter(|error| seen.insert(error.word.clone())).take(most).collect()
    }

    /// Calls `note` with the length, class, count and agreement of each ordinary word.
    pub fn judge(&self, machine: &Moore, mut note: impl FnMut(usize, Class, u64, bool)) {
        for word in self.words() {
            let mut state = State::START;
            for (at, step) in word.iter().enumerate() {
                state = machine.next(state, step.symbol);
                if let (Some(class), 1..) = (step.class, step.count) {
                    note(at + 1, class, step.count.into(), machine.output(state) == class);
                }
            }
        }
    }
}

impl Oracle<Moore> for &Sample {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore,
        _: &mut Teacher<'_, Class>,
    ) -> Result<Vec<Counterexample<Class>>, ModelError> {
        Ok(self.errors(hypothesis, 16 + hypothesis.states()))
    }
}

#[cfg(test)]
impl Sample {
    /// `count` random words of `length`, with the answer of `model` for every prefix.
    pub(crate) fn random(
        model: &mut dyn BlackBox<Output = Class>,
        [symbols, count, length]: [usize; 3],
    ) -> Result<Self, ModelError> {
        use rand::{RngExt, SeedableRng};
        let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        let mut word =
            || Word::from_iter((0..length).map(|_| Symbol::new(rng.random_range(0..symbols))));
        let (words, mut sample) = ((0..count).map(|_| word()).collect(), Self::default());
        sample.add(&words, Counting::EveryPrefix, &mut Teacher::new(model, Default::default()))?;
        Ok(sample)
    }
}
