//! `--terrain`, and a scene's own ground.

use crate::design::{bodyshop, json, number};
use crate::tiny_run::{TinyRun, stderr_of};

#[test]
fn a_run_on_a_mix_resumes_exactly_and_its_model_knows_what_it_met() {
    let train = |run: &TinyRun, iterations| {
        let output = run.command(iterations).args(["--from", "shipped", "--terrain", "flat,steps:0.3"]).output();
        stderr_of(&output.unwrap(), 0);
    };
    let (whole, resumed) = (TinyRun::new(), TinyRun::new());
    train(&whole, 6);
    train(&resumed, 2);
    train(&resumed, 6);
    assert!(whole.read("model.safetensors") == resumed.read("model.safetensors"));
    let reached_m = number(&whole.rows()[5]["robots"]["quadruped"]["ground"][2]);
    assert!(reached_m > 0.0 && reached_m < 0.3, "{reached_m}");

    let eval =
        |flags| stderr_of(&bodyshop(&whole.path(""), &format!("eval quadruped --model . --episodes 16 {flags}")), 0);
    assert!(eval("--json").contains("the ground has steps of 30 cm, and the model was trained up to steps of"));
    assert!(!eval("--terrain steps:0.01").contains("warning"));
}

#[test]
fn eval_walks_a_scene_on_its_own_ground_unless_told_another() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| bodyshop(folder.path(), arguments);
    stderr_of(&run("export quadruped --format mjcf --terrain slope:40 --out ."), 0);
    std::fs::write(folder.path().join("short.toml"), "episode_steps = 150").unwrap();
    let eval = |robots: &str| json(&run(&format!("eval {robots} --task short.toml --episodes 16 --json")), 0);
    let (own, told) = (eval("quadruped.scene.xml quadruped"), eval("quadruped.scene.xml --terrain flat"));
    let [steep, flat, levelled] = [&own[0], &own[1], &told[0]].map(|row| number(&row["return"]));
    assert!(steep < 0.7 * flat && (levelled - flat).abs() < 0.05 * flat, "{steep}, {flat}, {levelled}");
    assert!(stderr_of(&run("eval quadruped --terrain steps:8"), 2).contains("from 0 to 0.5 metres"));
}
