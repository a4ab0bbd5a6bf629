//! Breadth-first search, pruned by regression on state spaces.

use std::collections::VecDeque;

use autex_automata::nalgebra::DVector;
use autex_automata::{BlackBox, ModelError, Symbol, Wfa, Word, Words};
use autex_learners::{Counterexample, Oracle, Teacher};

use super::gaussian_process::{GaussianProcess, Query};
use super::{Margin, differ};

const WORDS_PER_BATCH: usize = 32;

/// The oracle of Okudono and others (slides 26 to 35), for a model that is a
/// [`WhiteBox`](autex_automata::WhiteBox).
///
/// It learns a translator p from the model's states to the hypothesis's configurations, and does
/// not search below a word whose translation it has met often enough.
#[derive(Clone, Debug)]
#[must_use]
pub struct Regression {
    margin: Margin,
    crowd: usize,
    max_length: usize,
    last: Search,
}

/// What one search of [`Regression`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Search {
    /// The words below which it did not look, for a crowd of like ones.
    pub pruned: Words,
    /// How many visited words the regression passes through.
    pub points: usize,
}

impl Default for Regression {
    fn default() -> Self {
        Self { margin: Margin::default(), crowd: 5, max_length: 20, last: Search::default() }
    }
}

impl Regression {
    /// The oracle of the slides, but for its [`margin`](Self::margin).
    pub fn new() -> Self {
        Self::default()
    }

    /// The least difference that makes a counterexample (e). By default it is 5% of the largest
    /// output so far, and at most 0.05.
    pub fn margin(self, margin: f64) -> Self {
        Self { margin: Margin { given: Some(margin), ..self.margin }, ..self }
    }

    /// How many close visited words prune a word's subtree (M); 5 by default.
    pub fn crowd(self, words: usize) -> Self {
        Self { crowd: words, ..self }
    }

    /// The length of the longest words that are tried; 20 by default.
    pub fn max_length(self, max_length: usize) -> Self {
        Self { max_length, ..self }
    }

    /// What the latest search did.
    pub fn last_search(&self) -> &Search {
        &self.last
    }
}

impl Oracle<Wfa> for Regression {
    fn counterexamples(
        &mut self,
        hypothesis: &Wfa,
        teacher: &mut Teacher<'_, f64>,
    ) -> Result<Vec<Counterexample<f64>>, ModelError> {
        teacher.white_box().ok_or(ModelError::BlackBox)?;
        let mut visited = Visited::new(hypothesis);
        let mut untested = VecDeque::from([Word::new()]);
        let mut passed = VecDeque::new();
        self.last = Search::default();
        while !(untested.is_empty() && passed.is_empty()) {
            // The regression decides only whether a word's children are tried, so it can wait
            // until those are due. A search that finds a word never pays it for the last level.
            if untested.is_empty() {
                let words = next_batch(&mut passed);
                let mut queries = states_after(&words, teacher, hypothesis.states())?;
                visited.translator.predict(&mut queries);
                visited.radius = self.margin.get() / (hypothesis.states() as f64).sqrt();
                for (word, query) in words.iter().zip(queries) {
                    teacher.deadline().check()?;
                    if visited.add(query, hypothesis.configuration(word)) >= self.crowd {
                        self.last.pruned.push(word);
                    } else if word.len() < self.max_length {
                        let child = |symbol| [word, &[symbol]].concat();
                        untested.extend(Symbol::all(hypothesis.symbols()).map(child));
                    }
                }
                self.last.points = visited.translator.points();
                continue;
            }
            let words = next_batch(&mut untested);
            let outputs = teacher.answer(&words)?;
            let weights = hypothesis.weights(&words);
            self.margin.observe(&outputs);
            for ((word, output), weight) in words.iter().zip(outputs).zip(weights) {
                if differ(output, weight, self.margin.get()) {
                    return Ok(vec![Counterexample { word: word.to_vec(), output }]);
                }
                passed.push_back(word.to_vec());
            }
        }
        Ok(Vec::new())
    }
}

fn next_batch(queue: &mut VecDeque<Word>) -> Words {
    queue.drain(..queue.len().min(WORDS_PER_BATCH)).collect()
}

/// The words that the search has passed, and the translator that is fitted on them.
///
/// Configurations are held as final ⊙ x, in which closeness is a plain distance.
struct Visited<'h> {
    final_weights: &'h DVector<f64>,
    /// e / √n, which the search sets, as e follows the outputs.
    radius: f64,
    translator: GaussianProcess,
    configurations: Vec<DVector<f64>>,
    translations: Vec<DVector<f64>>,
    /// The latest words, on which the translator is not fitted yet.
    unfitted: VecDeque<Query>,
}

impl<'h> Visited<'h> {
    fn new(hypothesis: &'h Wfa) -> Self {
        Self {
            final_weights: hypothesis.final_weights(),
            radius: 0.0,
            translator: GaussianProcess::default(),
            configurations: Vec::new(),
            translations: Vec::new(),
            unfitted: VecDeque::new(),
        }
    }

    /// Visits a word, and counts the earlier ones whose translation is close to its own.
    fn add(&mut self, mut query: Query, configuration: DVector<f64>) -> usize {
        let configuration = configuration.component_mul(self.final_weights);
        self.translator.predict(std::slice::from_mut(&mut query));
        // Slide 31: the hypothesis puts this word beside a visited one, and the translator does not.
        let separates = |other: &DVector<f64>| {
            self.are_close(other, &configuration) && !self.are_close(other, &query.prediction)
        };
        // Slide 47: the other way round. Without this, a hypothesis that keeps all words apart leaves
        // the translator at one point, where it predicts the same for all and so prunes them.
        let confuses = |(other, translation): (&DVector<f64>, &DVector<f64>)| {
            self.are_close(translation, &query.prediction) && !self.are_close(other, &configuration)
        };
        let is_wanting = self.configurations.is_empty()
            || self.configurations.iter().any(separates)
            || self.configurations.iter().zip(&self.translations).any(confuses);
        self.configurations.push(configuration);
        self.translations.push(query.prediction.clone());
        self.unfitted.push_back(query);
        if is_wanting {
            self.refit();
        }
        let (earlier, latest) = self.translations.split_at(self.translations.len() - 1);
        earlier.iter().filter(|other| self.are_close(other, &latest[0])).count()
    }

    fn refit(&mut self) {
        while !self.unfitted.is_empty() {
            let first = self.configurations.len() - self.unfitted.len();
            let count = self.unfitted.len().min(WORDS_PER_BATCH);
            let mut queries = Vec::from_iter(self.unfitted.drain(..count));
            self.translator.predict(&mut queries);
            for (at, query) in (first..).zip(queries) {
                self.translations[at] = self.translator.fit(query, &self.configurations[at]);
            }
        }
    }

    fn are_close(&self, one: &DVector<f64>, other: &DVector<f64>) -> bool {
        // Most pairs are told apart by their first few coordinates.
        let mut left = self.radius * self.radius;
        one.as_slice().iter().zip(other.as_slice()).all(|(x, y)| {
            left -= (x - y) * (x - y);
            left > 0.0
        })
    }
}

/// The model's state after each of `words`, which are in order of length, as a translator's query.
fn states_after(
    words: &Words,
    teacher: &mut Teacher<'_, f64>,
    outputs: usize,
) -> Result<Vec<Query>, ModelError> {
    let model = teacher.white_box().ok_or(ModelError::BlackBox)?;
    let width = model.start().len();
    let mut states = model.start().repeat(words.len());
    for position in 0..words.iter().next_back().map_or(0, <[_]>::len) {
        let symbols: Word = words.iter().filter_map(|word| word.get(position).copied()).collect();
        model.step(&mut states[(words.len() - symbols.len()) * width..], &symbols)?;
    }
    Ok((0..words.len()).map(|at| Query::new(&states[at * width..][..width], outputs)).collect())
}
