//! The default space: parts by name, with mass that follows.

use bodyshop_design::{Constraints, DesignSpace};
use bodyshop_robots::{Robot, motors};

use crate::fixtures::{biped, build, quadruped, reframed, rng, robots, thigh_m};

fn space_of(robot: &Robot, toml: &str) -> DesignSpace {
    DesignSpace::new(robot, &toml::from_str(toml).unwrap()).unwrap()
}

fn hardware_names(space: &DesignSpace) -> Vec<&str> {
    space.variables().filter(|(_, it)| !it.parameter.is_control()).map(|(_, it)| it.name.as_str()).collect()
}

/// The robot with one variable times a factor.
fn scaled(space: &DesignSpace, name: &str, factor: f64) -> Robot {
    let (index, variable) = space.variables().find(|(_, it)| it.name == name).unwrap();
    let mut design = space.origin();
    design[index] = variable.coordinate_of(factor * variable.value);
    build(space, &design)
}

#[test]
fn variables_are_named_as_an_engineer_would_whatever_the_frames() {
    let of_quadruped =
        ["hip_link", "thigh", "shank", "hip_width", "hip_length", "foot_radius", "trunk_mass_forward", "trunk_mass_up"];
    let of_biped = ["thigh", "hip_width", "foot_length", "foot_width", "trunk_mass_forward", "trunk_mass_up"];
    for seed in 0..4 {
        assert_eq!(hardware_names(&space_of(&reframed(&quadruped(), seed), "")), of_quadruped);
        let space = space_of(&reframed(&biped(), seed), "");
        assert!(of_biped.iter().all(|name| hardware_names(&space).contains(name)), "{:?}", hardware_names(&space));
    }
    assert!(hardware_names(&space_of(&quadruped(), "unlike_legs = true")).contains(&"rear_shank"));
    assert!(hardware_names(&space_of(&quadruped(), "mirror = false")).contains(&"front_right_thigh"));
}

#[test]
fn a_longer_link_weighs_more_on_every_leg_and_its_motor_does_not_grow() {
    let original = quadruped();
    let robot = scaled(&space_of(&original, ""), "thigh", 1.15);
    assert!((thigh_m(&robot) / thigh_m(&original) - 1.15).abs() < 1e-6);
    for (index, (before, after)) in original.bodies.iter().zip(&robot.bodies).enumerate() {
        let structure_kg = if index % 3 == 2 { before.inertial.mass_kg - original.motors_kg(index) } else { 0.0 };
        assert!(
            (after.inertial.mass_kg - before.inertial.mass_kg - 0.15 * structure_kg).abs() < 1e-6,
            "{}",
            before.name
        );
        assert_eq!(after.inertial.inertia_kgm2.y_axis.y > before.inertial.inertia_kgm2.y_axis.y, index % 3 == 2);
    }
    assert_eq!(robot.joints, original.joints);
}

#[test]
fn a_stronger_motor_brings_its_mass_and_a_heavier_link() {
    let original = quadruped();
    let constraints = Constraints { motors: motors::builtin().to_vec(), ..Constraints::default() };
    let robot = scaled(&DesignSpace::new(&original, &constraints).unwrap(), "knee_motor_torque", 1.5);
    let ([old, new], gained) = ([&original, &robot].map(|it| &it.joints[2]), |body: usize| {
        robot.bodies[body].inertial.mass_kg - original.bodies[body].inertial.mass_kg
    });
    // The figures of the scaling laws, worked out by hand for 1.5 times the torque.
    assert!((new.actuator.torque_limit_nm - 36.0).abs() < 1e-4);
    assert!((gained(2) / old.motor.mass_kg - 0.29629).abs() < 1e-4 && (gained(3) / 0.4 - 0.31037).abs() < 1e-4);
    assert!((new.motor.motor_constant_nm_per_sqrt_w / old.motor.motor_constant_nm_per_sqrt_w - 1.2565).abs() < 1e-3);
    assert!(new.armature_kgm2 > old.armature_kgm2 && new.actuator.speed_limit_radps < old.actuator.speed_limit_radps);
    assert_eq!(robot.joints[1], original.joints[1]);
}

#[test]
fn axes_stops_springs_and_motors_never_move() {
    let mut rng = rng(5);
    for original in robots() {
        let space = space_of(&original, "");
        for _ in 0..10 {
            let robot = build(&space, &space.sample(&mut rng, 1.0));
            for (before, after) in original.joints.iter().zip(&robot.joints) {
                let (mut after, old) = (after.clone(), before.actuator);
                (after.actuator.kp_nm, after.actuator.kd_nms, after.actuator.nominal_rad) =
                    (old.kp_nm, old.kd_nms, old.nominal_rad);
                assert_eq!(*before, after);
            }
            assert!(
                original
                    .bodies
                    .iter()
                    .zip(&robot.bodies)
                    .all(|(it, other)| it.parent_from_body.rotation == other.parent_from_body.rotation)
            );
        }
    }
}

#[test]
fn a_range_holds_and_leaves_the_other_parts_alone() {
    let space = space_of(&quadruped(), "vary = { thigh = [220, 300] }");
    assert_eq!(hardware_names(&space), ["thigh"]);
    assert!(!space.admits_original());
    let mut rng = rng(2);
    let lengths_m: Vec<f64> = (0..20).map(|_| thigh_m(&build(&space, &space.sample(&mut rng, 2.0)))).collect();
    assert!(lengths_m.iter().all(|length_m| (0.2199..0.3001).contains(length_m)));
    assert!(lengths_m.iter().any(|&it| it > 0.299) && lengths_m.iter().any(|&it| it < 0.221));
}

#[test]
fn the_stance_height_is_in_millimetres() {
    let (original, space) = (quadruped(), space_of(&quadruped(), ""));
    let gained = scaled(&space, "stance_height", 1.03).standing_height_m() / original.standing_height_m() - 1.0;
    assert!((gained - 0.03).abs() < 0.002, "{gained}");
}

#[test]
fn a_long_bracket_at_the_hip_is_not_taken_for_the_shank() {
    let shank_mm = |robot: &Robot| space_of(robot, "").variables().find(|(_, it)| it.name == "shank").unwrap().1.value;
    let usual = bodyshop_robots::resolve(&["biped".into()]).remove(0).1.unwrap().robot;
    let mut stilted = usual.clone();
    for body in &mut stilted.bodies {
        if body.parent.is_some_and(|parent| usual.bodies[parent].parent == Some(0)) {
            body.parent_from_body.position_m.z -= 3e-3 * shank_mm(&usual);
        }
    }
    assert!((shank_mm(&stilted) - shank_mm(&usual)).abs() < 1e-6);
}
