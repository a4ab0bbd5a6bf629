//! Words like the user's, whose own are too few to learn from or to tell half a point.

mod continuations;
mod ngram;

use std::collections::BTreeMap;

use autex_automata::{Class, ModelError, Symbol, Word, Words};
use autex_words::Sampler;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

pub(super) use self::continuations::continuations;
use self::ngram::are_predictable;
use crate::access::ModelAccess;
use crate::config::OwnWordsConfig;
use crate::plan::Purpose;

pub(super) struct OwnWords {
    words: Words,
    /// Empty until the model is asked.
    by_class: BTreeMap<Class, Words>,
    /// The words that look random.
    erratic: Words,
    config: OwnWordsConfig,
}

impl OwnWords {
    pub(super) fn new(words: Words, symbols: usize, config: &OwnWordsConfig) -> Self {
        let judged = words.iter().zip(are_predictable(&words, symbols));
        let erratic =
            judged.filter(|&(_, is_predictable)| !is_predictable).map(|(word, _)| word).collect();
        Self { words, by_class: BTreeMap::new(), erratic, config: config.clone() }
    }

    pub(super) fn mean_length(&self) -> usize {
        self.words.symbols().len().div_ceil(self.words.len().max(1))
    }

    pub(super) fn of_class(&self, class: Class) -> impl Iterator<Item = &[Symbol]> {
        self.by_class.get(&class).into_iter().flat_map(Words::iter)
    }

    /// Whether nearly all have one class, as an anomaly detector's normal data do.
    pub(super) fn is_one_sided(&self) -> bool {
        let most = self.config.one_sided_share * self.words.len() as f64;
        self.by_class.values().any(|group| group.len() as f64 > most)
    }

    /// About `count` words: some of the user's, and variations on them.
    pub(super) fn draw(
        &mut self,
        count: usize,
        purpose: Purpose,
        sampler: &mut Sampler,
        model: &mut ModelAccess<'_>,
    ) -> Result<Words, ModelError> {
        if self.by_class.is_empty() {
            for (word, class) in self.words.iter().zip(model.answer(&self.words)?) {
                self.by_class.entry(class).or_default().push(word);
            }
        }
        let edits = if self.is_one_sided() { count / 2 } else { 0 };
        let count = count - edits;
        let mut words = sampler.choose(&self.words, (count / 4).min(self.words.len()));
        words.extend(self.variations(count - words.len(), purpose, sampler, model)?.iter());

        // One-sided words get as many edits beside them, of any class. For a language model, half of
        // those are its own continuations, since few edits would lead on to what else it accepts.
        if edits > 0 {
            let symbols =
                if model.is_language_model() { edits * self.mean_length() / 2 } else { 0 };
            let accepted = Vec::from_iter(self.of_class(1));
            let continued = continuations(
                &accepted,
                symbols,
                self.config.stray_share,
                sampler.seed(),
                model,
                |_, _| {},
            )?;
            words.extend(continued.iter());
            words.extend(beyond(&words, edits.saturating_sub(continued.len()), sampler).iter());
        }
        Ok(sampler.shuffled(&words))
    }

    /// About `count` new words with the habits of the user's.
    fn variations(
        &self,
        count: usize,
        purpose: Purpose,
        sampler: &mut Sampler,
        model: &mut ModelAccess<'_>,
    ) -> Result<Words, ModelError> {
        let weight = |group: &Words| (group.len() as f64).powf(self.config.share_power);
        let factor = if purpose == Purpose::Training { self.config.random_weight } else { 1.0 };
        let erratic_weight = factor * weight(&self.erratic);
        let total = erratic_weight + self.by_class.values().map(weight).sum::<f64>();
        let share = |weight: f64| (count as f64 * weight / total).ceil() as usize;

        // Words that look random stand for all random words, of any class. Their splices alone would
        // teach their few endings.
        let mut words = Words::new();
        let mut rng = Pcg64Mcg::seed_from_u64(sampler.seed());
        for word in sampler.choose(&self.erratic, share(erratic_weight)).iter() {
            let symbols = word.iter().filter_map(|_| self.erratic.symbols().choose(&mut rng));
            words.push(&symbols.copied().collect::<Word>());
        }

        // Each class is spliced apart. A splice that changes its class is dropped, since words between
        // the classes are no ordinary ones.
        for (&class, group) in &self.by_class {
            let wanted = share(weight(group));
            let edited = (wanted as f64 * self.config.edited_share.min(1.0)) as usize;
            let mut splices = sampler.splices(group, wanted - edited);
            splices.extend(sampler.mutations(&splices, edited).iter());
            let classes = model.answer(&splices)?;
            let kept = splices.iter().zip(classes).filter(|&(_, given)| given == class);
            words.extend(kept.map(|(word, _)| word));
        }
        Ok(words)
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
