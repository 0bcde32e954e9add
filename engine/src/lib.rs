//! Simulates thousands of different legged robots at once on any GPU.
