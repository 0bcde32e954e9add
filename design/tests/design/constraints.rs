use bodyshop_design::{Constraints, DesignSpace, describe, name_matches, realise};
use bodyshop_robots::Robot;
use burn::tensor::Device;

use crate::fixtures::{assert_close, features, quadruped, reframed, rng};

fn space(toml: &str) -> Result<DesignSpace, String> {
    let constraints: Constraints = toml::from_str(toml).map_err(|error| error.to_string())?;
    DesignSpace::new(&reframed(&quadruped(), 1), &constraints).map_err(|error| error.to_string())
}

/// Checks random designs against the original, and that the critic would see the same robots.
fn for_designs(toml: &str, check: impl Fn(&Robot, &Robot)) {
    let (space, mut rng) = (space(toml).unwrap(), rng(1));
    for range in [0.0, 0.5, 1.0, 1.0, 50.0, 50.0] {
        let (robots, descriptions) = realise(&[(&space, &space.sample(&mut rng, range))], &Device::flex());
        check(&space.original(), &robots[0]);
        assert_close(&features(&describe(&[&robots[0]], &Device::flex()), 0), &features(&descriptions, 0), 2e-3);
    }
}

#[test]
fn released_masses_keep_their_total_and_motors_and_commands_stay() {
    for_designs("free = ['mass', 'size']", |original, robot| {
        assert!((robot.mass_kg() - original.mass_kg()).abs() < 1e-12);
        assert_eq!(robot.task_size_m, original.task_size_m);
        let motor = |joint: &bodyshop_robots::Joint| {
            [joint.actuator.torque_limit_nm, joint.actuator.speed_limit_radps, joint.armature_kgm2, joint.friction_nm]
        };
        assert!(robot.joints.iter().map(motor).eq(original.joints.iter().map(motor)));
    });
}

#[test]
fn budgets_and_payloads_hold() {
    let admits = |toml| space(toml).unwrap().admits_original();
    assert_eq!(["payload_kg = 2", "max_mass_kg = 20", "max_mass_kg = 14"].map(admits), [true, true, false]);
    for_designs("mass_kg = 12.5\npayload_kg = 2", |original, robot| {
        assert!((robot.mass_kg() - 14.5).abs() < 1e-12 && robot.bodies[0].inertial.mass_kg > 2.0);
        assert_eq!(original.mass_kg(), quadruped().mass_kg());
    });
    for_designs("space = 'paper'\nmax_mass_kg = 14", |_, robot| assert!(robot.mass_kg() <= 14.0 + 1e-12));
}

#[test]
fn frozen_links_and_joints_stay_bit_for_bit_and_so_do_their_twins() {
    for_designs(
        "freeze_links = ['trunk', 'fl_foot']\nfreeze_joints = ['h*_joint1']\nmass_kg = 15",
        |original, robot| {
            for body in [0, 3, 6] {
                assert_eq!(robot.bodies[body].inertial, original.bodies[body].inertial);
            }
            for body in [1, 4, 7, 10, 8, 11] {
                assert_eq!(robot.bodies[body].parent_from_body, original.bodies[body].parent_from_body);
            }
            assert_eq!(
                (&robot.feet[..2], &robot.joints[7], &robot.joints[10]),
                (&original.feet[..2], &original.joints[7], &original.joints[10])
            );
            assert!((robot.mass_kg() - 15.0).abs() < 1e-12);
        },
    );
}

#[test]
fn only_control_leaves_the_hardware_alone() {
    for_designs("only = ['control']", |original, robot| {
        let mut restored = robot.clone();
        (restored.action_scale_rad, restored.clock_scale) = (original.action_scale_rad, original.clock_scale);
        for (joint, before) in restored.joints.iter_mut().zip(&original.joints) {
            let (motor, before) = (&mut joint.actuator, before.actuator);
            (motor.kp_nm, motor.kd_nms, motor.nominal_rad) = (before.kp_nm, before.kd_nms, before.nominal_rad);
        }
        assert_eq!(&restored, original);
    });
    assert_eq!(space("only = ['control']").unwrap().independent().count(), 7);
    assert_eq!(space("only = ['kp', 'kd', 'action_scale', 'nominal']").unwrap().independent().count(), 3 + 6);
}

#[test]
fn bounds_hold_together_with_the_total_mass() {
    let toml = "free = ['motors', 'mass', 'position']
        bounds = [
            { quantity = 'link_mass_kg', names = ['*_link2'], min = 0.45, max = 0.5 },
            { quantity = 'link_mass_kg', names = ['trunk'], max = 7.1 },
            { quantity = 'torque_limit_nm', max = 20 },
            { quantity = 'position_shift_m', max = 0.003 },
        ]";
    for_designs(toml, |original, robot| {
        assert!((robot.mass_kg() - original.mass_kg()).abs() < 1e-12 && robot.bodies[0].inertial.mass_kg <= 7.1);
        assert!([3, 6, 9, 12].iter().all(|&body| (0.45..=0.5).contains(&robot.bodies[body].inertial.mass_kg)));
        assert!(robot.joints.iter().all(|joint| joint.actuator.torque_limit_nm <= 20.0));
        let shift_m = robot.bodies[1].parent_from_body.position_m - original.bodies[1].parent_from_body.position_m;
        assert!(shift_m.abs().max_element() <= 0.003 + 1e-15);
    });
    let least = reframed(&quadruped(), 1).joints[1].actuator.nominal_rad + 0.03;
    let toml = format!("bounds = [{{ quantity = 'nominal_rad', names = ['fl_joint1'], min = {least} }}]");
    for_designs(&toml, |_, robot| assert!(robot.joints[1].actuator.nominal_rad >= least));
}

#[test]
fn feet_keep_to_a_bound_on_positions() {
    for released in ["", "free = ['size', 'position']\n"] {
        for_designs(
            &format!("{released}bounds = [{{ quantity = 'position_shift_m', max = 0.001 }}]"),
            |original, robot| {
                let turn = original.poses(&original.nominal_rad())[3].rotation;
                let [before, after] =
                    [original, robot].map(|it| turn * it.feet[0].shapes[0].owner_from_shape.position_m);
                assert!((after - before).abs().max_element() < 0.001 + 1e-7, "{before} to {after}");
            },
        );
    }
}

#[test]
fn a_fixed_joint_can_be_named() {
    let imported = bodyshop_robots::resolve(&["quadruped".into()]).remove(0).1.unwrap();
    let foot = imported.tree.links.iter().find(|link| *link.name == *imported.robot.feet[0].name).unwrap();
    let name = foot.fixed_joint.clone().unwrap();
    let shank = |constraints: String| {
        let constraints: Constraints = toml::from_str(&constraints).unwrap();
        let space = DesignSpace::new(&imported.robot, &constraints.for_file(&imported)).unwrap();
        space.variables().find(|(_, it)| it.name == "shank").map(|(_, it)| it.max - it.value)
    };
    assert!(shank(String::new()).unwrap() > 30.0);
    assert_eq!(shank(format!("freeze_joints = ['{name}']")), None);
    let bounded = shank(format!("bounds = [{{ quantity = 'position_shift_m', names = ['{name}'], max = 0.005 }}]"));
    assert!((5.0..7.1).contains(&bounded.unwrap()), "{bounded:?}");
}

#[test]
fn impossible_requests_are_refused_with_the_reason() {
    for (toml, reason) in [
        ("mass_kg = 1", "out of reach"),
        ("max_mass_kg = 14\nonly = ['control']", "out of reach"),
        ("mass_kg = nan", "positive"),
        ("payload_kg = -1", "zero or more"),
        ("max_size_change = 15", "fraction"),
        ("freeze = ['control', 'hardware']", "nothing to redesign"),
        ("freeze = ['colour']", "not a parameter type"),
        ("freeze_links = ['tail']", "no link matches `tail`"),
        ("vary = { shin = [1, 2] }", "did you mean `shank`"),
        ("vary = { shank = [0.18, 0.26] }", "give a range in mm"),
        ("vary = { shank = [260, 180] }", "the smaller first"),
        ("space = 'paper'\nvary = { shank = [180, 260] }", "no variables"),
        ("mas_kg = 3", "unknown field"),
        ("bounds = [{ quantity = 'torque_limit_nm', max = 20 }]", "frozen"),
        ("bounds = [{ quantity = 'kp_nm', min = 30, max = 20 }]", "min <= max"),
        ("bounds = [{ quantity = 'kp_nm', min = 300 }]", "beyond the design space"),
        ("bounds = [{ quantity = 'nominal_rad', min = 3 }]", "beyond the design space"),
    ] {
        let error = space(toml).expect_err(toml);
        assert!(error.contains(reason), "{toml}: {error}");
    }
}

#[test]
fn a_star_matches_any_text() {
    for (pattern, matches) in
        [("*", true), ("FL_*", true), ("*calf", true), ("F*_*f", true), ("FL", false), ("FL_c*calf", false)]
    {
        assert_eq!(name_matches(pattern, "FL_calf"), matches, "{pattern}");
    }
}
