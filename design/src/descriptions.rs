//! What the networks read about a robot's body.
//!
//! Features are dimensionless or logarithmic and not yet standardised: a model stores its own scaling.
//! They depend on the physical robot alone, so a design and its exported file read the same.

use burn::tensor::Tensor;

/// Values that describe one joint. The first 30 correspond to the paper's.
pub const JOINT_FEATURES: usize = 48;
/// Values that describe one foot.
pub const FOOT_FEATURES: usize = 21;
/// Values that describe the whole robot. The first 14 correspond to the paper's.
pub const GENERAL_FEATURES: usize = 29;

/// A batch of designs, padded with finite values to its largest robot.
#[derive(Debug, Clone)]
pub struct Descriptions {
    /// `[designs, joints, JOINT_FEATURES]`, in the order of `Robot::joints`.
    pub joints: Tensor<3>,
    /// `[designs, feet, FOOT_FEATURES]`, in the order of `Robot::feet`.
    pub feet: Tensor<3>,
    /// `[designs, GENERAL_FEATURES]`.
    pub general: Tensor<2>,
    /// ±1 for each real joint. Its features describe the joint with its axis times this sign, which is the same
    /// whichever way a file points the axis; multiply its angle, velocity and action by it too.
    pub joint_signs: Vec<Vec<f32>>,
    /// How many of each design's joints are real.
    pub joint_counts: Vec<usize>,
    /// How many of each design's feet are real.
    pub foot_counts: Vec<usize>,
}
