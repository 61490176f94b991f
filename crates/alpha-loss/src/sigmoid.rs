//! The sigmoid and its relatives, accurate at both ends.

/// `1 / (1 + exp(-z))`.
#[inline]
pub fn sigmoid(z: f64) -> f64 {
    Sigmoid::at(z).p
}

/// `ln(p / (1 - p))`, the inverse of [`sigmoid`]: infinite at 0 and 1, NaN beyond them.
#[inline]
pub fn logit(p: f64) -> f64 {
    if p >= 0.25 {
        // `2p - 1` is exact here, so no digit is lost beside ½.
        ((2.0 * p - 1.0) / (1.0 - p)).ln_1p()
    } else {
        (p / (1.0 - p)).ln()
    }
}

/// `ln(1 + exp(t))`.
#[inline]
pub fn softplus(t: f64) -> f64 {
    Sigmoid::at(-t).log_loss()
}

/// `p = sigmoid(z)` and `m = sigmoid(-z)` from one exponential, since `1 - p` would cancel.
pub(crate) struct Sigmoid {
    z: f64,
    decay: f64,
    pub p: f64,
    pub m: f64,
}

impl Sigmoid {
    #[inline]
    pub fn at(z: f64) -> Self {
        let decay = (-z.abs()).exp();
        let (large, small) = (1.0 / (1.0 + decay), decay / (1.0 + decay));
        let (p, m) = if z >= 0.0 { (large, small) } else { (small, large) };
        Self { z, decay, p, m }
    }

    /// `-ln p`.
    #[inline]
    pub fn log_loss(&self) -> f64 {
        (-self.z).max(0.0) + self.decay.ln_1p()
    }

    /// `p - m`, without the cancellation near `z = 0`.
    #[inline]
    pub fn difference(&self) -> f64 {
        (self.z / 2.0).tanh()
    }
}
