//! Repeats a piece of work and summarises how long it took.

use std::time::Instant;

const MIN_RUNS: usize = 3;
const MAX_RUNS: usize = 25;
/// Quick work is repeated until it has taken this long in all.
const ENOUGH_SECONDS: f64 = 0.5;

/// The durations of several runs of the same work.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// The warm-up, which pays for whatever is compiled or cached once.
    pub first_seconds: f64,
    /// The middle run.
    pub median_seconds: f64,
    /// The quickest run.
    pub least_seconds: f64,
    /// The slowest run.
    pub most_seconds: f64,
    /// How many runs there were, besides the warm-up.
    pub runs: usize,
}

impl Timing {
    /// Runs once to warm up, then from 3 to 25 times. `run` returns the seconds that count, and must have waited for
    /// the device.
    pub fn of<E>(mut run: impl FnMut() -> Result<f64, E>) -> Result<Self, E> {
        let first_seconds = run()?;
        let mut durations = Vec::new();
        while durations.len() < MIN_RUNS
            || (durations.len() < MAX_RUNS && durations.iter().sum::<f64>() < ENOUGH_SECONDS)
        {
            durations.push(run()?);
        }
        durations.sort_by(f64::total_cmp);
        let runs = durations.len();
        Ok(Self {
            first_seconds,
            median_seconds: durations[(runs - 1) / 2].midpoint(durations[runs / 2]),
            least_seconds: durations[0],
            most_seconds: durations[runs - 1],
            runs,
        })
    }
}

/// How long the work takes.
pub fn seconds<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<f64, E> {
    let started = Instant::now();
    std::hint::black_box(work()?);
    Ok(started.elapsed().as_secs_f64())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_warm_up_is_left_out_and_the_middle_run_reported() {
        let mut durations = [60.0, 3.0, 1.0, 2.0].into_iter();
        let timing = Timing::of(|| durations.next().ok_or("ran too often")).unwrap();
        assert_eq!(
            timing,
            Timing { first_seconds: 60.0, median_seconds: 2.0, least_seconds: 1.0, most_seconds: 3.0, runs: 3 }
        );
    }

    #[test]
    fn quick_work_is_repeated_more_often() {
        let runs = |seconds| Timing::of(|| Ok::<_, ()>(seconds)).unwrap().runs;
        assert_eq!([runs(0.125), runs(0.0)], [4, MAX_RUNS]);
    }
}
