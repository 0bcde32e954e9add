//! Shares a merged body's new mass properties among its links.
//!
//! A rigid body is a cloud of mass with a mean and a covariance, and is physically possible exactly when that
//! covariance is positive semi-definite. One affine map takes the body's old cloud to its new one. Applied to each
//! link's cloud, it keeps every link possible and makes their sum exact.

use glam::{DMat3, DVec3};
use nalgebra::Matrix3;

use crate::Inertial;

/// No link is flatter than this, as a share of the body's largest variance, so that the map is well conditioned.
const LEAST_VARIANCE: f64 = 1e-8;

/// `parts`, at least one of which has mass, remade to add up to `whole`. All are in one frame.
///
/// Of the maps that do so, this takes the nearest to `stretch`, so that mass stays with the shapes that carry it.
pub fn share(parts: &[Inertial], whole: &Inertial, stretch: DMat3) -> Vec<Inertial> {
    if parts.len() == 1 {
        return vec![*whole];
    }
    let wanted = covariance(whole);
    let least_m2 = (LEAST_VARIANCE * wanted.trace()).max(1e-20);
    let possible =
        |part: &Inertial| cloud(part.mass_kg, part.com_m, of_spectrum(covariance(part), |x| x.max(least_m2)));
    let parts: Vec<_> = parts.iter().map(possible).collect();
    let old = Inertial::sum(parts.iter().copied());
    let new_root = of_spectrum(wanted, |x| x.max(0.0).sqrt());
    let old_root = of_spectrum(covariance(&old), |x| x.max(least_m2).sqrt());
    let whiten = of_spectrum(covariance(&old), |x| x.max(least_m2).sqrt().recip());
    let nearest = (new_root * Matrix3::from_column_slice(&stretch.to_cols_array()) * old_root).svd(true, true);
    let turn = nearest.u.zip(nearest.v_t).map_or(Matrix3::identity(), |(u, v_t)| u * v_t);
    let map = new_root * turn * whiten;
    let mapped = |part: &Inertial| {
        let com_m = whole.com_m + to_glam(map) * (part.com_m - old.com_m);
        cloud(part.mass_kg * whole.mass_kg / old.mass_kg, com_m, map * covariance(part) * map.transpose())
    };
    parts.iter().map(mapped).collect()
}

/// What takes a part away when it is added.
pub fn negated(part: Inertial) -> Inertial {
    Inertial { mass_kg: -part.mass_kg, inertia_kgm2: -part.inertia_kgm2, ..part }
}

pub fn is_possible(part: &Inertial) -> bool {
    part.mass_kg > 0.0 && part.com_m.is_finite() && covariance(part).symmetric_eigenvalues().min() > 0.0
}

fn covariance(inertial: &Inertial) -> Matrix3<f64> {
    let inertia = Matrix3::from_column_slice(&inertial.inertia_kgm2.to_cols_array());
    (Matrix3::identity() * (inertia.trace() / 2.0) - inertia) / inertial.mass_kg
}

fn cloud(mass_kg: f64, com_m: DVec3, covariance: Matrix3<f64>) -> Inertial {
    Inertial {
        mass_kg,
        com_m,
        inertia_kgm2: to_glam((Matrix3::identity() * covariance.trace() - covariance) * mass_kg),
    }
}

/// A symmetric matrix with `function` applied to its eigenvalues.
fn of_spectrum(matrix: Matrix3<f64>, function: impl Fn(f64) -> f64) -> Matrix3<f64> {
    let mut eigen = matrix.symmetric_eigen();
    eigen.eigenvalues = eigen.eigenvalues.map(function);
    eigen.recompose()
}

fn to_glam(matrix: Matrix3<f64>) -> DMat3 {
    DMat3::from_cols_slice(matrix.as_slice())
}
