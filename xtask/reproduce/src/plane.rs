//! Classification in two dimensions, where a risk can be drawn or integrated.

use alpha_loss::{AlphaLoss, MarginLoss};
use ndarray::linspace;

pub type Point = [f64; 2];

/// Equally likely values of `y x`, which is all that the margin of a model `θ·x` depends on.
pub struct Cloud(pub Vec<Point>);

impl Cloud {
    /// Points of the unit circle at these angles.
    pub fn on_circle(angles: impl Iterator<Item = f64>) -> Self {
        Self(angles.map(|angle| [angle.cos(), angle.sin()]).collect())
    }

    /// The midpoint rule for an angle uniform on [-½, ½]. This law meets Theorem 2's assumptions.
    pub fn arc() -> Self {
        Self::on_circle(linspace(-0.499, 0.499, 500))
    }

    pub fn risk(&self, loss: &impl MarginLoss, theta: Point) -> f64 {
        let total: f64 = self.0.iter().map(|&x| loss.value(dot(theta, x))).sum();
        total / self.0.len() as f64
    }

    pub fn gradient(&self, loss: &AlphaLoss, theta: Point) -> Point {
        let total = self.0.iter().fold([0.0; 2], |sum, &x| {
            let slope = loss.at(dot(theta, x)).slope;
            [sum[0] + slope * x[0], sum[1] + slope * x[1]]
        });
        total.map(|sum| sum / self.0.len() as f64)
    }

    /// The θ of least risk on the unit disc, by projected gradient descent from the origin.
    pub fn minimiser_on_disc(&self, loss: &AlphaLoss) -> Point {
        // Under Theorem 2's assumptions the minimiser is on the rim, where long steps are stable.
        const RATE: f64 = 50.0;
        let mut theta = [0.0; 2];
        for _ in 0..100 {
            let (before, gradient) = (theta, self.gradient(loss, theta));
            let step = [0, 1].map(|axis| theta[axis] - RATE * gradient[axis]);
            theta = step.map(|coordinate| coordinate / length(step).max(1.0));
            if length([theta[0] - before[0], theta[1] - before[1]]) < 1e-6 {
                break;
            }
        }
        theta
    }
}

/// A square lattice over `[-reach, reach]²`.
pub fn lattice(reach: f64, side: usize) -> impl Iterator<Item = Point> {
    let ticks = move || linspace(-reach, reach, side);
    ticks().flat_map(move |a| ticks().map(move |b| [a, b]))
}

pub fn length([a, b]: Point) -> f64 {
    a.hypot(b)
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::alphas::{INFINITY, loss};

    #[test]
    fn the_arc_has_its_known_optimum() {
        let arc = Cloud::arc();
        for (alpha, risk) in [(1.0, 0.32463), (2.0, 0.29963), (INFINITY, 0.27717)] {
            let theta = arc.minimiser_on_disc(&loss(alpha));
            assert!((arc.risk(&loss(alpha), theta) - risk).abs() < 1e-5);
        }
    }

    #[test]
    fn no_point_of_the_disc_beats_the_minimiser() {
        let (cloud, loss) = (Cloud::on_circle([-0.5, 0.1, 0.4, 0.45].into_iter()), loss(2.0));
        let least = cloud.risk(&loss, cloud.minimiser_on_disc(&loss));
        let rivals = lattice(1.0, 41).chain(Cloud::on_circle(linspace(-1.0, 1.0, 2001)).0);
        for theta in rivals.filter(|&theta| length(theta) <= 1.0) {
            assert!(least <= cloud.risk(&loss, theta) + 1e-12);
        }
    }
}
