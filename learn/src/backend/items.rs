//! Kernels that are written once: a `#[cube]` function of one item is a thread on a GPU and a loop's body on the CPU.

use cubecl::prelude::*;

pub use super::cpu::{Packed, matrix};
pub(crate) use super::gpu::launch;
pub use super::gpu::{blank, count_launch, floats, grid, integers};

/// Makes `$name(items, [inputs], [indices], [shapes of the outputs], scalars…)`, which runs `$body` for every item.
/// Without indices, that argument is left out.
///
/// `$body` takes the item, the inputs, the indices, the outputs and the scalars. It must stay inside its slices, which
/// the CPU checks and a GPU does not, and all items together must write every output value once.
macro_rules! item_kernel {
    (fn $name:ident = $body:ident(
        [$($input:ident),+ $(; $($index:ident),+)?] -> [$($output:ident),+] $(, $scalar:ident: $kind:ident)*
    )) => {
        mod $name {
            use cubecl::prelude::*;
            use $crate::backend::items::count_launch;

            // cubecl's expansion of a call must see a name from this macro.
            use super::$body as body;

            #[cube(launch_unchecked)]
            #[allow(clippy::too_many_arguments)]
            pub fn thread(
                launches: &mut [u32],
                items: usize,
                $($input: &[f32],)+ $($($index: &[i32],)+)? $($output: &mut [f32],)+ $($scalar: $kind),*
            ) {
                count_launch(launches);
                if ABSOLUTE_POS < items {
                    body(ABSOLUTE_POS, $($input,)+ $($($index,)+)? $($output,)+ $($scalar),*);
                }
            }
        }

        #[allow(clippy::too_many_arguments)]
        fn $name(
            items: usize,
            inputs: [&burn::tensor::Tensor<2>; [$(stringify!($input)),+].len()],
            $([$($index),+]: [&burn::tensor::Tensor<1, burn::tensor::Int>; [$(stringify!($index)),+].len()],)?
            shapes: [[usize; 2]; [$(stringify!($output)),+].len()],
            $($scalar: $kind),*
        ) -> [burn::tensor::Tensor<2>; [$(stringify!($output)),+].len()] {
            use $crate::backend::items;
            use $name::thread;

            if $crate::backend::is_cpu(&inputs[0].device()) {
                let dense = inputs.map(items::Packed::of);
                let [$($input),+] = dense.each_ref().map(items::Packed::floats);
                $($(let $index = items::Packed::of_indices($index); let $index = $index.integers();)+)?
                let [$(mut $output),+] = shapes.map(|[rows, columns]| vec![0.0; rows * columns]);
                for item in 0..items {
                    $body(item, $($input,)+ $($($index,)+)? $(&mut $output,)+ $($scalar),*);
                }
                let mut shapes = shapes.into_iter();
                return [$($output),+].map(|values| items::matrix(values, shapes.next().expect("one for each output")));
            }
            let outputs = shapes.map(|shape| items::blank(inputs[0], shape));
            let ([$($input),+], [$($output),+]) = (inputs.map(items::floats), outputs.each_ref().map(items::floats));
            $($(let $index = items::integers($index);)+)?
            items::launch!(thread, inputs[0], items, items, $($input,)+ $($($index,)+)? $($output,)+ $($scalar),*);
            outputs
        }
    };
}
pub(crate) use item_kernel;

/// The rows that a design has in a table of `tokens` rows. Those beyond its own tokens are padding.
#[cube]
pub fn rows_of_design(spans: &[i32], design: usize, designs: usize, tokens: usize) -> usize {
    let next = spans[2 * (design + 1).min(designs - 1)] as usize;
    select(design + 1 < designs, next, tokens) - spans[2 * design] as usize
}
