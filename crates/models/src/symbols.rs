//! Which of a network's inputs and outputs stands for which symbol.

use autex_automata::Alphabet;
use autex_checkpoints::{Conventions, Feeding};
use autex_neural::weights::Vocabulary;

use crate::vocabulary::{self, Listing, PADDING, is_padding};
use crate::{ModelOptions, OpenError, Task};

/// What a model shows of its inputs.
#[derive(Clone, Copy)]
pub(crate) struct Inputs {
    pub(crate) count: usize,
    pub(crate) facts: Feeding,
}

pub(crate) struct Symbols {
    pub(crate) alphabet: Alphabet,
    pub(crate) inputs: Vocabulary,
    pub(crate) padding: Option<usize>,
    count: usize,
    /// Whether some inputs are neither symbols, nor the start, the end or padding.
    has_unused: bool,
}

impl Symbols {
    /// Gives each input its meaning. `is_from_file` says where `options.alphabet` came from.
    pub(crate) fn lay_out(
        inputs: Inputs,
        options: &ModelOptions,
        is_from_file: bool,
        conventions: &mut Conventions,
    ) -> Result<Self, OpenError> {
        let Inputs { count, facts } = inputs;
        let mut names = match &options.alphabet {
            Some(alphabet) => alphabet.names().to_vec(),
            None => Alphabet::numbered(count)?.names().to_vec(),
        };
        let named = names.len();

        let mut unnamed = unnamed_markers(&names, options);
        // A language model never reads its end symbol, so it need have no input for it.
        if options.task == Some(Task::LanguageModel) && named + unnamed.len() == count + 1 {
            unnamed.retain(|name| Some(name) != options.end_symbol.as_ref());
            names.pop_if(|name| Some(&*name) == options.end_symbol.as_ref());
        }
        // Where the vocabulary lacks a marker, its indices do not tell which input that has.
        let listing = options.listing.min(if unnamed.is_empty() {
            Listing::Indexed
        } else {
            Listing::Ordered
        });
        if let Some(marker) = unnamed.first() {
            if names.len() + unnamed.len() > count {
                let (marker, alphabet) = (marker.clone(), Alphabet::new(names)?.to_string());
                return Err(OpenError::UnknownMarker { marker, inputs: count, alphabet });
            }
            let at = conventions.choose("start-and-end", &[("last", names.len()), ("first", 0)])?;
            names.splice(at..at, unnamed);
        }

        if !names.iter().any(|name| is_padding(name)) && names.len() + 1 == count {
            let places = [("none", None), ("first", Some(0)), ("last", Some(count - 1))];
            let is_declared = facts.length.is_some() && !facts.is_example_length;
            let padding = match facts.padding {
                Some(padding) => Some(padding.input),
                // The options on padding say that it is input 0, unless another is named.
                None if options.says_padded(conventions) => {
                    conventions.offer("padding", &places[1..])?
                }
                None if is_declared => conventions.choose("padding", &places[1..])?,
                None => conventions.choose("padding", &places)?,
            };
            padding.inspect(|&row| names.insert(row, PADDING.into()));
        }
        let markers = Vec::from_iter(options.start_symbol.iter().chain(&options.end_symbol));
        let unused = vocabulary::fit(&mut names, count, listing, &markers, conventions)?;
        let padding = names.iter().position(|name| is_padding(name));
        let masked = facts.padding.filter(|padding| padding.is_masked);
        let padding = masked.map(|padding| padding.input).or(padding);
        if names.len() != count {
            return Err(OpenError::AlphabetSize {
                inputs: count,
                named,
                is_from_file,
                lacks_one: names.len() + 1 == count,
                is_one_hot: facts.reads_vectors,
            });
        }

        let position =
            |marker: &Option<String>| names.iter().position(|name| Some(name) == marker.as_ref());
        let mut vocabulary =
            Vocabulary::new(count, position(&options.start_symbol), position(&options.end_symbol));
        vocabulary.symbols.retain(|&at| Some(at) != padding && unused.binary_search(&at).is_err());
        if vocabulary.symbols.is_empty() {
            return Err(OpenError::NoSymbols);
        }
        let kept = vocabulary.symbols.iter().map(|&at| &names[at]);
        let alphabet = match &options.alphabet {
            Some(given) if kept.clone().eq(given.names()) => given.clone(),
            _ => Alphabet::new(kept)?,
        };
        Ok(Self { alphabet, inputs: vocabulary, padding, count, has_unused: !unused.is_empty() })
    }

    /// Whether there is an output for each input, one of which can end a word.
    pub(crate) fn are_predicted_by(&self, outputs: usize) -> bool {
        self.inputs.end.or(self.inputs.start).is_some() && outputs == self.count
    }

    /// Whether there is an output for each symbol or each input, and perhaps one for the end.
    pub(crate) fn could_be_predicted_by(&self, outputs: usize) -> bool {
        [self.alphabet.len(), self.count].iter().any(|&size| outputs == size || outputs == size + 1)
    }

    /// The input that a language model reads first. Where none is named, its end symbol or its
    /// padding may serve.
    pub(crate) fn start_of_language_model(
        &self,
        conventions: &mut Conventions,
    ) -> Result<Option<usize>, OpenError> {
        if self.inputs.start.is_some() {
            return Ok(self.inputs.start);
        }
        let mut starts = vec![("none", None)];
        starts.extend(self.inputs.end.map(|end| ("end-symbol", Some(end))));
        starts.extend(self.padding.map(|padding| ("padding", Some(padding))));
        Ok(conventions.choose("start", &starts)?)
    }

    /// Where the `outputs` of a language model hold each symbol and the end, if they can. One that
    /// `may_lack_end` can have outputs for the symbols alone.
    pub(crate) fn predictions(
        &self,
        outputs: usize,
        may_lack_end: bool,
        conventions: &mut Conventions,
    ) -> Result<Option<Vocabulary>, OpenError> {
        let as_inputs = |end| Vocabulary { end: Some(end), ..self.inputs.clone() };
        let symbols = self.alphabet.len();
        // An input that we leave unused was a symbol in training, and so has its output.
        let are_symbols = |outputs: usize| outputs == symbols && !self.has_unused;
        let mut layouts = Vec::new();
        if let Some(end) = self.inputs.end.filter(|_| outputs == self.count) {
            layouts.push(("as-inputs", as_inputs(end)));
        } else {
            if are_symbols(outputs.saturating_sub(1)) {
                layouts.push(("symbols-then-end", Vocabulary::new(outputs, None, Some(symbols))));
            } else if outputs == self.count + 1 {
                layouts.push(("inputs-then-end", as_inputs(self.count)));
            }
            // One token often serves as both the start, or the padding, and the end.
            if let Some(end) = self.inputs.start.or(self.padding).filter(|_| outputs == self.count)
            {
                layouts.push(("as-inputs", as_inputs(end)));
            }
        }
        if may_lack_end && (outputs == self.count || are_symbols(outputs)) {
            let layout = match outputs == symbols {
                true => Vocabulary::new(outputs, None, None),
                false => self.inputs.clone(),
            };
            // Padding is an end only where nothing says that words go on.
            let at =
                if self.inputs.start.or(self.inputs.end).is_some() { layouts.len() } else { 0 };
            layouts.insert(at, ("without-end", layout));
        }
        layouts.dedup_by(|a, b| (&a.1.symbols, a.1.end) == (&b.1.symbols, b.1.end));
        let layout = (!layouts.is_empty()).then(|| conventions.choose("predictions", &layouts));
        Ok(layout.transpose()?)
    }
}

/// The start and the end symbol that a language model's vocabulary shows by their usual names. One
/// alone serves as both.
pub(crate) fn usual_markers(alphabet: &Alphabet) -> Option<(String, String)> {
    const STARTS: [&str; 5] = ["s", "bos", "sos", "start", "|startoftext|"];
    const ENDS: [&str; 4] = ["/s", "eos", "end", "|endoftext|"];
    let find = |usual: &[&str]| {
        let bare = |name: &str| {
            Some(name.strip_prefix(['<', '['])?.strip_suffix(['>', ']'])?.to_lowercase())
        };
        alphabet.names().iter().find(|name| bare(name).is_some_and(|bare| usual.contains(&&*bare)))
    };
    let (start, end) = (find(&STARTS), find(&ENDS));
    Some((start.or(end)?.clone(), end.or(start)?.clone()))
}

/// The alphabet of `options` and then the start and end symbols: the inputs of a model that cannot
/// say how many it has.
pub(crate) fn all_inputs(options: &ModelOptions) -> Result<Alphabet, OpenError> {
    let names = options.alphabet.as_ref().ok_or(OpenError::NoAlphabet)?.names();
    Ok(Alphabet::new(names.iter().cloned().chain(unnamed_markers(names, options)))?)
}

/// The start and end symbols that are not among `names`.
fn unnamed_markers(names: &[String], options: &ModelOptions) -> Vec<String> {
    let markers = options.start_symbol.iter().chain(&options.end_symbol);
    let mut unnamed: Vec<_> = markers.filter(|&marker| !names.contains(marker)).cloned().collect();
    unnamed.dedup();
    unnamed
}
