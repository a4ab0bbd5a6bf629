//! Tests of the public interface.

mod formats;
mod spa;
mod wfa;
