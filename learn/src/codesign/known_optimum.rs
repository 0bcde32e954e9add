//! Each baseline must find the peak of a critic, and of returns, that like one action scale.

use std::ops::Range;

use bodyshop_design::{Constraints, Descriptions, SearchBackend, Tasked, robots_of};
use bodyshop_robots::{Goal, Robot};
use burn::tensor::{Device, Tensor};
use rand::SeedableRng;

use super::*;

/// The place of the logarithm of the action scale among the general features.
const ACTION_SCALE_FEATURE: usize = 2;
const EPISODES_EACH_REVISION: usize = 128;

struct LikesActionScale(f64);

impl Tasked for LikesActionScale {
    fn goal(&self) -> Goal {
        Goal::Walking
    }

    fn payload_kg(&self) -> f64 {
        0.0
    }

    fn top_speed_mps(&self, _: &Robot) -> f32 {
        1.0
    }
}

impl Critic for LikesActionScale {
    type Bank = ();

    fn bank(&self, _: &[&Robot], _: usize, _: u64) -> Result<(), BoxError> {
        Ok(())
    }

    fn values(&self, _: &(), robots: &[usize], states: Range<usize>, of: &Descriptions) -> Tensor<2> {
        let miss = of.general.clone().narrow(1, ACTION_SCALE_FEATURE, 1) - self.0.ln();
        miss.square().neg().expand([robots.len(), states.len()])
    }
}

fn assert_finds_the_peak(space: &DesignSpace, mut designer: impl Designer, name: &str) {
    let peak_rad = 1.4 * space.original().action_scale_rad;
    let backend = SearchBackend { device: Device::flex(), states_per_pass: 1 << 14, parallel: false };
    let (critic, mut rng) = (LikesActionScale(peak_rad), Pcg64Mcg::seed_from_u64(0));
    let objective = Objective::new(&critic, &[space], 1, 0, &backend).unwrap();
    let miss = |robot: &Robot| (robot.action_scale_rad / peak_rad).ln();
    for revision in 0..REVISIONS {
        let designs: Vec<_> = (0..EPISODES_EACH_REVISION).map(|slot| designer.draw(slot, &mut rng)).collect();
        let robots = robots_of(&designs.iter().map(|design| (space, &design[..])).collect::<Vec<_>>());
        robots.iter().enumerate().for_each(|(slot, robot)| designer.scored(slot, -miss(robot).powi(2) as f32));
        designer.revise(&objective, revision).unwrap();
    }
    let miss = miss(&robots_of(&[(space, &designer.best())])[0]);
    assert!(miss.abs() < 0.05, "{name} misses by {miss}");
}

#[test]
fn each_baseline_finds_a_known_optimum() {
    let robot = bodyshop_robots::resolve(&["quadruped".into()]).remove(0).1.unwrap().robot;
    let space = DesignSpace::new(&robot, &Constraints::default()).unwrap();
    let start = space.expand(std::iter::repeat(-0.4));
    assert_finds_the_peak(&space, Schaff::new(&space, &start), "schaff");
    assert_finds_the_peak(&space, Feacrl::new(&space, &start), "feacrl");
    assert_finds_the_peak(&space, Transform2Act::new(&space, &start), "transform2act");
}
