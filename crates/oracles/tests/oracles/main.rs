//! Tests of the public interface.

mod finite;
mod procedural;
mod weighted;
