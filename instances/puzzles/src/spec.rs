//! Specs: `family:size[,key=value]...`, the name of one puzzle or file of constraints in one encoding.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use crate::notation::Drawing;
use crate::puzzle::FAMILIES;
use crate::syntax::{
    Combinations, FamilySyntax, PuzzleBuilder, SpecFields, SpecValues, parse_options,
};
use crate::user_family::{Generator, GeneratorCall, UserFamily, list_user_families};
use crate::{EncodingOptions, Puzzle, Size, SpecError, SpecProblem, TextError, read_text};
use crate::{RandomFormula, constraints, random};
use SpecProblem::Invalid;

/// One puzzle, or one file of constraints, in one encoding. A puzzle spec is fully validated during
/// parsing.
///
/// `Display` gives the canonical text: lower case, keys in a fixed order, default choices omitted.
///
/// ```
/// let spec: toughnut_puzzles::Spec = "MChess:8x8, amo=pairwise".parse()?;
/// assert_eq!(spec.to_string(), "mchess:8");
/// assert_eq!(spec.puzzle().expected(), Some(false));
/// # Ok::<(), toughnut_puzzles::SpecError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Spec {
    text: String,
    fields: SpecFields,
    drawing: Option<Arc<Drawing>>,
    /// `None` for a file of constraints, a random formula or a user-defined family.
    builder: Option<PuzzleBuilder<Puzzle>>,
    random: Option<RandomFormula>,
    generator_call: Option<GeneratorCall>,
    cost_at_most: Option<i64>,
    options: EncodingOptions,
}

impl Spec {
    /// Whether a command-line argument is meant as a spec, valid or not, and not as a path.
    ///
    /// True if `text` has the prefix `name:`, unless it is an invalid spec and names an existing
    /// file.
    pub fn is_spec(text: &str) -> bool {
        let has_spec_prefix = match text.trim().split_once(':') {
            Some((name, _)) => {
                name.len() > 1 && name.trim().chars().all(char::is_alphabetic)
                    || find_family(name.trim()).is_ok()
            }
            None => find_family(text).is_ok(),
        };
        has_spec_prefix && (!Path::new(text).exists() || Self::expand(text).is_ok())
    }

    /// Expands the ranges and lists in `text` into instances. The last key varies fastest.
    ///
    /// # Errors
    /// An instance is invalid, or a board file cannot be read.
    pub fn expand(text: &str) -> Result<Vec<Self>, SpecError> {
        let parts = split_spec(text, load_from_disk);
        add_context(
            text,
            parts.and_then(|(combinations, drawing)| {
                Self::parse_combinations(&combinations, drawing)
            }),
        )
    }

    /// Expands `text` like [`expand`](Self::expand), but lazily and in reverse order.
    ///
    /// # Errors
    /// The text is malformed, or a board file cannot be read.
    pub fn expand_reversed(
        text: &str,
    ) -> Result<impl ExactSizeIterator<Item = Result<Self, SpecError>>, SpecError> {
        let (combinations, drawing) = add_context(text, split_spec(text, load_from_disk))?;
        let indices = (0..combinations.len() as usize).rev();
        Ok(indices.map(move |index| {
            add_context(
                text,
                Self::from_fields(combinations.get(index as _), drawing.clone()),
            )
        }))
    }

    /// Expands this spec with `keys` added or overridden. They may contain ranges and lists, as in
    /// `card=all,shuffle=1..3`. Opens no file.
    ///
    /// # Errors
    /// A key is malformed, does not apply to this spec, or is `file=`.
    pub fn with_keys(&self, keys: &str) -> Result<Vec<Self>, SpecError> {
        let expand_keys = || {
            let added_fields = SpecFields::parse(self.fields.syntax, &format!(",{keys}"))?;
            if added_fields.get("file").is_some() {
                return Err(Invalid("file= cannot be added to a spec".into()));
            }
            let mut fields = self.fields.clone();
            fields
                .keys
                .retain(|(key, _)| added_fields.get(key.name).is_none());
            fields.keys.extend(added_fields.keys);
            Self::parse_combinations(&Combinations::from_fields(fields)?, self.drawing.clone())
        };
        add_context(&format!("{self},{keys}"), expand_keys())
    }

    fn parse_combinations(
        combinations: &Combinations,
        drawing: Option<Arc<Drawing>>,
    ) -> Result<Vec<Self>, SpecProblem> {
        (0..combinations.len())
            .map(|index| Self::from_fields(combinations.get(index), drawing.clone()))
            .collect()
    }

    /// Rebuilds a spec from its text and its [`drawing`](Self::drawing). Opens no file.
    ///
    /// # Errors
    /// The spec is invalid, or needs a drawing and has none.
    pub fn with_drawing(text: &str, drawing: &str) -> Result<Self, SpecError> {
        add_context(text, Self::parse_single(text, |_| Ok(drawing.into())))
    }

    fn parse_single(
        text: &str,
        load_file: impl FnOnce(&str) -> Result<String, TextError>,
    ) -> Result<Self, SpecProblem> {
        let (combinations, drawing) = split_spec(text, load_file)?;
        match combinations.len() {
            1 => Self::from_fields(combinations.get(0), drawing),
            instance_count => Err(Invalid(format!(
                "the spec expands to {instance_count} instances, but exactly one is required"
            ))),
        }
    }

    fn from_fields(fields: SpecFields, drawing: Option<Arc<Drawing>>) -> Result<Self, SpecProblem> {
        let mut values = SpecValues::new(&fields, drawing.clone());
        let (mut builder, mut random, mut cost_at_most) = (None, None, None);
        let name = fields.syntax.name;
        let user_family = list_user_families()
            .into_iter()
            .find(|family| family.syntax.name == name);
        let generator_call = user_family
            .map(|family| family.parse_spec(&mut values))
            .transpose()?;
        match FAMILIES.iter().find(|family| family.syntax.name == name) {
            Some(family) => builder = Some((family.parse_spec)(&mut values)?),
            None if name == random::SYNTAX.name => {
                random = Some(RandomFormula::parse_spec(&mut values)?)
            }
            None if generator_call.is_none() && fields.get("file").is_none() => {
                let example = fields.syntax.example;
                return Err(Invalid(format!("file= is missing, as in {example}")));
            }
            None => cost_at_most = constraints::parse_cost_bound(&mut values)?,
        }
        let size = builder.as_ref().map(|builder| builder.size_text.clone());
        let numeric_size = random.map(|formula| formula.variable_count);
        let numeric_size = numeric_size.or(generator_call.as_ref().and_then(|call| call.size));
        let size = size.or(numeric_size.map(|number| number.to_string()));
        let options = parse_options(
            &mut values,
            builder.as_ref().is_none_or(|builder| builder.has_bound),
        )?;
        Ok(Self {
            text: values.format_spec(&size.unwrap_or_default()),
            fields,
            drawing,
            builder,
            random,
            generator_call,
            cost_at_most,
            options,
        })
    }

    /// A summary of the families and their keys, for a program's help.
    pub fn usage() -> String {
        let (mut text, mut keys) = (String::new(), Vec::new());
        for syntax in list_syntaxes() {
            text += &format!(
                "  {}\n      {}\n",
                syntax.example,
                syntax.key_names().join(" ")
            );
            keys.extend(
                syntax
                    .keys
                    .iter()
                    .filter_map(|key| Some((key.name, key.format_values()?))),
            );
        }
        keys.sort_by_key(|&(name, _)| name);
        keys.dedup_by_key(|&mut (name, _)| name);
        let keys: Vec<_> = keys
            .iter()
            .map(|(name, values)| format!("{name}={values}"))
            .collect();
        format!("{text}Keys take a number, except:\n  {}", keys.join("\n  "))
    }

    /// The default value of `key` in `family`, if it is a choice key. Canonical specs omit it.
    /// A user-defined family need not be registered, since it has the defaults of `constraints`.
    pub fn default_value(family: &str, key: &str) -> Option<&'static str> {
        find_family(family)
            .unwrap_or(&constraints::SYNTAX)
            .get_default(key)
    }

    /// The name before the colon, such as `mchess` or `coins`.
    pub fn family(&self) -> &'static str {
        self.fields.syntax.name
    }

    /// The board's dimensions, including removed squares. For a puzzle with no board, `rows` and
    /// `cols` are the numbers after the colon, and default to 1.
    pub fn size(&self) -> Size {
        let rows = self.random.map(|formula| formula.variable_count);
        let rows = (rows.or(self.generator_call().and_then(|call| call.size))).unwrap_or(1);
        self.builder
            .as_ref()
            .map_or(Size::flat(rows, 1), |builder| builder.size)
    }

    /// The keys that the text sets explicitly, even to their default values, in input order.
    pub fn explicit_keys(&self) -> impl Iterator<Item = &'static str> {
        self.fields.keys.iter().map(|(key, _)| key.name)
    }

    /// The file that `file=` names.
    pub fn file(&self) -> Option<&Path> {
        self.fields.get("file").map(Path::new)
    }

    /// The board that was read from `file=`, with one line per row.
    pub fn drawing(&self) -> Option<String> {
        self.drawing.as_ref().map(|drawing| drawing.to_string())
    }

    /// The encoding options.
    pub fn options(&self) -> EncodingOptions {
        self.options
    }

    /// The bound on the objective that `cost-at-most=` sets.
    pub fn cost_at_most(&self) -> Option<i64> {
        self.cost_at_most
    }

    /// The formula dimensions, if this is a `random:` spec.
    pub fn random_formula(&self) -> Option<RandomFormula> {
        self.random
    }

    /// The generator and its parameter values, if the family is user-defined.
    pub fn generator_call(&self) -> Option<&GeneratorCall> {
        self.generator_call.as_ref()
    }

    /// Whether `name` is one of toughnut's families.
    pub fn is_built_in_family(name: &str) -> bool {
        list_syntaxes().any(|syntax| syntax.name.eq_ignore_ascii_case(name))
    }

    /// Whether the spec's family is built in and is neither `constraints` nor `random`.
    pub fn has_puzzle(&self) -> bool {
        self.builder.is_some()
    }

    /// Builds the puzzle, in time and memory linear in its size. Panics if
    /// [`has_puzzle`](Self::has_puzzle) is false.
    pub fn puzzle(&self) -> Puzzle {
        (self.builder.as_ref().expect("the spec has a puzzle").build)()
    }
}

/// Registers `name:N[,KEY=VALUE]...` in this process, replacing any earlier family called `name`.
/// Parameter `n` is the size, `seed` defaults to 0, and all other `parameters` are required keys.
///
/// # Errors
/// `name` or a parameter is reserved, or is invalid in a spec.
pub fn register_family(
    name: &str,
    parameters: &[&str],
    generator: Arc<dyn Generator>,
) -> Result<(), SpecError> {
    let result = match Spec::is_built_in_family(name) {
        true => Err(Invalid(
            "a built-in family has this name; choose another".into(),
        )),
        false => UserFamily::register(name, parameters, generator),
    };
    add_context(name, result)
}

/// The built-in families.
fn list_syntaxes() -> impl Iterator<Item = &'static FamilySyntax> {
    let puzzle_syntaxes = FAMILIES.iter().map(|family| &family.syntax);
    puzzle_syntaxes.chain([&*random::SYNTAX, &*constraints::SYNTAX])
}

fn find_family(name: &str) -> Result<&'static FamilySyntax, SpecProblem> {
    let list_all_syntaxes =
        || list_syntaxes().chain(list_user_families().into_iter().map(|f| f.syntax));
    let matching_syntax = list_all_syntaxes().find(|syntax| syntax.name.eq_ignore_ascii_case(name));
    matching_syntax.ok_or_else(|| {
        SpecProblem::unknown(
            "family",
            name,
            list_all_syntaxes().map(|s| s.name).collect(),
        )
    })
}

/// Splits `text` into its unparsed instances, and loads their shared drawing, if any.
fn split_spec(
    text: &str,
    load_file: impl FnOnce(&str) -> Result<String, TextError>,
) -> Result<(Combinations, Option<Arc<Drawing>>), SpecProblem> {
    let text = text.trim();
    if text.contains(char::is_control) {
        return Err(Invalid("a spec cannot contain a control character".into()));
    }
    let (name, rest) = text.split_once(':').unwrap_or((text, ""));
    let fields = SpecFields::parse(find_family(name.trim())?, rest)?;
    let drawing = match fields.get("file") {
        None => None,
        Some(_) if !fields.sides.is_empty() => {
            return Err(Invalid("specify a size or file=, not both".into()));
        }
        Some(_) if fields.syntax.name == constraints::SYNTAX.name => None,
        Some(path) => Some((fields.syntax.parse_drawing)(&load_file(path)?)?),
    };
    Ok((Combinations::from_fields(fields)?, drawing.map(Arc::new)))
}

fn load_from_disk(path: &str) -> Result<String, TextError> {
    read_text(Path::new(path))
}

fn add_context<T>(text: &str, result: Result<T, SpecProblem>) -> Result<T, SpecError> {
    result.map_err(|problem| SpecError {
        spec: text.into(),
        problem,
    })
}

impl FromStr for Spec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        add_context(text, Self::parse_single(text, load_from_disk))
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl PartialEq for Spec {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.drawing == other.drawing
    }
}

impl Eq for Spec {}

impl Hash for Spec {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}
