//! What released versions stored opens, resumes and scores as it did.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::design::{bodyshop, json, number};
use crate::tiny_run::{BODYSHOP, stderr_of};

fn copy_of_released() -> tempfile::TempDir {
    let (folder, released) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/released/5ca802f/."));
    assert!(
        Command::new("cp")
            .args(["-r", "--no-preserve=mode"])
            .arg(released)
            .arg(folder.path())
            .status()
            .unwrap()
            .success()
    );
    folder
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// What the explorer says when its first robot is opened.
fn opened_in_the_explorer(at: &Path, arguments: &[&str]) -> String {
    let mut server = Command::new(BODYSHOP)
        .args(["view", "--port", "0"])
        .args(arguments)
        .current_dir(at)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut stream = std::net::TcpStream::connect(url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
    let (body, mut reply) = (r#"{"tab": 1, "robot": 0}"#, String::new());
    write!(
        stream,
        "POST /open HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    stream.read_to_string(&mut reply).unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    reply
}

#[test]
#[ignore = "needs ../shared"]
fn a_released_redesign_scores_opens_and_resumes() {
    let folder = copy_of_released();
    let at = folder.path();
    let before = read(&at.join("redesign/results.json"))[0].take();
    let file = format!("redesign/{}", before["file"].as_str().unwrap());
    let exported = std::fs::read(at.join(&file)).unwrap();
    let scores = json(&bodyshop(at, &format!("eval exported/quadruped.urdf {file} --model run --json")), 0);
    assert!(
        (number(&scores[0]["return"]) - 42.6).abs() < 0.9 && (number(&scores[1]["return"]) - 43.7).abs() < 0.8,
        "{scores}"
    );

    // Every iterate of the searches is there, not only the study's waypoints.
    assert!(opened_in_the_explorer(at, &["redesign", "--model", "run"]).contains("\"Iteration 50\""));
    assert!(
        stderr_of(&bodyshop(at, "design quadruped --model run --out redesign --goal energy"), 2).contains("task.goal")
    );
    for _ in 0..2 {
        let resumed = bodyshop(at, "design quadruped --model run --out redesign --json");
        assert!(stderr_of(&resumed, 0).contains("1 of 1 robots were already done"));
        let after = json(&resumed, 0)[0].take();
        for key in ["status", "file", "study", "original_return", "return", "gain_ci95", "search_gain"] {
            assert_eq!(after[key], before[key], "{key}");
        }
    }
    assert_eq!(std::fs::read(at.join(&file)).unwrap(), exported);
    // It now holds its own model.
    std::fs::remove_dir_all(at.join("run")).unwrap();
    assert!(opened_in_the_explorer(at, &["redesign"]).contains("\"Iteration 50\""));
}

#[test]
#[ignore = "needs ../shared"]
fn a_released_comparison_and_training_run_resume() {
    let folder = copy_of_released();
    let at = folder.path();
    let before = read(&at.join("comparison/findings.json"));
    let after = json(&bodyshop(at, "compare quadruped --experiments methods,penalty --out comparison --json"), 0);
    let returns = |findings: &Value| -> Vec<Value> {
        findings
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|it| it["rows"].as_array().unwrap())
            .map(|row| row["return"].clone())
            .collect()
    };
    assert_eq!(returns(&after), returns(&before));

    let metrics = std::fs::read(at.join("run/metrics.jsonl")).unwrap();
    stderr_of(&bodyshop(at, "train quadruped --from shipped --envs 32 --steps 4608 --out run"), 0);
    let continued = std::fs::read(at.join("run/metrics.jsonl")).unwrap();
    assert!(continued.len() > metrics.len() && continued.starts_with(&metrics));
}
