//! The headings and units of a table of motors, as people write them.

use std::f64::consts::{PI, TAU};

use super::Figure;

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Column {
    Maker,
    Model,
    Kind,
    FirstHand,
    Figure(Figure),
}

/// Each column's headings, as [`plain`] leaves them. Of two columns that hold the same, the earlier spelling wins.
const HEADINGS: [(Column, &[&str]); 11] = [
    (Column::Maker, &["maker", "manufacturer", "brand", "make", "vendor", "supplier"]),
    (Column::Model, &["model", "partnumber", "partno", "name", "motor", "actuator", "part", "product"]),
    (Column::Kind, &["kind", "type"]),
    (Column::FirstHand, &["firsthand"]),
    (Column::Figure(Figure::Mass), &["mass", "weight"]),
    (Column::Figure(Figure::PeakTorque), &["peaktorque", "maxtorque", "maximumtorque", "stalltorque", "torque"]),
    (Column::Figure(Figure::RatedTorque), &["ratedtorque", "continuoustorque", "conttorque", "nominaltorque"]),
    (Column::Figure(Figure::NoLoadSpeed), &["noloadspeed", "maxspeed", "maximumspeed", "speed", "noload", "max"]),
    (Column::Figure(Figure::GearRatio), &["gearratio", "reductionratio", "reduction", "ratio", "gearing", "gear"]),
    (Column::Figure(Figure::Armature), &["armature", "reflectedinertia", "outputinertia"]),
    (Column::Figure(Figure::MotorConstant), &["motorconstant", "km"]),
];

/// Lower-case letters and digits alone.
pub(super) fn plain(text: &str) -> String {
    let spelt = text.to_lowercase().replace('√', "sqrt").replace('²', "2").replace('°', "deg");
    spelt.chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// A recognised heading.
#[derive(Debug, Clone)]
pub(super) struct Heading {
    pub column: Column,
    /// The place of its spelling in the list of the column's.
    pub rank: usize,
    /// As written; empty if it has none.
    pub unit: String,
}

impl Heading {
    /// Reads `peak_torque_nm`, `Peak torque (N·m)` and the like. A unit in brackets may be an unknown one.
    pub fn read(text: &str) -> Option<Self> {
        let (name, bracketed) = text.split_once(['(', '[']).unwrap_or((text, ""));
        let name = plain(name);
        let spellings = HEADINGS.iter().flat_map(|(column, names)| names.iter().enumerate().map(|it| (*column, it)));
        spellings.into_iter().find_map(|(column, (rank, spelling))| {
            let rest = name.strip_prefix(spelling)?;
            let is_unit = |unit: &str| matches!(column, Column::Figure(figure) if factor(figure, unit).is_some());
            let unit = match rest {
                // Alone, these two say nothing.
                "" if matches!(*spelling, "noload" | "max") => Some(bracketed).filter(|unit| is_unit(unit))?,
                "" => bracketed.trim_end().trim_end_matches([')', ']']),
                _ => [rest, rest.trim_start_matches("in")].into_iter().find(|unit| is_unit(unit))?,
            };
            Some(Self { column, rank, unit: unit.to_owned() })
        })
    }
}

/// What takes a figure from a unit to SI.
pub(super) fn factor(figure: Figure, unit: &str) -> Option<f64> {
    let unit = plain(unit).replace("per", "");
    Some(match (figure, unit.as_str()) {
        (Figure::Mass, "kg") => 1.0,
        (Figure::Mass, "g" | "gram" | "grams") => 1e-3,
        (Figure::Mass, "lb" | "lbs") => 0.453_592_37,
        (Figure::Mass, "oz") => 0.028_349_523,
        (Figure::PeakTorque | Figure::RatedTorque, unit) => match unit {
            "nm" => 1.0,
            "ncm" => 1e-2,
            "mnm" | "nmm" => 1e-3,
            "kgcm" | "kgfcm" => 0.098_066_5,
            "ozin" | "inoz" => 0.007_061_552,
            "lbin" | "inlb" | "lbfin" => 0.112_984_83,
            "lbft" | "ftlb" | "lbfft" => 1.355_817_9,
            _ => return None,
        },
        (Figure::NoLoadSpeed, "radps" | "rads" | "radsec") => 1.0,
        (Figure::NoLoadSpeed, "rpm" | "1min" | "rmin" | "revmin" | "umin" | "min1") => TAU / 60.0,
        (Figure::NoLoadSpeed, "degs" | "degps" | "degsec") => PI / 180.0,
        (Figure::GearRatio, "1" | "n1" | "x") => 1.0,
        (Figure::Armature, "kgm2") => 1.0,
        (Figure::Armature, "kgcm2") => 1e-4,
        (Figure::Armature, "kgmm2") => 1e-6,
        (Figure::Armature, "gcm2") => 1e-7,
        (Figure::MotorConstant, "nmsqrtw" | "nmw05" | "nmw12") => 1.0,
        (Figure::MotorConstant, "mnmsqrtw") => 1e-3,
        _ => return None,
    })
}
