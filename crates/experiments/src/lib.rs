//! The experiments of the papers behind autex.

pub mod smart_home;
