//! What a batch promises: repeatable bits, independent neighbours, borrowed buffers and the device's limits.

use std::num::NonZeroU64;

use bodyshop_engine::{Environments, Group, KernelForm, Outcome, Status, TaskSettings};
use bodyshop_robots::Robot;
use wgpu::util::DeviceExt;

use crate::support::*;

fn brief() -> TaskSettings {
    TaskSettings { episode_steps: 12, ..Default::default() }
}

#[test]
fn an_environments_bits_do_not_depend_on_the_rest_of_the_batch() {
    let [quadruped, humanoid, hexapod] = ["quadruped", "humanoid", "hexapod"].map(built_in);
    for form in FORMS {
        let mut alone = Run::new(&[group(&quadruped, 1)], &brief(), form);
        alone.environments.reset(&[23]).unwrap();
        let mut mixed = Run::new(&[group(&humanoid, 3), group(&quadruped, 37), group(&hexapod, 1)], &brief(), form);
        for step in 0..30 {
            alone.wander(step..step + 1, 1.0);
            mixed.wander(step..step + 1, 1.0);
            assert_eq!(alone.outcomes[0], mixed.outcomes[23]);
            assert_eq!(alone.row(0)[..24], mixed.row(23)[..24]);
            assert!((0..4).all(|foot| alone.foot(0, foot) == mixed.foot(23, foot)));
            assert!((0..12).all(|joint| alone.joint(0, joint) == mixed.joint(23, joint)));
        }
        assert_eq!((mixed.foot(23, 4), mixed.joint(23, 12)), ([0.0; 3], [0.0; 6]));
    }
}

#[test]
fn a_poisoned_environment_is_counted_and_restarts_and_its_neighbours_never_know() {
    let robot = built_in("quadruped");
    for form in FORMS {
        let [mut clean, mut dirty] = [(); 2].map(|()| Run::new(&[group(&robot, 6)], &brief(), form));
        clean.wander(0..4, 0.5);
        dirty.wander(0..3, 0.5);
        let mut actions = dirty.actions(3, 0.5);
        actions[12] = f32::NAN;
        dirty.environments.push(3, [f32::NAN, 0.0, 0.0]).unwrap();
        dirty.environments.push(5, [0.0, 0.0, -1e30]).unwrap();
        dirty.step(&actions);
        assert!(dirty.observations.iter().all(|value| value.is_finite()));
        assert!([1, 3, 5].iter().all(|&env| dirty.outcomes[env] == Outcome { reward: 0.0, status: 1.0 }));

        clean.wander(4..8, 0.5);
        dirty.wander(4..8, 0.5);
        for (env, sums) in dirty.environments.take_statistics().unwrap().into_iter().enumerate() {
            assert_eq!([sums.poisoned, sums.falls], [env as u32 % 2; 2]);
            assert!(sums.terms.named().all(|(_, sum)| sum.is_finite()) && dirty.outcomes[env].is(Status::Running));
            assert_eq!(dirty.row(env) == clean.row(env), env % 2 == 0);
        }
    }
}

#[test]
fn a_restored_snapshot_repeats_every_bit() {
    let robot = built_in("quadruped");
    let groups = [Group { robot: &robot, envs: 5, slots: 2 }];
    let [mut first, mut second] = [(); 2].map(|()| Run::new(&groups, &brief(), KernelForm::Unrolled));
    first.environments.set_designs(&[(1, &Robot { ground_friction: 0.4, ..robot.clone() })]).unwrap();
    first.environments.set_levels(&[0.7]).unwrap();
    first.environments.reset(&[9, 8, 7, 6, 5]).unwrap();
    first.wander(0..7, 1.0);
    first.environments.queue_slots(&[1; 5]).unwrap();
    let snapshot = first.environments.snapshot().unwrap();
    second.environments.restore(&snapshot).unwrap();
    first.wander(7..30, 1.0);
    second.wander(7..30, 1.0);
    assert_eq!(first.observations, second.observations);
    assert_eq!(first.environments.snapshot().unwrap(), second.environments.snapshot().unwrap());

    let mut flipped = snapshot.clone();
    flipped[100] ^= 1;
    assert_refused(second.environments.restore(&flipped), "damaged");
    assert_refused(second.environments.restore(&snapshot[..400]), "damaged");
    assert_refused(second.environments.restore(b"{}"), "is not one");
    let mut other = Run::new(&[group(&robot, 5)], &brief(), KernelForm::Unrolled);
    assert_refused(other.environments.restore(&snapshot), "other robots");
}

#[test]
fn a_step_on_borrowed_ranges_of_one_buffer_equals_a_step_on_the_host() {
    let [quadruped, hexapod] = ["quadruped", "hexapod"].map(built_in);
    let groups = [group(&quadruped, 2), group(&hexapod, 1)];
    let [mut host, mut device] = [(); 2].map(|()| Run::new(&groups, &brief(), KernelForm::Table));
    let untouched = 7.0f32;
    let buffer = GPU.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&[untouched; 1024]),
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST,
    });
    let range =
        |at: u64, words: u64| wgpu::BufferBinding { buffer: &buffer, offset: 4 * at, size: NonZeroU64::new(4 * words) };
    for step in 0..3 {
        let actions = host.actions(step, 1.0);
        host.step(&actions);
        GPU.queue.write_buffer(&buffer, 4 * 64, bytemuck::cast_slice(&actions));
        device.environments.step(range(64, 64), range(256, 512), range(128, 64)).unwrap();
    }
    let found: Vec<f32> = GPU.read(&buffer).unwrap();
    let (observed, beyond) = found[256..].split_at(host.observations.len());
    assert_eq!(observed, host.observations);
    assert_eq!(&found[128..134], bytemuck::cast_slice::<_, f32>(&host.outcomes));
    assert!(beyond.iter().chain(&found[134..256]).all(|&value| value == untouched));
    assert_refused(device.environments.step(range(64, 64), range(256, 64), range(128, 64)), "observations need 3 ×");
}

#[test]
fn a_batch_beyond_the_devices_limits_is_split_or_refused_with_the_number_that_fits() {
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 1 << 17,
        max_buffer_size: 1 << 18,
        max_compute_workgroups_per_dimension: 2,
        ..Default::default()
    };
    let small = GPU.sibling(wgpu::Features::empty(), limits).unwrap();

    let robot = built_in("quadruped");
    let groups = [Group { robot: &robot, envs: 90, slots: 3 }, group(&robot, 111)];
    let [mut split, mut whole] = [&small, &*GPU].map(|gpu| Run::on(gpu, &groups, &brief(), KernelForm::Unrolled));
    for step in 0..15 {
        let actions = random_values(step, 201 * 12, 1.0);
        split.step(&actions);
        whole.step(&actions);
    }
    assert_eq!((&split.observations, &split.outcomes), (&whole.observations, &whole.outcomes));
    assert_eq!(split.environments.snapshot().unwrap(), whole.environments.snapshot().unwrap());

    let build = |envs, slots| Environments::new(&small, &[Group { robot: &robot, envs, slots }], &brief(), FORMS[1]);
    assert_refused(build(usize::MAX, 1), "at most 520 do");
    assert_refused(build(1, 1000), "1000 design slots do not fit");
    Run::on(&small, &[group(&robot, 520)], &brief(), FORMS[1]).wander(0..2, 1.0);
}

#[test]
fn the_kernels_and_forms_chosen_for_a_gpu_agree_with_those_for_software() {
    let [quadruped, hexapod] = ["quadruped", "hexapod"].map(built_in);
    let posing_as = |device_type| {
        let mut gpu = GPU.clone();
        gpu.info.device_type = device_type;
        gpu
    };
    let gpus = [wgpu::DeviceType::DiscreteGpu, wgpu::DeviceType::Cpu].map(posing_as);
    let [hardware, software] = gpus.each_ref().map(|gpu| {
        let mut run = Run::on(gpu, &[group(&quadruped, 300)], &brief(), KernelForm::Auto);
        assert_eq!(run.environments.forms(), [KernelForm::Unrolled]);
        run.wander(0..3, 0.3);
        run.outcomes
    });
    hardware.iter().zip(software).for_each(|(a, b)| assert_close("reward", a.reward, b.reward, 1e-4));

    let mixed = Run::on(&gpus[1], &[group(&quadruped, 300), group(&hexapod, 2)], &brief(), KernelForm::Auto);
    assert_eq!(mixed.environments.forms(), [KernelForm::Unrolled, KernelForm::Table]);
}

#[test]
fn a_quadruped_with_its_own_design_takes_under_eight_kilobytes() {
    let robot = built_in("quadruped");
    let mut run = Run::new(&[Group { robot: &robot, envs: 256, slots: 256 }], &brief(), KernelForm::Unrolled);
    run.wander(0..1, 0.0);
    assert!(run.environments.device_bytes() / 256 < 8000);
}

#[test]
fn faulty_designs_and_settings_are_refused_and_change_nothing() {
    let robot = built_in("quadruped");
    let mut environments = Run::new(&[group(&robot, 1)], &brief(), KernelForm::Unrolled).environments;
    let before = environments.snapshot().unwrap();
    let faults: [Change<Robot>; 7] = [
        ("needs the tree", |design| design.feet.truncate(3)),
        ("depth-first", |design| design.bodies[6].parent = Some(1)),
        ("finite pose, mass", |design| design.bodies[1].inertial.mass_kg = f64::NAN),
        ("ordered limits", |design| design.joints[0].range_rad.reverse()),
        ("friction is 0", |design| design.ground_friction = 0.0),
        ("must be finite", |design| design.proxies[0].radius_m = f64::NAN),
        ("at most 64", |design| design.proxies = vec![design.proxies[0]; 65]),
    ];
    let sound = Robot { ground_friction: 0.5, ..robot.clone() };
    for (words, fault) in faults {
        let mut design = robot.clone();
        fault(&mut design);
        assert_refused(environments.set_designs(&[(0, &sound), (0, &design)]), words);
    }
    assert_refused(environments.set_designs(&[(1, &robot)]), "no design slot 1");
    assert_refused(environments.set_levels(&[f32::NAN]), "between 0 and 1");
    assert_refused(environments.reset(&[1, 2]), "1 seeds are needed, not 2");
    let settings: TaskSettings = serde_json::from_str(r#"{"weights": {"tilt": -1}}"#).unwrap();
    assert_refused(environments.set_settings(&settings), "`weights.tilt` is -1");
    assert!(serde_json::from_str::<TaskSettings>(r#"{"weights": {"tlit": 1}}"#).is_err());
    assert_eq!(environments.snapshot().unwrap(), before);
}

#[test]
fn one_short_run_of_many_topologies_takes_the_table_on_a_software_adapter() {
    let robots = ["quadruped", "hexapod", "biped", "humanoid"].map(built_in);
    let groups = robots.each_ref().map(|robot| group(robot, 16));
    let form = |groups, steps| KernelForm::Auto.for_steps(&GPU, groups, steps).unwrap();
    assert_eq!(form(&groups, 1000), if GPU.is_software() { KernelForm::Table } else { KernelForm::Auto });
    assert_eq!([form(&groups, 100_000), form(&groups[..1], 1000)], [KernelForm::Auto; 2]);
}
