//! `bodyshop design` and `compare`, with the shipped model.

use std::path::Path;
use std::process::{Command, Output};

use bodyshop_robots::families::{self, Family};
use serde_json::Value;

use crate::tiny_run::{BODYSHOP, stderr_of};

pub fn bodyshop(folder: &Path, arguments: &str) -> Output {
    Command::new(BODYSHOP).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

pub fn json(output: &Output, status: i32) -> Value {
    stderr_of(output, status);
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_bad_file_fails_alone_the_export_scores_what_was_reported_and_a_second_run_continues() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    std::fs::write(at.join("broken.urdf"), "<robot").unwrap();
    let command =
        "design quadruped broken.urdf --out run --effort quick --episodes 32 --seed 3 --payload 1 --no-adapt --json";
    let results = json(&bodyshop(at, command), 3);
    let (good, bad) = (&results[0], &results[1]);
    assert!(bad["status"] == "failed" && bad["reason"].as_str().unwrap().contains("broken.urdf"));
    assert!(good["search_gain"].is_number(), "the shipped model walks the quadruped: {good}");
    assert_eq!(good["status"] == "improved", good["gain_ci95"][0].as_f64().unwrap() > 0.0);
    assert!(at.join("run/report.html").exists());

    let file = format!("run/{}", good["file"].as_str().unwrap());
    let retuned = format!("run/{}", good["retuned_file"].as_str().unwrap());
    let scores =
        json(&bodyshop(at, &format!("eval quadruped {retuned} {file} --payload 1 --episodes 32 --seed 3 --json")), 0);
    for (index, key) in ["original", "retuned", "redesign"].into_iter().enumerate() {
        assert!(
            (number(&scores[index]["return"]) - number(&good["goal"][key])).abs() < 0.05,
            "{scores} against {good}"
        );
    }
    // The payload is in no file.
    let mass_kg = |robot: &str| number(&json(&bodyshop(at, &format!("inspect {robot} --json")), 0)["mass_kg"]);
    assert!(
        (mass_kg(&retuned) - mass_kg("quadruped")).abs() < 1e-9
            && (mass_kg(&file) - number(&good["mass_kg"])).abs() < 1e-6
    );

    let again = bodyshop(at, command);
    assert!(stderr_of(&again, 3).contains("1 of 1 robots were already done"));
    assert_eq!(json(&again, 3), results);
    assert!(
        stderr_of(&bodyshop(at, &command.replace("--seed 3", "--seed 4")), 2).contains("seed is 3 there and 4 here")
    );
    assert!(
        stderr_of(&bodyshop(at, &command.replace("--payload 1", "--payload 2")), 2).contains("task.payload_kg is 1.0")
    );
    assert!(stderr_of(&bodyshop(at, &command.replace("quadruped", "hexapod")), 2).contains("results for quadruped"));

    std::fs::write(at.join(&file), "edited by the user").unwrap();
    assert_eq!(json(&bodyshop(at, command), 3), results);
    assert_eq!(std::fs::read_to_string(at.join(&file)).unwrap(), "edited by the user");
}

#[test]
fn a_mistuned_original_credits_the_controller() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    std::fs::write(at.join("dog.urdf"), families::preset("quadruped").unwrap()).unwrap();
    std::fs::write(at.join("dog.profile.toml"), "action_scale_rad = 0.08\n").unwrap();
    let result = json(&bodyshop(at, "design dog.urdf --out run --effort quick --no-adapt --json"), 0)[0].take();
    let [original, retuned, redesign] = ["original", "retuned", "redesign"].map(|key| number(&result["goal"][key]));
    assert!(retuned - original > 4.0 * (redesign - retuned).max(1.0), "{result}");
    assert!(result["profile"].as_str().unwrap().contains("dog.profile.toml"));
}

#[test]
fn a_missed_mass_budget_is_mentioned_even_if_the_robot_does_not_walk() {
    let folder = tempfile::tempdir().unwrap();
    let command =
        "design quadruped --out run --effort quick --episodes 8 --payload 200 --max-mass 12 --no-adapt --json";
    let result = json(&bodyshop(folder.path(), command), 0)[0].take();
    let reason = result["reason"].as_str().unwrap();
    assert!(reason.contains("cannot walk") && reason.contains("15.00 kg against 12 kg"), "{reason}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_output_or_error_is_status_1() {
    let full = || std::fs::File::create("/dev/full").unwrap();
    let output = Command::new(BODYSHOP).args(["robots", "list"]).stdout(full()).output().unwrap();
    assert!(!stderr_of(&output, 1).contains("panicked"));
    assert_eq!(
        Command::new(BODYSHOP).args(["inspect", "absent.urdf"]).stderr(full()).status().unwrap().code(),
        Some(1)
    );
}

#[test]
fn a_robot_that_is_named_twice_is_studied_once() {
    let folder = tempfile::tempdir().unwrap();
    let results = json(
        &bodyshop(folder.path(), "design biped biped --out run --effort quick --episodes 16 --no-adapt --json"),
        0,
    );
    assert!(results[0]["file"].is_string() && results[0] == results[1]);
    assert_eq!(std::fs::read_dir(folder.path().join("run/robots")).unwrap().count(), 1);
}

#[test]
fn holding_a_robot_out_keeps_its_namesake() {
    let folder = tempfile::tempdir().unwrap();
    for (version, seed) in [("old", 1), ("new", 2)] {
        let (_, urdf) = families::generate(Family::parse("quadruped").unwrap(), seed, 0);
        std::fs::create_dir(folder.path().join(version)).unwrap();
        std::fs::write(folder.path().join(version).join("dog.urdf"), urdf).unwrap();
    }
    let plan = bodyshop(folder.path(), "train old new --hold-out new/dog.urdf --out run --dry-run");
    stderr_of(&plan, 0);
    assert!(String::from_utf8_lossy(&plan.stdout).contains("robots: 1,"));
}

#[test]
fn impossible_requests_and_taken_names_are_refused_before_anything_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    std::fs::write(at.join("results.json"), "mine").unwrap();
    std::fs::write(at.join("limits.toml"), "payload = 2").unwrap();
    for (arguments, reason) in [
        ("--out run --mass 0.1", "out of reach"),
        ("--out run --payload -1", "`payload_kg` is -1"),
        ("--out run --freeze-link tail", "no link matches `tail`"),
        ("--out run --constraints limits.toml", "payload_kg"),
        ("--out run --vary shin=100..200", "did you mean `shank`"),
        ("--out run --motors absent.csv", "absent.csv"),
        ("--out run --battery-wh 0", "positive"),
        ("--out run --method newton", "cma-es"),
        ("--out .", "already holds `results.json`"),
    ] {
        assert!(stderr_of(&bodyshop(at, &format!("design quadruped {arguments}")), 2).contains(reason), "{arguments}");
    }
    assert_eq!(std::fs::read_dir(at).unwrap().count(), 2);
    assert_eq!(std::fs::read_to_string(at.join("results.json")).unwrap(), "mine");
}

#[test]
fn a_comparison_shows_the_unchanged_robot_and_the_penalty_alone() {
    let folder = tempfile::tempdir().unwrap();
    let command = "compare quadruped --out run --experiments critics --critic same=shipped --random-starts 2 --effort quick --json";
    let findings = json(&bodyshop(folder.path(), command), 0);
    let rows = findings[0]["rows"].as_array().unwrap();
    let labels: Vec<&Value> = rows.iter().map(|row| &row["label"]).collect();
    assert_eq!(labels, ["unchanged robot", "vgds", "penalty-only"].repeat(2));
    assert!(rows[1]["gain"]["mean"].as_f64().unwrap() > 0.0);
    assert_eq!(rows[1]["return"], rows[4]["return"]);
    assert!(std::fs::read_to_string(folder.path().join("run/critics.svg")).unwrap().contains("penalty-only"));
}
