//! What `bench` prints and saves, and the comparison with an earlier report.

use std::path::Path;

use anyhow::{Context, ensure};
use bodyshop_benches::{Machine, Measurement, Workload};
use bodyshop_engine::Gpu;
use serde::{Deserialize, Serialize};

use super::{BenchCase, FORMS};
use crate::exit::BadInput;
use crate::input_file;
use crate::terminal::table;

const FORMAT_VERSION: u32 = 1;
const MAX_REPORT_MIB: u64 = 16;
/// A rate is not to be trusted if other programs took more than this share of the cores.
const BUSY_SHARE: f64 = 0.1;

/// Where a benchmark ran.
#[derive(Serialize, Deserialize)]
pub struct Setting {
    adapter: String,
    driver: String,
    backend: String,
    software: bool,
    #[serde(flatten)]
    host: Machine,
    version: String,
}

impl Setting {
    pub fn of(gpu: &Gpu) -> Self {
        Self {
            adapter: gpu.info.name.clone(),
            driver: format!("{} {}", gpu.info.driver, gpu.info.driver_info).trim().into(),
            backend: gpu.info.backend.to_string(),
            software: gpu.is_software(),
            host: Machine::here(),
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }
}

impl std::fmt::Display for Setting {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { adapter, driver, backend, host, version, .. } = self;
        write!(out, "bodyshop {version} on {adapter}, {backend}, {driver}\n  {host}")
    }
}

#[derive(Serialize)]
pub struct BenchReport {
    format_version: u32,
    #[serde(flatten)]
    setting: Setting,
    /// Where the networks ran, if any did.
    pub networks: Option<&'static str>,
    /// Reading the robots and opening the device, which come before any result's `start_seconds`.
    ready_seconds: f64,
    pub results: Vec<BenchResult>,
}

#[derive(Serialize)]
pub struct BenchResult {
    #[serde(flatten)]
    pub measurement: Measurement,
    pub workload_hash: String,
    /// The share of the cores that other programs took.
    pub other_load: f64,
    /// This rate over that of `--against`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ratio: Option<f64>,
}

impl BenchReport {
    pub fn new(gpu: &Gpu, ready_seconds: f64) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            setting: Setting::of(gpu),
            networks: None,
            ready_seconds,
            results: Vec::new(),
        }
    }

    pub fn warning(&self) -> Option<String> {
        busy_warning("", self.results.iter().map(|result| result.other_load))
    }

    pub fn text(&self, earlier: Option<&Baseline>) -> String {
        let mut header = vec!["workload", "robots", "batch", "per second", "range", "of", "kernel"];
        header.extend(earlier.map(|_| "ratio"));
        let networks = self.networks.map(|place| format!("; networks on {place}")).unwrap_or_default();
        let against = earlier.map(|earlier| format!("against {}\n", earlier.setting)).unwrap_or_default();
        format!("{}{networks}\n{against}{}", self.setting, table(&header, self.results.iter().map(row)))
    }
}

fn busy_warning(when: &str, loads: impl Iterator<Item = f64>) -> Option<String> {
    let most = loads.fold(0.0, f64::max);
    (most > BUSY_SHARE).then(|| {
        format!(
            "warning: the machine was busy{when}: other programs took up to {:.0}% of its cores, so rates may be too low, \
             and by more than their ranges show",
            100.0 * most
        )
    })
}

/// A saved report.
#[derive(Deserialize)]
pub struct Baseline {
    #[serde(flatten)]
    setting: Setting,
    results: Vec<SavedResult>,
}

#[derive(Deserialize)]
struct SavedResult {
    workload: Workload,
    robots: Vec<String>,
    envs: usize,
    per_second: f64,
    workload_hash: String,
    other_load: f64,
}

impl Baseline {
    /// Reads a report, and refuses it unless it timed some of these cases and nothing that only looks like one.
    pub fn read(path: &Path, cases: &[BenchCase]) -> Result<Self, BadInput> {
        input_file::parse(path, MAX_REPORT_MIB, |text| {
            let foreign = "this is not a report that `bodyshop bench --save` wrote";
            let value: serde_json::Value = serde_json::from_str(text).context(foreign)?;
            let version = value["format_version"].as_u64().context(foreign)?;
            ensure!(version <= FORMAT_VERSION.into(), "a newer bodyshop wrote it (format {version}); upgrade this one");
            let baseline: Self = serde_json::from_value(value).context(foreign)?;
            ensure!(baseline.results.iter().all(|saved| saved.per_second > 0.0), foreign);
            let remedy = "give the robots, --envs, --form and --model that it was saved with";
            for case in cases.iter().filter(|case| baseline.rate_of(case).is_none()) {
                let key = (case.workload, case.envs, case.robots.len());
                if let Some(saved) = baseline.results.iter().find(|it| (it.workload, it.envs, it.robots.len()) == key) {
                    let (name, robots) = (case.workload.name(), saved.robots.join(", "));
                    anyhow::bail!("its `{name}` of {} ({robots}) is another workload; {remedy}", case.envs);
                }
            }
            ensure!(
                cases.iter().any(|case| baseline.rate_of(case).is_some()),
                "it has none of these workloads; {remedy}"
            );
            Ok(baseline)
        })
    }

    pub fn rate_of(&self, case: &BenchCase) -> Option<f64> {
        self.results.iter().find(|saved| saved.workload_hash == case.hash).map(|saved| saved.per_second)
    }

    pub fn warning(&self) -> Option<String> {
        busy_warning(" during the saved run", self.results.iter().map(|saved| saved.other_load))
    }
}

fn row(result: &BenchResult) -> Vec<String> {
    let Measurement { workload, robots, envs, per_second, per_second_range: [low, high], unit, simulated, .. } =
        &result.measurement;
    let used = |form| simulated.as_ref().is_some_and(|simulated| simulated.forms.contains(form));
    let forms: Vec<_> = FORMS.iter().filter(|(_, form)| used(form)).map(|(name, _)| *name).collect();
    let busy = if result.other_load > BUSY_SHARE { ", busy" } else { "" };
    let mut cells = vec![
        workload.name().into(),
        if let [robot] = &robots[..] { robot.clone() } else { format!("{} mixed", robots.len()) },
        envs.to_string(),
        rounded(*per_second),
        format!("{} to {}{busy}", rounded(*low), rounded(*high)),
        (*unit).into(),
        forms.join(" and "),
    ];
    cells.extend(result.ratio.map(|ratio| format!("{ratio:.2}×")));
    cells
}

fn rounded(rate: f64) -> String {
    match rate {
        1e6.. => format!("{:.2}M", rate / 1e6),
        1e3.. => format!("{:.1}k", rate / 1e3),
        _ => format!("{rate:.2}"),
    }
}
