//! linfa-logistic behind a C interface, so that it is timed on the same arrays as the other peers.

use linfa::prelude::*;
use linfa_logistic::{LogisticRegression, MultiLogisticRegression};
use ndarray::{ArrayView1, ArrayView2, ArrayViewMut2, s};

const MANY_ITERATIONS: u64 = 10_000;

macro_rules! export {
    ($name:ident, $float:ty) => {
        /// Writes each output's weights, then its intercept, to a row of `model`, unless the fit fails.
        ///
        /// # Safety
        /// `x` is rows × columns, `y` has `rows` values and `model` is outputs × (columns + 1), all
        /// in row order.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            x: *const $float,
            y: *const usize,
            model: *mut f64,
            rows: usize,
            columns: usize,
            outputs: usize,
            penalty: f64,
            tolerance: f64,
        ) {
            // SAFETY: the caller promises these shapes.
            let (data, mut model) = unsafe {
                let x = ArrayView2::from_shape_ptr((rows, columns), x);
                let data = DatasetBase::new(x, ArrayView1::from_shape_ptr(rows, y));
                (data, ArrayViewMut2::from_shape_ptr((outputs, columns + 1), model))
            };
            let (mut weights, mut intercepts) =
                model.multi_slice_mut((s![.., ..columns], s![.., columns]));
            if outputs == 1 {
                let settings = LogisticRegression::<$float>::new()
                    .alpha(penalty as $float)
                    .gradient_tolerance(tolerance as $float)
                    .max_iterations(MANY_ITERATIONS);
                let Ok(fit) = settings.fit(&data) else { return };
                let sign = if fit.labels().pos.class == 1 { 1.0 } else { -1.0 };
                weights.assign(&fit.params().mapv(|weight| sign * f64::from(weight)));
                intercepts.fill(sign * f64::from(fit.intercept()));
            } else {
                let settings = MultiLogisticRegression::<$float>::new()
                    .alpha(penalty as $float)
                    .gradient_tolerance(tolerance as $float)
                    .max_iterations(MANY_ITERATIONS);
                let Ok(fit) = settings.fit(&data) else { return };
                weights.assign(&fit.params().t().mapv(f64::from));
                intercepts.assign(&fit.intercept().mapv(f64::from));
            }
        }
    };
}
export!(fit_float32, f32);
export!(fit_float64, f64);
