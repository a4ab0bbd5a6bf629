//! Words with a model's answers along them.

use autex_automata::{BlackBox, Class, Deadline, ModelError, Symbol, Word, Words};
use rustc_hash::FxHashSet;

use crate::{Agreement, ClassMachine, Pace};

/// The symbols in the first batch of a black box, which may be slow, and of a white box.
const FIRST_BATCH: usize = 1 << 8;
const FIRST_WHITE_BATCH: usize = 1 << 16;

/// Words, with labels for each of their prefixes. See the [crate's example](crate).
///
/// By default a label is a class, or `None` for a prefix that the model was not asked about. A
/// regressor or a language model has a `Sample<f32>`, with one or more numbers for each prefix.
#[derive(Clone, Debug)]
pub struct Sample<L = Option<Class>> {
    words: Words,
    labels: Vec<L>,
    counts: Vec<u8>,
    /// For each word, where its labels and its counts begin.
    starts: Vec<(usize, usize)>,
    /// The words that [`ask_new`](Self::ask_new) has added.
    distinct: FxHashSet<Box<[Symbol]>>,
}

/// One word of a [`Sample`].
#[derive(Clone, Copy, Debug)]
pub struct Trace<'s, L = Option<Class>> {
    /// The word.
    pub word: &'s [Symbol],
    /// The labels of each prefix, from the empty one on.
    pub labels: &'s [L],
    /// For each prefix, how many ordinary words it counts as. A mere prefix counts as none.
    pub counts: &'s [u8],
}

/// Which prefixes of a word are labelled, and which count as ordinary words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    /// Each non-empty prefix is labelled, and counts once.
    EveryPrefix,
    /// Only the whole word is labelled, and counts so many times.
    Whole(u8),
    /// Each non-empty prefix is labelled, and only the whole word counts, so many times.
    WholeWithPrefixes(u8),
}

impl<L> Default for Sample<L> {
    fn default() -> Self {
        Self {
            words: Words::new(),
            labels: Vec::new(),
            counts: Vec::new(),
            starts: Vec::new(),
            distinct: FxHashSet::default(),
        }
    }
}

impl<L: Copy> Sample<L> {
    /// Adds `word`. It has as many `labels` for each prefix, from the empty one on, and the prefix
    /// of each length has a `count`.
    pub fn push(
        &mut self,
        word: &[Symbol],
        labels: impl IntoIterator<Item = L>,
        count: impl Fn(usize) -> u8,
    ) {
        self.starts.push((self.labels.len(), self.counts.len()));
        self.words.push(word);
        self.labels.extend(labels);
        self.counts.extend((0..word.len() + 1).map(count));
    }

    /// The words.
    pub fn words(&self) -> &Words {
        &self.words
    }

    /// The total length of the words.
    pub fn size(&self) -> usize {
        self.words.symbols().len()
    }

    /// How many ordinary words it counts as.
    pub fn count(&self) -> usize {
        self.counts.iter().map(|&count| usize::from(count)).sum()
    }

    /// How many of the words differ from each other.
    pub fn distinct_words(&self) -> usize {
        FxHashSet::from_iter(self.words.iter()).len()
    }

    /// Each word with its labels, in the order in which they were added.
    pub fn traces(
        &self,
    ) -> impl DoubleEndedIterator<Item = Trace<'_, L>> + ExactSizeIterator + Clone {
        self.words.iter().enumerate().map(|(number, word)| {
            let (first_label, first_count) = self.starts[number];
            let end = self.starts.get(number + 1).map_or(self.labels.len(), |next| next.0);
            Trace {
                word,
                labels: &self.labels[first_label..end],
                counts: &self.counts[first_count..][..word.len() + 1],
            }
        })
    }
}

impl<'t, L: Copy + 't> Extend<Trace<'t, L>> for Sample<L> {
    fn extend<I: IntoIterator<Item = Trace<'t, L>>>(&mut self, traces: I) {
        for trace in traces {
            let count = |length: usize| trace.counts.get(length).copied().unwrap_or(0);
            self.push(trace.word, trace.labels.iter().copied(), count);
        }
    }
}

impl<'s, L> Trace<'s, L> {
    /// The number of prefixes, with the empty one.
    #[inline]
    pub fn size(&self) -> usize {
        self.word.len() + 1
    }

    /// How many labels each prefix has.
    #[inline]
    pub fn width(&self) -> usize {
        self.labels.len() / self.size()
    }

    /// The labels of the prefix of `length`, which is at most that of the word.
    #[inline]
    pub fn at(&self, length: usize) -> &'s [L] {
        let width = self.width();
        &self.labels[length * width..][..width]
    }

    /// The labels and the count of each prefix.
    #[inline]
    pub fn prefixes(&self) -> impl Iterator<Item = (&'s [L], u8)> + use<'s, L> {
        self.labels.chunks_exact(self.width().max(1)).zip(self.counts.iter().copied())
    }
}

impl Trace<'_> {
    /// The class of the whole word.
    pub fn class(&self) -> Option<Class> {
        self.labels.last().copied().flatten()
    }

    /// Calls `note` with the length and the class of each labelled prefix, and with whether
    /// `machine` gives that class.
    #[inline]
    pub fn judge(&self, machine: &impl ClassMachine, mut note: impl FnMut(usize, Class, bool)) {
        if let [_, Some(_), _, ..] = self.labels {
            let prefixes = self.labels[1..].iter().zip(machine.classes_along(self.word));
            for (at, (label, given)) in prefixes.enumerate() {
                if let Some(class) = *label {
                    note(at + 1, class, given == class);
                }
            }
        } else if let Some(class) = self.class() {
            note(self.word.len(), class, machine.class_of(self.word) == class);
        }
    }
}

impl Sample {
    /// Adds a word whose class is known.
    pub fn push_word(&mut self, word: &[Symbol], class: Class) {
        self.push_whole(word, class, 1);
    }

    fn push_whole(&mut self, word: &[Symbol], class: Class, count: u8) {
        let labels = std::iter::repeat_n(None, word.len()).chain([Some(class)]);
        self.push(word, labels, |length| if length == word.len() { count } else { 0 });
    }

    /// Asks `model` about `words`, and adds them. Where prefixes are labelled, the empty word is
    /// left out.
    ///
    /// # Errors
    /// The model's. The words that it answered before that are kept.
    pub fn ask(
        &mut self,
        words: &Words,
        counting: Counting,
        model: &mut dyn BlackBox<Output = Class>,
    ) -> Result<(), ModelError> {
        let size = if model.white_box().is_some() { FIRST_WHITE_BATCH } else { FIRST_BATCH };
        let ask = |batch: &Words| self.ask_batch(batch, counting, model);
        Pace::starting_at(size).in_batches(words.iter(), &Deadline::default(), ask)
    }

    fn ask_batch(
        &mut self,
        batch: &Words,
        counting: Counting,
        model: &mut dyn BlackBox<Output = Class>,
    ) -> Result<(), ModelError> {
        if let Counting::Whole(count) = counting {
            let classes = model.answer(batch)?;
            ModelError::check_answers(classes.len(), batch.len())?;
            for (word, class) in batch.iter().zip(classes) {
                self.push_whole(word, class, count);
            }
            return Ok(());
        }
        let classes = model.answer_prefixes(batch)?;
        ModelError::check_answers(classes.len(), batch.symbols().len())?;
        let mut classes = classes.into_iter().map(Some);
        for word in batch.iter().filter(|word| !word.is_empty()) {
            let labels = [None].into_iter().chain(classes.by_ref().take(word.len()));
            self.push(word, labels, |length| match counting {
                Counting::WholeWithPrefixes(count) => count * u8::from(length == word.len()),
                Counting::EveryPrefix | Counting::Whole(_) => u8::from(length > 0),
            });
        }
        Ok(())
    }

    /// Asks about those of `words` that this method has not added yet, as whole words.
    ///
    /// # Errors
    /// As [`ask`](Self::ask).
    pub fn ask_new<'w>(
        &mut self,
        words: impl IntoIterator<Item = &'w [Symbol]>,
        model: &mut dyn BlackBox<Output = Class>,
    ) -> Result<(), ModelError> {
        let mut seen = FxHashSet::default();
        let is_new = |word: &&'w [Symbol]| !self.distinct.contains(*word) && seen.insert(*word);
        let new: Words = words.into_iter().filter(is_new).collect();
        let known = self.words.len();
        let result = self.ask(&new, Counting::Whole(1), model);
        self.distinct.extend(self.words.iter().skip(known).map(Box::from));
        result
    }

    /// Each whole word with its class.
    pub fn classified(&self) -> impl Iterator<Item = (&[Symbol], Class)> + Clone {
        self.traces().filter_map(|trace| Some((trace.word, trace.class()?)))
    }

    /// The whole words of `class`.
    pub fn of_class(&self, class: Class) -> impl Iterator<Item = &[Symbol]> + Clone {
        self.classified().filter(move |&(_, given)| given == class).map(|(word, _)| word)
    }

    /// How many ordinary words each class has.
    pub fn class_counts(&self) -> Vec<u64> {
        let mut totals = Vec::new();
        for (label, &count) in self.labels.iter().zip(&self.counts) {
            if let (Some(class), 1..) = (*label, count) {
                totals.resize(totals.len().max(class as usize + 1), 0);
                totals[class as usize] += u64::from(count);
            }
        }
        totals
    }

    /// The class that most ordinary words have, if there are any.
    pub fn commonest_class(&self) -> Option<Class> {
        (0..).zip(self.class_counts()).max_by_key(|&(_, count)| count).map(|(class, _)| class)
    }

    /// How well `machine` agrees on the ordinary words.
    pub fn agreement(&self, machine: &impl ClassMachine) -> Agreement {
        let mut agreement = Agreement::default();
        for trace in self.traces() {
            trace.judge(machine, |length, class, agrees| {
                agreement.add(class, trace.counts[length].into(), agrees);
            });
        }
        agreement
    }

    /// The first prefix of each word on which `machine` is wrong, with its class: the `most`
    /// shortest ones, without repeats.
    pub fn errors(&self, machine: &impl ClassMachine, most: usize) -> Vec<(Word, Class)> {
        let mut errors = Vec::new();
        for trace in self.traces() {
            let mut first = None;
            trace.judge(machine, |length, class, agrees| {
                if !agrees && first.is_none() {
                    first = Some((&trace.word[..length], class));
                }
            });
            errors.extend(first);
        }
        errors.sort_by_key(|(prefix, _)| prefix.len());
        let mut seen = FxHashSet::default();
        let distinct = errors.into_iter().filter(|&(prefix, _)| seen.insert(prefix));
        distinct.take(most).map(|(prefix, class)| (prefix.to_vec(), class)).collect()
    }
}
