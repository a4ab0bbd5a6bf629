//! Safe checkpoint readers and fast CPU inference for small recurrent networks.
