//! The encoding options of a spec, which select how its constraints are translated to clauses.

use std::any::Any;
use std::sync::{Arc, PoisonError, RwLock};

/// The maximum length of an XOR that is encoded directly, as 2^(n−1) clauses.
pub const MAX_DIRECT_XOR_LENGTH: usize = 16;

/// The variable encoding of a domino tiling.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DominoEncoding {
    /// A variable for each domino placement.
    #[default]
    Edge,
    /// McCarthy's five predicates for each square.
    McCarthy,
}

/// The encoding of at-most-one constraints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AtMostOne {
    /// A clause for each pair.
    #[default]
    Pairwise,
    /// Sinz's sequential counter.
    Sequential,
    /// Klieber and Kwon's commander variables, over groups of three.
    Commander,
    /// Each literal implies its position in binary.
    Bitwise,
    /// Pairwise, sequential, commander or bitwise, chosen for each constraint by the seed.
    Mixed,
    /// Gent and Nightingale's ladder encoding, with channelling clauses in both directions.
    Ladder,
    /// Chen's product encoding: the literals lie in a grid, and each implies its row and column.
    Product,
    /// Hölldobler and Nguyen's bimander encoding: bitwise over pairs, pairwise within each.
    Bimander,
    /// The user-defined encoder registered under this name.
    User(&'static str),
}

/// The encoding of at-most-k and at-least-k constraints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cardinality {
    /// Bailleux and Boufkhad's tree of unary counters.
    #[default]
    Totalizer,
    /// Sinz's sequential counter.
    Sequential,
    /// A cardinality network: Batcher's odd-even merge sort, truncated at the bound.
    Sorter,
    /// The modulo totalizer of Ogawa and others, which counts in two unary digits.
    Modulo,
    /// Warners' binary adders.
    Adder,
    /// The user-defined encoder registered under this name.
    User(&'static str),
}

/// The encoding of pseudo-Boolean constraints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PseudoBoolean {
    /// For each constraint, the BDD, the watchdog or the adder, by their predicted sizes.
    #[default]
    Auto,
    /// A binary decision diagram.
    Bdd,
    /// The generalised totalizer.
    Gte,
    /// Warners' binary adders.
    Adder,
    /// The global polynomial watchdog.
    Watchdog,
    /// The user-defined encoder registered under this name.
    User(&'static str),
}

/// The order in which a board's squares get their variables and clauses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SquareOrder {
    /// Row-major order.
    #[default]
    Rows,
    /// Column-major order.
    Columns,
    /// Ascending by the sum of row and column, then by row.
    Diagonals,
}

/// The symmetry-breaking clauses to add.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SymmetryBreaking {
    /// No symmetry-breaking clauses.
    #[default]
    None,
    /// The lex-leader clauses of Crawford, Ginsberg, Luks and Roy.
    Lex,
}

/// The encoding of parity constraints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum XorEncoding {
    /// A clause for each assignment of the wrong parity.
    #[default]
    Direct,
    /// A chain of auxiliary variables, each the XOR of the previous one and the next literal.
    Chain,
    /// A balanced binary tree of auxiliary XOR variables.
    Tree,
    /// A native XOR constraint, written as an `x` line.
    Native,
}

/// The encoding options of a spec.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EncodingOptions {
    /// The domino tiling encoding (`encoding=`).
    pub dominoes: DominoEncoding,
    /// The at-most-one encoding (`amo=`).
    pub at_most_one: AtMostOne,
    /// The parity encoding (`xor=`).
    pub xor: XorEncoding,
    /// The random seed (`seed=`).
    pub seed: u64,
    /// The seed for shuffling the formula, if any (`shuffle=`).
    pub shuffle: Option<u64>,
    /// The cardinality encoding (`card=`).
    pub cardinality: Cardinality,
    /// The pseudo-Boolean encoding (`pb=`).
    pub pseudo_boolean: PseudoBoolean,
    /// `cut=`: the maximum length of each part of a split XOR.
    pub xor_cut_length: Option<usize>,
    /// The order of the board's squares (`order=`).
    pub order: SquareOrder,
    /// The symmetry-breaking method (`symmetry=`).
    pub symmetry: SymmetryBreaking,
}

impl AtMostOne {
    /// The built-in choices by name, with the default first.
    pub const BY_NAME: &[(&str, Self)] = &[
        ("pairwise", Self::Pairwise),
        ("sequential", Self::Sequential),
        ("commander", Self::Commander),
        ("bitwise", Self::Bitwise),
        ("ladder", Self::Ladder),
        ("product", Self::Product),
        ("bimander", Self::Bimander),
        ("mixed", Self::Mixed),
    ];
}

impl Cardinality {
    /// The built-in choices by name, with the default first.
    pub const BY_NAME: &[(&str, Self)] = &[
        ("totalizer", Self::Totalizer),
        ("sequential", Self::Sequential),
        ("sorter", Self::Sorter),
        ("modulo", Self::Modulo),
        ("adder", Self::Adder),
    ];
}

impl PseudoBoolean {
    /// The built-in choices by name, with the default first.
    pub const BY_NAME: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("bdd", Self::Bdd),
        ("gte", Self::Gte),
        ("adder", Self::Adder),
        ("watchdog", Self::Watchdog),
    ];
}

impl XorEncoding {
    /// The choices by name, with the default first.
    pub const BY_NAME: &[(&str, Self)] = &[
        ("direct", Self::Direct),
        ("chain", Self::Chain),
        ("tree", Self::Tree),
        ("native", Self::Native),
    ];
}

impl EncodingOptions {
    /// Whether any choice is a user's encoder.
    pub fn has_user_encoder(self) -> bool {
        matches!(self.at_most_one, AtMostOne::User(_))
            || matches!(self.cardinality, Cardinality::User(_))
            || matches!(self.pseudo_boolean, PseudoBoolean::User(_))
    }
}

/// A user-defined encoder. It is type-erased, since this crate cannot name the constraint types.
pub type AnyEncoder = Arc<dyn Any + Send + Sync>;

/// The registry is global because specs are plain text and are parsed at many call sites.
static USER_ENCODERS: RwLock<Vec<(&str, AnyEncoder)>> = RwLock::new(Vec::new());

/// Returns the names of the user-defined encoders, which are valid for `amo`, `card` and `pb`.
pub fn list_user_encoders() -> Vec<&'static str> {
    let encoders = USER_ENCODERS.read().unwrap_or_else(PoisonError::into_inner);
    encoders.iter().map(|entry| entry.0).collect()
}

/// Returns the encoder that is registered as `name`.
pub fn find_user_encoder(name: &str) -> Option<AnyEncoder> {
    let encoders = USER_ENCODERS.read().unwrap_or_else(PoisonError::into_inner);
    Some(Arc::clone(
        &encoders.iter().find(|entry| entry.0 == name)?.1,
    ))
}

/// Registers `encoder` as `name`, replacing any earlier encoder of that name.
///
/// # Errors
/// If `name` is reserved, is empty or contains an invalid character.
pub fn add_user_encoder(name: &str, encoder: AnyEncoder) -> Result<(), &'static str> {
    let name = name.trim().to_ascii_lowercase();
    let built_in_names = (AtMostOne::BY_NAME.iter().map(|entry| entry.0))
        .chain(Cardinality::BY_NAME.iter().map(|entry| entry.0))
        .chain(PseudoBoolean::BY_NAME.iter().map(|entry| entry.0));
    if built_in_names
        .chain(["all"])
        .any(|reserved_name| reserved_name == name)
    {
        return Err("has the name of a built-in choice; choose another");
    } else if name.is_empty()
        || !name
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
    {
        return Err("needs a name of letters, digits, `-` and `_`");
    }
    let mut encoders = USER_ENCODERS
        .write()
        .unwrap_or_else(PoisonError::into_inner);
    match encoders.iter_mut().find(|entry| entry.0 == name) {
        Some(entry) => entry.1 = encoder,
        None => encoders.push((name.leak(), encoder)),
    }
    Ok(())
}
