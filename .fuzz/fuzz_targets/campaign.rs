//! Each input is read as a campaign, a list of solvers, a command template, a checker's command
//! and a statistic. Nothing is run.

#![no_main]

use libfuzzer_sys::fuzz_target;
use toughnut_backends::External;
use toughnut_campaign::{Campaign, Statistic};
use toughnut_certify::{ExternalChecker, Solver};

fuzz_target!(|text: &str| {
    let mut solvers = Solver::parse_list(text).unwrap_or_default();
    if let Ok(campaign) = Campaign::from_toml("fuzz.toml", text) {
        assert!(campaign.repeats > 0 && campaign.jobs != Some(0));
        solvers.extend(campaign.solvers);
    }
    for solver in solvers {
        assert!(!solver.name().is_empty());
        // This call builds the solver's command.
        let _ = solver.writes_proofs();
    }
    if let Ok(statistic) = text.parse::<Statistic>() {
        assert!(!statistic.name().is_empty());
    }
    if text.parse::<ExternalChecker>().is_ok() {
        assert!(text.contains('{'), "a checker's command names its files");
    }
    if External::from_template("fuzz", text).is_ok() {
        assert!(text.contains('{'), "a template names its formula");
    }
});
