//! Tests of the networks, their kernels and the trainer.

mod adapt;
mod advantages;
mod agent;
mod design;
mod kernels;
mod model_file;
mod networks;
mod onnx;
mod published;
mod released;
mod servo;
mod support;
mod training;
