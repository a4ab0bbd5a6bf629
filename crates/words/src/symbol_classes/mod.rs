//! Symbols that a model treats alike, as the letters between brackets are.

mod refinement;

use std::collections::BTreeMap;

use autex_automata::{BlackBox, Class, ModelError, Symbol, Word, Words};

use crate::Sample;

/// In how many of the shortest words of each class a symbol is replaced.
const CONTEXTS: usize = 30;

/// A partition of an alphabet. Its classes are the symbols of a smaller alphabet.
///
/// ```
/// use autex_words::{Counting, Sample, Symbol, SymbolClasses, shortest_words};
///
/// let mut model = |word: &[Symbol]| u32::from(word.contains(&Symbol(2)));
/// let mut sample = Sample::default();
/// sample.ask(&shortest_words(4, 100, 3), Counting::Whole(1), &mut model)?;
/// let classes = SymbolClasses::find(4, &sample, 16, 0.1, &mut model)?;
/// assert_eq!(classes.members(), [vec![Symbol(0), Symbol(1), Symbol(3)], vec![Symbol(2)]]);
/// # Ok::<(), autex_words::automata::ModelError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolClasses {
    members: Vec<Vec<Symbol>>,
    /// For each symbol, its class.
    classes: Vec<Symbol>,
}

/// For each of the model's classes, places at which one symbol stands in words of that class.
type Contexts<'w> = BTreeMap<Class, Vec<(&'w [Symbol], usize)>>;

impl SymbolClasses {
    /// A class for each of `symbols`.
    pub fn singletons(symbols: usize) -> Self {
        let classes = Word::from_iter(Symbol::all(symbols));
        Self { members: classes.iter().map(|&symbol| vec![symbol]).collect(), classes }
    }

    /// Puts two symbols in one class if replacing either by the other, in short words of `sample`,
    /// changes at most a share `tolerance` of the model's answers. Once there are `max_classes`, a
    /// further symbol joins the class that it is most like.
    ///
    /// # Errors
    /// If the model fails, or `sample` has a symbol outside the alphabet.
    pub fn find(
        symbols: usize,
        sample: &Sample,
        max_classes: usize,
        tolerance: f64,
        model: &mut dyn BlackBox<Output = Class>,
    ) -> Result<Self, ModelError> {
        ModelError::check_symbols(sample.words().symbols(), symbols)?;
        let mut shortest_first = Vec::from_iter(sample.classified());
        shortest_first.sort_unstable_by_key(|&(word, _)| (word.len(), word));
        let mut contexts = vec![Contexts::new(); symbols];
        for (word, class) in shortest_first {
            for (at, symbol) in word.iter().enumerate() {
                let known = contexts[symbol.index()].entry(class).or_default();
                if known.len() < CONTEXTS {
                    known.push((word, at));
                }
            }
        }

        let mut found = Self::singletons(0);
        for symbol in Symbol::all(symbols) {
            let mut nearest = 0;
            let mut least = f64::INFINITY;
            for (number, members) in found.members.iter().enumerate() {
                let there = share_changed(&contexts[symbol.index()], members[0], model)?;
                let back = share_changed(&contexts[members[0].index()], symbol, model)?;
                if there.max(back) < least {
                    least = there.max(back);
                    nearest = number;
                }
            }
            if found.members.is_empty() || (least > tolerance && found.members.len() < max_classes)
            {
                nearest = found.members.len();
                found.members.push(Vec::new());
            }
            found.members[nearest].push(symbol);
            found.classes.push(Symbol::new(nearest));
        }
        Ok(found)
    }

    /// The symbols of each class.
    pub fn members(&self) -> &[Vec<Symbol>] {
        &self.members
    }

    /// The class of each symbol of `word`. A symbol outside the alphabet is left out.
    pub fn generalise(&self, word: &[Symbol]) -> Word {
        word.iter().filter_map(|symbol| self.classes.get(symbol.index())).copied().collect()
    }

    /// Each of `words` over the classes, with a member in place of each class. The prefix picks
    /// the member, so a word and its prefixes are always spelled the same way.
    pub fn spell(&self, words: &Words) -> Words {
        let member = |hash: &mut u64, class: &Symbol| {
            // This is Fibonacci hashing of the prefix.
            *hash ^= u64::from(class.0) + 1;
            *hash = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
            let members = self.members.get(class.index())?;
            Some(members[(*hash % members.len() as u64) as usize])
        };
        words.iter().map(|word| word.iter().scan(0, member).collect::<Word>()).collect()
    }

    /// `model`, as one that reads words over the classes.
    pub fn view<'a, O>(
        &'a self,
        model: &'a mut dyn BlackBox<Output = O>,
    ) -> impl BlackBox<Output = O> + 'a {
        Spelled { classes: self, model }
    }
}

/// The largest share, over the model's classes, of `contexts` whose class `replacement` changes.
fn share_changed(
    contexts: &Contexts<'_>,
    replacement: Symbol,
    model: &mut dyn BlackBox<Output = Class>,
) -> Result<f64, ModelError> {
    let mut largest = 0.0_f64;
    for (&class, places) in contexts {
        let mut replaced = Words::new();
        for &(word, at) in places {
            replaced.push_joined(&[&word[..at], &[replacement], &word[at + 1..]]);
        }
        let changes = model.answer(&replaced)?.into_iter().filter(|&other| other != class).count();
        largest = largest.max(changes as f64 / places.len() as f64);
    }
    Ok(largest)
}

struct Spelled<'a, O> {
    classes: &'a SymbolClasses,
    model: &'a mut dyn BlackBox<Output = O>,
}

impl<O> BlackBox for Spelled<'_, O> {
    type Output = O;

    fn answer(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        self.model.answer(&self.classes.spell(words))
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<O>, ModelError> {
        self.model.answer_prefixes(&self.classes.spell(words))
    }
}
