//! What a kind tells the driver about its samples and its end.

/// The samples of one epoch. Sizes are in symbols.
#[derive(Clone, Copy, Debug, Default)]
pub struct EpochPlan {
    /// The size that the training set is to have. One that is already as large is drawn again, and
    /// with 0 it stays as it is.
    pub training: usize,
    /// The size of a fresh validation set. With 0, the present one stays.
    pub validation: usize,
    /// The size of the test set, if the search ends in this epoch.
    pub test: usize,
    /// The longest word for training and validation.
    pub max_length: usize,
}

impl EpochPlan {
    /// The size of `count` words whose lengths are spread evenly up to `max_length`.
    pub fn size_of(count: usize, max_length: usize) -> usize {
        let shortest_scale = autex_words::lengths::scales(max_length)[0];
        count * (shortest_scale + 1) / 2
    }
}

/// When a search has nothing left to gain, given the words that it has seen so far. By default it
/// never has, and only a proposer or a limit ends it.
#[derive(Clone, Copy, Debug, Default)]
pub struct StopRule {
    /// The number of epochs in a row without a gain after which the search stops.
    pub patience: Option<usize>,
    /// An epoch gains only if the best score rises by more than this.
    pub min_gain: f64,
    /// The rise must also be more than this share of the error before it.
    pub min_relative_gain: f64,
    /// Whether the words so far are enough to trust a machine that fits them. The search then stops
    /// once a proposer is exhausted.
    pub confirms: bool,
    /// The fewest fresh validation words on which a choice may count as perfect. If the rule
    /// [`confirms`](Self::confirms), the search stops once the choice is within the tolerance of a
    /// perfect score on that many. With `None`, a perfect score does not stop it.
    pub words_for_perfection: Option<usize>,
}

impl StopRule {
    /// Whether a perfect score on `validation_words` fresh words ends the search.
    pub(crate) fn trusts_perfect_score(&self, validation_words: usize) -> bool {
        self.confirms && self.words_for_perfection.is_some_and(|least| validation_words >= least)
    }

    /// Whether the search ends after an epoch. `is_exhausted` says whether some proposer was.
    pub(crate) fn ends_search(&self, idle_epochs: usize, is_exhausted: bool) -> bool {
        let is_out_of_patience = self.patience.is_some_and(|epochs| idle_epochs >= epochs);
        is_out_of_patience || (self.confirms && is_exhausted)
    }
}

/// What a sample is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Proposers learn from it.
    Training,
    /// It scores their machines.
    Validation,
    /// It measures the result.
    Test,
}

/// The driver's request for words. A sample has a request for each of its
/// [scales of length](autex_words::lengths).
#[derive(Debug)]
#[non_exhaustive]
pub struct Request<'r, M> {
    /// What they are for.
    pub purpose: Purpose,
    /// About how many symbols they are to have.
    pub size: usize,
    /// The longest that they are to be.
    pub max_length: usize,
    /// The choice so far, or for a test the result. Words may be drawn through it.
    pub machine: &'r M,
}

impl<M> Request<'_, M> {
    /// How many words fill the request, if their lengths are spread evenly.
    pub fn count(&self) -> usize {
        (2 * self.size).div_ceil(self.max_length + 1)
    }
}
