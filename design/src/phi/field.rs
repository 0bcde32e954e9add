//! Small matrices, one for each body of each design, as one tensor.
//!
//! The matrix indices come first, so that every operation runs over long contiguous rows. Products are a broadcast
//! and a sum: two launches, where a batched 3×3 matmul would leave a GPU almost idle.

use burn::tensor::{Device, Int, Tensor, TensorData};

use crate::space::row::Rows;

/// `[rows, columns, designs, bodies]`. Any dimension may be 1 and then broadcasts.
pub(crate) type Field = Tensor<4>;

/// The same matrix everywhere, given by rows.
pub(crate) fn constant<const N: usize>(values: [f32; N], rows: usize, device: &Device) -> Field {
    Tensor::from_data(TensorData::new(values.to_vec(), [rows, N / rows, 1, 1]), device)
}

/// Column vectors stacked into one.
pub(crate) fn stack<const N: usize>(fields: [&Field; N]) -> Field {
    let [designs, width] = [2, 3].map(|dim| fields.iter().map(|field| field.dims()[dim]).max().unwrap_or(1));
    let full = |field: &Field| match field.dims() {
        [_, _, own_designs, own_width] if [own_designs, own_width] == [designs, width] => field.clone(),
        [rows, ..] => field.clone().expand([rows, 1, designs, width]),
    };
    Tensor::cat(fields.into_iter().map(full).collect(), 0)
}

/// Operations on [`Field`]s that take them by reference.
pub(crate) trait FieldExt {
    fn rows(&self, first: usize, count: usize) -> Field;
    /// One quantity of Φ's input.
    fn named(&self, rows: Rows) -> Field;
    /// The same entries, read by rows into a matrix with this many rows.
    fn with_rows(&self, rows: usize) -> Field;
    /// One column of all entries.
    fn flat(&self) -> Field;
    fn transposed(&self) -> Field;
    fn times(&self, right: &Field) -> Field;
    /// `self · rightᵀ` for column vectors.
    fn outer(&self, right: &Field) -> Field;
    /// `self · inner · selfᵀ`.
    fn sandwich(&self, inner: &Field) -> Field;
    /// The entry of the body that `index` (`[1, designs, count]`) names, for each design.
    fn pick(&self, index: &Tensor<3, Int>) -> Field;
    /// The trunk's entry.
    fn trunk(&self) -> Field;
    /// Clamped to the ranges stacked in `range`: all minima, then all maxima.
    fn within(&self, range: &Field) -> Field;
}

impl FieldExt for Field {
    fn rows(&self, first: usize, count: usize) -> Field {
        self.clone().narrow(0, first, count)
    }

    fn named(&self, rows: Rows) -> Field {
        self.rows(rows.first, rows.count)
    }

    fn with_rows(&self, rows: usize) -> Field {
        let [own_rows, columns, designs, width] = self.dims();
        self.clone().reshape([rows, own_rows * columns / rows, designs, width])
    }

    fn flat(&self) -> Field {
        self.with_rows(self.dims()[0] * self.dims()[1])
    }

    fn transposed(&self) -> Field {
        self.clone().swap_dims(0, 1)
    }

    fn times(&self, right: &Field) -> Field {
        (self.clone().unsqueeze_dim::<5>(2) * right.clone().unsqueeze_dim::<5>(0)).sum_dim(1).squeeze_dim(1)
    }

    fn outer(&self, right: &Field) -> Field {
        self.clone() * right.with_rows(1)
    }

    fn sandwich(&self, inner: &Field) -> Field {
        self.times(inner).times(&self.transposed())
    }

    fn pick(&self, index: &Tensor<3, Int>) -> Field {
        let ([rows, columns, designs, width], count) = (self.dims(), index.dims()[2]);
        let lines = rows * columns * designs;
        let index = index.clone().expand([rows * columns, designs, count]).reshape([lines, count]);
        self.clone().reshape([lines, width]).gather(1, index).reshape([rows, columns, designs, count])
    }

    fn trunk(&self) -> Field {
        self.clone().narrow(3, 0, 1)
    }

    fn within(&self, range: &Field) -> Field {
        let rows = range.dims()[0] / 2;
        let [min, max] = [0, rows].map(|first| range.rows(first, rows).expand(self.dims()));
        let raised = self.clone().mask_where(self.clone().lower(min.clone()), min);
        raised.clone().mask_where(raised.greater(max.clone()), max)
    }
}

/// The constants of 3D geometry, kept on the device.
pub(crate) struct Algebra {
    pub identity: Field,
    pub x_axis: Field,
    pub y_axis: Field,
    skew: Field,
    products: Field,
    inertia: Field,
}

impl Algebra {
    #[rustfmt::skip]
    pub fn new(device: &Device) -> Self {
        Self {
            identity: constant([1., 0., 0.,  0., 1., 0.,  0., 0., 1.], 3, device),
            x_axis: constant([1., 0., 0.], 3, device),
            y_axis: constant([0., 1., 0.], 3, device),
            skew: constant([
                0., 0., 0.,   0., 0., -1.,  0., 1., 0.,
                0., 0., 1.,   0., 0., 0.,  -1., 0., 0.,
                0., -1., 0.,  1., 0., 0.,   0., 0., 0.,
            ], 9, device),
            products: constant([0., 1., 0.,  0., 0., 1.,  1., 0., 0.], 3, device),
            inertia: constant([0., 1., 1.,  1., 0., 1.,  1., 1., 0.], 3, device),
        }
    }

    /// The matrix that takes the cross product with `vector`.
    pub fn cross_matrix(&self, vector: &Field) -> Field {
        self.skew.times(vector).with_rows(3)
    }

    /// The rotation about a unit axis; exactly the identity at angle zero.
    pub fn rotation(&self, axis: &Field, angle_rad: &Field) -> Field {
        let versine = 1.0 - angle_rad.clone().cos();
        self.cross_matrix(axis) * angle_rad.clone().sin()
            + (axis.outer(axis) - self.identity.clone()) * versine
            + self.identity.clone()
    }

    pub fn diagonal(&self, matrix: &Field) -> Field {
        (matrix.clone() * self.identity.clone()).sum_dim(1)
    }

    /// The xy, yz and zx entries.
    pub fn off_diagonal(&self, matrix: &Field) -> Field {
        (matrix.clone() * self.products.clone()).sum_dim(1)
    }

    /// The moments of inertia about the axes, from the diagonal of the second moment.
    pub fn moments_of_inertia(&self, diagonal: &Field) -> Field {
        self.inertia.times(diagonal)
    }
}
