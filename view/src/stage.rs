//! Robots that walk in front of a camera, for the explorer and for animations.

use std::sync::Arc;

use bodyshop_robots::ground::Ground;
use bodyshop_robots::render::{Camera, Figure, Image, Quality};
use bodyshop_robots::{Imported, PHYSICS_STEP_S, Pose, Robot, SUBSTEPS};
use glam::{DVec2, DVec3, Vec3Swizzles};
use serde::Deserialize;

use crate::BoxError;

/// The time that one step of a [`Simulation`] takes.
pub const STEP_S: f64 = SUBSTEPS as f64 * PHYSICS_STEP_S;

const COMMANDED_SRGB: [f32; 3] = [0.2, 0.5, 0.95];
const REAL_SRGB: [f32; 3] = [0.98, 0.5, 0.12];

/// Forward and sideways speed in m/s and turning rate in rad/s, in the robot's own frame.
pub type Velocity = [f64; 3];

/// An engine and a policy.
pub trait Simulator {
    /// Stands some robots up.
    fn start(&self, robots: &[&Robot]) -> Result<Box<dyn Simulation + '_>, BoxError>;

    /// The largest command in a robot's task, on each axis.
    fn top_speed_mps(&self, robot: &Robot) -> f64;

    /// What its robots walk on.
    fn ground(&self) -> Ground {
        Ground::default()
    }
}

/// Some robots under a policy, each in a world of its own. One that falls starts again.
pub trait Simulation {
    /// Takes control steps, with one command for all.
    fn advance(&mut self, command: Velocity, steps: usize) -> Result<(), BoxError>;

    /// Adds to every trunk's velocity.
    fn push(&mut self, velocity_w_mps: [f64; 2]) -> Result<(), BoxError>;

    /// Puts every robot back in its stance at the origin.
    fn reset(&mut self) -> Result<(), BoxError>;

    /// Gives the robots new numbers without stopping them.
    fn reshape(&mut self, robots: &[&Robot]) -> Result<(), BoxError>;

    /// Where each robot is now.
    fn motions(&mut self) -> Result<Vec<Motion>, BoxError>;
}

/// One robot at one moment.
#[derive(Debug, Clone)]
pub struct Motion {
    /// Where the trunk is.
    pub world_from_trunk: Pose,
    /// In the order of the robot's joints.
    pub angles_rad: Vec<f64>,
    /// How the trunk is moving.
    pub velocity: Velocity,
    /// The electrical power that it drew since the last look.
    pub power_w: f64,
    /// Falls since the last reset.
    pub falls: usize,
}

impl Motion {
    /// At rest in the stance.
    pub fn standing(robot: &Robot, ground: &Ground) -> Self {
        let world_from_trunk = ground.standing_pose(robot, ground.start_m);
        Self { world_from_trunk, angles_rad: robot.nominal_rad(), velocity: [0.0; 3], power_w: 0.0, falls: 0 }
    }
}

/// The viewer's place, relative to the robot.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Orbit {
    /// About the vertical; zero is in front of a robot that has not turned.
    pub azimuth_rad: f32,
    /// Above the horizon.
    pub elevation_rad: f32,
    /// 1 shows the whole robot, and more is closer.
    pub zoom: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { azimuth_rad: Camera::AZIMUTH_RAD, elevation_rad: Camera::ELEVATION_RAD, zoom: 1.0 }
    }
}

/// A camera that follows one robot. Clones show it and its redesigns at one scale.
#[derive(Clone)]
pub struct Follower {
    figure: Arc<Figure>,
    ground: Arc<Ground>,
    /// Fits the original's height.
    framing: Camera,
    /// The distance at which its width fits a square.
    width_fit_m: f32,
    focus_w_m: DVec2,
    /// The ground's height there, with steps smoothed out.
    floor_m: f64,
    /// The velocity with the sway of each stride averaged out.
    velocity: DVec3,
    /// The same of its electrical power.
    power_w: f64,
}

impl Follower {
    /// Reads the robot's meshes.
    pub fn new(imported: &Imported, ground: Arc<Ground>) -> Self {
        let figure = Figure::new(imported);
        let scene = figure.standing(&imported.robot);
        let (framing, width_fit_m) = (scene.framing(f32::INFINITY), 0.55 * scene.framing(0.5).distance_m);
        Self {
            figure: Arc::new(figure),
            ground,
            floor_m: 0.0,
            framing,
            width_fit_m,
            focus_w_m: DVec2::ZERO,
            velocity: DVec3::ZERO,
            power_w: 0.0,
        }
    }

    /// Catches up with a robot that has moved for `elapsed_s`.
    pub fn follow(&mut self, motion: &Motion, elapsed_s: f64) {
        let share = |lag_s: f64| 1.0 - (-elapsed_s / lag_s).exp();
        let trunk_w_m = motion.world_from_trunk.position_m.xy();
        let behind_m = (self.focus_w_m - trunk_w_m) * (1.0 - share(0.08));
        self.focus_w_m = trunk_w_m + behind_m.clamp_length_max(0.15 * self.figure.size_m());
        let (ground_m, leeway_m) = (self.ground.height_at_m(trunk_w_m, 0.0), 0.15 * self.figure.size_m());
        self.floor_m = ground_m + ((self.floor_m - ground_m) * (1.0 - share(0.3))).clamp(-leeway_m, leeway_m);
        self.velocity = self.velocity.lerp(motion.velocity.into(), share(0.3));
        self.power_w += (motion.power_w - self.power_w) * share(1.0);
    }

    /// Forgets how the robot was moving.
    pub fn reset(&mut self) {
        (self.focus_w_m, self.velocity, self.power_w) = (DVec2::ZERO, DVec3::ZERO, 0.0);
    }

    /// The robot's electrical power over about the last second.
    pub fn power_w(&self) -> f64 {
        self.power_w
    }

    /// The robot's velocity over about the last stride.
    pub fn velocity(&self) -> Velocity {
        self.velocity.into()
    }

    /// Draws the robot, or any of its redesigns.
    pub fn draw(&self, robot: &Robot, motion: &Motion, shot: &Shot) -> Image {
        let mut scene = self.figure.posed(robot, motion.world_from_trunk, &motion.angles_rad);
        let narrowness = shot.size_px[1] as f32 / shot.size_px[0] as f32;
        let camera = Camera {
            target_w_m: self.framing.target_w_m + self.focus_w_m.extend(self.floor_m).as_vec3(),
            distance_m: self.framing.distance_m.max(self.width_fit_m * narrowness) / shot.orbit.zoom,
            azimuth_rad: shot.orbit.azimuth_rad,
            elevation_rad: shot.orbit.elevation_rad,
        };
        scene.add_ground(&self.ground, &camera);
        if let Some(Arrows { command, top_speed_mps }) = shot.arrows {
            let heading = (motion.world_from_trunk.rotation * DVec3::X).xy().normalize_or(DVec2::X);
            let from_w_m = motion.world_from_trunk.position_m.xy();
            let seconds = 1.1 * self.figure.size_m() / top_speed_mps;
            for (layer, (velocity, srgb)) in (0..).zip([(command.into(), COMMANDED_SRGB), (self.velocity, REAL_SRGB)]) {
                let to_w_m = from_w_m + heading.rotate(DVec3::xy(velocity)) * seconds;
                scene.add_arrow(from_w_m.as_vec2(), to_w_m.as_vec2(), layer, srgb);
            }
        }
        scene.draw(&camera, shot.size_px, shot.quality)
    }
}

/// How one picture is taken.
#[derive(Debug, Clone, Copy)]
pub struct Shot {
    /// Where from.
    pub orbit: Orbit,
    /// Width and height.
    pub size_px: [usize; 2],
    /// How finely.
    pub quality: Quality,
    /// Whether velocities are marked on the ground.
    pub arrows: Option<Arrows>,
}

/// One arrow for the commanded velocity, and one for the real.
#[derive(Debug, Clone, Copy)]
pub struct Arrows {
    /// What the robot is asked to do.
    pub command: Velocity,
    /// The speed of the longest arrow.
    pub top_speed_mps: f64,
}
