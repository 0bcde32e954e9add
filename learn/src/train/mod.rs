//! Trains one policy and critic on many robots at once with PPO.

mod adam;
mod advantages;
mod checkpoint;
mod folder;
mod ground_curriculum;
mod journal;
mod metrics;
mod pool;
mod ppo;
mod progress;
mod random_designs;
mod rollout;
mod settings;
mod sizes;
mod surrogate;
mod tensorboard;
mod trainer;

pub use advantages::{advantages, cost_advantages};
pub use folder::{Ending, MODEL_FILE, RunFolder};
pub use ground_curriculum::GroundProgress;
pub use journal::METRICS_FILE;
pub use metrics::{Metrics, Scores};
pub use pool::DesignSource;
pub use progress::Progress;
pub use random_designs::RandomDesigns;
pub use settings::{CurriculumSettings, DesignMix, Ppo, Settings, overlaid};
pub use sizes::RunSizes;
pub(crate) use surrogate::draw;
pub use trainer::{Job, Trainer, with_distinct_names};
