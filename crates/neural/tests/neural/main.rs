//! Tests of the public interface.

mod inference;
