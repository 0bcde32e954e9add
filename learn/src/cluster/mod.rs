//! The processes that `mpirun` or `srun` started together, and the GPU of each.
//!
//! A rank that fails simply exits, without [`Ranks::finish`]. The launcher then ends the others, and where it does
//! not, they give up once their patience has run out.

#[cfg(feature = "mpi")]
mod watchdog;
#[cfg(feature = "mpi")]
mod world;

use std::time::Duration;

use bodyshop_engine::gpu::{self, Gpu};

use crate::{Alone, Collective, LearnError};

/// Where launchers put the number of processes: Open MPI, then MPICH and its kin, then `srun`.
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

/// A [`Collective`] that also knows which ranks share a machine.
trait Transport: Collective {
    /// Every value given by a rank on this machine, and the place of this rank's among them.
    fn on_this_machine(&self, value: u32) -> (Vec<u32>, usize);

    fn finish(self: Box<Self>) {}
}

impl Transport for Alone {
    fn on_this_machine(&self, value: u32) -> (Vec<u32>, usize) {
        (vec![value], 0)
    }
}

/// This process's place in its job.
pub struct Ranks(Box<dyn Transport>);

impl Ranks {
    /// Joins the other processes, if a launcher started any. Call it once.
    ///
    /// The process exits with status 1 if an exchange ever waits longer than `patience` for the others.
    pub fn join(patience: Duration) -> Result<Self, LearnError> {
        let launched = SIZE_VARIABLES.iter().find_map(|name| std::env::var(name).ok()?.parse::<usize>().ok());
        match launched {
            None | Some(..=1) => Ok(Self(Box::new(Alone))),
            Some(size) => connect(size, patience).map(Self),
        }
    }

    /// What the ranks exchange values through.
    pub fn collective(&self) -> &dyn Collective {
        &*self.0
    }

    /// What to begin a message with, so that the ranks' can be told apart. Empty for a job of one process.
    pub fn label(&self) -> String {
        if self.0.size() == 1 { String::new() } else { format!("rank {} of {}: ", self.0.rank(), self.0.size()) }
    }

    /// Opens this rank's own GPU, or the adapter named. Every rank must call this.
    ///
    /// It refuses a software adapter on a machine with a GPU unless that is named, and one GPU for two ranks unless
    /// `may_share`: either would make the job many times slower without a word.
    pub fn open_gpu(&self, wanted: Option<&str>, may_share: bool) -> Result<Gpu, LearnError> {
        let (_, place) = self.0.on_this_machine(0);
        let gpu = match (wanted, gpu::missing_driver_remedy()) {
            (Some(_), _) => Gpu::open(wanted)?,
            (None, Some(remedy)) => {
                return Err(LearnError::BadInput(format!(
                    "{remedy}. To run on the CPU instead, give --adapter software"
                )));
            }
            (None, None) => {
                let allocated = gpu::allocated()?;
                Gpu::open(Some(&allocated[place % allocated.len()].to_string()))?
            }
        };
        let description = gpu::describe(&gpu.info);
        let (cards, place) = self.0.on_this_machine(crc32c::crc32c(description.as_bytes()));
        if !gpu.is_software() && !may_share {
            refuse_sharing(&cards, place, &description)?;
        }
        Ok(gpu)
    }

    /// Waits for the other ranks and leaves the job in good order.
    pub fn finish(self) {
        self.0.finish();
    }
}

fn refuse_sharing(cards: &[u32], place: usize, description: &str) -> Result<(), LearnError> {
    match cards.iter().filter(|&&card| card == cards[place]).count() {
        1 => Ok(()),
        sharing => Err(LearnError::BadInput(format!(
            "{sharing} ranks would share {description}; start one rank for each GPU, or give --share-gpu"
        ))),
    }
}

#[cfg(feature = "mpi")]
fn connect(launched: usize, patience: Duration) -> Result<Box<dyn Transport>, LearnError> {
    // The first look at the adapters writes to the environment, which MPI's threads read.
    gpu::adapters();
    let world = world::World::join(patience);
    if world.size() != launched {
        return Err(LearnError::BadInput(format!(
            "{launched} processes were started, but MPI joined {}; use srun --mpi=pmix, or the mpirun of the MPI \
             that bodyshop was built with",
            world.size()
        )));
    }
    Ok(Box::new(world))
}

#[cfg(not(feature = "mpi"))]
fn connect(launched: usize, _: Duration) -> Result<Box<dyn Transport>, LearnError> {
    Err(LearnError::BadInput(format!(
        "{launched} processes were started, but this bodyshop was built without MPI; start one, or build with \
         --features mpi"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_ranks_on_one_gpu_are_refused() {
        assert!(refuse_sharing(&[7, 8, 9], 1, "H100").is_ok());
        assert!(refuse_sharing(&[7, 8, 7], 2, "H100").unwrap_err().to_string().starts_with("2 ranks would share H100"));
    }
}
