//! The chart model and its two renderers: SVG for the HTML report, and pgfplots for LaTeX.
//!
//! No plotting crate is used, since one model must produce both formats. In addition, plotters 0.3
//! rounds coordinates to integer pixels, which distorts curves in print; its legend overlaps the
//! data; and its SVG has no tooltips or superscripts.

mod axis;
mod model;
pub(crate) mod pgfplots;
mod style;
pub(crate) mod svg;

pub(crate) use axis::Axis;
pub(crate) use model::Chart;
pub(crate) use style::{Stroke, Style};
