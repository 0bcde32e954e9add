//! Files that a report carries inside itself, so that they are there wherever the page is opened.

use std::io::{Cursor, Write};
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bodyshop_record::RobotResult;
use bodyshop_robots::Profile;
use minijinja::{Value, context};
use zip::write::SimpleFileOptions;

use crate::Folder;
use crate::web::href;

/// A link that saves a file.
pub struct Download(pub(super) Value);

impl Download {
    /// A file whose bytes are in the page.
    pub fn inside(label: &str, name: &str, media_type: &str, bytes: &[u8]) -> Self {
        let href = Value::from_safe_string(format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)));
        Self(context! { label, name, href })
    }
}

/// A CSV file in which no text can act as a spreadsheet's formula.
pub(super) fn csv_text(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let inert = |cell: String| {
        let is_formula =
            cell.trim_start().starts_with(['=', '+', '-', '@']) && !cell.parse::<f64>().is_ok_and(f64::is_finite);
        if is_formula { format!("'{cell}") } else { cell }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [header.iter().map(|&name| name.to_owned()).collect()].into_iter().chain(rows) {
        writer.write_record(row.into_iter().map(inert)).expect("rows as long as their header go into memory");
    }
    String::from_utf8(writer.into_inner().expect("memory takes it")).expect("the cells are text")
}

/// A zip archive of some named files.
fn zip_of<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        // Weights do not compress.
        let method =
            if name.ends_with(".onnx") { zip::CompressionMethod::Stored } else { zip::CompressionMethod::Deflated };
        archive.start_file(name, SimpleFileOptions::default().compression_method(method)).expect("the names differ");
        archive.write_all(bytes).expect("memory takes it");
    }
    archive.finish().expect("memory takes it").into_inner()
}

impl Folder {
    /// The result's URDF and scene with their profiles, and its policy if asked, as one archive with its name.
    pub(crate) fn archive(
        &self,
        result: &RobotResult,
        parts_csv: Option<&str>,
        with_policy: bool,
    ) -> Option<(String, Vec<u8>)> {
        let urdf = Path::new(result.file.as_ref()?);
        let robots = [urdf.to_owned(), urdf.with_extension("scene.xml")];
        let policy = result.policy.iter().filter(|_| with_policy).map(Into::into);
        let paths = robots.iter().flat_map(|file| [file.clone(), Profile::path_beside(file)]).chain(policy);
        let files: Vec<(String, Vec<u8>)> =
            paths.filter_map(|path| Some((path.file_name()?.to_str()?.to_owned(), self.read(&path)?))).collect();
        let named = files
            .iter()
            .map(|(name, bytes)| (name.as_str(), &bytes[..]))
            .chain(parts_csv.map(|it| ("parts.csv", it.as_bytes())));
        (!files.is_empty()).then_some((format!("{}.zip", urdf.file_stem()?.to_str()?), zip_of(named)))
    }

    /// The whole result. A policy that is left out of it gets a link into the run's folder.
    pub(super) fn bundle(&self, result: &RobotResult, parts_csv: &str, with_policy: bool) -> Vec<Download> {
        let label = match (&result.policy, with_policy) {
            (Some(_), true) => "The whole result: URDF, profile, MuJoCo scene and policy (zip)",
            _ => "URDF, profile and MuJoCo scene (zip)",
        };
        let archive = self
            .archive(result, Some(parts_csv), with_policy)
            .map(|(name, bytes)| Download::inside(label, &name, "application/zip", &bytes));
        let linked = result.policy.as_deref().filter(|_| !with_policy).map(href);
        archive
            .into_iter()
            .chain(linked.map(|href| Download(context! { label => "Policy, from the run's folder", name => "", href })))
            .collect()
    }
}
