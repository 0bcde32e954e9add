//! What the report and the explorer both send to a browser.

use bodyshop_robots::render::Image;
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Colours and type that both pages share.
pub(crate) const THEME_CSS: &str = include_str!("../assets/theme.css");

/// A tenth of the size of a PNG, which matters through a tunnel and in a report of hundreds of robots.
pub(crate) fn jpeg(image: &Image, quality: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, quality);
    encoder.set_sampling_factor(SamplingFactor::R_4_2_0);
    let [width, height] = image.size_px.map(|side| side as u16);
    encoder.encode(&image.rgb, width, height, ColorType::Rgb).expect("an image encodes into memory");
    bytes
}

/// A link to a file in the run's folder. No name can turn it into a link to anywhere else.
pub(crate) fn href(relative_path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');
    format!("./{}", utf8_percent_encode(relative_path, ESCAPED))
}
