//! Tests of the public interface.

mod formats;
mod moore;
mod spa;
mod wfa;
