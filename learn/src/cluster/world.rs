//! The ranks of an MPI job.

use std::mem::ManuallyDrop;
use std::time::Duration;

use mpi::collective::SystemOperation;
use mpi::environment::{Threading, Universe};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};

use super::Transport;
use super::watchdog::Watchdog;
use crate::Collective;

pub struct World {
    /// Dropping this waits for every rank, so a rank on its way out with an error must not.
    universe: ManuallyDrop<Universe>,
    everyone: SimpleCommunicator,
    watchdog: Watchdog,
}

impl World {
    pub fn join(patience: Duration) -> Self {
        let watchdog = Watchdog::start(patience);
        let initialised = watchdog.during(|| mpi::initialize_with_threading(Threading::Funneled));
        let (universe, _) = initialised.expect("a process joins its job once");
        Self { everyone: universe.world(), universe: ManuallyDrop::new(universe), watchdog }
    }
}

impl Collective for World {
    fn rank(&self) -> usize {
        self.everyone.rank() as usize
    }

    fn size(&self) -> usize {
        self.everyone.size() as usize
    }

    fn average(&self, values: &mut [f32]) {
        let shares: Vec<f32> = values.iter().map(|value| value / self.size() as f32).collect();
        self.watchdog.during(|| self.everyone.all_reduce_into(&shares[..], values, SystemOperation::sum()));
    }

    fn gather(&self, bytes: &[u8]) -> Vec<Vec<u8>> {
        // Messages rather than one gather, whose total size must fit 31 bits.
        self.watchdog.during(|| match self.everyone.rank() {
            0 => {
                let others = (1..self.everyone.size()).map(|rank| self.everyone.process_at_rank(rank).receive_vec().0);
                std::iter::once(bytes.to_vec()).chain(others).collect()
            }
            _ => {
                self.everyone.process_at_rank(0).synchronous_send(bytes);
                Vec::new()
            }
        })
    }
}

impl Transport for World {
    fn on_this_machine(&self, value: u32) -> (Vec<u32>, usize) {
        self.watchdog.during(|| {
            let machine = self.everyone.split_shared(self.everyone.rank());
            let mut values = vec![0; machine.size() as usize];
            machine.all_gather_into(&value, &mut values[..]);
            (values, machine.rank() as usize)
        })
    }

    fn finish(self: Box<Self>) {
        let Self { universe, everyone, watchdog } = *self;
        watchdog.during(|| {
            // A launcher kills the job once any rank exits with a status, and rank 0 may still be saving.
            everyone.barrier();
            drop(everyone);
            drop(ManuallyDrop::into_inner(universe));
        });
    }
}
