//! Reads the folder of a finished design run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bodyshop_record::{ReadError, RobotResult, Run, Study, read_json};
use bodyshop_robots::export::file_stem;
use bodyshop_robots::{Imported, Robot, load, resolve};
use itertools::Itertools;

/// What `bodyshop design` left behind.
pub struct Folder {
    /// Where it is.
    pub path: PathBuf,
    /// How the run was made.
    pub run: Run,
    /// The verdict on each robot.
    pub results: Vec<RobotResult>,
    /// The shortest name that tells each robot from the others, by its name as given.
    names: HashMap<String, String>,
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
        Ok(Self { path: path.into(), run, names: short_names(&results), results })
    }

    /// A robot's file name, with as many of its folders as tell it from the others.
    pub fn name(&self, result: &RobotResult) -> &str {
        &self.names[&result.robot]
    }

    /// What a link to a robot ends in. It stays the same when other robots join the run.
    pub fn anchor(&self, result: &RobotResult) -> String {
        let folder = result.study.as_ref().and_then(|study| Path::new(study).parent()?.file_name()?.to_str());
        file_stem(folder.unwrap_or(&result.robot))
    }

    /// One of the run's files, unless the run's list or a link leads out of its folder.
    pub(crate) fn read(&self, name: &Path) -> Option<Vec<u8>> {
        let path = self.path.join(name).canonicalize().ok()?;
        path.starts_with(self.path.canonicalize().ok()?).then(|| std::fs::read(path).ok())?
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

fn short_names(results: &[RobotResult]) -> HashMap<String, String> {
    /// The ends of a path, shortest first.
    fn ends(given: &str) -> impl Iterator<Item = &str> {
        given.rmatch_indices(['/', '\\']).map(|(at, _)| &given[at + 1..]).filter(|end| !end.is_empty()).chain([given])
    }
    let given = || results.iter().map(|result| result.robot.as_str()).unique();
    let counts = given().flat_map(ends).counts();
    given().map(|it| (it.to_owned(), ends(it).find(|end| counts[end] == 1).unwrap_or(it).to_owned())).collect()
}
