//! Terrains, and the ground of scenes.

use std::path::Path;

use bodyshop_robots::export::{self, Extras};
use bodyshop_robots::ground::{Surface, Terrain};
use bodyshop_robots::{Format, families, import_urdf, load, mjcf};
use glam::DVec2;

#[test]
fn a_terrain_reads_back_from_its_words_and_a_bad_one_names_the_remedy() {
    let mix: Terrain = serde_json::from_str(r#"["flat", "slope:15", "steps:0.05, steps:0.08"]"#).unwrap();
    assert_eq!((mix.to_string().parse(), mix.sizes()), (Ok(mix.clone()), [15.0, 0.0, 0.08]));
    assert!("steps:0,flat".parse::<Terrain>().unwrap().is_flat());
    for (text, words) in
        [("stairs:0.1", "steps:M"), ("steps:8", "0.5 metres"), ("slope", "45 degrees"), ("rough:nan", "size")]
    {
        let problem = text.parse::<Terrain>().unwrap_err();
        assert!(problem.contains(words), "{problem}");
    }
}

#[test]
fn an_exported_scene_reads_back_as_the_same_robot_on_the_same_ground() {
    for (name, text) in
        [("quadruped", "slope:25"), ("biped", "slope:25"), ("quadruped", "rough:0.05"), ("biped", "steps:0.08")]
    {
        let (folder, ground) = (tempfile::tempdir().unwrap(), text.parse::<Surface>().unwrap().ground());
        let imported = import_urdf(name, &families::preset(name).unwrap()).unwrap();
        let extras = Extras { ground: ground.clone(), policy: None };
        let written = export::write_with(&imported, &imported.robot, folder.path(), name, &[Format::Mjcf], extras);
        let scene = load(&written.unwrap().files[0]).unwrap();
        assert!((scene.robot.standing_height_m() - imported.robot.standing_height_m()).abs() < 1e-9);
        for at_m in (0..60).map(f64::from).map(|turn| DVec2::from_angle(2.4 * turn) * 0.1 * turn) {
            assert!((scene.tree.ground.height_at_m(at_m, 0.0) - ground.height_at_m(at_m, 0.0)).abs() < 1e-9, "{text}");
        }
    }
}

#[test]
fn a_scenes_boxes_are_found_in_frames_and_bodies_and_the_rest_is_named() {
    let text = r#"<mujoco><worldbody>
        <geom type="plane" size="0 0 1" pos="0 0 -0.5"/>
        <geom type="box" size="9 9 9" contype="0" conaffinity="0"/>
        <geom name="boulder" size="0.3" pos="4 0 0"/>
        <body pos="2 0 0" euler="0 0 90"><frame pos="1 0 0"><geom type="box" size="0.5 0.1 0.2"/></frame></body>
        <body pos="0 0 1"><freejoint/><geom size="0.1"/></body>
    </worldbody></mujoco>"#;
    let tree = mjcf::read(Path::new("scene.xml"), text).unwrap();
    let heights_m = [[2.0, 1.4], [2.2, 1.0]].map(|at_m| tree.ground.height_at_m(at_m.into(), 0.0));
    assert!((heights_m[0] - 0.2).abs() < 1e-12 && heights_m[1] == -0.5, "{heights_m:?}");
    assert!(tree.notes.iter().any(|note| note.ends_with("is left out: boulder (sphere)")), "{:?}", tree.notes);
}
