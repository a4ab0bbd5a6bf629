//! How an audit searches, and how it sums up what it finds.

use std::time::Duration;

/// The default effort is this many multiplications, at one for each parameter and symbol.
const MULTIPLICATIONS: usize = 150_000_000;
const LEAST_EFFORT: usize = 500;
const MOST_EFFORT: usize = 10_000;
const EFFORT_AT_UNKNOWN_SIZE: usize = 4000;

/// The first round asks about four times the effort in words, and should leave half of a limit.
const QUERIES_PER_EFFORT: u64 = 8;

/// How an audit searches, and how it sums up what it finds. The defaults suit most models.
///
/// Effort is counted in symbols and not in time, so that one seed gives one result.
///
/// ```
/// let mut options = autex_verify::AuditOptions::default();
/// // The model is slow, so each round should ask less of it.
/// options.config.effort = Some(500);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AuditConfig {
    /// The symbols that each source of words gets at each length in each round. By default a model
    /// gets as many as 150 million multiplications allow, from 500 to 10,000, so that a round takes
    /// about as long whatever its size. One of unknown size gets 4,000. Under a limit on queries, it is
    /// at most an eighth of those.
    pub effort: Option<usize>,
    /// Each round draws words of about these lengths, and of [`max_length`](super::AuditOptions::max_length).
    /// The default is 10, 30 and 100: from usual training lengths to those at which hidden states drift.
    pub lengths: Vec<usize>,
    /// How the model's scores are followed.
    pub breeding: BreedingConfig,
    /// The share of the time and of the queries for the search; 0.8 by default. The rest is kept for shrinking.
    pub search_share: f64,
    /// How long findings may still be confirmed after the time limit or an interrupt; 200 ms by
    /// default. Without it, a run that is cut short would report nothing.
    pub grace: Duration,
    /// The most wrong answers that each part of a round records, repeats included; 4,096 by default. Only a few are
    /// reported, and the limit bounds the memory where a model is wrong on most words.
    pub max_findings: usize,
    /// The most violations that are confirmed, shrunk and reported; 40 by default, which leaves
    /// several for each kind.
    pub max_violations: usize,
    /// The symbols that shrinking may send to the model; 100,000 by default, which is about what a
    /// round costs. The violations that it does not reach are dropped.
    pub shrinking_effort: usize,
    /// A violation gets [`Cause::Length`](super::Cause::Length) if it exceeds the shortest word to the same
    /// state of the specification by more than this many symbols; 20 by default.
    pub long_word: usize,
    /// How many states of the specification get a kind of their own, for each mistake; 3 by
    /// default, so that the kinds fit on a screen.
    pub named_states: usize,
    /// The most words on which the error is measured for each power of two of the length; 200 by
    /// default, which gives about 2 points either way for an error of 2%. Long words are fewer. With
    /// 0, no error is measured, on the user's words either.
    pub measured_words: usize,
    /// How violations are widened to patterns.
    pub patterns: PatternConfig,
    /// The passes of the search near given words. The default begins with a width of 1 and 48 edits,
    /// and ends with 8 and 4,096, so every word gets a cheap answer before any gets a better one.
    pub near_passes: Vec<Beam>,
}

/// How the model's scores are followed towards a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BreedingConfig {
    /// The effort is spread over this many generations; 4 by default. A round has 16, and two beams,
    /// which then cost less than half of what the drawn words do.
    pub generations_per_effort: usize,
    /// Where `only` or `within` narrows the search, drawn words seldom fail, so some rounds multiply
    /// the generations' size by up to this; 16 by default, which the last round reaches.
    pub narrow_factor: usize,
    /// By how much a bred word may be longer than the shortest word that counts; 20 by default.
    /// Short words are cheap, and the faults of long ones are found by pumping.
    pub extra_length: usize,
}

/// How a violation is widened to a regular expression.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PatternConfig {
    /// The most symbols in a pattern, with each repeated piece counted once; 24 by default, about a
    /// line. A violation that needs more gets no pattern.
    pub max_positions: usize,
    /// How many words are drawn to judge each widening; 16 by default. It is kept if at most one
    /// in this many is no violation.
    pub trial_words: usize,
    /// The fresh words that measure the result; 100 by default.
    pub test_words: usize,
    /// The share of those that must fail for the pattern to be shown; 0.6 by default, a clear
    /// majority.
    pub least_share: f64,
    /// The most repeats beyond the minimum that a sampled word has for each `*`, `+` or `{n,}`; 20
    /// by default. The measured share says nothing of longer words.
    pub extra_repeats: usize,
}

/// One pass of a beam search through the edits of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beam {
    /// How many words are kept after each edit.
    pub width: usize,
    /// How many edits of each are tried.
    pub edits: usize,
}

impl Default for AuditConfig {
    fn default() -> Self {
        let passes = [(1, 48), (1, 256), (1, 4096), (8, 4096)];
        Self {
            effort: None,
            lengths: vec![10, 30, 100],
            breeding: BreedingConfig::default(),
            search_share: 0.8,
            grace: Duration::from_millis(200),
            max_findings: 4096,
            max_violations: 40,
            shrinking_effort: 100_000,
            long_word: 20,
            named_states: 3,
            measured_words: 200,
            patterns: PatternConfig::default(),
            near_passes: passes.map(|(width, edits)| Beam { width, edits }).to_vec(),
        }
    }
}

impl Default for BreedingConfig {
    fn default() -> Self {
        Self { generations_per_effort: 4, narrow_factor: 16, extra_length: 20 }
    }
}

impl Default for PatternConfig {
    fn default() -> Self {
        Self {
            max_positions: 24,
            trial_words: 16,
            test_words: 100,
            least_share: 0.6,
            extra_repeats: 20,
        }
    }
}

impl AuditConfig {
    /// The [`effort`](Self::effort) for a model with so many `parameters`, and so many `queries` left.
    pub(super) fn effort_for(&self, parameters: Option<usize>, queries: Option<u64>) -> usize {
        let effort = match (self.effort, parameters) {
            (Some(effort), _) => effort,
            (None, Some(parameters)) => {
                (MULTIPLICATIONS / parameters.max(1)).clamp(LEAST_EFFORT, MOST_EFFORT)
            }
            (None, None) => EFFORT_AT_UNKNOWN_SIZE,
        };
        queries.map_or(effort, |left| left.div_ceil(QUERIES_PER_EFFORT).min(effort as u64) as usize)
    }
}
