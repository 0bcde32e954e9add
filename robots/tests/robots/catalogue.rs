//! The catalogue, and fetching from a server on loopback and from folders.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::thread::{self, JoinHandle};

use bodyshop_robots::RobotClass;
use bodyshop_robots::catalogue::{self, Cache, Entry, FetchError, Origin, Published};
use sha2::{Digest, Sha256};

const URDF: &str = "<robot name=\"made up\"/>";
const MESH: &str = "solid foot";

fn entry() -> Entry {
    let published = |path: &str, text: &str| Published {
        path: path.to_owned(),
        bytes: text.len() as u64,
        sha256: hex::encode(Sha256::digest(text)),
    };
    Entry {
        name: "made_up".to_owned(),
        class: RobotClass::Biped,
        repository: "maker/models".to_owned(),
        commit: "abc".to_owned(),
        licence: "MIT".to_owned(),
        urdf: published("urdf/robot.urdf", URDF),
        meshes: vec![published("meshes/foot.stl", MESH)],
    }
}

/// Answers one request with each reply in turn, and returns the paths that were asked for.
fn serve(replies: Vec<(u16, String)>) -> (Origin, JoinHandle<Vec<String>>) {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let origin = Origin::server(&format!("http://{}/", server.server_addr())).unwrap();
    let answer = move |(status, text): (u16, String)| {
        let request = server.recv().unwrap();
        let path = request.url().to_owned();
        // The client hangs up on a reply that is too long.
        request.respond(tiny_http::Response::from_string(text).with_status_code(status)).ok();
        path
    };
    (origin, thread::spawn(move || replies.into_iter().map(answer).collect()))
}

#[test]
fn groups_divide_the_fifty() {
    let sizes =
        ["quadrupeds", "bipeds", "hexapods", "all", "unitree_go2", "go2"].map(|name| catalogue::select(name).len());
    assert_eq!(sizes, [15, 31, 4, 50, 1, 0]);
    assert_eq!(catalogue::names().collect::<HashSet<_>>().len(), 54);
    assert_eq!(["Go2", "hexapdos"].map(catalogue::suggest), [Some("unitree_go2"), Some("hexapods")]);
}

#[test]
fn downloads_once_and_mends_a_damaged_copy() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache { folder: folder.path().to_owned() };
    let (origin, server) = serve([MESH, URDF, URDF].map(|text| (200, text.to_owned())).to_vec());
    assert!(cache.urdf(&entry()).unwrap_err().remedy.contains("bodyshop robots fetch made_up"));
    assert_eq!(cache.fetch(&entry(), &origin).unwrap(), 2);
    assert_eq!(cache.fetch(&entry(), &origin).unwrap(), 0);
    let path = cache.urdf(&entry()).unwrap();
    assert_eq!(fs::read_to_string(path.with_file_name("../meshes/foot.stl")).unwrap(), MESH);

    fs::write(&path, URDF.to_uppercase()).unwrap();
    assert!(cache.urdf(&entry()).is_err());
    assert_eq!(cache.fetch(&entry(), &origin).unwrap(), 1);
    assert_eq!(fs::read_to_string(path).unwrap(), URDF);
    assert_eq!(server.join().unwrap()[..2], ["/maker/models/abc/meshes/foot.stl", "/maker/models/abc/urdf/robot.urdf"]);
}

#[test]
fn a_busy_or_failing_server_is_asked_again() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache { folder: folder.path().to_owned() };
    let replies = [(429, ""), (200, MESH), (503, ""), (200, URDF)];
    let (origin, server) = serve(replies.map(|(status, text)| (status, text.to_owned())).to_vec());
    assert_eq!(cache.fetch(&entry(), &origin).unwrap(), 2);
    server.join().unwrap();
}

#[test]
fn wrong_answers_leave_the_cache_empty() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache { folder: folder.path().to_owned() };
    let (origin, server) = serve(vec![(404, String::new()), (200, MESH.to_uppercase()), (200, MESH.repeat(1000))]);
    for problem in ["status 404", "checksum", "checksum"] {
        let error = cache.fetch(&entry(), &origin).unwrap_err();
        assert!(matches!(error, FetchError::WrongAnswer { .. }) && error.to_string().contains(problem), "{error}");
    }
    server.join().unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_folder_is_searched_by_checksum() {
    let (folder, source) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let cache = Cache { folder: folder.path().to_owned() };
    fs::create_dir(source.path().join("deep")).unwrap();
    fs::write(source.path().join("deep/renamed"), MESH).unwrap();
    fs::write(source.path().join("robot.urdf"), URDF.to_uppercase()).unwrap();
    let fetch = || cache.fetch(&entry(), &Origin::folder(source.path()).unwrap());
    assert!(fetch().unwrap_err().to_string().contains("no exact copy of `urdf/robot.urdf`"));
    fs::write(source.path().join("other.urdf"), URDF).unwrap();
    assert_eq!(fetch().unwrap(), 1);
    assert!(cache.urdf(&entry()).is_ok());
}

#[test]
#[ignore = "needs ../shared"]
fn every_entry_is_its_makers_file_and_finds_its_meshes() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache { folder: folder.path().to_owned() };
    let origin = Origin::folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/robots")).unwrap();
    for entry in catalogue::entries() {
        assert_eq!(cache.fetch(entry, &origin).unwrap(), 1 + entry.meshes.len());
        let imported = bodyshop_robots::load(&cache.urdf(entry).unwrap()).unwrap();
        assert_eq!((&*imported.robot.name, imported.robot.class()), (entry.name.as_str(), entry.class));
        let mut solids = imported.tree.links.iter().flat_map(|link| link.collisions.iter().chain(&link.visuals));
        assert_eq!(solids.any(|solid| imported.mesh(solid).is_some()), !entry.meshes.is_empty(), "{}", entry.name);
    }
}
