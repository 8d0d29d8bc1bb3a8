//! A chart axis: maps values to positions, and selects tick labels.

use crate::text;

/// The fraction of an axis that is reserved for the overflow band of infinite values.
const OVERFLOW_FRACTION: f64 = 0.08;

pub(crate) struct Axis {
    pub(super) title: String,
    pub(super) is_logarithmic: bool,
    low: f64,
    high: f64,
    /// The tick values and labels, in ascending order of value.
    ticks: Vec<(f64, String)>,
    /// The label of the overflow band above `high`, in which infinite values are drawn.
    overflow: Option<&'static str>,
}

impl Axis {
    /// A linear axis from 0 to `max_count`.
    pub fn from_count(title: &str, max_count: usize) -> Self {
        Self {
            low: 0.0,
            ..Self::new_linear(title, vec![0.0, max_count as f64])
        }
    }

    /// A linear axis with a margin around `values`, and integer ticks.
    pub fn new_linear(title: &str, values: Vec<f64>) -> Self {
        let min_value = values.iter().copied().reduce(f64::min).unwrap_or(0.0);
        let span = values.into_iter().fold(min_value, f64::max) - min_value;
        let steps =
            (0..20).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        let step = steps
            .into_iter()
            .find(|step| span / step <= 8.0)
            .unwrap_or(span);
        let ticks = (0..=8).map(|index| ((min_value / step).ceil() + f64::from(index)) * step);
        let margin = 0.04 * span.max(1.0).max(min_value * 1e-6);
        Self {
            title: title.to_owned(),
            is_logarithmic: false,
            low: min_value - margin,
            high: min_value + span + margin,
            ticks: ticks
                .filter(|&tick| tick <= min_value + span)
                .map(|tick| (tick, text::format_compact(tick)))
                .collect(),
            overflow: None,
        }
    }

    /// A categorical axis with `names` at positions 0, 1, 2 and so on.
    pub fn from_categories(names: Vec<String>) -> Self {
        Self {
            title: String::new(),
            is_logarithmic: false,
            low: -0.5,
            high: names.len() as f64 - 0.5,
            ticks: (0..).map(f64::from).zip(names).collect(),
            overflow: None,
        }
    }

    /// A logarithmic axis with a margin around the positive, finite `values`.
    pub fn new_logarithmic(
        title: &str,
        values: impl IntoIterator<Item = f64>,
        format_label: fn(f64) -> String,
    ) -> Self {
        let values = values
            .into_iter()
            .filter(|value| value.is_finite() && *value > 0.0);
        let range = values.fold(None, |range, value| {
            let (low, high) = range.unwrap_or((value, value));
            Some((value.min(low), value.max(high)))
        });
        let (low, high): (f64, f64) = range.unwrap_or((1.0, 1.0));
        let (low, high) = (low.max(1e-6), high.max(1e-6));
        let margin = (high / low).powf(0.04).max(1.06);
        let (low, high) = (low / margin, high * margin);
        let digits: &[f64] = match high / low {
            ..3.0 => &[
                1.0, 1.1, 1.2, 1.3, 1.4, 1.6, 1.8, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0,
            ],
            ..10.0 => &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
            ..300.0 => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let powers = low.log10().floor() as i32..=high.log10().floor() as i32;
        let ticks =
            powers.flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)));
        Self {
            title: title.to_owned(),
            is_logarithmic: true,
            low,
            high,
            ticks: ticks
                .filter(|tick| (low..=high).contains(tick))
                .map(|tick| (tick, format_label(tick)))
                .collect(),
            overflow: None,
        }
    }

    /// A logarithmic axis of board sizes. Up to 16 distinct `sizes` are used as the ticks.
    pub fn from_sizes(title: &str, mut sizes: Vec<f64>) -> Self {
        sizes.sort_by(f64::total_cmp);
        sizes.dedup();
        let mut axis = Self::new_logarithmic(title, sizes.iter().copied(), text::format_compact);
        if sizes.len() <= 16 {
            axis.ticks = sizes
                .into_iter()
                .map(|size| (size, text::format_compact(size)))
                .collect();
        }
        axis
    }

    pub fn with_overflow(self, label: &'static str) -> Self {
        Self {
            overflow: Some(label),
            ..self
        }
    }

    /// Maps `value` to a position from 0 to 1. The range includes the overflow band.
    pub(super) fn to_fraction(&self, value: f64) -> f64 {
        if self.overflow.is_some() && value.is_infinite() {
            return 1.0 - OVERFLOW_FRACTION / 2.0;
        }
        let value = value.clamp(self.low, self.high);
        let fraction = match self.is_logarithmic {
            true => (value / self.low).ln() / (self.high / self.low).ln(),
            false => (value - self.low) / (self.high - self.low),
        };
        fraction * self.overflow_start().unwrap_or(1.0)
    }

    /// The inverse of [`to_fraction`](Self::to_fraction), extrapolated into the overflow band.
    pub(super) fn to_value(&self, fraction: f64) -> f64 {
        let fraction = fraction / self.overflow_start().unwrap_or(1.0);
        match self.is_logarithmic {
            true => self.low * (self.high / self.low).powf(fraction),
            false => self.low + (self.high - self.low) * fraction,
        }
    }

    pub(super) fn overflow_start(&self) -> Option<f64> {
        self.overflow.map(|_| 1.0 - OVERFLOW_FRACTION)
    }

    pub(super) fn bounds(&self) -> [f64; 2] {
        [self.low, self.high]
    }

    pub(super) fn gridlines(&self) -> impl Iterator<Item = f64> {
        self.ticks.iter().map(|tick| self.to_fraction(tick.0))
    }

    /// Returns non-overlapping labels in ascending order. `get_extent` gives the axis fraction a
    /// label covers. Selection starts at the high end, so the overflow label is always included.
    pub(super) fn select_labels(&self, get_extent: impl Fn(&str) -> f64) -> Vec<(f64, &str)> {
        let ticks = self
            .ticks
            .iter()
            .map(|(value, label)| (*value, label.as_str()));
        let overflow_tick = self.overflow.map(|label| (f64::INFINITY, label));
        let (mut labels, mut max_label_end) = (Vec::new(), f64::INFINITY);
        for (value, label) in ticks.chain(overflow_tick).rev() {
            let (fraction, half_extent) = (self.to_fraction(value), get_extent(label) / 2.0);
            if fraction + half_extent < max_label_end {
                labels.push((fraction, label));
                max_label_end = fraction - half_extent;
            }
        }
        labels.reverse();
        labels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logarithmic_axis_has_at_least_two_ticks() {
        for step in 0..200 {
            let low = 0.01 * 1.037f64.powi(step);
            for ratio in [1.5, 2.8, 3.2, 4.5, 9.0, 11.0, 290.0, 1e5] {
                let axis = Axis::new_logarithmic("", [low, low * ratio], text::format_compact);
                assert!(axis.ticks.len() >= 2, "{low} to {}", low * ratio);
            }
        }
    }
}
