//! Oracles for systems of procedural automata.
