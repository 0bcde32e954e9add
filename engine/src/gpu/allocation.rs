//! Which adapters this process may use.
//!
//! Schedulers name a job's GPUs in variables that CUDA and ROCm obey and Vulkan ignores, so they are applied here.

use std::path::Path;

use wgpu::{AdapterInfo, DeviceType};

use crate::EngineError;

const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;
/// Where NVIDIA's driver describes each card, in a folder named by its PCI address.
pub const NVIDIA_CARDS: &str = "/proc/driver/nvidia/gpus";

/// The adapters to use when none is named, as indices into [`adapters`](super::adapters). There is at least one.
///
/// They are those of the best kind, narrowed by `CUDA_VISIBLE_DEVICES` or `ROCR_VISIBLE_DEVICES` where that is set.
pub fn allocated() -> Result<Vec<usize>, EngineError> {
    allocate(&super::adapters(), |name| std::env::var(name).ok(), Path::new(NVIDIA_CARDS))
}

fn allocate(
    infos: &[AdapterInfo],
    variable: impl Fn(&str) -> Option<String>,
    cards: &Path,
) -> Result<Vec<usize>, EngineError> {
    let best =
        infos.first().ok_or_else(|| EngineError::NoAdapter { remedy: super::drivers::no_adapter_remedy().into() })?;
    if best.device_type == DeviceType::Cpu {
        return Ok(vec![0]);
    }
    let kind = |info: &AdapterInfo| (info.device_type, info.backend, info.vendor);
    let mut peers: Vec<usize> = (0..infos.len()).filter(|&index| kind(&infos[index]) == kind(best)).collect();
    // Two drivers may offer one card.
    peers.dedup_by(|a, b| {
        let [a, b] = [*a, *b].map(|index| &infos[index].device_pci_bus_id);
        a == b && !a.is_empty()
    });
    let name = match best.vendor {
        NVIDIA => "CUDA_VISIBLE_DEVICES",
        AMD => "ROCR_VISIBLE_DEVICES",
        _ => return Ok(peers),
    };
    let Some(granted) = variable(name) else { return Ok(peers) };
    // Slurm counts in PCI order the cards that the job can open, and those are the ones that Vulkan lists.
    let find = |entry: &str| match entry.parse::<usize>() {
        Ok(number) => peers.get(number).copied(),
        Err(_) => peers.iter().copied().find(|&index| has_uuid(&infos[index], entry, cards)),
    };
    granted.split(',').map(|entry| find(entry.trim())).collect::<Option<_>>().ok_or_else(|| {
        EngineError::BadInput(format!(
            "{name}=`{granted}` does not name GPUs among the {} that Vulkan sees; ask the scheduler for a whole GPU, \
             unset the variable, or choose with --adapter",
            peers.len()
        ))
    })
}

/// Whether the adapter is the NVIDIA card whose UUID starts with `prefix`, such as `GPU-8932f937`.
pub fn has_uuid(info: &AdapterInfo, prefix: &str, cards: &Path) -> bool {
    let prefix = prefix.to_lowercase();
    let text = std::fs::read_to_string(cards.join(&info.device_pci_bus_id).join("information")).unwrap_or_default();
    let uuid = text.lines().find_map(|line| line.strip_prefix("GPU UUID:"));
    prefix.starts_with("gpu-") && uuid.is_some_and(|uuid| uuid.trim().to_lowercase().starts_with(&prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a job is given on a node with these NVIDIA cards and a software adapter.
    fn granted(buses: &[&str], visible: Option<&str>) -> Result<Vec<usize>, EngineError> {
        let cards = tempfile::tempdir().unwrap();
        let card = |bus: &&str| {
            let address = format!("0000:{bus}:00.0");
            let text = format!("Model: \t\t NVIDIA H100\nGPU UUID: \t GPU-{bus}aa-1234\nBus Location: \t {address}\n");
            std::fs::create_dir_all(cards.path().join(&address)).unwrap();
            std::fs::write(cards.path().join(&address).join("information"), text).unwrap();
            let blank = AdapterInfo::new(DeviceType::DiscreteGpu, wgpu::Backend::Vulkan);
            AdapterInfo { vendor: NVIDIA, device_pci_bus_id: address, ..blank }
        };
        let software = AdapterInfo::new(DeviceType::Cpu, wgpu::Backend::Vulkan);
        let infos: Vec<_> = buses.iter().map(card).chain([software]).collect();
        allocate(&infos, |name| visible.filter(|_| name == "CUDA_VISIBLE_DEVICES").map(String::from), cards.path())
    }

    #[test]
    fn without_a_scheduler_every_card_is_allocated_once() {
        assert_eq!(granted(&["1b", "3c", "3c", "9a"], None).unwrap(), [0, 1, 3]);
        assert_eq!(granted(&[], Some("")).unwrap(), [0]);
    }

    #[test]
    fn a_scheduler_grants_cards_by_number_or_uuid() {
        assert_eq!(granted(&["1b", "3c", "9a"], Some("2, 1")).unwrap(), [2, 1]);
        assert_eq!(granted(&["1b", "3c", "9a"], Some("GPU-9AAA-1234,GPU-1baa")).unwrap(), [2, 0]);
    }

    #[test]
    fn a_job_never_falls_back_to_a_card_that_it_was_not_granted() {
        for visible in ["", "-1", "NoDevFiles", "2", "0,2", "GPU-ffff", "MIG-1baa"] {
            assert!(granted(&["1b", "3c"], Some(visible)).unwrap_err().is_bad_input(), "{visible}");
        }
    }
}
