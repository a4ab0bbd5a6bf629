//! Weighted finite automata.
