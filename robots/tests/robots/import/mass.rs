//! Merging is exact, and repairs are small and reported.

use bodyshop_robots::{Inertial, families};

use super::*;

#[test]
fn a_fixed_link_merges_by_the_parallel_axis_theorem() {
    let parts = link("load", "0 0 0", "") + &joint("fixed", "trunk", "load", "0.2 0 0", "0 0 0");
    let turned = edit(&parts, r#"xyz="0.2 0 0""#, r#"xyz="0.2 0 0" rpy="1.5707963267948966 0 0""#);
    let imported = read(&with(&quadruped(), &turned));
    let trunk = imported.robot.bodies[0].inertial;
    assert_eq!((trunk.mass_kg, trunk.com_m), (2.0, DVec3::new(0.1, 0.0, 0.0)));
    // Two masses of 1 kg lie 0.1 m either side of the centre, and the second has its y and z swapped.
    assert!(trunk.inertia_kgm2.abs_diff_eq(glam::DMat3::from_diagonal(DVec3::new(0.008, 0.025, 0.025)), 1e-15));
    assert!(imported.repaired.is_empty());
}

#[test]
fn bodies_add_up_to_the_files_totals() {
    for index in 0..10 {
        let (_, text) = families::generate(None, 3, index);
        let root = read(&text).tree.links[0].name.clone();
        let imported = read(&mounted(&text, &root, "1 -2 3", "0.4 -0.9 2"));
        let (robot, totals) = (&imported.robot, imported.tree.totals());
        let poses = robot.poses(&vec![0.0; robot.joints.len()]);
        let bodies = robot.bodies.iter().zip(poses);
        let whole = Inertial::sum(bodies.map(|(body, pose)| body.inertial.moved(robot.root_from_trunk * pose)));
        assert!((whole.mass_kg / totals.mass_kg - 1.0).abs() < 1e-12);
        assert!(whole.com_m.distance(totals.com_m) < 1e-12);
        assert!((whole.trace_kgm2() / totals.inertia_trace_kgm2 - 1.0).abs() < 1e-12);
    }
}

#[test]
fn an_impossible_inertia_moves_to_the_nearest_possible_one() {
    let imported = read(&edit(&quadruped(), r#"izz="0.001""#, r#"izz="0.011""#));
    let expected = glam::DMat3::from_diagonal(DVec3::new(0.005, 0.005, 0.010));
    assert!(imported.robot.bodies[0].inertial.inertia_kgm2.abs_diff_eq(expected, 1e-7));
    assert_eq!(imported.repaired, [0]);
    assert!(noted(&imported, &["impossible", "trunk"]));
}

#[test]
fn a_massless_moving_link_adds_no_mass_to_speak_of() {
    let imported = read(&edit(&quadruped(), &link("a0", "0.01 0 -0.02", ""), r#"<link name="a0"/>"#));
    assert_eq!(imported.tree.totals().mass_kg, 12.0);
    assert!((imported.robot.mass_kg() - 12.0).abs() < 1e-6);
    let inertial = imported.robot.bodies[1].inertial;
    assert!(inertial.mass_kg > 0.0 && inertial.inertia_kgm2.determinant() > 0.0);
    assert!(noted(&imported, &["no mass", "a0"]));
}
