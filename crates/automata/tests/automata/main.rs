//! Tests of the public interface.

mod wfa;
