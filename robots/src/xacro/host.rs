//! Answers the expander's `$(…)`: finds and stages files, and counts what expansion adds.

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tempfile::TempDir;
use xacro_rs::extensions::ExtensionHandler;

use super::{packages, stage};
use crate::{RobotError, nearby, xml};

const MAX_INCLUDES: usize = 512;
const MAX_PROPERTIES: usize = 10_000;
const MAX_YAML_BYTES: usize = 1 << 20;
/// What macros, blocks and substitutions may add. A call or a substitution counts for a little more than its text.
const MAX_ADDED_BYTES: usize = 8 << 20;
const STEP_BYTES: usize = 64;

#[derive(Clone)]
pub(super) struct Host(Rc<RefCell<State>>);

struct State {
    /// The main file, as the user gave it.
    given: String,
    main: PathBuf,
    arguments: BTreeMap<String, String>,
    left_out: BTreeSet<String>,
    folder: TempDir,
    packages: Option<HashMap<String, PathBuf>>,
    /// Each staged file's real path and text, by its number.
    files: Vec<(PathBuf, String)>,
    includes: usize,
    read_bytes: usize,
    added_bytes: usize,
    /// For each call whose blocks are being expanded, `added_bytes` at its start.
    calls: Vec<usize>,
    /// The size of the blocks of each macro that is being expanded, and of the next one.
    block_bytes: Vec<usize>,
    next_block_bytes: usize,
    absent: BTreeSet<String>,
    notes: BTreeSet<String>,
    refusal: Option<RobotError>,
}

impl Host {
    pub fn new(
        path: &Path,
        arguments: &BTreeMap<String, String>,
        left_out: &BTreeSet<String>,
    ) -> Result<Self, RobotError> {
        let given = path.display().to_string();
        Ok(Self(Rc::new(RefCell::new(State {
            folder: tempfile::tempdir().map_err(|error| no_room(&given, &error))?,
            given,
            main: path.canonicalize().unwrap_or_else(|_| path.into()),
            arguments: arguments.clone(),
            left_out: left_out.clone(),
            packages: None,
            files: Vec::new(),
            includes: 0,
            read_bytes: 0,
            added_bytes: 0,
            calls: Vec::new(),
            block_bytes: Vec::new(),
            next_block_bytes: 0,
            absent: BTreeSet::new(),
            notes: BTreeSet::new(),
            refusal: None,
        }))))
    }

    /// The path of the main file's staged copy.
    pub fn stage_main(&self, text: &str) -> Result<PathBuf, RobotError> {
        let state = &mut *self.0.borrow_mut();
        state.stage(state.main.clone(), text.into())
    }

    /// Why the host stopped the expander, if it did.
    pub fn refusal(&self) -> Option<RobotError> {
        self.0.borrow().refusal.clone()
    }

    /// The included files that were not found, quoted.
    pub fn absent(&self) -> Vec<String> {
        self.0.borrow().absent.iter().map(|name| format!("`{name}`")).collect()
    }

    pub fn notes(&self) -> Vec<String> {
        let state = self.0.borrow();
        let is_unused = |name: &&String| {
            let uses = [format!("arg {name}"), format!("arg('{name}"), format!("env {name}")];
            !state.files.iter().any(|(_, text)| uses.iter().any(|it| text.contains(it)))
        };
        let lists = [
            ("included xacro files are absent, and whatever they hold was left out", self.absent()),
            ("macros from absent files were left out", state.left_out.iter().cloned().collect()),
            (
                "the file has no use for these xacro arguments",
                state.arguments.keys().filter(is_unused).cloned().collect(),
            ),
        ];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let lists = lists.map(|(what, names)| format!("{what}: {}", names.join(", ")));
        lists.chain(state.notes.iter().cloned()).collect()
    }

    /// The file and line where some text is first written; else the main file.
    pub fn locate(&self, written: &str) -> (String, Option<usize>) {
        let state = self.0.borrow();
        let found = state.files.iter().enumerate().filter(|_| !written.is_empty()).find_map(|(number, (_, text))| {
            Some((state.name(number), Some(1 + text[..text.find(written)?].matches('\n').count())))
        });
        found.unwrap_or((state.given.clone(), None))
    }
}

impl ExtensionHandler for Host {
    fn resolve(&self, command: &str, words: &str) -> Result<Option<String>, Box<dyn std::error::Error>> {
        let state = &mut *self.0.borrow_mut();
        Ok(state.answer(command, words).inspect_err(|error| state.refusal = Some(error.clone()))?)
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}

fn no_room(file: &str, error: &std::io::Error) -> RobotError {
    RobotError::new(file, format!("xacro needs a temporary folder: {error}"), "set TMPDIR to one that can be written")
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

impl State {
    fn answer(&mut self, command: &str, words: &str) -> Result<Option<String>, RobotError> {
        let (first, rest) = first_word(words);
        Ok(Some(match command {
            "host" => self.serve(first, rest)?,
            "find" | "find-pkg-share" => {
                let packages = self.packages.get_or_insert_with(|| packages::around(&self.main));
                let named = || self.main.ancestors().find(|folder| folder.file_name() == Some(first.as_ref()));
                let folder = packages.get(first).map(PathBuf::as_path).or_else(named);
                folder.map_or_else(|| format!("package://{first}"), |folder| folder.display().to_string())
            }
            "dirname" | "cwd" => self.main.with_file_name("").display().to_string(),
            // The environment is not read, so that a file can leak nothing and is the same robot everywhere.
            "optenv" => self.arguments.get(first).map_or(rest, String::as_str).to_owned(),
            "env" => self.arguments.get(first).cloned().ok_or_else(|| {
                let problem = format!("it needs the environment variable `{first}`, and none is read");
                RobotError::new(&self.given, problem, format!("give it with --xacro-arg {first}=VALUE"))
            })?,
            _ => return Ok(None),
        }))
    }

    /// The requests that staging writes.
    fn serve(&mut self, request: &str, rest: &str) -> Result<String, RobotError> {
        let (first, name) = first_word(rest);
        let number = first.parse().unwrap_or(0);
        let mut answer = "false";
        match request {
            "include" => return self.include(number, name).map(|path| path.display().to_string()),
            "yaml" => return self.yaml(number, name).map(|path| path.display().to_string()),
            "value" => (answer, self.added_bytes) = (rest, self.added_bytes + rest.len()),
            "enter" => {
                self.block_bytes.push(std::mem::take(&mut self.next_block_bytes));
                self.added_bytes = self.added_bytes.saturating_add(number);
            }
            "leave" => drop(self.block_bytes.pop()),
            "open" => self.calls.push(self.added_bytes),
            "close" => self.next_block_bytes = number.saturating_add(self.added_bytes - self.calls.pop().unwrap_or(0)),
            _ => {
                self.added_bytes = self.added_bytes.saturating_add(self.block_bytes.iter().copied().max().unwrap_or(0))
            }
        }
        self.added_bytes = self.added_bytes.saturating_add(STEP_BYTES);
        if self.added_bytes > MAX_ADDED_BYTES {
            let problem = format!("its xacro expands to more than {} MiB", MAX_ADDED_BYTES >> 20);
            return Err(RobotError::new(&self.given, problem, "check for a macro or property that repeats itself"));
        }
        Ok(answer.to_owned())
    }

    fn name(&self, number: usize) -> String {
        if number == 0 { self.given.clone() } else { self.files[number].0.display().to_string() }
    }

    fn staged_path(&self, name: impl ToString) -> PathBuf {
        self.folder.path().join(name.to_string())
    }

    fn write(&self, name: impl ToString, text: &str) -> Result<PathBuf, RobotError> {
        let path = self.staged_path(name);
        std::fs::write(&path, text).map(|()| path).map_err(|error| no_room(&self.given, &error))
    }

    fn stage(&mut self, path: PathBuf, text: String) -> Result<PathBuf, RobotError> {
        let number = self.files.len();
        self.files.push((path, text));
        if self.files.iter().map(|(_, text)| text.matches(":property").count()).sum::<usize>() > MAX_PROPERTIES {
            let problem = format!("its xacro has more than {MAX_PROPERTIES} properties");
            return Err(RobotError::new(&self.given, problem, stage::USE_XACRO));
        }
        self.write(number, &stage::stage(&self.name(number), &self.files[number].1, number, &self.left_out)?)
    }

    /// The file that the one numbered `from` means, be it under another package's name or on its author's machine.
    fn find(&mut self, from: usize, name: &str) -> Option<PathBuf> {
        let beside = &self.files.get(from)?.0;
        if let Some(path) = Some(beside.with_file_name(name)).filter(|path| path.is_file()) {
            return path.canonicalize().ok();
        }
        let path =
            nearby::find(beside, name)?.canonicalize().ok().filter(|path| path != beside && *path != self.main)?;
        self.notes.insert(format!("`{name}` was taken to be `{}`", path.display()));
        Some(path)
    }

    fn include(&mut self, from: usize, name: &str) -> Result<PathBuf, RobotError> {
        self.includes += 1;
        if self.includes > MAX_INCLUDES || self.read_bytes > xml::MAX_BYTES {
            let problem = format!("its xacro includes more than {MAX_INCLUDES} files or {} MiB", xml::MAX_BYTES >> 20);
            return Err(RobotError::new(&self.given, problem, "check for files that include each other"));
        }
        let Some(path) = self.find(from, name) else {
            self.absent.insert(name.to_owned());
            return self.write("absent", "<robot/>");
        };
        let known = self.files.iter().position(|(other, _)| *other == path);
        let number = known.unwrap_or(self.files.len());
        if known.is_none() {
            let text = xml::read_text(&path)?;
            self.stage(path, text)?;
        }
        self.read_bytes += self.files[number].1.len();
        Ok(self.staged_path(number))
    }

    fn yaml(&mut self, from: usize, name: &str) -> Result<PathBuf, RobotError> {
        let absent = RobotError::new(&self.given, format!("it loads `{name}`, which is absent"), "put that beside it");
        let path = self.find(from, name).ok_or(absent)?;
        let text = xml::read_text(&path)?;
        if unaliased_bytes(&text) > MAX_YAML_BYTES {
            let problem = format!("the table is over the limit of {} MiB, counting aliases", MAX_YAML_BYTES >> 20);
            return Err(RobotError::new(path.display(), problem, stage::USE_XACRO));
        }
        self.write("table.yaml", text.trim_start_matches('\u{feff}'))
    }
}

/// About the size of a YAML text with its aliases written out. An anchor is taken to reach to the next one.
fn unaliased_bytes(text: &str) -> usize {
    fn name(text: &str) -> &str {
        text.split(|it: char| it.is_whitespace() || ",]}".contains(it)).next().unwrap_or_default()
    }
    let mut sizes = HashMap::new();
    text.split('&').fold(0, |total: usize, part| {
        let aliases = part.split('*').skip(1).filter_map(|alias| sizes.get(name(alias)).copied());
        let size = aliases.fold(part.len(), usize::saturating_add);
        sizes.insert(name(part), size);
        total.saturating_add(size)
    })
}
