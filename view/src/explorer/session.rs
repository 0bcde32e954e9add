//! What one browser tab is watching.

use std::time::Instant;

use bodyshop_record::{Adopted, RobotResult};
use bodyshop_robots::Robot;
use bodyshop_robots::render::{Image, Quality};
use glam::DVec2;
use serde::Deserialize;
use serde_json::{Value, json};

use super::starts::{Start, starts};
use super::{Exhibit, Variants};
use crate::BoxError;
use crate::stage::{Arrows, Follower, Orbit, STEP_S, Shot, Simulation, Velocity};

/// A longer gap between frames is a hidden tab or a stall, and is not made up for.
const LONGEST_GAP_S: f64 = 0.3;

/// The state of the page's controls, sent with each request for a frame.
#[derive(Deserialize)]
pub(super) struct Controls {
    pub tab: u64,
    pub robot: usize,
    start: usize,
    iteration: usize,
    /// The sliders' values, once one has been moved.
    what_if: Option<Vec<f64>>,
    show: Show,
    command: Velocity,
    orbit: Orbit,
    size_px: [usize; 2],
    paused: bool,
    reset: bool,
    push: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Show {
    Original,
    Redesign,
    Both,
}

/// Which shape the second robot has.
#[derive(Clone, PartialEq)]
enum VariantShape {
    /// A start, and an iteration of its search.
    Iterate(usize, usize),
    /// A value for each slider.
    WhatIf(Vec<f64>),
}

/// The second robot, and what the page says of it.
struct Variant {
    shape: Option<VariantShape>,
    robot: Robot,
    name: &'static str,
    differences: String,
    prediction: String,
}

pub(super) struct Session<'a> {
    pub tab: u64,
    pub robot: usize,
    pub last_frame: Instant,
    original: Robot,
    exported: (Adopted, Robot),
    starts: Vec<Start>,
    variants: Box<dyn Variants + 'a>,
    variant: Variant,
    top_speed_mps: f64,
    /// The original and the variant always walk together, so that either can be shown at once.
    simulation: Box<dyn Simulation + 'a>,
    followers: [Follower; 2],
    /// Time that has passed but does not yet fill a step.
    owed_s: f64,
    time_s: f64,
    pushes: u32,
}

impl<'a> Session<'a> {
    pub fn open(exhibit: Exhibit<'a>, result: &RobotResult, tab: u64, robot: usize) -> Result<Self, BoxError> {
        let studied = exhibit.folder.studied(result)?;
        let (simulator, variants) = (exhibit.open)(result, &studied)?;
        let ((adopted, exported), original) = (result.exported(&studied.study), &studied.study.original);
        let follower = Follower::new(&studied.imported, simulator.ground().into());
        let (differences, prediction) = Default::default();
        Ok(Self {
            tab,
            robot,
            last_frame: Instant::now(),
            original: original.clone(),
            exported: (adopted, exported.clone()),
            starts: starts(&studied.study, exported, variants.searches()),
            variants,
            variant: Variant { shape: None, robot: exported.clone(), name: adopted.name(), differences, prediction },
            top_speed_mps: simulator.top_speed_mps(original),
            simulation: simulator.start(&[original, exported])?,
            followers: [follower.clone(), follower],
            owed_s: 0.0,
            time_s: 0.0,
            pushes: 0,
        })
    }

    /// What the page needs to set its controls up.
    pub fn describe(&self) -> Value {
        let starts = self.starts.iter().map(|start| {
            let iterates: Vec<_> = start.iterates.iter().map(|(label, _)| label).collect();
            json!({ "label": start.label, "iterates": iterates })
        });
        let Orbit { azimuth_rad, elevation_rad, .. } = Orbit::default();
        json!({
            "starts": starts.collect::<Value>(),
            "sliders": self.variants.sliders(),
            "top_speed_mps": self.top_speed_mps,
            "orbit": { "azimuth_rad": azimuth_rad, "elevation_rad": elevation_rad, "zoom": 0.85 },
        })
    }

    /// Gives the second robot the shape that the controls ask for.
    fn reshape(&mut self, controls: &Controls) -> Result<(), BoxError> {
        let start = controls.start.min(self.starts.len() - 1);
        let iterate = VariantShape::Iterate(start, controls.iteration.min(self.starts[start].iterates.len() - 1));
        let shape = controls.what_if.clone().map_or(iterate, VariantShape::WhatIf);
        if self.variant.shape.as_ref() == Some(&shape) {
            return Ok(());
        }
        let (robot, name) = match &shape {
            VariantShape::WhatIf(values) => (self.variants.build(values), "What if"),
            VariantShape::Iterate(start, iteration) => {
                let (robot, (adopted, exported)) = (&self.starts[*start].iterates[*iteration].1, &self.exported);
                (robot.clone(), if robot == exported { adopted.name() } else { "Candidate, not exported" })
            }
        };
        self.simulation.reshape(&[&self.original, &robot])?;
        let prediction = if controls.what_if.is_some() { self.variants.prediction(&robot)? } else { String::new() };
        self.variant =
            Variant { shape: Some(shape), name, differences: self.variants.differences(&robot), prediction, robot };
        Ok(())
    }

    /// Exports the robot that the controls describe.
    pub fn save(&mut self, controls: &Controls) -> Result<RobotResult, BoxError> {
        self.reshape(controls)?;
        self.variants.save(&self.variant.robot)
    }

    /// Moves on to the present, and returns its picture and its readings.
    pub fn frame(&mut self, controls: &Controls) -> Result<(Image, Value), BoxError> {
        let top_speed_mps = self.top_speed_mps;
        let command = controls.command.map(|speed| speed.clamp(-top_speed_mps, top_speed_mps));
        let elapsed_s = self.advance(controls, command)?;
        let motions = self.simulation.motions()?;
        self.followers.iter_mut().zip(&motions).for_each(|(follower, motion)| follower.follow(motion, elapsed_s));

        let shown = match controls.show {
            Show::Original => 0..1,
            Show::Redesign => 1..2,
            Show::Both => 0..2,
        };
        let [width, height] = controls.size_px.map(|side| side.clamp(64, 2048));
        let Orbit { azimuth_rad, elevation_rad, zoom } = controls.orbit;
        let shot = Shot {
            orbit: Orbit { azimuth_rad, elevation_rad: elevation_rad.clamp(0.0, 1.5), zoom: zoom.clamp(0.2, 2.5) },
            size_px: [width / shown.len(), height],
            quality: if controls.paused { Quality::Still } else { Quality::Live },
            arrows: Some(Arrows { command, top_speed_mps }),
        };
        let robots = [&self.original, &self.variant.robot];
        let draw = |side: usize| {
            let (follower, robot, motion) = (&self.followers[side], robots[side], &motions[side]);
            let readings = json!({
                "name": if side == 0 { Adopted::Original.name() } else { self.variant.name },
                "power_w": follower.power_w(),
                "mass_kg": robot.mass_kg(),
                "height_m": robot.standing_height_m(),
                "position_m": motion.world_from_trunk.position_m,
                "velocity": follower.velocity(),
                "falls": motion.falls,
            });
            (follower.draw(robot, motion, &shot), readings)
        };
        let (tiles, readings): (Vec<_>, Vec<_>) = shown.map(draw).unzip();
        let Variant { differences, prediction, .. } = &self.variant;
        let readings = json!({
            "time_s": self.time_s,
            "command": command,
            "robots": readings,
            "differences": differences,
            "prediction": prediction,
        });
        Ok((Image::grid(&tiles, tiles.len()), readings))
    }

    /// Applies the controls and returns the time simulated.
    fn advance(&mut self, controls: &Controls, command: Velocity) -> Result<f64, BoxError> {
        self.reshape(controls)?;
        if controls.reset {
            self.simulation.reset()?;
            self.followers.iter_mut().for_each(Follower::reset);
            self.time_s = 0.0;
        }
        if controls.push {
            // The golden angle never repeats a direction.
            let direction = DVec2::from_angle(std::f64::consts::FRAC_PI_2 + 2.4 * f64::from(self.pushes));
            self.simulation.push((direction * 0.8 * self.top_speed_mps).into())?;
            self.pushes += 1;
        }
        let gap_s = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        self.owed_s = if controls.paused { 0.0 } else { self.owed_s + gap_s.min(LONGEST_GAP_S) };
        let steps = (self.owed_s / STEP_S).floor();
        self.simulation.advance(command, steps as usize)?;
        self.owed_s -= steps * STEP_S;
        self.time_s += steps * STEP_S;
        Ok(steps * STEP_S)
    }
}
