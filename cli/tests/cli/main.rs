//! Tests of the `bodyshop` binary, run as a user runs it.

#[cfg(target_os = "linux")]
mod as_gpu;
mod bench;
mod design;
mod doctor;
mod eval;
mod pictures;
#[cfg(all(unix, feature = "mpi"))]
mod ranks;
#[cfg(unix)]
mod released;
mod robots;
mod simulate;
#[cfg(unix)]
mod survival;
mod task;
mod terrain;
mod tiny_run;
mod what_if;
