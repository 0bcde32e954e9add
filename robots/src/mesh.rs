//! Finds and reads the mesh files that a robot names.

use std::io;
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};

use crate::tree::{Form, Solid};
use crate::xml::Xml;
use crate::{Imported, Source, nearby};

const MAX_MESH_BYTES: u64 = 64 << 20;

impl Imported {
    /// The triangles of a mesh solid, scaled, in the solid's own frame. `None` for a primitive, and for a file that is
    /// absent or unreadable.
    pub fn mesh(&self, solid: &Solid) -> Option<Vec<[DVec3; 3]>> {
        self.source.triangles(&solid.form)
    }
}

impl Source {
    /// Where a mesh that the robot file names is on this machine.
    pub fn find_mesh(&self, written: &str) -> Option<PathBuf> {
        self.path.iter().chain(&self.original).find_map(|file| nearby::find(file, written))
    }

    pub(crate) fn triangles(&self, form: &Form) -> Option<Vec<[DVec3; 3]>> {
        let Form::Mesh { path, scale } = form else { return None };
        let path = self.find_mesh(path).filter(|path| path.metadata().is_ok_and(|it| it.len() <= MAX_MESH_BYTES))?;
        let mut bytes = std::fs::read(&path).ok()?;
        let loader = mesh_loader::Loader::default();
        let no_materials = |_: &Path| io::Result::Ok(Vec::new());
        let scene = match path.extension()?.to_ascii_lowercase().to_str()? {
            "stl" => {
                // CAD programs begin binary files with `solid` too, which the loader takes for text.
                if binary_stl_faces(&bytes, bytes.len() as u64).is_some() {
                    bytes[0] = 0;
                }
                loader.load_stl_from_slice(&bytes, &path)
            }
            "obj" => loader.load_obj_from_slice_with_reader(&bytes, &path, no_materials),
            "dae" => {
                Xml::guard("", &String::from_utf8_lossy(&bytes)).ok()?;
                loader.load_collada_from_slice(&bytes, &path)
            }
            _ => return None,
        };
        let mut triangles = Vec::new();
        for mesh in scene.ok()?.meshes {
            let corner = |index: u32| {
                let vertex = Vec3::from(*mesh.vertices.get(index as usize)?).as_dvec3() * *scale;
                vertex.is_finite().then_some(vertex)
            };
            triangles.extend(mesh.faces.iter().filter_map(|&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?])));
        }
        (!triangles.is_empty()).then_some(triangles)
    }
}

/// The number of triangles in a binary STL file, from its first 84 bytes and its size; `None` for any other file.
pub(crate) fn binary_stl_faces(head: &[u8], file_bytes: u64) -> Option<u32> {
    let faces = u32::from_le_bytes(*head.get(80..)?.first_chunk()?);
    (file_bytes == 84 + 50 * u64::from(faces)).then_some(faces)
}
