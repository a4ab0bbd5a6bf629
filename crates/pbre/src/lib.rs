//! If-then rules from a model's decisions.
