//! Every kernel, in every form, is valid WGSL that translates for each native back end and has Rust's layouts.

use bodyshop_shaders::layout::{Disturbances, NONE, Noise, RewardTerms, ShapeKind, StateRows, TaskRules};
use bodyshop_shaders::{Capacity, Kernel, Program, Record, Topology};
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// Two legs, and a waist that forks again into two arms; with every kind of foot shape, and a skid on the trunk.
fn branching() -> Topology {
    let shapes =
        [(0, 2, ShapeKind::Sphere), (2, 0, ShapeKind::Box), (4, 1, ShapeKind::Capsule), (4, 1, ShapeKind::Cylinder)];
    Topology::new(&[0, 1, 0, 3, 0, 5, 5], &shapes, &[0, 0, 2, 7])
}

fn kernels() -> Vec<Kernel> {
    let (tree, ball) = (branching(), Topology::new(&[], &[(0, 0, ShapeKind::Sphere)], &[]));
    let forms = [(&tree, false, false), (&tree, true, false), (&tree, true, true), (&ball, true, true)];
    let both_programs = |(topology, unrolled, preload): (&Topology, bool, bool)| {
        let programs = [Program::Physics, Program::Task];
        [false, true].map(|uneven| {
            programs.map(|program| Kernel {
                program,
                unrolled: unrolled.then(|| topology.clone()),
                capacity: Capacity::for_topologies(&[topology]),
                lanes: 32,
                preload,
                uneven,
            })
        })
    };
    forms.into_iter().flat_map(both_programs).flatten().collect()
}

fn validated(kernel: &Kernel) -> (naga::Module, ModuleInfo) {
    let source = kernel.source();
    let module =
        naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source))))
}

#[test]
fn every_kernel_translates_to_spirv_msl_and_hlsl() {
    for kernel in kernels() {
        let (module, info) = validated(&kernel);
        assert!(!spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap().is_empty());

        let options = msl::Options { lang_version: (2, 0), ..Default::default() };
        let (_, translation) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        translation.entry_point_names[0].as_ref().unwrap();

        let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), Default::default());
        let translation = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        translation.entry_point_names[0].as_ref().unwrap();
    }
}

#[test]
fn uniforms_have_the_same_offsets_in_wgsl_as_in_rust() {
    let (module, _) = validated(&kernels()[1]);
    for record in [StateRows::TYPE, TaskRules::TYPE, Noise::TYPE, Disturbances::TYPE, RewardTerms::TYPE] {
        let (_, declared) = module.types.iter().find(|(_, declared)| declared.name == Some(record.name())).unwrap();
        let naga::TypeInner::Struct { members, .. } = &declared.inner else { panic!("not a struct") };
        let offsets: Vec<_> = members.iter().map(|member| member.offset as usize).collect();
        assert_eq!(offsets, (0..record.fields().len()).map(|word| 4 * word).collect::<Vec<_>>());
    }
}

#[test]
fn forks_are_numbered_by_their_nesting() {
    let tree = branching();
    let walk: Vec<_> = tree.bodies.iter().map(|body| (body.resumes, body.forks)).collect();
    let plain = (NONE, NONE);
    assert_eq!(walk, [(NONE, 0), plain, plain, (0, NONE), plain, (0, 1), plain, (1, NONE)]);
    assert_eq!((tree.fork_levels(), tree.feet(), tree.contacts()), (2, 3, 11));
    assert_eq!((tree.bodies[4].first_contact, tree.bodies[4].end_contact), (5, 11));
}
