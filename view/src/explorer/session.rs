//! What one browser tab is watching.

use std::time::Instant;

use bodyshop_record::{RobotResult, Verdict};
use bodyshop_robots::Robot;
use bodyshop_robots::render::{Image, Quality};
use glam::DVec2;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Exhibit;
use super::starts::{Start, starts};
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

pub(super) struct Session<'a> {
    pub tab: u64,
    pub robot: usize,
    names: [&'static str; 2],
    original: Robot,
    starts: Vec<Start>,
    top_speed_mps: f64,
    /// The original and the redesign always walk together, so that either can be shown at once.
    simulation: Box<dyn Simulation + 'a>,
    followers: [Follower; 2],
    /// The start and iteration that the redesign has now.
    design: (usize, usize),
    last_frame: Instant,
    /// Time that has passed but does not yet fill a step.
    owed_s: f64,
    time_s: f64,
    pushes: u32,
}

impl<'a> Session<'a> {
    pub fn open(exhibit: Exhibit<'a>, result: &RobotResult, tab: u64, robot: usize) -> Result<Self, BoxError> {
        let Exhibit { folder, simulator, searches } = exhibit;
        let (studied, simulator) = (folder.studied(result)?, simulator(result)?);
        let starts = starts(&studied.study, searches(result, &studied));
        let (original, last) = (studied.study.original, starts[0].iterates.len() - 1);
        let follower = Follower::new(&studied.imported);
        Ok(Self {
            tab,
            robot,
            simulation: simulator.start(&[&original, &starts[0].iterates[last].1])?,
            top_speed_mps: simulator.top_speed_mps(&original),
            names: ["Original", if result.status == Verdict::Improved { "Redesign" } else { "Candidate" }],
            original,
            starts,
            followers: [follower.clone(), follower],
            design: (0, last),
            last_frame: Instant::now(),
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
            "top_speed_mps": self.top_speed_mps,
            "orbit": { "azimuth_rad": azimuth_rad, "elevation_rad": elevation_rad, "zoom": 0.85 },
        })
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
        let robots = [&self.original, &self.starts[self.design.0].iterates[self.design.1].1];
        let draw = |side: usize| {
            let (follower, robot, motion) = (&self.followers[side], robots[side], &motions[side]);
            let readings = json!({
                "name": self.names[side],
                "mass_kg": robot.mass_kg(),
                "height_m": robot.standing_height_m(),
                "position_m": motion.world_from_trunk.position_m,
                "velocity": follower.velocity(),
                "falls": motion.falls,
            });
            (follower.draw(robot, motion, &shot), readings)
        };
        let (tiles, readings): (Vec<_>, Vec<_>) = shown.map(draw).unzip();
        Ok((Image::grid(&tiles, tiles.len()), json!({ "time_s": self.time_s, "command": command, "robots": readings })))
    }

    /// Applies the controls and returns the time simulated.
    fn advance(&mut self, controls: &Controls, command: Velocity) -> Result<f64, BoxError> {
        let start = controls.start.min(self.starts.len() - 1);
        let design = (start, controls.iteration.min(self.starts[start].iterates.len() - 1));
        if design != self.design {
            self.simulation.reshape(&[&self.original, &self.starts[start].iterates[design.1].1])?;
            self.design = design;
        }
        if controls.reset {
            self.simulation.reset()?;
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
