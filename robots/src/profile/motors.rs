//! The motors that a profile states: rows of a table by name, or figures.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::Profile;
use super::entries::Place;
use crate::motors::{self, Datasheet, Figure, Motor};
use crate::{LinkTree, Robot, RobotError, nearest};

/// One joint's motor.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum MotorProfile {
    /// A row of the profile's `motor_table` or of the built-in one, by its model or by its maker and model.
    Named(String),
    /// Its figures.
    Figures(Box<Datasheet>),
}

// By hand, since an untagged enum would hide which key is at fault.
impl<'de> Deserialize<'de> for MotorProfile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = MotorProfile;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a motor's name, or a table of its figures")
            }

            fn visit_str<E>(self, name: &str) -> Result<MotorProfile, E> {
                Ok(MotorProfile::Named(name.into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<MotorProfile, A::Error> {
                Deserialize::deserialize(MapAccessDeserializer::new(map)).map(MotorProfile::Figures)
            }
        }
        deserializer.deserialize_any(Either)
    }
}

/// Whether `name` is `pattern` with any text in place of each `*`.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
    inner.is_some_and(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1)).is_some())
}

/// The entry for a joint: its own, or else that of the longest pattern that fits it.
fn entry_for<'a, T>(entries: &'a BTreeMap<String, T>, joint: &str) -> Option<&'a T> {
    let patterns = entries.iter().filter(|(pattern, _)| matches(pattern, joint));
    entries.get(joint).or_else(|| patterns.max_by_key(|(pattern, _)| pattern.len()).map(|(_, entry)| entry))
}

impl Profile {
    /// The motors that it states, by the name of their joint.
    pub(crate) fn stated_motors(&self, tree: &LinkTree) -> Result<BTreeMap<String, Motor>, RobotError> {
        let joints: Vec<_> = tree.links.iter().filter_map(|link| Some(link.joint.as_ref()?.name.as_str())).collect();
        for pattern in self.motors.keys().chain(self.motor_bodies.keys()) {
            if !joints.iter().any(|joint| matches(pattern, joint)) {
                self.find("movable joint", pattern, &joints)?;
            }
        }
        let beside = |table| Path::new(self.file.as_deref().unwrap_or_default()).with_file_name(table);
        let own = self.motor_table.as_ref().map(|table| motors::read_table(&beside(table))).transpose()?;
        let tables = [own.as_deref().unwrap_or_default(), motors::builtin()];
        let mut stated = BTreeMap::new();
        for (pattern, entry) in &self.motors {
            let fault = |(problem, remedy)| self.error(format!("the motor of `{pattern}`: {problem}"), remedy);
            let motor = match entry {
                MotorProfile::Named(name) => self.row(tables, name)?.clone(),
                MotorProfile::Figures(sheet) => sheet.clone().complete().map_err(fault)?,
            };
            stated.insert(pattern.clone(), motor);
        }
        Ok(joints.iter().filter_map(|&joint| Some((joint.to_owned(), entry_for(&stated, joint)?.clone()))).collect())
    }

    fn row<'a>(&self, tables: [&'a [Motor]; 2], name: &str) -> Result<&'a Motor, RobotError> {
        let is_called = |motor: &&Motor| {
            [motor.name().as_deref(), motor.model.as_deref()].iter().flatten().any(|it| it.eq_ignore_ascii_case(name))
        };
        let found = tables.map(|table| table.iter().filter(is_called).collect::<Vec<_>>());
        match found.iter().find(|rows| !rows.is_empty()).map(Vec::as_slice) {
            Some([only]) => Ok(only),
            Some(_) => Err(self.error(format!("several motors are called `{name}`"), "give the maker too")),
            None => {
                let models = tables.into_iter().flatten().filter_map(|motor| motor.model.as_deref());
                let hint = nearest(name.rsplit(' ').next().unwrap_or(name), models).unwrap_or_default();
                let remedy = format!("did you mean `{hint}`? Or give its figures, or a `motor_table`");
                Err(self.error(format!("no table has the motor `{name}`"), remedy))
            }
        }
    }

    /// The profile with the limits and armature of the motors that the user gave, wherever the user gave no others.
    /// The limits of a motor that bodyshop wrote are in the robot file.
    pub(crate) fn with_limits_of(&self, stated: &BTreeMap<String, Motor>) -> Self {
        let mut profile = self.clone();
        let entries = if stated.is_empty() { Default::default() } else { self.entries() };
        let was_written = |place| entries.get(&place).is_some_and(|value| !self.is_typed(&place, value));
        for (name, motor) in stated.iter().filter(|(name, _)| !was_written(Place::new("motors", name, ""))) {
            let joint = profile.joints.entry(name.clone()).or_default();
            let armature_kgm2 = joint.armature_kgm2;
            for (key, own, figure, value) in [
                ("torque_limit_nm", &mut joint.torque_limit_nm, Figure::PeakTorque, motor.peak_torque_nm),
                ("speed_limit_radps", &mut joint.speed_limit_radps, Figure::NoLoadSpeed, motor.no_load_speed_radps),
                ("armature_kgm2", &mut joint.armature_kgm2, Figure::Armature, motor.armature_kgm2),
            ] {
                if motor.states(figure) && (own.is_none() || was_written(Place::new("joints", name, key))) {
                    *own = Some(value);
                }
            }
            joint.added_armature_kgm2.take_if(|_| joint.armature_kgm2 != armature_kgm2);
        }
        profile
    }

    /// Gives `robot` the stated motors and estimates the others. Returns the notes on that.
    pub(crate) fn mount_motors(
        &self,
        robot: &mut Robot,
        mut stated: BTreeMap<String, Motor>,
    ) -> Result<Vec<String>, RobotError> {
        let bodies: Vec<&str> = robot.bodies.iter().map(|body| &*body.name).collect();
        let (mut carriers, mut estimated) = (Vec::new(), 0);
        for joint in &mut robot.joints {
            joint.motor = stated.remove(&*joint.name).unwrap_or_default();
            estimated += usize::from(joint.motor.is_unknown());
            let body = entry_for(&self.motor_bodies, &joint.name).map(|name| self.find("moving body", name, &bodies));
            carriers.push(body.transpose()?);
        }
        motors::mount(robot, carriers);
        let note = format!("the mass, rating and heat of {estimated} motors were estimated from their joints' limits");
        let mut notes = Vec::from_iter((estimated > 0).then_some(note));
        for (index, body) in robot.bodies.iter().enumerate() {
            let (motors_kg, body_kg) = (robot.motors_kg(index), body.inertial.mass_kg);
            if motors_kg > body_kg {
                let name = &body.name;
                notes.push(format!("`{name}` weighs {body_kg:.3} kg, but carries {motors_kg:.3} kg of stated motors"));
            }
        }
        Ok(notes)
    }

    /// Pins the motors of `robot` that an import would not estimate by itself.
    pub(super) fn pin_motors(mut self, robot: &Robot) -> Self {
        let mut anew = robot.without_estimated_motors();
        anew.estimate_motors();
        let all = anew.joints != robot.joints;
        for joint in robot.joints.iter().filter(|joint| all || !joint.motor.is_estimated()) {
            self.motors.insert(joint.name.to_string(), MotorProfile::Figures(Box::new((&joint.motor).into())));
            self.motor_bodies.insert(joint.name.to_string(), robot.bodies[joint.motor_body].name.to_string());
        }
        self
    }
}
