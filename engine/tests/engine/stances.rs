//! Robots stand on the stance and gains that import works out.

use std::path::Path;

use bodyshop_engine::{Gpu, Group, KernelForm, Physics, State, stands};
use bodyshop_robots::{Imported, ReadOptions, families, import_urdf, resolve};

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
fn guessed_gains_keep_the_built_in_quadruped_within_eight_percent_of_its_height() {
    let robot = &read(&["quadruped".into()])[0].robot;
    let mut physics =
        Physics::new(&Gpu::open(None).unwrap(), &Group::sharing(&[robot], [1]), KernelForm::Table).unwrap();
    physics.set_designs(&[(0, robot)]).unwrap();
    physics.set_states(&[State::standing(robot)]).unwrap();
    physics.set_targets(&physics.target_rows([robot.nominal_rad().as_slice()])).unwrap();
    physics.step(1000).unwrap();
    let sag = 1.0 - physics.states().unwrap()[0].position_w_m.z / robot.standing_height_m();
    assert!((0.0..0.08).contains(&sag), "{sag}");
}

#[test]
fn a_stance_with_tilted_soles_does_not_count_as_standing() {
    let mut robot = read(&["biped".into()]).remove(0).robot;
    robot.joints[5].actuator.nominal_rad += 0.1;
    assert_eq!(stands(&Gpu::open(None).unwrap(), &[&robot]).unwrap(), [false]);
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

#[test]
#[ignore = "needs ../shared"]
fn wild_robots_stand() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/wild");
    let sources = std::fs::read_to_string(folder.join("SOURCES.tsv")).unwrap();
    let load = |file: &str| {
        let lock = Vec::from_iter(file.starts_with("go2w").then(|| "*_foot_joint".into()));
        ReadOptions { lock, ..ReadOptions::default() }.load(&folder.join(file)).unwrap()
    };
    let robots: Vec<_> = sources.lines().skip(1).filter_map(|row| row.split('\t').next()).map(load).collect();
    assert_eq!(robots.len(), 13);
    assert_all_stand(&robots);
}
