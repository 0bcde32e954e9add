//! Throughput benchmarks of every stage of bodyshop.
