//! Balle and Mohri's learner for weighted automata.
