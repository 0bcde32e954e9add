//! Keeps compiled pipelines on disk between runs.
//!
//! The file is a CRC-32C followed by wgpu's data, whose own header holds its version and that of the driver.

use std::io;
use std::path::{Path, PathBuf};

use bodyshop_robots::files::write_atomically;

/// A cache only grows, so one past this size is started afresh.
const MAX_BYTES: usize = 256 << 20;

#[derive(Debug, Clone)]
pub struct DiskCache {
    pub pipelines: wgpu::PipelineCache,
    path: PathBuf,
}

impl DiskCache {
    /// Gives `None` on the back ends without pipeline caches, whose drivers keep their own.
    pub fn load(device: &wgpu::Device, info: &wgpu::AdapterInfo) -> Option<Self> {
        if !device.features().contains(wgpu::Features::PIPELINE_CACHE) {
            return None;
        }
        let path = dirs::cache_dir()?.join("bodyshop").join(wgpu::util::pipeline_cache_key(info)?);
        let data = read_intact(&path);
        let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: data.as_deref(), fallback: true };
        // SAFETY: the checksum shows that the data is what `get_data` gave, and wgpu discards another driver's.
        let pipelines = unsafe { device.create_pipeline_cache(&descriptor) };
        Some(Self { pipelines, path })
    }

    pub fn save(&self) -> io::Result<()> {
        self.pipelines.get_data().map_or(Ok(()), |data| write_checked(&self.path, &data))
    }
}

fn read_intact(path: &Path) -> Option<Vec<u8>> {
    let bytes = std::fs::read(path).ok()?;
    let (checksum, data) = bytes.split_first_chunk()?;
    (data.len() <= MAX_BYTES && u32::from_le_bytes(*checksum) == crc32c::crc32c(data)).then(|| data.to_vec())
}

fn write_checked(path: &Path, data: &[u8]) -> io::Result<()> {
    write_atomically(path, &[&crc32c::crc32c(data).to_le_bytes(), data].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_file_never_reaches_the_driver() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("cache");
        write_checked(&path, b"pipelines").unwrap();
        assert_eq!(read_intact(&path).unwrap(), b"pipelines");

        let whole = std::fs::read(&path).unwrap();
        for length in 0..whole.len() {
            std::fs::write(&path, &whole[..length]).unwrap();
            assert_eq!(read_intact(&path), None, "cut to {length} bytes");
        }
    }
}
