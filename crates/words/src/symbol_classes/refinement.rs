//! Classes whose first members stand for all, found by splitting on counterexamples.

use autex_automata::{BlackBox, Class, ModelError, Symbol, Word, Words};

use super::SymbolClasses;
use crate::{Agreement, Sample};

/// So many splits must halve the errors. A model that tells all its symbols apart is then given up
/// after few.
const SPLITS_TO_HALVE: usize = 8;
/// A merge is first tried on so many words, which show most bad ones.
const FIRST_WORDS: usize = 32;

type Model<'m> = dyn BlackBox<Output = Class> + 'm;

impl SymbolClasses {
    /// Few classes whose first members can stand for the others: putting them into the words of
    /// `sample` changes at most a share `tolerance` of the answers, with each of the model's classes
    /// counted equally. `None` if `max_splits` splits find none.
    ///
    /// It begins with one class, whose first member is the commonest in `sample`. A word whose answer
    /// changes has a place at which one exchange does that, and every member of that symbol's class is
    /// tried in that place. So a symbol costs one query for each split on the way to its class.
    ///
    /// ```
    /// use autex_words::{Counting, Sample, Sampler, Symbol, SymbolClasses};
    ///
    /// let mut model = |word: &[Symbol]| word.iter().map(|symbol| symbol.0).sum::<u32>() % 3;
    /// let mut sample = Sample::default();
    /// sample.ask(&Sampler::new(900, 0).random(100, 1..=5), Counting::Whole(1), &mut model)?;
    /// let classes = SymbolClasses::refined(900, &sample, 0.0, 16, &mut model)?.expect("three");
    /// assert!(classes.members().iter().map(Vec::len).eq([300; 3]));
    /// # Ok::<(), autex_words::automata::ModelError>(())
    /// ```
    ///
    /// # Errors
    /// If the model fails, or `sample` has a symbol outside the alphabet.
    pub fn refined(
        symbols: usize,
        sample: &Sample,
        tolerance: f64,
        max_splits: usize,
        model: &mut Model<'_>,
    ) -> Result<Option<Self>, ModelError> {
        ModelError::check_symbols(sample.words().symbols(), symbols)?;
        let mut examples = Vec::from_iter(sample.classified());
        examples.sort_by_key(|(word, _)| word.len());
        let mut all = vec![Vec::from_iter(Symbol::all(symbols))];
        Self::sort(&mut all, sample.words());
        let mut partition = Partition { classes: Self::of(all), answers: Vec::new() };
        let represented = examples.iter().map(|(word, _)| partition.classes.represent(word));
        partition.answers = model.answer(&represented.collect())?;

        let mut history = Vec::new();
        loop {
            let errors = partition.errors(&examples);
            let earlier = history.len().checked_sub(SPLITS_TO_HALVE).map(|at| history[at]);
            let is_hopeless =
                history.len() == max_splits || earlier.is_some_and(|old| errors > old / 2.0);
            history.push(errors);
            let Some(finer) =
                (!is_hopeless).then(|| partition.split(&examples, model)).transpose()?.flatten()
            else {
                break;
            };
            // Within the tolerance, a split that leaves most errors would only follow a slip.
            if errors <= tolerance && finer.errors(&examples) > errors / 2.0 {
                break;
            }
            partition = finer;
        }
        if partition.errors(&examples) > tolerance {
            return Ok(None);
        }

        Ok(Some(partition.merged(&examples, tolerance, model)?.classes))
    }

    /// Puts the members of each of `classes` in order, the commonest in `words` first.
    pub fn sort(classes: &mut [Vec<Symbol>], words: &Words) {
        let mut counts = vec![0_usize; classes.iter().map(Vec::len).sum()];
        for symbol in words.symbols() {
            if let Some(count) = counts.get_mut(symbol.index()) {
                *count += 1;
            }
        }
        for class in classes {
            class.sort_by_key(|symbol| std::cmp::Reverse(counts.get(symbol.index())));
        }
    }

    /// `word` with the first member of its class in place of each symbol. A symbol outside the
    /// alphabet is left out.
    pub fn represent(&self, word: &[Symbol]) -> Word {
        let classes = word.iter().filter_map(|symbol| self.classes.get(symbol.index()));
        classes.map(|class| self.members[class.index()][0]).collect()
    }

    /// The partition whose classes have these `members`.
    fn of(members: Vec<Vec<Symbol>>) -> Self {
        let mut classes = vec![Symbol(0); members.iter().map(Vec::len).sum()];
        for (class, members) in Symbol::all(members.len()).zip(&members) {
            members.iter().for_each(|member| classes[member.index()] = class);
        }
        Self { members, classes }
    }
}

/// Classes, with the model's answer to each example as their first members spell it.
struct Partition {
    classes: SymbolClasses,
    answers: Vec<Class>,
}

type Examples<'e> = [(&'e [Symbol], Class)];

impl Partition {
    fn errors(&self, examples: &Examples<'_>) -> f64 {
        let mut agreement = Agreement::default();
        for (&(_, class), &answer) in examples.iter().zip(&self.answers) {
            agreement.add(class, 1, answer == class);
        }
        1.0 - agreement.balanced()
    }

    /// The partition into `members`. It asks about the examples that it spells otherwise, and gives up
    /// once more than `most_changes` of their answers have gone wrong.
    fn changed(
        &self,
        members: Vec<Vec<Symbol>>,
        examples: &Examples<'_>,
        most_changes: usize,
        model: &mut Model<'_>,
    ) -> Result<Option<Self>, ModelError> {
        let classes = SymbolClasses::of(members);
        let first =
            |of: &SymbolClasses, symbol: &Symbol| of.members[of.classes[symbol.index()].index()][0];
        let differs = |symbol: &Symbol| first(&classes, symbol) != first(&self.classes, symbol);
        let mut affected = (0..examples.len()).filter(|&at| examples[at].0.iter().any(differs));
        let mut answers = self.answers.clone();
        let mut changes = 0;
        let mut batch_size = FIRST_WORDS;
        loop {
            let batch = Vec::from_iter(affected.by_ref().take(batch_size));
            if batch.is_empty() {
                return Ok(Some(Self { classes, answers }));
            }
            let words = batch.iter().map(|&at| classes.represent(examples[at].0)).collect();
            for (at, answer) in batch.into_iter().zip(model.answer(&words)?) {
                changes += usize::from(answer != examples[at].1 && answer != answers[at]);
                answers[at] = answer;
            }
            if changes > most_changes {
                return Ok(None);
            }
            batch_size *= 4;
        }
    }

    /// Splits a class by the shortest example that its first member gets wrong, if there is one.
    fn split(
        &self,
        examples: &Examples<'_>,
        model: &mut Model<'_>,
    ) -> Result<Option<Self>, ModelError> {
        let wrong =
            examples.iter().zip(&self.answers).find(|&(&(_, class), &answer)| answer != class);
        let Some((&(word, class), _)) = wrong else { return Ok(None) };

        // With first members up to `right`, the word keeps its class, and up to `wrong` it does not.
        let represented = self.classes.represent(word);
        let mut right = 0;
        let mut wrong = word.len();
        while wrong - right > 1 {
            let middle = right.midpoint(wrong);
            let answer = model.answer_one(&[&represented[..middle], &word[middle..]].concat())?;
            *(if answer == class { &mut right } else { &mut wrong }) = middle;
        }
        let Some(symbol) = word.get(right) else { return Ok(None) };

        let mut members = self.classes.members.clone();
        let torn = members.remove(self.classes.classes[symbol.index()].index());
        let mut trials = Words::new();
        for &member in &torn {
            trials.push_joined(&[&represented[..right], &[member], &word[wrong..]]);
        }
        let mut parts = std::collections::BTreeMap::<Class, Vec<Symbol>>::new();
        for (member, answer) in torn.into_iter().zip(model.answer(&trials)?) {
            parts.entry(answer).or_default().push(member);
        }
        members.extend(parts.into_values());
        self.changed(members, examples, usize::MAX, model)
    }

    /// Joins the classes that a slip of the model has parted: each to the first that does as well.
    fn merged(
        mut self,
        examples: &Examples<'_>,
        tolerance: f64,
        model: &mut Model<'_>,
    ) -> Result<Self, ModelError> {
        let most_errors = self.errors(examples).midpoint(tolerance);
        let most_changes = (tolerance * examples.len() as f64) as usize;
        let mut members = self.classes.members.clone();
        members.sort_by_key(|class| std::cmp::Reverse(class.len()));
        self.classes = SymbolClasses::of(members);
        for small in (1..self.classes.members.len()).rev() {
            for large in 0..small {
                let mut members = self.classes.members.clone();
                let joining = members.remove(small);
                members[large].extend(joining);
                let coarser = self.changed(members, examples, most_changes, model)?;
                if let Some(coarser) = coarser.filter(|found| found.errors(examples) <= most_errors)
                {
                    self = coarser;
                    break;
                }
            }
        }
        Ok(self)
    }
}
