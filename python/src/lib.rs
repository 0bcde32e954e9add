//! `bodyshop._native`: the command, and the engine's environments. The Python files beside it make them idiomatic.

mod environments;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

/// Runs the `bodyshop` command and returns its status. It takes over the process's signals, so call it last.
#[pyfunction]
fn main(python: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let code = python.detach(|| bodyshop::run(arguments));
    (0..=u8::MAX).find(|&status| ExitCode::from(status) == code).unwrap_or(1)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_class::<environments::Simulation>()
}
