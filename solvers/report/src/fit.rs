//! Fits an exponential and a power law to measurements, and selects one by its Bayes factor.

/// The minimum number of points for a fit, since each model has two parameters.
pub(crate) const MIN_POINTS: usize = 4;
/// The minimum fraction of the variance of the log values that a model must explain.
const MIN_R_SQUARED: f64 = 0.95;
/// The threshold for decisive evidence on Jeffreys's scale.
const MIN_BAYES_FACTOR: f64 = 100.0;
/// The minimum ratio of the last value to the first. A power law also requires it of the sizes,
/// since it approximates any smooth function over a shorter range.
const MIN_RANGE: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GrowthModel {
    Exponential,
    Power,
}

impl GrowthModel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Exponential => "exponential",
            Self::Power => "power",
        }
    }

    /// The function of size in which the logarithm of the value is linear.
    fn regressor(self, size: f64) -> f64 {
        match self {
            Self::Exponential => size,
            Self::Power => size.ln(),
        }
    }
}

/// A least-squares line through the logarithms of the values.
#[derive(Debug)]
pub(crate) struct GrowthFit {
    pub model: GrowthModel,
    slope: f64,
    intercept: f64,
    pub r_squared: f64,
    pub point_count: usize,
    /// The smallest and the largest size fitted.
    pub size_range: (f64, f64),
}

impl GrowthFit {
    /// Returns the better fit if it passes all thresholds. `points` must be sorted by size.
    ///
    /// With m points and flat priors, the Bayes factor between two lines is about the ratio of
    /// their residual sums of squares to the power (m − 2) / 2.
    pub fn select_model(points: &[(f64, f64)]) -> Option<Self> {
        let (first, last) = (points.first()?, points.get(MIN_POINTS - 1..)?.last()?);
        let mut fits =
            [GrowthModel::Exponential, GrowthModel::Power].map(|model| Self::new(model, points));
        fits.sort_by(|a, b| b.r_squared.total_cmp(&a.r_squared));
        let [best_fit, other_fit] = fits;
        let get_residual = |fit: &Self| (1.0 - fit.r_squared).max(1e-12);
        let bayes_factor = (get_residual(&other_fit) / get_residual(&best_fit))
            .powf((points.len() - 2) as f64 / 2.0);
        let is_decisive = last.1 >= MIN_RANGE * first.1
            && (best_fit.model == GrowthModel::Exponential || last.0 >= MIN_RANGE * first.0)
            && best_fit.r_squared >= MIN_R_SQUARED
            && bayes_factor >= MIN_BAYES_FACTOR;
        is_decisive.then_some(best_fit)
    }

    fn new(model: GrowthModel, points: &[(f64, f64)]) -> Self {
        let compute_mean = |term: &dyn Fn(f64, f64) -> f64| {
            let terms = points
                .iter()
                .map(|&(size, value)| term(model.regressor(size), value.ln()));
            terms.sum::<f64>() / points.len() as f64
        };
        let (mean_x, mean_y) = (compute_mean(&|x, _| x), compute_mean(&|_, y| y));
        let covariance = compute_mean(&|x, y| (x - mean_x) * (y - mean_y));
        let slope = covariance / compute_mean(&|x, _| (x - mean_x).powi(2));
        Self {
            model,
            slope,
            intercept: mean_y - slope * mean_x,
            r_squared: slope * covariance / compute_mean(&|_, y| (y - mean_y).powi(2)),
            point_count: points.len(),
            size_range: (points[0].0, points[points.len() - 1].0),
        }
    }

    pub fn predict(&self, size: f64) -> f64 {
        (self.intercept + self.slope * self.model.regressor(size)).exp()
    }

    /// The `b` of `c * b^n`, or the `k` of `c * n^k`.
    pub fn rate(&self) -> f64 {
        match self.model {
            GrowthModel::Exponential => self.slope.exp(),
            GrowthModel::Power => self.slope,
        }
    }

    /// The coefficient `c` of either model.
    pub fn factor(&self) -> f64 {
        self.intercept.exp()
    }

    /// The base and the exponent, as a legend shows them.
    pub fn formula(&self) -> [String; 2] {
        // A base near 1 needs more decimal places to differ from 1.
        let precision = (1.0 - self.slope.abs().log10().floor()).clamp(2.0, 8.0) as usize;
        match self.model {
            GrowthModel::Exponential => [format!("{:.precision$}", self.rate()), "n".to_owned()],
            GrowthModel::Power => ["n".to_owned(), format!("{:.2}", self.rate())],
        }
    }
}

#[cfg(test)]
mod tests {
    use toughnut_common::Random;

    use super::*;

    fn fit_model(
        sizes: impl IntoIterator<Item = u32>,
        mut value: impl FnMut(f64) -> f64,
    ) -> Option<GrowthFit> {
        let points = sizes.into_iter().map(f64::from).map(|n| (n, value(n)));
        GrowthFit::select_model(&Vec::from_iter(points))
    }

    #[test]
    fn exact_models_are_recovered() {
        let exponential = fit_model(1..=6, |n| 0.5 * 3f64.powf(n)).unwrap();
        assert_eq!(exponential.formula(), ["3.00", "n"]);
        assert!((exponential.factor() - 0.5).abs() < 1e-9);
        assert_eq!(
            fit_model([10, 20, 40, 80], |n| n * n).unwrap().formula(),
            ["n", "2.00"]
        );
    }

    #[test]
    fn sparse_constant_or_noisy_data_gets_no_model() {
        assert!(fit_model([8, 10, 20], |n| n.powf(11.9)).is_none());
        assert!(fit_model(6..=12, |n| 1.01f64.powf(n)).is_none());
        assert!(fit_model(6..=12, |_| 1.0).is_none());
        assert!(fit_model(2..=40, |n| n * (1.0 + n % 3.0 * 20.0)).is_none());
    }

    /// Mutilated chessboard runtimes grow about fourfold per unit of side, with high variance.
    #[test]
    fn a_noisy_exponential_is_rarely_classified_as_a_power_law() {
        let mut random = Random::new(1, "noise");
        let mut add_noise =
            |n: f64| 4f64.powf(n) * (random.next_below(2001) as f64 / 1000.0 - 1.0).exp();
        let mut fit_models = |max_size: u32| {
            Vec::from_iter(
                (0..1000)
                    .filter_map(|_| fit_model((6..=max_size).step_by(2), &mut add_noise))
                    .map(|fit| fit.model),
            )
        };
        for max_size in [12, 14, 16] {
            let power_count = fit_models(max_size)
                .into_iter()
                .filter(|&model| model == GrowthModel::Power)
                .count();
            assert!(power_count <= 10, "{power_count} of 1000 up to {max_size}");
        }
        let wide_range_models = fit_models(30);
        assert!(wide_range_models.len() > 900 && !wide_range_models.contains(&GrowthModel::Power));
    }
}
