//! `toughnut bench`.

mod campaigns;
mod checks;
mod classification;
mod constraints;
mod measurements;
mod resume;
mod runs;
mod verification;
