//! Small greyscale pictures, such as a digit in a table cell.

use crate::error::require_shape;
use crate::{Error, Result};

/// A greyscale picture, held as PNG.
#[derive(Clone, Debug)]
pub struct Picture {
    pub(crate) png: Vec<u8>,
}

impl Picture {
    /// Takes `pixels` row by row from the top, with 0 for black and 255 for white.
    pub fn new(width: u32, height: u32, pixels: &[u8]) -> Result<Self> {
        require_shape(height as usize, width as usize, pixels.len())?;
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, width, height);
        encoder.set_color(png::ColorType::Grayscale);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(pixels)?;
            writer.finish()
        });
        written.map_err(|error| Error::Picture(error.to_string()))?;
        Ok(Self { png })
    }
}
