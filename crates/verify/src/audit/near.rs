//! The fewest edits that make a given word go wrong: a beam search along the model's own scores.

use autex_automata::{Class, ModelError, Symbol, Word, Words};
use autex_words::Edit;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use super::config::Beam;
use super::monitor::{Monitor, Scored};
use super::options::AuditOptions;
use super::report::{NearCounts, Nearest, Neighbour};
use super::violation::Finding;
use crate::specification::Specification;

/// At each number of edits, this many wrong words get a try at being confirmed.
const CONFIRMATION_TRIES: usize = 4;

/// The searches around all of the user's words.
pub(super) struct NearSearch<'a> {
    options: &'a AuditOptions,
    /// Without a specification, an edited word should keep the class of its original.
    is_specified: bool,
    random: Pcg64Mcg,
    attempts: Vec<Attempt>,
    /// How many words have nothing to flip: with `only`, those that already have the verdict which
    /// that mistake gives.
    pub(super) nothing_to_flip: usize,
}

/// The search around one of the user's words.
struct Attempt {
    original: Word,
    /// The network's class for it.
    class: Class,
    /// Whether at least one pass over it was finished.
    is_reached: bool,
    /// Whether any word was tried on which a mistake would count.
    has_candidates: bool,
    /// All words with fewer edits than this were tried, and none went wrong.
    fewest_possible: usize,
    /// The violation with the fewest edits so far, and those edits.
    best: Option<(Finding, Vec<Edit>)>,
}

/// An edited word with the model's answer.
struct Candidate {
    finding: Finding,
    score: f32,
    /// Whether a mistake on it would count.
    counts: bool,
}

impl<'a> NearSearch<'a> {
    pub(super) fn new(options: &'a AuditOptions, is_specified: bool) -> Self {
        let random = Pcg64Mcg::seed_from_u64(options.seed);
        Self { options, is_specified, random, attempts: Vec::new(), nothing_to_flip: 0 }
    }

    /// Takes every word through each pass. After an error, what was found until then is kept.
    pub(super) fn run(&mut self, monitor: &mut Monitor<'_>) -> Result<(), ModelError> {
        let mut attempts = Vec::new();
        let classes = monitor.classes(&self.options.near)?;
        for (original, class) in self.options.near.iter().zip(classes) {
            if self.is_specified || monitor.specification.matters(class) {
                attempts.push(Attempt::new(original, class));
            } else {
                self.nothing_to_flip += 1;
            }
        }
        let result = self.run_passes(monitor, &mut attempts);
        self.attempts = attempts;
        result
    }

    /// Every word gets the cheapest pass before any gets the next.
    fn run_passes(
        &mut self,
        monitor: &mut Monitor<'_>,
        attempts: &mut [Attempt],
    ) -> Result<(), ModelError> {
        for &beam in &self.options.config.near_passes {
            for attempt in attempts.iter_mut() {
                self.improve(monitor, attempt, beam)?;
                attempt.is_reached = true;
            }
        }
        Ok(())
    }

    /// One pass over one word, which looks for a violation with fewer edits than the best so far.
    fn improve(
        &mut self,
        monitor: &mut Monitor<'_>,
        attempt: &mut Attempt,
        beam: Beam,
    ) -> Result<(), ModelError> {
        let to_beat =
            attempt.best.as_ref().map_or(self.options.max_edits + 1, |(_, edits)| edits.len());
        if attempt.fewest_possible >= to_beat {
            return Ok(());
        }
        let mut words = Words::from_iter([&attempt.original]);
        let mut seen = FxHashSet::from_iter([attempt.original.clone()]);
        // Whether `words` are all the words that have so many edits, and none with fewer went wrong.
        let mut is_exhaustive = true;
        for edits in 0..to_beat {
            let candidates = self.ranked(monitor, &words, attempt.class)?;
            attempt.has_candidates |= candidates.iter().any(|candidate| candidate.counts);
            let wrong = candidates.iter().filter(|candidate| candidate.is_wrong());
            for Candidate { finding, .. } in wrong.take(CONFIRMATION_TRIES) {
                if monitor.is_confirmed(finding)? {
                    let fewest_edits = Edit::between(&attempt.original, &finding.word);
                    attempt.best = Some((finding.clone(), fewest_edits));
                    return Ok(());
                }
                // Rounding may have decided this word, so it cannot be said to be right either.
                is_exhaustive = false;
            }
            if is_exhaustive {
                attempt.fewest_possible = attempt.fewest_possible.max(edits + 1);
            }

            // The next level is exhaustive only if it holds every single edit of the original. Later
            // levels never are: words that leave `within` are dropped, although a further edit
            // might bring them back.
            let all_edits = Edit::count(&attempt.original, monitor.specification.symbols());
            is_exhaustive &= edits == 0 && beam.width > 0 && all_edits <= beam.edits;
            words.clear();
            for parent in candidates.iter().take(beam.width) {
                let edited = self.edited(monitor, &parent.finding.word, beam.edits);
                words.extend(edited.into_iter().filter(|word| seen.insert(word.clone())));
            }
        }
        Ok(())
    }

    /// `words` with their answers. Those that count come first, and among them the closest to wrong.
    fn ranked(
        &self,
        monitor: &mut Monitor<'_>,
        words: &Words,
        original_class: Class,
    ) -> Result<Vec<Candidate>, ModelError> {
        let specification = monitor.specification;
        let (inside, outside): (Vec<_>, Vec<_>) =
            words.iter().partition(|word| monitor.may_ask(word));
        let inside = Words::from_iter(inside);
        let expected = match self.is_specified {
            true => monitor.expected(&inside)?,
            false => vec![original_class; inside.len()],
        };
        let scored = monitor.scores(&inside, &expected)?;
        let mut candidates = Vec::new();
        for (at, Scored { class, score }) in scored.into_iter().enumerate() {
            let finding =
                Finding { word: inside[at].to_vec(), network: class, expected: expected[at] };
            let counts = !finding.word.is_empty() && specification.matters(finding.expected);
            candidates.push(Candidate { finding, score, counts });
        }
        // The model is not asked about a word outside the pattern. Such a word is the better, the
        // less must be changed to bring it within.
        for word in outside {
            let steered = specification.steer_within(word, monitor.max_length);
            let replaced = word.iter().zip(&steered).filter(|(old, new)| old != new).count();
            let score = -((replaced + word.len().abs_diff(steered.len())) as f32);
            let finding = Finding { word: word.to_vec(), network: 0, expected: 0 };
            candidates.push(Candidate { finding, score, counts: false });
        }
        candidates.sort_by(|a, b| b.counts.cmp(&a.counts).then(b.score.total_cmp(&a.score)));
        Ok(candidates)
    }

    /// `parent` after each of up to `count` random edits. If it matches `within`, so do they.
    fn edited(&mut self, monitor: &Monitor<'_>, parent: &[Symbol], count: usize) -> Vec<Word> {
        let specification = monitor.specification;
        let symbols = specification.symbols();
        let all = Edit::count(parent, symbols);
        let may_leave = !specification.is_within(parent);
        rand::seq::index::sample(&mut self.random, all, count.min(all))
            .into_iter()
            .map(|number| Edit::numbered(number, parent, symbols).applied(parent))
            .filter(|word| {
                word.len() <= monitor.max_length && (may_leave || specification.is_within(word))
            })
            .collect()
    }

    pub(super) fn counts(&self) -> NearCounts {
        let reached = self.attempts.iter().filter(|attempt| attempt.is_reached);
        let tried = reached.clone().filter(|attempt| attempt.has_candidates).count();
        let skipped = self.nothing_to_flip + reached.count() - tried;
        NearCounts { tried, skipped, unreached: self.options.near.len() - tried - skipped }
    }

    /// The violation that was found near each word, where one was.
    pub(super) fn findings(&self) -> Vec<Finding> {
        let bests = self.attempts.iter().filter_map(|attempt| attempt.best.as_ref());
        bests.map(|(finding, _)| finding.clone()).collect()
    }

    /// The result for each word that was tried.
    pub(super) fn into_nearest(self, specification: &Specification) -> Vec<Nearest> {
        let nearest = |Attempt { original, class, best, fewest_possible, .. }| {
            let neighbour = best.map(|(finding, edits)| Neighbour {
                word: finding.word,
                is_fewest: edits.len() <= fewest_possible,
                edits,
            });
            Nearest { original, network: specification.output(class), neighbour }
        };
        let attempts = self.attempts.into_iter();
        attempts
            .filter(|attempt| attempt.is_reached && attempt.has_candidates)
            .map(nearest)
            .collect()
    }
}

impl Attempt {
    fn new(original: &[Symbol], class: Class) -> Self {
        Self {
            original: original.to_vec(),
            class,
            is_reached: false,
            has_candidates: false,
            fewest_possible: 0,
            best: None,
        }
    }
}

impl Candidate {
    fn is_wrong(&self) -> bool {
        self.counts && self.finding.network != self.finding.expected
    }
}
