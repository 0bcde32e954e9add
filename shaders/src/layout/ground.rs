//! Uneven ground, which opens the design buffer: the number of grounds in one quad, a [`GroundPlan`] for each, and then
//! their boxes and grids.
//!
//! A grid cuts a square into cells, and lists for each cell the boxes that a solid with its centre there could touch.
//! A cell is one word: where its list starts, and under that the list's length. A list has the quad of each box.

use crate::record::records;

/// Cells along each side of a grid.
pub const GRID_SIDE: u32 = 128;
/// A ground has this many grids, each for solids that reach twice as far as those of the one before.
pub const GRID_LAYERS: u32 = 4;
/// How far a solid of the first grid may reach from its centre.
pub const LEAST_GRID_REACH_M: f32 = 0.04;
/// The bits of a cell that hold its list's length.
pub const LIST_BITS: u32 = 8;

records! {
    /// One ground.
    struct GroundPlan {
        /// How far the plane rises for each metre along x and y.
        gradient: [f32; 2],
        /// Its height at the origin.
        height_m: f32,
        /// The height of a riser or of the highest stone.
        relief_m: f32,
        /// The lowest corner of the square that the grids cover.
        corner_m: [f32; 2],
        /// Its side.
        extent_m: f32,
        /// 1 if that square repeats, else 0.
        repeats: f32,
        /// Where an episode starts, in the first plot.
        start_m: [f32; 2],
        /// The word of the first cell.
        cells_at: u32,
        /// 1, or 0 if one empty cell stands for them all.
        cell_words: u32,
        /// 1 if some box does not have the world's axes, else 0.
        turned: u32,
        /// 1 for the obstacle whose level scales its heights, in the order slope, rough, steps; otherwise 0.
        obstacle: [f32; 3],
    }

    /// A box, whose z is the axis that points most nearly up.
    struct GroundBlock {
        /// Its axes, as a quaternion with w last.
        world_from_block: [f32; 4],
        /// The middle of its top face.
        top_w_m: [f32; 3],
        /// Half of its sides.
        half_size_m: [f32; 3],
    }

    /// The ground that an environment is on.
    struct GroundState {
        /// Its place among the plans.
        plan: u32,
        /// The share of their full size that its slope and heights have. It stays the same through an episode.
        level: f32,
        /// The level that the next episode takes, for each obstacle.
        next_levels: [f32; 3],
        /// 1 if episodes start facing along x, else 0.
        head_on: u32,
    }

    /// One environment's sums since they were last taken, for each obstacle.
    struct GroundSums {
        /// Control steps.
        steps: [f32; 3],
        /// As in [`Statistics`](super::Statistics).
        tracking_error_mps: [f32; 3],
        /// The same.
        standing_error_mps: [f32; 3],
        /// Episodes that ended in a fall.
        falls: [f32; 3],
    }

    /// What ends a row of observations on uneven ground. All of it would be zero on flat ground.
    struct GroundObservation {
        /// The ground's height behind the trunk, from right to left, above that under the feet and over the robot's size.
        behind: [f32; 3],
        /// The same beside and under the trunk.
        beside: [f32; 3],
        /// The same ahead of it.
        ahead: [f32; 3],
        /// The plane's steepest gradient.
        slope: f32,
        /// The height of a riser or of the highest stone, over the robot's size.
        relief: f32,
    }
}
