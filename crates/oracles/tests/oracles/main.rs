//! Tests of the public interface.

mod weighted;
