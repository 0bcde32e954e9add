//! Works out the profile that makes a robot file import as a given robot.

use glam::DVec3;
use toml::Value;

use super::basis::Basis;
use super::entries::{Entries, Place, agree, holds};
use super::{FootProfile, JointProfile, Profile, ProxyProfile, ShapeProfile, TrunkProfile};
use crate::{Imported, Joint, LinkTree, Pose, Robot, Source, import};

impl Profile {
    /// What it takes for `imported`'s file to import as `robot`, which is `imported.robot` or a redesign of it: every
    /// guess, and nothing that the file says itself.
    pub fn of(imported: &Imported, robot: &Robot) -> Self {
        Self::complete(imported, robot).beside(&imported.tree, &imported.source)
    }

    /// This complete profile, less what the file holds, and with the checksums that notice its edits.
    pub(crate) fn beside(&self, tree: &LinkTree, source: &Source) -> Self {
        let read_with = |profile: &Self| -> Entries {
            let read = import(tree.clone(), source.clone(), profile);
            read.map(|it| Self::complete(&it, &it.robot).entries()).unwrap_or_default()
        };
        let (basis, guesses) = (Basis::of(tree, self), read_with(&Self::default()));
        let in_file = |place: &Place, value: &Value| match place.kind() {
            "inertials" => true,
            "imu_position_m" => tree.imu_position_m.is_some(),
            "shapes" => basis.has_primitives(&place.item, value),
            _ => basis.value(place).is_some_and(|stated| agree(&stated, value)),
        };
        let mut left_out = self.entries();
        left_out.retain(|place, value| in_file(place, value));
        // Import does not believe all that a file says, so only reading it shows what can be left out.
        loop {
            let lean = self.retain(|place, _| !left_out.contains_key(place));
            let lean = lean.signed(&basis, |place, value| holds(&guesses, place, value));
            let (found, count) = (read_with(&lean), left_out.len());
            left_out.retain(|place, value| holds(&found, place, value));
            if left_out.len() == count {
                return lean;
            }
        }
    }

    /// Every entry that `robot` has a value for.
    pub(crate) fn complete(imported: &Imported, robot: &Robot) -> Self {
        let name_of = |body: usize| robot.bodies[body].name.to_string();
        let file_joints = imported.tree.links.iter().filter_map(|link| link.joint.as_ref());
        let locked = file_joints.filter(|it| !robot.joints.iter().any(|joint| *joint.name == it.name));
        let feet = robot.feet.iter().map(|foot| {
            let shapes = foot.shapes.iter().map(|shape| ShapeProfile {
                position_m: shape.owner_from_shape.position_m,
                rotation_xyzw: shape.owner_from_shape.rotation,
                solid: shape.geometry,
            });
            FootProfile { link: foot.name.to_string(), shapes: shapes.collect() }
        });
        let proxies = robot.proxies.iter().map(|proxy| ProxyProfile {
            body: name_of(proxy.body),
            centre_m: proxy.centre_m,
            radius_m: proxy.radius_m,
            on_foot: proxy.on_foot,
        });
        let mirrors =
            robot.bodies.iter().map(|body| (body.name.to_string(), body.mirror.map_or(String::new(), name_of)));
        let Pose { position_m, rotation } = robot.root_from_trunk;
        // Whole axes stay whole numbers, which are easier to read and give back the same rotation.
        let axis =
            |unit: DVec3| (rotation * unit).map(|x| if (x - x.round()).abs() < 1e-12 { x.round() + 0.0 } else { x });
        Self {
            name: Some(robot.name.to_string()),
            action_scale_rad: Some(robot.action_scale_rad),
            clock_scale: Some(robot.clock_scale),
            task_scale: Some(robot.task_scale),
            ground_friction: Some(robot.ground_friction),
            task_size_m: Some(robot.task_size_m),
            imu_position_m: Some(robot.imu_position_m),
            locked: Some(locked.map(|joint| joint.name.clone()).collect()),
            trunk: Some(TrunkProfile { forward: axis(DVec3::X), up: axis(DVec3::Z), origin_m: Some(position_m) }),
            joints: robot.joints.iter().map(|joint| (joint.name.to_string(), JointProfile::of(joint))).collect(),
            feet: Some(feet.collect()),
            mirrors: mirrors.collect(),
            inertials: robot.bodies.iter().map(|body| (body.name.to_string(), body.inertial)).collect(),
            proxies: Some(proxies.collect()),
            ..Self::default()
        }
        .pin_motors(robot)
    }
}

impl JointProfile {
    fn of(joint: &Joint) -> Self {
        Self {
            nominal_rad: Some(joint.actuator.nominal_rad),
            kp_nm: Some(joint.actuator.kp_nm),
            kd_nms: Some(joint.actuator.kd_nms),
            torque_limit_nm: Some(joint.actuator.torque_limit_nm),
            speed_limit_radps: Some(joint.actuator.speed_limit_radps),
            range_rad: Some(joint.range_rad),
            armature_kgm2: Some(joint.armature_kgm2),
            added_armature_kgm2: Some(joint.added_armature_kgm2).filter(|&added| added > 0.0),
            damping_nms: Some(joint.damping_nms),
            stiffness_nm: Some(joint.stiffness_nm),
            spring_rest_rad: Some(joint.spring_rest_rad),
            friction_nm: Some(joint.friction_nm),
            held: Some(joint.held),
        }
    }
}
