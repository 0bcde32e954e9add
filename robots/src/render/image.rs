//! Pictures, their captions, and PNG files still or animated.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

const INK: [u8; 3] = [30, 38, 52];

/// Rows of 8-bit sRGB pixels, from the top.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image {
    /// Width and height.
    pub size_px: [usize; 2],
    /// Three bytes for each pixel.
    pub rgb: Vec<u8>,
}

impl Image {
    /// A white picture.
    pub fn new(size_px: [usize; 2]) -> Self {
        Self { size_px, rgb: vec![255; 3 * size_px[0] * size_px[1]] }
    }

    /// How many columns suit a grid of this many tiles.
    pub fn columns_for(tiles: usize) -> usize {
        if tiles <= 4 { tiles } else { (1.25 * tiles as f64).sqrt().ceil() as usize }
    }

    /// Lays at least one picture of one size out in rows, with a thin white line between them.
    pub fn grid(tiles: &[Self], columns: usize) -> Self {
        const GAP_PX: usize = 2;
        let [width, height] = tiles[0].size_px;
        let (pitch_x, pitch_y) = (width + GAP_PX, height + GAP_PX);
        let mut grid = Self::new([columns * pitch_x - GAP_PX, tiles.len().div_ceil(columns) * pitch_y - GAP_PX]);
        for (index, tile) in tiles.iter().enumerate() {
            for (row, rgb) in tile.rgb.chunks_exact(3 * width).enumerate() {
                let first = (index / columns * pitch_y + row) * grid.size_px[0] + index % columns * pitch_x;
                grid.rgb[3 * first..][..rgb.len()].copy_from_slice(rgb);
            }
        }
        grid
    }

    /// Writes lines in the top left corner, cut off at the picture's edges.
    pub fn caption(&mut self, lines: &[&str]) {
        const MARGIN_PX: usize = 8;
        let (weight, size) = (FontWeight::Regular, RasterHeight::Size16);
        let advance_px = get_raster_width(weight, size);
        let [width, height] = self.size_px;
        for (line, text) in lines.iter().enumerate() {
            let glyphs = text.chars().filter_map(|c| get_raster(c, weight, size).or(get_raster('?', weight, size)));
            for (place, glyph) in glyphs.take(width.saturating_sub(MARGIN_PX) / advance_px).enumerate() {
                for (y, covers) in (MARGIN_PX + line * size.val()..height).zip(glyph.rows()) {
                    let pixels =
                        self.rgb[3 * (y * width + MARGIN_PX + place * advance_px)..].as_chunks_mut::<3>().0.iter_mut();
                    for (pixel, &cover) in pixels.zip(covers) {
                        for (channel, ink) in pixel.iter_mut().zip(INK) {
                            *channel -= (u16::from(channel.saturating_sub(ink)) * u16::from(cover) / 255) as u8;
                        }
                    }
                }
            }
        }
    }

    /// The bytes of a PNG file.
    pub fn png(&self) -> Vec<u8> {
        encode(std::slice::from_ref(self), None)
    }
}

/// Frames of one size that play in a loop.
pub struct Animation {
    /// At least one frame.
    pub frames: Vec<Image>,
    /// How fast they play.
    pub frames_per_second: u16,
}

impl Animation {
    /// The bytes of an animated PNG file, which every browser plays; of a plain one if there is one frame.
    pub fn png(&self) -> Vec<u8> {
        encode(&self.frames, (self.frames.len() > 1).then_some(self.frames_per_second))
    }
}

fn encode(frames: &[Image], frames_per_second: Option<u16>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut write = || {
        let [width, height] = frames[0].size_px.map(|side| side as u32);
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        if let Some(rate) = frames_per_second {
            encoder.set_animated(frames.len() as u32, 0)?;
            encoder.set_frame_delay(1, rate)?;
        }
        let mut writer = encoder.write_header()?;
        frames.iter().try_for_each(|frame| writer.write_image_data(&frame.rgb))?;
        writer.finish()
    };
    write().expect("frames of one size encode into memory");
    bytes
}
