//! Kernels that are written once: a `#[cube]` function of one item is a thread on a GPU and a loop's body on the CPU.

pub use super::cpu::{Dense, matrix};
pub use super::gpu::{blank, floats, grid};

/// Makes `$name(items, [inputs], [shapes of the outputs], scalars…)`, which runs `$body` for every item.
///
/// `$body` takes the item, the inputs, the outputs and the scalars. It must stay inside its slices, which the CPU
/// checks and a GPU does not, and all items together must write every output value once.
macro_rules! item_kernel {
    (fn $name:ident = $body:ident([$($input:ident),+] -> [$($output:ident),+] $(, $scalar:ident: $kind:ident)*)) => {
        mod $name {
            use cubecl::prelude::*;

            // cubecl's expansion of a call must see a name from this macro.
            use super::$body as body;

            #[cube(launch_unchecked)]
            #[allow(clippy::too_many_arguments)]
            pub fn thread(items: usize, $($input: &[f32],)+ $($output: &mut [f32],)+ $($scalar: $kind),*) {
                if ABSOLUTE_POS < items {
                    body(ABSOLUTE_POS, $($input,)+ $($output,)+ $($scalar),*);
                }
            }
        }

        #[allow(clippy::too_many_arguments)]
        fn $name(
            items: usize,
            inputs: [&burn::tensor::Tensor<2>; [$(stringify!($input)),+].len()],
            shapes: [[usize; 2]; [$(stringify!($output)),+].len()],
            $($scalar: $kind),*
        ) -> [burn::tensor::Tensor<2>; [$(stringify!($output)),+].len()] {
            use $crate::backend::items;

            if $crate::backend::is_cpu(&inputs[0].device()) {
                let dense = inputs.map(items::Dense::of);
                let [$($input),+] = dense.each_ref().map(items::Dense::floats);
                let [$(mut $output),+] = shapes.map(|[rows, columns]| vec![0.0; rows * columns]);
                for item in 0..items {
                    $body(item, $($input,)+ $(&mut $output,)+ $($scalar),*);
                }
                let mut shapes = shapes.into_iter();
                return [$($output),+].map(|values| items::matrix(values, shapes.next().expect("one for each output")));
            }
            let outputs = shapes.map(|shape| items::blank(inputs[0], shape));
            let (client, count, size) = items::grid(inputs[0], items);
            let ([$($input),+], [$($output),+]) = (inputs.map(items::floats), outputs.each_ref().map(items::floats));
            // SAFETY: the body stays inside its slices.
            unsafe { $name::thread::launch_unchecked(&client, count, size, items, $($input,)+ $($output,)+ $($scalar),*) };
            outputs
        }
    };
}
pub(crate) use item_kernel;
