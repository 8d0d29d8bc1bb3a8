//! Identifies the problem that a spec encodes. Specs are treated as text, since the files and
//! generators that they name may no longer exist.

/// The keys that select an encoding in every family, including user-defined ones.
const LOWERING_KEYS: [&str; 6] = ["amo", "card", "pb", "xor", "cut", "shuffle"];
/// The keys that select an encoding only in built-in families.
const PUZZLE_ENCODING_KEYS: [&str; 3] = ["encoding", "order", "symmetry"];
/// The built-in families in which `seed` selects the problem only together with `RANDOM_KEYS`.
const DETERMINISTIC_FAMILIES: [&str; 7] = [
    "coins",
    "mchess",
    "domino",
    "tile",
    "tour",
    "pigeons",
    "constraints",
];
const RANDOM_FAMILIES: [&str; 3] = ["random", "matching", "tseitin"];
const RANDOM_KEYS: [&str; 4] = ["holes", "hole-pairs", "free", "plant"];

fn is_builtin_family(family: &str) -> bool {
    DETERMINISTIC_FAMILIES.contains(&family) || RANDOM_FAMILIES.contains(&family)
}

/// Whether `key` changes the clauses of a spec of `family`, but not the problem that they encode.
pub fn is_encoding_key(family: &str, key: &str) -> bool {
    LOWERING_KEYS.contains(&key) || is_builtin_family(family) && PUZZLE_ENCODING_KEYS.contains(&key)
}

fn get_key(part: &str) -> &str {
    part.split_once('=').map_or("", |(key, _)| key)
}

/// Returns the spec that all encodings and shuffles of the canonical `spec` have in common.
pub fn strip_encoding_keys(spec: &str) -> String {
    let Some((family, parts)) = spec.split_once(':') else {
        return spec.to_owned();
    };
    let mut parts = Vec::from_iter(parts.split(','));
    let is_deterministic = DETERMINISTIC_FAMILIES.contains(&family)
        && !parts
            .iter()
            .any(|part| RANDOM_KEYS.contains(&get_key(part)));
    parts.retain(|part| match get_key(part) {
        "seed" => !is_deterministic,
        key => !is_encoding_key(family, key),
    });
    format!("{family}:{}", parts.join(","))
}

/// Whether `spec` determines its problem without a file or a user's generator.
pub(crate) fn is_self_contained(spec: &str) -> bool {
    let (family, _) = spec.split_once(':').unwrap_or_default();
    is_builtin_family(family) && !reads_file(spec)
}

pub(crate) fn reads_file(spec: &str) -> bool {
    spec.split([':', ',']).any(|part| get_key(part) == "file")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_keys_that_preserve_the_problem_are_stripped() {
        for (spec, expected) in [
            ("mchess:8,amo=mixed,seed=2,shuffle=1", "mchess:8"),
            (
                "domino:8x8,holes=2,amo=mixed,seed=2",
                "domino:8x8,holes=2,seed=2",
            ),
            ("tseitin:40,xor=chain,seed=2", "tseitin:40,seed=2"),
            ("mine:8,order=3,pb=bdd,seed=2", "mine:8,order=3,seed=2"),
            ("a.cnf", "a.cnf"),
        ] {
            assert_eq!(strip_encoding_keys(spec), expected);
        }
    }
}
