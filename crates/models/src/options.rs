//! What a checkpoint cannot say.

use std::collections::BTreeMap;

use autex_automata::{Alphabet, Deadline};

use crate::{Check, Task};

/// What a checkpoint cannot say, and the means for running it. The default leaves all to the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelOptions {
    /// The symbols in input order. Without it, the file's own, and else `0`, `1`, ….
    pub alphabet: Option<Alphabet>,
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
    /// The most threads to use. Without it, one for each core.
    pub threads: Option<usize>,
    /// A cap in bytes on all caches, of which that of states takes a quarter at most.
    pub memory: Option<usize>,
    /// When to give up.
    pub deadline: Deadline,
}
