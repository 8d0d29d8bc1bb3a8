//! The user-specified settings of a campaign.

mod campaign;
mod encoder;
mod file;
mod statistic;

pub use campaign::Campaign;
pub use encoder::NamedEncoder;
pub use statistic::Statistic;
