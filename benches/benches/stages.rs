//! Times each stage between a robot's file and its simulation: `cargo bench -p bodyshop-benches [-- FILTER]`.

use std::error::Error;

use bodyshop_benches::{Scene, Timing, seconds};
use bodyshop_engine::{Environments, Gpu, KernelForm, Outcome, TaskSettings};
use bodyshop_robots::{families, import_urdf};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// Prints the stages whose label contains the filter.
struct Stages {
    robot: &'static str,
    filter: String,
}

impl Stages {
    fn wants(&self, stage: &str) -> bool {
        format!("{}/{stage}", self.robot).contains(&self.filter)
    }

    fn print(&self, stage: &str, seconds_each: f64, item: &str) {
        println!("{:<32}{:>12.3} µs per {item}", format!("{}/{stage}", self.robot), 1e6 * seconds_each);
    }

    fn time<T>(&self, stage: &str, items: usize, item: &str, mut work: impl FnMut() -> Fallible<T>) -> Fallible {
        if self.wants(stage) {
            self.print(stage, Timing::of(|| seconds(&mut work))?.median_seconds / items as f64, item);
        }
        Ok(())
    }

    fn run(&self, gpu: &Gpu, envs: usize) -> Fallible {
        let urdf = families::preset(self.robot).ok_or("no such built-in robot")?;
        let robots = [import_urdf(self.robot, &urdf)?.robot];
        self.time("import", 1, "robot", || Ok(import_urdf(self.robot, &urdf)?))?;

        for (form, name) in [(KernelForm::Table, "table"), (KernelForm::Unrolled, "unrolled")] {
            let scene = Scene { gpu, robots: &robots, envs, form };
            for (stage, measure) in [("physics", Scene::physics as fn(&_) -> _), ("env", Scene::env)] {
                let stage = format!("{stage}/{name}");
                if self.wants(&stage) {
                    self.print(&stage, measure(&scene)?.per_second.recip(), "step");
                }
            }
        }
        self.transfers(&Scene { gpu, robots: &robots, envs, form: KernelForm::Auto })
    }

    fn transfers(&self, scene: &Scene) -> Fallible {
        if !["designs", "step_host", "snapshot"].iter().any(|stage| self.wants(stage)) {
            return Ok(());
        }
        let (envs, groups) = (scene.envs, scene.groups());
        let mut environments = Environments::new(scene.gpu, &groups, &TaskSettings::default(), scene.form)?;
        let designs: Vec<_> = (0..groups[0].slots).map(|slot| (slot, groups[0].robot)).collect();
        self.time("designs", designs.len(), "design", || {
            environments.set_designs(&designs)?;
            scene.gpu.queue.submit([]);
            Ok(scene.gpu.wait()?)
        })?;
        let layout = environments.layout();
        let actions = vec![0.0; envs * layout.max_joints];
        let (mut observations, mut outcomes) = (vec![0.0; envs * layout.width()], vec![Outcome::default(); envs]);
        self.time("step_host", envs, "step", || {
            Ok(environments.step_host(&actions, &mut observations, &mut outcomes)?)
        })?;
        self.time("snapshot", envs, "environment", || Ok(environments.snapshot()?))
    }
}

fn main() -> Fallible {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let gpu = Gpu::open(std::env::var("BODYSHOP_ADAPTER").ok().as_deref())?;
    let envs = if gpu.is_software() { 1024 } else { 16_384 };
    println!("{}, {envs} environments", bodyshop_engine::gpu::describe(&gpu.info));
    for robot in ["quadruped", "humanoid", "hexapod"] {
        Stages { robot, filter: filter.clone() }.run(&gpu, envs)?;
    }
    Ok(())
}
