//! A model over classes of its symbols, each of which it reads as that class's first member.

use autex_automata::{
    Alphabet, BlackBox, Class, Deadline, Meter, ModelError, Symbol, Task, View, WhiteBox, Word,
    WordModel, Words,
};

pub(super) struct Grouped<'m> {
    pub(super) model: &'m mut dyn WordModel,
    /// A class has the name of its first member, so a word over the classes is one of the model's too.
    pub(super) alphabet: Alphabet,
    pub(super) firsts: &'m [Symbol],
}

/// `word` with the first member of each class.
pub(super) fn spelled(word: &[Symbol], firsts: &[Symbol]) -> Word {
    word.iter().map(|class| firsts[class.index()]).collect()
}

fn all_spelled(words: &Words, firsts: &[Symbol]) -> Result<Words, ModelError> {
    ModelError::check_symbols(words.symbols(), firsts.len())?;
    Ok(words.iter().map(|word| spelled(word, firsts)).collect())
}

impl WordModel for Grouped<'_> {
    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    fn task(&self) -> Task {
        self.model.task()
    }

    fn steps(&self) -> u64 {
        self.model.steps()
    }

    fn classes(&self) -> usize {
        self.model.classes()
    }

    fn has_states(&self) -> bool {
        self.model.has_states()
    }

    fn answers_prefixes(&self) -> bool {
        self.model.answers_prefixes()
    }

    fn meter(&self) -> Option<Meter> {
        self.model.meter()
    }

    fn threads(&self) -> usize {
        self.model.threads()
    }

    fn length_limit(&self) -> usize {
        self.model.length_limit()
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.model.set_deadline(deadline);
    }

    fn classifier(&mut self) -> Result<View<'_, Class>, ModelError> {
        let mut view = self.model.classifier()?;
        let states = view.white_box().map(|states| (states.start().to_vec(), states.is_opaque()));
        Ok(Box::new(GroupedView { view, firsts: self.firsts, states }))
    }

    fn margins(&mut self, words: &Words, class: Class) -> Result<Option<Vec<f32>>, ModelError> {
        self.model.margins(&all_spelled(words, self.firsts)?, class)
    }
}

struct GroupedView<'m> {
    view: View<'m, Class>,
    firsts: &'m [Symbol],
    /// A white box's start, and whether its states are opaque.
    states: Option<(Vec<f32>, bool)>,
}

impl BlackBox for GroupedView<'_> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.view.answer(&all_spelled(words, self.firsts)?)
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.view.answer_prefixes(&all_spelled(words, self.firsts)?)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.view.set_deadline(deadline);
    }

    fn white_box(&mut self) -> Option<&mut dyn WhiteBox<Output = Class>> {
        self.states.is_some().then_some(self)
    }
}

impl WhiteBox for GroupedView<'_> {
    fn start(&self) -> &[f32] {
        self.states.as_ref().map_or(&[], |(start, _)| start)
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        ModelError::check_symbols(symbols, self.firsts.len())?;
        let symbols = spelled(symbols, self.firsts);
        self.view.white_box().ok_or(ModelError::BlackBox)?.step(states, &symbols)
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<Class>, ModelError> {
        self.view.white_box().ok_or(ModelError::BlackBox)?.outputs(states)
    }

    fn is_opaque(&self) -> bool {
        self.states.as_ref().is_some_and(|&(_, is_opaque)| is_opaque)
    }
}
