//! The experiments, through their public interface.

mod smart_home;
