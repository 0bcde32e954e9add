//! Feet that are only a mesh.

use std::fmt::Write;

use bodyshop_robots::{Geometry, export, load};

use super::*;

/// The triangles of a box, in millimetres.
fn block(low: [f64; 3], high: [f64; 3]) -> Vec<[f64; 3]> {
    let corner = |bits: usize| [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] });
    let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    faces.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]).map(corner).collect()
}

fn stl(corners: &[[f64; 3]]) -> Vec<u8> {
    let mut bytes = [vec![0; 80], (corners.len() as u32 / 3).to_le_bytes().to_vec()].concat();
    for triangle in corners.chunks(3) {
        let numbers = [0.0; 3].iter().chain(triangle.iter().flatten());
        bytes.extend(numbers.flat_map(|&number| (number as f32).to_le_bytes()).chain([0, 0]));
    }
    bytes
}

fn obj(corners: &[[f64; 3]]) -> Vec<u8> {
    let mut text = String::from("mtllib absent.mtl\n");
    corners.iter().for_each(|[x, y, z]| writeln!(text, "v {x} {y} {z}").unwrap());
    (1..corners.len()).step_by(3).for_each(|first| writeln!(text, "f {first} {} {}", first + 1, first + 2).unwrap());
    text.into()
}

fn dae(corners: &[[f64; 3]]) -> Vec<u8> {
    let numbers: Vec<_> = corners.iter().flatten().map(f64::to_string).collect();
    let indices: Vec<_> = (0..corners.len()).map(|index| index.to_string()).collect();
    let (count, points, triangles) = (numbers.len(), corners.len(), corners.len() / 3);
    let (numbers, indices) = (numbers.join(" "), indices.join(" "));
    format!(
        r##"<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><library_geometries>
<geometry id="g"><mesh><source id="s"><float_array id="a" count="{count}">{numbers}</float_array><technique_common>
<accessor source="#a" count="{points}" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices><triangles count="{triangles}">
<input semantic="VERTEX" source="#v" offset="0"/><p>{indices}</p></triangles></mesh></geometry>
</library_geometries></COLLADA>"##
    )
    .into()
}

fn mesh(name: &str) -> String {
    format!(r#"<mesh filename="package://maker/meshes/{name}" scale="0.001 0.001 0.001"/>"#)
}

/// Loads `text` from a package that also holds one mesh file.
fn in_package(text: &str, name: &str, bytes: &[u8]) -> Imported {
    load_first(&[("urdf/robot.urdf", text.as_bytes()), (&format!("meshes/{name}"), bytes)]).unwrap()
}

#[test]
fn a_sole_gets_the_box_of_its_mesh_in_every_format() {
    let corners =
        [block([-60.0, -40.0, -50.0], [140.0, 40.0, -35.0]), block([-30.0, -60.0, -20.0], [30.0, 60.0, 20.0])].concat();
    for (name, bytes) in [("foot.STL", stl(&corners)), ("foot.obj", obj(&corners)), ("foot.dae", dae(&corners))] {
        let imported = in_package(&robot(&two_legs("trunk", &collision("0 0 0", &mesh(name)))), name, &bytes);
        let shape = imported.robot.feet[0].shapes[0];
        let Geometry::Box { half_size_m } = shape.geometry else { panic!("{name}: not a box") };
        assert!(half_size_m.truncate().abs_diff_eq(glam::DVec2::new(0.1, 0.04), 1e-6), "{name}: {half_size_m}");
        let bottom_m = shape.owner_from_shape.position_m - DVec3::Z * half_size_m.z;
        assert!(bottom_m.abs_diff_eq(DVec3::new(0.04, 0.0, -0.05), 1e-6), "{name}: {bottom_m}");
        assert!(noted(&imported, &["fitted", "a5"]));
    }
}

#[test]
fn a_shank_gets_a_sphere_at_the_end_of_its_mesh() {
    let bytes = stl(&block([-10.0, -10.0, -30.0], [10.0, 10.0, 190.0]));
    let robot = in_package(&robot(&many_legs(2, &mesh("shank.stl"))), "shank.stl", &bytes).robot;
    let shape = robot.feet[0].shapes[0];
    let Geometry::Sphere { radius_m } = shape.geometry else { panic!("not a sphere") };
    assert!((radius_m - 0.01).abs() < 2e-3);
    assert!(shape.owner_from_shape.position_m.distance(DVec3::new(0.0, 0.0, -0.22)) < 3e-3);
}

#[test]
fn an_absent_or_broken_mesh_is_estimated_with_a_note() {
    let text = robot(&two_legs("trunk", &collision("0 0 0", &mesh("foot.stl"))));
    for imported in [read(&text), in_package(&text, "foot.stl", b"version https://git-lfs")] {
        assert!(noted(&imported, &["estimated", "a5", "b5"]));
        let Geometry::Box { half_size_m } = imported.robot.feet[0].shapes[0].geometry else { panic!("not a box") };
        assert!((0.07..0.13).contains(&half_size_m.x) && half_size_m.y < half_size_m.x);
        assert_sound_stance(&imported.robot);
    }
}

#[test]
fn a_mesh_is_found_in_any_case_and_read_in_any_unit() {
    let bytes = stl(&block([-60.0, -40.0, -50.0], [140.0, 40.0, -35.0]));
    let text = robot(&two_legs("trunk", &collision("0 0 0", &mesh("foot.stl"))));
    let plain = in_package(&text, "foot.stl", &bytes).robot;
    assert_eq!(in_package(&text.replace("meshes/foot.stl", "Meshes/Foot.STL"), "foot.stl", &bytes).robot, plain);
    let unscaled = in_package(&text.replace("0.001 0.001 0.001", "1 1 1"), "foot.stl", &bytes);
    assert_eq!(unscaled.robot, plain);
    assert!(noted(&unscaled, &["foot.stl", "200 m long", "millimetres"]));
}

#[test]
fn export_rewrites_a_relative_path_with_backslashes() {
    let text = robot(&two_legs("trunk", &collision("0 0 0", r#"<mesh filename="..\Meshes\foot.stl"/>"#)));
    let bytes = stl(&block([-0.06, -0.04, -0.05], [0.14, 0.04, -0.035]));
    let folder = folder_of(&[("urdf/r.urdf", text.as_bytes()), ("meshes/foot.stl", &bytes)]);
    let imported = load(&folder.path().join("urdf/r.urdf")).unwrap();
    let written = export::write(&imported, &imported.robot, &folder.path().join("a/b"), "r", &[imported.source.format]);
    assert!(std::fs::read_to_string(&written.unwrap().files[0]).unwrap().contains(r#""../../meshes/foot.stl""#));
}

/// The sizes are those that MuJoCo 4.2 gives.
#[test]
fn a_primitive_that_names_a_mesh_is_fitted_to_it() {
    let bytes = stl(&block([-10.0, -20.0, -60.0], [10.0, 20.0, 0.0]));
    let fitted = |kind: &str| {
        let text = format!(
            r#"<mujoco><asset><mesh name="f" file="f.stl" scale=".001 .001 .001"/></asset>
<worldbody><body><geom type="{kind}" mesh="f"/></body></worldbody></mujoco>"#
        );
        let folder = folder_of(&[("f.stl", &bytes)]);
        let solid =
            bodyshop_robots::mjcf::read(&folder.path().join("r.xml"), &text).unwrap().links[0].collisions[0].clone();
        assert!(solid.link_from_solid.position_m.abs_diff_eq(DVec3::NEG_Z * 0.03, 1e-9));
        let bodyshop_robots::tree::Form::Primitive(geometry) = solid.form else { panic!("still a mesh") };
        DVec3::from(DVec3::AXES.map(|axis| geometry.reach_m(solid.link_from_solid.rotation.inverse() * axis)))
    };
    for (kind, reach_m) in [("sphere", [0.02; 3]), ("box", [0.01, 0.02, 0.03]), ("capsule", [0.015, 0.015, 0.0375])] {
        assert!(fitted(kind).abs_diff_eq(reach_m.into(), 1e-9), "{kind}: {}", fitted(kind));
    }
}
