//! What a checkpoint cannot say.

use std::collections::BTreeMap;

use autex_automata::{Alphabet, Deadline};

use crate::{Check, Expectation, Side, Task, Vectors};

/// What a checkpoint cannot say, and the means for running it. The default leaves all to the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelOptions {
    /// The symbols in input order. Without it, the file's own, and else `0`, `1`, ….
    pub alphabet: Option<Alphabet>,
    /// The numbers that each symbol stands for. They give the alphabet too.
    pub inputs: Option<Vectors>,
    /// The length to which each word is padded, with the padding input or else input 0. Without
    /// it, the length that the file declares, if any.
    pub pad_to: Option<usize>,
    /// Where the padding goes.
    pub pad_side: Option<Side>,
    /// The model sees so many of a word's last symbols. A language model judges no symbol before
    /// its first full window.
    pub window: Option<usize>,
    /// A language model accepts a word if each symbol is among so many of its likeliest.
    pub top_k: Option<usize>,
    /// Which of several heads to read.
    pub head: Option<String>,
    /// What the outputs mean. Without it, the file's own word, and else their number decides.
    pub task: Option<Task>,
    /// The symbol that is put before every word. It is no part of the model's alphabet.
    pub start_symbol: Option<String>,
    /// The symbol that is put after every word, or that a language model predicts there.
    pub end_symbol: Option<String>,
    /// The class that accepts. Without it, class 1 of two.
    pub accepting_class: Option<u32>,
    /// A single output accepts above this; a language model, if each symbol is likelier than this.
    pub threshold: Option<f64>,
    /// Values for what the file leaves open, by the names in
    /// [`Description::assumed`](crate::Description::assumed): `activation` = `relu`, for one.
    pub conventions: BTreeMap<String, String>,
    /// Words with the outputs that the model must give. If they differ, the open conventions are
    /// tried, and the model is refused if none fits.
    pub check: Option<Check>,
    /// Classes that the model is meant to give, as evidence on what its file leaves open.
    pub expectations: Vec<Expectation>,
    /// Whether to take the likeliest reading of a file even where the evidence settles none. The
    /// [description](crate::Description::unsettled) then says so.
    pub guesses: bool,
    /// The most threads to use. Without it, one for each core.
    pub threads: Option<usize>,
    /// A cap in bytes on all caches, of which that of states takes a quarter at most.
    pub memory: Option<usize>,
    /// When to give up.
    pub deadline: Deadline,
}
