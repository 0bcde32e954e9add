//! Finds ROS packages by the `package.xml` files around a robot's file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::xml::{self, Xml};

/// Other packages are looked for from so many folders above the file's own, so deep, and among so many folders each.
const LEVELS: usize = 3;
const DEPTH: usize = 3;
const MOST_FOLDERS: usize = 2000;

/// The package that holds a file, or else the file's folder.
pub(crate) fn package_of(file: &Path) -> &Path {
    let mut folders = file.ancestors().skip(1);
    folders.clone().find(|folder| folder.join("package.xml").is_file()).or(folders.next()).unwrap_or(file)
}

/// The packages around a file by name, the nearest of each name. `file` is absolute.
pub(super) fn around(file: &Path) -> HashMap<String, PathBuf> {
    let mut packages = HashMap::new();
    for top in package_of(file).ancestors().take(1 + LEVELS).filter(|top| top.parent().is_some()) {
        let is_folder = |it: &walkdir::DirEntry| it.file_type().is_dir() && (it.depth() == 0 || !is_hidden(it));
        let folders = WalkDir::new(top).max_depth(DEPTH).into_iter().filter_entry(is_folder).flatten();
        for folder in folders.take(MOST_FOLDERS).map(walkdir::DirEntry::into_path) {
            if let Some(name) = name_in(&folder.join("package.xml")) {
                packages.entry(name).or_insert(folder);
            }
        }
    }
    packages
}

fn is_hidden(entry: &walkdir::DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn name_in(manifest: &Path) -> Option<String> {
    let xml = Xml::guard("", &manifest.is_file().then(|| xml::read_text(manifest))?.ok()?).ok()?;
    let document = xml.parse().ok()?;
    Some(document.root_element().children().find(|it| it.has_tag_name("name"))?.text()?.trim().to_owned())
}
