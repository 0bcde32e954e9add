//! Seeded mutations of robots and profiles: each gives an error or a robot that can be simulated, and never a panic.
//!
//! `BODYSHOP_FUZZ_CASES` sets the number of cases, for longer runs.

use bodyshop_robots::{Profile, families, import};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;

const NUMBERS: [&str; 14] =
    ["0", "0", "1", "-1", "1e-300", "1e-7", "0.01", "-0.3", "1.5708", "3.1416", "19", "1e5", "1e300", "inf"];
const JOINT_TYPES: [&str; 5] = ["fixed", "fixed", "continuous", "prismatic", "floating"];

/// The byte ranges of the numbers in `text`.
fn numbers(text: &str) -> Vec<std::ops::Range<usize>> {
    let words = text.split([' ', '"', '\n', ',', '[', ']']).filter(|word| word.parse::<f64>().is_ok());
    words
        .map(|word| {
            word.as_ptr().addr() - text.as_ptr().addr()..word.as_ptr().addr() - text.as_ptr().addr() + word.len()
        })
        .collect()
}

/// The byte ranges from each `open` to the next `close`, both included.
fn spans(text: &str, open: &str, close: &str) -> Vec<std::ops::Range<usize>> {
    let span = |(start, _)| Some(start..start + open.len() + text[start + open.len()..].find(close)? + close.len());
    text.match_indices(open).filter_map(span).collect()
}

/// Changes that mostly keep the syntax, so that they reach our own code.
fn mutate(text: &str, random: &mut Pcg64) -> Option<String> {
    let (target, new) = match random.random_range(0..8) {
        0..=2 => (numbers(text).choose(random)?.clone(), NUMBERS.choose(random)?.to_string()),
        3 => {
            (spans(text, "type=\"", "\"").choose(random)?.clone(), format!("type=\"{}\"", JOINT_TYPES.choose(random)?))
        }
        4 => {
            let (open, close) = *[("link=\"", "\""), ("xyz=\"", "\""), (" = \"", "\"")].choose(random)?;
            let all = spans(text, open, close);
            (all.choose(random)?.clone(), text[all.choose(random)?.clone()].to_string())
        }
        5 | 6 => {
            let kinds = [
                ("<inertial", "</inertial>"),
                ("<collision", "</collision>"),
                ("<limit", ">"),
                ("<origin", ">"),
                ("\n", "\n"),
            ];
            let (open, close) = kinds.choose(random)?;
            (spans(text, open, close).choose(random)?.clone(), "\n".into())
        }
        _ => {
            let at = text.floor_char_boundary(random.random_range(0..text.len()));
            (at..text.ceil_char_boundary(at + 1), ["<", "\"", "é", "", "&", ":"].choose(random)?.to_string())
        }
    };
    // The same slip on every leg keeps the robot symmetric, and so gets further.
    Some(if target.len() > 3 && random.random_bool(0.5) {
        text.replace(&text[target], &new)
    } else {
        [&text[..target.start], &new, &text[target.end..]].concat()
    })
}

fn assert_usable(imported: &Imported) {
    let robot = &imported.robot;
    // JSON writes what is not finite as null, which then fails to parse as a number.
    serde_json::from_value::<Robot>(serde_json::to_value(robot).unwrap()).unwrap();
    assert!(robot.standing_height_m() > 0.0 && !robot.feet.is_empty());
    assert!(robot.bodies.iter().all(|body| body.inertial.mass_kg > 0.0 && body.inertial.trace_kgm2() > 0.0));
    assert!(robot.joints.iter().all(|joint| joint.range_rad[0] <= joint.range_rad[1] && joint.axis.is_normalized()));
    let profile = Profile::parse("pinned", &Profile::of(imported, robot).to_toml()).unwrap();
    let again = import(imported.tree.clone(), imported.source.clone(), &profile).unwrap().robot;
    assert_eq!((&again.joints, &again.feet, &again.proxies), (&robot.joints, &robot.feet, &robot.proxies));
}

#[test]
fn mutated_files_give_an_error_or_a_usable_robot() {
    let cases = std::env::var("BODYSHOP_FUZZ_CASES").map_or(400, |cases| cases.parse().unwrap());
    let preset = |name| families::preset(name).unwrap();
    let repaired = quadruped().replace(r#"izz="0.001""#, r#"izz="0.011""#);
    let originals = [repaired, biped(), preset("hexapod"), preset("humanoid"), preset("point-foot-biped")];
    let originals = originals.map(|text| read(&text));
    let mut accepted = 0;
    for seed in 0..cases {
        let mut random = Pcg64::seed_from_u64(seed);
        let original = originals.choose(&mut random).unwrap();
        let of_profile = random.random_bool(0.25);
        let mut text =
            if of_profile { Profile::of(original, &original.robot).to_toml() } else { original.source.text.clone() };
        for _ in 0..random.random_range(1..6) {
            text = mutate(&text, &mut random).unwrap_or(text);
        }
        let outcome = std::panic::catch_unwind(|| {
            let with_profile = |profile| import(original.tree.clone(), original.source.clone(), &profile);
            let result = if of_profile {
                Profile::parse("fuzz", &text).and_then(with_profile)
            } else {
                import_urdf("fuzz", &text)
            };
            result.inspect(assert_usable).is_ok()
        });
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}")));
    }
    assert!(accepted > cases / 5 && accepted < cases, "{accepted} of {cases} were accepted");
}
