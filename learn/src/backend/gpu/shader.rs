//! Launches kernels that are written in WGSL, on burn's queue.

use std::fmt::Debug;
use std::hash::Hash;

use burn::tensor::{Int, Tensor};
use cubecl::ir::metadata::Info;
use cubecl::ir::{ElemType, UIntKind};
use cubecl::prelude::*;
use cubecl::server::{KernelArguments, MetadataBindingInfo};
use cubecl::{CubeKernel, PrecompiledSource};

use super::{THREADS, link, packed, packed_indices, workgroups};
use crate::backend::Matrix;

/// One compiled form of a kernel.
pub trait Shader: Debug + Clone + Eq + Hash + Send + Sync + 'static {
    /// The names of its `array<f32>` buffers, all of which it must use.
    fn buffers(&self) -> Vec<String>;

    /// The same for its `array<i32>` buffers.
    fn index_buffers(&self) -> &'static [&'static str] {
        &[]
    }

    /// The threads of a workgroup, which it can read as `THREADS`.
    fn threads(&self) -> usize {
        THREADS
    }

    /// Defines `struct Sizes`, which it can read as `sizes`, and `fn work(group: u32, thread: u32)`. Groups beyond those
    /// asked for may run too.
    fn source(&self) -> String;

    /// More built-in arguments of the entry point, and the statements that keep them for `work`.
    fn built_ins(&self) -> [&'static str; 2] {
        ["", ""]
    }
}

struct Launch<S>(S);

impl<S: Shader> KernelMetadata for Launch<S> {
    fn id(&self) -> KernelId {
        KernelId::new::<Self>().info(self.0.clone()).mode(ExecutionMode::Unchecked)
    }

    fn address_type(&self) -> ElemType {
        UIntKind::U32.into()
    }
}

impl<S: Shader> CubeKernel for Launch<S> {
    fn define(&self) -> KernelDefinition {
        let size = CubeDim::new_1d(self.0.threads() as u32);
        let settings = KernelSettings::new(size.0, ExecutionMode::Unchecked, AddressType::U32);
        KernelDefinition { body: Scope::root(settings.clone()), settings, info: Info::default() }
    }

    fn source(&self) -> Option<PrecompiledSource> {
        Some(PrecompiledSource { source: wgsl(&self.0), entrypoint_name: "main".into(), lang: "wgsl" })
    }
}

fn wgsl(shader: &impl Shader) -> String {
    let floats = shader.buffers().into_iter().map(|name| format!("<storage, read_write> {name}: array<f32>"));
    let indices = shader.index_buffers().iter().map(|name| format!("<storage, read_write> {name}: array<i32>"));
    let own = ["<storage, read_write> launches: u32", "<uniform> sizes: Sizes"].map(String::from);
    let declare = |(binding, rest)| format!("@group(0) @binding({binding}) var{rest};\n");
    let bindings: String = floats.chain(indices).chain(own).enumerate().map(declare).collect();
    let (body, threads, [arguments, statements]) = (shader.source(), shader.threads(), shader.built_ins());
    format!(
        "{body}\n{bindings}const THREADS = {threads}u;
        @compute @workgroup_size(THREADS)
        fn main(
            @builtin(workgroup_id) group: vec3u,
            @builtin(num_workgroups) groups: vec3u,
            @builtin(local_invocation_index) thread: u32,
            {arguments}
        ) {{
            if all(vec3(group.xy, thread) == vec3u()) {{ launches++; }}
            {statements}
            work(group.y * groups.x + group.x, thread);
        }}"
    )
}

/// The most buffers that a shader may name on the device of `like`.
pub fn most_buffers(like: &Matrix) -> usize {
    // cubecl keeps one binding back, and the launch counter takes that.
    packed(like).client.properties().hardware.max_bindings as usize - 1
}

/// The bytes of workgroup memory that a shader may use on the device of `like`.
pub fn most_shared_bytes(like: &Matrix) -> usize {
    packed(like).client.properties().hardware.max_shared_memory_size
}

/// Runs `groups` workgroups, with `sizes` as the words of the shader's `Sizes`. Its outputs must be packed.
pub fn launch(shader: impl Shader, groups: usize, buffers: &[&Matrix], indices: &[&Tensor<1, Int>], sizes: &[usize]) {
    let tensors: Vec<_> =
        buffers.iter().map(|matrix| packed(matrix)).chain(indices.iter().map(|it| packed_indices(it))).collect();
    let handles = tensors.iter().map(|tensor| tensor.handle.clone()).chain([link::count_launch(&tensors[0])]);
    let mut words: Vec<u32> = sizes.iter().map(|&word| word as u32).collect();
    words.resize(words.len().next_multiple_of(4), 0);
    let arguments = KernelArguments::new()
        .with_buffers(handles.map(|handle| handle.binding()).collect())
        .with_info(MetadataBindingInfo::custom(bytemuck::pod_collect_to_vec(&words)));
    tensors[0].client.launch(Box::new(Launch(shader)), workgroups(&tensors[0], groups), arguments);
}
