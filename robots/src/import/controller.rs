//! Our own guess at a robot's controller: gains and action scale, from its weight, size and stance.
//!
//! The unit of torque is one leg's share of the weight times the leg's length, and the unit of time is that of a
//! pendulum as long. In those units all robots get the same motors, which is what lets one policy drive them all.

use glam::DVec3;

use super::draft::mean;
use super::leg::Leg;
use super::limb;
use crate::{GRAVITY_MPS2, Inertial, PHYSICS_STEP_S, Pose, Robot};

/// In the units above.
const BIPED_KP: f64 = 1.5;
const LEG_KP: f64 = 1.7;
const KD_OVER_KP: f64 = 0.1;
/// An ankle's gain, over a knee's.
const ANKLE_STIFFNESS: f64 = 0.6;
/// A gain at which a motor saturates within this angle would only make it switch between its limits.
const SATURATION_RAD: f64 = 0.2;
/// The sag, over the height, at which legs are made stiffer. [`Sag`] leaves out friction and the legs' own weight, which
/// take the robot's true sag under 8%.
const MOST_SAG: f64 = 0.09;
/// Stiffer legs than this walk worse.
const MOST_STIFFENING: f64 = 1.6;
/// The slowest that a held joint may swing back, in the units above.
const HELD_FREQUENCY: f64 = 3.0;

/// The units of one robot.
pub(super) struct Scale {
    pub leg_m: f64,
    pub weight_n: f64,
    pub torque_nm: f64,
    pub time_s: f64,
    leg_kp_nm: f64,
}

impl Scale {
    pub fn of(robot: &Robot, legs: &[Leg]) -> Self {
        let leg_m = mean(legs.iter().map(|leg| leg.limb.length_m));
        let weight_n = robot.mass_kg() * GRAVITY_MPS2;
        // Legs beyond four are short and sprawled, and need the stiffness that sharing the weight would save them.
        let torque_nm = weight_n * leg_m / (legs.len() as f64).clamp(2.0, 4.0);
        let leg_kp_nm = torque_nm * if legs.len() > 2 { LEG_KP } else { BIPED_KP };
        Self { leg_m, weight_n, torque_nm, leg_kp_nm, time_s: (leg_m / GRAVITY_MPS2).sqrt() }
    }
}

/// How the legs give under the robot's weight.
pub(super) struct Sag {
    /// What the gain of a hip or knee is multiplied by, to keep the sag within bounds.
    pub stiffening: f64,
    /// How far the feet move against the trunk at that gain, on average.
    pub give_m: DVec3,
}

impl Sag {
    /// A leg's levers grow as it folds, so the loaded pose and the gain are found together, by iteration.
    /// Friction does not brace the legs for long, since feet creep.
    pub fn of(robot: &Robot, legs: &[Leg], scale: &Scale) -> Self {
        let (stance_rad, stance) = (robot.nominal_rad(), robot.stance());
        let feet_m = |poses: &[Pose]| mean(legs.iter().map(|leg| leg.limb.end_m(poses)));
        let hips_m = mean(legs.iter().map(|leg| leg.limb.hip_m(&stance).z));
        let most_m = MOST_SAG * (robot.standing_height_m() + hips_m.min(0.0)).max(1e-6);
        let (mut sag, mut poses) = (Self { stiffening: 1.0, give_m: DVec3::ZERO }, stance.clone());
        for _ in 0..12 {
            let mut angles_rad = stance_rad.clone();
            for (joint, lever_m) in legs.iter().flat_map(|leg| leg.levers_m(robot, &poses)) {
                angles_rad[joint] += scale.weight_n / legs.len() as f64 * lever_m / (scale.leg_kp_nm * sag.stiffening);
            }
            poses = robot.poses(&angles_rad);
            sag.give_m = feet_m(&poses) - feet_m(&stance);
            sag.stiffening = (sag.stiffening * sag.give_m.z / most_m).clamp(1.0, MOST_STIFFENING);
        }
        sag
    }
}

/// What a joint's controller keeps, because its profile or file gives it.
#[derive(Clone, Copy, Default)]
pub(super) struct Given {
    pub kp_nm: Option<f64>,
    pub kd_nms: Option<f64>,
    pub armature_kgm2: Option<f64>,
}

/// The controller that a robot would get from motors without limits.
pub(super) struct Wanted {
    pub scale: Scale,
    /// For each joint, its gain over that of a knee.
    pub stiffness: Vec<f64>,
    pub action_scale_rad: f64,
    stiffening: f64,
}

impl Wanted {
    pub fn of(robot: &Robot) -> Self {
        let poses = robot.stance();
        let legs = Leg::all(robot, &poses);
        let scale = Scale::of(robot, &legs);
        let stiffening = Sag::of(robot, &legs, &scale).stiffening;
        let leg_kp_nm = scale.leg_kp_nm * stiffening;
        let (subtrees, bearing) = (robot.subtrees(&poses), limb::bearing(robot, robot.feet.iter().map(|it| it.body)));
        let stiffness = (1..poses.len()).map(|body| {
            let is_ankle = |leg: &Leg| {
                let below_knee = leg.limb.bodies[leg.limb.knee + 1..].contains(&body);
                below_knee && leg.limb.end_m(&poses).distance(poses[body].position_m) < 0.3 * scale.leg_m
            };
            if legs.iter().any(|leg| leg.sole.is_some() && is_ankle(leg)) {
                ANKLE_STIFFNESS
            } else if bearing[body] {
                1.0
            } else {
                (carrying_kp_nm(robot, &poses, body, subtrees[body], &scale) / leg_kp_nm).clamp(0.05, 1.5)
            }
        });
        // At the top commanded speed, half a stride should take about the same action on every robot, and stiffer joints
        // follow their targets further.
        let radius_m = mean(legs.iter().map(|leg| leg.limb.hip_m(&poses).distance(leg.limb.end_m(&poses))));
        let action_scale_rad =
            (0.095 * (2.0 * robot.task_size_m).min(1.0) / radius_m / stiffening.cbrt()).clamp(0.25, 0.5);
        Self { stiffness: stiffness.collect(), scale, action_scale_rad, stiffening }
    }

    /// Sets a joint's gains and armature, within its torque limit.
    ///
    /// Explicit PD is stable while kd·dt/2 + kp·dt²/4 is under the inertia that the joint feels. A given armature caps
    /// the gains; otherwise one is added, with room for redesigns that raise the gains and lighten the links.
    pub fn tune(&self, robot: &mut Robot, index: usize, given: Given) {
        let link_kgm2 = robot.bodies[index + 1].inertial.inertia_kgm2;
        let joint = &mut robot.joints[index];
        let own_kgm2 = joint.axis.dot(link_kgm2 * joint.axis);
        let most_nms = given.armature_kgm2.map_or(f64::INFINITY, |armature| (armature + own_kgm2) / PHYSICS_STEP_S);
        let motor = &mut joint.actuator;
        let wanted_nm = (self.scale.leg_kp_nm * self.stiffening * self.stiffness[index])
            .min(motor.torque_limit_nm / SATURATION_RAD);
        motor.kp_nm = given.kp_nm.unwrap_or(wanted_nm.min(most_nms / PHYSICS_STEP_S));
        let stable_nms = (most_nms - joint.damping_nms).max(0.1 * most_nms);
        // Stiffening keeps the damping ratio.
        let wanted_nms = KD_OVER_KP * self.scale.time_s * motor.kp_nm / self.stiffening.sqrt();
        motor.kd_nms = given.kd_nms.unwrap_or(wanted_nms.min(stable_nms));
        let needed_kgm2 = (2.5 * (motor.kd_nms + joint.damping_nms) + motor.kp_nm * PHYSICS_STEP_S) * PHYSICS_STEP_S;
        joint.armature_kgm2 = given.armature_kgm2.unwrap_or(needed_kgm2);
        joint.added_armature_kgm2 = if given.armature_kgm2.is_some() { 0.0 } else { needed_kgm2 };
    }
}

/// The gain that holds an arm, head or torso against its weight and inertia.
fn carrying_kp_nm(robot: &Robot, poses: &[Pose], body: usize, load: Inertial, scale: &Scale) -> f64 {
    let (origin_m, axis) = (poses[body].position_m, robot.axis(poses, body));
    let weight_nm = load.mass_kg * GRAVITY_MPS2 * load.com_m.distance(origin_m);
    let swing_nm = axis.dot(load.inertia_about_kgm2(origin_m) * axis) * (HELD_FREQUENCY / scale.time_s).powi(2);
    f64::max(8.0 * weight_nm, swing_nm)
}

impl Robot {
    /// This robot with the gains and action scale that import would guess for its present masses and stance.
    ///
    /// What belonged to the former controller goes with it: the damping of a servo that has no `kd`, which is how
    /// MuJoCo models write that gain, and the armature that was added to keep the gains stable. A joint that had any
    /// gets what the new gains need beyond its motor's own.
    #[must_use]
    pub fn with_guessed_controller(&self) -> Self {
        let wanted = Wanted::of(self);
        let mut robot = Self { action_scale_rad: wanted.action_scale_rad, ..self.clone() };
        for (index, joint) in self.joints.iter().enumerate() {
            if joint.actuator.kd_nms == 0.0 && joint.actuator.kp_nm > 0.0 {
                robot.joints[index].damping_nms = 0.0;
            }
            let armature_kgm2 = (joint.added_armature_kgm2 == 0.0).then_some(joint.armature_kgm2);
            wanted.tune(&mut robot, index, Given { armature_kgm2, ..Given::default() });
            let (tuned, rotor_kgm2) = (&mut robot.joints[index], joint.armature_kgm2 - joint.added_armature_kgm2);
            tuned.armature_kgm2 = tuned.armature_kgm2.max(rotor_kgm2);
            tuned.added_armature_kgm2 = tuned.armature_kgm2 - rotor_kgm2.max(0.0);
        }
        robot
    }
}
