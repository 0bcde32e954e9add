//! Lists the adapters in a stable order, and picks one by index, name, PCI address or UUID.

use std::cmp::Reverse;

use wgpu::{AdapterInfo, DeviceType};

use super::{allocation, drivers};
use crate::EngineError;

/// Every adapter of this machine, best first: discrete, integrated, then software; a newer driver before an older.
///
/// On Linux, the first call to this or to [`Gpu::open`](super::Gpu::open) sets variables for the Vulkan loader. Make it
/// before starting C libraries whose threads read the environment.
pub fn adapters() -> Vec<AdapterInfo> {
    ranked().iter().map(wgpu::Adapter::get_info).collect()
}

/// One line that names the adapter, its back end and its driver, and says if it is software.
pub fn describe(info: &AdapterInfo) -> String {
    let place = match (info.device_type, info.device_pci_bus_id.as_str()) {
        (DeviceType::Cpu, _) => ", software".to_owned(),
        (_, "") => String::new(),
        (_, address) => format!(" at {address}"),
    };
    let driver = format!("{:?} {} {}", info.backend, info.driver, info.driver_info);
    format!("{}{place}, {}", info.name, driver.trim_end())
}

pub fn choose(wanted: Option<&str>) -> Result<wgpu::Adapter, EngineError> {
    let mut found = ranked();
    let infos: Vec<_> = found.iter().map(wgpu::Adapter::get_info).collect();
    let index = match wanted {
        Some(wanted) if !infos.is_empty() => position(&infos, wanted)?,
        _ => allocation::allocated()?[0],
    };
    Ok(found.swap_remove(index))
}

fn ranked() -> Vec<wgpu::Adapter> {
    let mut found = pollster::block_on(drivers::instance().enumerate_adapters(wgpu::Backends::all()));
    found.sort_by_cached_key(|adapter| rank(&adapter.get_info()));
    found
}

fn rank(info: &AdapterInfo) -> impl Ord + use<> {
    let kind = match info.device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    let version: Vec<u32> =
        info.driver_info.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect();
    (kind, info.backend as u8, info.device_pci_bus_id.clone(), Reverse(version))
}

fn position(infos: &[AdapterInfo], wanted: &str) -> Result<usize, EngineError> {
    let text = wanted.trim().to_lowercase();
    let found = match (text.parse::<usize>(), pci_address(&text)) {
        // Longer numbers are model names, such as 4090.
        (Ok(index), _) if text.len() <= 2 => (index < infos.len()).then_some(index),
        (_, Some(address)) => infos.iter().position(|info| pci_address(&info.device_pci_bus_id) == Some(address)),
        _ => infos.iter().position(|info| {
            describe(info).to_lowercase().contains(&text)
                || allocation::has_uuid(info, &text, allocation::NVIDIA_CARDS.as_ref())
        }),
    };
    found.ok_or_else(|| {
        let lines: Vec<_> = infos.iter().enumerate().map(|(i, info)| format!("  {i}: {}", describe(info))).collect();
        EngineError::UnknownAdapter { wanted: wanted.into(), available: lines.join("\n") }
    })
}

/// Domain, bus, device and function. `lspci` leaves the domain out, and `nvidia-smi` pads it to eight digits.
fn pci_address(text: &str) -> Option<[u32; 4]> {
    let fields: Option<Vec<_>> = text.split([':', '.']).map(|field| u32::from_str_radix(field, 16).ok()).collect();
    match fields.filter(|_| text.contains(':'))?[..] {
        [bus, device, function] => Some([0, bus, device, function]),
        [domain, bus, device, function] => Some([domain, bus, device, function]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine() -> Vec<AdapterInfo> {
        let adapter = |name: &str, kind, address: &str, driver: &str| AdapterInfo {
            name: name.into(),
            device_pci_bus_id: address.into(),
            driver_info: driver.into(),
            ..AdapterInfo::new(kind, wgpu::Backend::Vulkan)
        };
        let mut infos = vec![
            adapter("llvmpipe", DeviceType::Cpu, "", "Mesa 9.3.6 (LLVM 15.0.6)"),
            adapter("Intel UHD", DeviceType::IntegratedGpu, "0000:00:02.0", "Mesa 26.2.3"),
            adapter("NVIDIA RTX 4090", DeviceType::DiscreteGpu, "0000:c1:00.0", "580.65"),
            adapter("llvmpipe", DeviceType::Cpu, "", "Mesa 26.2.3 (LLVM 23.1.3)"),
            adapter("NVIDIA H100", DeviceType::DiscreteGpu, "0000:3b:00.0", "580.65"),
        ];
        infos.sort_by_key(rank);
        infos
    }

    #[test]
    fn real_gpus_come_first_and_newer_software_before_older() {
        let infos = machine();
        let names: Vec<_> = infos.iter().map(|info| info.name.as_str()).collect();
        assert_eq!(names, ["NVIDIA H100", "NVIDIA RTX 4090", "Intel UHD", "llvmpipe", "llvmpipe"]);
        assert!(infos[3].driver_info.starts_with("Mesa 26"));
    }

    #[test]
    fn adapters_are_chosen_as_people_write_them() {
        let cases = [("2", 2), (" h100 ", 0), ("4090", 1), ("c1:00.0", 1), ("00000000:C1:00.0", 1), ("software", 3)];
        for (wanted, index) in cases {
            assert_eq!(position(&machine(), wanted).unwrap(), index, "{wanted}");
        }
        for wanted in ["5", "radeon", "0000:3c:00.0"] {
            assert!(position(&machine(), wanted).unwrap_err().to_string().contains("1: NVIDIA RTX 4090"), "{wanted}");
        }
    }
}
