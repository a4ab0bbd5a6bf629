//! Scorecards, fitted to a model's probabilities by stepwise logistic regression.
//!
//! Each step adds the term that a score test favours, among patterns whose sets of symbols a local
//! search has shaped. Earlier terms are then shaped again, since a later one changes what they need
//! to say.
//!
//! ```
//! use autex_learners::scorecard::{Examples, ScorecardConfig, Stepwise};
//! use autex_learners::{Deadline, Symbol};
//! use autex_words::Sampler;
//!
//! // The model accepts a word with at least three of the first two symbols.
//! let logit = |word: &[Symbol]| word.iter().filter(|symbol| symbol.0 < 2).count() as f32 - 2.5;
//! let mut examples = Examples::new(6, 2);
//! for word in Sampler::new(6, 0).random(500, 1..=12).iter() {
//!     examples.push(word, &[0.0, logit(word)]);
//! }
//! let mut stepwise = Stepwise::new(&examples, &ScorecardConfig::default());
//! let card = stepwise.grow(&Deadline::default())?.expect("a term helps");
//! assert!(examples.words().iter().all(|word| (card.run(word) == 1) == (logit(word) > 0.0)));
//! # Ok::<(), autex_learners::ModelError>(())
//! ```

mod examples;
mod regression;
mod score_test;
mod shaping;
mod text;

use autex_automata::scorecard::{Scorecard, Tally, Term};
use autex_automata::{Deadline, ModelError, Symbol, SymbolSet};
use rustc_hash::FxHashMap;

pub use self::examples::Examples;
use self::regression::Regression;
use self::score_test::ScoreTest;
use self::shaping::{Draft, End, Shaper};
use crate::threads::map_on;

/// The settings of a [`Stepwise`] fit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScorecardConfig {
    /// The logits are scaled so that the median word wins by this much; 4 by default. A model's own
    /// scale says nothing of its classes, and a fit to soft targets neglects the boundary.
    pub median_margin: f32,
    /// The most places of a pattern, up to 31; 4 by default.
    pub longest_pattern: usize,
    /// How many nats a term must gain for each nat that it takes to name its sets; 1 by default.
    pub naming_cost: f64,
    /// How many more it must gain on each word for each symbol that a reader has to read; 0.0002 by
    /// default. Without that, sets would take in any symbol that helps at all.
    pub reading_cost: f64,
    /// How many first drafts are shaped in full for each term; 3 by default.
    pub finalists: usize,
    /// The share by which whole points may raise the loss; 0.005 by default.
    pub rounding_loss: f64,
    /// The most threads that shape drafts, which changes no result; 1 by default.
    pub threads: usize,
}

impl Default for ScorecardConfig {
    fn default() -> Self {
        Self {
            median_margin: 4.0,
            longest_pattern: 4,
            naming_cost: 1.0,
            reading_cost: 2e-4,
            finalists: 3,
            rounding_loss: 0.005,
            threads: 1,
        }
    }
}

/// A scorecard that grows or shrinks by a term at a time.
pub struct Stepwise<'e> {
    examples: &'e Examples,
    config: ScorecardConfig,
    regression: Regression,
    /// Their points are the regression's.
    terms: Vec<Term>,
    /// Earlier runners-up, which may yet be worth adding.
    spare: Vec<Term>,
    /// How many terms there were when all were last shaped.
    revised_at: usize,
}

impl<'e> Stepwise<'e> {
    /// A fit to `examples` that has no term yet.
    pub fn new(examples: &'e Examples, config: &ScorecardConfig) -> Self {
        Self {
            examples,
            config: ScorecardConfig {
                longest_pattern: config.longest_pattern.clamp(1, text::LONGEST_PATTERN),
                ..config.clone()
            },
            regression: Regression::new(examples.targets(config.median_margin)),
            terms: Vec::new(),
            spare: Vec::new(),
            revised_at: 0,
        }
    }

    /// Takes over the patterns of `card`, such as that of a fit to fewer words. To [`revise`](Self::revise)
    /// them costs a small part of finding them again.
    pub fn adopt(&mut self, card: &Scorecard) {
        if card.symbols() == self.examples.symbols() {
            let fitting = card
                .terms()
                .iter()
                .filter(|term| term.pattern.len() <= self.config.longest_pattern);
            let terms =
                Vec::from_iter(fitting.map(|term| Term { points: Vec::new(), ..term.clone() }));
            self.regression.add_features(terms.iter().map(|term| self.examples.times(term)));
            self.terms.extend(terms);
        }
    }

    /// Adds a term and returns the scorecard, or `None` if no term is worth its description.
    ///
    /// # Errors
    /// If the `deadline` passes.
    pub fn grow(&mut self, deadline: &Deadline) -> Result<Option<Scorecard>, ModelError> {
        let mut best: Option<Draft> = None;
        for direction in self.regression.promising_directions() {
            let test = ScoreTest::new(self.examples, &self.regression, &direction, None);
            let shaper = Shaper::new(&test, &self.config);
            let mut drafts = self.first_drafts(&shaper, deadline)?;
            drafts.sort_by(|a, b| b.worth.total_cmp(&a.worth));
            drafts.dedup_by(|a, b| a.term == b.term);
            drafts.truncate(self.config.finalists);
            for mut draft in self.each(&drafts, deadline, |draft| shaper.polish(draft.clone()))? {
                if best.as_ref().is_none_or(|best| draft.worth > best.worth) {
                    let Some(beaten) = best.replace(draft) else { continue };
                    draft = beaten;
                }
                if !self.spare.contains(&draft.term) {
                    self.spare.push(draft.term);
                }
            }
        }
        let Some(Draft { term, .. }) = best.filter(|best| best.worth > 0.0) else {
            return Ok(None);
        };
        self.regression.add_features([self.examples.times(&term)]);
        self.terms.push(term);

        // Revising after a fixed share of growth keeps its cost in proportion to that of growing.
        if self.terms.len() > 1 && 4 * self.terms.len() >= 5 * self.revised_at {
            self.revise(deadline)?;
        }
        Ok(self.scorecard())
    }

    /// Drops the term that is missed least and returns the scorecard, or `None` if one term is left.
    /// Later terms often make an early one needless.
    ///
    /// # Errors
    /// If the `deadline` passes.
    pub fn shrink(&mut self, deadline: &Deadline) -> Result<Option<Scorecard>, ModelError> {
        /// So many of the weakest terms are each left out of a fit.
        const TRIED: usize = 2;
        deadline.check()?;
        let without = |number: usize| {
            let mut smaller = self.regression.without(number);
            smaller.fit();
            (number, smaller)
        };
        let weakest = self.regression.weakest_first().into_iter().take(TRIED);
        let tried = weakest.filter(|_| self.terms.len() > 1).map(without);
        let Some((number, smaller)) = tried.min_by(|a, b| a.1.loss().total_cmp(&b.1.loss())) else {
            return Ok(None);
        };
        self.regression = smaller;
        self.terms.remove(number);
        if 5 * self.terms.len() <= 4 * self.revised_at {
            self.revise(deadline)?;
        }
        Ok(self.scorecard())
    }

    /// Shapes each term again, given all the others, and returns the scorecard.
    ///
    /// # Errors
    /// If the `deadline` passes.
    pub fn revise(&mut self, deadline: &Deadline) -> Result<Option<Scorecard>, ModelError> {
        let mut number = 0;
        while number < self.terms.len() {
            deadline.check()?;
            let direction = self.regression.direction_of(number);
            let test = ScoreTest::new(self.examples, &self.regression, &direction, Some(number));
            let shaper = Shaper::new(&test, &self.config);
            let polished = shaper.polish(shaper.draft(self.terms[number].clone())).term;
            self.try_instead(number, polished, None, &shaper);

            // These change the gain so little that the score test cannot see what they save.
            self.try_instead(number, trimmed(&self.terms[number]), None, &shaper);
            for other in (number + 1..self.terms.len()).rev() {
                if let Some(joined) = joined(&self.terms[number], &self.terms[other]) {
                    self.try_instead(number, joined, Some(other), &shaper);
                }
            }
            number += 1;
        }
        self.revised_at = self.terms.len();
        Ok(self.scorecard())
    }

    /// How many terms it has.
    pub fn terms(&self) -> usize {
        self.terms.len()
    }

    /// Puts `new` in place of term `number` and of a `later` one, if that lowers the loss with the cost.
    /// The score test is only an estimate, so the regression has the last word.
    fn try_instead(&mut self, number: usize, new: Term, later: Option<usize>, shaper: &Shaper<'_>) {
        if new == self.terms[number] && later.is_none() {
            return;
        }
        let mut changed =
            later.map_or_else(|| self.regression.clone(), |at| self.regression.without(at));
        changed.set_feature(number, self.examples.times(&new));
        let saved: f64 =
            [number].into_iter().chain(later).map(|at| shaper.cost(&self.terms[at])).sum();
        if changed.loss() + shaper.cost(&new) < self.regression.loss() + saved {
            self.regression = changed;
            self.terms[number] = new;
            if let Some(at) = later {
                self.terms.remove(at);
            }
        }
    }

    /// Rough terms of every sort, from which the local search can start.
    fn first_drafts(
        &mut self,
        shaper: &Shaper<'_>,
        deadline: &Deadline,
    ) -> Result<Vec<Draft>, ModelError> {
        /// So many spare terms are kept, the best first.
        const MOST_SPARE: usize = 24;
        /// So many of the present terms are tried with a further place.
        const EXTENDED: usize = 3;
        let symbols = self.examples.symbols();
        let unshaped = |pattern, tally| Term { pattern, tally, points: Vec::new() };
        let any = || vec![SymbolSet::any(symbols)];

        let spare = std::mem::take(&mut self.spare);
        let mut drafts = self.each(&spare, deadline, |term| shaper.draft(term.clone()))?;
        drafts.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        self.spare.extend(drafts.iter().take(MOST_SPARE).map(|draft| draft.term.clone()));

        let by_length = self.examples.typical_lengths().map(Tally::AtLeast).chain([Tally::Each]);
        let by_length = self.each(&Vec::from_iter(by_length), deadline, |&tally| {
            shaper.draft(unshaped(any(), tally))
        })?;
        drafts.extend(by_length.into_iter().max_by(|a, b| a.worth.total_cmp(&b.worth)));

        let tallies = [Tally::Each, Tally::AtLeast(1), Tally::AtStart, Tally::AtEnd];
        drafts.extend(
            self.each(&tallies, deadline, |&tally| shaper.fill(unshaped(any(), tally), 0))?,
        );

        let lengths = Vec::from_iter(2..=self.config.longest_pattern.min(3));
        let runs = self.each(&lengths, deadline, |&length| telling_runs(shaper.test, length))?;
        drafts.extend(self.each(&runs.concat(), deadline, |run| {
            let sets = run.iter().map(|&symbol| SymbolSet::new(symbols, [symbol]));
            shaper.reshape(shaper.draft(unshaped(sets.collect(), Tally::Each)))
        })?);

        // The newest term has its turn, and the others in rotation.
        let count = self.terms.len();
        let extended = (0..EXTENDED.min(count))
            .map(|turn| &self.terms[(count * turn / EXTENDED + count - 1) % count]);
        let ends =
            Vec::from_iter(extended.flat_map(|term| [(term, End::Front), (term, End::Back)]));
        let longer = self.each(&ends, deadline, |&(term, end)| shaper.extend(term, end))?;
        drafts.extend(longer.into_iter().flatten());
        Ok(drafts)
    }

    /// The results of `work` on `items`, which are shared among the threads.
    fn each<I: Sync, T: Send>(
        &self,
        items: &[I],
        deadline: &Deadline,
        work: impl Fn(&I) -> T + Sync,
    ) -> Result<Vec<T>, ModelError> {
        /// With fewer words, starting a thread takes longer than what it saves.
        const WORDS_PER_THREAD: usize = 2000;
        let threads = self.config.threads.min(self.examples.words().len() / WORDS_PER_THREAD);
        map_on(threads, items, |item| deadline.check().map(|()| work(item))).into_iter().collect()
    }

    /// The terms with whole points, the weightiest first, and each set with its commonest first.
    fn scorecard(&self) -> Option<Scorecard> {
        let mut rows = self.regression.whole_points(self.config.rounding_loss).into_iter();
        let base = rows.next()?;
        let mut terms = Vec::new();
        for (number, (term, points)) in self.terms.iter().zip(rows).enumerate() {
            if points.iter().any(|&points| points != 0) {
                let sets = term.pattern.iter().map(|set| self.examples.commonest_first(set));
                let term = Term { pattern: sets.collect(), tally: term.tally, points };
                terms.push((self.regression.influence(number), term));
            }
        }
        terms.sort_by(|a, b| b.0.total_cmp(&a.0));
        let terms = terms.into_iter().map(|(_, term)| term).collect();
        Scorecard::new(self.examples.symbols(), base, terms).ok()
    }
}

/// `term` without the places at its ends that take any symbol, unless those are all that it has.
fn trimmed(term: &Term) -> Term {
    let telling = || term.pattern.iter().enumerate().filter(|(_, set)| !set.is_any());
    match (telling().next(), telling().next_back()) {
        (Some((first, _)), Some((last, _))) => {
            Term { pattern: term.pattern[first..=last].to_vec(), ..term.clone() }
        }
        _ => term.clone(),
    }
}

/// The term that matches what either of two does, if they differ in one set alone.
fn joined(one: &Term, other: &Term) -> Option<Term> {
    if (one.tally, one.pattern.len()) != (other.tally, other.pattern.len()) {
        return None;
    }
    let mut places = (0..one.pattern.len()).filter(|&at| one.pattern[at] != other.pattern[at]);
    let place = places.next().filter(|_| places.next().is_none())?;
    let sets = [&one.pattern[place], &other.pattern[place]];
    let symbols = sets[0].symbols();
    let members =
        Symbol::all(symbols).filter(|&symbol| sets.iter().any(|set| set.contains(symbol)));
    let mut both = one.clone();
    both.pattern[place] = SymbolSet::new(symbols, members);
    Some(both)
}

/// The runs of `length` symbols that go most clearly with the errors.
fn telling_runs(test: &ScoreTest, length: usize) -> Vec<&[Symbol]> {
    const RUNS: usize = 2;
    let mut sums = FxHashMap::<&[Symbol], (f32, f32)>::default();
    for (number, word) in test.text.words().enumerate() {
        for run in word.windows(length) {
            let (gradient, curvature) = sums.entry(run).or_insert((0.0, 1.0));
            *gradient += test.gradients[number];
            *curvature += test.curvatures[number];
        }
    }
    let gain = |(run, (gradient, curvature))| (gradient * gradient / curvature, run);
    let mut runs: Vec<(f32, &[Symbol])> = sums.into_iter().map(gain).collect();
    if runs.len() > RUNS {
        runs.select_nth_unstable_by(RUNS, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    }
    runs.into_iter().take(RUNS).map(|(_, run)| run).collect()
}
