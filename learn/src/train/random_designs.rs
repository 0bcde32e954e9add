//! The designs that training draws, as [`DesignMix`] describes them.

use bodyshop_design::{Constraints, DesignSpace, realise};
use bodyshop_robots::{PHYSICS_STEP_S, Robot, motors};
use burn::tensor::Device;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::pool::in_spaces;
use super::{DesignMix, DesignSource};
use crate::LearnError;
use crate::network::Scaling;

/// Designs that the feature scaling is fitted to, over all robots.
const SCALING_DESIGNS: usize = 1024;
/// For each robot: the constrained space, the same with the built-in motors, and the paper's.
const SPACES_EACH: usize = 3;

/// A servo's gains over our own guess, as MuJoCo Menagerie's models span them.
const SERVO_STIFFENING: [f64; 2] = [0.4, 4.5];
const SERVO_DAMPING: [f64; 2] = [0.6, 3.5];
/// The most dry friction, as the error that our own gain would answer with as much torque.
const SERVO_FRICTION_RAD: f64 = 0.03;

/// The usual source: some designs uniform within the level, and most near the original, where searches end.
pub struct RandomDesigns {
    spaces: Vec<DesignSpace>,
    mix: DesignMix,
}

impl RandomDesigns {
    /// For the robots of a run.
    pub fn new(robots: &[Robot], mix: &DesignMix) -> Result<Self, LearnError> {
        let with_motors = Constraints { motors: motors::builtin().to_vec(), ..mix.constraints.clone() };
        let kinds: [&Constraints; SPACES_EACH] = [&mix.constraints, &with_motors, &Constraints::paper()];
        let space = |robot: &Robot, constraints: &Constraints| {
            DesignSpace::new(robot, constraints)
                .map_err(|problem| LearnError::BadInput(format!("{}: {problem}", robot.name)))
        };
        let spaces = robots.iter().flat_map(|robot| kinds.map(|constraints| space(robot, constraints)));
        Ok(Self { spaces: spaces.collect::<Result<_, _>>()?, mix: mix.clone() })
    }

    /// The scaling that standardises these designs at the full level.
    pub fn scaling(&mut self, rng: &mut Pcg64Mcg) -> Result<Scaling, LearnError> {
        let robots = self.spaces.len() / SPACES_EACH;
        let count = SCALING_DESIGNS.next_multiple_of(robots);
        let drawn: Vec<_> = (0..count).map(|slot| self.draw(slot % robots, slot, 1.0, rng)).collect();
        Scaling::fit(&realise(&in_spaces(self, &drawn), &Device::flex()).1)
    }
}

impl DesignSource for RandomDesigns {
    fn draw(&mut self, robot: usize, _: usize, level: f32, rng: &mut Pcg64Mcg) -> (usize, Vec<f32>) {
        let kind = match rng.random::<f64>() {
            drawn if drawn < self.mix.paper_share => 2,
            drawn => usize::from(drawn < self.mix.paper_share + self.mix.motor_share),
        };
        let space = SPACES_EACH * robot + kind;
        let range = if rng.random_bool(self.mix.uniform_share) { level } else { level * rng.random::<f32>().powi(2) };
        (space, self.spaces[space].sample(rng, range * self.mix.range as f32))
    }

    fn spaces(&self) -> &[DesignSpace] {
        &self.spaces
    }

    fn vary(&self, robot: &mut Robot, level: f32, rng: &mut Pcg64Mcg) {
        let level = f64::from(level);
        if rng.random_bool(self.mix.servo_share) {
            fit_servos(robot, level, rng);
        }
        let mut amount = |share: f64| if rng.random_bool(share) { level * rng.random_range(-1.0..1.0) } else { 0.0 };
        // The space may have moved the clock already, and the two must not add up.
        let furthest = self.mix.clock_factor.max(robot.clock_scale).max(robot.clock_scale.recip());
        robot.clock_scale =
            (robot.clock_scale * self.mix.clock_factor.powf(amount(0.5))).clamp(furthest.recip(), furthest);
        let stiffening = self.mix.gain_factor.powf(amount(0.25));
        for joint in &mut robot.joints {
            joint.actuator.kp_nm *= stiffening;
            joint.actuator.kd_nms *= stiffening.sqrt();
        }
        *robot = robot.carrying(self.mix.payload_share * amount(0.25).abs() * robot.mass_kg());
    }

    /// Few large rounds cost less than many small ones, and a whole episode lasts about 40 iterations.
    fn iterations_between_draws(&self) -> u64 {
        8
    }
}

/// Drives the joints as MuJoCo models do: often with one gain for all, with joint damping for the derivative gain, and
/// with dry friction.
fn fit_servos(robot: &mut Robot, level: f64, rng: &mut Pcg64Mcg) {
    let mut factor = |[low, high]: [f64; 2]| rng.random_range(low.ln()..high.ln()).exp().powf(level);
    let (stiffening, damping) = (factor(SERVO_STIFFENING), factor(SERVO_DAMPING));
    let friction_rad = level * SERVO_FRICTION_RAD * rng.random::<f64>().powi(2);
    let (all_alike, is_passive) = (rng.random_bool(0.5), rng.random_bool(0.5));
    let legs = robot.joints.iter().filter(|joint| !joint.held).map(|joint| joint.actuator);
    let shared = legs.max_by(|a, b| a.kp_nm.total_cmp(&b.kp_nm)).filter(|_| all_alike);
    for joint in &mut robot.joints {
        let guessed = shared.unwrap_or(joint.actuator);
        joint.friction_nm += friction_rad * joint.actuator.kp_nm;
        joint.actuator.kp_nm = stiffening * guessed.kp_nm;
        joint.actuator.kd_nms = if is_passive { 0.0 } else { damping * guessed.kd_nms };
        joint.damping_nms += damping * guessed.kd_nms - joint.actuator.kd_nms;
        // Twice what keeps explicit PD stable.
        let needed_nms = joint.actuator.kd_nms + joint.damping_nms + 0.5 * joint.actuator.kp_nm * PHYSICS_STEP_S;
        joint.armature_kgm2 = joint.armature_kgm2.max(needed_nms * PHYSICS_STEP_S);
    }
}
