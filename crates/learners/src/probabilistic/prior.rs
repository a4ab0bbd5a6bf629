//! The Dirichlet prior of a state's distribution.

/// How often each outcome came next at some place. An outcome is a symbol's number, or the end's.
pub(super) type Row = Vec<(usize, f64)>;

/// What a state's distribution is expected to be before any word has reached it.
pub(super) struct Prior {
    /// The mean: each outcome's share of all.
    shares: Vec<f64>,
    /// How many observations the mean counts as. It is low where states allow few outcomes.
    concentration: f64,
}

impl Prior {
    /// The prior around the overall `totals` under which `rows` are likeliest (empirical Bayes).
    pub(super) fn fitted(totals: &[f64], rows: &[Row]) -> Self {
        // Half an observation keeps an outcome that was never seen possible.
        let sum: f64 = totals.iter().map(|total| total + 0.5).sum();
        let shares = totals.iter().map(|total| (total + 0.5) / sum).collect();
        let mut prior = Self { shares, concentration: 1.0 };
        let mut best = prior.log_likelihood(rows);
        // The likelihood has one peak. The steps are limited, as it may lie at 0 or at infinity.
        for (factor, steps) in [(1.5, 20), (1.0 / 1.5, 10)] {
            for _ in 0..steps {
                prior.concentration *= factor;
                let likelihood = prior.log_likelihood(rows);
                if likelihood <= best {
                    prior.concentration /= factor;
                    break;
                }
                best = likelihood;
            }
        }
        prior
    }

    /// How many observations of `outcome` it counts as.
    #[inline]
    pub(super) fn weight(&self, outcome: usize) -> f64 {
        self.concentration * self.shares[outcome]
    }

    /// How many observations it counts as in all.
    pub(super) fn concentration(&self) -> f64 {
        self.concentration
    }

    /// The marginal log-likelihood of `rows`, each from a distribution of its own.
    pub(super) fn log_likelihood(&self, rows: &[Row]) -> f64 {
        let of_row = |row: &Row| {
            let each = row.iter().map(|&(outcome, count)| log_rising(self.weight(outcome), count));
            let total = row.iter().map(|(_, count)| count).sum();
            each.sum::<f64>() - log_rising(self.concentration, total)
        };
        rows.iter().map(of_row).sum()
    }
}

/// The logarithm of `from · (from + 1) ⋯`, with `factors` factors.
#[inline]
pub(super) fn log_rising(from: f64, factors: f64) -> f64 {
    if factors == 1.0 { libm::log(from) } else { libm::lgamma(from + factors) - libm::lgamma(from) }
}
