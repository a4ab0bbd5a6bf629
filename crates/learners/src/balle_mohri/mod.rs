//! Balle and Mohri's algorithm, which learns weighted automata as L* learns DFAs.

mod hankel;

use autex_automata::nalgebra::DMatrix;
use autex_automata::{BlackBox, ModelError, Symbol, Wfa};

use crate::{Counterexample, Hypothesis, Learner, Oracle, Teacher};
use hankel::{Factors, Hankel};

/// Weights that agree this closely are equal but for rounding.
const EXACT: f64 = 1e-9;

/// The learner of Balle and Mohri ("Learning weighted automata", 2015), with the numerical rank of
/// Okudono and others: singular values count only above a threshold τ, which is halved whenever a
/// counterexample comes back. By default τ is a share of the largest weight in the table, so that
/// the unit of the weights does not matter.
///
/// ```
/// use autex_learners::automata::Wfa;
/// use autex_learners::{BalleMohri, Learning};
///
/// let target = Wfa::random(5, 3, 1)?;
/// let (mut oracle, mut model) = (target.clone(), target.clone());
/// let learned = Learning::new().run(&mut BalleMohri::new(3), &mut oracle, &mut model).hypothesis;
/// assert_eq!(learned.difference(&target, 1e-6)?, None);
/// # Ok::<(), autex_learners::automata::TableError>(())
/// ```
#[derive(Clone, Debug)]
pub struct BalleMohri {
    table: Hankel,
    /// τ, or if it `is_relative`, its share of the largest weight.
    threshold: f64,
    is_relative: bool,
    hypothesis: Wfa,
}

impl BalleMohri {
    /// The first τ of Okudono and others, for weights of up to 1.
    pub const PAPER_THRESHOLD: f64 = 0.1;
    /// The paper's τ goes no lower.
    const LAST_ABSOLUTE: f64 = 1e-7;
    /// A smaller share would count the rounding errors of the decomposition as states.
    const LAST_RELATIVE: f64 = 1e-10;

    /// A learner over an alphabet of `symbols`, which has asked nothing yet. Its τ starts at a tenth
    /// of the largest weight.
    pub fn new(symbols: usize) -> Self {
        Self {
            table: Hankel::new(symbols),
            threshold: Self::PAPER_THRESHOLD,
            is_relative: true,
            hypothesis: Wfa::constant(symbols, 0.0),
        }
    }

    /// The learner of Okudono and others, whose τ starts at 0.1 whatever the weights are.
    pub fn paper(symbols: usize) -> Self {
        Self::new(symbols).absolute_threshold(Self::PAPER_THRESHOLD)
    }

    /// Starts τ at this `share` of the largest weight, and at no less than 10⁻¹⁰ of it. A small share
    /// suits an exact model, and saves counterexamples; with a noisy one, it learns the noise.
    #[must_use]
    pub fn threshold(self, share: f64) -> Self {
        Self { threshold: share.max(Self::LAST_RELATIVE), is_relative: true, ..self }
    }

    /// Starts τ at `threshold`, in the unit of the weights.
    #[must_use]
    pub fn absolute_threshold(self, threshold: f64) -> Self {
        Self { threshold, is_relative: false, ..self }
    }

    /// τ for the table as it is.
    fn tau(&self) -> f64 {
        let unit = if self.is_relative { self.table.largest_weight() } else { 1.0 };
        // The gains are divided by its square, also while every weight is 0.
        (self.threshold * unit).max(f64::MIN_POSITIVE.sqrt())
    }

    /// Adds suffixes and prefixes until none raises the table's rank, and reads the automaton off.
    fn complete(&mut self, model: &mut dyn BlackBox<Output = f64>) -> Result<(), ModelError> {
        loop {
            self.table.fill(model)?;
            let factors = Factors::of(&self.table.block, self.tau())?;
            let gains = self.table.shifted.iter().map(|shifted| factors.column_gains(shifted));
            if let Some((symbol, suffix)) = best(gains) {
                let word = [&[symbol], &self.table.suffixes[suffix][..]].concat();
                if self.table.add_suffix(word) {
                    continue;
                }
            }
            let gains = self.table.shifted.iter().map(|shifted| factors.row_gains(shifted));
            if let Some((symbol, prefix)) = best(gains) {
                let word = [&self.table.prefixes[prefix][..], &[symbol]].concat();
                if self.table.add_prefix(word) {
                    continue;
                }
            }
            self.hypothesis = self.read_off(&factors)?;
            return Ok(());
        }
    }

    /// With H = U·D·Vᵀ cut to its rank, A_σ = (U·D)⁺ · H_σ · V.
    fn read_off(&self, factors: &Factors) -> Result<Wfa, ModelError> {
        let Some((inverse, v)) = factors.cut() else {
            return Ok(Wfa::constant(self.table.shifted.len(), 0.0));
        };
        let transition = |shifted: &DMatrix<f64>| &inverse * shifted * &v;
        Wfa::new(
            (self.table.block.row(0) * &v).transpose(),
            self.table.shifted.iter().map(transition).collect(),
            &inverse * self.table.block.column(0),
        )
        .map_err(|error| ModelError::Failed(error.to_string()))
    }
}

/// Of the rows or columns of each H_σ that would raise the rank, the one with the highest gain.
fn best(gains: impl Iterator<Item = Vec<f64>>) -> Option<(Symbol, usize)> {
    let candidates = gains.enumerate().flat_map(|(symbol, gains)| {
        gains.into_iter().enumerate().map(move |(at, gain)| (gain, Symbol::new(symbol), at))
    });
    let (gain, symbol, at) = candidates.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (gain > 1.0).then_some((symbol, at))
}

impl Learner for BalleMohri {
    type Output = f64;
    type Hypothesis = Wfa;

    fn start(&mut self, model: &mut dyn BlackBox<Output = f64>) -> Result<(), ModelError> {
        if self.table.block.is_empty() { self.complete(model) } else { Ok(()) }
    }

    fn refine(
        &mut self,
        model: &mut dyn BlackBox<Output = f64>,
        counterexample: &Counterexample<f64>,
    ) -> Result<bool, ModelError> {
        let Counterexample { word, output } = counterexample;
        ModelError::check_symbols(word, self.hypothesis.symbols())?;
        if self.hypothesis.weight(word) == *output {
            return Ok(false);
        }
        let mut is_new = false;
        for end in 1..=word.len() {
            is_new |= self.table.add_prefix(word[..end].to_vec());
        }
        if !is_new {
            let last = if self.is_relative { Self::LAST_RELATIVE } else { Self::LAST_ABSOLUTE };
            if self.threshold / 2.0 < last {
                return Ok(false);
            }
            self.threshold /= 2.0;
        }
        self.complete(model)?;
        Ok(true)
    }

    fn hypothesis(&self) -> &Wfa {
        &self.hypothesis
    }
}

impl Hypothesis for Wfa {
    type Output = f64;

    fn size(&self) -> usize {
        self.states()
    }
}

/// A known automaton is an oracle for itself, exact up to rounding.
impl Oracle<Wfa> for Wfa {
    fn counterexamples(
        &mut self,
        hypothesis: &Wfa,
        _: &mut Teacher<'_, f64>,
    ) -> Result<Vec<Counterexample<f64>>, ModelError> {
        let word = self.difference(hypothesis, EXACT);
        let word = word.map_err(|error| ModelError::Failed(error.to_string()))?;
        Ok(Vec::from_iter(word.map(|word| Counterexample { output: self.weight(&word), word })))
    }
}
