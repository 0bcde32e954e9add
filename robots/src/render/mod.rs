//! The one renderer: a CPU rasteriser that needs no GPU and no display.
//!
//! A [`Figure`] holds what one robot looks like. It is put into a [`Scene`] with the numbers of any of that
//! robot's redesigns, and the scene is drawn from a [`Camera`] into an [`Image`].

mod camera;
mod draw;
mod figure;
mod ground;
mod image;
mod mesh;
mod raster;
mod relief;
mod reshape;
mod scene;
mod shadow;
mod sheet;
mod skeleton;

pub use camera::Camera;
pub use draw::Quality;
pub use figure::Figure;
pub use image::{Animation, Image};
pub use scene::Scene;
pub use sheet::contact_sheet;
