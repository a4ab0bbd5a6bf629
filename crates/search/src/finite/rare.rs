//! Words of a second class, where random words all get one: among the short words, or by the
//! model's hidden states and its own score.

use std::collections::BTreeSet;

use autex_automata::{BlackBox, Class, ModelError, Symbol, WhiteBox, Words};
use autex_words::{Landscape, RareSearch, shortest_words};

use crate::access::ModelAccess;
use crate::job::Job;

/// Short examples of so many lengths show a family, and no mere slip.
const LENGTHS_OF_A_FAMILY: usize = 3;
/// How many of the shortest words are tried first.
const FIRST_SHORT_WORDS: usize = 1 << 6;
/// The first round for a costly model is this many times smaller.
const COSTLY_DIVISOR: usize = 16;

/// Words that lack the `usual` class. Unless random words or hints have shown one already, the search
/// goes on in ever larger rounds until it finds one.
pub(super) fn examples(
    usual: Class,
    has_seen_another: bool,
    seed: u64,
    job: &mut Job<'_>,
) -> Result<Words, ModelError> {
    let config = &job.options.config.finite.climb;
    let mut search = RareSearch::new(job.model.symbols(), job.options.max_length, seed);
    let mut short = Words::new();
    let share = if has_seen_another { config.share / 2.0 } else { config.share };
    let searched = job.within(share, |job| {
        let divisor = if job.model.is_costly() { COSTLY_DIVISOR } else { 1 };
        let mut has_slope = true;
        for round in 0..config.max_rounds {
            let scaled = |size: usize| (size << round).div_ceil(divisor);
            let most =
                if has_slope { config.short_words / divisor } else { scaled(config.short_words) };
            if (round == 0 || !has_slope) && shows_a_family(usual, most, &mut short, job)? {
                break;
            }
            let widest_before = search.widest_margin();
            let effort = scaled(config.offspring).min(config.max_offspring);
            search.advance(&mut Others { usual, model: &mut job.model }, effort)?;
            has_slope = search.has_slope();

            // The first words found are often the model's slips, so a wider margin earns a further round.
            let widest = search.widest_margin();
            log::info!(
                "round {} of the search for rare words reaches a margin of {widest:.2}",
                round + 1
            );
            let is_rising =
                has_slope && widest > (1.0 + config.min_rise as f32) * widest_before.max(0.0);
            let has_found = has_seen_another || !short.is_empty() || widest > 0.0;
            let is_hopeless = !has_slope && round + 1 >= config.max_blind_rounds;
            if (has_found && !is_rising) || is_hopeless {
                break;
            }
        }
        Ok(())
    });
    searched.or_else(|error: ModelError| if error.is_limit() { Ok(()) } else { Err(error) })?;
    short.extend(search.examples(config.max_examples).iter());
    Ok(short)
}

/// Puts those of about the `most` shortest words into `found` that lack the `usual` class. It ends as
/// soon as they are a family, and says whether they are.
fn shows_a_family(
    usual: Class,
    most: usize,
    found: &mut Words,
    job: &mut Job<'_>,
) -> Result<bool, ModelError> {
    let most = most.min(job.model.queries_left().map_or(most, |left| left / 2));
    let max_examples = job.options.config.finite.climb.max_examples;
    let mut count = FIRST_SHORT_WORDS.min(most);
    let mut asked = 1;
    let mut lengths = BTreeSet::new();
    found.clear();
    loop {
        let words = shortest_words(job.model.symbols(), count, job.options.max_length);
        let new: Words = words.iter().skip(asked).collect();
        asked = words.len();
        for (word, _) in
            new.iter().zip(job.model.answer(&new)?).filter(|&(_, class)| class != usual)
        {
            lengths.insert(word.len());
            found.extend((found.len() < max_examples).then_some(word));
        }
        if lengths.len() >= LENGTHS_OF_A_FAMILY || count >= most {
            return Ok(lengths.len() >= LENGTHS_OF_A_FAMILY);
        }
        count = (2 * count).min(most);
    }
}

/// A model in which every class but the `usual` one is wanted.
struct Others<'o, 'm> {
    usual: Class,
    model: &'o mut ModelAccess<'m>,
}

impl Landscape for Others<'_, '_> {
    /// A model without scores gives 1 or −1.
    fn margins(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        if let Some(margins) = self.model.margins(words, self.usual)? {
            return Ok(margins);
        }
        let classes = self.model.answer(words)?;
        Ok(classes.into_iter().map(|class| if class == self.usual { -1.0 } else { 1.0 }).collect())
    }

    fn start(&mut self) -> Result<Option<Vec<f32>>, ModelError> {
        let is_wanted = !self.model.is_costly();
        let start = |model: &mut dyn WhiteBox<Output = Class>| model.start().to_vec();
        self.model.ask(|teacher| Ok(teacher.white_box().filter(|_| is_wanted).map(start)))
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        self.model
            .ask(|teacher| teacher.white_box().ok_or(ModelError::BlackBox)?.step(states, symbols))
    }
}
