//! Writes the WGSL side of the layouts.

use super::*;
use crate::{Program, Record};

/// The structs, constants and accessors that every kernel starts with.
pub(crate) fn declarations(program: Program) -> String {
    let constants = [
        ("NONE", NONE),
        ("SUBSTEPS", SUBSTEPS),
        ("SPHERE", ShapeKind::Sphere as u32),
        ("CAPSULE", ShapeKind::Capsule as u32),
        ("BOX", ShapeKind::Box as u32),
        ("RUNNING", Status::Running as u32),
        ("FELL", Status::Fell as u32),
        ("TIME_LIMIT", Status::TimeLimit as u32),
        ("RESTARTED", Status::Restarted as u32),
        ("IDLE", Status::Idle as u32),
        ("PLOTS", bodyshop_robots::ground::PLOTS),
        ("GRID_SIDE", GRID_SIDE),
        ("GRID_LAYERS", GRID_LAYERS),
        ("LIST_BITS", LIST_BITS),
    ];
    let reals = [
        ("PHYSICS_STEP_S", PHYSICS_STEP_S),
        ("GRAVITY_MPS2", GRAVITY_MPS2),
        ("REFERENCE_SIZE_M", REFERENCE_SIZE_M),
        ("REFERENCE_MASS_KG", REFERENCE_MASS_KG),
        ("SPRINT", SPRINT),
        ("LEAST_GRID_REACH_M", LEAST_GRID_REACH_M),
    ];
    let observed = [
        in_observations::<GeneralObservation>("general"),
        in_observations::<FootObservation>("foot"),
        in_observations::<JointObservation>("joint"),
        in_observations::<GroundObservation>("ground"),
    ];
    let plain = [StateRows::TYPE, Noise::TYPE, Disturbances::TYPE, TaskRules::TYPE, RewardTerms::TYPE];
    [
        constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat(),
        reals.map(|(name, value)| format!("const {name} = {value}f;\n")).concat(),
        if program == Program::Task { observed.concat() } else { String::new() },
        plain.map(|record| record.declaration()).concat(),
        in_table::<Tile>("tile"),
        in_table::<BodyNode>("body_node"),
        in_table::<ShapeNode>("shape_node"),
        in_designs::<RobotDesign>("robot_design"),
        in_designs::<MassDesign>("mass_design"),
        in_designs::<JointDesign>("joint_design"),
        in_designs::<ShapeDesign>("shape_design"),
        in_designs::<ProxyDesign>("proxy_design"),
        in_designs::<GroundPlan>("ground_plan"),
        in_designs::<GroundBlock>("ground_block"),
        at_fixed_rows::<Base>("base"),
        at_fixed_rows::<SolverProgress>("progress"),
        at_fixed_rows::<Orders>("orders"),
        at_fixed_rows::<EpisodeState>("episode"),
        at_fixed_rows::<Statistics>("statistics"),
        in_list::<JointState>("joint_state", "joints"),
        in_list::<JointMemory>("joint_memory", "joint_memories"),
        in_list::<JointMeter>("joint_meter", "joint_meters"),
        in_list::<FootMemory>("foot_memory", "foot_memories"),
        in_list::<GroundState>("ground_state", "ground"),
        in_list::<GroundSums>("ground_sums", "ground_sums"),
    ]
    .concat()
}

/// The struct and `load_NAME`, which starts at the word or quad `start`.
fn loader<R: Record>(name: &str, parameters: &str, start: &str, word: impl Fn(usize) -> String) -> String {
    let mut next = 0;
    let value = R::TYPE.assemble(&mut || {
        next += 1;
        word(next - 1)
    });
    let (declaration, record) = (R::TYPE.declaration(), R::TYPE.name());
    format!("{declaration}fn load_{name}({parameters}) -> {record} {{ let at = {start}; return {value}; }}\n")
}

fn in_table<R: Record>(name: &str) -> String {
    let start = format!("first + index * {}u", R::WORDS);
    loader::<R>(name, "first: u32, index: u32", &start, |word| format!("table[at + {word}u]"))
}

fn in_designs<R: Record>(name: &str) -> String {
    let start = format!("first + index * {}u", R::QUADS);
    let word = |word| format!("designs[at + {}u][{}]", word / 4, word % 4);
    format!("const {}_QUADS = {}u;\n", name.to_uppercase(), R::QUADS)
        + &loader::<R>(name, "first: u32, index: u32", &start, word)
}

fn in_state<R: Record>(name: &str, parameters: &str, start: &str) -> String {
    let word = |word| format!("state[cell(at + {word}u)]");
    let values = R::TYPE.words_of("value");
    let stores: String = values.iter().enumerate().map(|(i, value)| format!("{} = {value}; ", word(i))).collect();
    loader::<R>(name, parameters, start, word)
        + &format!("fn store_{name}({parameters}value: {}) {{ let at = {start}; {stores}}}\n", R::TYPE.name())
}

/// The struct, `NAME_VALUES` and `show_NAME`, which writes it into the observations from the index `at` on.
fn in_observations<R: Record>(name: &str) -> String {
    let store = |(index, word): (usize, &String)| format!("observations[at + {index}u] = bitcast<f32>({word}); ");
    let stores: String = R::TYPE.words_of("value").iter().enumerate().map(store).collect();
    R::TYPE.declaration()
        + &format!("const {}_VALUES = {}u;\n", name.to_uppercase(), R::WORDS)
        + &format!("fn show_{name}(at: u32, value: {}) {{ {stores}}}\n", R::TYPE.name())
}

fn at_fixed_rows<R: StoredRecord>(name: &str) -> String {
    in_state::<R>(name, "", &format!("{}u", R::ROW))
}

fn in_list<R: Record>(name: &str, first_row: &str) -> String {
    in_state::<R>(name, "index: u32, ", &format!("rows.{first_row} + index * {}u", R::WORDS))
}
