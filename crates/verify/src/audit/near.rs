//! The fewest edits that make a word go wrong: a beam search along the network's own margin.

use autex_automata::{Class, ModelError, Word};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use super::AuditOptions;
use super::edits::{self, Edit};
use super::trial::{Finding, Trial};

/// The passes over all words: how many words are kept at each depth, and how many edits of each
/// are tried. Every word gets a cheap answer before any gets a better one.
const PASSES: [(usize, usize); 4] = [(1, 48), (1, 256), (1, 4096), (8, 4096)];

/// How many words that went wrong at one depth are put to the test.
const CONFIRMED: usize = 4;

/// The search around one of the user's words.
pub(super) struct Attempt {
    pub(super) original: Word,
    /// The network's class for it.
    pub(super) class: Class,
    pub(super) best: Option<(Finding, Vec<Edit>)>,
    /// All words with fewer edits than this were tried, and none went wrong.
    pub(super) lower_bound: usize,
}

pub(super) struct NearSearch<'a> {
    pub(super) attempts: Vec<Attempt>,
    /// Whether every word has had one pass.
    pub(super) has_looked: bool,
    options: &'a AuditOptions,
    /// Without a specification, an edited word should keep the class of its original.
    is_specified: bool,
    random: Pcg64Mcg,
}

impl<'a> NearSearch<'a> {
    pub(super) fn new(options: &'a AuditOptions, is_specified: bool) -> Self {
        let random = Pcg64Mcg::seed_from_u64(options.seed);
        Self { attempts: Vec::new(), has_looked: false, options, is_specified, random }
    }

    pub(super) fn run(&mut self, trial: &mut Trial<'_>) -> Result<(), ModelError> {
        let originals = Vec::from_iter(self.options.near.iter().map(<[_]>::to_vec));
        for (class, original) in trial.classes(&originals)?.into_iter().zip(originals) {
            if self.is_specified || trial.target.matters(class) {
                self.attempts.push(Attempt { original, class, best: None, lower_bound: 0 });
            }
        }
        for pass in PASSES {
            (0..self.attempts.len()).try_for_each(|number| self.improve(number, pass, trial))?;
            self.has_looked = true;
        }
        Ok(())
    }

    fn improve(
        &mut self,
        number: usize,
        (width, tried): (usize, usize),
        trial: &mut Trial<'_>,
    ) -> Result<(), ModelError> {
        let (attempt, target) = (&mut self.attempts[number], trial.target);
        let (symbols, class) = (target.outline.symbols(), attempt.class);
        let to_beat = attempt.best.as_ref().map_or(self.options.max_edits + 1, |it| it.1.len());
        if attempt.lower_bound >= to_beat {
            return Ok(());
        }
        let mut words = vec![attempt.original.clone()];
        let mut seen = FxHashSet::from_iter(words.clone());
        let mut is_complete = true;
        for depth in 0..to_beat {
            let expect = |word: &Word| if self.is_specified { target.class(word) } else { class };
            let expected = Vec::from_iter(words.iter().map(expect));
            let judged = trial.margins(&words, &expected)?.into_iter().zip(expected).zip(words);
            let mut ranked = Vec::from_iter(judged.map(|(((network, margin), spec), word)| {
                let counts = !word.is_empty() && target.counts(&word, spec);
                (counts, margin, Finding { word, network, spec })
            }));
            ranked.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.total_cmp(&b.1)));

            let wrong = ranked.iter().filter(|(counts, _, it)| *counts && it.network != it.spec);
            let wrong = Vec::from_iter(wrong.take(CONFIRMED).map(|it| it.2.clone()));
            for finding in &wrong {
                if trial.confirm(std::slice::from_ref(finding))? == [true] {
                    let edits = edits::between(&attempt.original, &finding.word);
                    attempt.best = Some((finding.clone(), edits));
                    return Ok(());
                }
            }
            is_complete &= wrong.is_empty();
            if is_complete {
                attempt.lower_bound = attempt.lower_bound.max(depth + 1);
            }

            // A word that was left out could have led on to one that counts.
            is_complete &= ranked.len() <= width && depth == 0;
            words = Vec::new();
            for (.., Finding { word: parent, .. }) in ranked.iter().take(width) {
                let count = Edit::count(parent, symbols);
                is_complete &= count <= tried;
                let numbers = rand::seq::index::sample(&mut self.random, count, tried.min(count));
                let edited =
                    numbers.iter().map(|it| Edit::numbered(it, parent, symbols).applied(parent));
                let must_stay = target.is_within(parent);
                words.extend(edited.filter(|word| {
                    word.len() <= trial.max_length
                        && (!must_stay || target.is_within(word))
                        && seen.insert(word.clone())
                }));
            }
        }
        Ok(())
    }
}
