//! The container of models and checkpoints: a safetensors file with a versioned, checksummed header.

use std::collections::{BTreeMap, HashMap};

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The one metadata key. With several, their order in the file would vary from run to run.
const KEY: &str = "bodyshop";

/// A kind of file and the newest version of it that this build reads.
#[derive(Debug, Clone, Copy)]
pub struct ArchiveFormat {
    pub name: &'static str,
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
struct ArchiveHeader {
    format: String,
    version: u32,
    crc32c: u32,
    contents: serde_json::Value,
}

/// Why an archive could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is not a whole bodyshop {0} file")]
    Foreign(&'static str),
    #[error("it has format version {found}, and this bodyshop reads up to {known}; install a newer bodyshop")]
    Newer { found: u32, known: u32 },
    #[error("it is damaged ({0})")]
    Damaged(String),
}

/// Named arrays.
#[derive(Debug, Default)]
pub struct Archive(BTreeMap<String, (Dtype, Vec<usize>, Vec<u8>)>);

impl Archive {
    pub fn put_floats(&mut self, name: &str, shape: &[usize], values: &[f32]) {
        self.0.insert(name.to_owned(), (Dtype::F32, shape.to_vec(), bytemuck::cast_slice(values).to_vec()));
    }

    pub fn put_bytes(&mut self, name: &str, bytes: Vec<u8>) {
        self.0.insert(name.to_owned(), (Dtype::U8, vec![bytes.len()], bytes));
    }

    pub fn bytes(&self, name: &str) -> Result<&[u8], Unreadable> {
        self.0
            .get(name)
            .map(|entry| entry.2.as_slice())
            .ok_or_else(|| Unreadable::Damaged(format!("`{name}` is missing")))
    }

    /// An array that must hold `count` finite floats.
    pub fn floats(&self, name: &str, count: usize) -> Result<Vec<f32>, Unreadable> {
        let bytes = self.bytes(name)?;
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(bytes);
        if bytes.len() == count * size_of::<f32>() && values.iter().all(|value| value.is_finite()) {
            Ok(values)
        } else {
            Err(Unreadable::Damaged(format!("`{name}` does not hold {count} finite numbers")))
        }
    }

    fn checksum(&self, contents: &serde_json::Value) -> u32 {
        let header = crc32c::crc32c(contents.to_string().as_bytes());
        self.0.values().fold(header, |checksum, entry| crc32c::crc32c_append(checksum, &entry.2))
    }

    pub fn encode(&self, format: ArchiveFormat, contents: &impl Serialize) -> Vec<u8> {
        let contents = serde_json::to_value(contents).expect("headers are plain data");
        let header = ArchiveHeader {
            format: format.name.into(),
            version: format.version,
            crc32c: self.checksum(&contents),
            contents,
        };
        let metadata =
            HashMap::from([(KEY.to_owned(), serde_json::to_string(&header).expect("headers are plain data"))]);
        let views = self.0.iter().map(|(name, (dtype, shape, bytes))| {
            (name, TensorView::new(*dtype, shape.clone(), bytes).expect("each shape fits its array"))
        });
        safetensors::serialize(views, Some(metadata)).expect("the arrays are well formed")
    }

    pub fn decode<T: DeserializeOwned>(format: ArchiveFormat, bytes: &[u8]) -> Result<(Self, T), Unreadable> {
        let read = || {
            let header = SafeTensors::read_metadata(bytes).ok()?.1.metadata().as_ref()?.get(KEY)?.clone();
            let header =
                serde_json::from_str::<ArchiveHeader>(&header).ok().filter(|header| header.format == format.name)?;
            Some((header, SafeTensors::deserialize(bytes).ok()?))
        };
        let (header, tensors) = read().ok_or(Unreadable::Foreign(format.name))?;
        if header.version > format.version {
            return Err(Unreadable::Newer { found: header.version, known: format.version });
        }
        let entries = tensors
            .iter()
            .map(|(name, view)| (name.to_owned(), (view.dtype(), view.shape().to_vec(), view.data().to_vec())));
        let archive = Self(entries.collect());
        if archive.checksum(&header.contents) != header.crc32c {
            return Err(Unreadable::Damaged("its checksum does not match".into()));
        }
        let contents =
            serde_json::from_value(header.contents).map_err(|problem| Unreadable::Damaged(problem.to_string()))?;
        Ok((archive, contents))
    }
}
