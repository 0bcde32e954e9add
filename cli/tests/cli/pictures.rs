//! `bodyshop inspect` and `bodyshop render`.

use std::fs;

use serde_json::Value;

use crate::robots::run;
use crate::tiny_run::stderr_of;

#[test]
fn inspect_describes_one_robot_as_an_object() {
    let folder = tempfile::tempdir().unwrap();
    let robot: Value = serde_json::from_slice(&run(folder.path(), "inspect quadruped --json").stdout).unwrap();
    assert!((robot["mass_kg"].as_f64().unwrap() - 15.0).abs() < 1e-3);
    assert_eq!((&robot["design_dim"], &robot["stands"]), (&358.into(), &true.into()));
    assert_eq!(["com_m", "joints", "feet"].map(|key| robot[key].as_array().unwrap().len()), [3, 12, 4]);
}

#[test]
fn presets_and_generated_robots_all_stand() {
    let folder = tempfile::tempdir().unwrap();
    let presets = bodyshop_robots::families::preset_names().join(" ");
    let output = run(folder.path(), &format!("inspect {presets} generated:any:100 --json"));
    let robots: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let fallen: Vec<_> = robots.iter().filter(|robot| robot["stands"] != true).map(|robot| &robot["robot"]).collect();
    assert!(robots.len() > 100 && fallen.is_empty(), "{fallen:?}");
}

#[test]
fn inspect_writes_a_picture_and_profiles_but_replaces_nothing_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments, status| stderr_of(&run(folder.path(), arguments), status);
    run("robots generate --family biped --count 2 --out made", 0);
    fs::write(folder.path().join("made/broken.urdf"), "<robot>").unwrap();
    assert!(run("inspect made --png sheet.png --profile", 3).contains("broken.urdf"));
    assert!(fs::read(folder.path().join("sheet.png")).unwrap().starts_with(b"\x89PNG"));

    let profile = folder.path().join("made/biped-s0-0001.profile.toml");
    let edited = fs::read_to_string(&profile).unwrap() + "# my note\n";
    fs::write(&profile, &edited).unwrap();
    assert!(run("inspect made/biped-s0-0001.urdf --profile", 2).contains("--force"));
    assert!(run("inspect biped --force --profile made/biped-s0-0001.urdf", 2).contains(".toml"));
    assert_eq!(fs::read_to_string(&profile).unwrap(), edited);
    run("inspect made/biped-s0-0001.urdf --profile --force", 0);
    assert_ne!(fs::read_to_string(&profile).unwrap(), edited);
}

#[test]
fn render_writes_the_size_asked_for_and_names_what_it_refuses() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments, status| stderr_of(&run(folder.path(), arguments), status);
    run("render hexapod --size 120x80 --azimuth -30 --out a.png", 0);
    assert_eq!(fs::read(folder.path().join("a.png")).unwrap()[16..24], [0, 0, 0, 120, 0, 0, 0, 80]);
    assert!(run("render hexapod --out a.png", 2).contains("--force"));
    assert!(run("render hexapod --out a.gif", 2).contains(".png"));
    assert!(run("render hexapod --size 0x5 --out b.png", 2).contains("800x600"));
    assert!(run("render hexapod --seconds 600 --out b.png", 2).contains("million pixels"));
    assert!(run("view .", 2).contains("bodyshop design"));
}
