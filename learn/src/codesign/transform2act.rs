//! After Yuan et al. (2022): an episode's first action is its design. That action earns no reward, so its advantage
//! is the critic's value of the design, and PPO's clipped objective trains it. The skeleton is fixed here and every
//! episode begins from one start design, so their graph network for this action reduces to a Gaussian.

use bodyshop_design::{BoxError, Critic, DesignSpace, Objective};
use rand_pcg::Pcg64Mcg;

use super::Designer;
use super::gaussian::{Gaussian, standardised};

const EPOCHS: usize = 8;
const RATE: f32 = 0.1;
const CLIP: f32 = 0.2;
/// The newest actions that one update learns from.
const MOST_ACTIONS: usize = 1024;

pub(super) struct Transform2Act<'a> {
    space: &'a DesignSpace,
    policy: Gaussian,
    actions: Vec<Vec<f32>>,
}

impl<'a> Transform2Act<'a> {
    pub fn new(space: &'a DesignSpace, start: &[f32]) -> Self {
        Self { space, policy: Gaussian::around(space, start), actions: Vec::new() }
    }
}

impl Designer for Transform2Act<'_> {
    fn draw(&mut self, _: usize, rng: &mut Pcg64Mcg) -> Vec<f32> {
        let action = self.policy.sample(rng);
        let design = self.space.expand(action.iter().copied());
        self.actions.push(action);
        design
    }

    fn revise(&mut self, critic: &Objective<'_, impl Critic>, _: u64) -> Result<(), BoxError> {
        let actions: Vec<Vec<f32>> = self.actions.drain(..).rev().take(MOST_ACTIONS).collect();
        let designs: Vec<Vec<f32>> = actions.iter().map(|action| self.space.expand(action.iter().copied())).collect();
        let advantages = standardised(&critic.scorer(&vec![0; designs.len()]).values(&designs, critic.minibatch(0))?);
        let before = self.policy.clone();
        for _ in 0..EPOCHS {
            let weight = |(action, &advantage): (&Vec<f32>, &f32)| {
                let ratio = (self.policy.log_density(action) - before.log_density(action)).exp();
                if (ratio - 1.0) * advantage.signum() > CLIP { 0.0 } else { ratio * advantage }
            };
            let weights: Vec<f32> = actions.iter().zip(&advantages).map(weight).collect();
            self.policy.ascend(&actions, &weights, RATE);
        }
        Ok(())
    }

    fn best(&self) -> Vec<f32> {
        self.space.expand(self.policy.mean.iter().copied())
    }
}
