//! One robot's policy as an ONNX file, from plain SI observations to actions in the robot file's own signs.
//!
//! Each layer adds itself to the graph beside its own `forward`. Whatever depends only on the robot is computed by
//! the network itself, and becomes a constant.

mod graph;
mod proto;

use std::mem::offset_of;

use bodyshop_engine::{JointObservation, ObservationLayout, PHYSICS_STEP_S, SUBSTEPS, TaskSettings};
use bodyshop_robots::{Joint, Robot, payload_inertia_kgm2};
use burn::tensor::{Device, Tensor};
use glam::DMat3;

use crate::Model;
use crate::backend::{indices, upload};
use crate::network::{Bodies, FeatureMap, LARGEST_FEATURE, PolicyNet, Samples};
pub(crate) use graph::{Graph, GraphValue};

/// The version of the inputs, outputs and metadata.
const VERSION: u32 = 1;
/// The terms that open `obs`: each one's name, width and place in the engine's observations.
const GENERAL_TERMS: [(&str, usize, usize); 4] = [
    ("base_ang_vel", 3, ObservationLayout::NOISY_GYRO),
    ("projected_gravity", 3, ObservationLayout::NOISY_GRAVITY),
    ("command", 3, ObservationLayout::COMMAND),
    ("gait_clock", 4, ObservationLayout::CLOCK),
];
const GENERAL_WIDTH: usize = 13;
const COMMAND: std::ops::Range<usize> = 6..9;
/// The terms that follow, with a value for each joint, and that value's place among a joint's.
const JOINT_TERMS: [(&str, usize); 3] = [
    ("joint_pos", offset_of!(JointObservation, noisy_angle_rad) / 4),
    ("joint_vel", offset_of!(JointObservation, noisy_velocity_radps) / 4),
    ("actions", offset_of!(JointObservation, action) / 4),
];
const HELD: usize = offset_of!(JointObservation, held) / 4;
/// Small enough that no feature reaches its clamp.
const PROBE: f32 = -0.125;

impl Model {
    /// The bytes of `NAME.policy.onnx`: the policy's mean action for `robot`, carrying the payload of `task`.
    /// Needs no adapter.
    pub fn onnx(&self, robot: &Robot, task: &TaskSettings) -> Vec<u8> {
        let (device, loaded) = (&Device::flex(), robot.carrying(task.payload_kg));
        let policy = PolicyNet::new(&self.card.shape);
        let weights = policy.layout.weights(&upload(self.policy.clone(), [self.policy.len()], device));
        let bodies = Bodies::of(&[&loaded], task, &self.card.scaling, device);
        let layout = ObservationLayout::flat(robot.joints.len(), robot.feet.len());
        let map = FeatureMap::new(layout, &bodies, device);

        let mut graph = Graph::default();
        let (features, at_rest) = features(&mut graph, robot, task, &map, layout);
        let canonical = policy.emit(&mut graph, &weights, &bodies, &at_rest, features);
        let signs = map.actions(Tensor::ones([1, layout.max_joints], device), &at_rest);
        let actions = graph.with("Mul", canonical, signs);
        let width = GENERAL_WIDTH + JOINT_TERMS.len() * layout.max_joints;
        graph.finish(actions, [width, layout.max_joints], metadata(robot, task))
    }
}

/// The network's features of `obs`, and those of a sample with no motion, which hold the robot's constants.
fn features(
    graph: &mut Graph,
    robot: &Robot,
    task: &TaskSettings,
    map: &FeatureMap,
    layout: ObservationLayout,
) -> (GraphValue, Samples) {
    let (joints, device) = (layout.max_joints, &Device::flex());
    let width = GENERAL_WIDTH + JOINT_TERMS.len() * joints;
    // A row times a matrix is the transposed matrix times that vector, so this turns the root's vectors to the trunk's.
    let turn = DMat3::from_quat(robot.root_from_trunk.rotation).transpose().as_mat3().to_cols_array();
    let turn = graph.floats(&[3, 3], &turn);
    let [spin, gravity] = [0..3, 3..6].map(|columns| {
        let vector = graph.columns(GraphValue::INPUT, columns);
        graph.apply("MatMul", &[vector, turn])
    });
    let rest = graph.columns(GraphValue::INPUT, COMMAND.start..width);
    let held = held(graph, robot);
    let given = graph.concat(&[spin, gravity, rest, held]);

    let general = GENERAL_TERMS.into_iter().flat_map(|(_, width, first)| first..first + width);
    let of_joints = JOINT_TERMS.map(|(_, place)| place).into_iter().chain([HELD]).flat_map(|place| {
        (0..joints).map(move |joint| layout.joints_offset() + joint * ObservationLayout::JOINT_VALUES + place)
    });
    let mut still = vec![0.0; layout.width()];
    still[ObservationLayout::LOG_TIME_SCALE] = task.time_scale(robot).ln();
    still[ObservationLayout::LOG_CLOCK_SCALE] = (robot.clock_scale as f32).ln();
    let (mut sources, mut probe) = (vec![0; layout.width()], still.clone());
    for (source, column) in general.chain(of_joints).enumerate() {
        (sources[column], probe[column]) = (source, PROBE);
    }
    // Each feature is a line in one observation, so two rows through the network's own scaling give them all.
    let scaled = |row| map.features(upload(row, [1, layout.width()], device), indices([0], device));
    let (shift, probed) = (scaled(still), scaled(probe));
    let row = graph.gather(given, &[layout.width()], sources);
    let row = graph.with("Mul", row, (probed - shift.clone()) / PROBE);
    let row = graph.with("Add", row, shift.clone());
    (graph.clamp(row, LARGEST_FEATURE), Samples::in_runs(shift, layout, &[1]))
}

/// For each joint, 1 if it is held, as all are under a command to stand still.
fn held(graph: &mut Graph, robot: &Robot) -> GraphValue {
    let command = graph.columns(GraphValue::INPUT, COMMAND);
    let moving = graph.any(command);
    let free: Vec<f32> = robot.joints.iter().map(|joint| -f32::from(!joint.held)).collect();
    let free = graph.floats(&[free.len()], &free);
    let stepping = graph.apply("Mul", &[moving, free]);
    graph.with_number("Add", stepping, 1.0)
}

fn metadata(robot: &Robot, task: &TaskSettings) -> Vec<(&'static str, String)> {
    fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
        items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
    }
    let each = |value: fn(&Joint) -> f64| list(robot.joints.iter().map(value));
    let terms = GENERAL_TERMS.map(|(name, ..)| name).into_iter().chain(JOINT_TERMS.map(|(name, _)| name));
    // The two characters that a list cannot hold are escaped as in a URL.
    let names = robot.joints.iter().map(|joint| joint.name.replace('%', "%25").replace(',', "%2C"));
    vec![
        ("version", VERSION.to_string()),
        ("joint_names", list(names)),
        ("joint_stiffness", each(|joint| joint.actuator.kp_nm)),
        ("joint_damping", each(|joint| joint.actuator.kd_nms)),
        ("default_joint_pos", each(|joint| joint.actuator.nominal_rad)),
        ("action_scale", list(robot.joints.iter().map(|_| robot.action_scale_rad))),
        ("joint_speed_limit", each(|joint| joint.actuator.speed_limit_radps)),
        ("joint_torque_limit", each(|joint| joint.actuator.torque_limit_nm)),
        ("motor_constant", each(|joint| joint.motor.motor_constant_nm_per_sqrt_w)),
        ("observation_names", list(terms)),
        ("clock_period_s", task.period_s(robot).to_string()),
        ("control_step_s", (PHYSICS_STEP_S * SUBSTEPS as f32).to_string()),
        ("command_limit", list(task.command_limits(robot))),
        ("payload_kg", task.payload_kg.to_string()),
        ("payload_inertia_kgm2", payload_inertia_kgm2(task.payload_kg).to_string()),
    ]
}
