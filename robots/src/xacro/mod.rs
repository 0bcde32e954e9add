//! Expands xacro with `xacro-rs`, without ROS and within limits.
//!
//! That crate reads what it is told to and expands without bound. So it only sees [`stage`]d copies of the files, in
//! which every include, macro call and substitution first asks the [`host`], which finds files and keeps the count.

mod host;
mod packages;
mod signs;
mod stage;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use roxmltree::Node;
use xacro_rs::{XacroError, XacroProcessor};

use crate::RobotError;
use crate::xml::{self, Xml};
use host::Host;
pub(crate) use packages::package_of;

/// Of elements and macro calls within one another.
const MAX_DEPTH: usize = 200;
/// The expander recurses through macros, and through properties that refer to others.
const STACK_BYTES: usize = 512 << 20;

/// Whether a URDF has to be expanded.
pub(crate) fn is_used(robot: Node) -> bool {
    robot.descendants().any(|node| node.tag_name().name().starts_with("xacro_"))
        || robot.descendants().flat_map(|node| node.attributes()).any(|it| it.value().contains("${"))
}

/// Those of some xacro files that are robots: no other includes them, and they build more than they define.
pub(crate) fn main_files(paths: &[PathBuf]) -> Vec<&PathBuf> {
    let (mut builders, mut included) = (Vec::new(), Vec::new());
    for path in paths.iter().filter(|path| path.is_file()) {
        let xml = xml::read_text(path).and_then(|text| Xml::guard("", &text));
        let Ok(Ok(document)) = xml.as_ref().map(Xml::parse) else {
            // Its refusal says what is wrong with it.
            builders.push(path);
            continue;
        };
        let includes = document.descendants().filter(|node| node.has_tag_name("xacro_include"));
        let names = includes.filter_map(|node| node.attribute("filename")?.rsplit([')', '}']).next());
        included.extend(names.map(|name| (path, PathBuf::from(name.trim_start_matches(['.', '/'])))));
        let builds = |node: Node| match node.tag_name().name().strip_prefix("xacro_") {
            Some(directive) => !["macro", "property", "arg", "include"].contains(&directive),
            None => node.has_tag_name("joint") || node.has_tag_name("link"),
        };
        let root = document.root_element();
        builders.extend((root.has_tag_name("robot") && root.children().any(builds)).then_some(path));
        // A file that only includes its parts is a robot too, if it has a name.
        let gathers = root.has_attribute("name") && root.children().all(|it| !it.has_tag_name("xacro_macro"));
        builders.extend((gathers && root.children().any(|it| it.has_tag_name("xacro_include"))).then_some(path));
    }
    builders.dedup();
    let is_part = |path: &PathBuf| {
        included.iter().any(|(by, tail)| *by != path && tail.file_name().is_some() && path.ends_with(tail))
    };
    builders.into_iter().filter(|path| !is_part(path)).collect()
}

/// The URDF that the file at `path` stands for, with notes on what was left out.
pub(crate) fn expand(
    path: &Path,
    text: &str,
    arguments: &BTreeMap<String, String>,
) -> Result<(String, Vec<String>), RobotError> {
    let failed = || RobotError::new(path.display(), "its xacro could not be expanded", stage::USE_XACRO);
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        worker.spawn_scoped(scope, || run(path, text, arguments)).map_err(|_| failed())?.join().map_err(|_| failed())?
    })
}

fn run(path: &Path, text: &str, arguments: &BTreeMap<String, String>) -> Result<(String, Vec<String>), RobotError> {
    let mut left_out = BTreeSet::new();
    loop {
        let host = Host::new(path, arguments, &left_out)?;
        let staged = host.stage_main(text)?;
        let builder = XacroProcessor::builder().with_args(arguments.clone().into_iter().collect());
        let builder = builder.with_compat_all().with_ros_yaml_units().with_max_depth(MAX_DEPTH).clear_extensions();
        let error = match builder.with_extension(Box::new(host.clone())).build().run(staged) {
            Ok(urdf) => return Ok((stage::restore(&urdf), host.notes())),
            Err(error) => host.refusal().map_or(Ok(cause(error)), Err)?,
        };
        // A sensor's package is often absent, and its macros with it.
        match unknown_macro(&error).filter(|_| !host.absent().is_empty() && left_out.len() < 8) {
            Some(name) if left_out.insert(name.to_owned()) => {}
            _ => return Err(explain(&error, &host)),
        }
    }
}

fn cause(error: XacroError) -> XacroError {
    match error {
        XacroError::WithContext { source, .. } => cause(*source),
        error => error,
    }
}

fn unknown_macro(error: &XacroError) -> Option<&str> {
    let XacroError::UnimplementedFeature(message) = error else { return None };
    Some(message.strip_prefix("<xacro:")?.split_once('>')?.0)
}

fn explain(error: &XacroError, host: &Host) -> RobotError {
    let check = format!("correct it, or {}", stage::USE_XACRO);
    let (written, problem, remedy) = match (error, unknown_macro(error)) {
        (_, Some(name)) => (format!("<xacro:{name}"), format!("<xacro:{name}> is no macro that is defined"), check),
        (XacroError::UndefinedArgument { name }, _) => {
            let problem = format!("the xacro argument `{name}` has no default");
            (format!("arg {name}"), problem, format!("give it with --xacro-arg {name}=VALUE"))
        }
        (XacroError::UndefinedProperty(name), _) => {
            (name.clone(), format!("the property `{name}` is not defined"), check)
        }
        (XacroError::MacroRecursionLimit { .. }, _) => {
            let problem = format!("xacro macros and elements nest more than {MAX_DEPTH} deep");
            (String::new(), problem, "check for a macro that calls itself without end".into())
        }
        _ => {
            let message = stage::restore(error.to_string().lines().next().unwrap_or_default());
            let written = message.split('\'').nth(1).unwrap_or_default().to_owned();
            (written, format!("xacro cannot be expanded: {message:.300}"), check)
        }
    };
    let (file, line) = host.locate(&written);
    let absent = host.absent();
    let remedy = if absent.is_empty() {
        remedy
    } else {
        format!("it includes {}, which must be put beside it", absent.join(", "))
    };
    RobotError::new(file, format!("{}{problem}", line.map(|line| format!("line {line}: ")).unwrap_or_default()), remedy)
}
