//! Tests of the public interface.

mod procedural;
mod weighted;
