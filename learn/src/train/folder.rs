//! A run's folder: its lock, its checkpoints and its metrics. Only rank 0 writes there.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bodyshop_robots::files::{Staged, remove_leftovers, write_atomically};

use super::checkpoint::Checkpoint;
use super::journal::{Journal, METRICS_FILE};
use super::{Job, Metrics, Progress, RandomDesigns, Settings, Trainer};
use crate::archive::Unreadable;
use crate::{LearnError, Model};

/// The model's name in a run's folder.
pub const MODEL_FILE: &str = "model.safetensors";
const SETTINGS_FILE: &str = "settings.toml";
const LOCK_FILE: &str = "run.lock";
/// The newest checkpoint, and the one before.
const CHECKPOINT_FILES: [&str; 2] = ["checkpoint.safetensors", "checkpoint.previous.safetensors"];

/// How a call of [`RunFolder::train`] ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// All steps were taken.
    Finished,
    /// It was asked to stop, and saved a checkpoint.
    Stopped,
}

/// A run that is stored in a folder, and continues from it.
pub struct RunFolder<'a> {
    trainer: Trainer<'a>,
    designs: RandomDesigns,
    folder: PathBuf,
    /// On rank 0, the metrics and the lock.
    files: Option<(Journal, File)>,
    /// Whether the newest checkpoint file is whole, and so may replace the one before.
    newest_is_whole: bool,
    /// What happened on opening that the user should hear.
    pub notes: Vec<String>,
}

fn refuse(folder: &Path, problem: impl std::fmt::Display) -> LearnError {
    LearnError::BadInput(format!("{}: {problem}", folder.display()))
}

fn lock(folder: &Path) -> Result<File, LearnError> {
    let (path, made) = (folder.join(LOCK_FILE), std::fs::create_dir_all(folder));
    made.map_err(|problem| refuse(folder, format!("{problem}; give a folder that can be written")))?;
    // Copies often leave the empty lock file behind, and a checkpoint shows as well that the folder is a run's.
    let ours = path.exists() || CHECKPOINT_FILES.iter().any(|name| folder.join(name).exists());
    if let Some(name) =
        [MODEL_FILE, METRICS_FILE, SETTINGS_FILE].iter().find(|name| !ours && folder.join(name).exists())
    {
        return Err(refuse(folder, format!("it holds a {name} that no run there wrote; give another folder")));
    }
    // Windows cannot lock a file that is open only for appending.
    let file =
        OpenOptions::new().create(true).write(true).truncate(false).open(&path).map_err(LearnError::file(&path))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(refuse(folder, "another job is training there; wait for it, or give another folder"))
        }
        Err(TryLockError::Error(problem)) => Err(LearnError::file(&path)(problem)),
    }
}

/// The newest whole checkpoint and its place in [`CHECKPOINT_FILES`].
fn newest_checkpoint(folder: &Path, notes: &mut Vec<String>) -> Result<Option<(usize, Checkpoint)>, LearnError> {
    for (place, name) in CHECKPOINT_FILES.iter().enumerate() {
        let path = folder.join(name);
        let bytes = match std::fs::read(&path) {
            Err(problem) if problem.kind() == ErrorKind::NotFound => continue,
            read => read.map_err(LearnError::file(&path))?,
        };
        match Checkpoint::decode(&bytes) {
            Ok(checkpoint) => return Ok(Some((place, checkpoint))),
            Err(problem @ Unreadable::Newer { .. }) => return Err(refuse(&path, problem)),
            Err(problem) => notes.push(format!("{} was passed over: {problem}", path.display())),
        }
    }
    if notes.is_empty() && !folder.join(MODEL_FILE).exists() {
        return Ok(None);
    }
    let remedy = format!("to go on from its {MODEL_FILE}, give that as --from with another folder");
    Err(refuse(
        folder,
        [notes.as_slice(), &["it holds a run but no whole checkpoint".into(), remedy]].concat().join("; "),
    ))
}

impl<'a> RunFolder<'a> {
    /// The settings of the run in a folder, with the steps of `defaults`; `defaults` themselves if there is none.
    ///
    /// Defaults change with the version and the adapter, and a run resumes only with those that it began with.
    pub fn settings_or(folder: &Path, defaults: Settings) -> Settings {
        // `open` says what is wrong with a checkpoint that cannot be read.
        let found = newest_checkpoint(folder, &mut Vec::new()).ok().flatten();
        found.and_then(|(_, checkpoint)| checkpoint.settings(defaults.steps).ok()).unwrap_or(defaults)
    }

    /// Starts a run in a folder, or takes up the one that is there.
    pub fn open(job: Job<'a>, folder: &Path) -> Result<Self, LearnError> {
        job.settings.check()?;
        let lock = (job.collective.rank() == 0).then(|| lock(folder)).transpose()?;
        let mut notes = Vec::new();
        let found = newest_checkpoint(folder, &mut notes)?;
        let differences = found.as_ref().map(|(_, checkpoint)| checkpoint.differences(&job)).unwrap_or_default();
        if !differences.is_empty() {
            let remedy = "repeat the first command (--steps may grow), or give another folder";
            return Err(refuse(folder, format!("it holds a different run:\n  {}\n{remedy}", differences.join("\n  "))));
        }
        let mut designs = RandomDesigns::new(job.robots, &job.settings.designs)?;
        let mut trainer = Trainer::new(job, &mut designs)?;
        let newest_is_whole = matches!(found, Some((0, _)));
        if let Some((_, checkpoint)) = found {
            trainer.restore(checkpoint)?;
            notes.push(format!("resuming after {} steps", trainer.progress.steps));
        }
        let open = |lock| {
            let settings = toml::to_string(job.settings).expect("settings are plain data");
            remove_leftovers(folder).map_err(LearnError::file(folder))?;
            write(&folder.join(SETTINGS_FILE), settings.as_bytes())?;
            Journal::resume(folder, &trainer.progress).map(|journal| (journal, lock))
        };
        let files = lock.map(open).transpose()?;
        Ok(Self { trainer, designs, folder: folder.to_owned(), files, newest_is_whole, notes })
    }

    /// How far the run has come.
    pub fn progress(&self) -> &Progress {
        self.trainer.progress()
    }

    /// The networks as they stand.
    pub fn model(&self) -> Result<Model, LearnError> {
        self.trainer.model()
    }

    /// Trains until the steps are taken or `stop` says so, saving every `save_every` and at the end.
    pub fn train(
        &mut self,
        save_every: Duration,
        stop: &dyn Fn() -> bool,
        report: &mut dyn FnMut(&Metrics),
    ) -> Result<Ending, LearnError> {
        let (Job { collective, settings, .. }, mut saved) = (self.trainer.job, Instant::now());
        let ending = loop {
            if self.progress().steps >= settings.steps {
                break Ending::Finished;
            } else if collective.any(stop()) {
                break Ending::Stopped;
            } else if collective.any(saved.elapsed() >= save_every) {
                self.save()?;
                saved = Instant::now();
            }
            let metrics = self.trainer.iterate(&mut self.designs)?;
            if let Some((journal, _)) = &mut self.files {
                journal.append(&metrics)?;
            }
            report(&metrics);
        };
        self.save()?;
        Ok(ending)
    }

    fn save(&mut self) -> Result<(), LearnError> {
        let model = self.trainer.model()?.encode();
        let checkpoint = self.trainer.checkpoint(model.clone())?;
        let Some((journal, _)) = &self.files else { return Ok(()) };
        journal.sync()?;
        let [newest, previous] = CHECKPOINT_FILES.map(|name| self.folder.join(name));
        let replace = |staged: Staged| {
            if self.newest_is_whole {
                std::fs::rename(&newest, &previous)?;
            }
            staged.replace()
        };
        Staged::new(&newest, &checkpoint).and_then(replace).map_err(LearnError::file(&newest))?;
        self.newest_is_whole = true;
        write(&self.folder.join(MODEL_FILE), &model)
    }
}

fn write(path: &Path, contents: &[u8]) -> Result<(), LearnError> {
    write_atomically(path, contents).map_err(LearnError::file(path))
}
