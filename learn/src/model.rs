//! A trained policy and critic, and their file.

use std::io::Read;
use std::path::Path;

use bodyshop_engine::{Obstacle, TaskSettings};
use bodyshop_robots::Robot;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::LearnError;
use crate::archive::{Archive, ArchiveFormat, Unreadable};
use crate::network::{CriticNet, NetworkShape, ParameterLayout, PolicyNet, Preset, Scaling};
use crate::train::DesignMix;

const FORMAT: ArchiveFormat = ArchiveFormat { name: "model", version: 2 };
/// Ten times the largest preset.
const LARGEST_FILE_BYTES: u64 = 256 << 20;
/// A speed, an obstacle, or a mass with its payload, may pass those of training by this share.
const LEEWAY: f64 = 0.05;

/// One stretch of training that a model went through.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrainingRecord {
    /// The robots that it trained on.
    pub robots: Vec<String>,
    /// The curriculum level that each of them reached.
    pub levels: Vec<f32>,
    /// The slope in degrees, and the roughness and the steps in metres, that each reached; empty on flat ground.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grounds: Vec<[f64; 3]>,
    /// The designs that it trained on.
    pub designs: DesignMix,
    /// The task that it trained on.
    #[serde(default = "TaskSettings::absolute")]
    pub task: TaskSettings,
    /// Whether the policy was frozen.
    #[serde(default)]
    pub critic_only: bool,
    /// Control steps over all environments.
    pub steps: u64,
    /// The seed.
    pub seed: u64,
    /// The adapter that it ran on.
    pub adapter: String,
}

/// Everything about a model but its parameters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelCard {
    /// The networks' widths.
    pub shape: NetworkShape,
    /// How descriptions are standardised.
    pub scaling: Scaling,
    /// The task of its last training, which everything runs it on unless told otherwise.
    #[serde(default = "TaskSettings::absolute")]
    pub task: TaskSettings,
    /// Its training, oldest first.
    pub training: Vec<TrainingRecord>,
}

impl ModelCard {
    /// The curriculum level that a robot of this name last reached; zero if the model never saw it.
    pub fn level_of(&self, robot: &str) -> f32 {
        let records = self.training.iter().flat_map(|record| record.robots.iter().zip(&record.levels));
        records.rev().find(|(name, _)| *name == robot).map_or(0.0, |(_, &level)| level)
    }

    /// The largest slope, roughness and steps that the policy trained on with a robot of this name. For a robot that a
    /// run lacked, the median of that run's robots stands in.
    pub fn ground_of(&self, robot: &str) -> [f64; 3] {
        let reached = |record: &TrainingRecord, obstacle: usize| {
            let mut sizes: Vec<f64> = record.grounds.iter().map(|sizes| sizes[obstacle]).collect();
            let place = record.robots.iter().position(|name| name == robot).unwrap_or_else(|| {
                sizes.sort_by(f64::total_cmp);
                sizes.len() / 2
            });
            sizes.get(place).copied()
        };
        let records = self.training.iter().filter(|record| !record.critic_only);
        std::array::from_fn(|obstacle| records.clone().filter_map(|it| reached(it, obstacle)).fold(0.0, f64::max))
    }

    /// What a task asks of a robot that the policy was never trained for, if anything.
    pub fn untrained(&self, task: &TaskSettings, robot: &Robot) -> Option<String> {
        let (mut speed_mps, mut payload_kg) = (0.0_f32, 0.0_f64);
        for record in self.training.iter().filter(|record| !record.critic_only) {
            // A speed or payload in absolute units says nothing about robots of other sizes.
            let met = record.robots.iter().any(|name| **name == *robot.name);
            let own = TaskSettings { speed_mps: record.task.speed_mps.filter(|_| met), ..record.task.clone() };
            speed_mps = speed_mps.max(own.fastest_command_mps(robot));
            let varied_kg = record.designs.payload_share * robot.mass_kg();
            payload_kg = payload_kg.max(varied_kg + if met { own.payload_kg } else { 0.0 });
        }
        let mut grounds = Obstacle::ALL.into_iter().zip(task.terrain.sizes()).zip(self.ground_of(&robot.name));
        if let Some(((obstacle, asked), trained)) =
            grounds.find(|((_, asked), trained)| *asked > (1.0 + LEEWAY) * trained)
        {
            let trained =
                if trained > 0.0 { format!("up to {}", obstacle.describe(trained)) } else { "without that".into() };
            return Some(format!("the ground has {}, and the model was trained {trained}", obstacle.describe(asked)));
        }
        let asked_mps = task.fastest_command_mps(robot);
        if asked_mps > (1.0 + LEEWAY as f32) * speed_mps {
            Some(format!("commands reach {asked_mps:.2} m/s, and the model was trained up to {speed_mps:.2} m/s"))
        } else {
            let asked_kg = task.payload_kg;
            (asked_kg > payload_kg + LEEWAY * robot.mass_kg())
                .then(|| format!("the payload is {asked_kg} kg, and the model was trained up to {payload_kg:.1} kg"))
        }
    }
}

/// A policy and its critic.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// What it is.
    pub card: ModelCard,
    /// The policy's flat parameters.
    pub policy: Vec<f32>,
    /// The critic's flat parameters.
    pub critic: Vec<f32>,
}

pub(crate) fn layouts(shape: &NetworkShape) -> [ParameterLayout; 2] {
    [PolicyNet::new(shape).layout, CriticNet::new(shape).layout]
}

impl Model {
    /// Random networks.
    pub fn untrained(preset: Preset, scaling: Scaling, rng: &mut impl rand::Rng) -> Self {
        let shape = preset.shape();
        let [policy, critic] = layouts(&shape).map(|layout| layout.initial(rng));
        Self { card: ModelCard { shape, scaling, task: TaskSettings::default(), training: Vec::new() }, policy, critic }
    }

    /// The model inside this library.
    pub fn shipped() -> Result<Self, LearnError> {
        Self::decode(include_bytes!("../model/shipped.safetensors"))
            .map_err(|problem| LearnError::BadInput(format!("the built-in model cannot be read: {problem}")))
    }

    /// Whether this is the shipped model, at its own size or widened.
    pub(crate) fn is_shipped(&self) -> bool {
        Self::shipped()
            .and_then(|shipped| shipped.resized(self.card.shape.preset))
            .is_ok_and(|shipped| shipped == *self)
    }

    /// Reads a model file, or the model of a training run's folder.
    pub fn load(path: &Path) -> Result<Self, LearnError> {
        let file = if path.is_dir() { path.join(crate::train::MODEL_FILE) } else { path.to_owned() };
        let refuse = |problem: &dyn std::fmt::Display| {
            LearnError::BadInput(format!(
                "{}: {problem}; give a model.safetensors that `bodyshop train` wrote",
                file.display()
            ))
        };
        let mut bytes = Vec::new();
        let read = std::fs::File::open(&file).and_then(|file| file.take(LARGEST_FILE_BYTES).read_to_end(&mut bytes));
        read.map_err(|problem| refuse(&problem))?;
        Self::decode(&bytes).map_err(|problem| match problem {
            Unreadable::Newer { .. } => LearnError::BadInput(format!("{}: {problem}", file.display())),
            _ => refuse(&problem),
        })
    }

    /// Writes the model, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<(), LearnError> {
        bodyshop_robots::files::write_atomically(path, &self.encode()).map_err(LearnError::file(path))
    }

    /// A SHA-256 of the parameters, in hexadecimal.
    pub fn digest(&self) -> String {
        let [policy, critic] = [&self.policy, &self.critic].map(|flat| bytemuck::cast_slice::<f32, u8>(flat));
        hex::encode(Sha256::new().chain_update(policy).chain_update(critic).finalize())
    }

    /// The bytes of the model's file.
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut archive = Archive::default();
        for (layout, mut flat) in layouts(&self.card.shape).iter().zip([&self.policy[..], &self.critic[..]]) {
            for (name, shape) in layout.matrices() {
                let (own, later) = flat.split_at(shape[0] * shape[1]);
                archive.put_floats(name, &shape, own);
                flat = later;
            }
        }
        archive.encode(FORMAT, &self.card)
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        let (archive, card): (Archive, ModelCard) = Archive::decode(FORMAT, bytes)?;
        let shape = card.shape.sized(card.shape.preset);
        if card.shape != shape || !card.scaling.is_whole() || card.task.check().is_err() {
            return Err(Unreadable::Damaged(
                "its network shape, feature scaling or task is not one that bodyshop writes".into(),
            ));
        }
        let [policy, critic] = layouts(&card.shape).map(|layout| {
            let matrices = layout.matrices().map(|(name, shape)| archive.floats(name, shape[0] * shape[1]));
            matrices.collect::<Result<Vec<_>, _>>().map(|matrices| matrices.concat())
        });
        Ok(Self { card, policy: policy?, critic: critic? })
    }
}
