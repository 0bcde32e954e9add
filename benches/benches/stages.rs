//! Times each entry point of the libraries, on small inputs and on tenfold ones: `cargo bench --bench stages [-- FILTER…]`.

use bodyshop_benches::{BenchScene, Timing, seconds};
use bodyshop_design::{
    BoxError, Constraints, DesignSpace, Evaluator, Method, Objective, PAPER_PENALTY, Search, Trial, robots_of, search,
};
use bodyshop_engine::{Environments, Gpu, KernelForm, Outcome, Surface, TaskSettings, stands};
use bodyshop_learn::train::{Job, RandomDesigns, Settings, Trainer};
use bodyshop_learn::{Agent, Alone, Compute, Model};
use bodyshop_robots::render::contact_sheet;
use bodyshop_robots::{Imported, Robot, export, resolve};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const INPUTS: [(&str, &str); 4] = [
    ("6-joints", concat!(env!("CARGO_MANIFEST_DIR"), "/robots/6_joints.urdf")),
    ("60-joints", concat!(env!("CARGO_MANIFEST_DIR"), "/robots/60_joints.urdf")),
    ("50-robots", "generated:any:50:41"),
    ("500-robots", "generated:any:500:41"),
];
/// Designs, or episodes, for each robot.
const EACH: usize = 16;

type Fallible<T = ()> = Result<T, BoxError>;

/// Prints the stages of one input whose label contains any of the filters.
struct Stages<'a> {
    input: &'a str,
    filters: &'a [String],
    compute: &'a Compute,
    robots: &'a [Robot],
}

impl Stages<'_> {
    fn wants(&self, stage: &str) -> bool {
        let label = format!("{}/{stage}", self.input);
        self.filters.is_empty() || self.filters.iter().any(|filter| label.contains(filter))
    }

    fn time<T>(&self, stage: &str, mut work: impl FnMut() -> Fallible<T>) -> Fallible {
        if self.wants(stage) {
            HEAP.reset_peak_usage();
            let Timing { first_seconds, median_seconds, .. } = Timing::of(|| seconds(&mut work))?;
            let (label, heap_mb) = (format!("{}/{stage}", self.input), HEAP.peak_usage() as f64 / 1e6);
            println!("{label:<28}{:>12.2}{:>12.2}{heap_mb:>10.0}", 1e3 * first_seconds, 1e3 * median_seconds);
        }
        Ok(())
    }

    fn files(&self, name: &str, imports: &[Imported]) -> Fallible {
        self.time("resolve", || Ok(resolve(&[name.to_owned()])))?;
        let both = |it: &Imported| Ok([export::urdf(it, &it.robot)?, export::mjcf(it, &it.robot)?]);
        self.time("export", || imports.iter().map(both).collect::<Fallible<Vec<_>>>())?;
        self.time("contact_sheet", || Ok(contact_sheet(&Vec::from_iter(imports))))
    }

    fn engine(&self, envs: usize) -> Fallible {
        let (gpu, robots) = (self.compute.gpu(), self.robots);
        self.time("stands", || Ok(stands(gpu, &Vec::from_iter(robots))?))?;
        if !["environments", "set_designs", "step_host", "snapshot"].iter().any(|stage| self.wants(stage)) {
            return Ok(());
        }
        let groups = BenchScene { gpu, robots, envs, form: KernelForm::Auto, surface: &Surface::Flat }.groups();
        let new = || Ok(Environments::new(gpu, &groups, &TaskSettings::default(), KernelForm::Auto)?);
        self.time("environments", new)?;
        let mut environments: Environments = new()?;
        let designs = groups.iter().flat_map(|group| vec![group.robot; group.slots]).enumerate().collect::<Vec<_>>();
        self.time("set_designs", || {
            environments.set_designs(&designs)?;
            gpu.queue.submit([]);
            Ok(gpu.wait()?)
        })?;
        let layout = environments.layout();
        let actions = vec![0.0; envs * layout.max_joints];
        let (mut observations, mut outcomes) = (vec![0.0; envs * layout.width()], vec![Outcome::default(); envs]);
        self.time("step_host", || Ok(environments.step_host(&actions, &mut observations, &mut outcomes)?))?;
        self.time("snapshot", || Ok(environments.snapshot()?))
    }

    fn design(&self, agent: &Agent) -> Fallible {
        let new = |robot| Ok(DesignSpace::new(robot, &Constraints::default())?);
        let new_spaces = || self.robots.iter().map(new).collect::<Fallible<Vec<_>>>();
        self.time("design_space", new_spaces)?;
        let (spaces, backend) = (new_spaces()?, self.compute.search_backend());
        let spaces = Vec::from_iter(&spaces);
        let designs: Vec<Vec<f32>> = spaces.iter().map(|space| space.project(&vec![0.1; space.dim()])).collect();
        let pairs = spaces.iter().zip(&designs).flat_map(|(&space, design)| [(space, &design[..]); EACH]);
        self.time("robots_of", || Ok(robots_of(&pairs.clone().collect::<Vec<_>>())))?;

        let trial = |robot| Trial { robot, episodes: EACH, steps: 50, seed: 0, forward_mps: None };
        self.time("rollouts", || agent.run(&self.robots.iter().map(trial).collect::<Vec<_>>()))?;
        if self.wants("search") {
            let objective = Objective::new(agent, &spaces, 64, 0, &backend)?;
            let from =
                |(robot, start): (usize, &Vec<f32>)| Search { robot, start: start.clone(), penalty: PAPER_PENALTY };
            let searches: Vec<Search> = designs.iter().enumerate().map(from).collect();
            self.time("search", || search(&objective, Method::Vgds, &searches, 0))?;
        }
        Ok(())
    }

    fn training(&self, settings: &Settings) -> Fallible {
        if !self.wants("iterate") {
            return Ok(());
        }
        let job = Job { compute: self.compute, collective: &Alone, robots: self.robots, settings, from: None };
        let mut designs = RandomDesigns::new(self.robots, &settings.designs)?;
        let mut trainer = Trainer::new(job, &mut designs)?;
        self.time("iterate", || Ok(trainer.iterate(&mut designs)?))
    }
}

fn main() -> Fallible {
    let filters: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let compute = Compute::open(Gpu::open(std::env::var("BODYSHOP_ADAPTER").ok().as_deref())?)?;
    let agent = Agent::new(&Model::shipped()?, &compute);
    println!("{compute}\n{:<28}{:>12}{:>12}{:>10}", "stage", "first, ms", "then, ms", "heap, MB");
    for (input, name) in INPUTS {
        let imports = resolve(&[name.to_owned()]).into_iter().map(|(_, it)| it).collect::<Result<Vec<_>, _>>()?;
        let robots: Vec<Robot> = imports.iter().map(|imported| imported.robot.clone()).collect();
        let mut settings = Settings::suited_to(compute.tier(), robots.len());
        if robots.len() > 1 {
            // So that ten times the robots are ten times the job.
            settings.envs = EACH * robots.len();
        }
        let stages = Stages { input, filters: &filters, compute: &compute, robots: &robots };
        stages.files(name, &imports)?;
        stages.engine(settings.envs)?;
        stages.design(&agent)?;
        stages.training(&settings)?;
    }
    Ok(())
}
