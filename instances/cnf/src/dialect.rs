//! Detects formats that resemble DIMACS CNF, so that an error message can name the format.

/// The format whose first non-comment line starts with these lowercase `tokens`.
pub fn detect_from_header(tokens: [&str; 2]) -> Option<&'static str> {
    Some(match tokens {
        ["p", "wcnf"] | ["h", _] => "WCNF (MaxSAT)",
        ["p", "gcnf"] => "GCNF (groups of clauses)",
        ["p", "inccnf" | "icnf"] => "iCNF (incremental)",
        ["p", "knf"] => "KNF (cardinality constraints)",
        ["p", "cnf+"] => "CNF+ (cardinality constraints)",
        ["p", "xnf" | "xcnf"] => "XNF (clauses of XORs)",
        ["p", "sat" | "satx" | "sate" | "satex"] => "DIMACS SAT (nested formulas)",
        ["p", "dnf"] => "DNF",
        ["p", "edge" | "col" | "tw"] => "DIMACS graph",
        ["i" | "u" | "g" | "t", "cnf"] => "DIMSPEC (transition systems)",
        ["aag" | "aig", _] => "AIGER (circuits)",
        ["*" | "min:" | "max:", _] => "OPB (pseudo-Boolean)",
        [first, _] if first.starts_with("#qcir") => "QCIR (quantified circuits)",
        [first, _] if first.starts_with("(set-") => "SMT-LIB",
        _ => return None,
    })
}

/// The format whose body has lines that start with this lowercase `token`.
pub fn detect_from_line(token: &str) -> Option<&'static str> {
    Some(match token {
        "a" | "e" => "QDIMACS (quantified)",
        "d" => "DQDIMACS (dependency quantified)",
        "r" => "SDIMACS (stochastic)",
        "k" | "g" => "KNF (cardinality constraints)",
        "h" => "WCNF (MaxSAT)",
        "w" => "Cachet (weighted counting)",
        "b" => "BNN (binarized neural networks)",
        _ if token.starts_with('{') => "GCNF (groups of clauses)",
        _ => return None,
    })
}
