//! Tests of the public interface.

<<<<<<< HEAD
mod procedural;
=======
mod finite;
>>>>>>> de41909 (Test and benchmark the finite automata, their oracles and their extraction)
mod weighted;
