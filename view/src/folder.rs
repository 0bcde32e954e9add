//! Reads the folder of a finished design run.

use std::path::{Path, PathBuf};

use bodyshop_record::{ReadError, RobotResult, Run, Study, read_json};
use bodyshop_robots::{Imported, Robot, load, resolve};

/// What `bodyshop design` left behind.
pub struct Folder {
    /// Where it is.
    pub path: PathBuf,
    /// How the run was made.
    pub run: Run,
    /// The verdict on each robot.
    pub results: Vec<RobotResult>,
    /// The length of the folder that starts every robot's name.
    shared_bytes: usize,
}

/// One robot of a run.
pub struct StudiedRobot {
    /// What the run found.
    pub study: Study,
    /// The file that its looks come from.
    pub imported: Imported,
}

impl Folder {
    /// Reads the run's settings and results.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let failed = |problem: String| ReadError { path: path.into(), problem };
        if !path.join(RobotResult::FILE).is_file() {
            let remedy = "give the --out folder of a finished `bodyshop design`";
            return Err(failed(format!("there is no {} here; {remedy}", RobotResult::FILE)));
        }
        let run = Run::read(path)?;
        let results: Vec<RobotResult> = read_json(&path.join(RobotResult::FILE))?;
        let shared_bytes = shared_folder_bytes(&results);
        Ok(Self { path: path.into(), run, results, shared_bytes })
    }

    /// A robot's name or path as given, without the folder that all of the run's robots share.
    pub fn name<'a>(&self, result: &'a RobotResult) -> &'a str {
        &result.robot[self.shared_bytes..]
    }

    /// Reads one robot's study and file. If the original has moved or changed, the exported file stands in for it.
    pub fn studied(&self, result: &RobotResult) -> Result<StudiedRobot, ReadError> {
        let failed =
            |problem: &str| ReadError { path: self.path.clone(), problem: format!("{}: {problem}", result.robot) };
        let study: Study =
            read_json(&self.path.join(result.study.as_ref().ok_or_else(|| failed("it was not studied"))?))?;
        let fits = |imported: &Imported| same_structure(&imported.robot, &study.original);
        let original = resolve(std::slice::from_ref(&result.source)).pop().and_then(|(_, imported)| imported.ok());
        let imported = (original.filter(fits))
            .or_else(|| load(&self.path.join(result.file.as_ref()?)).ok().filter(fits))
            .ok_or_else(|| failed("neither its own file nor the exported one matches the run; put either back"))?;
        Ok(StudiedRobot { study, imported })
    }
}

fn same_structure(first: &Robot, second: &Robot) -> bool {
    first.bodies.iter().map(|body| body.parent).eq(second.bodies.iter().map(|body| body.parent))
        && first.feet.iter().map(|foot| foot.body).eq(second.feet.iter().map(|foot| foot.body))
}

fn shared_folder_bytes(results: &[RobotResult]) -> usize {
    let Some(RobotResult { robot: first, .. }) = results.first() else { return 0 };
    let is_shared = |&end: &usize| results.iter().all(|it| it.robot.len() > end && it.robot.starts_with(&first[..end]));
    first.rmatch_indices(['/', '\\']).map(|(at, _)| at + 1).find(is_shared).unwrap_or(0)
}
