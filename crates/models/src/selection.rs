//! The few symbols that a user asks a model about, each as one or several of its inputs.

use autex_automata::{Alphabet, Symbol};
use autex_checkpoints::Tokenizer;

use crate::symbols::Symbols;
use crate::{ModelOptions, OpenError};

/// The symbols of [`ModelOptions::symbols`].
pub(crate) struct Selection {
    pub(crate) alphabet: Alphabet,
    /// The inputs of each. None is empty.
    pub(crate) spellings: Vec<Vec<usize>>,
}

impl Selection {
    pub(crate) fn new(
        all: &Symbols,
        options: &ModelOptions,
        tokenizer: Option<&Tokenizer>,
    ) -> Result<Option<Self>, OpenError> {
        let Some(alphabet) = &options.symbols else { return Ok(None) };
        // Where words are written with spaces, a tokenizer must see them too.
        let space = if alphabet.is_spaced() { " " } else { "" };
        let mut spellings = Vec::<Vec<usize>>::new();
        for name in alphabet.names() {
            let spelling = match tokenizer {
                Some(tokenizer) => tokenizer.encode(&format!("{space}{name}"))?,
                None => match all.alphabet.symbol(name) {
                    Some(symbol) => inputs(all, &[symbol]),
                    None => inputs(all, &parse(all, "symbols", name)?),
                },
            };
            let fault = match spellings.iter().position(|other| *other == spelling) {
                Some(other) => format!("reads {name:?} just as {:?}", alphabet.names()[other]),
                None if spelling.is_empty() => format!("reads nothing of {name:?}"),
                None if spelling
                    .iter()
                    .any(|&input| all.inputs.symbols.binary_search(&input).is_err()) =>
                {
                    format!("has {name:?} as its start, its end or its padding")
                }
                None => {
                    spellings.push(spelling);
                    continue;
                }
            };
            return Err(OpenError::Feeding(format!("the model {fault}; change `symbols`")));
        }
        Ok(Some(Self { alphabet: alphabet.clone(), spellings }))
    }

    /// Each symbol that is not simply a token of its name, with the names of its tokens.
    pub(crate) fn tokens(&self, all: &Symbols) -> Vec<(String, Vec<String>)> {
        let name = |input: &usize| {
            let symbol = Symbol::new(all.inputs.symbols.partition_point(|other| other < input));
            all.alphabet.name(symbol).to_owned()
        };
        let tokens = self.spellings.iter().map(|inputs| Vec::from_iter(inputs.iter().map(name)));
        let named = self.alphabet.names().iter().cloned().zip(tokens);
        named.filter(|(name, tokens)| tokens.concat() != *name || tokens.len() > 1).collect()
    }
}

/// The inputs of [`ModelOptions::prompt`].
pub(crate) fn prompt(
    all: &Symbols,
    options: &ModelOptions,
    tokenizer: Option<&Tokenizer>,
) -> Result<Vec<usize>, OpenError> {
    match (&options.prompt, tokenizer) {
        (None, _) => Ok(Vec::new()),
        (Some(text), Some(tokenizer)) => Ok(tokenizer.encode(text)?),
        (Some(text), None) => Ok(inputs(all, &parse(all, "prompt", text)?)),
    }
}

fn parse(all: &Symbols, option: &str, text: &str) -> Result<Vec<Symbol>, OpenError> {
    all.alphabet
        .parse(text)
        .map_err(|cause| OpenError::BadExample { place: format!("`{option}`"), cause })
}

fn inputs(all: &Symbols, word: &[Symbol]) -> Vec<usize> {
    word.iter().map(|symbol| all.inputs.symbols[symbol.index()]).collect()
}
