//! Ends the process when an exchange never returns. MPI itself waits for ever for a rank that has frozen.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

pub struct Watchdog {
    /// Takes one message when an exchange begins, and one when it ends.
    edges: Sender<()>,
}

impl Watchdog {
    pub fn start(patience: Duration) -> Self {
        let (edges, watched) = mpsc::channel();
        std::thread::spawn(move || {
            while watched.recv().is_ok() {
                if watched.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                    eprintln!(
                        "error: another rank has not answered for {} s; run the same command again to resume",
                        patience.as_secs()
                    );
                    std::process::exit(1);
                }
            }
        });
        Self { edges }
    }

    pub fn during<T>(&self, exchange: impl FnOnce() -> T) -> T {
        self.edges.send(()).ok();
        let outcome = exchange();
        self.edges.send(()).ok();
        outcome
    }
}
