//! What the ranks of one job tell each other.

/// The processes that train one model together. Every rank makes the same calls in the same order.
pub trait Collective {
    /// This process's number, from zero.
    fn rank(&self) -> usize;
    /// How many processes there are.
    fn size(&self) -> usize;
    /// Replaces each value by its mean over the ranks, with the same bits on all of them.
    fn average(&self, values: &mut [f32]);
    /// Gives rank 0 every rank's bytes in order, and the others nothing.
    fn gather(&self, bytes: &[u8]) -> Vec<Vec<u8>>;

    /// Whether any rank raises the flag.
    fn any(&self, flag: bool) -> bool {
        let mut share = [f32::from(flag)];
        self.average(&mut share);
        share[0] > 0.0
    }
}

/// A job of one process.
#[derive(Debug, Clone, Copy)]
pub struct Alone;

impl Collective for Alone {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn average(&self, _: &mut [f32]) {}

    fn gather(&self, bytes: &[u8]) -> Vec<Vec<u8>> {
        vec![bytes.to_vec()]
    }
}
