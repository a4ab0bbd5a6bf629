//! Oracles for weighted automata.
