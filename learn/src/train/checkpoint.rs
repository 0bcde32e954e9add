//! A run's whole state as one file, from which it continues bit for bit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::adam::Adam;
use super::{Job, Progress, Settings, Trainer};
use crate::archive::{Archive, ArchiveFormat, Unreadable};
use crate::backend::{download, upload};
use crate::network::{CriticNet, PolicyNet};
use crate::{LearnError, Model};

const FORMAT: ArchiveFormat = ArchiveFormat { name: "checkpoint", version: 2 };
const MOMENTS: [[&str; 2]; 2] = [["policy.mean", "policy.square"], ["critic.mean", "critic.square"]];

/// What must be the same for a run to continue.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Identity {
    /// Every setting but the number of steps.
    settings: Value,
    /// Each robot's name and a checksum of its parameters, in order.
    robots: Vec<(String, Option<u32>)>,
    /// The digest of the model that the run started from, or `shipped`: a later bodyshop may ship another.
    from: Option<String>,
}

impl Identity {
    fn settings_of(settings: &Settings) -> Value {
        let mut settings = serde_json::to_value(settings).expect("settings are plain data");
        settings["steps"] = Value::Null;
        settings
    }

    fn of(job: &Job) -> Self {
        let checksum = |robot| crc32c::crc32c(&serde_json::to_vec(robot).expect("a robot is plain data"));
        let robots = job.robots.iter().map(|robot| (robot.name.to_string(), Some(checksum(robot)))).collect();
        let name = |model: &Model| if model.is_shipped() { "shipped".to_owned() } else { model.digest() };
        Self { settings: Self::settings_of(job.settings), robots, from: job.from.map(name) }
    }

    /// One line for each way in which `now` differs.
    fn differences(&self, now: &Self) -> Vec<String> {
        fn leaves(value: &Value, path: &str, found: &mut BTreeMap<String, String>) {
            match value {
                Value::Object(table) => {
                    table.iter().for_each(|(key, value)| leaves(value, &format!("{path}.{key}"), found))
                }
                other => drop(found.insert(path[1..].to_owned(), other.to_string())),
            }
        }
        let [mut before, mut after] = [BTreeMap::new(), BTreeMap::new()];
        leaves(&self.settings, "", &mut before);
        leaves(&now.settings, "", &mut after);
        let keys: std::collections::BTreeSet<&String> = before.keys().chain(after.keys()).collect();
        let shown =
            |values: &BTreeMap<String, String>, key: &String| values.get(key).cloned().unwrap_or("unset".into());
        let changed = keys.into_iter().filter(|&key| before.get(key) != after.get(key));
        let mut lines: Vec<String> =
            changed.map(|key| format!("{key}: was {}, now {}", shown(&before, key), shown(&after, key))).collect();
        let names =
            |identity: &Self| identity.robots.iter().map(|robot| robot.0.as_str()).collect::<Vec<_>>().join(", ");
        if names(self) == names(now) {
            let edited =
                self.robots.iter().zip(&now.robots).filter(|(before, after)| before.1.is_some() && before != after);
            lines.extend(edited.map(|(robot, _)| format!("robot {}: its file or profile has changed", robot.0)));
        } else {
            lines.push(format!("robots: were {}; now {}", names(self), names(now)));
        }
        if self.from != now.from {
            lines.push("the model to start from (--from) is not the same".into());
        }
        lines
    }
}

#[derive(Serialize, Deserialize)]
struct CheckpointHeader {
    identity: Identity,
    progress: Progress,
    ranks: usize,
}

impl CheckpointHeader {
    /// Version 1 knew only absolute units, and laid robots and their episodes out differently. Its run goes on from
    /// the same weights, optimisers and curriculum, with new episodes.
    fn migrate(&mut self) -> serde_json::Result<()> {
        let stored = &mut self.identity.settings;
        (stored["steps"], stored["task"]["units"]) = (1.into(), "absolute".into());
        *stored = Identity::settings_of(&serde_json::from_value(stored.take())?);
        self.identity.robots.iter_mut().for_each(|(_, checksum)| *checksum = None);
        self.ranks = 0;
        Ok(())
    }
}

/// A checkpoint that has been read and found whole.
pub struct Checkpoint {
    archive: Archive,
    header: CheckpointHeader,
    model: Model,
}

impl Checkpoint {
    pub fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        let (archive, mut header): (Archive, CheckpointHeader) = Archive::decode(FORMAT, bytes)?;
        if header.identity.settings["task"]["units"].is_null() {
            header.migrate().map_err(|problem| Unreadable::Damaged(problem.to_string()))?;
        }
        Ok(Self { model: Model::decode(archive.bytes("model")?)?, archive, header })
    }

    /// The settings that it was trained with, for a run of this many steps.
    pub fn settings(&self, steps: u64) -> serde_json::Result<Settings> {
        let mut settings = self.header.identity.settings.clone();
        settings["steps"] = steps.into();
        serde_json::from_value(settings)
    }

    /// How a job differs from the one that wrote this.
    pub fn differences(&self, job: &Job) -> Vec<String> {
        self.header.identity.differences(&Identity::of(job))
    }
}

/// The names of a rank's arrays, in the order of `Trainer::rank_arrays`.
const RANK_ARRAYS: [&str; 7] = ["environments", "observations", "queued", "joints", "feet", "general", "signs"];

impl Trainer<'_> {
    fn rank_arrays(&mut self) -> Result<[Vec<u8>; 7], LearnError> {
        let bytes = |tensor| download::<2>(tensor).map(|values| bytemuck::cast_slice(&values).to_vec());
        let [joints, feet, general] = self.pool.bodies.matrices().map(bytes);
        Ok([
            self.environments.snapshot()?,
            bytes(self.observations.clone())?,
            bytemuck::cast_slice(&self.pool.queued).to_vec(),
            joints?,
            feet?,
            general?,
            bytemuck::cast_slice(&self.pool.bodies.signs.concat()).to_vec(),
        ])
    }

    /// The checkpoint's bytes around those of its model, whole on rank 0 only. Every rank must call this.
    pub(super) fn checkpoint(&mut self, model: Vec<u8>) -> Result<Vec<u8>, LearnError> {
        let (mut archive, collective) = (Archive::default(), self.job.collective);
        archive.put_bytes("model", model);
        for (optimiser, names) in self.optimisers.iter().zip(MOMENTS) {
            for (moment, name) in optimiser.moments.iter().zip(names) {
                archive.put_floats(name, &moment.dims(), &download(moment.clone())?);
            }
        }
        for (name, bytes) in RANK_ARRAYS.iter().zip(self.rank_arrays()?) {
            for (rank, bytes) in collective.gather(&bytes).into_iter().enumerate() {
                archive.put_bytes(&format!("rank{rank}.{name}"), bytes);
            }
        }
        let header = CheckpointHeader {
            identity: Identity::of(&self.job),
            progress: self.progress.clone(),
            ranks: collective.size(),
        };
        Ok(archive.encode(FORMAT, &header))
    }

    /// Continues from a checkpoint of the same job. A rank that it does not hold starts new episodes.
    pub(super) fn restore(&mut self, checkpoint: Checkpoint) -> Result<(), LearnError> {
        let Checkpoint { archive, header, mut model } = checkpoint;
        let damaged = |problem: Unreadable| LearnError::BadInput(format!("the checkpoint cannot be used: {problem}"));
        let (device, rank) = (self.job.compute.device(), self.job.collective.rank());
        for ((optimiser, parameters), names) in
            self.optimisers.iter_mut().zip([&model.policy, &model.critic]).zip(MOMENTS)
        {
            *optimiser = Adam::new(parameters, device);
            for (moment, name) in optimiser.moments.iter_mut().zip(names) {
                *moment = upload(archive.floats(name, parameters.len()).map_err(damaged)?, [parameters.len()], device);
            }
        }
        // The last record is this run's own, which `model` writes again.
        model.card.training.pop();
        self.nets = (PolicyNet::new(&model.card.shape), CriticNet::new(&model.card.shape));
        (self.card, self.progress) = (model.card, header.progress);
        if rank < header.ranks {
            let arrays = RANK_ARRAYS.map(|name| archive.bytes(&format!("rank{rank}.{name}")).map_err(damaged));
            let [environments, observations, queued, joints, feet, general, signs] = arrays;
            let floats = bytemuck::pod_collect_to_vec::<u8, f32>;
            self.environments.restore(environments?)?;
            self.observations = upload(floats(observations?), self.observations.dims(), device);
            self.pool.queued = bytemuck::pod_collect_to_vec(queued?);
            self.pool.bodies.restore([joints?, feet?, general?].map(floats), &floats(signs?), device);
        }
        Ok(())
    }
}
