//! Built-in robots, written as URDF text from a few proportions.
//!
//! A preset takes the typical value of every proportion, and a generated robot draws each from the range that real
//! robots span. Both go through the ordinary import, so nothing here knows about stances or gains.

mod biped;
mod choices;
mod hexapod;
mod humanoid;
mod links;
pub(crate) mod parts;
mod quadruped;
mod sketch;

use std::fmt;

use choices::Choices;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::RobotError;

/// A body plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// Four legs of two or three joints, on ball feet, and sometimes an arm.
    Quadruped,
    /// Two legs of three joints, on ball feet.
    PointFootBiped,
    /// Two legs of five or six joints, on flat feet.
    Biped,
    /// A biped with a torso, two arms and a head.
    Humanoid,
    /// Six sprawling legs of three joints, on ball feet.
    Hexapod,
}

impl Family {
    /// Every family.
    pub const ALL: [Self; 5] = [Self::Quadruped, Self::PointFootBiped, Self::Biped, Self::Humanoid, Self::Hexapod];

    /// The name used on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Quadruped => "quadruped",
            Self::PointFootBiped => "point-foot-biped",
            Self::Biped => "biped",
            Self::Humanoid => "humanoid",
            Self::Hexapod => "hexapod",
        }
    }

    /// Reads a family's name; `any` gives `None`.
    pub fn parse(name: &str) -> Result<Option<Self>, RobotError> {
        let family = Self::ALL.into_iter().find(|family| family.name() == name);
        if family.is_none() && name != "any" {
            let remedy = format!("choose from any, {}", Self::ALL.map(Self::name).join(", "));
            return Err(RobotError::new(name, "there is no such family", remedy));
        }
        Ok(family)
    }

    fn mass_range_kg(self) -> [f64; 2] {
        match self {
            Self::Quadruped => [0.2, 150.0],
            Self::PointFootBiped => [1.2, 40.0],
            Self::Biped => [0.8, 80.0],
            Self::Humanoid => [2.0, 150.0],
            Self::Hexapod => [0.4, 100.0],
        }
    }

    fn urdf(self, name: &str, mass_kg: f64, mut choices: Choices) -> String {
        let sketch = match self {
            Self::Quadruped => quadruped::sketch(mass_kg, &mut choices),
            Self::PointFootBiped => biped::sketch_on_points(mass_kg, &mut choices),
            Self::Biped => biped::sketch(mass_kg, &mut choices),
            Self::Humanoid => humanoid::sketch(mass_kg, &mut choices),
            Self::Hexapod => hexapod::sketch(mass_kg, &mut choices),
        };
        crate::export::write_urdf(&links::tree(name, sketch, mass_kg, &mut choices), crate::export::Digits::Six)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// Name, family, mass, which of each set of alternatives is taken, and paint.
const PRESETS: [(&str, Family, f64, usize, usize); 8] = [
    ("quadruped", Family::Quadruped, 15.0, 0, 0),
    ("quadruped-small", Family::Quadruped, 3.0, 0, 3),
    ("quadruped-large", Family::Quadruped, 55.0, 1, 4),
    ("point-foot-biped", Family::PointFootBiped, 12.0, 0, 5),
    ("biped", Family::Biped, 20.0, 0, 3),
    ("humanoid", Family::Humanoid, 35.0, 0, 1),
    ("humanoid-large", Family::Humanoid, 65.0, 1, 4),
    ("hexapod", Family::Hexapod, 12.0, 0, 2),
];

/// The names of the built-in robots.
pub fn preset_names() -> Vec<&'static str> {
    PRESETS.iter().map(|preset| preset.0).collect()
}

/// The URDF of a built-in robot.
pub fn preset(name: &str) -> Option<String> {
    let &(name, family, mass_kg, alternative, paint) = PRESETS.iter().find(|preset| preset.0 == name)?;
    Some(family.urdf(name, mass_kg, Choices::Typical { alternative, paint }))
}

/// The name and URDF of robot `index` of the endless series that `seed` selects. Without a family, they take turns.
pub fn generate(family: Option<Family>, seed: u64, index: usize) -> (String, String) {
    let family = family.unwrap_or(Family::ALL[index % Family::ALL.len()]);
    let name = format!("{family}-s{seed}-{index:04}");
    let series: u64 = Pcg64::seed_from_u64(seed).random();
    let mut rng = Pcg64::seed_from_u64(series.wrapping_add((index as u64) << 3 | family as u64));
    let [lightest_kg, heaviest_kg] = family.mass_range_kg();
    let mass_kg = lightest_kg * (heaviest_kg / lightest_kg).powf(rng.random());
    let urdf = family.urdf(&name, mass_kg, Choices::Random(rng));
    (name, urdf)
}

/// The URDF of a preset, or of the generated robot with this name.
pub fn named(name: &str) -> Option<String> {
    preset(name).or_else(|| {
        let [index, seed, family] = name.rsplitn(3, '-').collect::<Vec<_>>().try_into().ok()?;
        let (own_name, urdf) =
            generate(Family::parse(family).ok()?, seed.strip_prefix('s')?.parse().ok()?, index.parse().ok()?);
        (own_name == name).then_some(urdf)
    })
}

/// Generated robots named on the command line as `generated:FAMILY:COUNT` or `generated:FAMILY:COUNT:SEED`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GeneratedSet {
    /// `None` for all families in turn.
    pub family: Option<Family>,
    /// How many robots.
    pub count: usize,
    /// Selects the series; 0 unless given.
    pub seed: u64,
}

impl GeneratedSet {
    /// The most robots in one set.
    pub const MAX_COUNT: usize = 10_000;

    /// Reads a set; `None` if `given` does not start with `generated:`.
    pub fn parse(given: &str) -> Option<Result<Self, RobotError>> {
        let fields: Vec<&str> = given.strip_prefix("generated:")?.split(':').collect();
        Some(Self::from_fields(given, &fields))
    }

    /// The name and URDF of each robot.
    pub fn robots(self) -> impl IndexedParallelIterator<Item = (String, String)> {
        (0..self.count).into_par_iter().map(move |index| generate(self.family, self.seed, index))
    }

    fn from_fields(given: &str, fields: &[&str]) -> Result<Self, RobotError> {
        let refuse = |problem: String| {
            RobotError::new(given, problem, "write generated:FAMILY:COUNT[:SEED], such as generated:quadruped:20")
        };
        let (family, count, seed) = match *fields {
            [family, count] => (family, count, "0"),
            [family, count, seed] => (family, count, seed),
            _ => return Err(refuse("this is not a set of generated robots".into())),
        };
        Ok(Self {
            family: Family::parse(family)?,
            count: (count.parse().ok().filter(|count| (1..=Self::MAX_COUNT).contains(count)))
                .ok_or_else(|| refuse(format!("the count `{count}` is not from 1 to {}", Self::MAX_COUNT)))?,
            seed: seed.parse().map_err(|_| refuse(format!("the seed `{seed}` is not a whole number")))?,
        })
    }
}
