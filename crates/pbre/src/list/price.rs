//! What a rule and a condition must earn to be worth reading.
//!
//! The cost of a list is the logarithm of its errors plus a price for its length, so a rule must
//! remove a share of the errors that are left. Against a curved boundary each further rule removes
//! less, and the list stays short. Where the model is a few boxes, the errors fall to nothing, and
//! that pays for every box.

use super::evidence::Evidence;
use super::knob;

pub(super) struct Pricing {
    /// The rows that a condition must put right, as one or two may fall its way by chance.
    rows_per_condition: f64,
    conclusions: usize,
    max_rules: Option<usize>,
    share: f64,
    cshare: f64,
    long: f64,
    short: usize,
    floor: f64,
}

impl Pricing {
    pub(super) fn new(evidence: &Evidence<'_>, max_rules: Option<usize>) -> Self {
        let rows: f64 = evidence.weights.iter().sum();
        let rows_per_condition = if evidence.has_guesses {
            knob("CG", 0.1)
        } else {
            (rows / 100.0).min(knob("CP", 0.45))
        };
        let mut present = vec![false; evidence.conclusions.len()];
        evidence.labels.iter().for_each(|&label| present[label] = true);
        let conclusions = present.iter().filter(|&&is| is).count();
        Self {
            rows_per_condition,
            conclusions,
            max_rules,
            share: knob("A", 0.03),
            cshare: knob("AC", 0.01),
            long: knob("AL", 1.2),
            short: knob("SHORT", 4.0) as usize,
            floor: knob("FL", 1.0),
        }
    }

    /// The cost of a list of `rules` with `size` conditions that gets `errors` rows wrong.
    pub(super) fn cost(&self, errors: f64, rules: usize, size: f64) -> f64 {
        let length = match self.max_rules {
            Some(most) if rules > most => f64::INFINITY,
            Some(_) => 0.0,
            None => {
                let short = self.short.max(self.conclusions + 1);
                self.share * rules.min(short).saturating_sub(self.conclusions) as f64
                    + self.long * (rules as f64 / short as f64).ln().max(0.0)
            }
        };
        (errors + self.rows_per_condition * (size + self.floor * (rules as f64))).ln()
            + self.cshare * size / (rules as f64 / 4.0).max(1.0)
            + length
    }

    /// The rows that one more condition must put right, in a list that gets `errors` wrong.
    pub(super) fn condition(&self, errors: f64) -> f64 {
        self.rows_per_condition + self.cshare * errors * knob("CS", 0.5)
    }

    /// Whether a list of `rules` with no error could cost less than `cost`.
    pub(super) fn could_beat(&self, rules: usize, cost: f64) -> bool {
        self.cost(0.0, rules, rules as f64 - 1.0) < cost
    }
}
