//! Colours, marks and strokes.

/// The series palette. The first three colours are from the colour-blind-safe Okabe-Ito palette,
/// and the others have distinct hues.
const COLOURS: [u32; 10] = [
    0x0072b2, 0xd55e00, 0x009e73, 0x882299, 0xd4b200, 0xff7fbf, 0x6b6b6b, 0x22ccee, 0x663300,
    0x99cc22,
];
/// Shapes distinguish series in greyscale.
const SHAPES: [Shape; 5] = [
    Shape::Circle,
    Shape::Square,
    Shape::Triangle,
    Shape::Diamond,
    Shape::InvertedTriangle,
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Circle,
    Square,
    Triangle,
    Diamond,
    InvertedTriangle,
    Cross,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Style {
    /// The RGB colour, as 0xRRGGBB.
    pub(super) colour: u32,
    pub(super) shape: Option<Shape>,
    pub(super) is_filled: bool,
}

impl Style {
    /// The style of lines that belong to no configuration.
    pub const PLAIN: Self = Self {
        colour: 0x222222,
        shape: None,
        is_filled: false,
    };

    pub fn from_index(index: usize) -> Self {
        Self {
            colour: COLOURS[index % COLOURS.len()],
            shape: Some(SHAPES[index % SHAPES.len()]),
            is_filled: true,
        }
    }

    /// The marker style for a timeout.
    pub fn with_cross(self) -> Self {
        Self {
            shape: Some(Shape::Cross),
            ..self.without_fill()
        }
    }

    pub fn without_fill(self) -> Self {
        Self {
            is_filled: false,
            ..self
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Stroke {
    /// The stroke of measured data.
    Solid,
    Dashed,
    /// The stroke of fitted models, which must be distinguishable from measured data.
    Fitted,
    Guide,
    DashedGuide,
    DottedGuide,
}

impl Stroke {
    /// The width in pixels, the opacity, and the lengths of a dash and a gap.
    pub(super) fn attributes(self) -> (f64, f64, Option<[f64; 2]>) {
        match self {
            Self::Solid => (1.6, 1.0, None),
            Self::Dashed => (1.2, 1.0, Some([5.0, 3.0])),
            Self::Fitted => (1.0, 0.55, Some([4.0, 3.0])),
            Self::Guide => (1.0, 0.6, None),
            Self::DashedGuide => (1.0, 0.45, Some([5.0, 3.0])),
            Self::DottedGuide => (1.0, 0.45, Some([1.5, 2.5])),
        }
    }
}
