//! The boxes of generated ground. They are nested or spaced, since boxes that abut add contacts at their seam.
//!
//! A pattern is `PLOTS` by `PLOTS` plots that all differ, and repeats without end. The middle of each plot is clear, and
//! an episode's seed chooses the plot that it starts in.

use glam::DVec2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Block, Ground};
use crate::Pose;

/// Plots along each side of a pattern.
pub const PLOTS: u32 = 3;
const PLOT_M: f64 = 3.84;
const PERIOD_M: f64 = PLOTS as f64 * PLOT_M;
const STONES_IN_A_PLOT: u32 = 12;
/// Half of the least gap between two stones.
const STONE_MARGIN_M: f64 = 0.025;
const RISERS: u32 = 4;
/// Every box has its centre this far under the plane, so that nothing is ever pushed out through its underside.
const FOOTING_M: f64 = 0.05;

fn block(centre_m: DVec2, half_size_m: DVec2, height_m: f64) -> Block {
    let in_mm = |lengths_m: DVec2| (lengths_m * 1e3).round() / 1e3;
    Block {
        world_from_block: Pose::at(in_mm(centre_m).extend(-FOOTING_M)),
        half_size_m: in_mm(half_size_m).extend(height_m + FOOTING_M),
    }
}

/// The middles of the cells of a pattern that is cut into `side` by `side`.
fn cells_m(side: u32) -> impl Iterator<Item = DVec2> {
    let along = move |index: u32| PERIOD_M * ((f64::from(index) + 0.5) / f64::from(side) - 0.5);
    (0..side * side).map(move |cell| DVec2::new(along(cell % side), along(cell / side)))
}

fn pair(rng: &mut Pcg64Mcg, low: f64, high: f64) -> DVec2 {
    DVec2::new(rng.random_range(low..high), rng.random_range(low..high))
}

/// Flat stones, 16 to 27 cm across and from a fifth of `height_m` to all of it high.
pub(super) fn rough(height_m: f64) -> Ground {
    let (mut rng, cell_m) = (Pcg64Mcg::seed_from_u64(1), PLOT_M / f64::from(STONES_IN_A_PLOT));
    let room_m = cell_m / 2.0 - STONE_MARGIN_M;
    let is_clear = |at_m: &DVec2| (at_m - (at_m / PLOT_M).round() * PLOT_M).abs().max_element() < cell_m;
    let stone = |at_m: DVec2| {
        let half_size_m = pair(&mut rng, 0.08, room_m);
        let centre_m = at_m + (room_m - half_size_m) * pair(&mut rng, -1.0, 1.0);
        block(centre_m, half_size_m, height_m * f64::from(rng.random_range(20..=100)) / 100.0)
    };
    let blocks = cells_m(PLOTS * STONES_IN_A_PLOT).filter(|at_m| !is_clear(at_m)).map(stone).collect();
    Ground { blocks, period_m: Some(PERIOD_M), ..Ground::default() }
}

/// Pyramids of four risers, with treads of 28 to 32 cm. One stands ahead of each start along x, and one behind.
pub(super) fn steps(riser_m: f64) -> Ground {
    let mut rng = Pcg64Mcg::seed_from_u64(2);
    let pyramid = |plot_m: DVec2| {
        let (base_m, tread_m) = (pair(&mut rng, 1.3, 1.42), pair(&mut rng, 0.28, 0.32));
        let centre_m = plot_m + DVec2::new(PLOT_M / 2.0, rng.random_range(-0.15..0.15));
        (0..RISERS).map(f64::from).map(move |step| block(centre_m, base_m - step * tread_m, (step + 1.0) * riser_m))
    };
    Ground { blocks: cells_m(PLOTS).flat_map(pyramid).collect(), period_m: Some(PERIOD_M), ..Ground::default() }
}
