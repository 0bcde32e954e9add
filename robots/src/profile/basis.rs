//! What a robot file says in the place of a profile's entry, and checksums of what each entry rests on.
//!
//! Checksums are of the numbers that were read, so comments, layout and the meshes' folders do not count.

use std::collections::HashMap;

use sha2::{Digest, Sha256};
use toml::Value;

use super::entries::Place;
use super::{JointProfile, Profile};
use crate::tree::{Form, Link, LinkJoint, Solid};
use crate::{Geometry, LinkTree, Pose};

#[derive(Default)]
pub(super) struct Checksum(Sha256);

impl Checksum {
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.0.update(text);
        self.0.update([0]);
        self
    }

    /// Rounded, since the last bits of a pose depend on the platform's sines.
    fn numbers(&mut self, numbers: impl IntoIterator<Item = f64>) -> &mut Self {
        numbers.into_iter().for_each(|number| self.0.update(((number * 1e9 + 0.3).floor() as i64).to_le_bytes()));
        self
    }

    pub fn value(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::Float(number) => self.numbers([*number]),
            Value::String(text) => self.text(text),
            Value::Array(values) => values.iter().fold(self, Self::value),
            Value::Table(table) => {
                let sorted: std::collections::BTreeMap<_, _> = table.iter().collect();
                sorted.into_iter().fold(self, |sum, (key, value)| sum.text(key).value(value))
            }
            other => self.text(&other.to_string()),
        }
    }

    fn pose(&mut self, pose: Pose) -> &mut Self {
        self.numbers(pose.position_m.to_array()).numbers(glam::DMat3::from_quat(pose.rotation).to_cols_array())
    }

    fn solid(&mut self, solid: &Solid) -> &mut Self {
        self.pose(solid.link_from_solid);
        match &solid.form {
            Form::Primitive(geometry) => self.value(&Value::try_from(geometry).expect("plain data")),
            Form::Mesh { path, scale } => {
                self.text(path.rsplit(['/', '\\']).next().unwrap_or(path)).numbers(scale.to_array())
            }
        }
    }

    fn mass(&mut self, link: &Link) -> &mut Self {
        link.inertial.iter().fold(self, |sum, it| {
            sum.numbers([it.mass_kg]).numbers(it.com_m.to_array()).numbers(it.inertia_kgm2.to_cols_array())
        })
    }

    pub fn finish(&mut self) -> u32 {
        u32::from_le_bytes(*self.0.finalize_reset().first_chunk().expect("32 bytes"))
    }
}

/// A robot file, indexed by the names that a profile uses.
pub(super) struct Basis<'a> {
    tree: &'a LinkTree,
    links: HashMap<&'a str, usize>,
    /// What the file says of each movable joint, under a profile's keys.
    joints: HashMap<&'a str, Value>,
    /// For each link, the first link of its body.
    heads: Vec<usize>,
    /// The checksum of everything.
    pub whole: u32,
}

fn stated(joint: &LinkJoint) -> Value {
    let keys = JointProfile {
        nominal_rad: joint.nominal_rad,
        kp_nm: joint.kp_nm,
        kd_nms: joint.kd_nms,
        torque_limit_nm: joint.torque_limit_nm,
        speed_limit_radps: joint.speed_limit_radps,
        range_rad: joint.range_rad,
        armature_kgm2: joint.armature_kgm2,
        damping_nms: Some(joint.damping_nms.unwrap_or(0.0)),
        stiffness_nm: Some(joint.stiffness_nm.unwrap_or(0.0)),
        spring_rest_rad: Some(joint.spring_rest_rad.unwrap_or(0.0)),
        friction_nm: Some(joint.friction_nm.unwrap_or(0.0)),
        ..JointProfile::default()
    };
    Value::try_from(keys).expect("plain data")
}

impl<'a> Basis<'a> {
    pub fn of(tree: &'a LinkTree, profile: &Profile) -> Self {
        let locked = profile.locked.as_deref().unwrap_or_default();
        let (mut heads, mut joints, mut whole) = (Vec::<usize>::new(), HashMap::new(), Checksum::default());
        for (index, link) in tree.links.iter().enumerate() {
            let moves = link.joint.as_ref().is_some_and(|joint| !locked.contains(&joint.name));
            heads.push(link.parent.filter(|_| !moves).map_or(index, |parent| heads[parent]));
            whole.text(&link.name).numbers(link.parent.map(|it| it as f64)).pose(link.parent_from_link).mass(link);
            link.collisions.iter().chain(&link.visuals).fold(&mut whole, Checksum::solid);
            if let Some(joint) = &link.joint {
                let keys = stated(joint);
                whole.text(&joint.name).numbers(joint.axis.to_array()).value(&keys);
                joints.insert(joint.name.as_str(), keys);
            }
        }
        let links = tree.links.iter().enumerate().map(|(index, link)| (link.name.as_str(), index)).collect();
        Self { tree, links, joints, heads, whole: whole.finish() }
    }

    /// The links of the body that has this link.
    fn body(&self, link: &str) -> Vec<&'a Link> {
        let head = self.links.get(link).map(|&link| self.heads[link]);
        self.tree.links.iter().zip(&self.heads).filter(|(_, own)| Some(**own) == head).map(|(link, _)| link).collect()
    }

    /// The solids that import looks at: the collision solids of these links, or their visual ones if they have none.
    fn solids(links: &[&'a Link]) -> Vec<&'a Solid> {
        let collides = links.iter().any(|link| !link.collisions.is_empty());
        links.iter().flat_map(|link| if collides { &link.collisions } else { &link.visuals }).collect()
    }

    /// The file's own value in an entry's place, where it is one value.
    pub fn value(&self, place: &Place) -> Option<Value> {
        match place.section.as_str() {
            "joints" => self.joints.get(place.item.as_str())?.get(&place.key).cloned(),
            "ground_friction" => self.tree.ground_friction.map(Value::from),
            _ => None,
        }
    }

    /// Whether each of a foot's shapes has the size of a primitive on its body.
    pub fn has_primitives(&self, foot: &str, shapes: &Value) -> bool {
        let primitive = |solid: &Solid| match solid.form {
            Form::Primitive(geometry) => Value::try_from::<Geometry>(geometry).ok(),
            Form::Mesh { .. } => None,
        };
        let primitives: Vec<Value> = Self::solids(&self.body(foot)).into_iter().filter_map(primitive).collect();
        let mut shapes = shapes.as_array().into_iter().flatten();
        shapes.all(|shape| primitives.iter().any(|it| super::entries::agree(it, &shape["solid"])))
    }

    /// The checksum of the part of the file that an entry stands in for, or was fitted to.
    pub fn part(&self, place: &Place, value: &Value) -> u32 {
        let mut sum = Checksum::default();
        let joint = self.joints.get(place.item.as_str());
        let frames = |sum: &mut Checksum, links: &[&Link]| {
            links.iter().skip(1).fold(sum.numbers([links.len() as f64]), |sum, link| sum.pose(link.parent_from_link));
        };
        match place.section.as_str() {
            "feet" if !place.item.is_empty() => {
                let links = self.body(&place.item);
                frames(&mut sum, &links);
                Self::solids(&links).into_iter().fold(&mut sum, Checksum::solid);
            }
            "inertials" => {
                let links = self.body(&place.item);
                frames(&mut sum, &links);
                links.iter().fold(&mut sum, |sum, link| sum.mass(link));
            }
            "proxies" => {
                let links: Vec<&Link> = self.tree.links.iter().collect();
                frames(&mut sum, &links);
                Self::solids(&links).into_iter().fold(&mut sum, Checksum::solid);
            }
            "motors" if value.get("provenance").and_then(Value::as_str) == Some("estimated") => {
                let limits = ["torque_limit_nm", "speed_limit_radps"].map(|key| joint.and_then(|joint| joint.get(key)));
                limits.into_iter().flatten().fold(&mut sum, Checksum::value);
            }
            "joints" if place.key == "added_armature_kgm2" => {
                return self.part(&Place::new("joints", &place.item, "armature_kgm2"), value);
            }
            _ => {
                self.value(place).iter().fold(sum.numbers([f64::from(joint.is_some())]), Checksum::value);
            }
        }
        sum.finish()
    }
}
