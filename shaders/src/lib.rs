//! The WGSL kernels of bodyshop, and the layouts they share with Rust.
