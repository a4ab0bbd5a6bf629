//! Tests of the public interface.

mod balle_mohri;
