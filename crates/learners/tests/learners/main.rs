//! Tests of the learners and of the loop that drives them.

mod balle_mohri;
mod finite;
mod learning;
mod query_counts;
mod spa;
