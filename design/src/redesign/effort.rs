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

    pub(crate) fn total_steps(self) -> usize {
        self.count * self.steps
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
    /// For each design that competes in a choice.
    pub probes: Episodes,
    /// The refinement.
    pub refinement: Refinement,
    /// The most groups that are copied in alone.
    pub groups: usize,
    /// For each of those groups.
    pub group_probes: Episodes,
    /// Whole episodes that verify the result.
    pub verifying_episodes: usize,
}

impl Effort {
    /// About 700,000 environment steps.
    pub const QUICK: Self = Self {
        bank_states: 512,
        penalties: &[100.0, 25.0, 6.0],
        nearby_starts: 0,
        probes: Episodes { count: 32, steps: 200 },
        refinement: Refinement {
            rounds: 4,
            pairs: 64,
            directions: 24,
            episodes: Episodes { count: 3, steps: 200 },
            spread: 0.25,
            stride: [0.4, 0.25],
        },
        groups: 4,
        group_probes: Episodes { count: 32, steps: 200 },
        verifying_episodes: 96,
    };

    /// About fifteen million environment steps.
    pub const FULL: Self = Self {
        bank_states: 4096,
        penalties: &[100.0, 30.0, 10.0, 3.0],
        nearby_starts: 1,
        probes: Episodes { count: 160, steps: 500 },
        refinement: Refinement {
            rounds: 16,
            pairs: 256,
            directions: 128,
            episodes: Episodes { count: 6, steps: 200 },
            spread: 0.2,
            stride: [0.35, 0.15],
        },
        groups: 64,
        group_probes: Episodes { count: 96, steps: 200 },
        verifying_episodes: 600,
    };
}
