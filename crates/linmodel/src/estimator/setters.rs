//! The methods by which every estimator is configured.

/// Gives an estimator the setter of each name. Its lifetime parameter is that of the weights and the folds.
macro_rules! setters {
    ($estimator:ident: $($name:ident),+) => {
        impl<'a> $estimator<'a> {
            $(setters!(@$name 'a);)+
        }
    };
    (@set $doc:literal $name:ident: $type:ty => $($field:ident).+) => {
        #[doc = $doc]
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.$($field).+ = $name.into();
            self
        }
    };
    (@loss $a:lifetime) => { setters!(@set "The loss, or an α." loss: impl Into<$crate::selection::Loss> => loss); };
    (@c $a:lifetime) => { setters!(@set "Fixes C, the inverse strength of the penalty." c: f64 => c); };
    (@l1_ratio $a:lifetime) => { setters!(@set "From 0 for an L2 penalty to 1 for L1." l1_ratio: f64 => l1_ratio); };
    (@tol $a:lifetime) => { setters!(@set "The relative distance to the optimal objective to reach." tol: f64 => tol); };
    (@scaling $a:lifetime) => { setters!(@set "The units of the penalty." scaling: $crate::data::Scaling => setup.scaling); };
    (@intercept $a:lifetime) => { setters!(@set "Whether to fit an intercept." intercept: bool => setup.intercept); };
    (@balanced $a:lifetime) => { setters!(@set "Gives the classes equal total weight." balanced: bool => setup.balanced); };
    (@denoise $a:lifetime) => { setters!(@set "Makes the probabilities describe the true labels." denoise: bool => denoise); };
    (@validate $a:lifetime) => { setters!(@set "Cross-validates even with nothing to choose." validate: bool => validate); };
    (@folds $a:lifetime) => { setters!(@set "How the rows are split for cross-validation." folds: $crate::data::Folds<$a> => folds); };
    (@weights $a:lifetime) => { setters!(@set "A weight for each row." weights: &$a [f64] => weights); };
    (@progress $a:lifetime) => {
        /// Hears of every pass, on any thread, and can cancel the fit.
        #[must_use]
        pub fn progress(
            mut self,
            progress: impl Fn($crate::solver::Status) -> std::ops::ControlFlow<()> + Send + Sync + 'static,
        ) -> Self {
            self.progress = Some(std::sync::Arc::new(progress));
            self
        }
    };
}
pub(crate) use setters;
