//! A setting that is fixed or chosen.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, Result};

/// A number that the user fixes or leaves to cross-validation.
///
/// In text and JSON it is `auto`, `inf` or a positive number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// Chosen by cross-validation.
    Auto,
    /// Above zero, and possibly infinite.
    Fixed(f64),
}

impl Choice {
    /// The number, if it is fixed.
    pub fn fixed(self) -> Option<f64> {
        match self {
            Self::Auto => None,
            Self::Fixed(value) => Some(value),
        }
    }

    fn positive(value: f64) -> Option<Self> {
        (value > 0.0).then_some(Self::Fixed(value))
    }
}

impl FromStr for Choice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        text.parse().ok().and_then(Self::positive).ok_or_else(|| Error::BadChoice(text.into()))
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Fixed(value) => value.fmt(f),
        }
    }
}

impl Serialize for Choice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.fixed() {
            Some(value) if value.is_finite() => serializer.serialize_f64(value),
            _ => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Choice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a positive number, \"inf\" or \"auto\"")]
        enum Written {
            Number(f64),
            Word(String),
        }
        let choice = match Written::deserialize(deserializer)? {
            Written::Number(value) => {
                Self::positive(value).ok_or_else(|| Error::BadChoice(value.to_string()))
            }
            Written::Word(word) => word.parse(),
        };
        choice.map_err(de::Error::custom)
    }
}
