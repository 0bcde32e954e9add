//! The design space of a legged robot, the map Φ from a design to a robot, and the searches over it.

mod appraiser;
mod constraints;
mod contest;
mod descriptions;
mod parameter;
mod phi;
mod redesign;
mod search;
mod space;
mod traits;

pub use appraiser::{Appraisal, Appraiser};
pub use bodyshop_record::{Episode, Estimate, JointLoad, Summary};
pub use constraints::{Bound, ConstraintError, Constraints, FixedJoint, Quantity, Space, name_matches};
pub use contest::{Contest, Entry, Rules, Score};
pub use descriptions::{Descriptions, FOOT_FEATURES, GENERAL_FEATURES, JOINT_FEATURES};
pub use parameter::{Parameter, Parameters};
pub use phi::{Batch, describe, realise, robots_of};
pub use redesign::effort::{EPISODE_STEPS, Effort, Episodes, Refinement};
pub use redesign::sweep::{GridValue, MOST_SWEPT, Swept, sweep};
pub use redesign::{Findings, OnProgress, Plan, Proposals, improvements, redesign};
pub use search::{
    ITERATIONS, Method, Objective, PAPER_PENALTY, Scorer, Search, SearchBackend, Slope, Trajectory, search,
};
pub use space::DesignSpace;
pub use space::coordinates::{Coordinate, Part, design_dim};
pub use space::variables::Variable;
pub use traits::{BoxError, Critic, Evaluator, Tasked, Trial};
