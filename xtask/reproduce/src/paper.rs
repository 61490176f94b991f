//! What the paper reports about its experiment.

pub const DIGITS: [u8; 2] = [1, 7];
pub const TRAINING_ROWS: usize = 11_500;
pub const VALIDATION_ROWS: usize = 1_000;
pub const TEST_ROWS: usize = 2_050;

pub struct Row {
    pub alpha: f64,
    pub rate: f64,
    pub accuracy: f64,
}

const fn row(alpha: f64, rate: f64, accuracy: f64) -> Row {
    Row { alpha, rate, accuracy }
}

/// Table I.
pub const TABLE: [Row; 5] = [
    row(1.0, 1.0, 0.853805),
    row(1.1, 1.3, 0.854005),
    row(1.2, 1.0, 0.858527),
    row(1.5, 1.9, 0.873044),
    row(2.0, 2.0, 0.873302),
];
