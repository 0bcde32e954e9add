//! `bodyshop sweep`, and `eval` against a baseline.

use bodyshop_robots::families;

use crate::design::{bodyshop, json, number};
use crate::tiny_run::stderr_of;

#[test]
fn a_sweep_has_a_row_for_each_design_and_an_exported_one_scores_as_its_row() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    let command = "sweep quadruped --vary shank=180..240 --vary kp=20..40 --points 2 --episodes 16 --out grid";
    stderr_of(&bodyshop(at, command), 0);
    let table = std::fs::read_to_string(at.join("grid/sweep.csv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let settings: Vec<String> = rows.iter().map(|row| row[..3].join(" ")).collect();
    assert_eq!(settings, ["design shank kp", "1 180 20", "2 180 40", "3 240 20", "4 240 40"]);
    let cell =
        |row: usize, name: &str| rows[row][rows[0].iter().position(|it| *it == name).unwrap()].parse::<f64>().unwrap();
    assert!(cell(3, "mass_kg") > cell(1, "mass_kg"));

    stderr_of(&bodyshop(at, &format!("{command} --export 4")), 0);
    let inspected = json(&bodyshop(at, "inspect grid/designs/quadruped_4.urdf --json"), 0);
    let variable = |name: &str| {
        number(&inspected["variables"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["value"])
    };
    assert!((variable("shank") - 240.0).abs() < 1e-3 && (variable("kp") - 40.0).abs() < 1e-3);
    let scored = json(&bodyshop(at, "eval grid/designs/quadruped_4.urdf --episodes 16 --json"), 0);
    assert!((number(&scored[0]["return"]) - cell(4, "return")).abs() < 0.05);

    for (arguments, reason) in [("", "nothing is swept"), (" --vary shank=180..240 --export 11", "from 0 to 10")] {
        assert!(stderr_of(&bodyshop(at, &format!("sweep quadruped --out refused{arguments}")), 2).contains(reason));
    }
    assert!(!at.join("refused").exists());
}

#[test]
fn a_baseline_gives_every_variant_its_commands_and_paired_differences() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("small.urdf"), families::preset("quadruped-small").unwrap()).unwrap();
    let rows =
        json(&bodyshop(folder.path(), "eval quadruped small.urdf --baseline ./small.urdf --episodes 16 --json"), 0);
    let (other, baseline) = (&rows[0], &rows[1]);
    assert!(rows.as_array().unwrap().len() == 2 && baseline["versus"]["return"] == serde_json::json!([0.0, 0.0]));
    assert!((number(&other["commanded_speed_mps"]) / number(&baseline["commanded_speed_mps"]) - 1.0).abs() < 0.1);
    for (key, interval) in other["versus"].as_object().unwrap() {
        let difference = number(&other[key]) - number(&baseline[key]);
        assert!(((number(&interval[0]) + number(&interval[1])) / 2.0 - difference).abs() < 1e-6, "{key}");
    }
    assert!(number(&other["versus"]["electrical_power_w"][0]) > 0.0);
}
