//! What a task asks for as its ground: `flat`, `slope:DEG`, `rough:M`, `steps:M`, or a mix of them.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{Ground, patterns};

const MAX_SURFACES: usize = 16;
const FORMS: &str = "give flat, slope:DEG, rough:M or steps:M, or several with commas between them";

/// What makes generated ground hard. Each has a curriculum of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// A plane that rises along x. Its size is its angle in degrees.
    Slope,
    /// Stones. Its size is the height of the highest, in metres.
    Rough,
    /// Stairs up and down. Its size is the height of each riser, in metres.
    Steps,
}

impl Obstacle {
    /// Every obstacle, in the order of lists that have a value for each.
    pub const ALL: [Self; 3] = [Self::Slope, Self::Rough, Self::Steps];

    /// The name in files and on the command line.
    pub fn name(self) -> &'static str {
        ["slope", "rough", "steps"][self as usize]
    }

    /// The size in words.
    pub fn describe(self, size: f64) -> String {
        let figure = crate::significant(if self == Self::Slope { size } else { 100.0 * size });
        match self {
            Self::Slope => format!("a slope of {figure}°"),
            Self::Rough => format!("{figure} cm of roughness"),
            Self::Steps => format!("steps of {figure} cm"),
        }
    }

    /// The largest size, and its unit.
    pub fn largest(self) -> (f64, &'static str) {
        if self == Self::Slope { (45.0, "degrees") } else { (0.5, "metres") }
    }
}

/// One kind of ground.
#[derive(Debug, Clone, PartialEq)]
pub enum Surface {
    /// The plane z = 0.
    Flat,
    /// An obstacle and its size.
    Generated(Obstacle, f64),
    /// A scene's own ground. No file stores it as part of a task.
    Scene(Arc<Ground>),
}

impl Surface {
    /// Its plane and boxes.
    pub fn ground(&self) -> Ground {
        match *self {
            Self::Flat => Ground::default(),
            Self::Generated(Obstacle::Slope, degrees) => {
                Ground { gradient: DVec2::X * degrees.to_radians().tan(), ..Ground::default() }
            }
            Self::Generated(Obstacle::Rough, height_m) => patterns::rough(height_m),
            Self::Generated(Obstacle::Steps, riser_m) => patterns::steps(riser_m),
            Self::Scene(ref ground) => Ground::clone(ground),
        }
    }
}

impl From<Ground> for Surface {
    fn from(ground: Ground) -> Self {
        if ground.is_flat() { Self::Flat } else { Self::Scene(Arc::new(ground)) }
    }
}

impl FromStr for Surface {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, size) = text.split_once(':').unwrap_or((text, ""));
        let Some(obstacle) = Obstacle::ALL.into_iter().find(|it| it.name() == name) else {
            return if text == "flat" { Ok(Self::Flat) } else { Err(format!("`{text}` is not a terrain; {FORMS}")) };
        };
        let (largest, unit) = obstacle.largest();
        match size.trim().parse().ok().filter(|size| (0.0..=largest).contains(size)) {
            Some(0.0) => Ok(Self::Flat),
            Some(size) => Ok(Self::Generated(obstacle, size)),
            None => Err(format!("the terrain `{text}` needs a size after `{name}:`, from 0 to {largest} {unit}")),
        }
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flat => write!(out, "flat"),
            Self::Generated(obstacle, size) => write!(out, "{}:{size}", obstacle.name()),
            Self::Scene(_) => write!(out, "the scene's own"),
        }
    }
}

/// The surfaces that episodes take place on, each equally often. The default is flat.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "String")]
pub struct Terrain(Vec<Surface>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a terrain such as \"steps:0.08\", or a list of them")]
enum Written {
    One(String),
    Mix(Vec<String>),
}

impl Terrain {
    /// Whether every episode is on flat ground.
    pub fn is_flat(&self) -> bool {
        self.0.is_empty()
    }

    /// The surfaces; none if all are flat.
    pub fn surfaces(&self) -> &[Surface] {
        &self.0
    }

    /// The one surface that stands for it in a scene or a picture: the last that is not flat.
    pub fn shown(&self) -> Surface {
        self.0.iter().rfind(|surface| **surface != Surface::Flat).cloned().unwrap_or(Surface::Flat)
    }

    /// The largest size of each of [`Obstacle::ALL`]; 0 for one that it lacks.
    pub fn sizes(&self) -> [f64; 3] {
        let mut sizes = [0.0; 3];
        for surface in &self.0 {
            if let &Surface::Generated(obstacle, size) = surface {
                sizes[obstacle as usize] = size.max(sizes[obstacle as usize]);
            }
        }
        sizes
    }
}

impl From<Surface> for Terrain {
    fn from(surface: Surface) -> Self {
        Self(if surface == Surface::Flat { Vec::new() } else { vec![surface] })
    }
}

impl FromStr for Terrain {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let surfaces = text.split(',').map(|part| part.trim().parse()).collect::<Result<Vec<Surface>, _>>()?;
        if surfaces.len() > MAX_SURFACES {
            return Err(format!("the terrain mixes {} surfaces; give at most {MAX_SURFACES}", surfaces.len()));
        }
        Ok(if surfaces.iter().all(|surface| *surface == Surface::Flat) { Self::default() } else { Self(surfaces) })
    }
}

impl TryFrom<Written> for Terrain {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match written {
            Written::One(text) => text.parse(),
            Written::Mix(parts) => parts.join(",").parse(),
        }
    }
}

impl fmt::Display for Terrain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = self.0.iter().map(Surface::to_string).collect();
        if self.is_flat() { Surface::Flat.fmt(out) } else { out.write_str(&parts.join(",")) }
    }
}

impl From<Terrain> for String {
    fn from(terrain: Terrain) -> Self {
        terrain.to_string()
    }
}
