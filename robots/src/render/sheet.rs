//! Many robots in one picture.

use rayon::prelude::*;

use super::{Figure, Image, Quality};
use crate::Imported;

/// Draws one or more robots in their stances, each filling its own tile, with its name, mass and trunk height.
pub fn contact_sheet(robots: &[&Imported]) -> Image {
    let columns = Image::columns_for(robots.len());
    let side_px = (2400 / columns).clamp(200, if columns == 1 { 900 } else { 480 });
    let tile = |imported: &&Imported| {
        let robot = &imported.robot;
        let scene = Figure::new(imported).standing(robot);
        let mut tile = scene.draw(&scene.framing(1.0), [side_px; 2], Quality::Still);
        tile.caption(&[
            &robot.name,
            &format!("{:.1} kg, trunk at {:.2} m", robot.mass_kg(), robot.standing_height_m()),
        ]);
        tile
    };
    Image::grid(&robots.par_iter().map(tile).collect::<Vec<_>>(), columns)
}
