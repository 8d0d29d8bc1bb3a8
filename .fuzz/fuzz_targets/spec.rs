//! Specs: the canonical text is stable, and a small puzzle can be explained and encoded.

#![no_main]

use libfuzzer_sys::fuzz_target;
use toughnut_families::Encoding;
use toughnut_puzzles::Spec;

/// The content of any `file=`.
const DRAWING: &str = "X . .\n. . .\n";
/// Larger boards would spend the time on searches.
const MAX_SQUARES: usize = 24;

fuzz_target!(|text: &str| {
    // `expand` would open whatever file the text names.
    let specs = if text.to_lowercase().contains("file") {
        Spec::with_drawing(text, DRAWING).map(|spec| vec![spec])
    } else {
        Spec::expand(text)
    };
    let spec = match specs {
        Ok(mut specs) => specs.pop().unwrap(),
        Err(error) => return assert!(!error.to_string().contains('\n')),
    };
    let canonical = Spec::with_drawing(&spec.to_string(), DRAWING).unwrap();
    assert_eq!(canonical, spec);
    assert_eq!(canonical.options(), spec.options());
    if spec.size().area() <= MAX_SQUARES {
        assert_eq!(canonical.puzzle(), spec.puzzle());
        spec.puzzle().explain(None).unwrap();
        let formula = Encoding::new(&spec).unwrap().formula();
        assert!(Encoding::from_comments(&formula).unwrap().is_some());
    }
});
