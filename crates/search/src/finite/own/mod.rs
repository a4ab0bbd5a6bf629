//! Words like the user's, whose own are too few to learn from or to tell half a point.

mod continuations;
mod ngram;

use std::collections::BTreeMap;

use autex_automata::{BlackBox, Class, ModelError, Symbol, Word, Words};
use autex_words::Sampler;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

pub(super) use self::continuations::{Outlook, continuations};
use self::ngram::are_predictable;
use super::source::Purpose;
use crate::access::ModelAccess;

/// One in so many splices has edits too.
const EDITED_ONE_IN: usize = 8;
/// A group's share of the variations is its size to this power, since a small one is known less well.
const SHARE_POWER: f64 = 0.7;
/// Random words spread over the most states, so learning takes so many times their share.
const RANDOM_SHARES: f64 = 2.0;
/// With less than this share in other classes, the words show only one side of the boundary.
const ONE_SIDED: f64 = 0.05;

pub(super) struct OwnWords {
    words: Words,
    /// Empty until the model is asked.
    by_class: BTreeMap<Class, Words>,
    /// The words that look random.
    erratic: Words,
}

impl OwnWords {
    pub(super) fn new(words: Words, symbols: usize) -> Self {
        let judged = words.iter().zip(are_predictable(&words, symbols));
        let erratic =
            judged.filter(|&(_, is_predictable)| !is_predictable).map(|(word, _)| word).collect();
        Self { words, by_class: BTreeMap::new(), erratic }
    }

    pub(super) fn mean_length(&self) -> usize {
        self.words.symbols().len().div_ceil(self.words.len().max(1))
    }

    pub(super) fn of_class(&self, class: Class) -> impl Iterator<Item = &[Symbol]> {
        self.by_class.get(&class).into_iter().flat_map(Words::iter)
    }

    /// Whether nearly all have one class, as an anomaly detector's normal data do.
    pub(super) fn is_one_sided(&self) -> bool {
        let is_most =
            |group: &Words| group.len() as f64 > (1.0 - ONE_SIDED) * self.words.len() as f64;
        self.by_class.values().any(is_most)
    }

    /// About `count` words: some of the user's, and variations on them.
    ///
    /// Each class is spliced apart, and a splice that changes its class is dropped, since words
    /// between the classes are no ordinary ones. Words that look random also stand for all random
    /// words, of any class: their splices alone would teach their few endings. One-sided words get as
    /// many edits beside them, of any class. For a language model, half of those are its own
    /// continuations, since few edits would lead on to what else it accepts.
    pub(super) fn draw(
        &mut self,
        count: usize,
        purpose: Purpose,
        (sampler, rng): (&mut Sampler, &mut impl Rng),
        model: &mut ModelAccess<'_>,
    ) -> Result<Words, ModelError> {
        if self.by_class.is_empty() {
            let classes = model.ask(|teacher| teacher.answer(&self.words))?;
            for (word, class) in self.words.iter().zip(classes) {
                self.by_class.entry(class).or_default().push(word);
            }
        }
        let edits = if self.is_one_sided() { count / 2 } else { 0 };
        let count = count - edits;
        let mut words = sampler.choose(&self.words, (count / 4).min(self.words.len()));
        let weight = |group: &Words| (group.len() as f64).powf(SHARE_POWER);
        let shares = if purpose == Purpose::Training { RANDOM_SHARES } else { 1.0 };
        let random_weight = shares * weight(&self.erratic);
        let total = random_weight + self.by_class.values().map(weight).sum::<f64>();
        let wanted = (count - words.len()) as f64;
        let share = |weight: f64| (wanted * weight / total).ceil() as usize;

        for word in sampler.choose(&self.erratic, share(random_weight)).iter() {
            let symbols = word.iter().filter_map(|_| self.erratic.symbols().choose(rng));
            words.push(&symbols.copied().collect::<Word>());
        }
        for (&class, group) in &self.by_class {
            let share = share(weight(group));
            let mut splices = sampler.splices(group, share - share / EDITED_ONE_IN);
            splices.extend(sampler.mutations(&splices, share / EDITED_ONE_IN).iter());
            let classes = model.ask(|teacher| teacher.answer(&splices))?;
            let kept = splices.iter().zip(classes).filter(|&(_, given)| given == class);
            words.extend(kept.map(|(word, _)| word));
        }
        if edits > 0 {
            let symbols =
                if model.is_language_model() { edits * self.mean_length() / 2 } else { 0 };
            let continued =
                continuations(&Vec::from_iter(self.of_class(1)), symbols, rng, model, |_| {})?;
            let edits = edits.saturating_sub(continued.len());
            words.extend(continued.iter());
            words.extend(beyond(&words, edits, sampler).iter());
        }
        let mut words: Vec<_> = words.iter().collect();
        words.shuffle(rng);
        Ok(words.into_iter().collect())
    }
}

/// `count` words on either side of the boundary near `words`: edits of them, and further edits of
/// the beginnings of those.
pub(super) fn beyond(words: &Words, count: usize, sampler: &mut Sampler) -> Words {
    let mut edits = sampler.mutations(words, count / 2);
    let cut = |(word, number): (&[Symbol], usize)| word[..number % (word.len() + 1)].to_vec();
    let beginnings = sampler.choose(&edits, count / 2).iter().zip(0..).map(cut).collect();
    edits.extend(sampler.mutations(&beginnings, count - edits.len()).iter());
    edits
}
