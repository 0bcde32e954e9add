//! The explorer's server, over HTTP on loopback, with a simulator that only records what it is told.

use std::io::{Read, Write};
use std::net::TcpStream;

use bodyshop_record::RobotResult;
use bodyshop_robots::Robot;
use bodyshop_view::explorer::{Exhibit, Server, Slider, Variants};
use bodyshop_view::stage::{Motion, Simulation, Simulator, Velocity};
use bodyshop_view::{BoxError, Folder, StudiedRobot};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixture::{MARKUP, grown, write_run};

/// Shows pushes as falls, so that the readings count them.
struct Statues(Vec<Motion>);

impl Simulator for Statues {
    fn start(&self, robots: &[&Robot]) -> Result<Box<dyn Simulation + '_>, BoxError> {
        Ok(Box::new(Self(robots.iter().map(|robot| Motion::standing(robot, &Default::default())).collect())))
    }

    fn top_speed_mps(&self, _: &Robot) -> f64 {
        0.5
    }
}

impl Simulation for Statues {
    fn advance(&mut self, _: Velocity, _: usize) -> Result<(), BoxError> {
        Ok(())
    }

    fn push(&mut self, _: [f64; 2]) -> Result<(), BoxError> {
        self.0.iter_mut().for_each(|motion| motion.falls += 1);
        Ok(())
    }

    fn reset(&mut self) -> Result<(), BoxError> {
        self.0.iter_mut().for_each(|motion| motion.falls = 0);
        Ok(())
    }

    fn reshape(&mut self, robots: &[&Robot]) -> Result<(), BoxError> {
        self.0
            .iter_mut()
            .zip(robots)
            .for_each(|(motion, robot)| *motion = Motion::standing(robot, &Default::default()));
        Ok(())
    }

    fn motions(&mut self) -> Result<Vec<Motion>, BoxError> {
        Ok(self.0.clone())
    }
}

/// Variants that only differ in size.
struct Growth(Robot);

impl Variants for Growth {
    fn searches(&self) -> Vec<Vec<Robot>> {
        vec![(0..5).map(|step| grown(&self.0, 1.0 + 0.05 * f64::from(step))).collect(); 2]
    }

    fn sliders(&self) -> Vec<Slider> {
        Vec::new()
    }

    fn build(&self, values: &[f64]) -> Robot {
        grown(&self.0, values[0])
    }

    fn differences(&self, robot: &Robot) -> String {
        format!("→ {:.2}", robot.standing_height_m())
    }

    fn prediction(&self, _: &Robot) -> Result<String, BoxError> {
        Ok("no idea".into())
    }

    fn save(&self, _: &Robot) -> Result<RobotResult, BoxError> {
        Err("the disk is full".into())
    }
}

struct Site {
    address: String,
    folder: TempDir,
}

impl Site {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        write_run(folder.path());
        let (server, run) = (Server::bind(0).unwrap(), Folder::open(folder.path()).unwrap());
        let address = server.url().trim_start_matches("http://").trim_end_matches('/').to_owned();
        std::thread::spawn(move || {
            let statues = Statues(Vec::new());
            let open = |_: &_, it: &StudiedRobot| Ok((&statues as _, Box::new(Growth(it.study.original.clone())) as _));
            server.serve(Exhibit { folder: &run, open: &open });
        });
        Self { address, folder }
    }

    /// The status, the head and the body.
    fn send(&self, request_line: &str, headers: &str, body: &str) -> (u16, String, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let length = body.len();
        write!(
            stream,
            "{request_line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).unwrap();
        let reply = String::from_utf8_lossy(&reply);
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.into(), body.into())
    }

    fn ask(&self, request_line: &str, body: &str) -> (u16, String, String) {
        self.send(request_line, "Host: localhost", body)
    }

    fn readings(&self, changes: Value) -> Value {
        let mut controls = json!({
            "tab": 1, "robot": 0, "start": 0, "iteration": 0, "show": "both", "command": [0, 0, 0], "size_px": [128, 64],
            "orbit": { "azimuth_rad": 0, "elevation_rad": 0.3, "zoom": 1 }, "paused": false, "reset": false, "push": false,
        });
        controls.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let (_, head, body) = self.ask("POST /frame", &controls.to_string());
        assert!(body.contains("JFIF"), "{body}");
        serde_json::from_str(head.lines().find_map(|line| line.strip_prefix("Readings: ")).unwrap()).unwrap()
    }
}

#[test]
fn the_slider_runs_through_the_chosen_search_and_its_refinement() {
    let site = Site::new();
    let robots: Value = serde_json::from_str(&site.ask("GET /robots", "").2).unwrap();
    let robots = &robots["robots"];
    assert_eq!((robots.as_array().unwrap().len(), &robots[0]["name"]), (1, &json!(MARKUP)));
    let opened: Value = serde_json::from_str(&site.ask("POST /open", r#"{"tab": 1, "robot": 0}"#).2).unwrap();
    assert_eq!(opened["starts"][0]["label"], "Start 2, λ = 100 (chosen)");
    let lengths: Vec<_> =
        opened["starts"].as_array().unwrap().iter().map(|start| start["iterates"].as_array().unwrap().len()).collect();
    assert_eq!(lengths, [5, 5], "iterations 0 to 3 and the result, then the other search whole");

    let height_m =
        |iteration: usize| site.readings(json!({ "iteration": iteration }))["robots"][1]["position_m"][2].as_f64();
    let heights_m: Vec<_> = (0..5).map(height_m).collect();
    assert!(heights_m.is_sorted_by(|lower, higher| lower < higher), "{heights_m:?}");
    assert_eq!(height_m(99), heights_m[4]);
    assert_eq!(site.readings(json!({ "iteration": 99 }))["robots"][1]["name"], "Redesign");
}

#[test]
fn controls_are_limited_and_each_tab_has_its_own_robots() {
    let site = Site::new();
    let pushed =
        site.readings(json!({ "push": true, "show": "redesign", "command": [9, -9, 0.1], "size_px": [0, 1_000_000] }));
    assert_eq!(
        (&pushed["command"], &pushed["robots"][0]["name"]),
        (&json!([0.5, -0.5, 0.1]), &json!("Candidate, not exported"))
    );
    let falls = |changes| site.readings(changes)["robots"][0]["falls"].as_u64().unwrap();
    assert_eq!([falls(json!({ "tab": 2 })), falls(json!({})), falls(json!({ "reset": true }))], [0, 1, 0]);
    assert_eq!(site.readings(json!({ "paused": true }))["time_s"], site.readings(json!({ "paused": true }))["time_s"]);
}

#[test]
fn sliders_replace_the_iterate_and_words_arrive_whole() {
    let site = Site::new();
    let readings = site.readings(json!({ "what_if": [2.0] }));
    assert_eq!((&readings["robots"][1]["name"], &readings["prediction"]), (&json!("What if"), &json!("no idea")));
    assert_eq!(readings["differences"], format!("→ {:.2}", readings["robots"][1]["height_m"].as_f64().unwrap()));
}

#[test]
fn a_page_of_another_server_is_told_so() {
    assert_eq!(Site::new().send("POST /open", "Host: localhost\r\nRun: other", r#"{"tab": 1, "robot": 0}"#).0, 409);
}

#[test]
fn other_hosts_and_origins_are_refused() {
    let site = Site::new();
    for (headers, status) in [
        ("Host: 127.0.0.1:9000\r\nOrigin: http://127.0.0.1:9000", 200),
        ("Host: [::1]:9000", 200),
        ("Host: example.test", 403),
        ("Host: localhost.example.test:9000", 403),
        ("Host: localhost:9000\r\nOrigin: http://localhost:9001", 403),
        ("Host: localhost\r\nOrigin: null", 403),
        ("Accept: */*", 403),
    ] {
        assert_eq!(site.send("GET /robots", headers, "").0, status, "{headers}");
    }
}

#[test]
fn only_the_runs_own_files_are_served() {
    let site = Site::new();
    assert!(site.ask("GET /my%20robot%231.urdf", "").2.contains("<robot"));
    let outside = tempfile::NamedTempFile::new().unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(outside.path(), site.folder.path().join("report.html")).unwrap();
    let beside = format!("/../{}", outside.path().file_name().unwrap().display());
    for path in ["/report.html", "/run.json", &beside] {
        assert_eq!(site.ask(&format!("GET {path}"), "").0, 404, "{path}");
    }
}

#[test]
fn bad_requests_get_errors_and_the_server_carries_on() {
    let site = Site::new();
    assert_eq!(site.ask("POST /frame", "{").0, 400);
    assert_eq!(site.ask("POST /open", r#"{"tab": 1, "robot": 7}"#).0, 404);
    assert_eq!(site.ask("POST /open", &" ".repeat(5000)).0, 413);
    assert_eq!(site.ask("DELETE /report.html", "").0, 405);
    assert_eq!(site.ask("GET /", "").0, 200);
}
