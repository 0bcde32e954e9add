//! Turns a scene into pixels, in parallel bands of rows.
//!
//! A band first finds the nearest triangle at several samples in each pixel, and then shades each triangle once
//! for each pixel that shows it.

use std::ops::Range;

use glam::{Quat, Vec3A, Vec3Swizzles};
use rayon::prelude::*;

use super::camera::{Camera, Lens};
use super::ground::{BACKDROP, Ground};
use super::image::Image;
use super::raster::spans;
use super::scene::Scene;
use super::shadow::Shadows;

const BAND_ROWS: usize = 8;
const NOTHING: u32 = u32::MAX;

/// How much time to spend on edges and shadows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quality {
    /// For frames that are drawn as they are watched.
    Live,
    /// For pictures that are kept.
    Still,
}

impl Scene {
    /// Draws a picture of `[width, height]` pixels.
    pub fn draw(&self, camera: &Camera, size_px: [usize; 2], quality: Quality) -> Image {
        let samples = if quality == Quality::Live { 2 } else { 4 };
        let shadow_side = if quality == Quality::Still && size_px[1] > 400 { 1024 } else { 512 };
        let lens = Lens::new(camera, size_px);
        // The sun stays over the viewer's left shoulder, so that no side is ever dull.
        let sun = Quat::from_rotation_z(camera.azimuth_rad) * Vec3A::new(0.22, -0.3, 1.0).normalize();
        let projected: Vec<_> = self.mesh.points_m.iter().map(|&point_m| lens.project(point_m)).collect();
        let (shadows, bands) =
            rayon::join(|| Shadows::new(self, sun, shadow_side), || self.triangles_by_band(&projected, size_px[1]));
        let ground = Ground::new(&lens, &shadows, camera, self.size_m);
        let painter = Painter { scene: self, lens: &lens, shadows: &shadows, ground, projected, samples };
        let mut image = Image::new(size_px);
        let row_bytes = 3 * size_px[0];
        image.rgb.par_chunks_mut(BAND_ROWS * row_bytes).zip(bands).enumerate().for_each(|(band, (rgb, triangles))| {
            let rows = band * BAND_ROWS..band * BAND_ROWS + rgb.len() / row_bytes;
            painter.paint(rows, size_px[0], &triangles, rgb);
        });
        image
    }

    fn triangles_by_band(&self, projected: &[Vec3A], height: usize) -> Vec<Vec<u32>> {
        let mut bands = vec![Vec::new(); height.div_ceil(BAND_ROWS)];
        for (index, triangle) in self.mesh.triangles.iter().enumerate() {
            let [a, b, c] = triangle.map(|corner| projected[corner as usize]);
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            if low.z > 0.0 && high.y >= 0.0 {
                let up_to_last = bands.iter_mut().take((high.y as usize / BAND_ROWS).saturating_add(1));
                up_to_last.skip(low.y as usize / BAND_ROWS).for_each(|band| band.push(index as u32));
            }
        }
        bands
    }
}

struct Painter<'a> {
    scene: &'a Scene,
    lens: &'a Lens,
    shadows: &'a Shadows,
    ground: Ground<'a>,
    projected: Vec<Vec3A>,
    /// Along each side of a pixel.
    samples: usize,
}

/// The nearest triangle at each sample of a band, and the pixels of each row that any triangle touches.
struct Visible {
    nearest: Vec<(f32, u32)>,
    touched: [Range<usize>; BAND_ROWS],
}

impl Painter<'_> {
    fn paint(&self, rows: Range<usize>, width: usize, triangles: &[u32], rgb: &mut [u8]) {
        let visible = (!triangles.is_empty()).then(|| self.visible(&rows, width, triangles));
        let mut pixels = vec![Vec3A::ZERO; width];
        for (row_in_band, (row, rgb)) in rows.zip(rgb.chunks_exact_mut(3 * width)).enumerate() {
            match self.scene.relief {
                None => self.ground.paint(row, &mut pixels),
                Some(_) => pixels.fill(BACKDROP),
            }
            if let Some(Visible { nearest, touched }) = &visible {
                let nearest = &nearest[row_in_band * width * self.samples.pow(2)..];
                for column in touched[row_in_band].clone() {
                    pixels[column] =
                        self.resolve(&nearest[column * self.samples..], width, [column, row], pixels[column]);
                }
            }
            for (bytes, pixel) in rgb.as_chunks_mut::<3>().0.iter_mut().zip(&pixels) {
                bytes.copy_from_slice(&(pixel * 255.0 + 0.5).to_array().map(|channel| channel as u8));
            }
        }
    }

    fn visible(&self, rows: &Range<usize>, width: usize, triangles: &[u32]) -> Visible {
        let samples = self.samples;
        let (rows, stride) = (rows.start * samples..rows.end * samples, width * samples);
        let mut nearest = vec![(0.0, NOTHING); rows.len() * stride];
        let mut reach = vec![(stride, 0); BAND_ROWS * samples];
        let scale = Vec3A::splat(samples as f32).with_z(1.0);
        for &index in triangles {
            let corners =
                self.scene.mesh.triangles[index as usize].map(|corner| self.projected[corner as usize] * scale);
            spans(corners, rows.clone(), stride, |row, columns, mut nearness, step| {
                let row = row - rows.start;
                reach[row] = (reach[row].0.min(columns.start), reach[row].1.max(columns.end));
                for sample in &mut nearest[row * stride..][columns] {
                    if nearness > sample.0 {
                        *sample = (nearness, index);
                    }
                    nearness += step;
                }
            });
        }
        let touched = std::array::from_fn(|row| {
            let widest = |(start, end): (usize, usize), reach: &(usize, usize)| (start.min(reach.0), end.max(reach.1));
            let (start, end) = reach[row * samples..][..samples].iter().fold((stride, 0), widest);
            start / samples..end.div_ceil(samples)
        });
        Visible { nearest, touched }
    }

    /// The mean colour of a pixel's samples, which start at `nearest[0]`.
    fn resolve(&self, nearest: &[(f32, u32)], width: usize, [column, row]: [usize; 2], ground: Vec3A) -> Vec3A {
        let per_sample = (self.samples as f32).recip();
        let (mut sum, mut shaded) = (Vec3A::ZERO, (NOTHING, ground));
        for down in 0..self.samples {
            for (across, &(nearness, triangle)) in
                nearest[down * width * self.samples..][..self.samples].iter().enumerate()
            {
                if triangle != NOTHING && triangle != shaded.0 {
                    let at = |pixel: usize, sample: usize| pixel as f32 + (sample as f32 + 0.5) * per_sample;
                    let sample = Vec3A::new(at(column, across), at(row, down), nearness);
                    shaded = (triangle, self.shade(triangle as usize, sample).unwrap_or(ground));
                }
                sum += if triangle == NOTHING { ground } else { shaded.1 };
            }
        }
        sum * per_sample * per_sample
    }

    /// The sRGB colour of a triangle at a projected point; `None` under the ground.
    fn shade(&self, triangle: usize, sample: Vec3A) -> Option<Vec3A> {
        let ray = self.lens.ray(sample.x, sample.y);
        let point_m = self.lens.eye_m + ray / sample.z;
        if point_m.z < 0.0 && self.scene.relief.is_none() {
            return None;
        }
        if triangle >= self.scene.first_marker {
            return Some(self.scene.colours[triangle].map(f32::sqrt));
        }
        let corners = self.scene.mesh.triangles[triangle].map(|corner| corner as usize);
        if let Some(relief) = self.scene.relief.as_ref().filter(|relief| triangle >= relief.first_triangle) {
            let (srgb, normal) = (self.scene.colours[triangle].map(f32::sqrt), self.scene.mesh.normals[corners[0]]);
            return Some(self.ground.shade(srgb, normal, ray, sample.z.recip(), triangle < relief.first_of_blocks));
        }
        let [a, b, c] = corners.map(|corner| (self.projected[corner] - sample).xy());
        let [normal_a, normal_b, normal_c] = corners.map(|corner| self.scene.mesh.normals[corner]);
        let blend = normal_a * b.perp_dot(c).abs() + normal_b * c.perp_dot(a).abs() + normal_c * a.perp_dot(b).abs();
        let (normal, to_eye) = (blend.normalize_or(Vec3A::Z), -ray.normalize());
        // Files wind their triangles either way.
        let normal = if normal.dot(to_eye) < -0.2 { -normal } else { normal };

        let facing_sun = normal.dot(self.shadows.sun);
        let sunlight = if facing_sun > 0.0 { self.shadows.sunlight(point_m, normal) } else { 0.0 };
        let sky = Vec3A::new(0.2, 0.21, 0.24).lerp(Vec3A::new(0.43, 0.46, 0.53), 0.5 + 0.5 * normal.z);
        let fill = 0.24 * normal.dot(to_eye * 0.9 - self.lens.right * 0.45).max(0.0);
        let diffuse = sky + fill + Vec3A::new(0.66, 0.62, 0.54) * facing_sun * sunlight;
        let gloss = normal.dot((self.shadows.sun + to_eye).normalize()).max(0.0).powi(32);
        let rim = (1.0 - normal.dot(to_eye).abs()).powi(3) * (0.6 + 0.4 * normal.z);
        let linear = self.scene.colours[triangle] * diffuse + 0.14 * gloss * sunlight + 0.08 * rim;
        Some(linear.min(Vec3A::ONE).map(f32::sqrt))
    }
}
