//! Fifty robots as their makers publish them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use bodyshop_robots::load;

use super::*;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/robots")
}

/// Each URDF's row of a table, with the robot.
fn rows(table: &str) -> Vec<(HashMap<String, String>, Imported)> {
    let text = std::fs::read_to_string(folder().join(table)).unwrap();
    let cells = |line: &str| line.split('\t').map(String::from).collect::<Vec<_>>();
    let header = cells(text.lines().next().unwrap());
    let row = |line: &str| {
        let row: HashMap<_, _> = header.iter().cloned().zip(cells(line)).collect();
        let imported = load(&folder().join(&row["file"])).unwrap();
        (row, imported)
    };
    let rows: Vec<_> = text.lines().filter(|line| line.starts_with("urdf/")).map(row).collect();
    assert_eq!(rows.len(), 50);
    rows
}

#[test]
#[ignore = "needs ../shared"]
fn totals_are_the_files_own() {
    for (row, imported) in rows("totals.tsv") {
        let (totals, number) = (imported.tree.totals(), |column: &str| row[column].parse::<f64>().unwrap());
        let com_m = DVec3::from(["com_x_m", "com_y_m", "com_z_m"].map(number));
        assert!((totals.mass_kg / number("mass_kg") - 1.0).abs() < 1e-6, "{row:?}: {totals:?}");
        assert!((imported.robot.mass_kg() / totals.mass_kg - 1.0).abs() < 1e-6, "{row:?}");
        assert!(totals.com_m.distance(com_m) < 1e-6, "{row:?}: {totals:?}");
        assert!((totals.inertia_trace_kgm2 / number("inertia_trace_kgm2") - 1.0).abs() < 1e-6, "{row:?}: {totals:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn feet_are_the_listed_ones_with_meshes_and_without() {
    for (row, with_meshes) in rows("SOURCES.tsv") {
        let without = import_urdf(&with_meshes.robot.name, &with_meshes.source.text).unwrap();
        for Imported { robot, tree, body_of_link, .. } in [with_meshes, without] {
            let listed: Vec<_> = row["foot_links"].split(',').collect();
            // One robot's list has three links for each foot.
            let body = |name: &&str| body_of_link[tree.links.iter().position(|link| link.name == *name).unwrap()];
            let found: BTreeSet<_> = robot.feet.iter().map(|foot| foot.body).collect();
            assert_eq!(found, listed.iter().map(body).collect(), "{}", robot.name);
            assert!(
                robot.feet.iter().all(|foot| listed.contains(&&*foot.name) && foot.mirror.is_some()),
                "{}",
                robot.name
            );
            assert_sound_stance(&robot);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_file_with_y_up_gives_the_same_stance() {
    for (_, imported) in rows("totals.tsv") {
        let (name, text) = (&imported.robot.name, &imported.source.text);
        let turned = mounted(text, &imported.tree.links[0].name, "0 0 0", "-1.5707963267949 0 0");
        // Angles and height, since a hexapod that is the same fore and aft may face either way.
        let [turned, upright] = [&turned, text].map(|text| import_urdf(name, text).unwrap().robot);
        assert!((turned.standing_height_m() - upright.standing_height_m()).abs() < 1e-5, "{name}");
        assert!(turned.nominal_rad().iter().zip(upright.nominal_rad()).all(|(a, b)| (a - b).abs() < 1e-3), "{name}");
    }
}
