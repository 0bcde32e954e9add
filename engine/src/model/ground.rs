//! Packs grounds for the kernels, with grids that give the boxes near any point in one look.

use std::collections::HashMap;

use bodyshop_robots::ground::{Block, Ground, MAX_BLOCKS, Obstacle, Surface};
use bodyshop_shaders::Record;
use bodyshop_shaders::layout::{GRID_LAYERS, GRID_SIDE, GroundBlock, GroundPlan, LEAST_GRID_REACH_M, LIST_BITS};
use glam::{DQuat, DVec2, DVec3};

use super::design::append;
use crate::EngineError;

const SIDE: usize = GRID_SIDE as usize;
const LONGEST_LIST: usize = (1 << LIST_BITS) - 1;
/// Single precision holds a position this far out to a tenth of a millimetre.
const FARTHEST_M: f64 = 1000.0;
/// Covers the rounding of a point's cell.
const SLACK_M: f64 = 1e-3;
/// The word after the number of grounds is zero, and so an empty cell.
const EMPTY_CELL: u32 = 1;

/// The words that open the design buffer, in whole quads; none without surfaces.
pub(crate) fn pack_grounds(surfaces: &[Surface]) -> Result<Vec<u32>, EngineError> {
    if surfaces.is_empty() {
        return Ok(Vec::new());
    }
    let mut words = vec![0; 4 * (1 + surfaces.len() * GroundPlan::QUADS)];
    let mut plans: Vec<GroundPlan> = Vec::new();
    for surface in surfaces {
        let earlier = surfaces.iter().zip(&plans).find(|(other, _)| *other == surface).map(|(_, &plan)| plan);
        plans.push(earlier.map_or_else(|| pack(surface, &mut words), Ok)?);
    }
    let mut header = Vec::new();
    append(&mut header, surfaces.len() as u32);
    plans.into_iter().for_each(|plan| append(&mut header, plan));
    words[..header.len()].copy_from_slice(&header);
    Ok(words)
}

fn refuse(problem: impl std::fmt::Display) -> EngineError {
    EngineError::BadInput(format!("the ground {problem}"))
}

fn check(ground: &Ground) -> Result<(), EngineError> {
    if ground.blocks.len() > MAX_BLOCKS {
        return Err(refuse(format!("has {} boxes; give at most {MAX_BLOCKS}", ground.blocks.len())));
    }
    let is_near = |point_m: DVec3| point_m.abs().cmple(DVec3::splat(FARTHEST_M)).all();
    let is_sound = |block: &Block| {
        let turned = (block.world_from_block.rotation.length() - 1.0).abs() < 1e-3;
        turned && block.half_size_m.min_element() > 0.0 && block.bounds_m().into_iter().all(is_near)
    };
    if let Some(index) = ground.blocks.iter().position(|block| !is_sound(block)) {
        let needs = format!("a unit quaternion and a positive size, within {FARTHEST_M} m of the origin");
        return Err(refuse(format!("cannot have its box {index}; give it {needs}")));
    }
    let repeats_soundly = ground.period_m.is_none_or(|period_m| (1.0..FARTHEST_M).contains(&period_m));
    if !(is_near(ground.start_m.extend(ground.height_m)) && ground.gradient.length() < 10.0 && repeats_soundly) {
        return Err(refuse(format!("needs a plane that faces up, and lengths of at most {FARTHEST_M} m")));
    }
    Ok(())
}

/// Appends a ground's boxes and grids.
fn pack(surface: &Surface, words: &mut Vec<u32>) -> Result<GroundPlan, EngineError> {
    let ground = surface.ground();
    check(&ground)?;
    let (obstacle, relief_m) = match *surface {
        Surface::Generated(obstacle, size) => (Some(obstacle), if obstacle == Obstacle::Slope { 0.0 } else { size }),
        _ => (None, 0.0),
    };
    let reaches_m = (0..GRID_LAYERS).map(|layer| f64::from(LEAST_GRID_REACH_M) * f64::from(1 << layer) + SLACK_M);
    let longest_reach_m = reaches_m.clone().fold(0.0, f64::max);
    let square = Square::around(&ground, longest_reach_m);
    let mut plan = GroundPlan {
        gradient: ground.gradient.as_vec2().into(),
        height_m: ground.height_m as f32,
        relief_m: relief_m as f32,
        corner_m: square.corner_m.as_vec2().into(),
        extent_m: square.extent_m as f32,
        repeats: ground.period_m.is_some().into(),
        start_m: ground.start_m.as_vec2().into(),
        cells_at: EMPTY_CELL,
        cell_words: 0,
        turned: ground.blocks.iter().any(|block| block.world_from_block.rotation != DQuat::IDENTITY).into(),
        obstacle: Obstacle::ALL.map(|it| (obstacle == Some(it)).into()),
    };
    if ground.blocks.is_empty() {
        return Ok(plan);
    }
    let half_m = square.extent_m / 2.0;
    let blocks = ground.blocks_within(square.corner_m + half_m, half_m + longest_reach_m);
    let blocks: Vec<Block> = blocks.into_iter().map(Block::upright).collect();
    let first_quad = words.len() / 4;
    for block in &blocks {
        let world_from_block = block.world_from_block.rotation.as_quat().to_array();
        let [top_w_m, half_size_m] = [block.top_m(), block.half_size_m].map(|it| it.as_vec3().into());
        append(words, GroundBlock { world_from_block, top_w_m, half_size_m });
    }
    let (mut cells, mut known) = (Vec::new(), HashMap::new());
    for list in reaches_m.flat_map(|reach_m| square.lists(&blocks, reach_m)) {
        if list.len() > LONGEST_LIST || (words.len() + list.len()).leading_zeros() < LIST_BITS {
            return Err(refuse(format!(
                "has more than {LONGEST_LIST} boxes close together; use fewer and larger ones"
            )));
        }
        cells.push(*known.entry(list).or_insert_with_key(|list| {
            let cell = (words.len() << LIST_BITS | list.len()) as u32;
            words.extend(list.iter().map(|block| (first_quad + block * GroundBlock::QUADS) as u32));
            cell
        }));
    }
    (plan.cells_at, plan.cell_words) = (words.len() as u32, 1);
    words.extend(cells);
    words.resize(words.len().next_multiple_of(4), 0);
    Ok(plan)
}

/// What a ground's grids cover.
struct Square {
    corner_m: DVec2,
    extent_m: f64,
}

impl Square {
    fn around(ground: &Ground, margin_m: f64) -> Self {
        if let Some(period_m) = ground.period_m {
            return Self { corner_m: DVec2::splat(-period_m / 2.0), extent_m: period_m };
        }
        let corners_m = ground.blocks.iter().flat_map(Block::bounds_m).map(DVec3::truncate);
        let [low_m, high_m] = [DVec2::min, DVec2::max].map(|end| corners_m.clone().reduce(end).unwrap_or_default());
        Self { corner_m: low_m - margin_m, extent_m: (high_m - low_m).max_element() + 2.0 * margin_m }
    }

    /// For each cell, the boxes within `reach_m` of it, but for those that are buried there.
    fn lists(&self, blocks: &[Block], reach_m: f64) -> Vec<Vec<usize>> {
        let cell_m = self.extent_m / SIDE as f64;
        let bounds_m: Vec<_> = blocks.iter().map(Block::bounds_m).collect();
        let mut lists = vec![Vec::new(); SIDE * SIDE];
        for (block, [low_m, high_m]) in bounds_m.iter().enumerate() {
            let first = ((low_m.truncate() - reach_m - self.corner_m) / cell_m).floor().as_usizevec2();
            let end = ((high_m.truncate() + reach_m - self.corner_m) / cell_m).ceil().as_usizevec2();
            for y in first.y..end.y.min(SIDE) {
                (first.x..end.x.min(SIDE)).for_each(|x| lists[y * SIDE + x].push(block));
            }
        }
        for (cell, list) in lists.iter_mut().enumerate().filter(|(_, list)| list.len() > 1) {
            let centre_m = self.corner_m + (DVec2::new((cell % SIDE) as f64, (cell / SIDE) as f64) + 0.5) * cell_m;
            let covers = |block: &&usize| covers(&blocks[**block], centre_m, cell_m / 2.0 + reach_m);
            let lids = list.iter().filter(covers).map(|&block| bounds_m[block]);
            if let Some([under_m, top_m]) = lids.max_by(|a, b| a[1].z.total_cmp(&b[1].z)) {
                list.retain(|&block| !(under_m.z..top_m.z - SLACK_M).contains(&bounds_m[block][1].z));
            }
        }
        lists
    }
}

/// Whether a box has a level top that covers a square.
fn covers(block: &Block, centre_m: DVec2, half_side_m: f64) -> bool {
    let ahead = block.world_from_block.rotation * DVec3::X;
    let local_m = block.world_from_block.inverse().point(centre_m.extend(0.0));
    let room_m = (block.half_size_m - local_m.abs()).truncate().min_element();
    (block.world_from_block.rotation * DVec3::Z).z > 1.0 - 1e-12 && room_m >= half_side_m * ahead.abs().element_sum()
}
