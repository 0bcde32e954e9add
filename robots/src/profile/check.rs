//! Refuses a profile with impossible numbers, or with names that its robot lacks.

use glam::DVec3;

use super::{JointProfile, Profile};
use crate::{LinkTree, RobotError, nearest};

/// No quantity of a real robot comes near this in SI units, and NaN fails the comparison.
const LARGEST: f64 = 1e12;

fn positive(value: f64) -> bool {
    value > 0.0 && value < LARGEST
}

fn bounded(vector: DVec3) -> bool {
    vector.length() < LARGEST
}

impl Profile {
    /// An error in this profile.
    pub(crate) fn error(&self, problem: impl ToString, remedy: impl ToString) -> RobotError {
        RobotError::new(self.file.as_deref().unwrap_or("profile"), problem, remedy)
    }

    /// The position of `name` among the names of its `kind`.
    pub(crate) fn find(&self, kind: &str, name: &str, names: &[&str]) -> Result<usize, RobotError> {
        names.iter().position(|known| *known == name).ok_or_else(|| {
            let hint = nearest(name, names.iter().copied());
            let remedy = hint.map_or("remove it".into(), |hint| format!("did you mean `{hint}`?"));
            self.error(format!("the robot has no {kind} `{name}`"), remedy)
        })
    }

    /// Checks what can be checked before the links are merged.
    pub(crate) fn check(&self, tree: &LinkTree) -> Result<(), RobotError> {
        let joints: Vec<_> = tree.links.iter().filter_map(|link| Some(link.joint.as_ref()?.name.as_str())).collect();
        for name in self.joints.keys().chain(self.locked.iter().flatten()) {
            self.find("movable joint", name, &joints)?;
        }
        let require = |holds: bool, item: &str, remedy: &str| {
            if holds { Ok(()) } else { Err(self.error(format!("{item} is impossible"), remedy)) }
        };
        for (key, value) in [
            ("`action_scale_rad`", self.action_scale_rad),
            ("`clock_scale`", self.clock_scale),
            ("`task_scale`", self.task_scale.map(|scale| scale.mass_kg)),
            ("`ground_friction`", self.ground_friction),
            ("`task_size_m`", self.task_size_m),
        ] {
            require(value.is_none_or(positive), key, "give a number above zero")?;
        }
        let mut speeds_mps = self.task_scale.iter().flat_map(|scale| scale.top_speed_mps);
        require(speeds_mps.all(|speed| speed == 0.0 || positive(speed)), "`task_scale`", "give no negative speed")?;
        require(self.imu_position_m.is_none_or(bounded), "`imu_position_m`", "give three finite numbers")?;
        if let Some(trunk) = &self.trunk {
            let holds = positive(trunk.up.cross(trunk.forward).length()) && trunk.origin_m.is_none_or(bounded);
            require(holds && trunk.rotation().is_finite(), "`trunk`", "give `forward` and `up` different directions")?;
        }
        for (name, joint) in &self.joints {
            if let Some((key, remedy)) = joint.fault() {
                require(false, &format!("`{key}` of joint `{name}`"), remedy)?;
            }
        }
        require(
            self.feet.as_ref().is_none_or(|feet| !feet.is_empty()),
            "an empty `feet`",
            "name a foot, or delete it",
        )?;
        for foot in self.feet.iter().flatten() {
            let holds = foot.shapes.iter().all(|shape| {
                let placed = bounded(shape.position_m) && positive(shape.rotation_xyzw.length());
                placed && DVec3::AXES.iter().all(|&axis| positive(shape.solid.reach_m(axis)))
            });
            require(holds, &format!("a shape of foot `{}`", foot.link), "give it a size above zero and a finite pose")?;
        }
        for (name, inertial) in &self.inertials {
            let holds = positive(inertial.mass_kg) && bounded(inertial.com_m) && positive(inertial.trace_kgm2());
            let item = format!("the inertial of `{name}`");
            let entries = inertial.inertia_kgm2.to_cols_array();
            require(
                holds && entries.iter().all(|entry| entry.abs() < LARGEST),
                &item,
                "give a mass and inertia above zero",
            )?;
        }
        for proxy in self.proxies.iter().flatten() {
            let holds = positive(proxy.radius_m) && bounded(proxy.centre_m);
            require(holds, &format!("a proxy of `{}`", proxy.body), "give a radius above zero and a finite centre")?;
        }
        Ok(())
    }
}

impl JointProfile {
    /// The first key with an impossible value, and the remedy.
    fn fault(&self) -> Option<(&'static str, &'static str)> {
        let amounts = [
            ("kp_nm", self.kp_nm),
            ("kd_nms", self.kd_nms),
            ("torque_limit_nm", self.torque_limit_nm),
            ("speed_limit_radps", self.speed_limit_radps),
            ("armature_kgm2", self.armature_kgm2),
            ("added_armature_kgm2", self.added_armature_kgm2),
            ("damping_nms", self.damping_nms),
            ("stiffness_nm", self.stiffness_nm),
            ("friction_nm", self.friction_nm),
        ];
        if let Some((key, _)) = amounts.iter().find(|(_, value)| value.is_some_and(|x| x != 0.0 && !positive(x))) {
            return Some((key, "give a finite number that is not negative"));
        }
        if self.range_rad.is_some_and(|[lower, upper]| !positive(upper - lower) && upper - lower != 0.0) {
            return Some(("range_rad", "give the lower limit and then the upper, in radians"));
        }
        if self.spring_rest_rad.is_some_and(|rest| !(-LARGEST..LARGEST).contains(&rest)) {
            return Some(("spring_rest_rad", "give a finite angle in radians"));
        }
        let angle = |nominal: f64| nominal.abs() <= std::f64::consts::TAU;
        (!self.nominal_rad.is_none_or(angle)).then_some(("nominal_rad", "give the angle in radians, within ±2π"))
    }
}
