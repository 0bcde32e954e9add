//! Φ: turns designs into robots and into the descriptions that the networks read.
//!
//! Training, search and export all go through it. The zero design is the robot as its file gives it, and gradients
//! are finite there. Every design has positive masses, possible inertias and ordered limits.

mod apply;
mod batch;
mod changes;
mod features;
mod field;
mod packer;
mod parts;
mod stance;

use bodyshop_robots::Robot;
use burn::tensor::{Device, Tensor};
use rayon::prelude::*;

use self::apply::HostField;
pub use self::batch::Batch;
use self::changes::Changes;
use self::field::Field;
use crate::{Constraints, Descriptions, DesignSpace};

/// The redesigned robots as they walk, with any payload, and their descriptions. A design outside its space is projected onto it.
pub fn realise(designs: &[(&DesignSpace, &[f32])], device: &Device) -> (Vec<Robot>, Descriptions) {
    let (batch, changes) = changes_of(designs, device);
    let loaded =
        batch.robots(&changes).into_iter().zip(designs).map(|(robot, it)| robot.carrying(it.0.constraints.payload_kg));
    (loaded.collect(), batch.features(&changes))
}

/// The redesigned robots as they are built, without a payload. Worked out on the CPU.
pub fn robots_of(designs: &[(&DesignSpace, &[f32])]) -> Vec<Robot> {
    let of_chunk = |designs| {
        let (batch, changes) = changes_of(designs, &Device::flex());
        batch.robots(&changes)
    };
    designs.par_chunks(128).flat_map_iter(of_chunk).collect()
}

/// The descriptions of robots as they are.
pub fn describe(robots: &[&Robot], device: &Device) -> Descriptions {
    let space =
        |robot: &&Robot| DesignSpace::new(robot, &Constraints::paper()).expect("the paper's space refuses nothing");
    let spaces: Vec<DesignSpace> = robots.par_iter().map(space).collect();
    let zeros: Vec<Vec<f32>> = spaces.iter().map(|space| vec![0.0; space.dim()]).collect();
    let batch = Batch::new(spaces.iter().collect(), device);
    batch.describe(&batch.amounts(&zeros))
}

fn changes_of<'a>(designs: &[(&'a DesignSpace, &[f32])], device: &Device) -> (Batch<'a>, Changes<Field>) {
    let (spaces, designs): (Vec<&DesignSpace>, Vec<&[f32]>) = designs.iter().copied().unzip();
    let batch = Batch::new(spaces, device);
    let changes = batch.changes(&batch.amounts(&designs));
    (batch, changes)
}

impl Batch<'_> {
    /// The descriptions of the designs, differentiable in [`amounts`](Self::amounts).
    pub fn describe(&self, amounts: &Tensor<4>) -> Descriptions {
        self.features(&self.changes(amounts))
    }

    fn robots(&self, changes: &Changes<Field>) -> Vec<Robot> {
        let changes = changes.map(HostField::download);
        self.spaces.par_iter().enumerate().map(|(design, space)| space.apply(&changes, design)).collect()
    }
}
