//! The loss parameter.

use std::{fmt, str::FromStr};

use crate::{Error, Result};

/// A value of α, known to lie in `(0, ∞]`.
///
/// ```
/// use alpha_loss::Alpha;
///
/// assert_eq!(Alpha::new(2.0)?.q(), 0.5);
/// assert_eq!("inf".parse(), Ok(Alpha::INFINITY));
/// assert!(Alpha::new(0.0).is_err());
/// # Ok::<(), alpha_loss::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Alpha(f64);

impl Alpha {
    /// The exponential loss.
    pub const HALF: Self = Self(0.5);
    /// Log-loss.
    pub const ONE: Self = Self(1.0);
    /// The sigmoid loss, whose expectation is the probability of error.
    pub const INFINITY: Self = Self(f64::INFINITY);

    /// Accepts any number above zero, infinity included.
    pub fn new(alpha: f64) -> Result<Self> {
        if alpha > 0.0 { Ok(Self(alpha)) } else { Err(Error::InvalidAlpha(alpha)) }
    }

    /// α as a number.
    pub const fn get(self) -> f64 {
        self.0
    }

    /// The exponent `q = 1 - 1/α`: finite, and at most 1.
    pub const fn q(self) -> f64 {
        if self.0 == f64::INFINITY {
            1.0
        } else {
            // The quotient overflows for a subnormal α, and `-inf * 0` would be NaN.
            ((self.0 - 1.0) / self.0).max(f64::MIN)
        }
    }
}

impl fmt::Display for Alpha {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for Alpha {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.trim().parse();
        Self::new(number.map_err(|_| Error::UnreadableAlpha(text.to_owned()))?)
    }
}
