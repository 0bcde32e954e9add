//! Checks a forward and a backward pass of both networks on a device.

use bodyshop_engine::{EngineError, ObservationLayout, TaskSettings};
use bodyshop_robots::{Robot, families, import_urdf};
use burn::tensor::{Device, Tensor};
use rand::RngExt;

use super::{download, ops, upload};
use crate::controller::Controller;
use crate::network::{Bodies, CriticNet, FeatureMap, PolicyNet, Preset, Samples, Weights};
use crate::seeds::{self, Purpose};
use crate::{Backend, Compute, LearnError, Model};

/// More than one tile of a product, and no whole number of them.
const SAMPLES: usize = 150;
/// Tensor cores round to about a quarter of this.
const TOLERANCE: f32 = 4e-3;
/// The length of the step over which a gradient is compared with a difference, and how closely they must agree.
const STEP: f32 = 0.02;
const SLOPE_TOLERANCE: f32 = 0.02;

type Forward<'a> = &'a dyn Fn(&Weights) -> Tensor<2>;

struct NetworkProbe {
    robot: Robot,
    model: Model,
}

impl Compute {
    /// Runs untrained networks forwards and backwards, and fails unless the results are right.
    ///
    /// It gives the relative error of the gradients against finite differences and, unless the networks run on the CPU,
    /// that of the actions, outputs and gradients against the CPU's.
    pub fn check_networks(&self) -> Result<(f32, Option<f32>), LearnError> {
        let urdf = families::preset("quadruped").expect("it is built in");
        let robot = import_urdf("quadruped", &urdf).expect("built-in robots are valid").robot;
        let (scaling, mut rng) = (Model::shipped()?.card.scaling, seeds::generator(0, Purpose::Weights, 0));
        let probe = NetworkProbe { robot, model: Model::untrained(Preset::Small, scaling, &mut rng) };
        let (found, slope_error) = probe.run(self)?;
        let mut cpu_error = None;
        if self.backend() != Backend::Cpu {
            let (expected, _) = probe.run(&Self::with_backend(self.gpu().clone(), Backend::Cpu)?)?;
            cpu_error = Some(worst(found.iter().zip(&expected).map(|(found, expected)| error(found, expected))));
        }
        if slope_error <= SLOPE_TOLERANCE && cpu_error.is_none_or(|error| error <= TOLERANCE) {
            return Ok((slope_error, cpu_error));
        }
        let from_cpu = cpu_error.map(|error| format!(", and their results {error:.1e} from the CPU's"));
        let finding = format!("the networks' gradients are {slope_error:.1e} off{}", from_cpu.unwrap_or_default());
        Err(EngineError::WrongResults { adapter: self.gpu().info.name.clone(), finding }.into())
    }
}

impl NetworkProbe {
    /// A rollout's actions and each network's output and gradient, and how far those gradients are from differences.
    fn run(&self, compute: &Compute) -> Result<(Vec<Vec<f32>>, f32), LearnError> {
        let (Self { robot, model }, device) = (self, compute.device());
        let layout = ObservationLayout::flat(robot.joints.len(), robot.feet.len());
        let bodies = Bodies::of(&[robot], &TaskSettings::default(), &model.card.scaling, device);
        let observations = random([SAMPLES, layout.width()], device);
        let mut samples = Samples::in_runs(observations.clone(), layout, &[SAMPLES]);
        samples.features = FeatureMap::new(layout, &bodies, device).features(samples.features, samples.design.clone());
        let (policy, critic) = (PolicyNet::new(&model.card.shape), CriticNet::new(&model.card.shape));
        let act = |weights: &Weights| policy.act(weights, &policy.prepare(weights, &bodies), &bodies, &samples).0;
        let value = |weights: &Weights| critic.values(weights, &bodies, &samples);
        let flat = |values: Vec<f32>| {
            let count = values.len();
            upload(values, [count], device)
        };

        let weights = policy.layout.weights(&flat(model.policy.clone()));
        let actions = Controller::new(compute, &policy, weights, bodies.clone(), layout).command(&observations);
        let (mut results, mut slope_errors) = (vec![download(actions)?], Vec::new());
        let networks: [(_, _, Forward); 2] =
            [(&policy.layout, &model.policy, &act), (&critic.layout, &model.critic, &value)];
        for (layout, parameters, network) in networks {
            let weights = layout.weights(&flat(parameters.clone())).at(compute.precision()).tracked();
            let output = network(&weights);
            let weighting = random(output.dims(), device);
            let gradient = download(weights.gradient(&mut ops::backward_from(output.clone(), weighting.clone())))?;
            let (slope, weighting) = (length(gradient.iter().copied()), download(weighting)?);
            let [ahead, behind] = [STEP, -STEP].map(|step| {
                let moved = parameters.iter().zip(&gradient).map(|(value, own)| value + step * own / slope);
                let output = download(network(&layout.weights(&flat(moved.collect()))))?;
                Ok::<f32, LearnError>(output.iter().zip(&weighting).map(|(value, weight)| value * weight).sum())
            });
            slope_errors.push((ahead? - behind?) / (2.0 * STEP) / slope - 1.0);
            results.extend([download(output)?, gradient]);
        }
        Ok((results, worst(slope_errors)))
    }
}

/// The same values on every device. As observations, they name the first design.
fn random(shape: [usize; 2], device: &Device) -> Tensor<2> {
    let mut rng = seeds::generator(0, Purpose::Bank, 0);
    upload((0..shape[0] * shape[1]).map(|_| rng.random_range(-0.5..0.5)).collect(), shape, device)
}

fn length(values: impl Iterator<Item = f32>) -> f32 {
    values.map(|value| value * value).sum::<f32>().sqrt()
}

fn error(found: &[f32], expected: &[f32]) -> f32 {
    length(found.iter().zip(expected).map(|(found, expected)| found - expected)) / length(expected.iter().copied())
}

/// The largest magnitude, with NaN above all.
fn worst(errors: impl IntoIterator<Item = f32>) -> f32 {
    errors.into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0)
}
