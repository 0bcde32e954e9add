//! Points the Vulkan loader at the software driver that `setup.sh` installed, and names the fix when it finds none.

use std::path::Path;
use std::sync::LazyLock;

/// One instance serves the whole process: the Vulkan loader crashes when several threads create and drop them.
pub fn instance() -> &'static wgpu::Instance {
    static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
        #[cfg(target_os = "linux")]
        linux::prepare_loader();
        let descriptor = wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        wgpu::Instance::new(descriptor.with_env())
    });
    &INSTANCE
}

/// What to do about a GPU that the kernel knows and Vulkan does not. `None` if there is no such GPU.
pub fn missing_driver_remedy() -> Option<&'static str> {
    let has_hardware = super::adapters().iter().any(|info| info.device_type != wgpu::DeviceType::Cpu);
    if has_hardware { None } else { remedy_for_device_files(Path::new("/dev")) }
}

/// What to do when there is no adapter at all.
pub fn no_adapter_remedy() -> &'static str {
    missing_driver_remedy().unwrap_or(if cfg!(target_os = "linux") {
        "run ./setup.sh in the bodyshop sources, or install a Vulkan driver \
         (on Debian and Ubuntu: sudo apt-get install libvulkan1 mesa-vulkan-drivers)"
    } else {
        "install the current graphics driver from the GPU's maker"
    })
}

fn remedy_for_device_files(devices: &Path) -> Option<&'static str> {
    // The control file exists on every node with the driver, but a numbered file only where there is a card.
    let is_card = |name: &str| name.strip_prefix("nvidia").is_some_and(|minor| minor.parse::<u32>().is_ok());
    let mut names = devices.read_dir().ok()?.flatten().map(|entry| entry.file_name());
    if names.any(|name| is_card(&name.to_string_lossy())) {
        Some(
            "this machine has an NVIDIA GPU set up for CUDA but not for Vulkan: install the driver's graphics \
             libraries and the loader (Debian: nvidia-vulkan-icd libvulkan1; Ubuntu: libnvidia-gl-VERSION libvulkan1). \
             In a container, set NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics and install libvulkan1, libegl1 \
             and libxext6. Under Slurm, ask for a GPU with --gpus",
        )
    } else if devices.join("kfd").exists() {
        Some(
            "this machine has an AMD GPU set up for ROCm but not for Vulkan: install libvulkan1 and \
             mesa-vulkan-drivers, and join the group that owns /dev/dri/renderD*",
        )
    } else {
        None
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;

    const LOADER: &str = "libvulkan.so.1";

    pub fn prepare_loader() {
        // Mesa's device-selection layer reorders adapters, and complains where there is no display.
        set_default("NODEVICE_SELECT", "1");
        set_default("MESA_VK_IGNORE_CONFORMANCE_WARNING", "true");
        // Lavapipe stops at 256-bit vectors unless asked, and the unrolled kernels gain from 512.
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512vl") {
            set_default("LP_NATIVE_VECTOR_WIDTH", "512");
        }
        // It gives each thread one even share of a dispatch. Robots differ in cost and threads wake late, so with one
        // for each core, some cores idle.
        if let Ok(cores) = std::thread::available_parallelism()
            && cores.get() > 1
        {
            set_default("LP_NUM_THREADS", (2 * cores.get()).to_string());
        }

        let Some(prefix) = dirs::data_dir().map(|data| data.join("bodyshop/lavapipe")) else { return };
        let manifests = prefix.join("share/vulkan/icd.d");
        if manifests.is_dir() {
            set_default("VK_ADD_DRIVER_FILES", manifests);
            // Without a system loader, wgpu's request by name is answered by the copy that is already loaded.
            // SAFETY: the Vulkan loader's initialisers have no preconditions, and it is never unloaded.
            let loader = unsafe {
                libloading::Library::new(LOADER).or_else(|_| libloading::Library::new(prefix.join("lib").join(LOADER)))
            };
            std::mem::forget(loader);
        }
    }

    fn set_default(name: &str, value: impl AsRef<OsStr>) {
        if std::env::var_os(name).is_none() {
            // SAFETY: this runs once, before any driver is loaded, and Rust's own readers of the environment take a
            // lock. `adapters` documents what a program with other C threads must do.
            unsafe { std::env::set_var(name, value) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cuda_node_is_recognised_by_its_cards() {
        let devices = tempfile::tempdir().unwrap();
        std::fs::write(devices.path().join("nvidiactl"), "").unwrap();
        assert_eq!(remedy_for_device_files(devices.path()), None);
        std::fs::write(devices.path().join("nvidia3"), "").unwrap();
        assert!(remedy_for_device_files(devices.path()).unwrap().contains("NVIDIA_DRIVER_CAPABILITIES"));
    }
}
