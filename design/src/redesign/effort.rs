//! How many rollouts each stage of a redesign spends.

/// Control steps in a whole episode.
pub const EPISODE_STEPS: usize = 1000;

/// Episodes for one design.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Episodes {
    /// How many.
    pub count: usize,
    /// Control steps in each.
    pub steps: usize,
}

impl Episodes {
    /// Episodes of full length.
    pub const fn whole(count: usize) -> Self {
        Self { count, steps: EPISODE_STEPS }
    }
}

/// The refinement by rollouts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Refinement {
    /// Steps that it takes.
    pub rounds: usize,
    /// Pairs of opposite perturbations in each round: a power of two, and at least twice the directions.
    pub pairs: usize,
    /// The most directions that it moves in.
    pub directions: usize,
    /// For each perturbed design.
    pub episodes: Episodes,
    /// The size of a perturbation along each direction.
    pub spread: f32,
    /// The largest move along a direction, in the first round and in the last.
    pub stride: [f32; 2],
}

/// The budget for one robot.
#[derive(Debug, Clone, PartialEq)]
pub struct Effort {
    /// States in the bank.
    pub bank_states: usize,
    /// The values of λ that are tried from each start.
    pub penalties: &'static [f32],
    /// Starts near the original that are tried besides the original.
    pub nearby_starts: usize,
    /// Whole episodes that show whether a controller walks.
    pub first_episodes: usize,
    /// For each design that competes in a choice.
    pub probes: Episodes,
    /// The refinement of the retuned robot, and equally of the redesign.
    pub refinement: Refinement,
    /// The rows of a table that are tried for each set of motors.
    pub motor_rows: usize,
    /// The most changes that are each left out in turn.
    pub groups: usize,
    /// The last refinement of both controllers.
    pub polish: Refinement,
    /// For each design that competes in the last choice.
    pub finals: Episodes,
    /// Whole episodes that verify the result.
    pub verifying_episodes: usize,
}

impl Effort {
    /// About 1.5 million environment steps.
    pub const QUICK: Self = {
        let episodes = Episodes { count: 2, steps: 200 };
        let refinement =
            Refinement { rounds: 4, pairs: 64, directions: 32, episodes, spread: 0.25, stride: [0.45, 0.25] };
        Self {
            bank_states: 512,
            penalties: &[100.0, 15.0],
            nearby_starts: 0,
            first_episodes: 24,
            probes: Episodes { count: 32, steps: 200 },
            refinement,
            motor_rows: 6,
            groups: 12,
            polish: Refinement { rounds: 2, stride: [0.3, 0.2], ..refinement },
            finals: Episodes { count: 48, steps: 400 },
            verifying_episodes: 96,
        }
    };

    /// For each design of a sweep, which starts from the retuned original's controller: about 100,000 steps.
    pub(crate) const SWEEP: Self = {
        let episodes = Episodes { count: 2, steps: 150 };
        let polish = Refinement { rounds: 4, pairs: 16, directions: 8, episodes, spread: 0.2, stride: [0.3, 0.12] };
        Self { polish, finals: Episodes { count: 24, steps: 200 }, ..Self::QUICK }
    };

    /// About seventeen million environment steps.
    pub const FULL: Self = {
        let episodes = Episodes { count: 4, steps: 250 };
        let refinement =
            Refinement { rounds: 10, pairs: 128, directions: 64, episodes, spread: 0.2, stride: [0.35, 0.12] };
        Self {
            bank_states: 4096,
            penalties: &[100.0, 30.0, 10.0, 3.0],
            nearby_starts: 1,
            first_episodes: 64,
            probes: Episodes { count: 128, steps: 400 },
            refinement,
            motor_rows: 12,
            groups: 64,
            polish: Refinement { rounds: 4, spread: 0.15, stride: [0.15, 0.06], ..refinement },
            finals: Episodes::whole(200),
            verifying_episodes: 600,
        }
    };
}
