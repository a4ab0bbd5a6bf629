//! TTT for a model that answers all prefixes of a word at the price of one query.

use std::hash::BuildHasher;

use autex_automata::{BlackBox, Class, ModelError, Moore, Word, Words};
use rustc_hash::FxBuildHasher;

use crate::{Counterexample, Learner, MooreLearner, Ttt};

/// A word's class in the low half, and in the high half a hash of the classes along the tail.
type Outlook = u64;

/// Appends one fixed tail to each of [`Ttt`]'s queries, and reads all the classes along it.
///
/// Those depend only on the state that the query reaches, so the same machine is learned. But a
/// query now tells many states apart where a verdict tells two, and the discrimination tree is
/// that much flatter. A model's slips show as much sooner, so the tail should be short.
///
/// ```
/// use autex_learners::{Learning, Lookahead, Moore, Symbol};
///
/// let mut target = Moore::random_with_classes(40, 2, 2, 0)?;
/// let mut learner = Lookahead::new(2, [0, 1, 1, 0].map(Symbol).to_vec());
/// let outcome = Learning::new().run(&mut learner, &mut target.clone(), &mut target);
/// assert_eq!(outcome.hypothesis.minimise(), target);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lookahead {
    learner: Ttt<Outlook>,
    tail: Word,
    hypothesis: Moore,
}

impl Lookahead {
    /// A learner over an alphabet of `symbols`. The `tail` must not be empty.
    pub fn new(symbols: usize, tail: Word) -> Self {
        Self { learner: Ttt::new(symbols), tail, hypothesis: Moore::constant(symbols, 0) }
    }

    /// Runs `work`, and takes over the hypothesis even if that fails.
    fn advance<T>(
        &mut self,
        model: &mut dyn BlackBox<Output = Class>,
        work: impl FnOnce(&mut Ttt<Outlook>, &mut Outlooks<'_>) -> Result<T, ModelError>,
    ) -> Result<T, ModelError> {
        let result = work(&mut self.learner, &mut Outlooks { model, tail: &self.tail });
        self.hypothesis = self.learner.hypothesis().map(|outlook| outlook as Class);
        result
    }
}

impl Learner for Lookahead {
    type Output = Class;
    type Hypothesis = Moore;

    fn start(&mut self, model: &mut dyn BlackBox<Output = Class>) -> Result<(), ModelError> {
        self.advance(model, |learner, model| learner.start(model))
    }

    fn refine(
        &mut self,
        model: &mut dyn BlackBox<Output = Class>,
        Counterexample { word, output }: &Counterexample<Class>,
    ) -> Result<bool, ModelError> {
        self.start(model)?;
        ModelError::check_symbols(word, self.hypothesis.symbols())?;
        if self.hypothesis.run(word) == *output {
            return Ok(false);
        }
        self.advance(model, |learner, model| {
            let counterexample =
                Counterexample { word: word.clone(), output: model.answer_one(word)? };
            learner.refine(model, &counterexample)
        })
    }

    fn hypothesis(&self) -> &Moore {
        &self.hypothesis
    }
}

struct Outlooks<'o> {
    model: &'o mut dyn BlackBox<Output = Class>,
    tail: &'o Word,
}

impl BlackBox for Outlooks<'_> {
    type Output = Outlook;

    fn answer(&mut self, words: &Words) -> Result<Vec<Outlook>, ModelError> {
        let mut longer = Words::new();
        words.iter().for_each(|word| longer.push_joined(&[word, self.tail]));
        let classes = self.model.answer_prefixes(&longer)?;
        ModelError::check_answers(classes.len(), longer.symbols().len())?;
        let mut rest = classes.as_slice();
        let mut outlook = |word: &[_]| {
            let own = rest.split_off(..word.len() + self.tail.len()).unwrap_or_default();
            let (along_word, along_tail) = own.split_at(word.len());
            let class =
                along_word.last().map_or_else(|| self.model.answer_one(&[]), |&last| Ok(last))?;
            Ok(FxBuildHasher.hash_one(along_tail) << Class::BITS | Outlook::from(class))
        };
        words.iter().map(&mut outlook).collect()
    }
}
