//! Equivalence oracles that look for words on which a model and an automaton differ.

pub mod procedural;
pub mod weighted;
