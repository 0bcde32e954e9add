//! The settings that change how a model is read.

use std::path::Path;

use glam::{DMat3, DQuat, DVec3};

use super::defaults::Styled;
use super::element::Element;
use crate::{Format, Pose, RobotError, Source};

const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];

/// What the `<compiler>` sections say.
pub struct Compiler {
    /// The size of the file's unit of angle.
    pub angle_unit_rad: f64,
    /// `None` takes mass from geoms only for a body with no `<inertial>`.
    pub inertia_from_geoms: Option<bool>,
    pub inertia_groups: [f64; 2],
    pub least_mass_kg: f64,
    pub least_inertia_kgm2: f64,
    pub balance_inertia: bool,
    pub total_mass_kg: Option<f64>,
    /// Finds and reads meshes.
    pub source: Source,
    mesh_folder: String,
    strip_path: bool,
    euler_sequence: String,
}

impl Compiler {
    pub fn read(root: &Element, path: &Path) -> Result<Self, RobotError> {
        let settings = Styled::merged(root, root.all("compiler"));
        let flag = |name| Ok::<_, RobotError>(settings.keyword(name, &["true", "false"])? == Some("true"));
        settings.keyword("coordinate", &["local"])?;
        let euler_sequence = settings.text("eulerseq").unwrap_or("xyz");
        if euler_sequence.len() != 3 || !euler_sequence.chars().all(|letter| "xyzXYZ".contains(letter)) {
            let problem = format!("has eulerseq=\"{euler_sequence:.80}\"");
            return Err(settings.source("eulerseq").error(problem, "give three of the letters x, y, z, X, Y, Z"));
        }
        let radians = settings.keyword("angle", &["degree", "radian"])? == Some("radian");
        let from_geoms = settings.keyword("inertiafromgeom", &["auto", "true", "false"])?;
        Ok(Self {
            angle_unit_rad: if radians { 1.0 } else { 1f64.to_radians() },
            inertia_from_geoms: from_geoms.and_then(|word| word.parse().ok()),
            inertia_groups: settings.array("inertiagrouprange")?.unwrap_or([0.0, 5.0]),
            least_mass_kg: settings.number("boundmass", 0.0)?,
            least_inertia_kgm2: settings.number("boundinertia", 0.0)?,
            balance_inertia: flag("balanceinertia")?,
            total_mass_kg: Some(settings.number("settotalmass", 0.0)?).filter(|&mass| mass > 0.0),
            source: Source::new(Some(path), String::new(), Format::Mjcf),
            mesh_folder: settings.text("meshdir").or(settings.text("assetdir")).unwrap_or_default().to_owned(),
            strip_path: flag("strippath")?,
            euler_sequence: euler_sequence.to_owned(),
        })
    }

    /// A mesh's `file` with the mesh folder in front.
    pub fn mesh_path(&self, file: &str) -> String {
        let file = if self.strip_path { file.rsplit(['/', '\\']).next().unwrap_or(file) } else { file };
        Path::new(&self.mesh_folder).join(file).display().to_string()
    }

    /// An element's frame in its parent's, from `pos` and any form of orientation.
    pub fn pose(&self, styled: &Styled) -> Result<Pose, RobotError> {
        let position_m = DVec3::from(styled.array("pos")?.unwrap_or_default());
        for layer in &styled.layers {
            let mut forms = ORIENTATIONS.into_iter().filter(|form| layer.text(form).is_some());
            let Some(form) = forms.next() else { continue };
            if let Some(other) = forms.next() {
                return Err(layer.error(format!("has both `{form}` and `{other}`"), "keep one of them"));
            }
            let rotation = self.rotation(layer, form)?.unwrap_or_default();
            if !rotation.is_normalized() {
                return Err(layer.error(format!("has a `{form}` with no direction"), "make its vectors non-zero"));
            }
            return Ok(Pose { position_m, rotation });
        }
        Ok(Pose::at(position_m))
    }

    fn rotation(&self, element: &Element, form: &str) -> Result<Option<DQuat>, RobotError> {
        Ok(match form {
            "quat" => element.array(form)?.map(|[w, x, y, z]| DQuat::from_xyzw(x, y, z, w).normalize()),
            "axisangle" => element.array(form)?.map(|[x, y, z, angle]| {
                DQuat::from_axis_angle(DVec3::new(x, y, z).normalize(), angle * self.angle_unit_rad)
            }),
            "euler" => element.array(form)?.map(|angles| self.euler(angles)),
            "xyaxes" => element.array::<6>(form)?.map(|axes| {
                let x = DVec3::from_slice(&axes).normalize();
                let y = DVec3::from_slice(&axes[3..]).reject_from_normalized(x).normalize();
                DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)))
            }),
            _ => element.array(form)?.map(|axis| turn_z_to(DVec3::from(axis).normalize())),
        })
    }

    /// Lower-case letters turn about the moving axes, and upper-case ones about the fixed axes.
    fn euler(&self, angles: [f64; 3]) -> DQuat {
        self.euler_sequence.bytes().zip(angles).fold(DQuat::IDENTITY, |rotation, (letter, angle)| {
            let axis = DVec3::AXES[usize::from(letter.to_ascii_lowercase() - b'x')];
            let turn = DQuat::from_axis_angle(axis, angle * self.angle_unit_rad);
            if letter.is_ascii_lowercase() { rotation * turn } else { turn * rotation }
        })
    }
}

/// The shortest turn from z to a unit direction; about x when they are opposite, as in MuJoCo.
pub fn turn_z_to(direction: DVec3) -> DQuat {
    let normal = DVec3::Z.cross(direction);
    let axis = if normal.length() < 1e-10 { DVec3::X } else { normal.normalize() };
    DQuat::from_axis_angle(axis, normal.length().atan2(direction.z))
}
