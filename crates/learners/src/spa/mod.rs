//! Learning systems of procedural automata.
