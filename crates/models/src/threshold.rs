//! The threshold of a language model as an acceptor, chosen from its own probabilities.

use autex_automata::{ModelError, Symbol, Words};

use crate::{LanguageModel, Model, Task};

/// Neighbours differ by a factor of about 2, and each is short to print.
const CANDIDATES: [f64; 21] = [
    0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 5e-3, 2e-3, 1e-3, 5e-4, 2e-4, 1e-4, 5e-5, 2e-5, 1e-5, 5e-6,
    2e-6, 1e-6, 5e-7, 2e-7, 1e-7,
];
const SAMPLES: usize = 400;
/// Fewer samples can miss the valley, and the threshold would then allow what the model forbids.
const FEWEST_SAMPLES: usize = 100;
const LONGEST_SAMPLE: usize = 60;
/// The share of the model's own samples that must stay accepted.
const KEPT: f64 = 0.9;
/// That share, where the valley plainly goes on above. A model's first symbol is often this noisy.
const KEPT_IN_A_VALLEY: f64 = 0.8;
/// A valley has at most this share of the peak on either side of it.
const VALLEY: f64 = 0.5;
/// A smaller share of all probabilities is a tail, and no peak.
const LEAST_PEAK: f64 = 0.01;

impl Model {
    /// Gives a language model that has no [threshold](Self::threshold) one, and returns it. Any
    /// other model is left as it is.
    ///
    /// A model of a formal language gives allowed symbols far more probability than forbidden
    /// ones, and the threshold goes into the valley between the two. Without a valley, it is the
    /// highest that accepts nine in ten of the model's own samples. It depends on no seed, so every
    /// command sees the same language.
    ///
    /// ```
    /// use autex_models::{Model, ModelOptions};
    ///
    /// let path = "../../fixtures/networks/anbn-lm-lstm.safetensors";
    /// let mut model = Model::open(path, &ModelOptions::default())?;
    /// assert_eq!(model.choose_threshold()?, Some(0.1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn choose_threshold(&mut self) -> Result<Option<f64>, ModelError> {
        if self.task() != Task::LanguageModel || self.threshold.is_some() || self.top_k.is_some() {
            return Ok(None);
        }
        let longest = self.length_limit().min(LONGEST_SAMPLE);
        // A sample takes a query for each symbol, and all may take a quarter of those that are left.
        let allowed = self.meter.left().map(|left| left as usize / 4);
        let count = allowed.map_or(SAMPLES, |queries| (queries / longest.max(1)).clamp(1, SAMPLES));
        let used_before = self.meter.used();
        let mut census = Census::take(&mut self.language_model()?, count, longest)?;

        // Most samples are far shorter than the longest, so the first show how many are affordable.
        if let Some(allowed) = allowed {
            let spent = (self.meter.used() - used_before).max(1) as usize;
            let more = (count.saturating_mul(allowed.saturating_sub(spent)) / spent).min(SAMPLES);
            if more.max(count) < FEWEST_SAMPLES {
                return Err(ModelError::BadInput(
                    "`max_queries` leaves too few words to choose a threshold; give `threshold`"
                        .into(),
                ));
            }
            // They are drawn from the start again, so that an ample budget gives the usual threshold.
            if more > count {
                census = Census::take(&mut self.language_model()?, more, longest)?;
            }
        }
        self.set_threshold(census.threshold());
        Ok(self.threshold)
    }
}

/// The probabilities that a model gives along its own samples.
#[derive(Default)]
struct Census {
    /// How many lie nearest to each candidate, whether or not their symbol was drawn.
    nearest: [usize; CANDIDATES.len()],
    /// For each sample that is not empty, the least probability among its symbols and its end.
    weakest: Vec<f64>,
}

impl Census {
    fn take(
        model: &mut LanguageModel<'_>,
        count: usize,
        longest: usize,
    ) -> Result<Self, ModelError> {
        let mut census = Self::default();
        let end = model.symbols();
        let first = model.next_probabilities(&Words::from_iter([[]]))?;
        let samples = model.sample(count, longest, 0)?;
        let later = model.prefix_probabilities(&samples)?;
        let mut later = later.chunks_exact(end + 1);
        for word in samples.iter() {
            let mut weakest = 1.0_f64;
            // A sample that was cut off drew no end.
            let ending = (word.len() < longest).then_some(end);
            let mut drawn = word.iter().map(|symbol| symbol.index()).chain(ending);
            for row in [&first[..]].into_iter().chain(later.by_ref().take(word.len())) {
                row.iter().for_each(|&probability| census.count(probability));
                weakest = weakest.min(drawn.next().map_or(1.0, |outcome| row[outcome]));
            }
            // A threshold that kept only the empty word would leave nothing to learn.
            census.weakest.extend((!word.is_empty()).then_some(weakest));
        }
        if census.weakest.is_empty() {
            let likeliest = (0..end).max_by(|&a, &b| first[a].total_cmp(&first[b])).unwrap_or(0);
            let after = model.next_probabilities(&Words::from_iter([[Symbol::new(likeliest)]]))?;
            census.weakest.push(first[likeliest].min(after[end]));
        }
        Ok(census)
    }

    fn count(&mut self, probability: f64) {
        let is_nearer_the_next = |pair: &&[f64]| probability * probability < pair[0] * pair[1];
        self.nearest[CANDIDATES.windows(2).take_while(is_nearer_the_next).count()] += 1;
    }

    fn threshold(&self) -> f64 {
        let last = CANDIDATES.len() - 1;
        let highest = (0..last).find(|&at| self.keeps(at, KEPT)).unwrap_or(last);
        let Some(mut floor) = (highest..last).find(|&at| self.is_in_a_valley(at)) else {
            return CANDIDATES[highest];
        };
        while floor < last && self.nearest[floor + 1] < self.nearest[floor] {
            floor += 1;
        }
        let is_far_lower =
            |at: usize| self.nearest[at] as f64 <= VALLEY * self.nearest[at + 1] as f64;
        let goes_on = |&at: &usize| is_far_lower(at) && self.keeps(at, KEPT_IN_A_VALLEY);
        if floor == highest && self.nearest[floor] > 0 {
            floor = floor.checked_sub(1).filter(goes_on).unwrap_or(floor);
        }
        let width = self.nearest[floor..].iter().take_while(|&&n| n == self.nearest[floor]).count();
        CANDIDATES[floor + (width - 1) / 2]
    }

    fn keeps(&self, at: usize, share: f64) -> bool {
        let kept = self.weakest.iter().filter(|&&weakest| weakest >= CANDIDATES[at]).count();
        kept as f64 >= share * self.weakest.len() as f64
    }

    fn is_in_a_valley(&self, at: usize) -> bool {
        let peak = |side: &[usize]| side.iter().max().map_or(0.0, |&count| count as f64);
        let lower_peak = peak(&self.nearest[..at]).min(peak(&self.nearest[at + 1..]));
        let all = self.nearest.iter().sum::<usize>() as f64;
        lower_peak >= LEAST_PEAK * all && self.nearest[at] as f64 <= VALLEY * lower_peak
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The threshold for a model that always gives `row`, and whose samples draw `drawn`.
    fn threshold(row: &[f64], drawn: &[f64]) -> f64 {
        let mut census = Census { weakest: drawn.to_vec(), ..Census::default() };
        row.iter().for_each(|&probability| census.count(probability));
        census.threshold()
    }

    #[test]
    fn the_threshold_lies_midway_between_allowed_and_forbidden() {
        assert_eq!(threshold(&[0.8, 0.2, 2e-5], &[0.2]), 2e-3);
        assert_eq!(threshold(&[0.8, 0.2, 0.0], &[0.2]), 2e-4);
    }

    #[test]
    fn a_rare_symbol_that_most_samples_need_is_allowed() {
        assert_eq!(threshold(&[0.99, 0.01, 1e-6], &[0.01]), 1e-4);
    }

    #[test]
    fn a_noisy_model_gets_the_floor_of_its_valley() {
        let row = [vec![0.5; 20], vec![0.05], vec![0.02; 2], vec![1e-5; 20]].concat();
        assert_eq!(threshold(&row, &[vec![0.15; 17], vec![0.05; 3]].concat()), 0.1);
    }

    #[test]
    fn without_a_valley_nine_samples_in_ten_are_kept() {
        let row = [0.5, 0.2, 0.1, 0.05, 0.02, 0.01];
        assert_eq!(threshold(&row, &[vec![0.03; 19], vec![0.01]].concat()), 0.02);
    }
}
