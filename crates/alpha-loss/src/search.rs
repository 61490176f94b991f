//! Minimising a function of one variable that may have several dips.

/// Each golden-section step keeps 62% of the bracket, so this many leave 3e-13 of it.
const REFINEMENTS: usize = 60;

/// The least value of `f` on an ascending grid, refined between the best point's neighbours.
pub(crate) fn least_value(f: impl Fn(f64) -> f64, grid: &[f64]) -> f64 {
    let values = grid.iter().map(|&x| f(x)).enumerate();
    let Some((best, mut least)) = values.min_by(|a, b| a.1.total_cmp(&b.1)) else {
        return f64::INFINITY;
    };
    let mut low = grid[best.saturating_sub(1)];
    let mut high = grid[(best + 1).min(grid.len() - 1)];
    for _ in 0..REFINEMENTS {
        let reach = (high - low) * (5f64.sqrt() - 1.0) / 2.0;
        let (left, right) = (f(high - reach), f(low + reach));
        least = least.min(left).min(right);
        if left < right {
            high = low + reach;
        } else {
            low = high - reach;
        }
    }
    least
}
