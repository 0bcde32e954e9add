//! Assembles a kernel's source from the stage files.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use serde::Serialize;

use crate::layout::{self, RewardTerms};
use crate::{Record, Topology};

macro_rules! stages {
    ($($path:literal),*) => { concat!($(include_str!(concat!("../wgsl/", $path, ".wgsl"))),*) };
}

const PHYSICS_STAGES: &str = stages!(
    "shared/forms",
    "shared/bindings",
    "shared/rotation",
    "shared/spatial",
    "physics/kinematics",
    "physics/shapes",
    "physics/contacts",
    "physics/joints",
    "physics/articulated",
    "physics/step"
);
const FLAT_STAGES: &str = stages!("physics/flat");
const UNEVEN_STAGES: &str = stages!("physics/ground", "physics/outlines", "physics/uneven");
const TERRAIN_STAGES: &str = stages!("task/terrain");
const PHYSICS_ENTRY: &str = stages!("physics/main");
const TASK_STAGES: &str = stages!(
    "task/random",
    "task/scales",
    "task/episode",
    "task/act",
    "task/survey",
    "task/reward",
    "task/observe",
    "task/main"
);

/// What a kernel does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    /// Up to four physics steps under given targets.
    Physics,
    /// One control step of the task: action, physics, reward, reset and observation.
    Task,
}

/// The sizes of a kernel's private arrays, which bound the robots that it can serve.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Capacity {
    bodies: u32,
    shapes: u32,
    contacts: u32,
    feet: u32,
    fork_levels: u32,
    proxies: u32,
}

impl Capacity {
    /// Room for each of these topologies. Sizes are rounded up, so that similar batches get the same source and find it
    /// in the driver's cache.
    pub fn for_topologies(topologies: &[&Topology]) -> Self {
        let most = |multiple: u32, count: fn(&Topology) -> u32| {
            topologies.iter().copied().map(count).fold(1, u32::max).next_multiple_of(multiple)
        };
        Self {
            bodies: most(8, |topology| topology.bodies.len() as u32),
            shapes: most(8, |topology| topology.shapes.len() as u32),
            contacts: most(8, Topology::contacts),
            feet: most(8, Topology::feet),
            fork_levels: most(2, Topology::fork_levels),
            proxies: most(16, Topology::proxies),
        }
    }
}

/// Everything that decides a kernel's source. Its entry point is `main`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Kernel {
    /// What it does.
    pub program: Program,
    /// The topology to unroll for; `None` gives the table form.
    pub unrolled: Option<Topology>,
    /// The sizes of its arrays.
    pub capacity: Capacity,
    /// Environments in a workgroup.
    pub lanes: u32,
    /// Whether to copy the design into private variables once for each dispatch. That pays where a buffer load is
    /// dearer than a spilled register, as on a software adapter.
    pub preload: bool,
    /// Whether the ground is read from the design buffer. Otherwise it is the plane z = 0, and costs nothing.
    pub uneven: bool,
}

impl Kernel {
    /// The kernel as plain WGSL.
    pub fn source(&self) -> String {
        let rest = match self.program {
            Program::Physics => PHYSICS_ENTRY,
            Program::Task => TASK_STAGES,
        };
        let ground = if self.uneven { UNEVEN_STAGES } else { FLAT_STAGES };
        let terrain = if self.uneven && self.program == Program::Task { TERRAIN_STAGES } else { "" };
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        let values = context! {
            unrolled => Serde(&self.unrolled),
            feet => self.unrolled.as_ref().map(Topology::feet),
            contacts => self.unrolled.as_ref().map(Topology::contacts),
            proxies => self.unrolled.as_ref().map(Topology::proxies),
            capacity => Serde(self.capacity),
            lanes => self.lanes,
            preload => self.preload,
            uneven => self.uneven,
            terms => RewardTerms::TYPE.fields().iter().map(|(name, _)| *name).collect::<Vec<_>>(),
        };
        let stages = templates.render_str(&[PHYSICS_STAGES, ground, rest, terrain].concat(), values);
        layout::declarations(self.program) + &stages.expect("the stage files are valid templates")
    }
}
