use std::sync::OnceLock;

use bodyshop_engine::Gpu;
use bodyshop_engine::gpu::Tier;
use bodyshop_learn::train::Settings;
use bodyshop_learn::{Backend, Compute, download, upload};
use bodyshop_robots::{Robot, resolve};
use burn::tensor::{Device, Tensor};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub fn compute(backend: Backend) -> &'static Compute {
    static BOTH: OnceLock<[Compute; 2]> = OnceLock::new();
    let both = BOTH.get_or_init(|| {
        let gpu = Gpu::open(None).unwrap();
        [Backend::Cpu, Backend::Wgpu].map(|backend| Compute::with_backend(gpu.clone(), backend).unwrap())
    });
    &both[usize::from(backend == Backend::Wgpu)]
}

pub fn robots(names: &[&str]) -> Vec<Robot> {
    let names: Vec<String> = names.iter().map(|name| name.to_string()).collect();
    resolve(&names).into_iter().map(|(_, imported)| imported.unwrap().robot).collect()
}

pub fn rng(seed: u64) -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(seed)
}

pub fn random<const D: usize>(shape: [usize; D], seed: u64, device: &Device) -> Tensor<D> {
    let mut rng = rng(seed);
    upload((0..shape.iter().product()).map(|_| rng.random_range(-1.5..1.5)).collect(), shape, device)
}

pub fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    download(tensor).unwrap()
}

/// Compares relative to the largest expected entry, which must not be zero.
#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    let scale = expected.iter().fold(0.0f32, |largest, value| largest.max(value.abs()));
    assert!(scale > 0.0, "{what}: the expected values are all zero");
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance * scale, "{what}[{index}]: {found}, expected {expected}");
    }
}

/// A run small enough for a test, whose episodes end often, so that designs are exchanged.
pub fn tiny_settings(iterations: u64) -> Settings {
    let changes =
        "envs = 32\n[ppo]\nrollout_steps = 8\nminibatches = 2\n[curriculum]\nstart = 0.3\n[task]\nepisode_steps = 12";
    let settings = Settings::suited_to(Tier::Cpu, 2).overlaid(changes.parse().unwrap()).unwrap();
    Settings { steps: iterations * 32 * 8, ..settings }
}
