//! Automata and words in files.
