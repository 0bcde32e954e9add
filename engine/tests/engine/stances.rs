//! Robots stand on the stance and gains that import works out.

use std::path::Path;

use bodyshop_engine::{Gpu, stands};
use bodyshop_robots::{Imported, families, import_urdf, resolve};

fn read(arguments: &[String]) -> Vec<Imported> {
    resolve(arguments).into_iter().map(|(_, imported)| imported.unwrap()).collect()
}

fn assert_all_stand(imported: &[Imported]) {
    let robots: Vec<_> = imported.iter().map(|imported| &imported.robot).collect();
    let verdicts = stands(&Gpu::open(None).unwrap(), &robots).unwrap();
    let fallen: Vec<_> =
        robots.iter().zip(verdicts).filter(|(_, stands)| !stands).map(|(robot, _)| &robot.name).collect();
    assert!(fallen.is_empty(), "{fallen:?}");
}

#[test]
fn built_in_and_generated_robots_stand() {
    let names = families::preset_names().into_iter().chain(["generated:any:40"]);
    assert_all_stand(&read(&names.map(String::from).collect::<Vec<_>>()));
}

#[test]
#[ignore = "needs ../shared"]
fn makers_robots_stand_with_their_meshes_and_without() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/robots/urdf");
    let robots = read(&[folder.display().to_string()]);
    assert_eq!(robots.len(), 50);
    let bare: Vec<_> =
        robots.iter().map(|it| import_urdf(&format!("bare-{}", it.robot.name), &it.source.text).unwrap()).collect();
    assert_all_stand(&[robots, bare].concat());
}
