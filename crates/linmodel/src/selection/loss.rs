//! The loss that a user asks for.

use std::sync::Arc;

use alpha_loss::{Alpha, AlphaLoss, MarginLoss};

/// The loss to train with.
#[derive(Clone, Default)]
pub enum Loss {
    /// α-loss, with α chosen from the data.
    #[default]
    Auto,
    /// α-loss at this α.
    Alpha(Alpha),
    /// Any other loss.
    Other(Arc<dyn MarginLoss>),
}

impl From<Alpha> for Loss {
    fn from(alpha: Alpha) -> Self {
        Self::Alpha(alpha)
    }
}

impl Loss {
    pub(crate) const LOGISTIC: Self = Self::Alpha(Alpha::ONE);

    /// The loss itself; with α still to choose, the first one to try.
    pub(crate) fn function(&self) -> Arc<dyn MarginLoss> {
        match self {
            Self::Auto => Arc::new(AlphaLoss::new(Alpha::ONE)),
            Self::Alpha(alpha) => Arc::new(AlphaLoss::new(*alpha)),
            Self::Other(loss) => loss.clone(),
        }
    }

    pub(crate) fn alpha(&self) -> Option<Alpha> {
        match self {
            Self::Auto => Some(Alpha::ONE),
            Self::Alpha(alpha) => Some(*alpha),
            Self::Other(_) => None,
        }
    }
}
