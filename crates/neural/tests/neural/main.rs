//! Tests of the public interface.

mod inference;
#[cfg(feature = "train")]
mod train;
