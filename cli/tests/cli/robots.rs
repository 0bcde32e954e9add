//! `bodyshop robots` and `bodyshop export`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use crate::tiny_run::{BODYSHOP, stderr_of};

/// Runs in `folder`, with a cache that starts empty. On Linux the home stays, as `setup.sh` may have put a driver there.
pub fn run(folder: &Path, arguments: &str) -> Output {
    let mut command = Command::new(BODYSHOP);
    let cache_variable = if cfg!(target_os = "linux") { "XDG_CACHE_HOME" } else { "HOME" };
    command.current_dir(folder).env(cache_variable, folder.join("cache"));
    command.args(arguments.split(' ')).output().unwrap()
}

#[test]
fn generated_robots_export_and_a_bad_one_fails_alone() {
    let folder = tempfile::tempdir().unwrap();
    let count = |name: &str| fs::read_dir(folder.path().join(name)).unwrap().count();
    stderr_of(&run(folder.path(), "robots generate --count 5 --seed 3 --out made"), 0);
    assert_eq!(count("made"), 5);
    fs::write(folder.path().join("made/broken.urdf"), "<robot>").unwrap();
    assert!(stderr_of(&run(folder.path(), "export made --out both"), 3).contains("broken.urdf"));
    assert_eq!(count("both"), 20);
    stderr_of(&run(folder.path(), "export both/biped-s3-0002.scene.xml --format urdf --out back"), 0);
    assert_eq!(count("back"), 2);
    assert!(stderr_of(&run(folder.path(), "export back --out both"), 2).contains("already exists"));
}

#[cfg(unix)]
#[test]
fn a_real_robot_must_be_fetched_first() {
    let folder = tempfile::tempdir().unwrap();
    let listed: Vec<serde_json::Value> =
        serde_json::from_slice(&run(folder.path(), "robots list --json").stdout).unwrap();
    assert_eq!(listed.iter().filter(|robot| robot["status"] == "not fetched").count(), 50);
    assert!(stderr_of(&run(folder.path(), "export kraby --out out"), 2).contains("bodyshop robots fetch kraby"));
    assert!(stderr_of(&run(folder.path(), "robots fetch kraby --from ."), 2).contains("no exact copy"));
    assert!(stderr_of(&run(folder.path(), "robots fetch go2 --from ."), 2).contains("`unitree_go2`"));
}

#[cfg(unix)]
#[test]
#[ignore = "needs ../shared"]
fn a_fetched_group_works_as_a_robot() {
    let folder = tempfile::tempdir().unwrap();
    let makers = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/robots");
    std::os::unix::fs::symlink(makers, folder.path().join("makers")).unwrap();
    stderr_of(&run(folder.path(), "robots fetch hexapods --from makers"), 0);
    stderr_of(&run(folder.path(), "export hexapods --format urdf --out out"), 0);
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), 8);
}

#[test]
fn inspect_takes_locks_and_xacro_arguments_and_shows_small_gains() {
    let folder = tempfile::tempdir().unwrap();
    let urdf = bodyshop_robots::families::preset("quadruped-small").unwrap();
    let tail = r#"<xacro:arg name="effort" default="9"/><link name="wheel"/><joint name="rear_wheel" type="continuous">
<parent link="trunk"/><child link="wheel"/></joint></robot>"#;
    let (before, after) = urdf.split_once(r#"effort=""#).unwrap();
    let text = format!(r#"{before}effort="$(arg effort)" was="{after}"#).replace("</robot>", tail);
    fs::write(folder.path().join("r.urdf.xacro"), text).unwrap();
    let refusal = stderr_of(&run(folder.path(), "inspect r.urdf.xacro --xacro-arg effort=1"), 2);
    assert!(refusal.contains("--lock 'rear_wheel'"), "{refusal}");
    let output = run(folder.path(), "inspect r.urdf.xacro --xacro-arg effort:=0.0123 --lock *wheel");
    stderr_of(&output, 0);
    let shown = String::from_utf8(output.stdout).unwrap();
    // The gain is the torque limit over 0.2 rad.
    assert!(shown.contains(" 0.0123 ") && shown.contains(" 0.0615 "), "{shown}");
}
