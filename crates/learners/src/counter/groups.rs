//! Symbols that a model treats alike, as the letters between brackets are.

use std::collections::BTreeMap;

use autex_automata::{BlackBox, Class, ModelError, Symbol, Word, Words};

use super::examples::Examples;

/// Further symbols join the group that they are most like.
const MOST_GROUPS: usize = 16;
/// In how many of the shortest words of each class a symbol is replaced.
const CONTEXTS: usize = 30;
/// The share of replacements that may change the class.
const MOST_CHANGED: f64 = 0.1;

/// The groups, in the order of their first symbols.
pub(super) fn group_symbols(
    model: &mut dyn BlackBox<Output = Class>,
    symbols: usize,
    examples: &Examples,
) -> Result<Vec<Vec<Symbol>>, ModelError> {
    let mut contexts = vec![BTreeMap::<Class, Vec<(&Word, usize)>>::new(); symbols];
    for (word, class) in examples.asked() {
        for (at, symbol) in word.iter().enumerate() {
            let known = contexts[symbol.index()].entry(class).or_default();
            if known.len() < CONTEXTS {
                known.push((word, at));
            }
        }
    }
    let mut changed = |old: Symbol, new: Symbol| {
        let mut most = 0.0_f64;
        for (&class, contexts) in &contexts[old.index()] {
            let replaced =
                |&(word, at): &(&Word, usize)| [&word[..at], &[new], &word[at + 1..]].concat();
            let classes = model.answer(&contexts.iter().map(replaced).collect())?;
            let changes = classes.into_iter().filter(|&other| other != class).count();
            most = most.max(changes as f64 / contexts.len() as f64);
        }
        Ok::<_, ModelError>(most)
    };
    let mut groups: Vec<Vec<Symbol>> = Vec::new();
    for symbol in Symbol::all(symbols) {
        let mut nearest = (f64::INFINITY, 0);
        for (number, group) in groups.iter().enumerate() {
            let distance = changed(symbol, group[0])?.max(changed(group[0], symbol)?);
            nearest = if distance < nearest.0 { (distance, number) } else { nearest };
        }
        match nearest.0 <= MOST_CHANGED || groups.len() == MOST_GROUPS {
            true => groups[nearest.1].push(symbol),
            false => groups.push(vec![symbol]),
        }
    }
    Ok(groups)
}

/// A model that reads groups. The prefix picks each member, so a word always gets one answer.
pub(super) struct Grouped<'a> {
    pub(super) model: &'a mut dyn BlackBox<Output = Class>,
    pub(super) groups: &'a [Vec<Symbol>],
}

impl Grouped<'_> {
    fn spell(&self, words: &Words) -> Words {
        let member = |hash: &mut u64, group: &Symbol| {
            *hash = (*hash ^ u64::from(group.0 + 1))
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .rotate_left(29);
            let members = &self.groups[group.index()];
            Some(members[(*hash % members.len() as u64) as usize])
        };
        words.iter().map(|word| word.iter().scan(0, member).collect::<Word>()).collect()
    }
}

impl BlackBox for Grouped<'_> {
    type Output = Class;

    fn answer(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.model.answer(&self.spell(words))
    }

    fn answer_prefixes(&mut self, words: &Words) -> Result<Vec<Class>, ModelError> {
        self.model.answer_prefixes(&self.spell(words))
    }
}
