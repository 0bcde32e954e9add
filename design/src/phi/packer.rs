//! Puts one value of each body, foot or design of a batch on the device.

use burn::tensor::{Device, Int, Tensor, TensorData};

use super::field::Field;
use crate::DesignSpace;
use crate::space::freedom::Freedom;
use crate::space::rest::{BodyRest, FootRest};

/// Stands in for an infinite bound, which not every shader compiler keeps.
const HUGE: f64 = 1e30;

/// Gathers one value of each design into a tensor; columns past a design's own are zero.
pub(crate) struct Packer<'a> {
    pub spaces: &'a [&'a DesignSpace],
    pub device: &'a Device,
    pub width: usize,
    pub count: fn(&DesignSpace) -> usize,
}

impl Packer<'_> {
    pub fn field<const C: usize>(&self, value: impl Fn(&DesignSpace, usize) -> [f64; C]) -> Field {
        let plane = self.spaces.len() * self.width;
        let mut data = vec![0.0f32; C * plane];
        for (design, space) in self.spaces.iter().enumerate() {
            for column in 0..(self.count)(space) {
                for (row, value) in value(space, column).into_iter().enumerate() {
                    data[row * plane + design * self.width + column] = value.clamp(-HUGE, HUGE) as f32;
                }
            }
        }
        Tensor::from_data(TensorData::new(data, [C, 1, self.spaces.len(), self.width]), self.device)
    }

    pub fn index(&self, value: impl Fn(&DesignSpace, usize) -> usize) -> Tensor<3, Int> {
        let mut data = vec![0i32; self.spaces.len() * self.width];
        for (line, space) in data.chunks_mut(self.width).zip(self.spaces) {
            (0..(self.count)(space)).for_each(|column| line[column] = value(space, column) as i32);
        }
        Tensor::from_data(TensorData::new(data, [1, self.spaces.len(), self.width]), self.device)
    }

    pub fn body<const C: usize>(&self, value: impl Fn(&BodyRest) -> [f64; C]) -> Field {
        self.field(|space, body| value(&space.bodies[body]))
    }

    pub fn foot<const C: usize>(&self, value: impl Fn(&FootRest) -> [f64; C]) -> Field {
        self.field(|space, foot| value(&space.feet[foot]))
    }

    pub fn freedom<const C: usize>(&self, value: impl Fn(&Freedom) -> [f64; C]) -> Field {
        self.field(|space, body| value(&space.freedoms[body]))
    }
}
