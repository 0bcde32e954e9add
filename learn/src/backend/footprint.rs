//! Amounts of tensor memory.

/// Floats that are held together.
#[derive(Debug, Clone, Copy, Default)]
pub struct Footprint {
    /// In all.
    pub total: usize,
    /// In the largest one tensor.
    pub widest: usize,
}

impl Footprint {
    pub fn of(tensors: impl IntoIterator<Item = usize>) -> Self {
        tensors.into_iter().fold(Self::default(), |all, floats| all + Self { total: floats, widest: floats })
    }

    pub fn times(self, count: usize) -> Self {
        Self { total: self.total * count, widest: self.widest * count }
    }

    /// Enough for either, one after the other.
    pub fn or(self, other: Self) -> Self {
        Self { total: self.total.max(other.total), widest: self.widest.max(other.widest) }
    }
}

impl std::ops::Add for Footprint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { total: self.total + other.total, widest: self.widest.max(other.widest) }
    }
}
