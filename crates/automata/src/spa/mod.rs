//! Systems of procedural automata.
