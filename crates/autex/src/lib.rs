//! Turns a trained neural network into an automaton, a grammar or a few rules.
