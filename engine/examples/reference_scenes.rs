//! Writes the robots of the self-check into a folder, each as a MuJoCo scene and as JSON, for `reference/record.py`.

use std::error::Error;
use std::f64::consts::FRAC_PI_2;
use std::path::PathBuf;

use bodyshop_robots::ground::{Block, Ground, Obstacle, Surface};
use bodyshop_robots::{Geometry, Imported, Pose, Robot, Shape, export, families, import_urdf, motors};
use glam::{DQuat, DVec2, DVec3};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give a folder to write into")?);
    let built_in = |name| import_urdf(name, &families::preset(name).expect("a built-in name"));
    let mut robots =
        ["quadruped", "biped", "humanoid", "hexapod"].map(built_in).into_iter().collect::<Result<Vec<_>, _>>()?;
    robots.extend([with_odd_feet(robots[0].clone()), with_flat_odd_feet(robots[1].clone())]);
    robots.extend([with_real_motors(robots[0].clone())]);
    let mut scenes: Vec<_> = robots.iter().map(|imported| (imported.clone(), Ground::default())).collect();
    let slope = Ground { gradient: DVec2::new(0.2, -0.15), height_m: 0.1, ..Ground::default() };
    for (robot, name, ground) in [(0, "boxes", boxes()), (4, "slope", slope.clone()), (5, "slope", slope)] {
        let mut imported = robots[robot].clone();
        imported.robot.name = format!("uneven-{name}-{}", imported.robot.name).into();
        scenes.push((imported, ground));
    }
    for (imported @ Imported { robot, .. }, ground) in &scenes {
        let path = folder.join(&*robot.name);
        std::fs::write(path.with_extension("xml"), export::mjcf_on(imported, robot, ground)?.text)?;
        std::fs::write(
            path.with_extension("json"),
            serde_json::json!({ "robot": robot, "ground": ground }).to_string(),
        )?;
    }
    Ok(())
}

/// One pyramid of steps, some stones, and a ramp that lies askew on its side.
fn boxes() -> Ground {
    let near = |obstacle, size, x_m, reach_m| {
        Surface::Generated(obstacle, size).ground().blocks_within(DVec2::new(x_m, 0.0), reach_m)
    };
    let rotation = DQuat::from_rotation_z(0.5) * DQuat::from_rotation_y(1.3);
    let world_from_block = Pose { position_m: DVec3::new(-1.0, 1.5, 0.0), rotation };
    let ramp = Block { world_from_block, half_size_m: DVec3::new(0.06, 0.3, 0.4) };
    let blocks = [near(Obstacle::Steps, 0.08, 1.9, 0.1), near(Obstacle::Rough, 0.05, -1.0, 0.3), vec![ramp]].concat();
    Ground { blocks, ..Ground::default() }
}

/// A capsule, a cylinder, three spheres and a box; with springs, skewed hinges, less friction and a displaced root.
fn with_odd_feet(mut quadruped: Imported) -> Imported {
    let robot = &mut quadruped.robot;
    let (radius_m, half_length_m) = (0.02, 0.015);
    let askew = DQuat::from_scaled_axis(DVec3::new(0.7, 0.4, 0.1));
    reshape(robot, 0, &[(Pose::turned(askew), Geometry::Capsule { radius_m, half_length_m })]);
    reshape(robot, 1, &[(Pose::turned(askew), Geometry::Cylinder { radius_m, half_length_m })]);
    reshape(robot, 2, &DVec3::AXES.map(|axis| (Pose::at(0.004 * axis), Geometry::Sphere { radius_m })));
    reshape(robot, 3, &[(Pose::turned(askew), Geometry::Box { half_size_m: DVec3::new(0.02, 0.015, 0.01) })]);
    for joint in &mut robot.joints {
        joint.axis = DQuat::IDENTITY.slerp(askew, 0.1) * joint.axis;
        (joint.stiffness_nm, joint.spring_rest_rad, joint.friction_nm) = (0.3, 0.7, 0.2);
    }
    robot.root_from_trunk = Pose { position_m: DVec3::new(0.1, -0.05, 0.02), rotation: askew };
    (robot.name, robot.ground_friction) = ("quadruped-odd-feet".into(), 0.6);
    quadruped
}

/// Motors so slow that a flailing leg reaches the speeds at which their torque falls.
fn with_real_motors(mut quadruped: Imported) -> Imported {
    let row = |model| motors::builtin().iter().find(|motor| motor.model.as_deref() == Some(model));
    let rows = ["XH540-W270", "EC-A4310-P2-36", "DM-J4340"].map(|model| row(model).expect("a row of the table"));
    quadruped.robot.joints.iter_mut().zip(rows.iter().cycle()).for_each(|(joint, motor)| joint.fit(motor));
    quadruped.robot.name = "quadruped-real-motors".into();
    quadruped
}

/// A disc on one side and two lying capsules on the other, so that all of their contact points come into play.
fn with_flat_odd_feet(mut biped: Imported) -> Imported {
    let robot = &mut biped.robot;
    reshape(robot, 0, &[(Pose::IDENTITY, Geometry::Cylinder { radius_m: 0.07, half_length_m: 0.012 })]);
    let rail = |side: f64| {
        let pose = Pose { position_m: DVec3::Y * 0.03 * side, rotation: DQuat::from_rotation_y(FRAC_PI_2) };
        (pose, Geometry::Capsule { radius_m: 0.012, half_length_m: 0.07 })
    };
    reshape(robot, 1, &[rail(-1.0), rail(1.0)]);
    robot.name = "biped-odd-feet".into();
    biped
}

/// Replaces a foot's shapes by others, placed relative to its first.
fn reshape(robot: &mut Robot, foot: usize, solids: &[(Pose, Geometry)]) {
    let shapes = &mut robot.feet[foot].shapes;
    let centre = shapes[0].owner_from_shape;
    *shapes = solids.iter().map(|&(pose, geometry)| Shape { owner_from_shape: centre * pose, geometry }).collect();
}
