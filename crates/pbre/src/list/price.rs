//! What a rule and a condition must earn to be worth reading.
//!
//! The cost of a list is the logarithm of its errors plus a price for its length, so a rule must
//! remove a share of the errors that are left. Against a curved boundary each further rule removes
//! less, and the list stays short. Where the model is a few boxes, the errors fall to nothing, and
//! that pays for every box.

use super::evidence::Evidence;

/// The rows that a condition must put right, as one may fall its way by chance.
const ROWS_PER_CONDITION: f64 = 0.45;
/// The same where many made-up rows share the weight of a real one, and chance does less.
const GUESSED_ROWS_PER_CONDITION: f64 = 0.1;
/// The share of the errors that a condition must remove as well.
const CONDITION_SHARE: f64 = 0.01;
/// A list is short with up to this many rules, or one more than there are conclusions.
const SHORT: usize = 4;
/// The share of the errors that a rule must remove in a short list. One for each conclusion is free.
const RULE_SHARE: f64 = 0.03;
/// Beyond that, the errors must fall with this power of the length.
const LENGTH_POWER: f64 = 1.2;

pub(super) struct Pricing {
    rows_per_condition: f64,
    conclusions: usize,
    max_rules: Option<usize>,
}

impl Pricing {
    pub(super) fn new(evidence: &Evidence<'_>, max_rules: Option<usize>) -> Self {
        let rows: f64 = evidence.weights.iter().sum();
        let rows_per_condition = if evidence.has_guesses {
            GUESSED_ROWS_PER_CONDITION
        } else {
            (rows / 100.0).min(ROWS_PER_CONDITION)
        };
        let mut present = vec![false; evidence.conclusions.len()];
        evidence.labels.iter().for_each(|&label| present[label] = true);
        let conclusions = present.iter().filter(|&&is| is).count();
        Self { rows_per_condition, conclusions, max_rules }
    }

    /// The cost of a list of `rules` with `size` conditions that gets `errors` rows wrong.
    pub(super) fn cost(&self, errors: f64, rules: usize, size: f64) -> f64 {
        let length = match self.max_rules {
            Some(most) if rules > most => f64::INFINITY,
            Some(_) => 0.0,
            None => {
                let short = SHORT.max(self.conclusions + 1);
                RULE_SHARE * rules.min(short).saturating_sub(self.conclusions) as f64
                    + LENGTH_POWER * (rules as f64 / short as f64).ln().max(0.0)
            }
        };
        (errors + self.rows_per_condition * (size + rules as f64)).ln()
            + CONDITION_SHARE * size / (rules as f64 / SHORT as f64).max(1.0)
            + length
    }

    /// The rows that one more condition must put right, in a list that gets `errors` wrong. It asks
    /// for half of what [`cost`](Self::cost) does, which has the last word.
    pub(super) fn condition(&self, errors: f64) -> f64 {
        self.rows_per_condition + CONDITION_SHARE * errors / 2.0
    }

    /// Whether a list of `rules` with no error could cost less than `cost`.
    pub(super) fn could_beat(&self, rules: usize, cost: f64) -> bool {
        self.cost(0.0, rules, rules as f64 - 1.0) < cost
    }
}
