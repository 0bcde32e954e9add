//! An original and its redesign in one picture.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bodyshop_robots::render::{Figure, Image, Quality};
use bodyshop_robots::{Imported, Robot};
use minijinja::{Value, context};

use crate::web::jpeg;

/// A drawn picture with its captions.
pub struct Picture(pub(super) Value);

impl Picture {
    /// Draws named designs of one robot next to each other, at one scale.
    pub fn side_by_side(imported: &Imported, robots: &[(&str, &Robot)], is_large: bool) -> Self {
        let [width, height] = if is_large { [1680, 600] } else { [840, 300] };
        let size_px = [width / robots.len(), height];
        let figure = Figure::new(imported);
        let scenes: Vec<_> = robots.iter().map(|(_, robot)| figure.standing(robot)).collect();
        let cameras = scenes.iter().map(|scene| scene.framing(size_px[0] as f32 / height as f32));
        let camera = cameras.max_by(|a, b| a.distance_m.total_cmp(&b.distance_m)).expect("there is a robot to draw");
        let tiles: Vec<_> = scenes.iter().map(|scene| scene.draw(&camera, size_px, Quality::Still)).collect();
        let image = Image::grid(&tiles, tiles.len());
        let url = format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg(&image, 86)));
        let caption = |(name, robot): &(&str, &Robot)| {
            context! { name => *name, mass_kg => robot.mass_kg(), height_m => robot.standing_height_m() }
        };
        let sides: Value = robots.iter().map(caption).collect();
        Self(context! { url => Value::from_safe_string(url), size_px => image.size_px, sides })
    }
}
