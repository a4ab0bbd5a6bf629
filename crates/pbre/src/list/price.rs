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
/// For a quantity, this many rules are short.
const SHORT_FOR_QUANTITY: usize = 8;
/// Squared errors fall smoothly, so it is the share that a condition removes by chance that counts:
/// this many rows' part of the errors.
const RESIDUALS_PER_CONDITION: f64 = 3.0;
/// A quantity's few rules need more conditions each, to follow its contours.
const CONDITION_SHARE_FOR_QUANTITY: f64 = 0.003;
/// Among more columns than this, the best of all does more by chance.
const FEW_COLUMNS: f64 = 64.0;

pub(super) struct Pricing {
    rows_per_condition: f64,
    /// The share of the errors that a condition must remove to be worth reading.
    reading_share: f64,
    /// The share that it removes by chance.
    chance_share: f64,
    /// This many rules cost only their conditions.
    free: usize,
    short: usize,
    length_power: f64,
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
        let luck = 1.0 + (evidence.columns_offered as f64 / FEW_COLUMNS).log2().max(0.0);
        let pricing = Self {
            rows_per_condition: rows_per_condition * luck * evidence.mean_boost(),
            reading_share: CONDITION_SHARE,
            chance_share: 0.0,
            free: 1,
            short: SHORT,
            length_power: LENGTH_POWER,
            max_rules,
        };
        if !evidence.decisions.has_quantity() {
            return pricing.allowing(evidence.conclusions_present());
        }
        Self {
            rows_per_condition: rows * 1e-7,
            chance_share: RESIDUALS_PER_CONDITION * luck
                / (evidence.rows() as f64 * evidence.row_weight),
            reading_share: CONDITION_SHARE_FOR_QUANTITY,
            short: SHORT_FOR_QUANTITY,
            length_power: 2.0 * LENGTH_POWER,
            ..pricing
        }
    }

    /// The same, for a model that is known to need this many `rules`.
    pub(super) fn allowing(self, rules: usize) -> Self {
        Self { free: self.free.max(rules), short: self.short.max(rules + 1), ..self }
    }

    /// The cost of a list of `rules` with `size` conditions that gets `errors` rows wrong.
    pub(super) fn cost(&self, errors: f64, rules: usize, size: f64) -> f64 {
        let length = match self.max_rules {
            Some(most) if rules > most => f64::INFINITY,
            Some(_) => 0.0,
            None => {
                RULE_SHARE * rules.min(self.short).saturating_sub(self.free) as f64
                    + self.length_power * (rules as f64 / self.short as f64).ln().max(0.0)
            }
        };
        self.burden(errors, rules, size).ln() + self.condition_share(rules) * size + length
    }

    /// The errors of a list, with those that its conditions may have hidden by chance.
    pub(super) fn burden(&self, errors: f64, rules: usize, size: f64) -> f64 {
        errors + self.rows_per_condition * (size + rules as f64)
    }

    /// The share of the errors that a condition must remove in a list of `rules`.
    fn condition_share(&self, rules: usize) -> f64 {
        self.reading_share / (rules.max(self.short) as f64 / SHORT as f64) + self.chance_share
    }

    /// The rows that one more condition must put right, in a list that gets `errors` wrong. It asks
    /// for half of what [`cost`](Self::cost) does, which has the last word.
    pub(super) fn condition(&self, errors: f64) -> f64 {
        self.rows_per_condition + self.condition_share(1) * errors / 2.0
    }

    /// Whether a list of `rules` with no error could cost less than `cost`.
    pub(super) fn could_beat(&self, rules: usize, cost: f64) -> bool {
        self.cost(0.0, rules, rules as f64 - 1.0) < cost
    }
}
